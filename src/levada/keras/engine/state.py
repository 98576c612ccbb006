"""What a layer owns: weights, sublayers, losses and metrics."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from levada import ops
from levada.core import nest, variable
from levada.core.dtypes import as_dtype
from levada.core.errors import ShapeError, SymbolicValueError
from levada.core.tensor import Tensor
from levada.keras import constraints, regularizers
from levada.keras.dialects import differences
from levada.keras.engine.converting import converted
from levada.keras.engine.graph_mode import graph_mode
from levada.keras.engine.policy import DTypePolicy, as_policy
from levada.keras.engine.settings import auto_name, call_state
from levada.keras.engine.tracking import Tracker, replaceable, unique
from levada.keras.engine.weight_order import unfrozen_weights, weights_of
from levada.keras.engine.weights import Variable

if TYPE_CHECKING:
    from levada.keras.metrics import Metric


def set_values(owner: str, variables: Sequence[variable.Variable], values: Iterable[Any]) -> None:
    """Assign all of the values, or if one does not fit, none."""
    arrays = [np.asarray(value) for value in values]
    if len(arrays) != len(variables):
        raise ValueError(f"'{owner}' has {len(variables)} weights, but was given {len(arrays)}.")
    for weight, array in zip(variables, arrays, strict=True):
        if not weight.shape.is_compatible_with(array.shape):
            raise ShapeError(f"Weight '{weight.name}' of '{owner}' has shape {weight.shape}, not {array.shape}.")
    for weight, array in zip(variables, arrays, strict=True):
        weight.assign(array)


@dataclass(frozen=True, eq=False)
class StateUpdate:
    """Stands for the change that a layer's call makes to a variable."""

    variable: variable.Variable


def loss_terms(loss: Any) -> list[Any]:
    """A term that a TensorFlow 1 graph computes from weights alone becomes a function of those weights."""
    terms = nest.flatten(loss)
    return terms if (graph := graph_mode()) is None else list(map(graph.lasting, terms))


