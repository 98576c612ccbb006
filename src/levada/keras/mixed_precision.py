"""Policies for element types."""

from levada.keras.engine.policy import DTypePolicy, global_policy, set_global_policy
from levada.keras.optimizers.loss_scaling import LossScaleOptimizer

Policy, dtype_policy, set_dtype_policy = DTypePolicy, global_policy, set_global_policy

__all__ = [
    "DTypePolicy",
    "LossScaleOptimizer",
    "Policy",
    "dtype_policy",
    "global_policy",
    "set_dtype_policy",
    "set_global_policy",
]
