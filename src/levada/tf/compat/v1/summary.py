"""`tf.summary`: ops that describe tensors for TensorBoard, and the writer of their results."""

import os
import re
import time
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Self

from levada import ops
from levada.core import dtypes, lazy
from levada.core.conversion import convert
from levada.core.shapes import TensorType
from levada.core.tensor import Tensor
from levada.formats import summaries, tfrecord
from levada.formats.events import EventFile
from levada.tf.compat.v1._defaults import get_default_graph
from levada.tf.compat.v1._elements import InGraph
from levada.tf.compat.v1._graph import Graph, GraphKeys, get_collection

if TYPE_CHECKING:
    from levada.formats.summaries import (
        Event as Event,
        SessionLog as SessionLog,
        Summary as Summary,
        TaggedRunMetadata as TaggedRunMetadata,
    )

lazy.attach(__name__, "tf.summary")

Keys = Sequence[str] | None


def summarize(function: Callable[..., bytes], *inputs: Any) -> Tensor:
    return ops.host_call(function, inputs, [TensorType(dtypes.string, ())], pure=True)[0]


def _summary(
    kind: str, function: Callable[..., bytes], name: str, inputs: Sequence[Any], collections: Keys, family: Any
) -> Any:
    """The tag is the operation's name. A family goes before both, so that TensorBoard groups by it."""
    graph = inputs[0].graph if isinstance(inputs[0], InGraph) else get_default_graph()
    name = re.sub(r"[^-/\w.]", "_", f"{family}/{name}" if family else name, flags=re.ASCII).lstrip("/")
    with graph.as_default(), graph.name_scope(name or kind) as scope:
        tag = f"{family}/{scope[:-1]}" if family else scope[:-1]
        made = graph.apply(kind, lambda *xs: summarize(function, tag, *xs), inputs, name=scope)
    graph.add_to_collections([GraphKeys.SUMMARIES] if collections is None else collections, made)
    return made


def scalar(name: str, tensor: Any, collections: Keys = None, family: str | None = None) -> Any:
    """An op that gives a summary of one number, for TensorBoard."""
    return _summary("ScalarSummary", summaries.scalar, name, [tensor], collections, family)


def histogram(name: str, values: Any, collections: Keys = None, family: str | None = None) -> Any:
    """An op that gives a summary of how values are spread, for TensorBoard."""
    return _summary("HistogramSummary", summaries.histogram, name, [values], collections, family)


def image(name: str, tensor: Any, max_outputs: int = 3, collections: Keys = None, family: str | None = None) -> Any:
    return _summary("ImageSummary", summaries.image, name, [tensor, max_outputs], collections, family)


def audio(
    name: str, tensor: Any, sample_rate: Any, max_outputs: int = 3, collections: Keys = None, family: Any = None
) -> Any:
    inputs = [tensor, sample_rate, max_outputs]
    return _summary("AudioSummaryV2", summaries.audio, name, inputs, collections, family)


def tensor_summary(
    name: str,
    tensor: Any,
    summary_description: str | None = None,
    collections: Keys = None,
    summary_metadata: Any = None,
    family: str | None = None,
    display_name: str | None = None,
) -> Any:
    added = summaries.SummaryMetadata(summary_description=summary_description, display_name=display_name)
    metadata = b"".join(x.SerializeToString() for x in (summary_metadata, added) if x is not None)
    return _summary("TensorSummaryV2", summaries.tensor, name, [tensor, metadata], collections, family)


def text(name: str, tensor: Any, collections: Keys = None) -> Any:
    if (dtype := (tensor if isinstance(tensor, InGraph) else convert(tensor)).dtype) is not dtypes.string:
        raise ValueError(f"Expected tensor {name} to have dtype string, got {dtype.name}.")
    metadata = summaries.SummaryMetadata(plugin_data={"plugin_name": "text"})
    return tensor_summary(name, tensor, collections=collections, summary_metadata=metadata)


