"""A compiled call under a tape: one tape entry, with compiled forward and backward graphs, as in AOTAutograd."""

import functools
from collections.abc import Hashable, Sequence
from contextlib import ExitStack, nullcontext, suppress
from dataclasses import dataclass
from typing import Any, cast

from levada.core.collector import collector_paused
from levada.core.composite import inline_blocks
from levada.core.deferred import Deferred
from levada.core.dispatch import context, eagerly
from levada.core.forking import fork_safe_lock
from levada.core.graph import Graph, Node
from levada.core.locks import JointLock, holding
from levada.core.primitive import Primitive
from levada.core.reverse import gradient_kinds, gradients_through, transpose
from levada.core.rewriting import close, execute, replay, rewrite, specialize
from levada.core.sizes import FreeSizeError
from levada.core.tensor import Operand, Tensor
from levada.core.variable import Lifted, lift_state, overwrite
from levada.ops.effects import with_journal
from levada.ops.host import HostCall
from levada.ops.loops import Scan
from levada.ops.reduction import Reduce
from levada.ops.shaping import BroadcastTo, Reshape, Transpose
from levada.ops.subgraphs import HigherOrder
from levada.runtime.draws import call_with_draws, with_reserved_draws
from levada.runtime.families import Families

SHAPES = 1024
"""For how many sets of shapes a graph remembers which passes they take."""

_transposing = fork_safe_lock()
"""A backward graph adds sizes to the family of its forward one, which threads share."""


class _Passes:
    """A stateless graph's forward and backward graphs, for one choice of the inputs that need gradients.

    The residuals between the two are materialized, where no pass can optimize them. So transposes are cancelled
    before the split, views are recomputed rather than saved, and a gradient's loops and reductions that need only
    forward values run in the forward graph: there they merge with their originals, or read what is still in cache.
    """

    def __init__(self, graph: Graph, wanted: tuple[bool, ...]) -> None:
        from levada.compiler.passes.layout import simplify_layout

        graph = inline_blocks(graph)
        self.graph, self.wanted = simplify_layout(graph) if graph.is_static else graph, wanted
        self._backward: dict[tuple[bool, ...], tuple[Graph, list[bool]]] = {}
        self._keys: dict[Hashable, object] = {}
        # The forward pass keeps what a gradient of every floating output would need.
        everything, _ = self._transposed([y.dtype.kind in gradient_kinds() for y in graph.outputs])
        self._early = {meaning: y for y, meaning in _early_results(everything, self._keys).items()}
        given = set(graph.inputs)
        self.residuals = [x for x in self._minimal(everything).free_tensors() if x.array is None and x not in given]
        moved = everything.pruned(self.residuals, effects=False).nodes
        self.forward = Graph(graph.inputs, (*self.graph.nodes, *moved), (*self.graph.outputs, *self.residuals))
        self.runs_python = _runs_python(self.forward)

    def _transposed(self, seeded: Sequence[bool]) -> tuple[Graph, list[bool]]:
        from levada.compiler.passes.inlining import inline_outermost

        graph, found = transpose(self.graph, self.wanted, seeded)
        return inline_outermost(graph), found

    def _minimal(self, backward: Graph) -> Graph:
        """Rewrite a backward graph to take its early results as residuals, and to recompute its views."""
        early = _early_results(backward, self._keys)
        taken = {y: self._early[key] for y, key in early.items() if key in self._early}
        views = (node for node in self.graph.nodes if isinstance(node.primitive, Reshape | Transpose | BroadcastTo))
        late = (
            node for node in backward.nodes if node.primitive.effectful or not taken.keys() >= set(node.outputs)
        )
        nodes = (*views, *late)
        return rewrite(Graph(backward.inputs, nodes, backward.outputs), lambda node: None, taken).pruned()

    def _completed(self, backward: Graph) -> Graph:
        """Recompute what a gradient of only some outputs needs, and the gradient of all of them did not."""
        saved = set(self.residuals)
        others = tuple(node for node in self.forward.nodes if not saved.issuperset(node.outputs))
        missing = [x for x in backward.free_tensors() if x not in saved]
        recomputed = Graph((), others, tuple(missing)).pruned(effects=False).nodes
        return Graph(backward.inputs, tuple(dict.fromkeys((*recomputed, *backward.nodes))), backward.outputs)

    def backward(self, seeded: tuple[bool, ...]) -> tuple[Graph, list[bool]]:
        """Return the backward graph, which takes the upstream gradients, the forward inputs and the residuals."""
        if seeded not in self._backward:
            with _transposing, collector_paused():
                graph, found = self._transposed(seeded)
                closed = close(self._completed(self._minimal(graph)), [*self.graph.inputs, *self.residuals])
            self._backward[seeded] = closed.graph, found
        return self._backward[seeded]


def _runs_python(graph: Graph) -> bool:
    """Whether running a graph without state may run code that uses variables."""
    return any(
        isinstance(op, HostCall | Deferred) or (isinstance(op, HigherOrder) and any(map(_runs_python, op.graphs)))
        for op in (node.primitive for node in graph.nodes)
    )


