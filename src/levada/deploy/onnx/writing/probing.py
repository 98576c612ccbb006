"""Tracing a model at enough sizes to tell how its graph depends on them."""

import itertools
from collections.abc import Iterator, Mapping, Sequence

from levada.core.errors import LevadaError
from levada.core.graph import Graph, Node
from levada.core.shapes import TensorType
from levada.deploy.model import ExportError, Model
from levada.deploy.onnx.writing.tracing import unfolded
from levada.ops.shaping import BroadcastTo, Reshape
from levada.ops.windows import Window

# Both lists leave every remainder by 2, 3 and 4, and have a size that is far from the others. Among the lengths,
# enough are short for a table of few positions, and enough are multiples of 32 for a net that halves and doubles.
BATCHES = (11, 2, 9, 20, 131)
LENGTHS = (97, 64, 38, 224, 7, 160, 12, 5, 1183, 4, 96, 6)

FEWEST = 4
"""A formula of a size has two unknowns, and two more traces check it."""

MOST = 40
"""Up to how many traces are made while some stride has not met every remainder."""

REMEDY = "Fix the sizes with `--batch N` or `--shape NAME=1,32,32,3`, or with `batch=` and `shapes=` in Python."

Axis = tuple[str, int]
"""The name of an input, and one of its axes."""


def size_error(node: Node, reason: str) -> ExportError:
    return ExportError.of(node, "ONNX with free sizes", reason, REMEDY)