def merge(inputs: Sequence[Any], collections: Keys = None, name: str | None = None) -> Any:
    graph, parts = get_default_graph(), [x for item in inputs for x in (item if isinstance(item, list) else [item])]
    with graph.name_scope(name or "Merge"):
        merged = graph.apply("MergeSummary", lambda *xs: summarize(summaries.merge, *xs), parts)
    graph.add_to_collections(collections or (), merged)
    return merged


def merge_all(key: str = GraphKeys.SUMMARIES, scope: str | None = None, name: str | None = None) -> Any:
    """One op for all of the graph's summaries, or None if it has none."""
    return merge(listed, name=name) if (listed := get_collection(key, scope)) else None


class FileWriter:
    """Events reach the file as they are added, so the arguments about queues and flushing are moot."""

    def __init__(
        self,
        logdir: Any,
        graph: Any = None,
        max_queue: int = 10,
        flush_secs: float = 120,
        graph_def: Any = None,
        filename_suffix: str | None = None,
        session: Any = None,
    ) -> None:
        self._logdir = os.fsdecode(logdir)
        self._file = EventFile(self._logdir, filename_suffix or "")
        self._run_tags: set[str] = set()
        if graph is not None or graph_def is not None:
            self.add_graph(graph, graph_def=graph_def)

    def get_logdir(self) -> str:
        return self._logdir

    def add_event(self, event: Any) -> None:
        self._file.write(event)

    def _add(self, step: Any, **fields: Any) -> None:
        self.add_event(summaries.Event(wall_time=time.time(), step=None if step is None else int(step), **fields))

    def add_summary(self, summary: Any, global_step: Any = None) -> None:
        if isinstance(summary, InGraph):
            raise TypeError(f"add_summary takes the result of running {summary!r}, not the tensor itself.")
        content = summary if isinstance(summary, bytes) else summary.SerializeToString()
        self._add(global_step, summary=summaries.Summary.FromString(content))

    def add_session_log(self, session_log: Any, global_step: Any = None) -> None:
        self._add(global_step, session_log=session_log)

    def add_graph(self, graph: Any, global_step: Any = None, graph_def: Any = None) -> None:
        from levada.tf.compat.v1._exporting import outline

        if graph is not None and graph_def is not None:
            raise ValueError("Please pass only graph, or graph_def (deprecated), but not both.")
        given = graph_def if graph is None else graph
        if not isinstance(given, Graph) and not hasattr(given, "node"):
            raise TypeError(f"The passed graph must be a `Graph` or a `GraphDef`, not {given!r}.")
        shown = outline(given) if isinstance(given, Graph) else given
        self._add(global_step, graph_def=shown.SerializeToString())

    def add_meta_graph(self, meta_graph_def: Any, global_step: Any = None) -> None:
        self._add(global_step, meta_graph_def=meta_graph_def.SerializeToString())

    def add_run_metadata(self, run_metadata: Any, tag: str, global_step: Any = None) -> None:
        """A run leaves its metadata empty, so the event holds only the tag."""
        if tag in self._run_tags:
            raise ValueError(f"The tag {tag!r} was already used for this event type.")
        self._run_tags.add(tag)
        self._add(global_step, tagged_run_metadata={"tag": tag})

    def flush(self) -> None:
        """Every event is already in the file."""

    close = reopen = flush

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class FileWriterCache:
    """One writer for each folder."""

    _writers: ClassVar[dict[str, FileWriter]] = {}

    @classmethod
    def get(cls, logdir: Any) -> FileWriter:
        key = os.path.abspath(logdir)
        if key not in cls._writers or not cls._writers[key]._file.path.exists():
            cls._writers[key] = FileWriter(logdir, get_default_graph())
        return cls._writers[key]

    @classmethod
    def clear(cls) -> None:
        cls._writers.clear()


def summary_iterator(path: Any) -> Iterator[Any]:
    return map(summaries.Event.FromString, tfrecord.read(os.fsdecode(path)))
