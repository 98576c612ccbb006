"""A layer whose weights are variables of a scope."""

import functools
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from levada import keras, tf
from levada.core import dtypes, nest
from levada.core.tensor import Operand
from levada.keras import dialects
from levada.tf._conventions import active_graph, graph_op
from levada.tf.compat.v1._arrays import convert_to_tensor
from levada.tf.compat.v1._graph import GraphKeys, add_to_collection
from levada.tf.compat.v1._scopes import VariableScope, get_variable, variable_scope
from levada.tf.compat.v1._shapes import TensorShape


def as_operand(x: Any) -> Any:
    return x if isinstance(x, Operand) else convert_to_tensor(x)


def from_keras(module: str, value: Any) -> Any:
    """An activation, an initializer or a regularizer may be given by its name in TensorFlow 1's Keras."""
    if not isinstance(value, str):
        return value
    with dialects.speaking(dialects.TF_KERAS_1):
        found = getattr(keras, module).get(value)
    if module != "activations":
        return found

    @graph_op(value)
    def activation(x: Any) -> Any:
        with dialects.speaking(dialects.TF_KERAS_1):
            return found(x)

    return activation


def activated(activation: Callable[..., Any] | str | None, x: Any) -> Any:
    return x if activation is None else from_keras("activations", activation)(x)


