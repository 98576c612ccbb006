"""What TensorFlow 1's optimizers have in common: gradients, slots, and one operation for all updates."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from typing import Any

from levada import ops, tf
from levada.core import nest, variable
from levada.core.conversion import convert
from levada.core.dispatch import using
from levada.core.tensor import Operand
from levada.core.variable import exclusively
from levada.distribute.replicas import all_sum, own_share
from levada.nn import updates
from levada.tf._conventions import active_graph, graph_op
from levada.tf.compat.v1._elements import InGraph, Operation
from levada.tf.compat.v1._gradients import gradients
from levada.tf.compat.v1._placing import beside, colocate_with
from levada.tf.compat.v1._scopes import get_variable_scope, unique_scope_name
from levada.tf.compat.v1._state import changed, write
from levada.tf.compat.v1._variables import Variable, name_of, trainable_variables


def create_slot(primary: Any, name: str, start: Any) -> Any:
    """A variable that accompanies another, or a tensor. `start` is a number to fill it with, or its value."""
    owner = primary.op.name if isinstance(primary, InGraph) else name_of(primary)
    whole = get_variable_scope().within(unique_scope_name(f"{owner}/{name}"))
    is_number = isinstance(start, int | float)
    with tf.name_scope(""), colocate_with(primary):
        initial = (lambda: tf.fill(primary.dims, convert(start, primary.dtype))) if is_number else start
        return Variable(initial, trainable=False, name=whole)


def in_graph_of(values: Iterable[Any]) -> Any:
    return next((x.graph.as_default() for x in values if isinstance(x, InGraph)), nullcontext())


def called(setting: Any) -> Any:
    """In eager code, a setting may be a function that gives it."""
    return setting() if callable(setting) else setting


class Optimizer:
    """A subclass has a `_rule`, and the slots that are its state. `use_locking` is moot, since a run is atomic."""

    GATE_NONE, GATE_OP, GATE_GRAPH = range(3)

    _learning_rate: Any
    _slots: Mapping[str, float] = {}
    """Each slot's name and starting value, in the order in which checkpoints number them."""
    _slot_names: Mapping[str, str | None] = {}
    """Those that checkpoints know by another name than the optimizer's."""
    _updates_rows = True
    """Whether a sparse gradient leaves all other rows as they are."""

    def __init__(self, use_locking: bool, name: str) -> None:
        self._name = name
        self._made: dict[Any, dict[str, Any]] = {}

    def get_name(self) -> str:
        return self._name

    def for_keras(self) -> Any:
        from levada.tf.compat.v1.train._in_keras import TFOptimizer

        return TFOptimizer(self)

    def get_slot_names(self) -> list[str]:
        return sorted(self._slots) if self._made else []

    def get_slot(self, var: Any, name: str) -> Any:
        return self._made.get(var.ref(), {}).get(name)

    def variables(self) -> list[Any]:
        return sorted((x for made in self._made.values() for x in made.values()), key=lambda x: x.name)

    def minimize(
        self,
        loss: Any,
        global_step: Any = None,
        var_list: Any = None,
        gate_gradients: int = GATE_OP,
        aggregation_method: Any = None,
        colocate_gradients_with_ops: bool = False,
        name: str | None = None,
        grad_loss: Any = None,
    ) -> Any:
        """An op that takes one step to lower `loss`."""
        pairs = self.compute_gradients(loss, var_list=var_list, grad_loss=grad_loss)
        return self.apply_gradients(pairs, global_step=global_step, name=name)

    def compute_gradients(
        self,
        loss: Any,
        var_list: Any = None,
        gate_gradients: int = GATE_OP,
        aggregation_method: Any = None,
        colocate_gradients_with_ops: bool = False,
        grad_loss: Any = None,
    ) -> list[tuple[Any, Any]]:
        with in_graph_of([loss]):
            if active_graph() is None:
                return _eager_gradients(loss, var_list, grad_loss)
            loss = called(loss)
            if not isinstance(loss, Operand) or not loss.dtype.is_floating:
                raise ValueError(f"The loss must be a tensor of floats, not {loss!r}.")
            active_graph().recording.own(loss.as_tensor())  # A Keras model's weights join the collections.
            weights = trainable_variables() if var_list is None else nest.flatten(var_list)
            if not weights:
                raise ValueError("No variables to optimize.")
            if own_share() is not None:
                from levada.tf.compat.v1.losses import replica_weight

                loss = loss * replica_weight()
            return list(zip(gradients(loss, weights, grad_loss), weights, strict=True))

    def apply_gradients(
        self, grads_and_vars: Iterable[Any], global_step: Any = None, name: str | None = None
    ) -> Any:
        """An op that takes one step, given pairs of a gradient and its variable."""
        given = list(grads_and_vars)
        if not (pairs := [(gradient, weight) for gradient, weight in given if gradient is not None]):
            raise ValueError(
                "No gradients provided for any variable, check your graph for ops that do not support gradients, "
                f"between variables {[weight.name for _, weight in given]} and the loss."
            )
        if others := [weight for _, weight in pairs if not isinstance(weight, variable.Variable)]:
            raise TypeError(f"Only a variable can be updated, not {others[0]!r}.")
        with in_graph_of(nest.flatten(pairs)):
            self._create_slots([weight for _, weight in pairs])
            update = graph_op("NoOp")(self._update)(pairs, global_step, name=name or self._name)
        if isinstance(update, Operation):
            update.graph.add_to_collection("train_op", update)
        return update

    def _create_slots(self, weights: Sequence[Any]) -> None:
        for weight in weights:
            if weight.ref() not in self._made:
                self._made[weight.ref()] = {
                    x: create_slot(weight, self._slot_names.get(x) or self._name, at)
                    for x, at in self._slots.items()
                }

    def _rule(self) -> updates.Rule:
        raise NotImplementedError(f"{type(self).__name__} must define `apply_gradients`.")

    def _state(self, weight: Any) -> list[Any]:
        """The slots, in the order in which the rule takes them."""
        return list(self._made[weight.ref()].values())

    def _finish(self) -> None:
        """Update what belongs to no single weight."""

    def _update(self, pairs: Sequence[tuple[Any, Any]], global_step: Any) -> None:
        with using(tapes=()):
            rule, rate = self._rule(), called(self._learning_rate)
            rate = rate.as_tensor() if isinstance(rate, Operand) else rate
            given = [
                x if isinstance(x, ops.Rows) else ops.ensure_shape(convert(x, w.dtype), w.type.shape)
                for x, w in pairs
            ]
            for gradient, (_, weight) in zip(all_sum(given), pairs, strict=True):
                with beside(weight), exclusively(weight):
                    self._move(weight, gradient, rule, rate)
            self._finish()
            if global_step is not None:
                changed(global_step, ops.add, 1)

    def _move(self, weight: Any, gradient: Any, rule: updates.Rule, rate: Any) -> None:
        slots = self._state(weight)
        current, state = weight.as_tensor(), [slot.as_tensor() for slot in slots]
        if isinstance(gradient, ops.Rows) and self._updates_rows and not isinstance(rule, updates.Descent):
            moved, following = updates.on_rows(rule, current, gradient, state, rate, 1)
        else:
            moved, following = rule(current, gradient, state, rate, 1)
        constraint = getattr(weight, "constraint", None)
        for target, value in zip(
            [weight, *slots], [constraint(moved) if constraint else moved, *following], strict=True
        ):
            write(target, value)


def _eager_gradients(loss: Any, weights: Any, seed: Any) -> list[tuple[Any, Any]]:
    if not callable(loss):
        raise RuntimeError("With eager execution, the loss that an optimizer is given must be a function.")
    with tf.GradientTape() as tape:
        tape.watch(weights or [])
        value = loss()
    weights = nest.flatten(tape.watched_variables() if weights is None else weights)
    return list(zip(tape.gradient(value, weights, seed), weights, strict=True))
