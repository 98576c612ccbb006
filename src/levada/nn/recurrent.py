"""Recurrent cells, a loop for any cell, and the standard layers. Sequences are (time, batch, ...).

A cell's step takes its input already multiplied by the input kernel, so that a layer does that for all times in
one product. Cells are tuples of their tensors and settings, and so can be arguments of a compiled function.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from typing import Any, ClassVar, NamedTuple, TypeVar

from levada import ops
from levada.core import nest
from levada.core.composite import Block
from levada.core.conversion import convert
from levada.core.errors import InvalidArgumentError, ShapeError
from levada.core.graph import Node
from levada.core.primitive import Alias
from levada.core.rewriting import trace
from levada.core.shapes import TensorType, broadcast, compatible
from levada.core.sizes import same
from levada.core.tensor import Tensor
from levada.nn.activations import Gelu, HardSigmoid
from levada.nn.dense import dense
from levada.nn.normalization import with_rank
from levada.ops.activations import Relu, Softplus, Softsign
from levada.ops.elementwise import FLOATING, common_dtype
from levada.ops.products import MatMul
from levada.runtime import Function

T = TypeVar("T")

Activation = Callable[[Tensor], Tensor]

Cell = Callable[[Any, Any], tuple[Any, Any]]
"""Takes one time's input and the state, and gives an output and the next state. All are nests."""


def _kept(hidden: Tensor, keep: Tensor | None) -> Tensor:
    return hidden if keep is None else hidden * keep


def _limited(x: Tensor, limit: float | None) -> Tensor:
    return x if limit is None else ops.clip(x, -limit, limit)


class Elman(NamedTuple):
    """The plain cell. As in the others, `keep` is a dropout mask for the state on its way to `kernel`."""

    kernel: Tensor
    activation: Activation = ops.tanh
    keep: Tensor | None = None

    def __call__(self, projected: Tensor, state: Sequence[Tensor]) -> tuple[Tensor, list[Tensor]]:
        hidden = self.activation(projected + _kept(state[0], self.keep) @ self.kernel)
        return hidden, [hidden]


class Lstm(NamedTuple):
    """Its state is the output and the memory. A kernel with spatial axes makes it convolutional."""

    kernel: Tensor
    activation: Activation = ops.tanh
    gate: Activation = ops.sigmoid
    keep: Tensor | None = None
    order: str = "ifco"
    """Where the input gate, the forget gate, the candidate and the output gate lie along the last axis."""
    peepholes: Tensor | None = None
    """Three rows, by which the input, forget and output gates see the memory."""
    projection: Tensor | None = None
    memory_limit: float | None = None
    output_limit: float | None = None
    output_activation: Activation | None = None
    """That of the memory on its way out, if it is not `activation`."""

    def __call__(self, projected: Tensor, state: Sequence[Tensor]) -> tuple[Tensor, list[Tensor]]:
        hidden, memory = _kept(state[0], self.keep), state[1]
        recurrent = hidden @ self.kernel if self.kernel.rank == 2 else ops.conv(hidden, self.kernel, padding="same")
        return self.gated(projected + recurrent, memory)

    def gated(self, products: Tensor, memory: Tensor) -> tuple[Tensor, list[Tensor]]:
        """The rest of a step, from the sum of its products."""
        parts = dict(zip(self.order, ops.split(products, 4, -1), strict=True))

        def gate(name: str, memory: Tensor) -> Tensor:
            if self.peepholes is None:
                return self.gate(parts[name])
            return self.gate(parts[name] + self.peepholes["ifo".index(name)] * memory)

        memory = gate("f", memory) * memory + gate("i", memory) * self.activation(parts["c"])
        memory = _limited(memory, self.memory_limit)
        hidden = gate("o", memory) * (self.output_activation or self.activation)(memory)
        if self.projection is not None:
            hidden = _limited(hidden @ self.projection, self.output_limit)
        return hidden, [hidden, memory]


