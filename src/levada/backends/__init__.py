"""Plans as machine code."""
