"""Rewrites the wiring in a functional model's config, in place, from Keras 2's form into Keras 3's.

Both say where a tensor comes from with a history: a layer's name, which of its calls, and which of the results.
"""

from typing import Any

from levada.keras.saving.op_layers import as_operation

_SAME_OPS = """add cast cos divide equal exp expand_dims greater greater_equal less less_equal log matmul maximum
    minimum multiply negative not_equal relu reshape sigmoid sin softmax sqrt square squeeze stack subtract tanh
    transpose"""
# By the last part of the name of a TensorFlow function that Keras 2 wraps as a layer, Keras 3's op.
_OPS = {
    "abs": "Absolute",
    "clip_by_value": "Clip",
    "concat": "Concatenate",
    "getitem": "GetItem",
    "pow": "Power",
    "truediv": "TrueDivide",
    **{f"reduce_{name}": name.title() for name in ("max", "mean", "min", "prod", "sum")},
    **{name: name.title().replace("_", "") for name in _SAME_OPS.split()},
}
_OPS_MODULE = "keras.src.ops.numpy"
_OPERANDS = ("y", "b", "slice_spec")
_SETTINGS = {"clip_value_max": "x_max", "clip_value_min": "x_min", "perm": "axes", "shape": "newshape"}


def upgrade(config: dict[str, Any], is_keras2: bool) -> None:
    for layer in config["layers"]:
        layer["inbound_nodes"] = [
            x if isinstance(x, dict) and "args" in x else _call(x) for x in layer["inbound_nodes"]
        ]
        if layer["class_name"] in ("TFOpLambda", "SlicingOpLambda"):
            _as_op(layer)
        elif layer["class_name"] == "TensorFlowOpLayer":
            _node_as_op(layer)
        elif (
            not is_keras2
            and layer["inbound_nodes"]
            and layer["config"].keys().isdisjoint({"trainable", "metric_name"})
        ):
            layer.setdefault("module", _OPS_MODULE)  # Nothing else in a .h5 file tells the op Add from the layer.


def _call(node: Any) -> dict[str, Any]:
    """Keras 2 lists the tensors of the first argument, and repeats the keyword arguments after each history."""
    keywords: dict[str, Any] = {}

    def argument(value: Any) -> Any:
        match value:
            case ["_CONSTANT_VALUE", -1, constant, *rest]:
                result = constant
            case [str(name), int(call), int(output), *rest]:
                result = {"class_name": "__keras_tensor__", "config": {"keras_history": [name, call, output]}}
            case list():
                return list(map(argument, value))
            case dict():
                return {key: argument(item) for key, item in value.items()}
            case _:
                return value
        for given in rest:
            keywords.update({name: argument(x) for name, x in given.items() if x is not None})
        return result

    first = argument(node)
    return {"args": first if isinstance(first, list) and len(first) == 1 else [first], "kwargs": keywords}


def _as_op(layer: dict[str, Any]) -> None:
    function = layer["config"]["function"]
    if (op := _OPS.get(function.rpartition(".")[2])) is None:
        raise NotImplementedError(
            f"Levada cannot load `tf.{function}` as a layer of a model, as '{layer['name']}' is."
        )
    settings = {"name": layer["name"]}
    for call in layer["inbound_nodes"]:
        keywords, call["kwargs"] = call["kwargs"], {}
        call["args"] += [_index(keywords.pop(name)) for name in _OPERANDS if name in keywords]
        settings |= {_SETTINGS.get(name, name): value for name, value in keywords.items() if name != "name"}
    layer.update(module=_OPS_MODULE, class_name=op, registered_name=op, config=settings, build_config=None)


def _node_as_op(layer: dict[str, Any]) -> None:
    for call in layer["inbound_nodes"]:
        first = call["args"][0]
        op, call["args"], options = as_operation(layer, first if isinstance(first, list) else [first])
    settings = options | {"name": layer["name"]}
    layer.update(module=_OPS_MODULE, class_name=op, registered_name=op, config=settings, build_config=None)


def _index(value: Any) -> Any:
    """Keras 2 writes a slice as a plain dict."""
    match value:
        case {"start": _, "stop": _, "step": _}:
            return {"class_name": "__slice__", "config": value}
        case {"class_name": "__tuple__", "items": items} | {"class_name": "__tuple__", "config": {"value": items}}:
            return {"class_name": "__tuple__", "config": {"value": list(map(_index, items))}}
        case {"class_name": "__ellipsis__"}:
            return {"class_name": "__ellipsis__", "config": {}}
        case list() if any(isinstance(item, dict) for item in value):
            return _index({"class_name": "__tuple__", "items": value})
    return value
