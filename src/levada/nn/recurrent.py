"""Recurrent cells, and the loop that runs them. Sequences are (time, batch, ...).

A cell's step takes its input already multiplied by the input kernel, so that a layer does that for all times in
one product. Cells are tuples of their tensors and settings, and so can be arguments of a compiled function.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from levada import ops
from levada.core import nest
from levada.core.tensor import Tensor
from levada.nn.dense import dense
from levada.nn.normalization import with_rank
from levada.runtime import Function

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
    peepholes: Sequence[Tensor] | None = None
    """Vectors by which the input, forget and output gates see the memory."""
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


compiled_recur = Function(recur)
"""`recur` for the cells of this module. Both of its passes are compiled loops, even in eager code."""
