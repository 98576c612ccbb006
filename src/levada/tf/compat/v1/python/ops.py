"""Ops, by the private modules that define them in TensorFlow."""

from typing import TYPE_CHECKING

from levada.core import lazy

if TYPE_CHECKING:
    from levada.tf.compat import v1
    from levada.tf.compat.v1 import losses as losses, metrics as metrics, nn as nn
    from levada.tf.compat.v1.nn import rnn_cell as rnn_cell

    array_ops = check_ops = clip_ops = control_flow_ops = data_flow_ops = functional_ops = gradients = init_ops = v1
    embedding_ops = nn_impl = nn_ops = rnn = nn
    image_ops = v1.image
    linalg_ops = math_ops = random_ops = sparse_ops = state_ops = tensor_array_ops = variable_scope = variables = v1
    rnn_cell_impl = rnn_cell

lazy.attach(__name__, "tf.python.ops")
