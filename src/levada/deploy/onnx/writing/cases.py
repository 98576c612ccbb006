"""Steps that are right at every size that a model takes.

A trace with symbols holds for the sizes that pass its guards: it is one case. Most models have no other. Where a
guard can fail, the model is traced again there, until every size belongs to a case. One in which the model neither
raises nor takes steps that the file already has becomes a branch.
"""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from levada.core.dispatch import using
from levada.core.errors import ShapeError, warn_user
from levada.core.graph import Graph, Node, Trace
from levada.core.shapes import TensorType
from levada.core.sizes import Family, Guard, Size
from levada.deploy.inference import freeze
from levada.deploy.model import ExportError, Model
from levada.deploy.onnx.writing import points
from levada.deploy.onnx.writing.branching import Region, branched
from levada.deploy.onnx.writing.builder import Builder
from levada.deploy.onnx.writing.formulas import compute_sizes
from levada.deploy.onnx.writing.fusing import fuse
from levada.deploy.onnx.writing.outlines import difference, outline
from levada.deploy.onnx.writing.steps import NO_NODE, Body
from levada.ops.host import is_assertion
from levada.ops.windows import Window

MOST_CASES, MOST_BRANCHES = 256, 8

REMEDY = "Fix the sizes with `--batch N` or `--shape NAME=1,32,32,3`, or with `batch=` and `shapes=` in Python."

Axis = tuple[str, int]
"""The name of an input, and one of its axes."""

Groups = Sequence[Sequence[Axis]]


def for_all_sizes(model: Model, declared: Mapping[str, TensorType]) -> tuple[Body, dict[Size, str]]:
    """The model's steps, and the name of the symbol for each size that is None in the types of its inputs."""
    axes = [[(name, axis)] for name, x in declared.items() for axis, size in enumerate(x.dims) if size is None]
    if not axes:
        body = Builder().body(freeze(_traced(model, list(declared.values()), _Watching(Family()))))
        fuse(body)
        return body, {}
    search, first = _with_shared_symbols(model, declared, _with_one_batch(model, declared, axes))
    first.check_free()
    first.lower()
    search.add_landmarks()
    served: dict[_Case, list[Region]] = {first: []}
    reasons = []
    for case in search.cases():
        if case.graph is not None:
            case.lower()
        search.add_landmarks()
        if case.graph is not None:
            at = search.points_of(case)
            server = next((known for known in served if known.difference(case, at) is None), case)
            served.setdefault(server, []).append(case.region)
            if server is case:
                reasons.append(first.check_branch(case, at, len(served)))
    if reasons:
        warn_user(reasons[0])
    for case in served:
        compute_sizes(case.body, case.family.symbols)
    others = [(case.body, regions) for case, regions in served.items() if case is not first]
    body = branched(first.body, others) if others else first.body
    return body, dict(zip(first.family.symbols, search.names, strict=True))


class _Watching(Trace):
    """It knows which node first relied on each guard. It refuses a window that fits nowhere, as runtimes do."""

    def __init__(self, family: Family) -> None:
        super().__init__()
        self.family = family
        self.after_guards: list[Node] = []

    def add(self, node: Node) -> None:
        super().add(node)
        is_windowed = isinstance(getattr(node.primitive, "window", None), Window)
        if is_windowed and any(isinstance(size, Size) and size < 1 for size in node.outputs[0].dims[1:-1]):
            raise ShapeError(f"{node.primitive.name}: nothing is left of shape {node.inputs[0].dims}.")
        self.after_guards += [node] * (len(self.family.guards) - len(self.after_guards))


def _traced(model: Model, types: Sequence[TensorType], trace: Trace) -> Graph:
    """Without assertions."""
    with using(trace=trace, place=None):
        outputs = tuple(model.function(*map(trace.input, types)))
    trace.is_open = False
    nodes = tuple(node for node in trace.nodes if not is_assertion(node.primitive))
    return Graph(tuple(trace.inputs), nodes, outputs).pruned()


