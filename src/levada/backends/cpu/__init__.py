"""The CPU back end: a JIT compiler, a native driver and its thread pool."""
