"""`tf.nn.rnn_cell`."""

# ruff: noqa: F401

from levada.tf.compat.v1._spelling import namespace
from levada.tf.compat.v1.nn._cells import BasicLSTMCell, BasicRNNCell, GRUCell, LSTMCell, LSTMStateTuple, RNNCell
from levada.tf.compat.v1.nn._wrappers import DeviceWrapper, DropoutWrapper, MultiRNNCell, ResidualWrapper

__getattr__ = namespace(__name__, {})
