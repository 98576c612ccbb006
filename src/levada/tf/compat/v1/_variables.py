"""A graph's variables, the collections that list them, and their initializers."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from levada import ops
from levada.core import dtypes, variable
from levada.core.conversion import convert
from levada.core.dispatch import context
from levada.core.shapes import TensorType
from levada.core.tensor import Tensor
from levada.tf import _variables as version_2
from levada.tf._control import group
from levada.tf._conventions import active_graph, op, refuse
from levada.tf.compat.v1 import _state
from levada.tf.compat.v1._defaults import running_session, session_or_default
from levada.tf.compat.v1._elements import InGraph, Symbol
from levada.tf.compat.v1._graph import Graph, GraphKeys, get_collection
from levada.tf.compat.v1._shapes import TensorShape
from levada.tf.compat.v1._store import Stored


def _method(function: Callable[..., Any], split: Callable[..., Any] | None = None) -> Callable[..., Any]:
    """An op on a variable, in the variable's own graph. `split` makes its arguments of the method's first."""

    def method(self: GraphVariable, *args: Any, **kwargs: Any) -> Any:
        with self.graph.as_default():
            return function(self, *(args if split is None else (*split(args[0]), *args[1:])), **kwargs)

    return method


class GraphVariable(InGraph, Stored):  # type: ignore[override]
    """Its operation has its name, and reads it. `initial_value` may be a function, which is called in the graph."""

    def __init__(
        self, graph: Graph, initial_value: Any, name: str, dtype: Any, trainable: bool, shape: Any
    ) -> None:
        with graph.outermost(), graph.name_scope(name) as scope:
            value = initial_value() if callable(initial_value) else initial_value
            if not isinstance(value, Symbol) or dtype is not None:
                value = graph.recording.record("identity", convert, (value, dtype), {}, "initial_value")
            if graph.operations.get(value.op.name) is not value.op:
                raise ValueError(
                    f"The initial value of '{scope[:-1]}' is from a branch or a loop. Pass a function."
                )
            type = value.type if shape is None else value.type.with_shape(TensorShape(shape).sizes)
            if shape is None and not type.is_static:
                raise ValueError(
                    f"initial_value must have a shape specified: {value}. Or pass `validate_shape=False`."
                )
            Stored.__init__(self, type, f"{scope[:-1]}:0", trainable)
            self.initial_value = self.first_initial_value = value
            self.constraint = None
            self._snapshot = graph.apply("VariableV2", self.as_tensor, name=scope)
            self.op = self._snapshot.op
            self.initializer = graph.apply("Assign", _state.written, [self, value]).op
            self.initializer.takes_initial_values = True

    def as_tensor(self) -> Tensor:
        return self._snapshot.tensor if context.trace is None else variable.Variable.as_tensor(self)

    @property
    def handle(self) -> Symbol:
        return self._snapshot

    def read_value(self) -> Any:
        return self.graph.apply("read", convert, [self], name="read")

    value = read_value

    def initialized_value(self) -> Any:
        """Its value, or in a session that has not initialized it, its initial value."""
        with self.graph.outermost():
            value = self.read_value()
        value.op.takes_initial_values = True
        return value

    def set_shape(self, shape: Any) -> None:
        self.shape.assert_is_compatible_with(TensorShape(shape))

    def eval(self, session: Any = None) -> Any:  # type: ignore[override]
        return super().eval(session=session)

    def load(self, value: Any, session: Any = None) -> None:
        session_or_default(session, self).store.write(self, np.asarray(value, self.dtype.numpy))

    def assign(self, value: Any, use_locking: bool = False, name: Any = None, read_value: bool = True) -> Any:
        return self._assigned(_state.assign, value, name, read_value)

    def assign_add(self, delta: Any, use_locking: bool = False, name: Any = None, read_value: bool = True) -> Any:
        return self._assigned(_state.assign_add, delta, name, read_value)

    def assign_sub(self, delta: Any, use_locking: bool = False, name: Any = None, read_value: bool = True) -> Any:
        return self._assigned(_state.assign_sub, delta, name, read_value)

    def _assigned(self, function: Callable[..., Any], value: Any, name: Any, read_value: bool) -> Any:
        result = _method(function)(self, value, name=name)
        return result if read_value else getattr(result, "op", None)

    scatter_update, scatter_add, scatter_sub = (
        _method(function, lambda rows: (rows.indices, rows.values))
        for function in (_state.scatter_update, _state.scatter_add, _state.scatter_sub)
    )
    scatter_nd_update = _method(_state.scatter_nd_update)
    scatter_nd_add = _method(_state.scatter_nd_add)
    scatter_nd_sub = _method(_state.scatter_nd_sub)
    count_up_to = _method(_state.count_up_to)

    def __getitem__(self, key: Any) -> Any:
        part = self.graph.apply("__getitem__", ops.index, (self, key))
        if isinstance(part, Symbol):
            vars(part)["assign"] = lambda value, name=None: self.graph.apply(
                "assign", lambda *args: _state.written(self, ops.with_item(self, *args)), (key, value), name=name
            )
        return part

    def __reduce__(self) -> Any:
        raise TypeError(f"{self!r} has no value to pickle or copy. Save its session with `tf.train.Saver`.")

    def __repr__(self) -> str:
        return f"<tf.Variable '{self.name}' shape={self.shape} dtype={self.dtype.name}_ref>"


class Variable(variable.Variable, metaclass=version_2.Created):
    """Makes a variable of the default graph, or an eager one. `caching_device` is moot."""

    def __new__(
        cls,
        initial_value: Any = None,
        trainable: bool | None = None,
        collections: Sequence[str] | None = None,
        validate_shape: bool = True,
        caching_device: Any = None,
        name: str | None = None,
        variable_def: Any = None,
        dtype: Any = None,
        expected_shape: Any = None,
        import_scope: Any = None,
        constraint: Any = None,
        use_resource: Any = None,
        synchronization: Any = None,
        aggregation: Any = None,
        shape: Any = None,
    ) -> Any:
        refuse("Variable", variable_def=variable_def, import_scope=import_scope)
        trainable = version_2.is_trainable(trainable, synchronization)
        if (graph := active_graph()) is None:
            options = {
                "name": name,
                "dtype": dtype,
                "constraint": constraint,
                "shape": shape,
                "aggregation": aggregation,
            }
            return version_2.Variable(initial_value, trainable, validate_shape, **options)
        if initial_value is None:
            raise ValueError("A variable needs an `initial_value`.")
        if not isinstance(collections, list | tuple | set | None):
            raise ValueError(f"`collections` must be a list, a tuple or a set, not {collections!r}.")
        graph = initial_value.graph if isinstance(initial_value, InGraph) else graph
        shape = TensorShape(None) if shape is None and not validate_shape else shape
        made = GraphVariable(graph, initial_value, name or "Variable", dtype, trainable, shape)
        made.constraint = constraint
        made.aggregate_by(aggregation)
        keys = [GraphKeys.GLOBAL_VARIABLES] if collections is None else collections
        graph.add_to_collections([*keys, *[GraphKeys.TRAINABLE_VARIABLES] * trainable], made)
        return made


def from_version_2(
    initial_value: Any = None, trainable: Any = None, validate_shape: bool = True, *others: Any, **options: Any
) -> Any:
    return Variable(initial_value, trainable, None, validate_shape, *others, **options)


def name_of(weight: Any) -> str:
    """The name by which a checkpoint knows a variable."""
    return str(weight.name).removesuffix(":0")


def global_variables(scope: Any = None) -> list[Any]:
    """The default graph's global variables, or those in a scope."""
    return get_collection(GraphKeys.GLOBAL_VARIABLES, scope)


