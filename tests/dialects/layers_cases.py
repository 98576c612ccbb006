"""Every layer: its weights, its results in training and outside it, and what it does with a mask."""

# ruff: noqa: B905  It runs on Python 3.7 too.

import functools

import numpy as np

from tests.dialects.running import fill, mask_of, new_input, run
from tests.layers.layer_cases import BATCH, CASES, PADDED, SERIES, TOKENS, inputs_of, leaves

TOLERANCE = 1e-3


def digest(array):
    """The shape, and a few sums to which every element contributes."""
    array = np.asarray(array, np.float64)
    weights = np.sin(np.outer([1, 2, 3], np.arange(array.size)) + 1)
    return [array.shape, weights @ array.ravel() + 10]


def observe(keras, name, is_masked):
    connect, shapes, is_repeatable = CASES[name]
    batch_size, values = BATCH if name == "stateful" else None, inputs_of(name)
    inputs = [
        new_input(keras, (5,), dtype="int32")
        if x == TOKENS
        else new_input(keras, SERIES if x == PADDED else x, batch_size)
        for x in shapes
    ]
    given = inputs
    if is_masked:
        given = [keras.layers.Masking()(x) if shape == SERIES else x for x, shape in zip(inputs, shapes)]
        for at in (at for at, shape in enumerate(shapes) if shape == SERIES):
            values[at][0, 3 - at :] = values[at][1, at] = 0
    outputs = leaves(connect(keras.layers, *given))
    probes = [mask_of(keras, outputs[0])] if is_masked or {PADDED, TOKENS} & set(shapes) else []
    model = fill(keras, keras.Model(inputs, outputs + probes))
    seen = {"weights": [[w.shape for w in layer.get_weights()] for layer in model.layers if layer.weights]}
    for phase in ["training", "inference"] if is_repeatable else ["inference"]:
        results, loss = run(keras, model, values, phase == "training")
        seen[phase] = [digest(y) for y in results[: len(outputs)]], loss
    return dict(seen, masks=results[len(outputs) :], state=[digest(w) for w in model.get_weights()])


def cases(keras):
    found = {name: functools.partial(observe, keras, name, False) for name in CASES}
    for name, case in CASES.items():
        if (
            SERIES in case.inputs
            and PADDED not in case.inputs
            and (name.endswith("relu)") or "Activation" not in name)
        ):
            found[f"{name} masked"] = functools.partial(observe, keras, name, True)
    return found
