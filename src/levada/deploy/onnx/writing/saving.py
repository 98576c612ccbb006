"""Finished steps as a checked ONNX file."""

import functools
import json
import os
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from levada.core import dtypes
from levada.core.dtypes import DType
from levada.core.sizes import Size
from levada.deploy.model import ExportError, Model
from levada.deploy.onnx.writing.steps import IR_VERSION, OPSET, Body, Step, Value
from levada.formats import atomic

MOST_INLINE = 2**31 - 2**26
"""The bytes of weights that fit in the file itself. A protocol buffer ends at 2 GB, and the nodes need room too."""

SMALL = 64
"""A constant of up to so many elements may decide a shape. Equal ones are stored once."""

_PAGE = 1 << 16
_WEIGHTS = {"Conv": "XWB", "ConvTranspose": "XWB", "Gemm": "XWB", "LSTM": "XWRB", "GRU": "XWRB", "RNN": "XWRB"}


def save(model: Model, body: Body, free: Mapping[Size, str], path: str | os.PathLike[str]) -> None:
    encoder = _Encoder(model, body, free)
    graph = encoder.graph(body, model.name or "model", model.outputs)
    proto = helper.make_model(graph, ir_version=IR_VERSION, opset_imports=[helper.make_opsetid("", OPSET)])
    proto.producer_name = "levada"
    if model.labels:
        helper.set_model_props(proto, {"labels": json.dumps(list(model.labels))})
    large = {name: array for name, array in encoder.constants.items() if array.size > SMALL}
    small = (numpy_helper.from_array(array, name) for name, array in encoder.constants.items() if name not in large)
    proto.graph.initializer.extend(small)
    _check(proto, large)
    path = Path(path).resolve()
    with atomic.together(path.parent):
        if sum(array.nbytes for array in large.values()) > MOST_INLINE:
            if path.is_file():  # No other program may find the old graph beside the new numbers.
                atomic.remove(path)
            large = _write_beside(proto, large, path)
        proto.graph.initializer.extend(numpy_helper.from_array(array, name) for name, array in large.items())
        atomic.write(path, proto.SerializeToString())


def _element_type(dtype: np.dtype) -> int:
    return int(helper.np_dtype_to_tensor_dtype(dtype))


def _check(proto: onnx.ModelProto, weights: Mapping[str, np.ndarray]) -> None:
    """The weights count as inputs meanwhile, which spares the checker a copy of them."""
    own = len(proto.graph.input)
    for name, array in weights.items():
        proto.graph.input.append(helper.make_tensor_value_info(name, _element_type(array.dtype), array.shape))
    try:
        onnx.checker.check_model(proto, full_check=True)
    except (onnx.checker.ValidationError, onnx.shape_inference.InferenceError) as error:
        raise ExportError(f"ONNX's checker refuses the graph of {proto.graph.name}: {error}") from error
    del proto.graph.input[own:]


def _write_beside(proto: onnx.ModelProto, weights: Mapping[str, np.ndarray], path: Path) -> dict[str, np.ndarray]:
    """Put the numbers in a second file, each array at the start of a page. Gives the strings, which cannot go."""
    data = path.with_name(f"{path.name}.data")
    with atomic.replacing(data) as draft, draft.open("wb") as file:
        for name, array in weights.items():
            if not array.dtype.hasobject:
                tensor = proto.graph.initializer.add(
                    name=name, dims=array.shape, data_type=_element_type(array.dtype)
                )
                tensor.data_location = onnx.TensorProto.EXTERNAL
                offset = file.seek(-file.tell() % _PAGE, os.SEEK_CUR)
                for key, value in ("location", data.name), ("offset", offset), ("length", array.nbytes):
                    tensor.external_data.add(key=key, value=str(value))
                file.write(np.ascontiguousarray(array).view(np.uint8).data)
    return {name: array for name, array in weights.items() if array.dtype.hasobject}


