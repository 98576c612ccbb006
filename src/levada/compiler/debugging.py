"""`LEVADA_DEBUG=graph,plan,ir` dumps the graph after each pass, each plan and each kernel's LLVM IR to files."""

from __future__ import annotations

import dataclasses
import hashlib
import itertools
import os
import sys
import textwrap
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING, Any

from levada.core.errors import LevadaError
from levada.core.graph import Graph, Node
from levada.core.sizes import structurally
from levada.core.tensor import Tensor
from levada.ops.subgraphs import HigherOrder

if TYPE_CHECKING:
    from levada.compiler.planning import Plan

KINDS = ("graph", "plan", "ir")

observers: list[Callable[[Graph], None]] = []
"""Callbacks that are given the graph after every pass."""

_compilations = itertools.count(1)
_current: ContextVar[tuple[int, Iterator[int]] | None] = ContextVar("compilation", default=None)
"""The current compilation's number, and a counter for its files."""


def is_watched() -> bool:
    """Whether a dump or an observer is active. If so the plan cache, which skips the passes, must not be used."""
    return bool(observers) or any(map(_is_wanted, KINDS))


def _is_wanted(kind: str) -> bool:
    wanted = os.environ.get("LEVADA_DEBUG", "").replace(",", " ").split()
    if unknown := [word for word in wanted if word not in KINDS]:
        raise LevadaError(f"LEVADA_DEBUG has {unknown[0]!r}, but must list some of {', '.join(KINDS)}.")
    return kind in wanted


def _write(name: str, text: str) -> None:
    folder = Path(os.environ.get("LEVADA_DEBUG_DIR") or "levada-debug", str(os.getpid()))
    if not folder.exists():
        print(f"levada: LEVADA_DEBUG writes to {folder}", file=sys.stderr)
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(text + "\n", encoding="utf-8")


@contextmanager
def compilation() -> Iterator[None]:
    """Collect the graphs and plans that are dumped within this block in one numbered folder."""
    token = _current.set((next(_compilations), itertools.count()))
    try:
        yield
    finally:
        _current.reset(token)


def _write_next(kind: str, name: str, text: Callable[[], str]) -> None:
    if (current := _current.get()) and _is_wanted(kind):
        _write(f"{current[0]:04}/{next(current[1]):03}-{name}.txt", text())


def write_graph(name: str, graph: Graph) -> None:
    _write_next("graph", name, lambda: graph.listing(_details))


def write_plan(name: str, plan: Plan) -> None:
    with structurally():
        _write_next("plan", name, lambda: "\n".join(_plan_lines(plan)))


def write_ir(kernel: Hashable, source: Callable[[], str]) -> None:
    """Dump a kernel's LLVM IR, under the file name that dumped plans show for it."""
    if _is_wanted("ir"):
        _write(_file_of(kernel), source())


def _file_of(kernel: Hashable) -> str:
    return f"kernels/{hashlib.sha256(repr(kernel).encode()).hexdigest()[:12]}.ll"


def _details(node: Node) -> str:
    """Describe a node's plain attributes, the user's line, and any subgraphs."""
    op: Any = node.primitive
    fields = dataclasses.fields(op) if dataclasses.is_dataclass(op) else ()
    values = {field.name: getattr(op, field.name) for field in fields}
    text = "".join(f" {name}={value}" for name, value in values.items() if isinstance(value, int | tuple))
    if isinstance(kind := values.get("kind"), str):
        text += f" kind={kind}"
    if node.location:
        text += f"  # {Path(node.location.file).name}:{node.location.line}"
    bodies = op.graphs if isinstance(op, HigherOrder) else ()
    return "\n".join([text, *(textwrap.indent(body.listing(_details), "    ") for body in bodies)])


def _plan_lines(plan: Plan) -> Iterator[str]:
    def place(x: Tensor) -> str:
        if x.array is not None:
            return "constant"
        if x in plan.arguments:
            return f"argument {plan.arguments[x]}"
        return f"scratch+{plan.scratch[x]}" if x in plan.scratch else f"arena+{plan.offsets.get(x, 0)}"

    yield f"arena of {plan.arena_size} bytes"
    for number, wave in enumerate(plan.waves):
        for region in wave:
            yield f"wave {number}: region, chunks={region.chunks} threads={region.threads}"
            for task in region.tasks:
                yield f"  {task.name}" + ("" if task.kernel is None else f"  # {_file_of(task.kernel)}")
                for x in task.buffers:
                    yield f"    {'writes' if x in task.writes else 'reads'} {x.type} at {place(x)}"
                for body in plan.nested.get(task, ()):
                    yield from (f"    {line}" for line in _plan_lines(body))
    for y, number in plan.moves:
        yield f"copy {y.type} from {place(y)} to argument {number}"