class LayerState(Tracker):
    """The half of a layer that does not depend on how it is called."""

    _added_weights: dict[variable.Variable, bool]
    """For each result of `add_weight`, whether it learns while the layer is trainable."""
    _call_losses: list[Tensor]
    _lasting_losses: list[Any]
    _added_metrics: dict[str, Metric]

    _any_call_losses = False
    """Until some layer adds a loss in a call, no call needs to clear them."""
    _is_auto_named = False

    def __init__(self, name: str | None, trainable: bool, dtype: Any) -> None:
        self._name, self._is_auto_named = name or auto_name(self._kind_in_names()), not name
        self._trainable = trainable
        self.dtype_policy = dtype
        self.built = False
        # These are set past `__setattr__`, which would track them.
        vars(self).update(_added_weights={}, _call_losses=[], _lasting_losses=[], _added_metrics={})

    def _kind_in_names(self) -> str:
        return type(self).__name__

    @property
    def name(self) -> str:
        return self._name

    @name.setter
    def name(self, name: str) -> None:
        self._name, self._is_auto_named = name, False

    @property
    def dtype_policy(self) -> DTypePolicy:
        return self._dtype_policy

    @dtype_policy.setter
    def dtype_policy(self, value: Any) -> None:
        self._dtype_policy = as_policy(value)
        self._compute_type = as_dtype(self._dtype_policy.compute_dtype)

    @property
    def dtype(self) -> str:
        return self._dtype_policy.variable_dtype

    variable_dtype = dtype

    @property
    def compute_dtype(self) -> str:
        return self._dtype_policy.compute_dtype

    @property
    def trainable(self) -> bool:
        return self._trainable

    @trainable.setter
    def trainable(self, value: bool) -> None:
        is_deep = differences.FREEZING_SETS_SUBLAYERS.value_in(self._dialect)
        for layer in self._flatten_layers() if is_deep else [self]:
            layer._set_own_trainable(bool(value))

    def _set_own_trainable(self, value: bool) -> None:
        self._trainable = value
        for weight, learns in self._added_weights.items():
            weight.trainable = value and learns

    def add_weight(
        self,
        *args: Any,
        shape: Any = None,
        initializer: Any = None,
        dtype: Any = None,
        trainable: bool | None = True,
        regularizer: Any = None,
        constraint: Any = None,
        name: str | None = None,
        autocast: bool = True,
        aggregation: Any = None,
    ) -> Variable:
        """By position, Keras 2 takes the name first and Keras 3 the shape."""
        if args:
            order = ("name", "shape", "dtype", "initializer", "regularizer", "trainable", "constraint")
            names = order if isinstance(args[0], str) else ("shape", "initializer", "dtype", "trainable")
            given = {"shape": shape, "initializer": initializer, "dtype": dtype, "trainable": trainable}
            given |= {
                "regularizer": regularizer,
                "constraint": constraint,
                "name": name,
                "aggregation": aggregation,
            }
            return self.add_weight(**given | dict(zip(names[: len(args)], args, strict=True)))
        dtype, learns = as_dtype(dtype or self.dtype), trainable is not False
        if initializer is None:
            initializer = "glorot_uniform" if dtype.is_floating else "zeros"
        weight = Variable(initializer, () if shape is None else shape, dtype, learns and self._trainable, name=name)
        weight.aggregate_by(aggregation)
        weight.path = f"{self.name}/{weight.name}"
        weight.regularizer, weight.constraint = regularizers.get(regularizer), constraints.get(constraint)
        self._added_weights[weight] = learns
        return weight

    add_variable = add_weight

    def _sublayers(self) -> list[Any]:
        """The layers that this one holds directly."""
        return self._held(LayerState)

    def _flatten_layers(self, include_self: bool = True, recursive: bool = True) -> list[Any]:
        """Each layer once, depth first."""
        found: dict[Any, None] = {self: None}
        waiting = self._sublayers()[::-1]
        while waiting:
            if (layer := waiting.pop()) not in found:
                found[layer] = None
                waiting.extend(layer._sublayers()[::-1] if recursive else ())
        return list(found)[0 if include_self else 1 :]

    def _own_weights(self) -> list[Any]:
        """This layer's weights without its sublayers', those that learn first: the order in files."""
        weights = self._added_weights.copy()
        for weight in self._held(variable.Variable):
            if weight not in weights:
                weights[weight] = weight.trainable
        return list(weights) if all(weights.values()) else sorted(weights, key=weights.__getitem__, reverse=True)

    @property
    def weights(self) -> list[Any]:
        return weights_of(self, self._dialect).all

    @property
    def trainable_weights(self) -> list[Any]:
        return unfrozen_weights(self, self._dialect) if self._trainable else []

    @property
    def non_trainable_weights(self) -> list[Any]:
        return weights_of(self, self._dialect).others

    @property
    def variables(self) -> list[Any]:
        """The weights, and the states of the layers' own random generators."""
        layers = self._flatten_layers()
        if not any(layer._held(ops.random.Generator) for layer in layers):
            return self.weights
        states = ([*x._own_weights(), *(own.state for own in x._held(ops.random.Generator))] for x in layers)
        return unique(state for group in states for state in group)

    @property
    def trainable_variables(self) -> list[Any]:
        return self.trainable_weights

    @property
    def non_trainable_variables(self) -> list[Any]:
        trainable = set(self.trainable_weights)
        return [state for state in self.variables if state not in trainable]

    def get_weights(self) -> list[np.ndarray]:
        return [weight.numpy() for weight in self._listed_weights()]

    def set_weights(self, weights: Iterable[Any]) -> None:
        set_values(self.name, self._listed_weights(), weights)

    def _listed_weights(self) -> list[Any]:
        """In the order of `get_weights`."""
        return self.weights

    def save_own_variables(self, store: Any) -> None:
        for number, weight in enumerate(self._own_weights()):
            store[str(number)] = weight.numpy()

    def load_own_variables(self, store: Any) -> None:
        set_values(self.name, self._own_weights(), [store[str(number)] for number in range(len(store.keys()))])

    def count_params(self) -> int:
        if not self.built:
            raise ValueError(f"Layer '{self.name}' has no weights to count yet. Call it, or its build method.")
        return sum(math.prod(weight.dims) for weight in self.weights)

    def add_loss(self, loss: Any, inputs: Any = None) -> None:
        """A loss that is added in a call lasts until the next call. A function is asked anew each time."""
        for term in loss_terms(loss):
            if callable(term) or not call_state.depth:
                self._lasting_losses.append(term)
            elif term is not None:
                LayerState._any_call_losses = True
                self._call_losses.append(ops.cast(term, self.dtype))

    def _clear_losses(self) -> None:
        for layer in self._flatten_layers():
            layer._call_losses.clear()

    def _live_losses(self) -> list[Tensor]:
        """Those of its last call, unless that belongs to a graph which is finished."""
        for x in self._call_losses:
            if x.trace is not None and not x.trace.is_open and any(trace.is_open for trace in x.trace.lineage()):
                raise SymbolicValueError(
                    f"Layer '{self.name}' adds a loss in a branch or a loop on a tensor, which it cannot leave.",
                    remedy="Assign the loss to a name there, and call add_loss afterwards.",
                    location=None if x.node is None else x.node.location,
                )
        return [x for x in self._call_losses if x.trace is None or x.trace.is_open]

    @property
    def losses(self) -> list[Tensor]:
        layers = self._flatten_layers()
        added = [x for layer in layers for x in layer._live_losses()]
        lasting = [x() if callable(x) else x for layer in layers for x in layer._lasting_losses]
        penalty = (lambda v: converted(v.regularizer)(v)) if (graph := graph_mode()) is None else graph.penalty
        return [*added, *lasting, *map(penalty, self._penalized_weights(layers))]

    def _penalized_weights(self, layers: Sequence[LayerState]) -> list[Any]:
        owners = {x: layer for layer in layers for x in layer._own_weights() if getattr(x, "regularizer", None)}
        trainable = set(self.trainable_weights if owners else ())
        return [
            weight
            for weight, layer in owners.items()
            if weight in trainable or differences.FROZEN_WEIGHTS_ARE_PENALIZED(layer._dialect)
        ]

    @replaceable
    def updates(self) -> list[Any]:
        """What `K.function` or a session needs to move statistics and states on. Since TensorFlow 2, nothing."""
        if (graph := graph_mode()) is not None:
            return graph.updates(self)
        if not differences.UPDATES_ARE_LISTED.value_in(self._dialect):
            return []
        layers = self._flatten_layers()
        frozen = {inner for x in layers if not (x._trainable or x.stateful) for inner in x._flatten_layers()}
        return [StateUpdate(state) for layer in layers if layer not in frozen for state in layer._running_state()]

    def _running_state(self) -> list[variable.Variable]:
        """Its moving statistics, or its states if it is a stateful recurrent layer."""
        held = nest.flatten([vars(self).get(name) for name in ("moving_mean", "moving_variance", "states")])
        return [x for x in held if isinstance(x, variable.Variable)]

    def get_updates_for(self, inputs: Any) -> list[Any]:
        return [] if inputs is None or (graph := graph_mode()) is None else graph.updates(self, inputs)

    def add_metric(self, value: Any, name: str, aggregation: str | None = None) -> None:
        """Report the mean of `value` under `name`."""
        from levada.keras.metrics import Mean

        if aggregation not in (None, "mean"):
            raise ValueError(f"`aggregation` must be 'mean', not {aggregation!r}.")
        if name not in self._added_metrics:
            self._added_metrics[name] = Mean(name)
        self._added_metrics[name].update_state(value)

    def _layer_metrics(self) -> list[Metric]:
        from levada.keras.metrics import Metric

        return unique(m for x in self._flatten_layers() for m in (*x._held(Metric), *x._added_metrics.values()))

    @property
    def metrics(self) -> list[Metric]:
        return self._layer_metrics()

    @property
    def metrics_variables(self) -> list[Any]:
        return unique(state for metric in self.metrics for state in metric.variables)
