"""Matching a file's arrays to variables. Nothing is assigned until all is known to fit."""

import os
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from levada.core.dispatch import eagerly
from levada.core.errors import ShapeError
from levada.core.variable import Variable
from levada.keras.optimizers import SGD, Optimizer


class Assignments:
    def __init__(self, source: str | os.PathLike[str], skip_mismatch: bool = False) -> None:
        self.source, self.skip_mismatch = source, skip_mismatch
        self.values: dict[Variable, np.ndarray] = {}
        self.actions: list[Callable[[], Any]] = []
        """What layers that load themselves do."""

    def mismatch(self, fault: str) -> None:
        if not self.skip_mismatch:
            raise ShapeError(
                f"{self.source} does not fit the model: {fault}.",
                remedy="Build the model as it was saved, or pass skip_mismatch=True to load what fits.",
            )
        warnings.warn(f"Skipping part of {self.source}: {fault}.", stacklevel=2)

    def add_layer(self, layer: Any, variables: Sequence[Variable], arrays: Sequence[np.ndarray]) -> None:
        if len(variables) != len(arrays):
            unbuilt = "" if layer.built else ", because it has not been called yet"
            self.mismatch(
                f"it has {len(arrays)} weights for layer '{layer.name}', which has {len(variables)}{unbuilt}"
            )
            return
        for variable, array in zip(variables, arrays, strict=True):
            if _fits(variable, array):
                self.values[variable] = array
            else:
                self.mismatch(f"'{variable.name}' of layer '{layer.name}' is {variable.shape}, not {array.shape}")

    def add_if_fitting(self, variables: Sequence[Variable], arrays: Sequence[np.ndarray]) -> bool:
        fits = len(variables) == len(arrays) and all(map(_fits, variables, arrays))
        if fits:
            self.values.update(zip(variables, arrays, strict=True))
        return fits

    def add_optimizer(self, optimizer: Optimizer, arrays: Sequence[np.ndarray], by_kind: bool = False) -> None:
        """Until Keras 2.10, the state went `by_kind`: all first moments, and then all second moments.

        A model is usable without this state, so a mismatch is only a warning. As in Keras, an optimizer that is
        not built yet starts afresh.
        """
        count, rate = optimizer._iterations, optimizer._learning_rate
        slots = [slot for kind in optimizer._slots.values() for slot in kind.values()]
        layouts: list[list[Any]]
        if by_kind:
            # Keras 2.2's Adam ends with arrays that it does not use, and some of its optimizers count nothing.
            arrays = [x for at, x in enumerate(arrays) if at <= len(slots) or x.shape != (1,)]
            layouts = [[count, *slots], slots, optimizer.weights]
        else:  # Keras 2 lists no rate, nor Nadam's product of momenta.
            is_slot = set(slots).__contains__
            states = [state for state in optimizer.variables if state is not rate]
            layouts = [optimizer.variables, states, [count, *filter(is_slot, states)], optimizer.weights]
        # An optimizer may be saved before its first step, and Keras 2's plain SGD saves momenta that it never uses.
        if not any(array.ndim for array in arrays) or (isinstance(optimizer, SGD) and not optimizer.momentum):
            arrays = [array for array in arrays if not array.ndim or slots]
            layouts += [[count, rate] if isinstance(rate, Variable) else [], [count]]
        if arrays and not any(self.add_if_fitting(layout, arrays) for layout in layouts) and optimizer.built:
            warnings.warn(f"The optimizer state in {self.source} does not fit '{optimizer.name}'.", stacklevel=2)

    def commit(self) -> None:
        with eagerly():
            for variable, array in self.values.items():
                variable.assign(array.astype(variable.dtype.numpy))
            for action in self.actions:
                action()


def _fits(variable: Variable, array: np.ndarray) -> bool:
    return variable.shape.is_compatible_with(array.shape)
