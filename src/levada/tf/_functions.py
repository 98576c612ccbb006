"""`tf.function`."""

import functools
import inspect
import types
import weakref
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import Any

from levada import ops, runtime
from levada.autograph import converted, converting, unconverted
from levada.core import nest
from levada.core.dispatch import context, eagerly
from levada.core.errors import SymbolicValueError
from levada.core.shapes import TensorType
from levada.core.tensor import Operand, Tensor
from levada.runtime.function import KEYS, Resource
from levada.tf._spellings import canonical, covers, openness


class Function(runtime.Function):
    """A compiled function, which as a method keeps graphs for each instance."""

    traces_each_shape = True

    def __init__(
        self,
        python_function: Callable[..., Any],
        input_signature: Sequence[Any] | None = None,
        most_traces: int | None = None,
        autograph: bool = True,
    ) -> None:
        signature = None if input_signature is None else nest.map_structure(_declared, tuple(input_signature))
        super().__init__(python_function, signature, most_traces)
        functools.update_wrapper(self, python_function, updated=())
        self.input_signature, self._autograph = input_signature, autograph
        self._body = converting(python_function) if autograph else unconverted(python_function)
        self.concrete_calls: list[Any] = []
        """The arguments of the concrete functions that were asked for. A SavedModel holds a graph for each."""
        self._concrete: dict[Any, Any] = {}
        self._spellings: dict[Any, Any] = {}
        """For the key of a canonical call, that of the call which was traced."""
        self._general: dict[Any, runtime.Traced] = {}
        """The graphs of concrete functions, by the keys of their canonical calls."""
        self._methods: dict[int, _Method] = {}

    def __get__(self, instance: Any, owner: type | None = None) -> Any:
        if instance is None:
            return self
        if id(instance) not in self._methods:
            self._methods[id(instance)] = _Method(self, instance)
            weakref.finalize(instance, self._methods.pop, id(instance))
        return types.MethodType(self._methods[id(instance)], instance)

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy starts without graphs, which hold the original's variables."""
        return type(self), (self.python_function, self.input_signature, self.most_traces, self._autograph)

    def trace(self, *args: Any, **kwargs: Any) -> runtime.Traced:
        _check_plain([x for x in nest.flatten((args, kwargs)) if not isinstance(x, Resource)])
        with ops.random.function_body():
            traced = super().trace(*args, **kwargs)
        _check_plain(traced.template)
        return traced

    def _trace_or_fall_back(
        self, key: Any, inputs: Sequence[Tensor], args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> runtime.Traced | None:
        """Another spelling of the call may have a graph already, and so may a concrete function that it fits."""
        is_own = key in self._traces or (self.signature is not None and bool(kwargs))
        call = None if is_own else canonical(self.python_function, (args, kwargs))
        if call is None or len(self._traces) >= KEYS:
            return super()._trace_or_fall_back(key, inputs, args, kwargs)
        shared = self._key(*call)[0]
        with self._lock:
            fitting = [traced for general, traced in self._general.items() if covers(general, shared)]
            closest = min(fitting, key=lambda traced: openness(traced.graph), default=None)
            if traced := self._traces.get(self._spellings.get(shared, key), closest):
                return self._traces.setdefault(key, traced)
            traced = super()._trace_or_fall_back(key, inputs, args, kwargs)
            if len(self._spellings) > 2 * len(self._traces):
                self._spellings = {a: b for a, b in self._spellings.items() if b in self._traces}
            self._spellings[shared] = key
            return traced

    def experimental_get_tracing_count(self) -> int:
        return self.trace_count

    def get_concrete_function(self, *args: Any, **kwargs: Any) -> Any:
        from levada.tf._concrete import ConcreteFunction, key_of, stand_in

        if self.input_signature is not None:
            args, kwargs = tuple(self.input_signature), {}
        if (key := key_of(args, kwargs)) not in self._concrete:
            call = canonical(self.python_function, nest.map_structure(stand_in, (args, kwargs)), reorders=True)
            shared = object() if call is None else self._key(*call)[0]
            traced = self._traces.get(self._spellings[shared]) if shared in self._spellings else None
            if traced and self.signature is None and not all(x.type.is_fixed for x in traced.graph.inputs):
                traced = None  # It is for a family of shapes.
            self._concrete[key] = ConcreteFunction(self._body, args, kwargs, traced)
            if call is not None:
                self._general[shared] = self._concrete[key]._traced
            self.concrete_calls.append(self._concrete[key].structured_input_signature)
        return self._concrete[key]


def _check_plain(leaves: Sequence[Any]) -> None:
    """Ragged and sparse tensors, which have a `spec`, send a function to eager mode."""
    for kind in map(type, leaves):
        if kind.__module__.startswith("levada.") and hasattr(kind, "spec"):
            raise SymbolicValueError(f"A graph cannot take or give a {kind.__name__}.")


def _declared(spec: Any) -> TensorType | Resource:
    if isinstance(resource := getattr(spec, "resource", None), Resource):
        return resource
    if isinstance(spec, Operand) or not isinstance(getattr(spec, "type", None), TensorType):
        raise TypeError(f"An `input_signature` is made of TensorSpecs, not {spec!r}.")
    return spec.type


class _Declared(Function):
    """With a signature, a declared argument may still come by keyword, or be left to its default."""

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        count = len(self.signature or ())
        if kwargs or len(args) < count:
            bound = inspect.signature(self.python_function).bind(*args, **kwargs)
            bound.apply_defaults()
            declared = list(bound.arguments)[:count]
            args, kwargs = bound.args[:count], {name: x for name, x in kwargs.items() if name not in declared}
        return super().__call__(*args, **kwargs)


class _Method:
    """One instance's function. It holds the instance weakly; the bound method that is handed out holds it."""

    def __init__(self, unbound: Function, instance: Any) -> None:
        method, owner = unbound.python_function, weakref.ref(instance)

        @functools.wraps(method)
        def bound(*args: Any, **kwargs: Any) -> Any:
            return converted(method)(owner(), *args, **kwargs)

        bound.__signature__ = inspect.signature(types.MethodType(method, instance))  # type: ignore[attr-defined]
        self._function = type(unbound)(bound, unbound.input_signature, unbound.most_traces, unbound._autograph)
        self.__signature__ = inspect.signature(method)

    def __call__(self, instance: Any, /, *args: Any, **kwargs: Any) -> Any:
        return self._function(*args, **kwargs)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._function, name)


