"""Functions of several modules whose arguments TensorFlow 2 renamed or put in another order."""

from typing import Any

from levada import tf
from levada.tf._conventions import op
from levada.tf.compat.v1._spelling import respelled

linspace = respelled(tf.linspace, "start stop num name")
numpy_function = respelled(tf.numpy_function, "func inp Tout name")
top_k = respelled(tf.math.top_k, "input k sorted name")
depth_to_space = respelled(tf.nn.depth_to_space, "input block_size name data_format")
space_to_depth = respelled(tf.nn.space_to_depth, "input block_size name data_format")

length = respelled(tf.strings.length, "input name unit")
substr = respelled(tf.strings.substr, "input pos len name unit")
to_number = respelled(tf.strings.to_number, "string_tensor=input out_type name")
reduce_join = respelled(
    tf.strings.reduce_join, "inputs axis keep_dims=keepdims separator name reduction_indices=axis"
)


@op
def split(
    input: Any = None, sep: Any = None, maxsplit: int = -1, result_type: str = "SparseTensor", source: Any = None
) -> Any:
    """The words of each string, as a sparse tensor or a ragged one."""
    if result_type not in ("SparseTensor", "RaggedTensor"):
        raise ValueError(f"`result_type` must be 'SparseTensor' or 'RaggedTensor', not {result_type!r}.")
    words = tf.strings.split(source if input is None else input, sep, maxsplit)
    return words.to_sparse() if result_type == "SparseTensor" and isinstance(words, tf.RaggedTensor) else words
