"""A Gluon block, or a symbol file with its parameters, as a model that can be run, exported and served."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from levada.core import dtypes, nest
from levada.core.shapes import TensorType
from levada.core.tensor import Tensor
from levada.core.variable import Variable
from levada.deploy.adapting import (
    OptionError,
    Shapes,
    check_names,
    from_function,
    listed,
    with_free_batch,
    with_outputs,
)
from levada.deploy.model import Model
from levada.formats.errors import DataLossError
from levada.mx import nd, sym
from levada.mx._arrays import Array
from levada.mx._files import array_kind
from levada.mx._stores import Pending, Store
from levada.mx.base import in_modes
from levada.mx.context import cpu
from levada.mx.gluon.parameter_dict import read_named
from levada.mx.sym._nodes import Node, Port, evaluate, ordered, parsed

_KEEPING_SHAPE = (
    "BatchNorm",
    "Cast",
    "Dropout",
    "_copy",
    "_div_scalar",
    "_minus_scalar",
    "_mul_scalar",
    "_plus_scalar",
)


def model_of(block: Any, inputs: Any = None, outputs: Sequence[str] = (), training: bool = False) -> Model:
    """`inputs` are examples or specs. Without them, a hybridized block takes what it was last called on."""
    is_recalled = inputs is None
    if is_recalled and (inputs := getattr(block, "_last_call", None)) is None:
        raise OptionError(
            f"{block.name} does not know the shapes of its inputs.",
            remedy="Give examples as `inputs`, or hybridize the block and call it once.",
        )
    kind, parameters = array_kind(), block.collect_params().values()

    def call(*tensors: Any) -> Any:
        ctx = next((one._contexts[0] for one in parameters if one._contexts), cpu())
        with in_modes(False, training, deploying=True):
            result = block(*nest.map_structure(lambda x: kind._of(x, ctx), tensors))
        return nest.map_structure(lambda y: y._store.read() if isinstance(y, Array) else y, result)

    model = from_function(call, inputs, block.name or "block", "Gluon", needs_sizes=True)
    for one in parameters:
        if one._arrays:
            _named(one.list_data()[0]._store, one.name, one.grad_req != "null")
    names = [f"data{number if len(model.inputs) > 1 else ''}" for number in range(len(model.inputs))]
    model = replace(model, inputs=dict(zip(names, model.inputs.values(), strict=True)))
    model = replace(model, inference=model_of(block, inputs).function) if training else model
    model = with_free_batch(model) if is_recalled else model
    return with_outputs(model, outputs) if outputs else model


def _named(store: Store, name: str, is_trainable: bool) -> Variable:
    variable = store.variable()
    variable.name, variable.trainable = name, is_trainable
    return variable


def open_model(
    path: Path, weights: Path, inputs: Sequence[str], outputs: Sequence[str], shapes: Shapes, training: bool = False
) -> Model:
    """The inputs are the symbol's variables that are neither in `weights` nor the labels of its losses."""
    symbol, saved = sym.load(path), read_named(weights)
    if outputs:
        inner = symbol.get_internals()
        ports = {node.name: (node, 0) for node, _ in inner._heads}
        ports |= zip(inner.list_outputs(), inner._heads, strict=True)
        check_names(outputs, ports, path, "output")
        symbol = sym.Symbol([ports[name] for name in outputs])
    heads, variables, states = symbol._heads, symbol._variables(), symbol.list_auxiliary_states()
    check_names(inputs, variables, path, "input")
    roles = _roles(heads)
    arrays = {name: saved[name] for name in variables if name in saved and name not in inputs}
    free = [name for name in variables if name not in arrays]
    labels = [name for name in free if roles.get(name) == "label" and name not in inputs]
    names = list(inputs) or [name for name in free if name not in labels and name not in roles]
    if missing := [name for name in free if name not in (*names, *labels)]:
        raise DataLossError(
            f"{weights} has no values for {listed(missing)}, which {path} needs.",
            remedy="Give the .params file that was exported with the symbol.",
        )
    check_names(shapes, names, path, "input")

    def function(*tensors: Tensor, training: bool = training) -> list[Tensor]:
        values = arrays | dict(zip(names, map(nd.NDArray._of, tensors), strict=True))
        with in_modes(False, training, deploying=True):
            return [y._store.read() for y in evaluate(heads, values | dict(map(_unused, labels)), nd.NDArray)]

    return Model(
        function,
        {name: _input_type(variables[name], heads, arrays, shapes.get(name)) for name in names},
        list(outputs) or symbol.list_outputs(),
        path.stem.removesuffix("-symbol"),
        weights=[_named(x._store, name, name not in states) for name, x in arrays.items()],
        origin="Gluon",
        inference=functools.partial(function, training=False) if training else None,
    )


def _roles(heads: Sequence[Port]) -> dict[str, str]:
    """What each variable is to the layer that takes it as a weight, a statistic or a label."""
    return {
        source.name: role
        for node in ordered(heads)
        if node.op is not None and node.op.weights is not None
        for role, (source, _) in zip(node.op.inputs[1:], node.inputs[1:], strict=False)
        if source.op is None and role not in ("state", "state_cell", "sequence_length")
    }


def _unused(label: str) -> tuple[str, Any]:
    """A label changes only a gradient, so it is zeros of whatever shape its loss asks for."""
    store = Pending(label, TensorType(dtypes.float32, ()), lambda shape: (nd.zeros(shape)._store, None))
    return label, nd.NDArray(store, cpu())


def _input_type(node: Node, heads: Sequence[Port], arrays: Mapping[str, Any], given: Any) -> TensorType:
    declared, dtype = node.declared()
    shape = given or declared or parsed(node.notes.get("__example_shape__", "None"))
    sizes = (None, *(size if size and size > 0 else None for size in shape[1:])) if shape else None
    return TensorType(dtypes.as_dtype(dtype), sizes or _implied_shape(node, heads, arrays))


def _implied_shape(source: Node, heads: Sequence[Port], arrays: Mapping[str, Any]) -> tuple[int | None, ...] | None:
    """What the weights of the first layer tell of an input."""
    for node in ordered(heads):
        if node.op is None or not node.inputs or node.inputs[0][0] is not source:
            continue
        weight = arrays.get(node.inputs[1][0].name) if len(node.inputs) > 1 else None
        if node.op.name in (*_KEEPING_SHAPE, "Flatten"):
            source = node
        elif node.op.name == "FullyConnected" and weight is not None and node.arguments.get("flatten", True):
            return None, weight.shape[1]
        elif node.op.name == "Convolution" and weight is not None:
            channels, sizes = weight.shape[1] * node.arguments.get("num_group", 1), [None] * (weight.ndim - 2)
            return (None, channels, *sizes) if (node.arguments.get("layout") or "NC").startswith("NC") else None
    return None