def _early_results(backward: Graph, interned: dict[Hashable, object]) -> dict[Tensor, Hashable]:
    """The results of the loops and reductions that depend on the forward pass alone.

    Each comes with a key that is the same in every backward graph of that pass. Keys are interned in a table that
    those graphs share, since hashing nested ones would follow every path through a residual network.
    """
    if not backward.is_static:  # With unknown sizes, each gradient has a body of its own.
        return {}
    late, keys, found = set(backward.inputs), dict[Tensor, Hashable](), {}

    def key(x: Tensor) -> Hashable:
        return keys.get(x, id(x)) if x.array is None else (x.type, x.array.tobytes())

    for node in backward.nodes:
        op, inputs = node.primitive, tuple(map(key, node.inputs))
        if not late.isdisjoint(node.inputs) or not (op.cacheable or isinstance(op, Scan)):
            late.update(node.outputs)
            continue
        for place, y in enumerate(node.outputs):
            own = (id(op.body.outputs[place]), place < op.carries) if isinstance(op, Scan) else (op, place)
            keys[y] = interned.setdefault((own, inputs), object())
            if isinstance(op, Scan | Reduce):
                found[y] = keys[y]
    return found


@dataclass(frozen=True, eq=False)
class Call(Primitive):
    """The tape's entry for a compiled call that has already run. It never appears in a graph."""

    passes: _Passes
    residuals: Sequence[Tensor]

    cacheable = False

    def gradients(
        self,
        wanted: Sequence[bool],
        upstreams: Sequence[Any],
        results: Sequence[Tensor],
        inputs: Sequence[Tensor],
    ) -> Sequence[Operand | None]:
        graph = None
        if not context.tapes and context.trace is None:  # Or else this gradient may be differentiated in its turn.
            with suppress(FreeSizeError):  # It needs a guard that the forward call was not asked to pass.
                graph, found = self.passes.backward(tuple(upstream is not None for upstream in upstreams))
        if graph is None:
            pure = self.passes.graph.pruned(effects=False)
            return gradients_through(lambda xs: replay(pure, xs), inputs, wanted, upstreams)
        seeds = [upstream for upstream in upstreams if upstream is not None]
        gradients = iter(execute(graph, [*seeds, *inputs, *self.residuals]))
        return [next(gradients) if has else None for has in found]


def _lifted(graph: Graph) -> tuple[Lifted, list[Tensor], JointLock]:
    """Functionalize the graph: its variables, and then the constants that a tape might watch, become inputs."""
    if _lifted not in graph.derived:
        lifted = lift_state(
            rewrite(graph, lambda node: with_journal(node.primitive, node.inputs)), for_gradients=True
        )
        closed, constants = close(lifted.graph)
        lock = JointLock([variable.cell for variable in lifted.used])
        graph.derived[_lifted] = lifted._replace(graph=closed), list(constants), lock
    found: tuple[Lifted, list[Tensor], JointLock] = graph.derived[_lifted]
    return found


def _passes(graph: Graph, inputs: Sequence[Tensor], wanted: tuple[bool, ...]) -> _Passes:
    if (kind := (_passes, wanted, context.integer_gradients)) not in graph.derived:
        graph.derived[kind] = Families(Graph(graph.inputs, graph.nodes, graph.outputs)), {}
    (families, known), types = graph.derived[kind], tuple([x.type for x in inputs])
    if (passes := known.get(types)) is None:
        if len(known) >= SHAPES:
            known.clear()
        with collector_paused():
            found = families.find(inputs, lambda specialized, _: _Passes(specialized, wanted))
            passes = known[types] = found[0] if found else _Passes(specialize(graph, types), wanted)
    return cast(_Passes, passes)


def call_on_tapes(graph: Graph, arguments: Sequence[Tensor]) -> list[Tensor]:
    if with_reserved_draws not in graph.derived:
        drawing, reservations = with_reserved_draws(graph)
        call = functools.partial(call_with_draws, functools.partial(call_on_tapes, drawing), reservations)
        graph.derived[with_reserved_draws] = call if reservations else None
    if graph.derived[with_reserved_draws]:
        return list(graph.derived[with_reserved_draws](arguments))
    (pure, used, assigned), constants, lock = _lifted(graph)
    is_joined, cells = bool(assigned) and lock.join(), [variable.cell for variable in used]
    with ExitStack() if assigned else nullcontext() as held:
        with holding(cells):
            inputs = [*arguments, *[variable.as_tensor() for variable in used], *constants]
            tracked = {x for tape in context.tapes for x in tape.tracked.intersection(inputs)}
            passes = _passes(pure, inputs, tuple(map(tracked.__contains__, inputs)))
            if held is not None:  # No other update may come between the reads and the assignments.
                held.enter_context(cells[0].lock if is_joined and not passes.runs_python else holding(cells))
        with eagerly():
            results = execute(passes.forward, inputs)
            # An output may be an input, or come twice, and each needs an identity of its own on the tape.
            outputs = [Tensor(y.type, y.array) for y in results[: len(pure.outputs)]]
            for number, variable in enumerate(assigned, len(graph.outputs)):
                overwrite(variable, outputs[number])
    node = Node(Call(passes, results[len(outputs) :]), tuple(inputs), tuple(outputs), None)
    for tape in context.tapes:
        tape.record(node)
    return outputs[: len(graph.outputs)]
