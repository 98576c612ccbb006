import json

import numpy as np
import pytest

from levada import keras, ops
from tests.layers import application_cases
from tests.layers.answers import recorded

ANSWERS = recorded("applications")
PIXEL = np.array([[[[255, 128, 0]]]], np.uint8)


@pytest.fixture
def blank_weights(monkeypatch):
    """Drawing a hundred million random numbers would take most of these tests' time."""
    for kind in keras.initializers.GlorotUniform, keras.initializers.VarianceScaling:
        monkeypatch.setattr(kind, "__call__", lambda _, shape, dtype: ops.zeros(shape, dtype))


@pytest.mark.parametrize("name", application_cases.CASES)
def test_layers_are_those_of_keras(name, blank_weights):
    assert application_cases.outline(keras, name) == ANSWERS[name]


def test_published_weights_are_fetched_by_name_and_loaded(tmp_path, monkeypatch):
    options = {"input_shape": (96, 96, 3), "alpha": 0.35, "include_top": False}
    source, asked = keras.applications.MobileNetV2(weights=None, **options), []
    source.save_weights(path := tmp_path / "published.weights.h5")
    monkeypatch.setattr(keras.utils, "get_file", lambda name, origin, **_: asked.append(origin) or path)
    loaded = keras.applications.MobileNetV2(**options)
    assert asked[0].endswith("/mobilenet_v2/mobilenet_v2_weights_tf_dim_ordering_tf_kernels_0.35_96_no_top.h5")
    np.testing.assert_array_equal(loaded.get_layer("Conv_1").kernel, source.get_layer("Conv_1").kernel)


def test_an_input_tensor_brings_the_layers_before_it(blank_weights):
    pixels = keras.Input((32, 32, 3))
    model = keras.applications.vgg16.VGG16(False, None, keras.applications.vgg16.preprocess_input(pixels))
    assert model.inputs[0] is pixels
    assert model.output.shape == (None, 1, 1, 512)


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ({"classes": 10}, "classes"),
        ({"input_shape": (100, 100, 3)}, "input_shape"),
        ({"input_shape": (64, 64, 1), "include_top": False}, "input_shape"),
        ({"input_shape": (16, 16, 3), "weights": None}, "input_shape"),
        ({"pooling": "mean"}, "pooling"),
    ],
)
def test_arguments_that_cannot_work_are_refused(arguments, named):
    with pytest.raises(ValueError, match=named):
        keras.applications.ResNet50(**arguments)


@pytest.mark.parametrize(
    ("family", "expected"),
    [
        ("resnet50", [0 - 103.939, 128 - 116.779, 255 - 123.68]),
        ("mobilenet_v2", [1, 128 / 127.5 - 1, -1]),
        ("densenet", [(1 - 0.485) / 0.229, (128 / 255 - 0.456) / 0.224, -0.406 / 0.225]),
    ],
)
def test_preprocessing(family, expected):
    preprocess = getattr(keras.applications, family).preprocess_input
    for result in preprocess(PIXEL), preprocess(PIXEL.reshape(1, 3, 1, 1), "channels_first"):
        assert result.dtype == np.float32
        np.testing.assert_allclose(result.ravel(), expected, atol=1e-5)


def test_predictions_are_named_best_first(tmp_path, monkeypatch):
    (path := tmp_path / "index.json").write_text(json.dumps({i: [f"n{i}", f"class {i}"] for i in range(1000)}))
    monkeypatch.setattr(keras.utils, "get_file", lambda *_, **__: path)
    scores = np.zeros((1, 1000))
    scores[0, [7, 500]] = 0.25, 0.75
    assert keras.applications.vgg16.decode_predictions(scores, 2) == [
        [("n500", "class 500", 0.75), ("n7", "class 7", 0.25)]
    ]
    with pytest.raises(ValueError, match="1000"):
        keras.applications.vgg16.decode_predictions(scores[:, :10])
