"""What Keras uses of `tf.saved_model`. No other module imports from a row above its own.

A SavedModel holds TensorFlow's functions and ops, so only that front end can read or write one. Import this
module where it is needed, since it loads that front end.
"""

from levada.tf.saved_model._keras import ExportArchive, export, save, save_without_graphs
from levada.tf.saved_model._loading import load, load_objects

__all__ = ["ExportArchive", "export", "load", "load_objects", "save", "save_without_graphs"]
