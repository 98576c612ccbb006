"""Symbols: graphs of ops that have no values yet."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from levada.core.shapes import Dims, TensorType
from levada.formats import atomic, guard, journal, params
from levada.mx import attribute, name as names, nd
from levada.mx._operators import IN_FILES, AnyOp, Operator
from levada.mx.base import ArgumentError, choose, refuse
from levada.mx.nd._array import COMPARISONS, OPERATORS, listed
from levada.mx.nd._elementwise import SCALAR_NAMES
from levada.mx.sym._custom import CustomOperator
from levada.mx.sym._inference import infer
from levada.mx.sym._nodes import NOTES, UNSAVED, Node, Port, evaluate, from_json, ordered, to_json

_SPACED = ("_rpower", "_hypot", "_equal", "_not_equal", "_greater", "_lesser", "_logical")
"""Symbols of these ops with a number are named like _equal_scalar0, and the others like _plusscalar0."""
_INITIALIZERS = {("LeakyReLU", "gamma"): '["constant", {"value": 0.25}]'}
_MIRRORED = {
    "greater": "lesser",
    "greater_equal": "lesser_equal",
    "lesser": "greater",
    "lesser_equal": "greater_equal",
}


class Symbol:
    __array_priority__ = 1000
    __hash__ = object.__hash__

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...

    def __init__(self, heads: Sequence[Port]) -> None:
        self._heads = list(heads)

    @property
    def name(self) -> str | None:
        return self._heads[0][0].name if len({node for node, _ in self._heads}) == 1 else None

    def __repr__(self) -> str:
        return f"<Symbol {self.name or 'group [' + ', '.join(node.name for node, _ in self._heads) + ']'}>"

    def __len__(self) -> int:
        return len(self._heads)

    def __iter__(self) -> Iterator[Symbol]:
        return (Symbol([head]) for head in self._heads)

    def __getitem__(self, index: Any) -> Symbol:
        if isinstance(index, str):
            index = choose("The output's name", index, {name: n for n, name in enumerate(self.list_outputs())})
        return Symbol(self._heads[index] if isinstance(index, slice) else [self._heads[index]])

    def __bool__(self) -> bool:
        raise ArgumentError("A symbol has no value for Python to test.", remedy="Use F.where.")

    def __neg__(self) -> Symbol:
        return compose(nd.multiply.operator, [self, -1.0], {})

    def reshape(self, *sizes: Any, shape: Any = None, reverse: bool = False) -> Symbol:
        return compose(nd.reshape.operator, [self, listed(sizes) if shape is None else shape, reverse], {})

    def transpose(self, *order: Any, axes: Any = None) -> Symbol:
        return compose(nd.transpose.operator, [self, axes or listed(order)], {})

    def as_nd_ndarray(self) -> Symbol:
        return self

    def _variables(self) -> dict[str, Node]:
        return {node.name: node for node in ordered(self._heads) if node.op is None}

    def list_inputs(self) -> list[str]:
        return list(self._variables())

    def list_auxiliary_states(self) -> list[str]:
        ports = (
            port
            for node in ordered(self._heads)
            if node.op is not None
            for role, port in zip(node.op.inputs, node.inputs, strict=False)
            if role in node.op.state
        )
        return list(dict.fromkeys(node.name for node, _ in ports))

    def list_arguments(self) -> list[str]:
        states = set(self.list_auxiliary_states())
        return [name for name in self.list_inputs() if name not in states]

    def list_outputs(self) -> list[str]:
        return [node.output_name(number) for node, number in self._heads]

    def attr(self, key: str) -> str | None:
        return self._heads[0][0].notes.get(f"__{key.strip('_')}__")

    def list_attr(self) -> dict[str, str]:
        return dict(self._heads[0][0].notes)

    def _set_attr(self, **kwargs: str) -> None:
        self._heads[0][0].notes.update(_as_notes(kwargs))

    def attr_dict(self) -> dict[str, dict[str, str]]:
        return {node.name: node.notes for node in ordered(self._heads) if node.notes}

    def get_internals(self) -> Symbol:
        return Symbol([(node, number) for node in ordered(self._heads) for number in range(node.outputs)])

    def get_children(self) -> Symbol | None:
        ports = [port for node in dict.fromkeys(node for node, _ in self._heads) for port in node.inputs]
        return Symbol(ports) if ports else None

    def _inferred(self, shapes: Any, dtypes: Any, partial: bool) -> list[list[TensorType]]:
        variables, outputs = infer(self._heads, shapes, dtypes, partial)
        arguments, states = (
            [variables[name] for name in part] for part in (self.list_arguments(), self.list_auxiliary_states())
        )
        return [arguments, outputs, states]

    def _named(self, args: Sequence[Any], kwargs: dict[str, Any]) -> dict[str, Any]:
        given = dict(zip(self.list_arguments(), args, strict=False), **kwargs)
        return {name: value for name, value in given.items() if value is not None}

    def infer_shape(self, *args: Any, **kwargs: Any) -> tuple[list[Dims], ...]:
        """Those of the arguments, the outputs and the auxiliary states."""
        return tuple([x.dims for x in part] for part in self._inferred(self._named(args, kwargs), {}, False))

    def infer_shape_partial(self, *args: Any, **kwargs: Any) -> tuple[list[Dims], ...]:
        """A shape of which any size is unknown is ()."""
        return tuple([x.dims for x in part] for part in self._inferred(self._named(args, kwargs), {}, True))

    def infer_type(self, *args: Any, **kwargs: Any) -> tuple[list[Any], ...]:
        found = self._inferred({}, self._named(args, kwargs), True)
        return tuple([x.dtype.numpy.type for x in part] for part in found)

    def eval(self, ctx: Any = None, **values: Any) -> list[Any]:
        return evaluate(self._heads, values, nd.NDArray)

    def bind(
        self,
        ctx: Any,
        args: Any,
        args_grad: Any = None,
        grad_req: Any = "write",
        aux_states: Any = None,
        group2ctx: Any = None,
        shared_exec: Any = None,
    ) -> Any:
        """`shared_exec` lends MXNet its scratch memory, and changes no result."""
        from levada.mx.sym._executor import Executor

        refuse("bind", group2ctx=any(one.device_type != "cpu" for one in (group2ctx or {}).values()))
        return Executor(self, args, args_grad, grad_req, aux_states)

    def simple_bind(
        self,
        ctx: Any,
        grad_req: Any = "write",
        type_dict: Mapping[str, Any] | None = None,
        group2ctx: Any = None,
        **shapes: Dims,
    ) -> Any:
        arguments, _, states = self._inferred(shapes, type_dict or {}, False)
        args, grads, aux_states = (
            [nd.zeros(shape=x.dims, ctx=ctx, dtype=x.dtype.numpy) for x in part]
            for part in (arguments, arguments, states)
        )
        return self.bind(ctx, args, grads, grad_req, aux_states, group2ctx)

    def substituted(self, values: Mapping[str, Symbol]) -> Symbol:
        """A copy in which these symbols take the places of the variables of those names."""
        copies: dict[Port, Port] = {}
        for node in ordered(self._heads):
            if node.op is None:
                copies[node, 0] = values[node.name]._heads[0] if node.name in values else (node, 0)
            else:
                copy = Node(node.op, node.name, node.arguments, [copies[port] for port in node.inputs], node.notes)
                copies |= {(node, number): (copy, number) for number in range(node.outputs)}
        return Symbol([copies[head] for head in self._heads])

    def __call__(self, *args: Symbol, name: str | None = None, **values: Symbol) -> Symbol:
        composed = self.substituted(self._named(args, values))
        if name is not None and composed._heads[0][0].op is not None:
            composed._heads[0][0].name = name
        return composed

    def __reduce__(self) -> tuple[Any, ...]:
        return load_json, (self.tojson(),)

    def __deepcopy__(self, memo: Any) -> Symbol:
        return self.substituted({})

    def tojson(self) -> str:
        return to_json(self._heads)

    def save(self, fname: str | os.PathLike[str]) -> None:
        atomic.write(fname, self.tojson().encode())


def _as_notes(given: Mapping[str, Any]) -> dict[str, str]:
    return {f"__{key.strip('_')}__": str(value) for key, value in given.items() if value is not None}


def var(
    name: str,
    attr: dict[str, str] | None = None,
    shape: Any = None,
    lr_mult: float | None = None,
    wd_mult: float | None = None,
    dtype: Any = None,
    init: Any = None,
    stype: str | None = None,
    **kwargs: Any,
) -> Symbol:
    """A named input or weight of a symbol's graph."""
    refuse("var", stype=stype not in (None, "default"))
    if unknown := [key for key in kwargs if not key.startswith("__")]:
        raise ArgumentError(f"var: the name of a note starts and ends with two underscores, unlike {unknown}.")
    notes = {
        "shape": shape and tuple(shape),
        "lr_mult": lr_mult,
        "wd_mult": wd_mult,
        "dtype": None if dtype is None else params.DTYPES.index(np.dtype(dtype).name),
        "init": init if init is None or isinstance(init, str) else init.dumps(),
    }
    kept = _as_notes(attribute.current().get(attr)) | _as_notes(notes) | _as_notes(kwargs)
    return Symbol([(Node(None, name, notes=kept), 0)])


