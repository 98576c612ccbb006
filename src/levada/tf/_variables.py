"""Variables, their names, and the modules that own them."""

import enum
import functools
import inspect
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from levada import ops
from levada.autograph import converted
from levada.core import variable
from levada.core.conversion import convert
from levada.core.tensor import Operand, Tensor
from levada.ops.gathering import scatter_into
from levada.tf._conventions import StandsForBase, active_graph, leaves_of, op


class _Scopes(threading.local):
    open: tuple[str, ...] = ("",)
    creators: tuple[Callable[..., Any], ...] = ()


_scopes = _Scopes()


class name_scope:
    """A prefix for the names of what is made inside. One that ends in "/" replaces the prefix."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __enter__(self) -> str:
        whole = not self.name or self.name.endswith("/")
        if not whole and (graph := active_graph()) is not None:
            _scopes.open += (f"{graph.unique_name(self.name)}/",)
        else:
            _scopes.open += (self.name if whole else f"{_scopes.open[-1]}{self.name}/",)
        return _scopes.open[-1]

    def __exit__(self, *exception: object) -> None:
        _scopes.open = _scopes.open[:-1]


def get_current_name_scope() -> str:
    return _scopes.open[-1].removesuffix("/")


def _scattering(kind: str, sign: int = 1) -> tuple[Callable[..., Any], Callable[..., Any]]:
    """The methods that update a variable's rows, and its places by their coordinates."""

    def update(self: "Variable", indices: Any, updates: Any, nd: bool) -> variable.Variable:
        updates = convert(updates, self.dtype)
        scatter_into(self, indices, updates if sign > 0 else -updates, kind, nd)
        return self

    @op
    def rows(
        self: "Variable", sparse_delta: ops.Rows, use_locking: bool = False, name: str | None = None
    ) -> variable.Variable:
        return update(self, sparse_delta.indices, sparse_delta.values, nd=False)

    @op
    def places(self: "Variable", indices: Any, updates: Any, name: str | None = None) -> variable.Variable:
        return update(self, indices, updates, nd=True)

    return rows, places


class VariableAggregation(enum.Enum):
    NONE, SUM, MEAN, ONLY_FIRST_REPLICA = range(4)


class VariableSynchronization(enum.Enum):
    AUTO, NONE, ON_WRITE, ON_READ = range(4)


def is_trainable(trainable: bool | None, synchronization: Any) -> bool:
    """By default a variable is, unless each replica is to keep its own value."""
    return synchronization is not VariableSynchronization.ON_READ if trainable is None else bool(trainable)


@contextmanager
def _creating_with(creators: tuple[Callable[..., Any], ...]) -> Iterator[None]:
    before, _scopes.creators = _scopes.creators, creators
    try:
        yield
    finally:
        _scopes.creators = before


def variable_creator_scope(variable_creator: Callable[..., Any]) -> AbstractContextManager[None]:
    """A block in which `tf.Variable(...)` is `variable_creator(next_creator, **arguments)`."""
    return _creating_with((*_scopes.creators, variable_creator))


class Created(StandsForBase):
    """The metaclass of both versions' `tf.Variable`. It calls the creators, from the innermost out."""

    def __call__(cls, *args: Any, **kwargs: Any) -> Any:
        construct = super().__call__
        if not _scopes.creators or isinstance(cls.__mro__[1], Created):
            return construct(*args, **kwargs)

        def create(**arguments: Any) -> Any:
            with _creating_with(()):
                return construct(**arguments)

        call = inspect.signature(vars(cls).get("__init__", cls.__new__)).bind(cls, *args, **kwargs)
        call.apply_defaults()
        arguments = dict(list(call.arguments.items())[1:])
        arguments["synchronization"] = arguments["synchronization"] or VariableSynchronization.AUTO
        for creator in _scopes.creators:
            create = functools.partial(creator, create)
        return create(**arguments)


