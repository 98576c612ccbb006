"""The shapes and element types of a symbol's variables and outputs, from those that are known."""

import functools
from collections.abc import Mapping, Sequence
from typing import Any

from levada.core.dispatch import tracing
from levada.core.dtypes import DType, float16, float32
from levada.core.shapes import Dims, TensorType
from levada.mx import nd
from levada.mx._operators import element_type
from levada.mx._stores import Pending, Store
from levada.mx.base import in_modes
from levada.mx.context import cpu
from levada.mx.sym._nodes import Node, Port, apply, ordered

_OWN_TYPES = ("Embedding", "take", "pick", "gather_nd", "where")
"""The inputs of these ops need not have one element type."""


def infer(
    heads: Sequence[Port], shapes: Mapping[str, Dims], dtypes: Mapping[str, Any]
) -> tuple[dict[str, TensorType], list[TensorType]]:
    """Those of the variables, and those of the heads.

    A variable that has no element type takes that of the other inputs of its first op. A weight takes its shape
    from that op too.
    """
    variables: dict[str, Any] = {}
    results: dict[Node, list[Any]] = {}

    def known_type(node: Node, output: int) -> DType | None:
        if node.op is not None or node.name in variables:
            return element_type(value(node, output, float32).dtype)
        if node.name in dtypes:
            return element_type(dtypes[node.name])
        return element_type(node.declared()[1]) if int(node.notes.get("__dtype__", -1)) >= 0 else None

    def symbolic(dtype: DType, shape: Dims) -> tuple[Store, None]:
        return Store(built.input(TensorType(dtype, tuple(shape)))), None

    def value(node: Node, output: int, default: DType) -> Any:
        if node.op is not None:
            return results[node][output]
        if node.name not in variables:
            shape, dtype = shapes.get(node.name) or node.declared()[0], known_type(node, 0) or default
            make = functools.partial(symbolic, dtype)
            store = make(shape)[0] if shape and min(shape) > 0 else Pending(node.name, TensorType(dtype, ()), make)
            variables[node.name] = nd.NDArray(store, cpu())
        return variables[node.name]

    with tracing() as built, in_modes(False, False):
        for node in ordered(heads):
            if node.op is not None:
                known = [] if node.op.name in _OWN_TYPES else [known_type(*port) for port in node.inputs]
                shared = next(filter(None, known), element_type(node.arguments.get("dtype") if not known else None))
                shared = float32 if shared is float16 and node.op.name == "BatchNorm" else shared
                results[node] = apply(node, [value(*port, shared) for port in node.inputs], nd.NDArray)
        outputs = [value(*port, float32)._store.read().type for port in heads]
    return {name: x._store.type for name, x in variables.items()}, outputs
