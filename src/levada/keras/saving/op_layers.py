"""Reads a `TensorFlowOpLayer`, in which `tf.keras` before 2.4 saved a node of a graph, as one of `keras.ops`."""

from typing import Any

_SAME = """Add Ceil Cos Elu Equal Erf Exp Floor Greater GreaterEqual Less LessEqual Log Log1p LogSoftmax LogicalAnd
    LogicalNot LogicalOr Maximum Minimum NotEqual OnesLike Pad Reciprocal Relu Relu6 Reshape Round Rsqrt Selu Shape
    Sigmoid Sign Sin Softmax Softplus Softsign Sqrt Square StopGradient Tanh Tile Transpose ExpandDims ZerosLike"""
_POSITIONAL = {
    "Abs": "Absolute",
    "AddV2": "Add",
    "FloorDiv": "FloorDivide",
    "FloorMod": "Mod",
    "Identity": "Copy",
    "Mul": "Multiply",
    "Neg": "Negative",
    "Pow": "Power",
    "RealDiv": "TrueDivide",
    "SelectV2": "Where",
    "Sub": "Subtract",
    **{name: name for name in _SAME.split()},
}
"""The ops whose inputs are the arguments of one of Keras 3's, and whose attributes change nothing."""
_TYPES = {"DT_FLOAT": "float32", "DT_DOUBLE": "float64", "DT_HALF": "float16"}


def as_operation(layer: dict[str, Any], tensors: list[Any]) -> tuple[str, list[Any], dict[str, Any]]:
    """The name, the arguments and the options of the operation. `tensors` are the node's variable inputs."""
    node, inputs = layer["config"]["node_def"], list(tensors)
    for place, value in sorted((int(key), x) for key, x in (layer["config"].get("constants") or {}).items()):
        inputs.insert(place, value)
    attributes: dict[str, Any] = {
        name: next(iter(value.values()), None) for name, value in node.get("attr", {}).items()
    }
    is_transposed = any(attributes.get(name) for name in ("transpose_a", "transpose_b", "adj_x", "adj_y"))
    match op := node["op"]:
        case _ if op in _POSITIONAL:
            return _POSITIONAL[op], inputs, {}
        case "All" | "Any" | "Max" | "Mean" | "Min" | "Prod" | "Sum":
            return op, inputs, {"keepdims": bool(attributes.get("keep_dims"))}
        case "MatMul" | "BatchMatMul" | "BatchMatMulV2" if not is_transposed:
            return "Matmul", inputs, {}
        case "Cast":
            return op, inputs, {"dtype": _TYPES.get(attributes["DstT"], attributes["DstT"][3:].lower())}
        case "ConcatV2":
            return "Concatenate", [inputs[:-1], inputs[-1]], {}
        case "Pack":
            return "Stack", [inputs], {"axis": int(attributes.get("axis") or 0)}
        case "Split":
            return op, [inputs[1], int(attributes["num_split"]), inputs[0]], {}
        case "Squeeze":
            axes = (attributes.get("squeeze_dims") or {}).get("i", ())
            return op, inputs, {"axis": list(map(int, axes)) or None}
        case "LeakyRelu":
            return op, inputs, {"negative_slope": attributes.get("alpha", 0.2)}
        case "StridedSlice" if len(tensors) == 1:
            return "GetItem", [inputs[0], _subscript(attributes, *inputs[1:])], {}
    raise NotImplementedError(
        f"Levada cannot load `tf.raw_ops.{op}` as a layer of a model, as '{layer['name']}' is."
    )


def _subscript(masks: dict[str, Any], starts: list[int], stops: list[int], steps: list[int]) -> list[Any]:
    def part(at: int) -> Any:
        has = {
            name.removesuffix("_mask") for name, x in masks.items() if name.endswith("_mask") and int(x) >> at & 1
        }
        if "ellipsis" in has:
            return {"class_name": "__ellipsis__", "config": {}}
        if "new_axis" in has:
            return None
        if "shrink_axis" in has:
            return starts[at]
        start, stop = None if "begin" in has else starts[at], None if "end" in has else stops[at]
        return {"class_name": "__slice__", "config": {"start": start, "stop": stop, "step": steps[at]}}

    return list(map(part, range(len(starts))))
