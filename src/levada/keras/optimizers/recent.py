"""Muon, and AdamW without a schedule."""

import re
from collections.abc import Sequence
from typing import Any

from levada.keras.optimizers.base import Optimizer
from levada.keras.optimizers.standard import _ByRule
from levada.nn import updates


class Muon(Optimizer):
    """Steps a matrix by its orthogonalized momentum. Other weights, embeddings and `exclude_layers` get AdamW."""

    def __init__(
        self,
        learning_rate: Any = 0.001,
        adam_beta_1: float = 0.9,
        adam_beta_2: float = 0.999,
        adam_weight_decay: float | None = 0.004,
        epsilon: float = 1e-7,
        weight_decay: float | None = 0.004,
        *,
        exclude_layers: Sequence[str] | None = None,
        exclude_embeddings: bool = True,
        muon_a: float = 3.4445,
        muon_b: float = -4.775,
        muon_c: float = 2.0315,
        adam_lr_ratio: float = 1,
        momentum: float = 0.95,
        ns_steps: int = 5,
        nesterov: bool = True,
        rms_rate: float | None = 0.2,
        **kwargs: Any,
    ) -> None:
        super().__init__(learning_rate, weight_decay, **kwargs)
        self.adam_beta_1, self.adam_beta_2, self.epsilon = adam_beta_1, adam_beta_2, epsilon
        self.adam_weight_decay, self.adam_lr_ratio = adam_weight_decay, adam_lr_ratio
        self.exclude_layers, self.exclude_embeddings = list(exclude_layers or ()), exclude_embeddings
        self.muon_a, self.muon_b, self.muon_c, self.ns_steps = muon_a, muon_b, muon_c, ns_steps
        self.momentum, self.nesterov, self.rms_rate = momentum, nesterov, rms_rate

    def _should_use_adamw(self, variable: Any) -> bool:
        path = getattr(variable, "path", variable.name)
        is_embedding = self.exclude_embeddings and "embedding" in path.lower()
        return len(variable.shape) != 2 or is_embedding or any(re.search(x, path) for x in self.exclude_layers)

    def _weight_decay_of(self, weight: Any) -> Any:
        return self.adam_weight_decay if self._should_use_adamw(weight) else self.weight_decay

    def _slot_names(self, weight: Any) -> list[str]:
        return ["momentum", "velocity"] if self._should_use_adamw(weight) else ["momentum"]

    def _create_slots(self, weights: Sequence[Any]) -> None:
        for weight in weights:
            for name in self._slot_names(weight):
                self.add_slot(weight, name)

    def update_step(self, gradient: Any, variable: Any, learning_rate: Any) -> None:
        coefficients = self.muon_a, self.muon_b, self.muon_c
        rule: updates.Rule = updates.Muon(self.momentum, self.nesterov, coefficients, self.ns_steps, self.rms_rate)
        if self._should_use_adamw(variable):
            rule, learning_rate = (
                updates.Adam(self.adam_beta_1, self.adam_beta_2, self.epsilon),
                learning_rate * self.adam_lr_ratio,
            )
        slots = [self.get_slot(variable, name) for name in self._slot_names(variable)]
        weight, state = rule(
            variable.as_tensor(), gradient, [x.as_tensor() for x in slots], learning_rate, self.iterations + 1
        )
        for target, value in zip([variable, *slots], [weight, *state], strict=True):
            target.assign(value)


class ScheduleFreeAdamW(_ByRule):
    """Keeps each weight between a fast sequence of steps and that sequence's average."""

    def __init__(
        self,
        learning_rate: Any = 0.0025,
        beta_1: Any = 0.9,
        beta_2: Any = 0.999,
        epsilon: float = 1e-8,
        warmup_steps: int = 0,
        weight_decay: float | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(learning_rate, weight_decay, **kwargs)
        self.beta_1, self.beta_2, self.epsilon, self.warmup_steps = beta_1, beta_2, epsilon, warmup_steps

    def _slot_groups(self) -> list[str]:
        return ["momentum velocity"]

    def _squares_apart(self) -> bool:
        return False

    def _create_slots(self, weights: Sequence[Any]) -> None:
        for weight in weights:
            self.add_slot(weight, "momentum", weight.cell.read())
            self.add_slot(weight, "velocity")

    def _rule(self) -> updates.Rule:
        return updates.ScheduleFree(self.beta_1, self.beta_2, self.epsilon, self.warmup_steps)