class Gru(NamedTuple):
    """The update gate, the reset gate and the candidate lie in that order along the last axis."""

    kernel: Tensor
    bias: Tensor | None = None
    activation: Activation = ops.tanh
    gate: Activation = ops.sigmoid
    keep: Tensor | None = None
    reset_after: bool = True
    """Whether the reset gate acts on the state's product, which then has `bias`, rather than on the state."""
    reset_first: bool = False
    """Whether the reset gate lies before the update gate."""
    carries_dropped: bool = False
    """Whether `keep` also applies to the state that the update gate carries over."""

    def __call__(self, projected: Tensor, state: Sequence[Tensor]) -> tuple[Tensor, list[Tensor]]:
        hidden, units = _kept(state[0], self.keep), self.kernel.dims[0]
        way = -1 if self.reset_first else 1
        *gates, candidate = ops.split(projected, 3, -1)
        update, reset = gates[::way]
        if self.reset_after:
            *gates, recalled = ops.split(dense(hidden, self.kernel, self.bias), 3, -1)
            to_update, to_reset = gates[::way]
            recalled = self.gate(reset + to_reset) * recalled
        else:
            to_update, to_reset = ops.split(hidden @ self.kernel[:, :-units], 2, -1)[::way]
            recalled = (self.gate(reset + to_reset) * hidden) @ self.kernel[:, -units:]
        update = self.gate(update + to_update)
        hidden = update * (hidden if self.carries_dropped else state[0]) + (1 - update) * self.activation(
            candidate + recalled
        )
        return hidden, [hidden]


def _choose(valid: Tensor, new: Any, old: Any) -> Any:
    pairs = zip(nest.flatten(new), nest.flatten(old), strict=True)
    return nest.pack_like(new, [ops.where(with_rank(valid, a.rank), a, b) for a, b in pairs])


def _repeat_over_gaps(previous: Any, item: tuple[Any, Tensor]) -> tuple[Any, Any]:
    output = _choose(item[1], item[0], previous)
    return output, output


def recur(
    cell: Cell, inputs: Any, state: Any, mask: Any = None, zero_masked: bool = False, only_last: bool = False
) -> tuple[Any, Any]:
    """The outputs at all times, or `only_last`, and the last state.

    Where `mask`, which is (time, batch), is false, the state stays as it is. The output there repeats the one
    before, or is zero if `zero_masked`.
    """
    last_is_state = False

    def step(state: Any, item: tuple[Any, Any]) -> tuple[Any, Any]:
        nonlocal last_is_state
        output, following = cell(item[0], state)
        if mask is not None:
            return _choose(item[1], following, state), output
        last_is_state = only_last and output is nest.flatten(following)[0]
        return following, None if last_is_state else output

    state, outputs = ops.scan(step, state, (inputs, mask))
    if last_is_state:
        return nest.flatten(state)[0], state
    if mask is not None and zero_masked:
        outputs = _choose(mask, outputs, nest.map_structure(lambda _: 0, outputs))
    elif mask is not None:
        nothing = nest.map_structure(lambda y: ops.zeros(ops.dims_of(y)[1:], y.dtype), outputs)
        last, outputs = ops.scan(_repeat_over_gaps, nothing, (outputs, mask))
        return last if only_last else outputs, state
    return nest.map_structure(lambda y: y[-1], outputs) if only_last else outputs, state


