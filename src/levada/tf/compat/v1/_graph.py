"""A graph that a program builds op by op, and keeps adding to: its names, its collections and its scopes."""

from __future__ import annotations

import functools
import re
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from levada.core.dispatch import context, using
from levada.core.tensor import Operand, Tensor
from levada.tf import _variables as version_2
from levada.tf._conventions import refuse
from levada.tf.compat.v1._defaults import get_default_graph
from levada.tf.compat.v1._elements import InGraph, Operation, Symbol
from levada.tf.compat.v1._placing import Request, requesting
from levada.tf.compat.v1._recording import Recording, thread

if TYPE_CHECKING:
    from levada.tf.compat.v1._adopting import KerasInGraph

_SCOPE_NAME = re.compile(r"[A-Za-z0-9_.\-/>]*")


class GraphKeys:
    GLOBAL_VARIABLES = VARIABLES = "variables"
    LOCAL_VARIABLES = "local_variables"
    METRIC_VARIABLES = "metric_variables"
    MODEL_VARIABLES = "model_variables"
    TRAINABLE_VARIABLES = "trainable_variables"
    MOVING_AVERAGE_VARIABLES = "moving_average_variables"
    REGULARIZATION_LOSSES = "regularization_losses"
    SUMMARIES = "summaries"
    QUEUE_RUNNERS = "queue_runners"
    TABLE_INITIALIZERS = "table_initializer"
    SAVEABLE_OBJECTS = "saveable_objects"
    SAVERS = "savers"
    WEIGHTS = "weights"
    BIASES = "biases"
    ACTIVATIONS = "activations"
    UPDATE_OPS = "update_ops"
    LOSSES = "losses"
    GLOBAL_STEP = "global_step"
    EVAL_STEP = "eval_step"
    TRAIN_OP = "train_op"
    INIT_OP = "init_op"
    LOCAL_INIT_OP = "local_init_op"
    READY_OP = "ready_op"
    SUMMARY_OP = "summary_op"


class _Scopes(threading.local):
    controls: tuple[Operation, ...] = ()
    variable_scope: Any = None
    overrides: Mapping[str, str] = {}
    devices: tuple[Request, ...] = ()
    """The innermost first."""