def Group(symbols: Sequence[Symbol]) -> Symbol:
    return Symbol([head for symbol in symbols for head in symbol._heads])


def load(fname: str | os.PathLike[str]) -> Symbol:
    journal.settle(fname)
    with guard.blaming(fname):
        return Symbol(from_json(Path(fname).read_bytes(), str(fname)))


def load_json(json_str: str) -> Symbol:
    return Symbol(from_json(json_str, "this text"))


def _is_needed(op: Operator, role: str, arguments: dict[str, Any]) -> bool:
    """Whether an input that was left out is a variable to be made."""
    given = op.defaults | arguments
    optional = {
        "bias": not given.get("no_bias"),
        "gamma": given.get("act_type") == "prelu",
        "state_cell": given.get("mode") == "lstm",
    }
    return role not in op.defaults or optional.get(role, False)


def _with_scalar(op: Operator, lhs: Any, rhs: Any) -> tuple[Operator, list[Any]]:
    name = SCALAR_NAMES[op.name]
    if isinstance(lhs, Symbol):
        return IN_FILES[f"_{name}_scalar"], [lhs, rhs]
    name = f"r{name}" if name in ("minus", "div", "mod", "power") else _MIRRORED.get(name, name)
    return IN_FILES[f"_{name}_scalar"], [rhs, lhs]


