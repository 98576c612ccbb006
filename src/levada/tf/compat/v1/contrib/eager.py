"""`tfe`: eager execution, as it was spelled before it left `contrib`."""

import inspect
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from levada import tf
from levada.core import lazy
from levada.core.conversion import convert
from levada.tf.compat.v1.layers._base import Layer

if TYPE_CHECKING:
    from levada.tf.compat import v1
    from levada.tf.compat.v1 import (
        GradientTape as GradientTape,
        TensorSpec as TensorSpec,
        Variable as Variable,
        custom_gradient as custom_gradient,
        enable_eager_execution as enable_eager_execution,
        executing_eagerly as executing_eagerly,
        function as function,
    )
    from levada.tf.train import Checkpoint as Checkpoint

    defun = function
    in_eager_mode = executing_eagerly
    py_func = v1.py_function

lazy.attach(__name__, "tf.contrib.eager")


def num_gpus() -> int:
    return len(tf.config.list_physical_devices("GPU"))


def _result_of(f: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    if (result := f(*args, **kwargs)) is None:
        raise ValueError(f"Cannot differentiate {f!r}, which returns None.")
    return result


def _only_gradients(both: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *args, **kwargs: both(*args, **kwargs)[1]


def implicit_value_and_gradients(f: Callable[..., Any]) -> Callable[..., Any]:
    """A function that gives `f`'s result, and a (gradient, variable) pair for each trainable variable it reads."""

    def both(*args: Any, **kwargs: Any) -> tuple[Any, list[tuple[Any, Any]]]:
        with tf.GradientTape() as tape:
            result = _result_of(f, *args, **kwargs)
        if not (weights := list(tape.watched_variables())):
            raise ValueError(f"Cannot differentiate {f!r}, which reads no trainable variable.")
        return result, list(zip(tape.gradient(result, weights), weights, strict=True))

    return both


def implicit_gradients(f: Callable[..., Any]) -> Callable[..., Any]:
    return _only_gradients(implicit_value_and_gradients(f))


def value_and_gradients_function(
    f: Callable[..., Any], params: Sequence[int | str] | None = None
) -> Callable[..., Any]:
    """A function that gives `f`'s result, and the gradients of the arguments that `params` numbers or names."""
    places = [list(inspect.signature(f).parameters).index(x) if isinstance(x, str) else x for x in params or ()]

    def both(*args: Any, dy: Any = None) -> tuple[Any, list[Any]]:
        with tf.GradientTape(watch_accessed_variables=False) as tape:
            # One tensor may be passed twice, and each use has a gradient of its own.
            sources = {place: tf.identity(convert(args[place])) for place in places or range(len(args))}
            tape.watch(list(sources.values()))
            result = _result_of(f, *(sources.get(place, x) for place, x in enumerate(args)))
        return result, tape.gradient(result, list(sources.values()), dy)

    return both


def gradients_function(f: Callable[..., Any], params: Sequence[int | str] | None = None) -> Callable[..., Any]:
    return _only_gradients(value_and_gradients_function(f, params))


class Iterator:
    def __init__(self, dataset: Any) -> None:
        self._elements = iter(dataset)

    def __iter__(self) -> "Iterator":
        return self

    def __next__(self) -> Any:
        return next(self._elements)

    next = __next__

    def get_next(self) -> Any:
        return self._elements.get_next()


class Network(Layer):
    """A layer that is made of the layers that it tracks."""

    def __init__(self, name: str | None = None) -> None:
        super().__init__(name=name)
        self.layers: list[Any] = []

    def track_layer(self, layer: Any) -> Any:
        if not isinstance(layer, Layer):
            raise TypeError(f"A network tracks layers of `tf.layers`, not {layer!r}.")
        if layer not in self.layers:
            self.layers.append(layer)
        return layer

    def get_layer(self, name: str | None = None, index: int | None = None) -> Any:
        found = [x for n, x in enumerate(self.layers) if (x.name == name if index is None else n == index)]
        if not found:
            raise ValueError(f"The network {self.name!r} has no layer {name if index is None else index!r}.")
        return found[0]


class Sequential(Network):
    """Layers and functions, each of which takes the result of the last."""

    def __init__(self, layers_funcs: Sequence[Callable[..., Any]] | None = None, name: str | None = None) -> None:
        super().__init__(name)
        self._steps: list[Callable[..., Any]] = []
        for step in layers_funcs or ():
            self.add(step)

    def add(self, layer_func: Callable[..., Any]) -> None:
        if not callable(layer_func):
            raise TypeError(f"A sequence is made of layers and functions, not of {layer_func!r}.")
        if isinstance(layer_func, Layer):
            self.track_layer(layer_func)
        self._steps.append(layer_func)

    def call(self, inputs: Any, training: Any = None) -> Any:
        for step in self._steps:
            parameters = inspect.signature(step.call if isinstance(step, Layer) else step).parameters
            is_told = training is not None and "training" in parameters
            inputs = step(inputs, training=training) if is_told else step(inputs)
        return inputs
