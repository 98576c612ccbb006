"""Tensors, graphs, dispatch and the reverse pass. Nothing here knows any particular op."""
