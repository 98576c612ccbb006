"""The shapes and element types of a symbol's variables and outputs, from those that are known."""

import functools
from collections.abc import Mapping, Sequence
from typing import Any

from levada.core.dispatch import tracing
from levada.core.dtypes import DType, float16, float32
from levada.core.shapes import Dims, TensorType
from levada.mx import nd
from levada.mx._operators import element_type, sizes
from levada.mx._stores import Pending, Store
from levada.mx.base import StateError, in_modes, modes
from levada.mx.context import cpu
from levada.mx.nd._elementwise import SCALAR_NAMES
from levada.mx.sym._nodes import Node, Port, apply, ordered

_OWN_TYPES = ("Embedding", "take", "pick", "gather_nd", "where")
"""The inputs of these ops need not have one element type."""


def infer(
    heads: Sequence[Port], shapes: Mapping[str, Dims], dtypes: Mapping[str, Any], partial: bool = False
) -> tuple[dict[str, TensorType], list[TensorType]]:
    """Those of the variables, and those of the heads. If `partial`, what cannot be told has the shape ().

    A variable that has no element type takes that of the other inputs of its first op. A weight takes its shape
    from that op too, and an operand of arithmetic from the other operand.
    """
    variables: dict[str, Any] = {}
    results: dict[Node, list[Any]] = {}

    def known_type(node: Node, output: int) -> DType | None:
        if node.op is not None or node.name in variables:
            return element_type(value(node, output, float32).dtype)
        if node.name in dtypes:
            return element_type(dtypes[node.name])
        return element_type(node.declared()[1]) if int(node.notes.get("__dtype__", -1)) >= 0 else None

    def symbolic(dtype: DType, shape: Any) -> tuple[Store, None]:
        return Store(built.input(TensorType(dtype, sizes(shape)))), None

    def array(name: str, dtype: DType, shape: Dims | None) -> Any:
        make = functools.partial(symbolic, dtype)
        is_known = shape is not None and (
            min(shape, default=0) >= 0 if modes.numpy_shape else min(shape or [0]) > 0
        )
        return nd.NDArray(make(shape)[0] if is_known else Pending(name, TensorType(dtype, ()), make), cpu())

    def declared_shape(node: Node) -> Dims | None:
        """A state whose layout has an N leaves that size to be the batch's, which is that of the first input."""
        shape, axis = node.declared()[0], node.notes.get("__layout__", "").find("N")
        if shape and axis >= 0 and shape[axis] < 1 and shapes:
            return (*shape[:axis], next(iter(shapes.values()))[0], *shape[axis + 1 :])
        return shape

    def value(node: Node, output: int, default: DType) -> Any:
        if node.op is not None:
            return results[node][output]
        if node.name not in variables:
            shape = shapes[node.name] if node.name in shapes else declared_shape(node)
            variables[node.name] = array(node.name, known_type(node, 0) or default, shape)
        return variables[node.name]

    def applied(node: Node, inputs: list[Any], dtype: DType) -> list[Any]:
        waiting = [x for x in inputs if isinstance(x._store, Pending)]
        if node.op is not None and node.op.name in SCALAR_NAMES and len(waiting) == 1 < len(inputs):
            waiting[0]._store = waiting[0]._store.make(max((x.shape for x in inputs), key=len))[0]
        if partial and inputs and isinstance(inputs[0]._store, Pending):
            return [array(node.name, dtype, None) for _ in range(node.outputs)]
        try:
            return apply(node, inputs, nd.NDArray)
        except StateError:
            if not partial:
                raise
            return [array(node.name, dtype, None) for _ in range(node.outputs)]

    with tracing() as built, in_modes(False, False):
        for node in ordered(heads):
            if node.op is not None:
                known = [] if node.op.name in _OWN_TYPES else [known_type(*port) for port in node.inputs]
                shared = next(filter(None, known), element_type(node.arguments.get("dtype") if not known else None))
                shared = float32 if shared is float16 and node.op.name == "BatchNorm" else shared
                inputs = [value(*port, shared) for port in node.inputs]
                results[node] = applied(node, inputs, element_type(node.arguments.get("dtype"), shared))
        stores = [value(*port, float32)._store for port in heads]
        outputs = [store.type if partial else store.read().type for store in stores]
    return {name: x._store.type for name, x in variables.items()}, outputs
