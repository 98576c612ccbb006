"""Low-rank adaptation: a layer's main weight is frozen, and the product of two small matrices is added to it."""

from typing import Any

import numpy as np

from levada import ops
from levada.keras.engine.state import set_values
from levada.keras.engine.tracking import replaceable
from levada.keras.layers._arguments import count
from levada.keras.layers._base import BuiltinLayer


class Adaptable(BuiltinLayer):
    """A file holds the sum as the plain weight, and no trace of the two matrices."""

    _adapted = "kernel"
    """The name of the weight."""
    lora_rank: int | None = None
    lora_alpha: float | None = None
    lora_enabled = False

    def _adapt_if_asked(self) -> None:
        if self.lora_rank and not self.lora_enabled:
            self._add_factors(self.lora_rank, self.lora_alpha, "he_uniform", "zeros")

    def enable_lora(
        self,
        rank: int,
        lora_alpha: float | None = None,
        a_initializer: Any = "he_uniform",
        b_initializer: Any = "zeros",
    ) -> None:
        if not self.built or self.lora_enabled:
            raise ValueError(f"`enable_lora` needs layer '{self.name}' to be built, and works once.")
        self._add_factors(rank, lora_alpha, a_initializer, b_initializer)
        self._state_grew()

    def _add_factors(self, rank: int, alpha: float | None, *initializers: Any) -> None:
        name, weight = self._adapted, getattr(self, self._adapted)
        if weight.constraint is not None:
            raise ValueError(f"Layer '{self.name}' cannot have both LoRA and a constraint on its {name}.")
        shapes = (*weight.dims[:-1], count("rank", rank)), (rank, weight.dims[-1])
        for part, shape, initializer in zip("ab", shapes, initializers, strict=True):
            setattr(
                self,
                f"lora_{name}_{part}",
                self._weight(f"lora_{name}_{part}", *shape, role=name, initializer=initializer),
            )
        delattr(self, name)  # Which uncovers the class's property of that name.
        setattr(self, f"_{name}", weight)
        weight.trainable = self._added_weights[weight] = False
        self.lora_enabled, self.lora_rank, self.lora_alpha = True, rank, rank if alpha is None else alpha

    def _lora_weights(self) -> list[Any]:
        return [getattr(self, form.format(self._adapted)) for form in ("_{}", "lora_{}_a", "lora_{}_b")]

    def _merged(self) -> Any:
        if not self.lora_enabled:
            raise AttributeError(f"Layer '{self.name}' has no {self._adapted} before it is built.")
        weight, a, b = self._lora_weights()
        return weight + ops.tensordot(a, b, 1) * (self.lora_alpha / b.dims[0])

    def _in_file(self) -> list[Any]:
        adapted = self._lora_weights()
        return [adapted[0], *(weight for weight in self._own_weights() if weight not in set(adapted))]

    def save_own_variables(self, store: Any) -> None:
        if not self.lora_enabled:
            return super().save_own_variables(store)
        for number, weight in enumerate([self._merged(), *self._in_file()[1:]]):
            store[str(number)] = weight.numpy()

    def load_own_variables(self, store: Any) -> None:
        if not self.lora_enabled:
            return super().load_own_variables(store)
        set_values(self.name, self._in_file(), [store[str(number)] for number in range(len(store.keys()))])
        for factor in self._lora_weights()[1:]:
            factor.assign(np.zeros(factor.dims, factor.dtype.numpy))

    def get_config(self) -> dict[str, Any]:
        lora = {"lora_rank": self.lora_rank, "lora_alpha": self.lora_alpha} if self.lora_rank else {}
        return super().get_config() | lora


class WithKernel(Adaptable):
    kernel: Any = replaceable(Adaptable._merged)
