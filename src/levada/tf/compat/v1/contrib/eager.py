"""`tf.contrib.eager`, or `tfe`."""

from collections.abc import Callable, Sequence
from typing import Any

from levada import tf
from levada.core import nest
from levada.tf.compat.v1._spelling import namespace
from levada.tf.compat.v1.layers._base import Layer

__getattr__ = namespace(
    __name__,
    {
        "levada.tf": "GradientTape Variable defun=function executing_eagerly in_eager_mode=executing_eagerly",
        "levada.tf.compat.v1": "custom_gradient enable_eager_execution",
        "levada.tf.train": "Checkpoint",
    },
)


def num_gpus() -> int:
    return 0


class Iterator:
    def __init__(self, dataset: Any) -> None:
        self._elements = iter(dataset)

    def __iter__(self) -> "Iterator":
        return self

    def __next__(self) -> Any:
        return next(self._elements)

    next = __next__

    def get_next(self) -> Any:
        for element in self._elements:
            return element
        raise tf.errors.OutOfRangeError("End of sequence")


class Network(Layer):
    """A layer that has the weights of those that it tracks."""

    def __init__(self, name: str | None = None) -> None:
        super().__init__(name=name)
        self.layers: list[Any] = []

    def track_layer(self, layer: Any) -> Any:
        self.layers.append(layer)
        return layer

    def _sublayers(self) -> list[Any]:
        return list(dict.fromkeys(self.layers))


def implicit_value_and_gradients(f: Callable[..., Any]) -> Callable[..., Any]:
    """A function that also gives a gradient and a variable for each trainable one that `f` reads."""

    def both(*args: Any, **kwargs: Any) -> Any:
        with tf.GradientTape() as tape:
            value = f(*args, **kwargs)
        if not (variables := list(tape.watched_variables())):
            raise ValueError("No trainable variables were accessed while the function was being computed.")
        return value, list(zip(tape.gradient(value, variables), variables, strict=True))

    return both


def value_and_gradients_function(f: Callable[..., Any], params: Sequence[Any] | None = None) -> Callable[..., Any]:
    """`params` are the positions or the names of the arguments to differentiate by."""

    def both(*args: Any, dy: Any = None) -> Any:
        chosen = range(len(args)) if params is None else params
        places = [f.__code__.co_varnames.index(x) if isinstance(x, str) else x for x in chosen]
        given = [tf.identity(x) if place in places else x for place, x in enumerate(args)]
        with tf.GradientTape() as tape:
            tape.watch(sources := [given[place] for place in places])
            value = f(*given)
        return value, tape.gradient(nest.flatten(value), sources, None if dy is None else nest.flatten(dy))

    return both


def implicit_gradients(f: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *args, **kwargs: implicit_value_and_gradients(f)(*args, **kwargs)[1]


def gradients_function(f: Callable[..., Any], params: Sequence[Any] | None = None) -> Callable[..., Any]:
    return lambda *args, **kwargs: value_and_gradients_function(f, params)(*args, **kwargs)[1]
