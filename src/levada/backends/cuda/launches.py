"""Turn a plan at fixed addresses into kernel launches, and the control flow that the host runs between them."""

import functools
import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from levada.backends.cuda import products
from levada.backends.cuda.card import Array, Card
from levada.compiler import indexes
from levada.compiler.nests import Load, Nest, Store
from levada.compiler.passes.gpu import Convolve, Gemm
from levada.compiler.plan_steps import (
    Branch,
    CountedLoop,
    ForeignCall,
    Kernels,
    Move,
    Nested,
    Test,
    WhileLoop,
    walk,
)
from levada.compiler.planning import Plan
from levada.compiler.tasks import Task
from levada.core.graph import Node
from levada.core.shapes import TensorType
from levada.core.tensor import Tensor
from levada.ops.host import Foreign


class CardStep(NamedTuple):
    run: Callable[[], None]
    waits: bool = False
    """Whether the step synchronizes with the host, so that it cannot be captured in a CUDA graph."""


class Steps:
    """A list of steps. The first run warms up, so that libraries load kernels; later ones replay CUDA graphs."""

    def __init__(self, card: Card, steps: Iterator[CardStep]) -> None:
        self._card, self._steps, self._runs = card, list(steps), 0

    def __call__(self) -> None:
        if self._runs == 1:
            runs = [(waits, [x.run for x in group]) for waits, group in itertools.groupby(self._steps, _waits)]
            self._steps = [
                CardStep(run) for waits, group in runs for run in (group if waits else [self._card.capture(group)])
            ]
        self._runs += 1
        for step in self._steps:
            step.run()


def _waits(step: CardStep) -> bool:
    return step.waits


class Launches:
    """Builds a plan's launches. It keeps the kernels and constants, which stay valid when addresses change."""

    def __init__(self, card: Card) -> None:
        self._card = card
        self._constants: dict[Tensor, Array] = {}
        self._launchers: dict[object, Callable[..., None] | None] = {}

    def of(self, plan: Plan, arguments: Sequence[int], arena: int) -> Iterator[CardStep]:
        """Yield the steps of a plan at these addresses. A counted loop is unrolled."""
        for step in walk(plan, arguments, arena, self._constant):
            match step:
                case Kernels([region], address):
                    (task,), own = region.tasks, arena + plan.offsets[region]
                    buffers = [own + plan.scratch[x] if x in plan.scratch else address(x) for x in task.buffers]
                    yield self._launch(task, buffers)
                case Move(target, source, type):
                    yield from self._copy(target, source, type)
                case Test(node, _, failed):
                    yield from self._copy(self._card.failed.address, failed, node.inputs[1].type)
                case ForeignCall(task, buffers):
                    yield self._launch(task, buffers)
                case Branch(condition, then, otherwise):
                    yield self._branch(condition, self._nested(then), self._nested(otherwise))
                case WhileLoop(condition, body):
                    yield self._while(condition, self._nested(body))
                case CountedLoop(length, strides, body):
                    for time in range(length):
                        moved = [at + time * stride for at, stride in zip(body.arguments, strides, strict=True)]
                        yield from self.of(body.plan, moved, body.arena)

    def _nested(self, nested: Nested[int]) -> Steps:
        return Steps(self._card, self.of(nested.plan, nested.arguments, nested.arena))

    def _launch(self, task: Task, at: Sequence[int]) -> CardStep:
        launch = self._launcher(task)
        return CardStep(functools.partial(launch, *at)) if launch else self._on_host(task.nodes[0], at)

    def _constant(self, x: Tensor) -> int:
        assert x.array is not None
        if x not in self._constants:
            self._constants[x] = Array(self._card, x.array)
            self._constants[x].put(x.array)
        return self._constants[x].address

    def _launcher(self, task: Task) -> Callable[..., None] | None:
        if task not in self._launchers:
            node = task.nodes[0]
            op, types = node.primitive, [x.type for x in (*node.inputs, *node.outputs)]
            if isinstance(task.kernel, Nest):
                self._launchers[task] = self._card.launcher(task.kernel, task.rows)
            elif isinstance(op, Gemm):
                self._launchers[task] = products.gemm(self._card, op, types)
            elif isinstance(op, Convolve):
                self._launchers[task] = products.Convolution(self._card, op, types)
            else:
                assert isinstance(op, Foreign)
                self._launchers[task] = op.on_gpu(self._card, types)
        return self._launchers[task]

    def _copy(self, target: int, source: int, type: TensorType) -> Iterator[CardStep]:
        """Copy with a kernel and not a memcpy, since a copy too must do nothing after a failed check."""
        if type.size:
            at = indexes.of(indexes.Axis(0, 0))
            nest = Nest((0,), 0, None, 1, None, (Load(0, type.dtype, at),), (Store(1, at, 0),))
            launch = self._launchers[type] = self._launchers.get(type) or self._card.launcher(nest, type.size)
            yield CardStep(functools.partial(launch, source, target))

    def _holds(self, condition: int) -> bool:
        return not self._card.failed.get() and bool(self._card.download(condition, (), np.dtype(bool)))

    def _on_host(self, node: Node, at: Sequence[int]) -> CardStep:
        def run() -> None:
            if not node.primitive.effectful and self._card.failed.get():
                return  # Its inputs were never computed.
            arrays = [
                self._card.download(own, x.dims, x.dtype.numpy) for own, x in zip(at, node.inputs, strict=False)
            ]
            results = node.primitive.reference(*arrays)
            results = results if isinstance(results, tuple) else (results,)
            for own, y, result in zip(at[len(arrays) :], node.outputs, results, strict=True):
                self._card.upload(own, np.asarray(result, y.dtype.numpy))

        return CardStep(run, waits=True)

    def _branch(self, condition: int, then: Steps, otherwise: Steps) -> CardStep:
        return CardStep(lambda: (then if self._holds(condition) else otherwise)(), waits=True)

    def _while(self, condition: int, body: Steps) -> CardStep:
        def repeat() -> None:
            while self._holds(condition):
                body()

        return CardStep(repeat, waits=True)