class Graph:
    """Ops that are described now and run later, by a session."""

    def __init__(self) -> None:
        self.seed: int | None = None
        self.finalized = False
        self.recording = Recording(self)
        self.scopes = _Scopes()
        self.operations: dict[str, Operation] = {}
        self.stash: dict[Any, Any] = {}
        """What other modules keep for each graph, such as the variables that `get_variable` shares."""
        self._collections: dict[Any, list[Any]] = {}
        self._uses: dict[str, int] = {}

    # The engine's `DefaultGraph`, and Keras's `graph_mode.Graph`.

    def apply(
        self,
        kind: str,
        function: Callable[..., Any],
        args: Sequence[Any] = (),
        kwargs: Any = None,
        name: Any = None,
    ) -> Any:
        """Call a function of the engine's tensors as one operation. `kind` gives it its default name and its type.

        Symbols among the arguments become tensors, and tensors among the results become symbols. A function that
        returns None gives its operation. Called from within another such function, this is a plain call.
        """
        if context.trace is not None and not thread.is_in_callback:
            return function(*args, **kwargs or {})
        return self.recording.apply(kind, function, args, kwargs or {}, name)

    def is_active(self) -> bool:
        return context.trace is None or thread.frame is not None

    def next_key(self, seed: Any) -> Tensor | None:
        return self.recording.next_key(seed) if context.trace is not None and self.is_active() else None

    @functools.cached_property
    def keras(self) -> KerasInGraph:
        from levada.tf.compat.v1._adopting import KerasInGraph

        return KerasInGraph(self)

    # Scopes.

    @contextmanager
    def as_default(self) -> Iterator[Graph]:
        if context.graph is self:
            yield self
            return
        with using(graph=self, trace=None), version_2.name_scope(""):
            yield self

    @contextmanager
    def outermost(self) -> Iterator[None]:
        """Build outside any branch or loop body, and free of control dependencies, as variables must be."""
        with using(graph=self, trace=None, tapes=()), self.control_dependencies(None):
            yield

    @contextmanager
    def control_dependencies(self, control_inputs: Any) -> Iterator[None]:
        """With None, the enclosing dependencies are lifted."""
        before = self.scopes.controls
        added = [self.recording.operation_of(x) for x in control_inputs or ()]
        self.scopes.controls = () if control_inputs is None else (*before, *filter(None, added))
        try:
            yield
        finally:
            self.scopes.controls = before

    @contextmanager
    def name_scope(self, name: str | None) -> Iterator[str]:
        if name and not _SCOPE_NAME.fullmatch(name):
            raise ValueError(f"{name!r} is not a valid name: it may hold letters, digits and '_.-/'.")
        with version_2.name_scope(
            f"{self.unique_name(name)}/" if name and name[-1] != "/" else name or ""
        ) as scope:
            yield scope

    def get_name_scope(self) -> str:
        return version_2.get_current_name_scope()

    def unique_name(self, name: str, mark_as_used: bool = True) -> str:
        """`name` in the current scope, with a number after it if it is taken. Case does not tell names apart."""
        base = unique = f"{self.get_name_scope()}/{name}".removeprefix("/")
        uses = number = self._uses.get(base.lower(), 0)
        while unique.lower() in self._uses:
            unique, number = f"{base}_{number}", number + 1
        if mark_as_used:
            self._uses |= {unique.lower(): 1, base.lower(): uses + 1}
        return unique

    def device(self, device_name_or_function: Any) -> Any:
        return requesting(self, device_name_or_function)

    @contextmanager
    def gradient_override_map(self, op_type_map: Mapping[str, str]) -> Iterator[None]:
        """A block whose ops of these types have the gradients that are registered under other names."""
        before = self.scopes.overrides
        self.scopes.overrides = {**before, **op_type_map}
        try:
            yield
        finally:
            self.scopes.overrides = before

    def finalize(self) -> None:
        self.finalized = True

    def check_open(self) -> None:
        if self.finalized:
            raise RuntimeError("Graph is finalized and cannot be modified.")

    # Finding things.

    @property
    def version(self) -> int:
        return len(self.operations)

    def get_operations(self) -> list[Operation]:
        return list(self.operations.values())

    def get_operation_by_name(self, name: str) -> Operation:
        return self.as_graph_element(name, allow_tensor=False)

    def get_tensor_by_name(self, name: str) -> Symbol:
        return self.as_graph_element(name, allow_operation=False)

    def as_graph_element(self, obj: Any, allow_tensor: bool = True, allow_operation: bool = True) -> Any:
        """The operation, symbol or variable of this graph that `obj` is or names."""
        element = (
            self._named(obj.decode() if isinstance(obj, bytes) else obj) if isinstance(obj, str | bytes) else obj
        )
        if not isinstance(element, Operation | Operand):
            raise TypeError(f"Can not convert a {type(obj).__name__} into a Tensor or Operation.")
        if isinstance(element, Operation | InGraph) and element.graph is not self:
            raise ValueError(f"{element!r} is not an element of this graph.")
        if not (allow_operation if isinstance(element, Operation) else allow_tensor):
            kind, other = ("an operation", "tensor") if allow_tensor else ("a tensor", "operation")
            raise ValueError(f"{obj!r} is {kind}, not a {other}. Tensor names are '<op_name>:<output_index>'.")
        return element

    def _named(self, name: str) -> Any:
        own, colon, index = name.partition(":")
        if getattr(self.operations.get(own.removesuffix("/read")), "type", None) == "VariableV2":
            own = own if own in self.operations else own.removesuffix("/read")  # A variable's operation reads it.
        if own not in self.operations:
            raise KeyError(f"The name {name!r} refers to an operation, {own!r}, that is not in the graph.")
        outputs = self.operations[own].outputs
        if colon and not (index.isdecimal() and int(index) < len(outputs)):
            raise KeyError(f"The name {name!r} refers to no tensor: {own!r} has {len(outputs)} outputs.")
        return outputs[int(index)] if colon else self.operations[own]

    def is_feedable(self, tensor: Any) -> bool:
        return tensor.as_tensor() not in self.recording.unfeedable

    def prevent_feeding(self, tensor: Any) -> None:
        self.recording.unfeedable.add(tensor.as_tensor())

    def as_graph_def(self, from_version: Any = None, add_shapes: bool = False) -> Any:
        from levada.tf.compat.v1._exporting import graph_def

        refuse("Graph.as_graph_def", from_version=from_version)
        return graph_def(self)

    # Collections.

    @property
    def collections(self) -> list[Any]:
        return list(self._collections)

    def get_all_collection_keys(self) -> list[str]:
        return [key for key in self._collections if isinstance(key, str)]

    def get_collection_ref(self, name: Any) -> list[Any]:
        return self._collections.setdefault(name, [])

    def get_collection(self, name: Any, scope: str | None = None) -> list[Any]:
        """`scope` is a regular expression for the start of an item's name."""
        items = self._collections.get(name, [])
        return [x for x in items if scope is None or (hasattr(x, "name") and re.match(scope, x.name))]

    def add_to_collection(self, name: Any, value: Any) -> None:
        self.check_open()
        self.get_collection_ref(name).append(value)

    def add_to_collections(self, names: Any, value: Any) -> None:
        for name in [names] if isinstance(names, str) else dict.fromkeys(names):
            self.add_to_collection(name, value)

    def clear_collection(self, name: Any) -> None:
        self.check_open()
        self._collections.pop(name, None)


def get_collection(key: Any, scope: str | None = None) -> list[Any]:
    """A list of what the default graph holds under `key`."""
    return get_default_graph().get_collection(key, scope)


def get_collection_ref(key: Any) -> list[Any]:
    return get_default_graph().get_collection_ref(key)


def add_to_collection(name: Any, value: Any) -> None:
    get_default_graph().add_to_collection(name, value)


def add_to_collections(names: Any, value: Any) -> None:
    get_default_graph().add_to_collections(names, value)


def name_scope(name: str | None, default_name: str | None = None, values: Any = None) -> Any:
    """A block whose ops have this prefix in their names."""
    return version_2.name_scope(name or default_name or "")
