"""Levada beside other frameworks. `python -m benchmarks --help` lists the options."""