def function(
    func: Callable[..., Any] | None = None,
    input_signature: Sequence[Any] | None = None,
    autograph: bool = True,
    jit_compile: bool | None = None,
    reduce_retracing: bool = False,
    *,
    experimental_relax_shapes: bool | None = None,
    experimental_compile: bool | None = None,
    experimental_autograph_options: Any = None,
) -> Any:
    """Compile a function. With `reduce_retracing`, sizes that have varied are unknown from its second trace on.

    Unless `autograph` is false, Python's branches and loops on tensors become the graph's. The other options
    tune TensorFlow's speed, and change no result.
    """
    if experimental_autograph_options is not None:
        from levada.tf.autograph.experimental import _check_features

        _check_features(experimental_autograph_options)
    relaxes = bool(reduce_retracing or experimental_relax_shapes)
    if func is None:
        return functools.partial(
            function, input_signature=input_signature, autograph=autograph, reduce_retracing=relaxes
        )
    return (
        Function(func, None, 1 if relaxes else None, autograph)
        if input_signature is None
        else _Declared(func, input_signature, None, autograph)
    )


def executing_eagerly() -> bool:
    return context.is_eager


def inside_function() -> bool:
    return context.trace is not None


def init_scope() -> AbstractContextManager[None]:
    return eagerly()
