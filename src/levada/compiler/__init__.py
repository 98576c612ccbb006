"""The graph compiler: passes, kernel fusion, scheduling and buffer assignment. Back ends generate the code."""
