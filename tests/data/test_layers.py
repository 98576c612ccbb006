"""Random augmentation, gradients through images, and preprocessing inside models."""

import numpy as np
import pytest

from levada import keras, tf
from levada.keras import dialects
from tests.data.samples import TEXTS, floats, pixels

layers = keras.layers


def test_each_image_is_flipped_by_its_own_tosses():
    image = floats(2, 2, 1)
    with dialects.speaking(dialects.TF_KERAS_2):
        flipped = layers.RandomFlip(seed=0)(np.stack([image] * 64)).numpy()
    ways = [image, image[::-1], image[:, ::-1], image[::-1, ::-1]]
    np.testing.assert_array_equal(np.unique(flipped, axis=0), np.unique(ways, axis=0))


def test_random_crops_reach_every_place():
    image, layer = np.arange(12.0).reshape(3, 4, 1), layers.RandomCrop(2, 2, seed=0)
    for crop in layer, lambda x: tf.image.random_crop(x, (2, 2, 1), seed=0):
        crops = np.array([crop(image) for _ in range(50)])[..., 0]
        assert set(crops[:, 0, 0]) == {0, 1, 2, 4, 5, 6}
        assert (crops - crops[:, :1, :1] == [[0, 1], [4, 5]]).all()
    with pytest.raises(ValueError, match="does not fit"):
        tf.image.random_crop(image, (4, 2, 1))


def test_contrast_and_brightness_fill_their_ranges():
    images = np.tile(np.float32([90, 110]).reshape(1, 1, 2, 1), (200, 1, 1, 1))
    factors = (layers.RandomContrast((0.2, 0.4), seed=0)(images).numpy()[:, 0, 1] - 100) / 10
    shifts = (layers.RandomBrightness(0.2, seed=0)(images).numpy() - images) / 255
    np.testing.assert_allclose(
        [factors.min(), factors.max(), shifts.min(), shifts.max()], [0.8, 1.4, -0.2, 0.2], atol=0.02
    )


def test_a_file_without_a_dialect_keeps_the_layers_that_wrote_it():
    with dialects.speaking(dialects.UNMARKED):
        crop, resizing = layers.RandomCrop(2, 2), layers.Resizing(2, 2)
        lookup = layers.StringLookup(vocabulary=["a"], output_mode="one_hot")
    images = pixels(1, 3, 3, 1)
    for found in crop(images, training=False), resizing(images):
        np.testing.assert_array_equal(found, tf.image.resize(images, (2, 2)), strict=True)
    np.testing.assert_array_equal(lookup(["a"]), np.float32([0, 1]), strict=True)


@pytest.mark.filterwarnings("ignore::levada.runtime.function.EagerFallbackWarning")
def test_integer_images_become_floats_in_any_mapped_function():
    resizing, images = layers.Resizing(2, 2), tf.data.Dataset.from_tensors(pixels(3, 3, 1))
    for function in resizing, lambda x: resizing(x) if x.numpy().min() >= 0 else x:
        assert images.map(function).get_single_element().dtype == tf.float32


def test_a_vocabulary_from_a_file_survives_its_config(tmp_path):
    (path := tmp_path / "words.txt").write_text("[PAD]\n[UNK]\na\n")
    layer = layers.StringLookup(vocabulary=str(path), mask_token="[PAD]")
    assert layers.StringLookup.from_config(layer.get_config())(["a", "[UNK]"]).numpy().tolist() == [4, 3]


def test_a_stateless_op_repeats_for_its_seed():
    draws = [tf.image.stateless_random_brightness(floats(1, 1, 1), 0.5, (seed, 0)).numpy() for seed in (1, 1, 2)]
    assert draws[0] == draws[1] != draws[2]


def test_distorted_boxes_keep_their_limits():
    for _ in range(20):
        begin, size, _ = tf.image.sample_distorted_bounding_box(
            [60, 80, 3], [[[0.5, 0.5, 1, 1]]], seed=1, min_object_covered=0.5, area_range=(0.2, 0.6)
        )
        assert 0.2 <= np.prod(size[:2]) / 4800 <= 0.6 and 0.7 < size[1] / size[0] < 1.4
        assert np.all((begin + size)[:2] <= [60, 80])
        assert np.prod(np.minimum((begin + size)[:2] - [30, 40], size[:2])) >= 600


@pytest.mark.parametrize(
    "linear",
    [
        lambda x: tf.image.resize(x, (7, 3)),
        lambda x: tf.image.resize(x, (2, 9), "lanczos3", antialias=True),
        layers.RandomRotation((0.1, 0.1)),
    ],
)
def test_gradients_are_the_transposed_map(linear):
    x = tf.constant(floats(2, 4, 5, 2))
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = linear(x)
    weights, other = tf.constant(floats(*y.shape, seed=1)), floats(2, 4, 5, 2, seed=2)
    found = np.vdot(tape.gradient(y, x, weights), other)
    assert found == pytest.approx(np.vdot(weights, linear(other)), rel=1e-5)


