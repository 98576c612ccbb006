"""Graph-to-graph passes. Each preserves the graph's inputs, the types of its outputs and what it computes."""
