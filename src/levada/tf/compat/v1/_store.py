"""The values that a session holds for a graph's variables."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import numpy as np

from levada import ops
from levada.core import dtypes
from levada.core.cell import Cell
from levada.core.dispatch import eagerly
from levada.core.forking import fork_safe_lock
from levada.core.graph import Node
from levada.core.places import Place
from levada.core.shapes import TensorType
from levada.core.variable import Stateful, Variable
from levada.runtime import devices
from levada.tf.errors import FailedPreconditionError

T = TypeVar("T")


class Stored(Variable):
    """A variable without a value of its own. Each session runs the graph on a twin of it."""

    def __init__(self, type: TensorType, name: str, trainable: bool = False) -> None:
        self.type, self.name, self.trainable = type, name, trainable

    @property
    def cell(self) -> Cell:  # type: ignore[override]
        raise FailedPreconditionError(
            f"The variable '{self.name}' belongs to a graph, and has a value only in a session.",
            remedy="Use it in ops that `Session.run` runs.",
        )

    def first_value(self) -> np.ndarray | None:
        """What a new session holds, if the variable needs no initializer."""
        return None


class RandomState(Stored):
    aggregation = "stream"

    def __init__(self, seeds: tuple[int, ...]) -> None:
        super().__init__(TensorType(dtypes.uint64, ()), "random_state")
        self.seeds = seeds

    def first_value(self) -> np.ndarray:
        return ops.random.Generator(*self.seeds).state.cell.read()


class Store:
    def __init__(self) -> None:
        self.initialized: set[Variable] = set()
        self._twins: dict[Variable, Variable] = {}
        self._resources: dict[Any, Any] = {}
        self._lock = fork_safe_lock()

    def twin(self, variable: Variable) -> Variable:
        """The variable that holds the value. One that is not a graph's, such as a Keras weight, holds its own."""
        if not isinstance(variable, Stored):
            return variable
        with self._lock:
            if variable not in self._twins:
                self._twins[variable] = self._new_twin(variable)
            return self._twins[variable]

    def _new_twin(self, variable: Stored) -> Variable:
        twin = Variable.blank(variable.type, variable.name)
        twin.trainable, twin.aggregation = variable.trainable, variable.aggregation
        if (value := variable.first_value()) is not None:
            twin.cell.replace(value)
            self.initialized.add(variable)
        return twin

    def choose(self, place: Place | None, soft: bool) -> Place | None:
        """The device for a node that asks for `place`. Here, every task is this process."""
        return None if place is None or place.kind is None else devices.resolve(place, soft)

    def bound(self, node: Node) -> Node:
        """The node, on the twin of any variable that it uses."""
        if not isinstance(op := node.primitive, Stateful):
            return node
        return Node(type(op)(self.twin(op.variable)), node.inputs, node.outputs, node.location, node.place)

    def is_initialized(self, variable: Variable) -> bool:
        return self.twin(variable) is variable or variable in self.initialized

    def check_initialized(self, variables: Iterable[Variable]) -> None:
        for variable in variables:
            if not self.is_initialized(variable):
                raise FailedPreconditionError(
                    f"Attempting to use uninitialized value {variable.name.removesuffix(':0')}.",
                    remedy="In this session, run its initializer, such as `tf.global_variables_initializer()` or "
                    "`tf.local_variables_initializer()`, or restore it.",
                )

    def read(self, variable: Variable) -> np.ndarray:
        """The value, which must not be changed."""
        self.check_initialized([variable])
        return self.twin(variable).cell.read()

    def write(self, variable: Variable, value: Any) -> None:
        with eagerly():
            self.twin(variable).assign(value)
        self.mark([variable])

    def mark(self, variables: Iterable[Variable]) -> None:
        """They have been given values."""
        self.initialized.update(variables)

    def shared(self, key: Any, place: Place | None, make: Callable[[], T]) -> T:
        """A resource that other tasks may use. `key` and `make` can be sent to the task that keeps it."""
        return self.resource(key, make)

    def resource(self, key: Any, make: Callable[[], T]) -> T:
        """Other state, such as a queue or an iterator. Its `close`, if it has one, ends it with the store."""
        with self._lock:
            if key not in self._resources:
                self._resources[key] = make()
            return self._resources[key]

    def close(self) -> None:
        with self._lock:
            resources, self._resources, self._twins, self.initialized = self._resources, {}, {}, set()
        for resource in resources.values():
            if hasattr(resource, "close"):
                resource.close()
