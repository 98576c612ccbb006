"""Graph to graph passes. Each keeps the graph's inputs, the types of its outputs and what it computes."""