def local_variables(scope: Any = None) -> list[Any]:
    return get_collection(GraphKeys.LOCAL_VARIABLES, scope)


def model_variables(scope: Any = None) -> list[Any]:
    return get_collection(GraphKeys.MODEL_VARIABLES, scope)


def trainable_variables(scope: Any = None) -> list[Any]:
    return get_collection(GraphKeys.TRAINABLE_VARIABLES, scope)


def moving_average_variables(scope: Any = None) -> list[Any]:
    return get_collection(GraphKeys.MOVING_AVERAGE_VARIABLES, scope)


all_variables = global_variables


def variables_initializer(var_list: Sequence[Any], name: str = "init") -> Any:
    return group(*(getattr(x, "initializer", None) for x in var_list), name=name)


def global_variables_initializer() -> Any:
    """An op that gives every global variable its initial value."""
    return variables_initializer(global_variables())


def local_variables_initializer() -> Any:
    return variables_initializer(local_variables())


def tables_initializer(name: str = "init_all_tables") -> Any:
    return group(*get_collection(GraphKeys.TABLE_INITIALIZERS), name=name)


initialize_variables, initialize_all_tables = variables_initializer, tables_initializer
initialize_all_variables, initialize_local_variables = global_variables_initializer, local_variables_initializer


def _asking(question: Callable[[Any], Any], *results: TensorType) -> tuple[Tensor, ...]:
    return ops.host_call(lambda: question(running_session().store), [], results)


@op
def is_variable_initialized(variable: Any, name: str | None = None) -> Tensor:
    return _asking(lambda store: store.is_initialized(variable), TensorType(dtypes.bool_, ()))[0]


@op
def report_uninitialized_variables(var_list: Sequence[Any] | None = None, name: str | None = None) -> Tensor:
    named = [(x, name_of(x)) for x in (global_variables() + local_variables() if var_list is None else var_list)]

    def missing(store: Any) -> np.ndarray:
        return np.array([name for x, name in named if not store.is_initialized(x)], object)

    return _asking(missing, TensorType(dtypes.string, (None,)))[0]


@op
def assert_variables_initialized(var_list: Sequence[Any] | None = None, name: str | None = None) -> None:
    listed = global_variables() + local_variables() if var_list is None else var_list
    _asking(lambda store: store.check_initialized(listed))
