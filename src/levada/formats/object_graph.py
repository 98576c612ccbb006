"""Object-based checkpoints: a bundle of values, with the graph of named edges that leads to each.

Restoring walks the saved graph and the living objects side by side, so neither keys nor variables' names matter.
"""

import functools
import operator
import os
import weakref
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, Self

import numpy as np

from levada.core.dispatch import eagerly
from levada.core.errors import DTypeError
from levada.core.locks import state_lock
from levada.core.tensor import Tensor
from levada.core.variable import Variable, before_use
from levada.formats import bundle
from levada.formats.errors import DataLossError
from levada.formats.protos import Schema

SCHEMA = Schema(
    "tensorflow",
    {
        "Edge": "int32 node_id = 1; string local_name = 2",
        "Value": "string name = 1; string full_name = 2; string checkpoint_key = 3",
        "Slot": "int32 original_variable_node_id = 1; string slot_name = 2; int32 slot_variable_node_id = 3",
        "Object": "repeated Edge children = 1; repeated Value attributes = 2; repeated Slot slot_variables = 3",
        "ObjectGraph": "repeated Object nodes = 1",
    },
)
GRAPH_KEY = "_CHECKPOINTABLE_OBJECT_GRAPH"
_VALUE = "VARIABLE_VALUE"

RESUME = "_resume_restore"
"""The attribute that an object calls, if it has it, once it has gained variables or parts that may hold some."""

Children = Callable[[Any], dict[str, Any]]
"""The objects that an object holds, by the names of their edges."""


def reachable(root: Any, children: Children) -> Iterator[tuple[Any, str, dict[str, Any]]]:
    """Each object once, breadth first, with its path and its children."""
    seen, waiting = {id(root): root}, deque([(root, "")])
    while waiting:
        holder, path = waiting.popleft()
        held = {} if isinstance(holder, Variable) else children(holder)
        yield holder, path, held
        for name, child in held.items():
            if id(child) not in seen:
                seen[id(child)] = child
                waiting.append((child, f"{path}{name.replace('.', '..').replace('/', '.S')}/"))


def write(prefix: str | os.PathLike[str], root: Any, children: Children) -> None:
    found = list(reachable(root, children))
    numbers = {id(holder): number for number, (holder, _, _) in enumerate(found)}
    graph, arrays = SCHEMA.ObjectGraph(), {}
    for holder, path, held in found:
        node = graph.nodes.add(children=[{"node_id": numbers[id(x)], "local_name": n} for n, x in held.items()])
        if isinstance(holder, Variable):
            key = f"{path}.ATTRIBUTES/{_VALUE}"
            node.attributes.add(name=_VALUE, full_name=holder.name.removesuffix(":0"), checkpoint_key=key)
            with eagerly():
                arrays[key] = holder.values_for("A checkpoint")
    bundle.write(prefix, arrays | {GRAPH_KEY: np.array(graph.SerializeToString(), object)})


class SavedObject(NamedTuple):
    edges: dict[str, int]
    key: str | None
    """Where its value is, if it is a variable."""
    slots: list[tuple[int, str, int]]
    """For an optimizer: a variable, the name of a slot, and the variable that is that slot."""


def _read_graph(saved: bundle.Bundle) -> list[SavedObject]:
    from google.protobuf.message import DecodeError

    if GRAPH_KEY not in saved.types:
        raise DataLossError(
            f"Checkpoint {saved.prefix} holds variables by name only, as TensorFlow 1 saves them.",
            remedy="Read its tensors with tf.train.load_checkpoint.",
        )
    content, damaged = saved.read(GRAPH_KEY), f"The object graph of checkpoint {saved.prefix} is damaged."
    try:
        nodes = SCHEMA.ObjectGraph.FromString(content.item()).nodes
    except (DecodeError, TypeError, ValueError) as error:
        raise DataLossError(damaged) from error
    if not nodes:
        raise DataLossError(damaged)
    return [
        SavedObject(
            {edge.local_name: edge.node_id for edge in node.children if 0 <= edge.node_id < len(nodes)},
            next((value.checkpoint_key for value in node.attributes if value.name == _VALUE), None),
            [(x.original_variable_node_id, x.slot_name, x.slot_variable_node_id) for x in node.slot_variables],
        )
        for node in nodes
    ]


class _Unfinished(NamedTuple):
    """A list or a dict that lacks some of its saved items, with the items that it had when last looked at."""

    number: int
    container: list[Any] | dict[Any, Any]
    items: tuple[Any, ...]

    def has_changed(self) -> bool:
        items = _items(self.container)
        return len(items) != len(self.items) or any(map(operator.is_not, items, self.items))


def _items(container: list[Any] | dict[Any, Any]) -> tuple[Any, ...]:
    return tuple(container.values() if isinstance(container, dict) else container)


class _Resumptions(dict[frozenset[str], Callable[[], None]]):
    """An object's RESUME: the restorations that wait on it, oldest first, by the names of the parts they have."""

    def drop_within(self, names: frozenset[str]) -> None:
        """A restoration replaces the earlier ones that have no other parts."""
        for earlier in [earlier for earlier in self if earlier <= names]:
            del self[earlier]

    def __call__(self) -> None:
        for resume in list(self.values()):
            resume()


