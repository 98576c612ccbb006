"""The optimizer that keeps small gradients from vanishing in 16 bits."""

from collections.abc import Iterable, Sequence
from typing import Any

from levada import ops
from levada.core.conversion import convert
from levada.keras.dialects import differences
from levada.keras.engine.serialization import serialize
from levada.keras.optimizers.base import Optimizer, is_overwritten


def _times(x: Any, factor: Any) -> Any:
    if isinstance(x, ops.Rows):
        return ops.Rows(_times(x.values, factor), x.indices, x.length)
    return convert(x) * ops.cast(factor, convert(x).dtype)


class LossScaleOptimizer(Optimizer):
    """Multiplies the loss by a scale, and skips each step whose gradients are not finite.

    The scale halves at such a step, and doubles after `dynamic_growth_steps` without one.
    """

    _untracked = (*Optimizer._untracked, "inner_optimizer")

    def __init__(
        self,
        inner_optimizer: Optimizer,
        initial_scale: float | None = 2.0**15,
        dynamic_growth_steps: int | None = 2000,
        name: str | None = None,
        *,
        dynamic: bool = True,
    ) -> None:
        super().__init__(0.0, name=name)
        self.inner_optimizer, self.dynamic = inner_optimizer, dynamic
        inner_optimizer.loss_scale_factor = None
        self.initial_scale, self.dynamic_growth_steps = initial_scale or 2.0**15, dynamic_growth_steps or 2000
        self.step_counter = self.add_variable((), dtype="int64", name="step_counter")
        self.dynamic_scale = self.add_variable((), float(self.initial_scale), "float32", name="dynamic_scale")

    @property
    def learning_rate(self) -> Any:
        return self.inner_optimizer.learning_rate

    @learning_rate.setter
    def learning_rate(self, rate: Any) -> None:
        self.inner_optimizer.learning_rate = rate

    lr = learning_rate

    @property  # type: ignore[misc]
    def iterations(self) -> Any:
        return self.inner_optimizer.iterations

    @property
    def loss_scale(self) -> Any:
        return self.dynamic_scale.as_tensor()

    @property
    def variables(self) -> list[Any]:
        states = super().variables
        states.extend(self.inner_optimizer.variables)
        return states

    def build(self, variables: Iterable[Any]) -> None:
        super().build(variables := list(variables))
        self.inner_optimizer.build(variables)

    def scale_loss(self, loss: Any) -> Any:
        return _times(loss, self.dynamic_scale)

    get_scaled_loss = scale_loss

    def get_unscaled_gradients(self, grads: Iterable[Any]) -> list[Any]:
        return [x if x is None else _times(x, 1 / self.dynamic_scale) for x in grads]

    def apply_gradients(self, grads_and_vars: Iterable[tuple[Any, Any]], *args: Any, **kwargs: Any) -> Any:
        """In tf.keras the caller has unscaled the gradients, and in Keras 3 it has not."""
        if not differences.LOSS_SCALING_IS_UNDONE_BY_APPLY(self._dialect):
            grads_and_vars = [(x if x is None else self.scale_loss(x), weight) for x, weight in grads_and_vars]
        return super().apply_gradients(grads_and_vars, *args, **kwargs)

    def _tells_rows_apart(self) -> bool:
        return self.inner_optimizer._tells_rows_apart()

    def _is_traceable(self) -> bool:
        return self.inner_optimizer._is_traceable()

    def _update(self, weights: Sequence[Any], *given: Any) -> None:
        pairs = zip(given, weights, strict=True)
        gradients = [x if is_overwritten(weight) else self.get_unscaled_gradients([x])[0] for x, weight in pairs]
        is_finite = ops.is_finite(ops.add_n(ops.reduce_sum(x - x) for x in gradients))
        ops.cond(is_finite, lambda: self.inner_optimizer._update(weights, *gradients), lambda: None)
        if self.dynamic:
            grows = is_finite & (self.step_counter + 1 >= self.dynamic_growth_steps)
            self.step_counter.assign(ops.where(is_finite & ~grows, self.step_counter + 1, 0))
            self.dynamic_scale.assign(self.dynamic_scale * ops.where(grows, 2.0, ops.where(is_finite, 1.0, 0.5)))

    def finalize_variable_values(self, var_list: Iterable[Any]) -> None:
        self.inner_optimizer.finalize_variable_values(var_list)

    def get_config(self) -> dict[str, Any]:
        names = (
            "inner_optimizer",
            "initial_scale",
            "dynamic_growth_steps",
            "name",
            *["dynamic"] * (not self.dynamic),
        )
        return serialize({name: getattr(self, name) for name in names})
