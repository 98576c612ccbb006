"""Functions of several modules whose arguments TensorFlow 2 renamed or put in another order."""

from typing import Any

from levada import tf
from levada.core.tensor import Tensor
from levada.tf._conventions import op
from levada.tf.compat.v1._old_keywords import one_of, required


def linspace(start: Any, stop: Any, num: Any, name: str | None = None, *, axis: int = 0) -> Tensor:
    return tf.linspace(start, stop, num, axis, name)


def numpy_function(
    func: Any = None, inp: Any = None, Tout: Any = None, name: str | None = None, *, stateful: bool = True
) -> Any:
    return tf.numpy_function(func, inp, Tout, stateful, name=name)


def top_k(
    input: Any, k: Any = 1, sorted: bool = True, name: str | None = None, *, index_type: Any = tf.int32
) -> Any:
    """The `k` largest along the last axis, and their positions."""
    return tf.math.top_k(input, k, sorted, index_type, name)


def depth_to_space(input: Any, block_size: int, name: str | None = None, data_format: str = "NHWC") -> Tensor:
    return tf.nn.depth_to_space(input, block_size, data_format, name)


def space_to_depth(input: Any, block_size: int, name: str | None = None, data_format: str = "NHWC") -> Tensor:
    return tf.nn.space_to_depth(input, block_size, data_format, name)


def length(input: Any, name: str | None = None, unit: str = "BYTE") -> Tensor:
    return tf.strings.length(input, unit, name)


def substr(input: Any, pos: Any, len: Any, name: str | None = None, unit: str = "BYTE") -> Tensor:
    return tf.strings.substr(input, pos, len, unit, name)


def to_number(
    string_tensor: Any = None, out_type: Any = tf.float32, name: str | None = None, input: Any = None
) -> Tensor:
    return tf.strings.to_number(required(string_tensor=string_tensor, input=input), out_type, name)


def reduce_join(
    inputs: Any,
    axis: Any = None,
    keep_dims: Any = None,
    separator: Any = "",
    name: str | None = None,
    reduction_indices: Any = None,
    keepdims: Any = None,
) -> Tensor:
    axis, keepdims = (
        one_of(axis=axis, reduction_indices=reduction_indices),
        one_of(keep_dims=keep_dims, keepdims=keepdims),
    )
    return tf.strings.reduce_join(inputs, axis, bool(keepdims), separator, name)


@op
def split(
    input: Any = None,
    sep: Any = None,
    maxsplit: int = -1,
    result_type: str = "SparseTensor",
    source: Any = None,
    name: str | None = None,
) -> Any:
    """The words of each string, as a sparse tensor or a ragged one."""
    if result_type not in ("SparseTensor", "RaggedTensor"):
        raise ValueError(f"`result_type` must be 'SparseTensor' or 'RaggedTensor', not {result_type!r}.")
    words = tf.strings.split(source if input is None else input, sep, maxsplit)
    return words.to_sparse() if result_type == "SparseTensor" and isinstance(words, tf.RaggedTensor) else words