class Variable(variable.Variable, metaclass=Created):
    """A tensor whose value can be replaced. Replicas combine it after each call, whatever `synchronization`."""

    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        if cls is Variable and (args or kwargs) and active_graph() is not None:
            from levada.tf.compat.v1._variables import from_version_2

            return from_version_2(*args, **kwargs)
        return super().__new__(cls)

    def __init__(
        self,
        initial_value: Any = None,
        trainable: bool | None = None,
        validate_shape: bool = True,
        caching_device: Any = None,
        name: str | None = None,
        *,
        dtype: Any = None,
        constraint: Callable[[Tensor], Tensor] | None = None,
        synchronization: Any = None,
        aggregation: Any = None,
        shape: Any = None,
    ) -> None:
        if initial_value is None:
            raise ValueError("A variable needs an `initial_value`.")
        trainable = is_trainable(trainable, synchronization)
        super().__init__(initial_value, trainable, f"{_scopes.open[-1]}{name or 'Variable'}:0", dtype, shape)
        if not validate_shape and shape is None:
            self.type = self.type.with_shape(None)
        self.constraint = constraint
        self.aggregate_by(aggregation)

    def value(self) -> Tensor:
        return self.as_tensor()

    def assign(self, value: Any, use_locking: Any = None, name: Any = None, read_value: bool = True) -> Any:
        """Replace the value."""
        super().assign(value)
        return self if read_value else None

    def assign_add(self, delta: Any, use_locking: Any = None, name: Any = None, read_value: bool = True) -> Any:
        super().assign_add(delta)
        return self if read_value else None

    def assign_sub(self, delta: Any, use_locking: Any = None, name: Any = None, read_value: bool = True) -> Any:
        super().assign_sub(delta)
        return self if read_value else None

    scatter_update, scatter_nd_update = _scattering("set")
    scatter_add, scatter_nd_add = _scattering("sum")
    scatter_sub, scatter_nd_sub = _scattering("sum", -1)
    scatter_max, scatter_nd_max = _scattering("max")
    scatter_min, scatter_nd_min = _scattering("min")
    scatter_mul = _scattering("prod")[0]

    @op
    def sparse_read(self, indices: Any, name: str | None = None) -> Tensor:
        return ops.gather(self, indices)

    def __getitem__(self, key: Any) -> Any:
        return _Part(self, key)


class _Part(Operand):
    """`variable[key]`: the tensor that was read, which can also be assigned to."""

    def __init__(self, whole: Variable, key: Any) -> None:
        self._whole, self._key, self._read = whole, key, ops.index(whole, key)
        self.type = self._read.type

    def as_tensor(self) -> Tensor:
        return self._read

    @op
    def assign(self, value: Any, name: str | None = None) -> variable.Variable:
        return self._whole.modify(lambda whole: ops.with_item(whole, self._key, value))

    def __str__(self) -> str:
        return str(self._read)

    def __repr__(self) -> str:
        return repr(self._read)


class Module:
    """Owns the variables and the modules that its attributes hold, however they are nested."""

    def __init__(self, name: str | None = None) -> None:
        self._name = (
            name or re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=.)(?=[A-Z][a-z])", "_", type(self).__name__).lower()
        )
        with name_scope(self._name) as scope:
            self._name_scope = name_scope(scope)

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, value)
        if resume := vars(self).get("_resume_restore"):  # A checkpoint waits for what did not exist yet.
            resume()

    @property
    def name(self) -> str:
        return self._name

    @property
    def name_scope(self) -> Any:
        return self._name_scope

    @property
    def variables(self) -> tuple[variable.Variable, ...]:
        return tuple(x for x in _owned(self, set()) if isinstance(x, variable.Variable))

    @property
    def trainable_variables(self) -> tuple[variable.Variable, ...]:
        return tuple(x for x in self.variables if x.trainable)

    @property
    def non_trainable_variables(self) -> tuple[variable.Variable, ...]:
        return tuple(x for x in self.variables if not x.trainable)

    @property
    def submodules(self) -> tuple["Module", ...]:
        return tuple(x for x in _owned(self, {id(self)}) if isinstance(x, Module))

    @staticmethod
    def with_name_scope(method: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(method)
        def scoped(self: Module, *args: Any, **kwargs: Any) -> Any:
            with self.name_scope:
                return converted(method)(self, *args, **kwargs)

        return scoped


def _owned(owner: Any, seen: set[int]) -> Iterator[Any]:
    """What an owner holds, in the order of its attributes' names, and then what those hold. Keras layers count."""
    held = leaves_of(vars(owner)) if isinstance(owner, Module) else owner.weights
    fresh = {id(x): x for x in held if id(x) not in seen}
    seen.update(fresh)
    yield from fresh.values()
    for child in fresh.values():
        if isinstance(child, Module) or hasattr(type(child), "trainable_weights"):
            yield from _owned(child, seen)
