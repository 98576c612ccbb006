"""The table of what differs between the dialects, by subject.

A row's columns are Keras 2, `tf.keras` of TensorFlow 1, `tf.keras` of TensorFlow 2, and Keras 3. A difference in a
formula is a constant that its user calls. A difference in an argument's default is an entry of `DEFAULTS`.
"""

from levada.keras.dialects.differences.backend import *
from levada.keras.dialects.differences.data import *
from levada.keras.dialects.differences.layers import *
from levada.keras.dialects.differences.training import *

DEFAULTS = BACKEND_DEFAULTS | DATA_DEFAULTS | LAYER_DEFAULTS | TRAINING_DEFAULTS  # noqa: F405
"""By the name of a class, a function or a method, and then of an argument.

Where a loss and a metric have one name, it is qualified, as in "losses.BinaryCrossentropy".
A key such as "after strides" has the names of the positional arguments that follow that one, or "" for
those of the signature.
"""
