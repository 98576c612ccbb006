"""Tracing JIT compilation of Python functions, as in `tf.function` and `jax.jit`."""

import functools
import warnings
import weakref
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np

from levada.core import nest, shapes
from levada.core.collector import collector_paused
from levada.core.conversion import convert
from levada.core.dispatch import context, out_of_scope, tracing
from levada.core.errors import DTypeError, ShapeError, SymbolicValueError
from levada.core.forking import fork_safe_lock
from levada.core.graph import Graph
from levada.core.rewriting import execute, replay
from levada.core.shapes import TensorShape, TensorType
from levada.core.sizes import Size
from levada.core.tensor import Operand, Tensor
from levada.core.variable import Variable, VariableCreationError
from levada.runtime.draws import Reservation, call_with_draws
from levada.runtime.retracing import Retracing
from levada.runtime.taped import call_on_tapes

TRACES = 256
"""The most graphs that a function keeps. On any other kind of arguments it runs eagerly."""

KEYS = 4096
"""The size of a function's trace cache, which maps each kind of arguments to its graph."""


_PLAIN = frozenset({bool, int, float, str, type(None)})


class EagerFallbackWarning(UserWarning):
    """A function could not be traced, and runs op by op."""


class Resource:
    """An argument, such as a dataset, that a graph takes as one tensor, and so serves others of its kind."""

    def kind(self) -> Hashable:
        raise NotImplementedError

    def accepts(self, other: Any) -> bool:
        """Whether a graph that was traced for this one serves the other."""
        return isinstance(other, Resource) and other.kind() == self.kind()

    def handle(self) -> Tensor:
        raise NotImplementedError

    def stand_in(self, handle: Tensor) -> Any:
        """What the function sees while it is traced."""
        raise NotImplementedError


class Traced(NamedTuple):
    """A function's graph for one kind of arguments."""

    graph: Graph
    outline: nest.Structure
    template: list[Any]
    """The leaves of the result, with the class Tensor in place of each output of the graph."""
    reservations: Sequence[Reservation] = ()
    """They give the graph's last inputs."""

    def __call__(self, inputs: Sequence[Tensor]) -> Any:
        if self.reservations:
            return call_with_draws(Traced(*self[:3]).__call__, self.reservations, inputs)
        is_symbolic = context.trace is not None
        for x in inputs:
            is_symbolic |= x.array is None
        if is_symbolic:
            outputs: Sequence[Tensor] = replay(self.graph, inputs)
        elif context.tapes:
            outputs = call_on_tapes(self.graph, inputs)
        else:
            outputs = execute(self.graph, inputs)
        if self.outline is None:
            return outputs[0] if outputs else self.template[0]
        remaining = iter(outputs)
        return nest.unflatten(self.outline, [next(remaining) if x is Tensor else x for x in self.template])