class _Case:
    """The model's graph for the sizes that are like `point`, or the error that it raises for them."""

    def __init__(self, search: "_Search", point: np.ndarray) -> None:
        self.search, self.point, self.family = search, point, Family(is_exported=True)
        symbols = [self.family.symbol(size, 1, points.MOST) for size in point.tolist()]
        self.trace = _Watching(self.family)
        self.graph: Graph | None = None
        self.error: Exception | None = None
        try:
            self.graph = _traced(search.model, search.types(symbols), self.trace)
        except ShapeError as error:
            self.error = error
        except Exception as error:  # It may be about these sizes, or about their being symbols.
            self.error = error
            if self._takes_ints():
                raise self.refusal(NO_NODE, f"it needs the sizes as numbers: {error}") from error

    def _takes_ints(self) -> bool:
        try:
            _traced(self.search.model, self.search.types(self.point.tolist()), _Watching(Family()))
        except Exception:
            return False
        return True

    @property
    def guards(self) -> list[Guard]:
        return list(self.family.guards.values())

    def lower(self) -> None:
        """This may add guards too."""
        assert self.graph is not None
        self.body = Builder().body(freeze(self.graph))
        # Joined steps may differ where the sizes agree, and sizes that no step uses may differ.
        self.outlines = [outline(self.body, with_shapes=True)]
        fuse(self.body)
        self.outlines.append(outline(self.body, with_shapes=False))

    def check_free(self) -> None:
        """Refuse if an equation leaves some size one value."""
        is_fixed = (self.search.points_of(self) == self.point).all(0)
        fixed = dict(itertools.compress(zip(self.family.symbols, self.search.names, strict=True), is_fixed))
        for number, guard in enumerate(self.guards):
            if guard.relation == "==" and (names := [fixed[x] for x in guard.size.symbols() if x in fixed]):
                node = (self.trace.after_guards[number:] or [NO_NODE])[0]
                raise self.refusal(node, f"it needs one value for the size {names[0]!r}", guard)

    @property
    def region(self) -> Region:
        return Region(self.body.inputs, self.family.symbols, list(itertools.filterfalse(_is_limit, self.guards)))

    def difference(self, other: "_Case", at: np.ndarray) -> tuple[Node, np.ndarray] | None:
        """None if its steps do for the other case, whose points these are. Otherwise an op and a point."""
        before, after = (difference(*pair, at) for pair in zip(self.outlines, other.outlines, strict=True))
        return None if after is None else before

    def check_branch(self, other: "_Case", at: np.ndarray, count: int) -> str:
        """Refuse another case as the last of so many branches, or say why it is one."""
        node, point = self.difference(other, at) or (NO_NODE, other.point)
        guard = next((x for x in self.guards if not points.passing([x], point[None])), None)
        where = f"at {self.search.described(point)} than at {self.search.described(self.point)}"
        ours, theirs = ([(y.dtype, len(y.dims)) for y in case.body.outputs] for case in (self, other))
        if ours != theirs:
            raise self.refusal(node, f"an output has another rank or element type {where}", guard)
        if count > MOST_BRANCHES:
            raise self.refusal(node, f"it takes other steps {where}, and so in over {MOST_BRANCHES} ways", guard)
        line = f" That is decided at {guard.location}" if guard and guard.location else ""
        return f"{self.search.model.name} takes other steps {where}, so the file has each way as a branch.{line}"

    def refusal(self, node: Node, reason: str, guard: Guard | None = None) -> ExportError:
        if node is NO_NODE:
            message = f"{self.search.model.name} cannot be exported to ONNX with free sizes: {reason.rstrip('.')}."
            error = ExportError(message, remedy=REMEDY)
        else:
            error = ExportError.of(node, "ONNX with free sizes", reason, REMEDY)
        error.location = (guard and guard.location) or error.location
        return error


