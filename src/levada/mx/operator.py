"""Ops that a program writes in Python, and calls through `nd.Custom` or `sym.Custom`."""

from collections.abc import Callable
from typing import Any

from levada.mx import autograd, nd
from levada.mx._arrays import Array
from levada.mx.base import choose, modes, refuse

_properties: dict[str, Any] = {}


class CustomOp:
    def forward(self, is_train: bool, req: Any, in_data: Any, out_data: Any, aux: Any) -> None:
        raise NotImplementedError(f"{type(self).__name__} must define forward.")

    def backward(self, req: Any, out_grad: Any, in_data: Any, out_data: Any, in_grad: Any, aux: Any) -> None:
        raise NotImplementedError(f"{type(self).__name__} must define backward.")

    def assign(self, dst: Any, req: str, src: Any) -> None:
        if req != "null":
            dst[:] = dst + src if req == "add" else src


class CustomOpProp:
    def __init__(self, need_top_grad: bool = True) -> None:
        self.need_top_grad_ = need_top_grad

    def list_arguments(self) -> list[str]:
        return ["data"]

    def list_outputs(self) -> list[str]:
        return ["output"]

    def list_auxiliary_states(self) -> list[str]:
        return []

    def infer_shape(self, in_shape: Any) -> Any:
        return in_shape, [in_shape[0]] * len(self.list_outputs()), []

    def infer_type(self, in_type: Any) -> Any:
        return in_type, [in_type[0]] * len(self.list_outputs()), []

    def create_operator(self, ctx: Any, in_shapes: Any, in_dtypes: Any) -> CustomOp:
        raise NotImplementedError(f"{type(self).__name__} must define create_operator.")


def register(reg_name: str) -> Callable[[Any], Any]:
    def enter(klass: Any) -> Any:
        _properties[reg_name] = klass
        return klass

    return enter


def properties_of(op_type: str, **settings: Any) -> Any:
    properties = choose("op_type", op_type, _properties)(**{key: str(value) for key, value in settings.items()})
    refuse(op_type, list_auxiliary_states=properties.list_auxiliary_states())
    return properties


class _Call(autograd.Function):
    def __init__(self, properties: CustomOpProp) -> None:
        self.properties = properties

    def forward(self, *inputs: Any) -> Any:
        shapes, types = [list(x.shape) for x in inputs], [x.dtype for x in inputs]
        self.op, self.inputs = self.properties.create_operator(inputs[0].context, shapes, types), list(inputs)
        declared = zip(self.properties.infer_shape(shapes)[1], self.properties.infer_type(types)[1], strict=True)
        self.outputs = [nd.zeros(shape, dtype=dtype) for shape, dtype in declared]
        self.op.forward(modes.training, ["write"] * len(self.outputs), self.inputs, self.outputs, [])
        return self.outputs[0] if len(self.outputs) == 1 else self.outputs

    def backward(self, *output_grads: Any) -> Any:
        gradients = [nd.zeros_like(x) for x in self.inputs]
        self.op.backward(["write"] * len(gradients), list(output_grads), self.inputs, self.outputs, gradients, [])
        return gradients


def Custom(*inputs: Any, op_type: str, name: str | None = None, **kwargs: Any) -> Any:
    """Keywords that are not arrays go to the op's properties, as strings."""
    arrays = {key: x for key, x in kwargs.items() if isinstance(x, Array)}
    properties = properties_of(op_type, **{key: value for key, value in kwargs.items() if key not in arrays})
    return _Call(properties)(*inputs, *(arrays[key] for key in properties.list_arguments()[len(inputs) :]))