class Probing:
    def __init__(self, model: Model, batch: int | None, shapes: Mapping[str, Sequence[int]]) -> None:
        self.model = model
        self.declared = _declared(model, batch, shapes)
        free = [(name, i) for name, x in self.declared.items() for i, size in enumerate(x.dims) if size is None]
        self.batch_axes = [axis for axis in free if axis[1] == 0]
        self.groups = [[axis for axis in free if axis[1]]] if len(free) > len(self.batch_axes) else []
        """The other free axes. Those of one group have to be of one size."""
        self._batches = itertools.cycle(BATCHES)
        self._failure: Exception | None = None

    def names(self) -> dict[Axis, str]:
        """What the file calls each free size."""
        others = {axis: "{}_{}".format(*group[0]) for group in self.groups for axis in group}
        return dict.fromkeys(self.batch_axes, "batch") | others

    def graphs(self) -> list[Graph]:
        """Graphs of the same ops, at sizes that the model takes."""
        if not (self.batch_axes or self.groups):
            return [unfolded(self.model.function, self.declared.values())]
        if self.batch_axes and self.groups:
            self._find_later_batch_axes()
        lengths, found = self._at_lengths() if self.groups else ([], [self._trace([]) for _ in BATCHES])
        graphs = [graph for graph in found if graph is not None]
        self._require(len(graphs))
        edges = [self._trace(lengths[:1] * len(self.groups), 1)] if self.batch_axes else []
        edges += [self._trace([1] * len(self.groups))] if self.groups else []
        graphs = _of_one_structure(graphs + [graph for graph in edges if graph is not None])
        self._require(len(graphs))
        for extra in range(len(graphs), MOST if self.groups else 0):
            if _meets_every_remainder(graphs):
                break
            if graph := self._trace([lengths[0] + 37 * extra + 2 * i for i in range(len(self.groups))]):
                graphs = _of_one_structure([*graphs, graph])
        return graphs

    def _find_later_batch_axes(self) -> None:
        """An input may have the batch for a later axis, as a sequence that is stored time first does."""
        (axes,) = self.groups
        for later in (chosen for count in range(3) for chosen in itertools.combinations(axes, count)):
            for length in LENGTHS:
                if self._trace_at(dict.fromkeys(axes, length) | dict.fromkeys(later, BATCHES[0]), BATCHES[0]):
                    self.batch_axes += later
                    self.groups = [rest] if (rest := [axis for axis in axes if axis not in later]) else []
                    return

    def _at_lengths(self) -> tuple[list[int], list[Graph | None]]:
        """The lengths that the model takes, and its graphs at them."""
        tied = {length: graph for length in LENGTHS if (graph := self._trace([length]))}
        self._require(len(tied))
        lengths = list(tied)
        self.groups = list(self._independent(self.groups[0], *lengths[:2]))
        if len(self.groups) == 1:
            return lengths, list(tied.values())
        turns, count = range(len(lengths)), len(self.groups)
        mixed = [[lengths[(turn + i) % len(lengths)] for i in range(count)] for turn in turns]
        # Sizes that are equal, larger and smaller are all tried, in case the model compares them.
        return lengths, [*map(self._trace, mixed), tied[lengths[0]]]

    def _independent(self, axes: list[Axis], usual: int, other: int) -> Iterator[list[Axis]]:
        """The smallest sets of axes whose size can change while that of the rest stays."""
        left = axes
        for count in range(1, len(axes) // 2 + 1):
            for chosen in itertools.combinations(left, count):
                sizes = {axis: other if axis in chosen else usual for axis in axes}
                if set(chosen) < set(left) and self._trace_at(sizes, BATCHES[0]):
                    yield list(chosen)
                    left = [axis for axis in left if axis not in chosen]
        yield left

    def _trace(self, lengths: Sequence[int], batch: int | None = None) -> Graph | None:
        sizes = {axis: length for group, length in zip(self.groups, lengths, strict=True) for axis in group}
        return self._trace_at(sizes, batch or next(self._batches))

    def _trace_at(self, lengths: Mapping[Axis, int], batch: int) -> Graph | None:
        """None if the model does not take these sizes, or they leave nothing of a tensor."""
        sizes = dict.fromkeys(self.batch_axes, batch) | dict(lengths)
        types = [
            x.with_shape(sizes.get((name, i), size) for i, size in enumerate(x.dims))
            for name, x in self.declared.items()
        ]
        try:
            graph = unfolded(self.model.function, types)
        except (LevadaError, ValueError) as error:
            self._failure = self._failure or error
            return None
        windowed = (node for node in graph.nodes if _window(node))
        return None if any(0 in node.outputs[0].dims for node in windowed) else graph

    def _require(self, count: int) -> None:
        if count < FEWEST:
            inputs = ", ".join(f"{name}: {x}" for name, x in self.declared.items())
            reason = f" {self._failure}" if self._failure else ""
            message = f"{self.model.name} declares {inputs}, but takes too few sizes to leave them free.{reason}"
            raise ExportError(message, remedy=REMEDY) from self._failure


def _declared(model: Model, batch: int | None, shapes: Mapping[str, Sequence[int]]) -> dict[str, TensorType]:
    """The types of the inputs, with None for each size that stays free."""
    for size in (*([] if batch is None else [batch]), *itertools.chain(*shapes.values())):
        if size < 1:
            raise ExportError(f"A size must be at least 1, but {size} was given.")
    ranked = {name: [size or 1 for size in x.shape] for name, x in model.inputs.items() if x.shape is not None}
    model.types(sizes=ranked | dict(shapes))  # It names a shape that is missing or does not fit.
    return model.narrowed(batch, shapes)


def _of_one_structure(graphs: list[Graph]) -> list[Graph]:
    """Those like the first. Where sizes happen to be equal, a graph may lack a change of shape; it is left out."""
    for graph in graphs[1:]:
        working = ([node for node in g.nodes if _does_work(node)] for g in (graphs[0], graph))
        for first, second in itertools.zip_longest(*working):
            if first is None or second is None or first.primitive.name != second.primitive.name:
                raise size_error(first or second, "the model takes other steps here at other sizes")
            if len(first.inputs) != len(second.inputs):
                raise size_error(first, "its number of inputs depends on the sizes")
    outlines = [[node.primitive.name for node in graph.nodes] for graph in graphs]
    return [graph for graph, outline in zip(graphs, outlines, strict=True) if outline == outlines[0]]


def _does_work(node: Node) -> bool:
    return not isinstance(node.primitive, Reshape | BroadcastTo)


def _window(node: Node) -> Window | None:
    return getattr(node.primitive, "window", None)


def _meets_every_remainder(graphs: Sequence[Graph]) -> bool:
    """A window's padding may depend on what its stride leaves of a size."""
    for nodes in zip(*(graph.nodes for graph in graphs), strict=True):
        if window := _window(nodes[0]):
            for axis, stride in enumerate(window.strides, 1):
                extents = {node.inputs[0].dims[axis] for node in nodes}
                if len(extents) > 1 and len({extent % stride for extent in extents}) < stride:
                    return False
    return True
