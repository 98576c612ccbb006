import gzip
import json
from collections import OrderedDict

import numpy as np
import pytest

from levada import keras, tf
from levada.keras import dialects
from tests.keras import recent_cases
from tests.keras.recent_cases import IMAGES, values

ANSWERS = json.loads(gzip.decompress(recent_cases.ANSWERS.read_bytes()))


@pytest.mark.parametrize("case", recent_cases.CASES, ids=lambda case: case.__name__)
def test_gives_the_answers_of_keras_3(case):
    with dialects.speaking(dialects.KERAS_3):
        results = case(keras)
    for at, (result, answer) in enumerate(zip(results, ANSWERS[case.__name__], strict=True)):
        assert result.shape == np.shape(answer), at
        np.testing.assert_allclose(result, answer, atol=3e-5, err_msg=str(at))


@pytest.mark.parametrize("name", ["MixUp", "CutMix"])
def test_labels_are_mixed_as_their_images_are(name):
    images = np.eye(4, dtype="float32")[:, None, None] * np.ones((40, 40, 1), "float32")
    mixed = getattr(keras.layers, name)(1.0, seed=1)({"images": images, "labels": np.eye(4)})
    assert 0 < np.trace(mixed["labels"]) < 4
    np.testing.assert_allclose(np.mean(mixed["images"], (1, 2)), mixed["labels"], atol=0.05)


def test_masks_move_with_their_images_in_a_pipeline():
    layers = keras.layers
    pipeline = layers.Pipeline(
        [layers.RandomFlip(), layers.RandomShear(0.5, 0.5, "nearest"), layers.RandomCrop(3, 3)]
    )
    data = tf.data.Dataset.from_tensor_slices({"images": IMAGES, "segmentation_masks": IMAGES.astype("uint8")})
    moved = next(iter(data.batch(2).map(pipeline)))
    assert moved["segmentation_masks"].dtype == tf.uint8
    np.testing.assert_array_equal(moved["images"], moved["segmentation_masks"])
    with pytest.raises(NotImplementedError, match="`bounding_boxes` for RandomFlip"):
        pipeline({"images": IMAGES, "bounding_boxes": {}})


def test_a_random_height_changes_only_in_training():
    layer = keras.layers.RandomHeight((0.5, 0.5))
    assert (layer(IMAGES).shape, layer(IMAGES, training=False).shape) == ((2, 6, 5, 3), IMAGES.shape)


def test_a_feature_space_is_saved_and_joins_a_model(tmp_path):
    space, table = recent_cases.table_space(keras)
    space.save(tmp_path / "space.keras")
    np.testing.assert_array_equal(keras.saving.load_model(tmp_path / "space.keras")(table), space(table))
    model = keras.Model(space.get_inputs(), space.get_encoded_features())
    np.testing.assert_allclose(model.predict(table, verbose=0), space(table), atol=1e-6)


def test_lora_trains_its_factors_and_saves_their_sum(tmp_path):
    adapted, plain = (keras.Sequential([keras.Input((3,)), keras.layers.Dense(2)]) for _ in range(2))
    layer, x = adapted.layers[0], values(4, 3)
    before = layer.kernel.numpy()
    layer.enable_lora(1)
    adapted.compile("sgd", "mse")
    adapted.train_on_batch(x, values(4, 2))
    assert np.array_equal(layer._kernel, before) and not np.array_equal(layer.kernel, before)
    adapted.save_weights(tmp_path / "a.weights.h5")
    plain.load_weights(tmp_path / "a.weights.h5")
    np.testing.assert_allclose(plain(x), adapted(x), atol=1e-6)


def test_trees_order_dicts_as_keras_does():
    nest = {"b": OrderedDict(z=1, a=2), "a": [None, (3,)]}
    assert keras.tree.flatten_with_path(nest)[1:3] == [(("a", 1, 0), 3), (("b", "z"), 1)]
    assert keras.tree.pack_sequence_as(nest, "wxyz") == {"a": ["w", ("x",)], "b": OrderedDict(z="y", a="z")}
    with pytest.raises(ValueError, match="not nested alike"):
        keras.tree.map_structure(max, [1], (1,))
