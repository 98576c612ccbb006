"""Weights as Theano and Keras 1 stored them, converted as Keras 2.3 converts them on loading."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from levada.core.variable import Variable

# Keras leaves depthwise and separable filters as they are.
_TURNED = {"Conv1D", "Conv2D", "Conv3D", "Conv2DTranspose", "ConvLSTM2D"}
_GATES = {"GRU": (0, 1, 2), "LSTM": (0, 2, 1, 3), "ConvLSTM2D": (0, 2, 1, 3)}
"""Keras 1 has three arrays for each gate. This is the order in which Keras 2 joins the gates."""


def modernized(
    layer: Any, variables: Sequence[Variable], arrays: Sequence[np.ndarray], origin: Mapping[str, Any]
) -> list[np.ndarray]:
    """The arrays that were saved for a layer's variables. `origin` is the attributes of the file's layers."""
    is_keras1 = str(origin.get("keras_version", "1")) < "2"
    is_theano = str(origin.get("backend")) == "theano"
    if is_keras1 and len(arrays) > len(variables):
        arrays = _with_joined_gates(layer, variables, arrays)
    if not (is_keras1 or is_theano) or len(variables) != len(arrays):
        return list(arrays)
    layers = (inner for inner in layer._flatten_layers() if type(inner).__name__ in _TURNED)
    owners = {weight: inner for inner in layers for weight in inner.weights if len(weight.shape) > 2}

    def turned(variable: Variable, array: np.ndarray) -> np.ndarray:
        if variable not in owners:
            return array
        if is_keras1 and variable.shape.is_compatible_with((moved := _from_keras1(owners[variable], array)).shape):
            array = moved
        return np.flip(array, tuple(range(array.ndim - 2))) if is_theano else array

    return list(map(turned, variables, arrays))


def _from_keras1(layer: Any, filters: np.ndarray) -> np.ndarray:
    """Keras 1 laid filters out as it did images, and gave a one-dimensional filter a second axis."""
    if filters.ndim < 4:
        return filters
    kind = type(layer).__name__
    if kind == "Conv1D":
        is_last = filters.shape[:2] == (*layer.kernel_size, 1) and filters.shape[3] == layer.filters
        filters = filters if is_last else filters.T.swapaxes(0, 1)
        return filters[:, 0] if filters.shape[1] == 1 else filters
    if layer.data_format == "channels_first":
        filters = np.moveaxis(filters, (0, 1), (-1, -2))
    return filters.swapaxes(-1, -2) if kind == "Conv2DTranspose" else filters


def _with_joined_gates(
    layer: Any, variables: Sequence[Variable], arrays: Sequence[np.ndarray]
) -> Sequence[np.ndarray]:
    """The arrays as they are, if they are not those of these variables with their gates apart."""
    orders = {
        w: _GATES[kind] for x in layer._flatten_layers() if (kind := type(x).__name__) in _GATES for w in x.weights
    }
    if len(arrays) != sum(len(orders.get(variable, [0])) for variable in variables):
        return arrays
    joined: list[np.ndarray] = []
    at = 0
    while at < len(arrays):
        order = orders.get(variables[len(joined)])
        if order is None:
            joined.append(arrays[at])
        else:
            joined += [np.concatenate([arrays[at + 3 * gate + part] for gate in order], -1) for part in range(3)]
        at += 3 * len(order) if order else 1
    return joined


def preprocess_weights_for_loading(
    layer: Any,
    weights: Sequence[np.ndarray],
    original_keras_version: str | None = None,
    original_backend: str | None = None,
    reshape: bool = False,
) -> list[np.ndarray]:
    """`modernized`, as Keras 2's programs call it when they read a file themselves."""
    if reshape:
        raise NotImplementedError("Levada's `preprocess_weights_for_loading` lacks the argument `reshape`.")
    origin = {"keras_version": original_keras_version or "2", "backend": original_backend}
    return modernized(layer, layer.weights, weights, origin)