class Restoration:
    """Gives a checkpoint's values to the variables below `root`: those that exist, and those that are made later.

    Objects announce their new parts through RESUME. Lists and dicts stay the user's own and cannot, so those that
    still lack a saved item are looked at again before any variable is used.

    With None for a prefix it restores nothing, and its assertions fail.
    """

    _is_looking = False

    def __init__(self, prefix: str | os.PathLike[str] | None, root: Any, children: Children) -> None:
        self.prefix, self.root, self.children = prefix, root, children
        self.nodes: list[SavedObject] = []
        self.waiting: dict[int, np.ndarray] = {}
        """By node, the values that no variable has yet. They are read at once, since the files may not stay."""
        self.restored: dict[Variable, int] = {}
        self._unfinished: dict[int, _Unfinished] = {}
        self._stop_listening: Callable[[], Any] | None = None
        if prefix is not None:
            saved = bundle.Bundle(prefix)
            self.nodes = _read_graph(saved)
            read = functools.cache(saved.read)
            self.waiting = {number: read(node.key) for number, node in enumerate(self.nodes) if node.key}
            self._resume(0, root)

    def pairs(self, node: SavedObject, holder: Any) -> Iterator[tuple[int, Any]]:
        """The children of `holder`, each with the number of its saved node."""
        return ((node.edges[name], child) for name, child in self.children(holder).items() if name in node.edges)

    def _resume(self, start: int, origin: Any) -> None:
        matched, queue = {id(origin): (start, origin)}, deque([(start, origin)])
        paired = set()
        with eagerly():
            while queue:
                number, holder = queue.popleft()
                if isinstance(holder, Variable):
                    self._assign(number, holder)
                    continue
                self._unfinished.pop(id(holder), None)
                for pair in self.pairs(self.nodes[number], holder):
                    paired.add(pair[0])
                    if matched.setdefault(id(pair[1]), pair) is pair:
                        queue.append(pair)
        for number, holder in matched.values():
            if isinstance(holder, list | dict):
                if self._awaits(set(self.nodes[number].edges.values()) - paired):
                    self._unfinished[id(holder)] = _Unfinished(number, holder, _items(holder))
            elif hasattr(holder, "__dict__") and not isinstance(holder, Variable):
                self._wait_on(number, holder)
        self._listen(bool(self.waiting and self._unfinished))

    def _wait_on(self, number: int, holder: Any) -> None:
        names, resumptions = frozenset(self.nodes[number].edges), vars(holder).pop(RESUME, _Resumptions())
        resumptions.drop_within(names)
        if self.waiting:
            resumptions[names] = functools.partial(self._resume, number, holder)
        if resumptions:
            vars(holder)[RESUME] = resumptions

    def _awaits(self, numbers: set[int]) -> bool:
        """Whether a value that no variable has yet lies at or below one of these nodes."""
        seen: set[int] = set()
        while numbers and self.waiting.keys().isdisjoint(numbers):
            seen |= numbers
            numbers = {child for number in numbers for child in self.nodes[number].edges.values()} - seen
        return bool(numbers)

    def _listen(self, is_needed: bool) -> None:
        """The listener does not keep this restoration alive, and leaves with it."""
        if is_needed and self._stop_listening is None:
            listener = functools.partial(Restoration._look_again, weakref.ref(self))
            before_use.append(listener)
            self._stop_listening = weakref.finalize(self, before_use.remove, listener)
        elif not is_needed and self._stop_listening is not None:
            self._stop_listening()
            self._stop_listening = None

    @staticmethod
    def _look_again(reference: "weakref.ref[Restoration]") -> None:
        """Assigning is a use too. It must not let a newer restoration go first, to be overwritten by this one."""
        with state_lock:
            if (self := reference()) is None or Restoration._is_looking:
                return
            Restoration._is_looking = True
            try:
                for unfinished in list(self._unfinished.values()):
                    if unfinished.has_changed():
                        self._resume(unfinished.number, unfinished.container)
            finally:
                Restoration._is_looking = False

    def _assign(self, number: int, variable: Variable) -> None:
        if number not in self.waiting or variable in self.restored:
            return
        value = Tensor.of(self.waiting[number])
        if value.dtype is not variable.dtype or not variable.shape.is_compatible_with(value.shape):
            raise MismatchError(
                f"Checkpoint {self.prefix} has {value.type} at {self.nodes[number].key}, "
                f"but variable '{variable.name}' is {variable.type}."
            )
        del self.waiting[number]
        self.restored[variable] = number
        variable.assign(value)  # Last, since it uses a variable, and so may resume this restoration.

    def unused_keys(self) -> list[str]:
        return [str(self.nodes[number].key) for number in self.waiting]

    def assert_nontrivial_match(self) -> Self:
        if self.prefix is None:
            raise AssertionError("No checkpoint was given, so nothing was restored.")
        self._resume(0, self.root)
        if not self.restored:
            raise AssertionError(f"Nothing in checkpoint {self.prefix} matches the objects.")
        return self

    def assert_existing_objects_matched(self) -> Self:
        self.assert_nontrivial_match()
        found = reachable(self.root, self.children)
        if lacking := [path for x, path, _ in found if isinstance(x, Variable) and x not in self.restored]:
            raise AssertionError(f"Checkpoint {self.prefix} has no values for {lacking}.")
        return self

    def assert_consumed(self) -> Self:
        self.assert_existing_objects_matched()
        if unused := self.unused_keys():
            raise AssertionError(f"No variables took these values of checkpoint {self.prefix}: {unused}.")
        return self

    def expect_partial(self) -> Self:
        """Unused values cause no warning in any case."""
        return self


class MismatchError(DTypeError, ValueError):
    """A saved value does not fit its variable."""
