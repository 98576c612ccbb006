"""Moving averages of variables and tensors."""

import itertools
from collections.abc import Sequence
from typing import Any

from levada import ops
from levada.core import variable
from levada.core.conversion import convert
from levada.nn.updates import moving_average
from levada.tf._conventions import graph_op
from levada.tf.compat.v1 import initializers
from levada.tf.compat.v1._graph import GraphKeys, add_to_collection
from levada.tf.compat.v1._scopes import get_variable, variable_scope
from levada.tf.compat.v1._state import written
from levada.tf.compat.v1._variables import global_variables, moving_average_variables, name_of, trainable_variables
from levada.tf.compat.v1.train._optimizer import create_slot, in_graph_of


@graph_op("AssignMovingAvg")
def _assign_average(average: Any, value: Any, decay: Any, debiasing: Sequence[Any]) -> Any:
    """`debiasing` is empty, or holds the average that started at zero and the count of its updates."""
    value, decay = ops.cast(value, average.dtype), ops.cast(decay, average.dtype)
    if not debiasing:
        return written(average, moving_average(convert(average), value, decay))
    biased, count = debiasing
    total = written(biased, moving_average(convert(biased), value, decay))
    return written(average, total / (1 - decay ** written(count, count + 1)))


def _debiasing(average: Any) -> list[Any]:
    """Each update that is built has these two variables of its own, unless the scope reuses."""
    with variable_scope(name_of(average), auxiliary_name_scope=False) as scope:
        taken = set() if scope.reuse else set(map(name_of, scope.global_variables()))
        suffixes = (f"_{number}" if number else "" for number in itertools.count())
        suffix = next(x for x in suffixes if scope.within(f"biased{x}") not in taken)
        return [
            get_variable(name + suffix, shape, average.dtype, initializers.zeros, trainable=False)
            for name, shape in (("biased", average.shape), ("local_step", ()))
        ]


def assign_moving_average(
    variable: Any, value: Any, decay: Any, zero_debias: bool = True, name: str | None = None
) -> Any:
    """An op that moves a variable towards a value. `zero_debias` makes up for the zeros that it started from."""
    return _assign_average(variable, value, decay, _debiasing(variable) if zero_debias else (), name=name)


class ExponentialMovingAverage:
    """The average of a variable starts at its initial value, and that of a tensor at zero."""

    def __init__(
        self, decay: Any, num_updates: Any = None, zero_debias: bool = False, name: str = "ExponentialMovingAverage"
    ) -> None:
        self._decay, self._num_updates, self._zero_debias, self.name = decay, num_updates, zero_debias, name
        self._averages: dict[Any, Any] = {}

    def apply(self, var_list: Sequence[Any] | None = None) -> Any:
        """As in TensorFlow, only the first update that is built for a tensor is debiased."""
        followed = trainable_variables() if var_list is None else list(var_list)
        with in_graph_of(followed):
            debiased = set()
            for x in followed:
                if not x.dtype.is_floating:
                    raise TypeError(f"Only floats can be averaged, not {x!r}.")
                if x.ref() not in self._averages:
                    is_variable = isinstance(x, variable.Variable)
                    self._averages[x.ref()] = create_slot(x, self.name, x.read_value if is_variable else 0)
                    if is_variable:
                        add_to_collection(GraphKeys.MOVING_AVERAGE_VARIABLES, x)
                    elif self._zero_debias:
                        debiased.add(x.ref())
            updates = [
                (self.average(x), x, _debiasing(self.average(x)) if x.ref() in debiased else ()) for x in followed
            ]
            return _update(updates, self._decay, self._num_updates, name=self.name)

    def average(self, var: Any) -> Any:
        return self._averages.get(var.ref())

    def average_name(self, var: Any) -> str:
        return name_of(self.average(var)) if var.ref() in self._averages else f"{name_of(var)}/{self.name}"

    def variables_to_restore(self, moving_avg_variables: Sequence[Any] | None = None) -> dict[str, Any]:
        """For a Saver that loads averages in place of the variables that they follow."""
        followed = (
            trainable_variables() + moving_average_variables()
            if moving_avg_variables is None
            else moving_avg_variables
        )
        averaged = {x.ref() for x in followed}
        others = {name_of(x): x for x in global_variables() if x.ref() not in averaged}
        return others | {self.average_name(x): x for x in followed}


@graph_op("NoOp")
def _update(updates: Sequence[Any], decay: Any, count: Any) -> None:
    if count is not None:
        count = ops.cast(count, "float32")
        decay = ops.minimum(decay, (1 + count) / (10 + count))
    for average, value, debiasing in updates:
        _assign_average(average, value, decay, debiasing)
