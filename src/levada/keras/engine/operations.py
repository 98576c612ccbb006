"""Plain ops in a functional model, as the operations of `keras.ops` that its config names."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from levada.core import nest
from levada.core.deferred import Deferred
from levada.core.graph import Node
from levada.keras.engine.serialization import UnknownObjectError, deserialize_value, serialize
from levada.keras.engine.settings import snake_case
from levada.keras.engine.symbolic import is_symbolic
from levada.ops import erfcinv, multiply_no_nan, softmax_cross_entropy
from levada.ops.activations import LogSoftmax, Relu, Softmax, SoftmaxCrossEntropy, Softplus
from levada.ops.elementwise import Cast, Elementwise, NarrowCast, Select
from levada.ops.gathering import Gather
from levada.ops.products import MatMul
from levada.ops.reduction import ArgExtreme, Reduce
from levada.ops.shaping import Reshape, Transpose
from levada.ops.sizes import ShapeOf, shape
from levada.ops.slicing import Concat, Pad, Slice

_ELEMENTWISE = {
    "abs": "absolute",
    "rint": "round",
    "invert": "logical_not",
    "atan2": "arctan2",
    **{name: f"logical_{name}" for name in ("and", "or", "xor")},
    **{f"a{name}{h}": f"arc{name}{h}" for name in ("sin", "cos", "tan") for h in ("", "h")},
}
# For a deferred function, the operation and the names of the arguments after its tensor.
_DEFERRED = {
    "reduce_mean": "mean axis keepdims",
    "reshape": "reshape newshape",
    "expand_dims": "expand_dims axis",
    "broadcast_to": "broadcast_to shape",
    "squeeze": "squeeze axis",
    "tile": "tile repeats",
}
_MODULES = {
    **dict.fromkeys(("relu", "sigmoid", "softmax", "log_softmax", "softplus", "softsign"), "nn"),
    **dict.fromkeys(("cast", "saturate_cast", "stop_gradient"), "core"),
    **dict.fromkeys(("erf", "erfc", "erfinv", "rsqrt"), "math"),
}
_NOT_IN_KERAS: dict[str, Any] = {f.__name__: f for f in (erfcinv, multiply_no_nan, softmax_cross_entropy)}
"""TensorFlow's ops that have no like in `keras.ops`. Only Levada reads a config that names one."""


class Operation(NamedTuple):
    """A call of the function `keras.ops.<name>`. Its options are in the config, and its arguments in the graph."""

    name: str
    args: Any
    options: Mapping[str, Any] = {}

    def entry(self, name: str) -> dict[str, Any]:
        kind = self.name.title().replace("_", "")
        module = f"keras.src.ops.{_MODULES.get(self.name, 'numpy')}"
        return {
            "module": module,
            "class_name": kind,
            "config": serialize({"name": name, **self.options}),
            "registered_name": kind,
        }


def operation_for(node: Node) -> Operation:
    args = [x.array.item() if x.array is not None and not x.rank else x for x in node.inputs]
    match primitive := node.primitive:
        case Elementwise() | Relu() | Softplus() | MatMul():
            return Operation(_ELEMENTWISE.get(primitive.name, primitive.name), args)
        case Softmax(axis) | LogSoftmax(axis):
            return Operation(primitive.name, args, {"axis": axis})
        case ShapeOf():
            return Operation("shape", args)
        case Select():
            return Operation("where", args)
        case Cast(dtype):
            return Operation("cast", args, {"dtype": dtype})
        case NarrowCast(dtype):
            return Operation("saturate_cast", args, {"dtype": dtype})
        case SoftmaxCrossEntropy(axis):
            return Operation(primitive.name, args, {"axis": axis})
        case Reduce(kind, axes, keepdims):
            return Operation(kind, args, {"axis": axes, "keepdims": keepdims})
        case ArgExtreme(kind, axis):
            return Operation(f"arg{kind}", args, {"axis": axis})
        case Transpose(order):
            return Operation("transpose", args, {"axes": order})
        case Reshape(sizes):
            return Operation("reshape", args, {"newshape": sizes})
        case Concat(axis):
            return Operation("concatenate", [list(node.inputs)], {"axis": axis})
        case Gather(axis):
            return Operation("take", args, {"axis": axis})
        case Slice(bounds):
            return Operation("get_item", [*args, [slice(*part) for part in bounds]])
        case Pad(widths) if not any(between for _, _, between in widths) and type(args[1]) is float and not args[1]:
            return Operation("pad", args[:1], {"pad_width": [part[:2] for part in widths]})
        case Deferred() if (found := _deferred(primitive, node)) is not None:
            return found
        case _ if primitive.name in ("erfcinv", "erfinv", "multiply_no_nan", "reciprocal", "rsqrt", "softsign"):
            return Operation(primitive.name, args)
        case _ if primitive.name == "alias":
            return Operation("copy" if primitive.differentiable(0) else "stop_gradient", args)
    raise NotImplementedError(
        f"The op '{primitive.name}' (at {node.location}) cannot be written in a model's config. "
        "Move it into a layer of your own, or save only the weights."
    )


def _deferred(primitive: Deferred, node: Node) -> Operation | None:
    args, kwargs = primitive.arguments(node.inputs)
    if primitive.name == "einsum":
        return Operation("einsum", args[1:], {"subscripts": args[0]})
    if primitive.name == "subscript":
        return Operation(
            "get_item", [args[0], [slice(*part) if isinstance(part, tuple | list) else part for part in args[1]]]
        )
    if primitive.name in _DEFERRED and not kwargs:
        name, *options = _DEFERRED[primitive.name].split()
        if any(map(is_symbolic, nest.flatten(args[1:]))):
            return Operation(name, args)
        return Operation(name, args[:1], dict(zip(options, args[1:], strict=False)))
    return None


def function_for(entry: Mapping[str, Any]) -> Any:
    """What an operation's entry in a config does, as a function of its arguments in the graph."""
    from levada.keras import ops

    name = snake_case(entry["class_name"])
    function = getattr(ops, name, None) or getattr(ops.image, name, None) or _NOT_IN_KERAS.get(name)
    if not callable(function) or name.startswith("_"):
        raise UnknownObjectError(entry["class_name"], "ops")
    options = {key: x for key, x in deserialize_value(entry["config"]).items() if key != "name"}
    if name == "get_item":
        return lambda x, key: x[tuple(key) if isinstance(key, list) else key]
    if name == "shape":
        return shape  # One tensor, where keras.ops gives a tuple.
    if name == "einsum":
        return lambda *operands: function(options["subscripts"], *operands)
    return lambda *args, **kwargs: function(*args, **options | kwargs)
