"""The tensors that a run is fed."""

from typing import Any

from levada.core import dtypes
from levada.core.conversion import convert
from levada.core.dispatch import add_node, context
from levada.core.dtypes import as_dtype
from levada.core.primitive import Alias
from levada.core.shapes import TensorType
from levada.core.tensor import Operand, Tensor
from levada.tf._conventions import op
from levada.tf.compat.v1._defaults import get_default_graph
from levada.tf.compat.v1._shapes import TensorShape


@op
def placeholder(dtype: Any, shape: Any = None, name: str | None = None) -> Tensor:
    """A tensor whose value each run is fed. A size of None may be any."""
    if context.graph is None or context.trace is None:
        raise RuntimeError(
            "tf.placeholder() is not compatible with eager execution. Call "
            "`tf.compat.v1.disable_eager_execution()` first, or build under `with tf.Graph().as_default():`."
        )
    return Tensor(TensorType(as_dtype(dtype), TensorShape(shape).sizes), trace=get_default_graph().recording)


@op
def placeholder_with_default(input: Any, shape: Any, name: str | None = None) -> Tensor:
    default, shape = convert(input), TensorShape(shape)
    shape.assert_is_compatible_with(default.shape)
    if context.trace is None:
        return default
    return add_node(Alias(), [default], [default.type.with_shape(shape.sizes)]).outputs[0]


def sparse_placeholder(dtype: Any, shape: Any = None, name: str | None = None) -> Any:
    from levada.data import SparseTensor

    is_tensor = isinstance(shape, Operand)  # Then it holds the sizes, so its length is the rank.
    rank = shape.type.dims[0] if is_tensor else TensorShape(shape).rank
    parts = ("indices", dtypes.int64, (None, rank)), ("values", dtype, (None,)), ("shape", dtypes.int64, (rank,))
    return SparseTensor(*(placeholder(kind, sizes, name and f"{name}/{part}") for part, kind, sizes in parts))