@functools.cache
def _takes(op: str, position: int, dtype: DType) -> bool:
    formals = onnx.defs.get_schema(op, OPSET).inputs
    name = helper.tensor_dtype_to_string(_element_type(dtype.numpy)).rpartition(".")[2].lower()
    return f"tensor({name})" in formals[min(position, len(formals) - 1)].types


class _Encoder:
    """Names everything once for the whole model, as nested graphs need."""

    def __init__(self, model: Model, body: Body, free: Mapping[Size, str]) -> None:
        self.constants: dict[str, np.ndarray] = {}
        self._names = dict(zip(body.inputs, model.inputs, strict=True))
        self._counts = Counter([*model.inputs, *model.outputs])
        self._small: dict[Any, str] = {}
        fed = dict(zip(model.inputs, body.inputs, strict=True))
        self._free = free
        for name, y in zip(model.outputs, body.outputs, strict=True):
            if not name or self._counts[name] > 1 + (fed.get(name) is y):
                raise ExportError(
                    f"In ONNX each input and output needs a name of its own, but {name!r} is not one."
                )

    def graph(self, body: Body, name: str, results: Iterable[str] = ()) -> onnx.GraphProto:
        for x in body.inputs:
            if x not in self._names:
                self._names[x] = self._fresh(f"{name}/input")
        results = list(results) or [self._fresh(f"{name}/output") for _ in body.outputs]
        made = {y for step in body.steps for y in step.outputs}
        for result, y in zip(results, body.outputs, strict=True):
            if y in made:
                self._names.setdefault(y, result)
        nodes = [self._node(step) for step in body.steps]
        for result, y in zip(results, body.outputs, strict=True):
            if (source := self._name(y, f"{result}/value")) != result:
                nodes.append(helper.make_node("Identity", [source], [result], self._fresh(f"{result}/Identity")))
        inputs = [self._described(self._names[x], x) for x in body.inputs]
        return helper.make_graph(nodes, name, inputs, list(map(self._described, results, body.outputs)))

    def _node(self, step: Step) -> onnx.NodeProto:
        layer = step.origin.location and step.origin.location.layer
        name = self._fresh(f"{layer.name}/{step.op}" if layer else step.op)
        inputs, roles = [], _WEIGHTS.get(step.op, "")
        for position, x in enumerate(step.inputs):
            if x is not None and not _takes(step.op, position, x.dtype):
                raise ExportError.of(step.origin, "ONNX", f"ONNX's {step.op} takes no {x.dtype.name}")
            inputs.append(
                "" if x is None else self._name(x, f"{name}.{roles[position : position + 1] or position}")
            )
        attributes = {key: self._attribute(value, f"{name}/{key}") for key, value in step.attributes.items()}
        outputs = [self._name(y, f"{name}:{position}") for position, y in enumerate(step.outputs)]
        return helper.make_node(step.op, inputs, outputs, name, **attributes)

    def _attribute(self, value: Any, name: str) -> Any:
        if isinstance(value, Body):
            return self.graph(value, name)
        return _element_type(value.numpy) if isinstance(value, DType) else value

    def _name(self, x: Value, wish: str) -> str:
        if x not in self._names:
            self._names[x] = name = self._fresh(wish)
            if (array := x.array) is not None:
                if array.size <= SMALL and x.dtype is not dtypes.string:
                    name = self._names[x] = self._small.setdefault((x.dtype, array.shape, array.tobytes()), name)
                self.constants[name] = array
        return self._names[x]

    def _fresh(self, wish: str) -> str:
        name = wish
        while name in self._counts:
            name = f"{wish}_{self._counts[wish]}"
            self._counts[wish] += 1
        self._counts[name] = 1
        return name

    def _described(self, name: str, x: Value) -> onnx.ValueInfoProto:
        shape = [self._free.get(size) if isinstance(size, Size) else size for size in x.dims]
        return helper.make_tensor_value_info(name, _element_type(x.dtype.numpy), shape)