@dataclass(frozen=True)
class Recurrent(Block):
    """A standard cell over `x @ input_kernel + input_bias`. Gives its output at each time, then its last state.

    `operands` names the inputs: `x`, `input_kernel`, `hidden`, the LSTM's `memory`, the tensors of the cell, and
    optionally these:

    - `input_bias`, which broadcasts against one time's product.
    - `mask`, of (time, batch). Where it is false the state stays as it is, and the output is that state's.
    - `carry`, of (time, batch), by which the state is multiplied before each step.

    A subclass's other fields are the settings of its cell, with a primitive for each activation.
    """

    operands: tuple[str, ...]
    activation: Activation

    cell: ClassVar[Any]
    gates: ClassVar[int]
    states: ClassVar[tuple[str, ...]] = ("hidden",)

    def named(self, inputs: Sequence[T]) -> dict[str, T]:
        return dict(zip(self.operands, inputs, strict=True))

    def infer(self, *inputs: TensorType) -> Sequence[TensorType]:
        if not all(_is_standard(value) for value in vars(self).values() if callable(value)):
            raise InvalidArgumentError(f"{self.name}: one of its activations is not a standard one.")
        given = self.named(inputs)
        x, state = given["x"], [given[name] for name in self.states]
        if any(part.shape is None or part.rank != rank for part, rank in ((x, 3), *((s, 2) for s in state))):
            return super().infer(*inputs)
        common_dtype(self.name, FLOATING, *(part for name, part in given.items() if name != "mask"))
        length, batch, width = MatMul().infer(x, given["input_kernel"]).dims
        for name in "mask", "carry":
            if name in given and given[name].shape:
                length = given[name].dims[0] if length is None else length
                broadcast(self.name, given[name].shape, (length, batch))
        step = (None if same(batch, 1) else batch, width and width // self.gates)
        fits = compatible(state[-1].shape, step) and compatible(state[0].dims[:1], state[-1].dims[:1])
        if not fits or not compatible(given["kernel"].shape, (state[0].dims[1], width)):
            raise ShapeError(
                f"{self.name}: a state of {' and '.join(str(part.shape) for part in state)} does not fit inputs of "
                f"{x.shape} and kernels of {given['input_kernel'].shape} and {given['kernel'].shape}."
            )
        return state[0].with_shape((length, *state[0].dims)), *state

    def body(self, *inputs: Tensor) -> list[Tensor]:
        given = self.named(inputs)
        cell = self.cell(**{name: x for name, x in (vars(self) | given).items() if name in self.cell._fields})

        def step(state: Any, item: Any) -> tuple[Any, Tensor]:
            projected, valid, carry = item
            _, following = cell(
                projected, state if carry is None else [x * with_rank(carry, x.rank) for x in state]
            )
            following = following if valid is None else _choose(valid, following, state)
            return following, following[0]

        sequences = (
            dense(given["x"], given["input_kernel"], given.get("input_bias")),
            given.get("mask"),
            given.get("carry"),
        )
        state, outputs = ops.scan(step, [given[name] for name in self.states], sequences)
        return [outputs, *state]


@dataclass(frozen=True)
class ElmanLayer(Recurrent):
    cell, gates = Elman, 1


@dataclass(frozen=True)
class LstmLayer(Recurrent):
    gate: Activation
    order: str = "ifco"
    memory_limit: float | None = None
    output_limit: float | None = None
    output_activation: Activation | None = None

    cell, gates, states = Lstm, 4, ("hidden", "memory")


@dataclass(frozen=True)
class GruLayer(Recurrent):
    gate: Activation
    reset_after: bool = True
    reset_first: bool = False
    carries_dropped: bool = False

    cell, gates = Gru, 3


_LAYERS: dict[type, type[Recurrent]] = {Elman: ElmanLayer, Lstm: LstmLayer, Gru: GruLayer}


def _is_standard(activation: object) -> bool:
    """Whether a layer's op may have it."""
    is_named = isinstance(activation, Relu | HardSigmoid | Softplus | Softsign | Gelu)
    return is_named or activation in (ops.tanh, ops.sigmoid, Alias())


def _as_primitive(activation: Activation, type: TensorType) -> Activation:
    """The one standard op that an activation applies; or else the activation itself."""
    if _is_standard(activation):
        return activation
    graph = trace(lambda x: [convert(activation(x))], [type]).pruned()
    match graph.nodes:
        case [] if graph.outputs[0] is graph.inputs[0]:
            return Alias()
        case [Node(op, [x]) as node] if (
            _is_standard(op) and x is graph.inputs[0] and node.outputs[0] is graph.outputs[0]
        ):
            return op
    return activation


def layer(
    cell: Elman | Lstm | Gru,
    x: Any,
    kernel: Any,
    bias: Any,
    state: Sequence[Any],
    mask: Any = None,
    zero_masked: bool = False,
    only_last: bool = False,
    carry: Any = None,
) -> tuple[Tensor, list[Tensor]]:
    """`recur` for a standard cell over `x @ kernel + bias`. It is one op, if its activations are standard."""
    kind = _LAYERS[type(cell)]
    settings = {field.name: getattr(cell, field.name) for field in fields(kind)[1:]}
    tensors = {"x": x, "input_kernel": kernel, "input_bias": bias, "mask": mask, "carry": carry}
    tensors |= {name: part for name, part in cell._asdict().items() if name not in settings}
    tensors |= zip(kind.states, state, strict=True)
    given = {name: convert(part) for name, part in tensors.items() if part is not None}
    activations = {
        name: _as_primitive(f, given[kind.states[-1]].type) for name, f in settings.items() if callable(f)
    }
    op = kind(tuple(given), **settings | activations)
    is_named = all(map(_is_standard, activations.values()))
    outputs, *last = op.results(*given.values()) if is_named else op.body(*given.values())
    outputs = last[0] if only_last else outputs
    if mask is None:
        return outputs, last
    if zero_masked:
        return _choose(given["mask"][-1] if only_last else given["mask"], outputs, 0), last
    return _choose(ops.reduce_max(mask, 0) if only_last else _has_started(given["mask"]), outputs, 0), last


def _has_started(mask: Tensor) -> Tensor:
    """Whether each time is its sequence's first valid one, or later."""
    length = ops.shape(mask)[0]
    times = ops.expand_dims(ops.iota(length), 1)
    return times >= ops.reduce_min(ops.where(mask, times, length), 0)


compiled_layer = Function(layer)
"""Both of its passes are compiled loops, even in eager code."""