def test_a_model_of_any_image_size_augments_only_in_training():
    keras.utils.set_random_seed(0)
    stack = [
        layers.RandomFlip(),
        layers.RandomRotation(0.1),
        layers.RandomZoom(0.2),
        layers.RandomTranslation(0.1, 0.1),
    ]
    model = keras.Sequential([keras.Input((None, None, 3)), *stack, layers.Resizing(6, 6), layers.CenterCrop(4, 4)])
    images = pixels(2, 9, 7, 3)
    expected = tf.image.resize(images, (6, 6))[:, 1:5, 1:5]
    assert model.output_shape == (None, 4, 4, 3)
    np.testing.assert_allclose(model.predict(images, verbose=0), expected, atol=1e-3)
    assert abs(model(images, training=True) - expected).numpy().mean() > 10


@pytest.mark.parametrize("suffix", ["keras", "h5"])
def test_what_was_adapted_survives_training_and_saving(suffix, tmp_path):
    columns = {
        "text": np.array(TEXTS, object),
        "town": np.array(["北京", "a\nb", "", "北京", "x"]),
        "size": floats(5),
    }
    columns = {name: column[:, None] for name, column in columns.items()}
    encoders = {
        "text": layers.TextVectorization(output_mode="tf_idf"),
        "town": layers.StringLookup(output_mode="one_hot"),
        "size": layers.Normalization(),
    }
    inputs = {
        name: keras.Input((1,), name=name, dtype="float32" if name == "size" else "string") for name in columns
    }
    for name, encoder in encoders.items():
        encoder.adapt(columns[name])
    features = layers.concatenate([encoders[name](inputs[name]) for name in columns])
    model = keras.Model(inputs, layers.Dense(1)(features))
    model.compile(keras.optimizers.SGD(0.1), "mse")
    assert model.fit(columns, np.arange(5.0), epochs=60, verbose=0).history["loss"][-1] < 0.01
    model.save(path := tmp_path / f"模型.{suffix}")
    loaded = keras.models.load_model(path)
    np.testing.assert_allclose(loaded(columns), model(columns), atol=1e-6)


@pytest.mark.parametrize("name", layers.preprocessing.__all__)
def test_a_layer_is_remade_from_its_config(name):
    arguments = {
        "Discretization": [[0.5]],
        "Hashing": [3],
        "HashedCrossing": [3],
        "Pipeline": [[layers.Rescaling(2.0)]],
        "RandomPosterization": [4],
        "CategoryEncoding": [3],
        "RandomTranslation": [0.1, 0.2],
    }
    if name.endswith(("Crop", "Resizing")):
        arguments[name] = [2, 3]
    elif name.startswith(("Random", "Rescaling")) and name != "RandomFlip":
        arguments.setdefault(name, [0.1])
    layer = getattr(layers, name)(*arguments.get(name, ()))
    assert layers.deserialize(layers.serialize(layer)).get_config() == layer.get_config()


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: layers.TextVectorization()(["a"]), "adapt"),
        (lambda: layers.StringLookup(vocabulary=["a", "a"]), r"repeats \['a'\]"),
        (lambda: layers.StringLookup(vocabulary=["a"], num_oov_indices=0)(["猫"]), "猫"),
        (lambda: layers.CategoryEncoding(3)(np.array([3])), r"token 3 is not in \[0, 3\)"),
        (lambda: layers.Normalization().adapt(np.zeros((0, 2))), "empty"),
        (lambda: layers.Normalization().adapt(tf.data.Dataset.from_tensors([[1.0]]).repeat()), "steps"),
        (lambda: layers.RandomRotation(0.1, fill_mode="mirror"), "fill_mode"),
        (lambda: keras.utils.to_categorical([3], 3), "num_classes is 3"),
        (lambda: tf.strings.regex_replace("a", "(", ""), "not a valid pattern"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises((ValueError, IndexError, tf.errors.InvalidArgumentError), match=message):
        mistake()


def test_fit_takes_the_batches_of_an_image_generator():
    keras.utils.set_random_seed(0)
    labels = np.arange(20) % 2
    images = pixels(20, 4, 4, 1) // 2 + 120 * labels.reshape(-1, 1, 1, 1)
    generator = keras.preprocessing.image.ImageDataGenerator(rescale=1 / 255, rotation_range=20)
    model = keras.Sequential([layers.Rescaling(1, -0.5), layers.Flatten(), layers.Dense(1, activation="sigmoid")])
    model.compile(keras.optimizers.SGD(1.0), "binary_crossentropy", metrics=["accuracy"])
    history = model.fit(generator.flow(images, labels, batch_size=8), epochs=5, verbose=0).history
    assert history["accuracy"][-1] == 1 and model.optimizer.iterations == 15


def test_a_column_puts_nan_in_its_last_bucket():
    column = tf.feature_column.bucketized_column(tf.feature_column.numeric_column("x"), [0.0, 1.0])
    assert column.ids({"x": tf.constant([[np.nan], [0.0]])}).numpy().tolist() == [[2], [1]]


def test_a_sparse_result_is_a_tensor():
    assert keras.ops.is_tensor(layers.CategoryEncoding(3, sparse=True)(np.array([[1]])))