class _Search:
    """Finds the cases of a model, among the points that are given. The axes of each group share a symbol."""

    def __init__(self, model: Model, declared: Mapping[str, TensorType], groups: Groups, left: np.ndarray) -> None:
        self.model, self.declared, self.groups = model, declared, groups
        self.left = left
        """The points that belong to no case but the latest."""
        self.found: list[_Case] = []
        batch = next(filter(_has_first_axis, groups), None)
        self.names = ["batch" if group is batch else "{}_{}".format(*group[0]) for group in groups]

    def types(self, sizes: Sequence[Any]) -> list[TensorType]:
        free = {axis: size for group, size in zip(self.groups, sizes, strict=True) for axis in group}
        return [
            x.with_shape(free.get((name, axis), size) for axis, size in enumerate(x.dims))
            for name, x in self.declared.items()
        ]

    def described(self, point: np.ndarray) -> str:
        return ", ".join(f"{name}={size}" for name, size in zip(self.names, point, strict=True))

    def points_of(self, case: _Case) -> np.ndarray:
        return np.concatenate([case.point[None], self.left[points.passing(case.guards, self.left)]])

    def add_landmarks(self) -> None:
        """Add points on both sides of where the guards of the latest case may turn."""
        *earlier, latest = self.found
        guards = list(itertools.filterfalse(_is_limit, latest.guards))
        marks = points.around(latest.point.tolist(), points.landmarks(guards))
        for case in earlier if len(marks) else ():
            marks = marks[~points.passing(case.guards, marks)]
        self.left = np.concatenate([self.left, marks])

    def cases(self) -> Iterator[_Case]:
        """Each is traced only once the one before has all of its guards."""
        while True:
            if self.found:
                guards = self.found[-1].guards
                is_countable = points.passing(list(filter(_is_limit, guards)), self.left)
                self.left = self.left[is_countable & ~points.passing(guards, self.left)]
            if not len(self.left):
                return
            if len(self.found) == MOST_CASES:
                raise self.found[0].refusal(NO_NODE, f"it treats sizes in over {MOST_CASES} ways")
            self.found.append(_Case(self, self.left[0]))
            self.left = self.left[1:]
            yield self.found[-1]

    def first(self) -> _Case | None:
        """The first case in which the model does not raise."""
        return next((case for case in self.cases() if case.graph is not None), None)


def _is_limit(guard: Guard) -> bool:
    """Whether it only keeps a count within int32. A file is not for sizes past that."""
    return guard.relation == ">=" and dict(guard.size.terms).get((), 0) > points.MOST // 2


def _has_first_axis(group: Sequence[Axis]) -> bool:
    return any(axis == 0 for _, axis in group)


def _with_one_batch(model: Model, declared: Mapping[str, TensorType], groups: Groups) -> Groups:
    """First axes that the model compares are its batch."""
    if sum(map(_has_first_axis, groups)) < 2:
        return groups
    case = _Search(model, declared, groups, points.diagonal(len(groups))).first()
    pairs = [(groups[a], groups[b]) for a, b in (_equated(case) if case else ())]
    for a, b in pairs:
        groups = _joined(groups, a[0], b[0]) if _has_first_axis(a) and _has_first_axis(b) else groups
    return groups


def _with_shared_symbols(model: Model, declared: Mapping[str, TensorType], groups: Groups) -> tuple[_Search, _Case]:
    """A search in which axes that the model needs to be of one size share a symbol, and its first case."""
    sample = points.sample(len(groups))
    search = _Search(model, declared, groups, sample)
    if (first := search.first()) is None:
        inputs = ", ".join(f"{name}: {x}" for name, x in declared.items())
        message = f"{model.name} declares {inputs}, but takes none of the sizes that were tried."
        raise ExportError(f"{message} {search.found[0].error}", remedy=REMEDY) from search.found[0].error
    for a, b in _equated(first):
        apart = sample[(sample[:, a] != sample[:, b]) & (sample.min(1) > 1)]
        if _Search(model, declared, groups, apart).first() is None:
            return _with_shared_symbols(model, declared, _joined(groups, groups[a][0], groups[b][0]))
    return search, first


def _joined(groups: Groups, a: Axis, b: Axis) -> Groups:
    """With the groups of these two axes as one."""
    both = [axis for group in groups if a in group or b in group for axis in group]
    return [both if group[0] in both else group for group in groups if group[0] not in both[1:]]


def _equated(case: _Case) -> Iterator[tuple[int, int]]:
    """The numbers of each two symbols that a guard says are equal."""
    for guard in case.guards:
        match guard.relation, guard.size.terms:
            case "==", [((a,), factor), ((b,), opposite)] if factor == -opposite and a < len(case.point):
                yield a, b
