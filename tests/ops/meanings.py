"""Slow, plain NumPy for the ops that NumPy lacks. It shares no code and no method with Levada's references."""

import math

import numpy as np


def softmax(x, axis=-1):
    return np.exp(x) / np.exp(x).sum(axis, keepdims=True)


def each(function):
    return np.vectorize(function, otypes=[float])


def digamma(x):
    lgamma = each(math.lgamma)
    return (8 * (lgamma(x + 1e-4) - lgamma(x - 1e-4)) - (lgamma(x + 2e-4) - lgamma(x - 2e-4))) / 12e-4


def windows(x, sizes, strides, dilations, padding, filling=0.0):
    """(batch, *positions, channels, *window)"""
    padded = np.pad(x, [(0, 0), *padding, (0, 0)], constant_values=filling)
    spans = [(size - 1) * step + 1 for size, step in zip(sizes, dilations, strict=True)]
    views = np.lib.stride_tricks.sliding_window_view(padded, spans, range(1, x.ndim - 1))
    return views[:, *(np.s_[::step] for step in strides), :, *(np.s_[::step] for step in dilations)]


def conv(x, w, strides, dilations, padding):
    rank, groups = x.ndim - 2, x.shape[-1] // w.shape[-2]
    parts = np.split(windows(x, w.shape[:-2], strides, dilations, padding), groups, rank + 1)
    filters = np.split(np.moveaxis(w, -2, 0), groups, -1)
    return np.concatenate([np.tensordot(a, b, rank + 1) for a, b in zip(parts, filters, strict=True)], -1)


def conv_transpose(y, w, extents, strides, dilations, padding, groups):
    """By the transpose of the convolution's matrix."""
    image = (*extents, w.shape[-2] * groups)
    matrix = conv(np.eye(math.prod(image)).reshape(-1, *image), w, strides, dilations, padding)
    return np.tensordot(y, np.moveaxis(matrix, 0, -1), y.ndim - 1).reshape(len(y), *image)


def pool(reduce, filling, x, sizes, *movement):
    return reduce(windows(x, sizes, *movement, filling), tuple(range(-len(sizes), 0)))


def scatter(combine, target, keys, updates):
    result = target.copy()
    for key, update in zip(keys, updates, strict=True):
        place = tuple(np.atleast_1d(key))
        result[place] = combine(result[place], update)
    return result


def normalize(x, axes, scale, offset):
    mean, variance = x.mean(axes, keepdims=True), x.var(axes, keepdims=True)
    return (x - mean) / np.sqrt(variance + 1e-3) * scale + offset, x.mean(axes), x.var(axes)


def recurrence(state, items, w, reverse=False):
    states = np.zeros((len(items), *state.shape))
    for i in range(len(items))[:: -1 if reverse else 1]:
        states[i] = state = np.tanh(state @ w + items[i])
    return state, states


def expm(a):
    values, vectors = np.linalg.eig(a)
    return ((vectors * np.exp(values)[..., None, :]) @ np.linalg.inv(vectors)).real
