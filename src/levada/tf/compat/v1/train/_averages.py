"""Moving averages of variables and tensors."""

from collections.abc import Sequence
from typing import Any

from levada import ops
from levada.core import variable
from levada.nn.updates import moving_average
from levada.tf._conventions import refuse
from levada.tf.compat.v1._graph import GraphKeys, add_to_collection
from levada.tf.compat.v1._spelling import graph_op
from levada.tf.compat.v1._state import written
from levada.tf.compat.v1._variables import global_variables, moving_average_variables, name_of, trainable_variables
from levada.tf.compat.v1.train._optimizer import create_slot, in_graph_of


@graph_op("AssignMovingAvg")
def assign_moving_average(variable: Any, value: Any, decay: Any, zero_debias: bool = True) -> Any:
    refuse("train.assign_moving_average", zero_debias=zero_debias)
    average, value, decay = (ops.cast(x, variable.dtype) for x in (variable, value, decay))
    return written(variable, moving_average(average, value, decay))


class ExponentialMovingAverage:
    """The average of a variable starts at its initial value, and that of a tensor at zero."""

    def __init__(
        self, decay: Any, num_updates: Any = None, zero_debias: bool = False, name: str = "ExponentialMovingAverage"
    ) -> None:
        refuse("train.ExponentialMovingAverage", zero_debias=zero_debias)
        self._decay, self._num_updates, self.name = decay, num_updates, name
        self._averages: dict[Any, Any] = {}

    def apply(self, var_list: Sequence[Any] | None = None) -> Any:
        followed = trainable_variables() if var_list is None else list(var_list)
        with in_graph_of(followed):
            for x in followed:
                if not x.dtype.is_floating:
                    raise TypeError(f"Only floats can be averaged, not {x!r}.")
                if x.ref() not in self._averages:
                    is_variable = isinstance(x, variable.Variable)
                    self._averages[x.ref()] = create_slot(x, self.name, x.read_value if is_variable else 0)
                    if is_variable:
                        add_to_collection(GraphKeys.MOVING_AVERAGE_VARIABLES, x)
            averages = [self.average(x) for x in followed]
            return _update(averages, followed, self._decay, self._num_updates, name=self.name)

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
def _update(averages: Sequence[Any], values: Sequence[Any], decay: Any, count: Any) -> None:
    if count is not None:
        count = ops.cast(count, "float32")
        decay = ops.minimum(decay, (1 + count) / (10 + count))
    for average, value in zip(averages, values, strict=True):
        assign_moving_average(average, value, decay, zero_debias=False)
