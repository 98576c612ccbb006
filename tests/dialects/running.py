"""Runs a model in any Keras, whether it builds graphs or computes eagerly."""

import numpy as np

from tests.layers.layer_cases import leaves, wave


def builds_graphs(keras):
    return not keras.__name__.startswith("levada") and keras.__version__ in ("2.3.1", "2.2.4-tf")


def new_input(keras, shape, batch_size=None, **options):
    if keras.__version__ == "2.3.1":
        return keras.Input(batch_shape=(batch_size, *shape), **options)
    return keras.Input(shape, batch_size, **options)


def fill(keras, model):
    """Gives each weight fixed numbers, by its shape and its place in its own layer."""
    for number, layer in enumerate(layer for layer in model.layers if layer.weights):
        for position, weight in enumerate(layer.trainable_weights + layer.non_trainable_weights):
            values = 0.6 * wave(tuple(map(int, weight.shape)), f"weight {number} {position}")
            values = values + 1 if "variance" in weight.name else values
            keras.backend.set_value(weight, values) if builds_graphs(keras) else weight.assign(values)
    return model


def run(keras, model, inputs, training=False):
    """The outputs, and the sum of the losses. Updates and states take effect."""
    if not builds_graphs(keras):
        outputs = leaves(model(inputs if len(inputs) > 1 else inputs[0], training=training))
        return [np.asarray(y) for y in outputs], float(sum(np.sum(loss) for loss in model.losses))
    backend = keras.backend
    loss = sum((backend.sum(term) for term in model.losses), backend.constant(0.0))
    updates = model.updates if training else model.state_updates
    function = backend.function([*model.inputs, backend.learning_phase()], [*model.outputs, loss], updates=updates)
    *outputs, loss = function([*inputs, training])
    return outputs, float(loss)


def mask_of(keras, x):
    """A symbolic tensor that is the mask of `x`, or -1 for each sample if it has none."""
    ops = getattr(keras, "ops", keras.backend)

    class Probe(keras.layers.Layer):
        def call(self, inputs, mask=None):
            if mask is None:
                return ops.sum(ops.cast(inputs, "float32"), tuple(range(1, len(inputs.shape)))) * 0 - 1
            return ops.cast(mask, "float32")

        def compute_mask(self, inputs, mask=None):
            return None

    return Probe()(x)
