"""TensorFlow 1's private paths that programs import all the same. Most stand for a public module."""

from typing import Any

from levada.core.tensor import Operand
from levada.tf.compat.v1._control import cond
from levada.tf.compat.v1._spelling import ROOT, gathered, namespace

__getattr__ = namespace(__name__, {ROOT: "estimator keras saved_model summary"})


def smart_cond(pred: Any, true_fn: Any = None, false_fn: Any = None, name: str | None = None) -> Any:
    """`cond`, which also takes a Python value."""
    if isinstance(pred, Operand):
        return cond(pred, true_fn, false_fn, name=name)
    return true_fn() if pred else false_fn()


def _each_as(public: str, names: str) -> str:
    return " ".join(f"{name}={public}" for name in names.split())


client = gathered("python.client", {"levada.tf.compat": "session=v1"})
client.device_lib = gathered("python.client.device_lib", {"_placing": "list_local_devices"})
framework = gathered(
    "python.framework",
    {
        ROOT: "dtypes errors errors_impl=errors graph_util",
        "levada.tf.compat": _each_as("v1", "constant_op importer ops random_seed sparse_tensor"),
    },
)
framework.tensor_shape = gathered(
    "python.framework.tensor_shape", {"_shapes": "as_shape=TensorShape"}, f"{ROOT}._shapes"
)
framework.tensor_util = gathered(
    "python.framework.tensor_util",
    {ROOT: "constant_value=get_static_value is_tensor make_ndarray make_tensor_proto"},
)
ops = gathered(
    "python.ops",
    {
        ROOT: f"image_ops=image losses metrics {_each_as('nn', 'embedding_ops nn nn_impl nn_ops rnn')}",
        "nn": "rnn_cell rnn_cell_impl=rnn_cell",
        "levada.tf.compat": _each_as(
            "v1",
            """
            array_ops check_ops clip_ops control_flow_ops data_flow_ops functional_ops gradients init_ops linalg_ops
            math_ops random_ops sparse_ops state_ops tensor_array_ops variable_scope variables
            """,
        ),
    },
)
layers = gathered("python.layers", {ROOT: _each_as("layers", "base convolutional core normalization pooling")})
layers.utils = gathered("python.layers.utils", {"python": "smart_cond", ROOT: "constant_value=get_static_value"})
framework.smart_cond = gathered("python.framework.smart_cond", {"python": "smart_cond"})
platform = gathered("python.platform", {ROOT: "app flags gfile googletest=test test tf_logging=logging"})
training = gathered("python.training", {ROOT: _each_as("train", "optimizer saver training training_util")})
training.moving_averages = gathered("python.training.moving_averages", {}, f"{ROOT}.train._averages")
util = gathered("python.util", {ROOT: "compat"})
util.nest = gathered("python.util.nest", {"levada.tf.nest": "is_sequence=is_nested"}, "levada.tf.nest")
