"""An op that a program writes in Python, as a node of a symbol. Each of its passes is a call to the host."""

from collections.abc import Sequence
from inspect import Parameter
from typing import Any

import numpy as np

from levada import ops
from levada.core.shapes import TensorType
from levada.core.tensor import Tensor
from levada.mx import nd
from levada.mx._arrays import Array, invoke
from levada.mx._operators import Operator, element_type, sizes
from levada.mx._stores import Pending
from levada.mx.base import in_modes, modes
from levada.mx.context import cpu
from levada.mx.operator import properties_of
from levada.ops.host import UserFunction


def _on_host(function: Any, inputs: Sequence[Tensor], results: Sequence[TensorType]) -> Sequence[Tensor]:
    """`function` takes arrays of the inputs, and fills arrays of the results."""
    training = modes.training

    def custom(*values: np.ndarray) -> Any:
        filled = [nd.zeros(one.dims, dtype=one.dtype.numpy) for one in results]
        with in_modes(False, training):
            function([nd.array(x, dtype=x.dtype) for x in values], filled)
        return tuple(x.asnumpy() for x in filled) if len(filled) > 1 else filled[0].asnumpy()

    return ops.host_call(UserFunction(custom), inputs, results)


class CustomOperator(Operator):
    """`settings` are the `op_type` that the program has registered, and the strings that its properties take."""

    def __init__(self, settings: dict[str, Any]) -> None:
        self._properties = properties_of(**settings)
        super().__init__(self._applied, "Custom", outputs=len(self._properties.list_outputs()))
        self.inputs = list(self._properties.list_arguments())
        self.parameters = {
            name: Parameter(name, Parameter.POSITIONAL_OR_KEYWORD) for name in (*self.inputs, *settings)
        }

    def __call__(self, args: Sequence[Any], kwargs: dict[str, Any], kind: type[Array] | None = None) -> Any:
        if any(isinstance(x._store, Pending) for x in args):
            for x, shape in zip(args, self._properties.infer_shape([list(x.shape) for x in args])[0], strict=True):
                if isinstance(x._store, Pending) and len(shape):
                    x._store, x._origin = x._store.make(sizes(shape))
        return invoke(self._applied, args, None, kind)

    def _applied(self, *inputs: Tensor) -> list[Tensor]:
        shapes, dtypes = [list(map(int, x.dims)) for x in inputs], [x.dtype.numpy.type for x in inputs]
        declared = zip(self._properties.infer_type(dtypes)[1], self._properties.infer_shape(shapes)[1], strict=True)
        types = [TensorType(element_type(dtype), sizes(shape)) for dtype, shape in declared]
        op, count = self._properties.create_operator(cpu(), shapes, dtypes), len(types)

        def forward(given: list[Any], outputs: list[Any]) -> None:
            op.forward(modes.training, ["write"] * count, given, outputs, [])

        def backward(given: list[Any], gradients: list[Any]) -> None:
            op.backward(
                ["write"] * len(inputs), given[:count], given[2 * count :], given[count : 2 * count], gradients, []
            )

        def gradient(*upstream: Any) -> Sequence[Tensor]:
            whole = [ops.zeros_like(y) if seed is None else seed for seed, y in zip(upstream, outputs, strict=True)]
            return _on_host(backward, [*whole, *outputs, *inputs], [x.type for x in inputs])

        outputs = _on_host(forward, inputs, types)
        return list(ops.with_gradient(outputs, inputs, gradient))