class Function:
    """Traces `python_function` once for each kind of arguments, and runs the graph.

    Tensors and NumPy arrays count by their type, variables by their identity and all else by its value. With a
    `signature`, a nest of TensorType for the positional arguments, one graph serves all that fit it. Without one,
    `Retracing` says which graphs serve several shapes.
    """

    run_eagerly = False
    """Whether all functions run their Python eagerly, for debugging."""

    falls_back_on: tuple[type[Exception], ...] = (SymbolicValueError,)
    """The errors of a trace after which the function runs op by op."""

    may_capture = False
    """Whether a graph from `trace` may use tensors of the graph that is being built around it."""

    traces_each_shape = False
    """Whether the function is retraced for every new shape, even if an earlier graph would serve."""

    def __init__(
        self,
        python_function: Callable[..., Any],
        signature: Sequence[Any] | None = None,
        most_traces: int | None = None,
    ) -> None:
        self.most_traces = most_traces
        self.python_function = python_function
        self._body = python_function
        """What is traced. A subclass may put another function round the user's."""
        self.signature = signature
        self.trace_count = 0
        self._traces: dict[Any, Traced | None] = {}
        self._retracings: dict[Any, Retracing] = {}
        self._lock = fork_safe_lock()
        self._warned = False

    @property
    def name(self) -> str:
        return str(getattr(self.python_function, "__name__", type(self.python_function).__name__))

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if self.signature is not None:
            args = self._fitted(args)
        # Inside another graph the function is part of that one.
        if self.run_eagerly or context.trace is not None:
            args, kwargs = nest.map_structure(_as_argument, (args, kwargs))
            return self._body(*args, **kwargs)
        key, inputs = self._key(args, kwargs)
        if (traced := self._traces.get(key)) is None:
            traced = self._trace_or_fall_back(key, inputs, args, kwargs)
        if traced is not None:
            return traced(inputs)
        args, kwargs = nest.map_structure(_as_argument, (args, kwargs))
        return nest.map_structure(_as_result, self.python_function(*args, **kwargs))

    def trace(self, *args: Any, **kwargs: Any) -> Traced:
        """Trace the function on these arguments, among which a TensorType stands for a tensor."""
        with self._lock, collector_paused():
            traced, made_variables = self._trace_once(args, kwargs)
            if made_variables:  # The first call may do things that later ones do not.
                traced, made_variables = self._trace_once(args, kwargs)
            if made_variables:
                raise VariableCreationError(
                    f"'{self.name}' makes a new variable each time that it is called.",
                    remedy="Make variables outside the function, or only on its first call.",
                )
            return traced

    def _key(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, Sequence[Tensor]]:
        """Return the key in the trace cache for these arguments, and the tensors that are the graph's inputs."""
        if not kwargs and self.signature is None:
            types = [x.type for x in args if type(x) is Tensor]
            if len(types) == len(args):
                return tuple(types), args
        key: list[Any] = [nest.structure((args, kwargs) if kwargs else args), bool(kwargs)]
        inputs = []
        for leaf in nest.flatten((args, kwargs) if kwargs else args):
            if type(leaf) in _PLAIN:
                key.append((type(leaf), leaf))
                continue
            key.append(_identity(leaf := _as_argument(leaf)))
            if isinstance(leaf, Tensor):
                inputs.append(leaf)
            elif isinstance(leaf, Resource):
                inputs.append(leaf.handle())
        return None if self.signature is not None and not kwargs else tuple(key), inputs

    def _fitted(self, args: Sequence[Any]) -> tuple[Any, ...]:
        """Convert the arguments to the tensors that the signature declares."""
        assert self.signature is not None
        if len(args) != len(self.signature):
            raise DTypeError(f"'{self.name}' takes {len(self.signature)} arguments, but got {len(args)}.")
        return tuple(map(self._fit, self.signature, args))

    def _fit(self, declared: Any, value: Any) -> Any:
        if isinstance(declared, TensorType):
            tensor = convert(value, declared.dtype)
            if not shapes.compatible(declared.shape, tensor.type.shape):
                raise SignatureError(f"'{self.name}' takes {declared}, but got {tensor.type}.")
            return tensor
        if isinstance(declared, Resource) and declared.accepts(value):
            return value
        if not nest.is_nested(declared) or not nest.is_nested(value) or len(value) != len(declared):
            raise SignatureError(f"'{self.name}' takes {declared}, but got {value!r}.")
        if isinstance(declared, dict):
            return {key: self._fit(declared[key], value[key]) for key in declared}
        return list(map(self._fit, declared, value))

    def _trace_or_fall_back(
        self, key: Any, inputs: Sequence[Tensor], args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> Traced | None:
        types = [x.type for x in inputs]
        with self._lock:
            if key in self._traces:
                return self._traces[key]
            if len(self._traces) >= KEYS:
                del self._traces[next(iter(self._traces))]
            retracing = self._retracing(key) if self.signature is None and all(x.is_fixed for x in types) else None
            if retracing and (traced := retracing.known(types)):
                return self._traces.setdefault(key, traced)
            if self._is_full():
                self._warn(
                    f"It has graphs for {TRACES} kinds of arguments. Pass numbers as tensors, and pad sequences."
                )
                return None
            count = self.trace_count

            def fixed() -> Traced:
                self.trace_count = count
                return self.trace(*args, **kwargs)

            try:
                tracer = functools.partial(self._trace_as, args, kwargs)
                traced = retracing.traced(types, tracer, fixed) if retracing else fixed()
            except self.falls_back_on as error:
                if not getattr(error, "allows_eager_run", True):
                    raise
                traced = None
                self._warn(str(error))
            self._traces[key] = traced
            return traced

    def _retracing(self, key: Any) -> Retracing:
        kind = tuple([(part.dtype, part.rank) if isinstance(part, TensorType) else part for part in key])
        if kind not in self._retracings:
            # Graphs for arguments that no longer exist go when there is a new kind, which is what replaces them.
            self._traces = {known: traced for known, traced in self._traces.items() if not _has_died(known)}
            self._retracings = {known: x for known, x in self._retracings.items() if not _has_died(known)}
            if len(self._retracings) >= TRACES:
                del self._retracings[next(iter(self._retracings))]
            self._retracings[kind] = Retracing(self.traces_each_shape, self.most_traces)
        return self._retracings[kind]

    def _is_full(self) -> bool:
        return (
            len(self._traces) >= TRACES
            and len({x.graph if x else id(k) for k, x in self._traces.items()}) >= TRACES
        )

    def _trace_as(self, args: tuple[Any, ...], kwargs: dict[str, Any], types: Sequence[TensorType]) -> Traced:
        """Trace the function with these types in place of the tensors among its arguments."""
        remaining = iter(types)

        def typed(leaf: Any) -> Any:
            type = next(remaining) if _is_value(leaf) or isinstance(leaf, Resource) else None
            return type if _is_value(leaf) else leaf

        args, kwargs = nest.map_structure(typed, (args, kwargs))
        return self.trace(*args, **kwargs)

    def _warn(self, reason: str) -> None:
        if not self._warned:
            self._warned = True
            warnings.warn(
                f"'{self.name}' runs eagerly, which is slower. {reason}", EagerFallbackWarning, stacklevel=5
            )

    def _trace_once(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Traced, bool]:
        self.trace_count += 1
        declared = iter(nest.flatten(self.signature or ()))
        with tracing() as built:

            def symbolic(value: Any) -> Any:
                if isinstance(value, TensorType):
                    return built.input(next(declared, value))
                if isinstance(value, Resource):
                    return next(declared, value).stand_in(built.input(value.handle().type))
                if not isinstance(value := _as_argument(value), Tensor):
                    return value
                symbol = built.input(next(declared, value.type))
                if value.array is not None:
                    built.examples[symbol] = value
                return symbol

            args, kwargs = nest.map_structure(symbolic, (args, kwargs))
            result = self._body(*args, **kwargs)
            leaves = [_as_result(x) for x in nest.flatten(result)]
            graph = built.graph(x for x in leaves if isinstance(x, Tensor)).pruned()
        for x in graph.free_tensors():
            if x.array is None and not (self.may_capture and x.trace is not None and x.trace.is_open):
                raise out_of_scope(x)
        template = [Tensor if isinstance(x, Tensor) else x for x in leaves]
        return Traced(graph, nest.structure(result), template), built.made_variables


class SignatureError(ShapeError, TypeError):
    """An argument does not fit a function's signature."""


def _is_value(leaf: Any) -> bool:
    return isinstance(leaf, (Operand, np.ndarray, np.generic)) and not isinstance(leaf, Variable)


def _as_argument(leaf: Any) -> Any:
    return convert(leaf) if _is_value(leaf) else leaf


def _as_result(leaf: Any) -> Any:
    is_data = isinstance(leaf, Operand | np.ndarray | np.generic | Size | int | float | complex | str | bytes)
    return convert(leaf) if is_data or isinstance(leaf, TensorShape) else leaf


def _identity(leaf: Any) -> Any:
    """One argument's part of the cache key: what two calls must have in common to share a graph."""
    if isinstance(leaf, Tensor):
        return leaf.type
    if isinstance(leaf, Variable):
        return leaf.ref()
    if isinstance(leaf, Resource):
        return leaf.kind()
    if type(leaf).__hash__ is None:
        return _Same(leaf)
    try:  # Weakly, so that a graph that is kept does not itself keep a model or a dataset.
        return weakref.ref(leaf)
    except TypeError:
        return type(leaf), leaf


def _has_died(key: Any) -> bool:
    return any(isinstance(part, weakref.ref) and part() is None for part in key or ())


class _Same:
    """Compares an unhashable object by identity."""

    def __init__(self, target: Any) -> None:
        self.target = target

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and other.target is self.target

    def __hash__(self) -> int:
        return id(self.target)
