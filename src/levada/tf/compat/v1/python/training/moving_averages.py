"""Moving averages of variables."""

from typing import TYPE_CHECKING

from levada.core import lazy

if TYPE_CHECKING:
    from levada.tf.compat.v1.train._averages import (
        ExponentialMovingAverage as ExponentialMovingAverage,
        assign_moving_average as assign_moving_average,
    )

lazy.attach(__name__, "tf.python.training.moving_averages")