class Layer:
    """The first call chooses the variable scope and builds. Every later one reuses that scope."""

    # For a subclass that does not call the constructor.
    trainable: bool = True
    name: Any = None
    dtype: Any = None
    activity_regularizer: Any = None
    _scope: Any = None
    _reuse: Any = None
    built = False

    def __init__(
        self,
        trainable: bool = True,
        name: Any = None,
        dtype: Any = None,
        *,
        activity_regularizer: Any = None,
        _scope: Any = None,
        _reuse: Any = None,
    ) -> None:
        self.trainable, self.name, self.dtype = trainable, name, dtype
        self.activity_regularizer = activity_regularizer
        self._scope, self._reuse = _scope, _reuse
        if self._scope:
            with variable_scope(self._scope) as self._scope:
                pass
        if isinstance(self.name, VariableScope):
            self.name = self.name.name
        words = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=.)(?=[A-Z][a-z])", "_", type(self).__name__)
        self.name = self.name or words.lower().lstrip("_")

    @functools.cached_property
    def _weights(self) -> list[Any]:
        return []

    @functools.cached_property
    def _activity_losses(self) -> list[Any]:
        return []

    @functools.cached_property
    def _penalties(self) -> list[Callable[[], Any]]:
        return []

    @functools.cached_property
    def updates(self) -> list[Any]:
        return []

    def _sublayers(self) -> list["Layer"]:
        held = (x for value in vars(self).values() for x in (value if isinstance(value, list | tuple) else [value]))
        return list(dict.fromkeys(x for x in held if isinstance(x, Layer)))

    @property
    def weights(self) -> list[Any]:
        found = [*self._weights, *(x for layer in self._sublayers() for x in layer.weights)]
        return sorted(found, key=lambda x: not x.trainable)

    @property
    def trainable_weights(self) -> list[Any]:
        return [x for x in self.weights if x.trainable and self.trainable]

    @property
    def non_trainable_weights(self) -> list[Any]:
        return [x for x in self.weights if not (x.trainable and self.trainable)]

    variables, trainable_variables, non_trainable_variables = weights, trainable_weights, non_trainable_weights

    @property
    def losses(self) -> list[Any]:
        own = [*self._activity_losses, *(penalty() for penalty in self._penalties)]
        return [x for x in own if x is not None] + [x for layer in self._sublayers() for x in layer.losses]

    @property
    def scope_name(self) -> str:
        if not self._scope:
            raise ValueError(f"The layer {self.name!r} has no scope until it is first called.")
        return self._scope.name

    def count_params(self) -> int:
        return sum(x.shape.num_elements() for x in self.weights)

    def build(self, input_shape: Any) -> None:
        self.built = True

    def call(self, inputs: Any, *args: Any, **kwargs: Any) -> Any:
        return inputs

    def add_weight(
        self,
        name: str,
        shape: Any,
        dtype: Any = None,
        initializer: Any = None,
        regularizer: Any = None,
        trainable: bool | None = None,
        constraint: Any = None,
    ) -> Any:
        regularizer = from_keras("regularizers", regularizer)
        with self._own_scope():
            weight = get_variable(
                name,
                shape,
                dtype or self.dtype or dtypes.float32,
                from_keras("initializers", initializer),
                regularizer and functools.partial(self._penalty, regularizer, name),
                self.trainable and trainable is not False,
                constraint=constraint,
            )
        self._weights.append(weight)
        if regularizer is not None:
            self._penalties.append(functools.partial(regularizer, weight))
        return weight

    add_variable = add_weight

    def _penalty(self, regularizer: Any, name: str, weight: Any) -> Any:
        """It is named after the layer's ops rather than its variables, so a tower's scope finds it."""
        with tf.name_scope(f"{self._scope.original_name_scope}{name}/Regularizer/"):
            return regularizer(weight)

    def add_loss(self, losses: Any, inputs: Any = None) -> None:
        for loss in nest.flatten(losses):
            if loss is not None and active_graph() is not None:
                self._activity_losses.append(loss)
                add_to_collection(GraphKeys.REGULARIZATION_LOSSES, loss)

    def add_update(self, updates: Any, inputs: Any = None) -> None:
        """In eager code they have been made already."""
        for update in nest.flatten(updates) if self.trainable and active_graph() is not None else ():
            self.updates.append(update)
            add_to_collection(GraphKeys.UPDATE_OPS, update)

    def _own_scope(self, scope: Any = None, reuse: bool = False) -> Any:
        if not self._scope:
            with variable_scope(scope or (self.name if self._reuse else None), self.name) as self._scope:
                pass
        return variable_scope(self._scope, reuse=reuse or self._reuse, auxiliary_name_scope=False)

    @contextmanager
    def _entered(self, inputs: Any, scope: Any = None, skip: int = 0) -> Iterator[None]:
        """The layer's scopes, once it is built for `inputs` less their first `skip` axes."""
        with self._own_scope(scope, self.built), tf.name_scope(self._scope.original_name_scope):
            if not self.built:
                self.dtype = self.dtype or nest.flatten(inputs)[0].dtype
                self.build(nest.map_structure(lambda x: TensorShape(x.shape)[skip:], inputs))
                self.built = True
            yield

    def __call__(self, inputs: Any, *args: Any, scope: Any = None, **kwargs: Any) -> Any:
        has_tensors = any(isinstance(x, Operand) for x in nest.flatten(inputs))
        inputs = nest.map_structure(as_operand, inputs) if has_tensors else as_operand(inputs)
        with self._entered(inputs, scope):
            outputs = self.call(inputs, *args, **kwargs)
            if self.activity_regularizer is not None:
                self.add_loss(_for_each_sample(self.activity_regularizer(outputs), outputs))
        return outputs

    def apply(self, inputs: Any, *args: Any, **kwargs: Any) -> Any:
        return self(inputs, *args, **kwargs)

    def _size_of(self, shape: TensorShape, axis: int, rank: int | None = None) -> int:
        """The size that the weights depend on."""
        if rank is not None and shape.rank != rank:
            raise ValueError(f"The layer {self.name!r} takes inputs of {rank} axes, not of shape {shape}.")
        if not shape.rank or shape.as_list()[axis] is None:
            raise ValueError(
                f"The layer {self.name!r} must know the size of axis {axis}, but the shape is {shape}."
            )
        return shape.as_list()[axis]


_for_each_sample = graph_op("truediv")(lambda loss, outputs: loss / tf.cast(tf.shape(outputs)[0], loss.dtype))
