"""Every layer against the answers of Keras 3."""

import json

import numpy as np
import pytest

from levada import keras, tf
from tests.layers import layer_cases
from tests.layers.answers import recorded

ANSWERS = recorded("layers")
each_case = pytest.mark.parametrize("name", layer_cases.CASES)


def assert_numbers(model, name, **options):
    for key, values in layer_cases.observe(tf, model, name, **options).items():
        np.testing.assert_allclose(values, ANSWERS[name]["numbers"][key], rtol=1e-4, atol=1e-4, err_msg=key)


@each_case
def test_outputs_gradients_and_trained_weights(name):
    model = layer_cases.model_of(keras, name)
    assert_numbers(model, name)
    description = layer_cases.describe(model, name)
    assert description == ANSWERS[name]["description"]
    assert [list(y.shape[1:]) for y in model.outputs] == [shape[1:] for shape in description["outputs"]]


@pytest.mark.parametrize("name", ["Bidirectional text", "MultiHeadAttention masked", "BatchNormalization(padded)"])
def test_a_graph_for_any_batch_size_gives_the_same(name):
    model = layer_cases.model_of(keras, name)
    signature = [tf.TensorSpec(x.shape, x.dtype) for x in model.inputs]
    assert_numbers(model, name, compile=tf.function(input_signature=signature))


def _layer_configs(model_config):
    return [layer for layer in model_config["layers"] if layer["module"] == "keras.layers"]


def _assert_part_of(own, theirs):
    """Keras 3 takes every key of the config, and gives it the same value."""
    for key, value in own["config"].items():
        if isinstance(value, dict) and "class_name" in value:
            assert value["class_name"] == theirs["config"][key]["class_name"]
            _assert_part_of(value, theirs["config"][key])
        elif value is not None and key not in ("name", "dtype", "cells"):
            assert theirs["config"][key] == (pytest.approx(value) if isinstance(value, float) else value), key


@each_case
def test_configs_agree_with_keras(name):
    model = layer_cases.model_of(keras, name)
    own_layers = [layer for layer in model.layers if hasattr(keras.layers, type(layer).__name__)]
    for layer, theirs in zip(own_layers, _layer_configs(ANSWERS[name]["config"]), strict=True):
        own = json.loads(json.dumps(keras.layers.serialize(layer)))
        _assert_part_of(own, theirs)
        for config in own, theirs:
            rebuilt = keras.layers.deserialize(config)
            assert type(rebuilt) is type(layer)
            assert [w.shape for w in rebuilt.weights] == [w.shape for w in layer.weights]