def compose(op: Operator, args: Sequence[Any], kwargs: dict[str, Any], hint: str | None = None) -> Symbol:
    """A symbol without a name is numbered after `hint`, or else after the op."""
    if op.name in SCALAR_NAMES and len(args) == 2 and not all(isinstance(x, Symbol) for x in args):
        op, args = _with_scalar(op, *args)
        hint = op.name if op.name.startswith(_SPACED) else op.name.replace("_scalar", "scalar")
    name = names.current().get(kwargs.pop("name", None), (hint or op.name).lower())
    noted = {key: kwargs.pop(key) for key in list(kwargs) if key.startswith("__") or key in NOTES}
    notes = _as_notes(attribute.current().get(kwargs.pop("attr", None)) | noted)
    if not op.inputs:
        kwargs.pop("ctx", None)  # Binding decides where a graph runs.
    if unknown := kwargs.keys() - op.parameters.keys():
        raise TypeError(f"{op.name} got an unexpected keyword argument '{min(unknown)}'.")
    if any(parameter.kind is parameter.VAR_POSITIONAL for parameter in op.parameters.values()):
        inputs, arguments = list(args), kwargs | {"num_args": len(args)}
    else:
        arguments = dict(zip(op.parameters, args, strict=False), **kwargs)
        if op.name == "softmax" and isinstance(arguments.get("length"), int):
            arguments["axis"] = arguments.pop("length")
        given = {role: arguments.pop(role, None) for role in op.inputs}
        inputs = [
            var(f"{name}_{role}", notes, init=_INITIALIZERS.get((op.name, role))) if x is None else x
            for role, x in given.items()
            if x is not None or _is_needed(op, role, arguments)
        ]
    if not all(isinstance(x, Symbol) and len(x) == 1 for x in inputs):
        raise ArgumentError(f"{op.name}: each input must be a symbol with one output, but they are {inputs}.")
    refuse(f"{op.name} of symbols", **{key: isinstance(value, Symbol) for key, value in arguments.items()})
    node = Node(op, name, arguments, [x._heads[0] for x in inputs], notes)
    return Symbol([(node, number) for number in range(node.outputs)])


def Custom(*inputs: Symbol, name: str | None = None, **kwargs: Any) -> Symbol:
    """Keywords that are not symbols go to the op's properties, as strings."""
    op = CustomOperator({key: value for key, value in kwargs.items() if not isinstance(value, Symbol)})
    return compose(op, inputs, kwargs | {"name": name})


def of_function(function: Callable[..., Any], args: Sequence[Any], hint: str) -> Symbol:
    """A node that applies a function of tensors to `args`, each a symbol or None. It cannot be saved."""
    places = [x is not None for x in args]

    def call(*inputs: Any) -> Any:
        remaining = iter(inputs)
        return function(*(next(remaining) if is_given else None for is_given in places))

    inputs = [x._heads[0] for x in args if x is not None]
    return Symbol([(Node(Operator(call, UNSAVED + hint), names.current().get(None, hint), {}, inputs), 0)])


def composer(op: AnyOp, hint: str | None = None) -> AnyOp:
    """An op of `mx.nd` as a function of symbols, which are numbered after `hint` or else after the op."""

    @functools.wraps(op.on_tensors)
    def composed(*args: Any, **kwargs: Any) -> Symbol:
        return compose(op.operator, args, kwargs, hint or op.__name__)

    return cast(AnyOp, composed)


def _reflected(method: Callable[[Any, Any], Symbol]) -> Callable[[Symbol, Any], Symbol]:
    return lambda self, other: method(other, self)


_OTHER_METHODS = {"astype": nd.cast, "expand_dims": nd.expand_dims, "flatten": nd.flatten, "squeeze": nd.squeeze}

# A symbol has those methods of an array that are ops, and the same operators.
for _name, _op in {**vars(nd.NDArray), **_OTHER_METHODS}.items():
    if hasattr(_op, "operator") and _name not in ("__neg__", "__pos__"):
        setattr(Symbol, _name, composer(_op, _name if _name in vars(nd) else None))
for _name, _op in OPERATORS.items():
    setattr(Symbol, f"__{_name}__", _method := composer(_op, f"_{SCALAR_NAMES[_op.operator.name]}"))
    if _name not in COMPARISONS:
        setattr(Symbol, f"__r{_name}__", _reflected(_method))
