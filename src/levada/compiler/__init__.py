"""From a graph to a plan: passes, fusion, scheduling and the memory plan. It knows no machine code."""
