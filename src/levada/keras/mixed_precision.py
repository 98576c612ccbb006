"""Policies for element types."""

from levada.keras.engine.policy import (
    DTypePolicy as DTypePolicy,
    global_policy as global_policy,
    set_global_policy as set_global_policy,
)
from levada.keras.optimizers.loss_scaling import LossScaleOptimizer as LossScaleOptimizer

Policy, dtype_policy, set_dtype_policy = DTypePolicy, global_policy, set_global_policy
