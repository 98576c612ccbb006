"""Preprocessing layers, `keras.utils`, `keras.preprocessing` and `keras.datasets`."""

# ruff: noqa: E501

import os
import pathlib
import random
import sys
import tarfile
import tempfile
from unittest import mock

import numpy as np
from PIL import Image

TOLERANCE = 5e-4

BYTES = (np.arange(48).reshape(2, 4, 6, 1) * 37 % 251).astype("uint8")
FLOATS = BYTES.astype("float32")
NUMBERS = np.random.RandomState(0).randn(300, 2).astype("float32")
TEXTS = ["The cat, the DOG.", "a dog  b", "", "cat cat dog"]

EXPRESSIONS = """
L.Resizing(3, 4)(BYTES), L.Resizing(5, 7, "bicubic")(BYTES.astype("int32")), L.Resizing(3, 4, "nearest")(BYTES)
L.Resizing(3, 4, dtype="uint8")(FLOATS), L.CenterCrop(3, 3)(BYTES), L.CenterCrop(5, 3)(FLOATS)
predicted(L.Resizing(3, 4), BYTES), predicted(L.RandomCrop(3, 3), FLOATS)
L.RandomCrop(3, 3)(BYTES, training=False), [L.RandomCrop(*size)(FLOATS) for size in ((5, 5), (5, 3), (2, 8), (4, 6))]
len(np.unique(L.RandomFlip(seed=0)(np.tile(FLOATS[:1], (64, 1, 1, 1))), axis=0)), L.RandomFlip()(BYTES, training=False)
[L.RandomBrightness((0.1, 0.1))(BYTES.astype("int32"), training=training) for training in (False, True)]
contrasts(0.5), contrasts((0.6, 0.2)), L.RandomContrast(0.1)(BYTES, training=False)
len(np.unique(L.RandomContrast(0.5, seed=0)(np.tile(FLOATS[:1], (5, 1, 1, 1))), axis=0))
L.RandomRotation((0.1, 0.1))(BYTES), L.RandomZoom((0.3, 0.3))(FLOATS), L.RandomTranslation((0.3, 0.3), (0.2, 0.2))(FLOATS)
L.Rescaling(0.5, 1)(BYTES), adapted(L.Normalization(), NUMBERS).get_weights()
L.Discretization([0.0, 1.0])(np.float32([-1, 0, 1, np.nan])), L.Discretization([0.1, 0.7])(np.array([0.1, 0.7]))
[list(map(float, adapted(L.Discretization(num_bins=4), x).bin_boundaries)) for x in (NUMBERS, NUMBERS.reshape(20, 30))]
L.Hashing(3, dtype="int32")(np.arange(3)), L.Hashing(3)(np.arange(3)), L.Hashing(3, output_mode="one_hot")(np.arange(2))
[L.CategoryEncoding(3, "one_hot")(np.array(x)) for x in (1, [1], [0, 2], [[0], [2]])]
[L.CategoryEncoding(3, mode)(np.arange(12).reshape(2, 3, 2) // 2 % 3) for mode in ("multi_hot", "count")]
adapted(L.Normalization(), [NUMBERS[:5], NUMBERS[5:10]])(NUMBERS[:2])
L.Normalization((1, 2), [1.0, 2.0], [4.0, 1.0])(NUMBERS[:6].reshape(1, 3, 2, 2))
L.IntegerLookup(None, 1, None, -1, [5, 7], "int64", None, True)(np.array([1])), L.RandomContrast(0.1, 5).seed
L.IntegerLookup(vocabulary=[5, 7], mask_token=0).get_config()["vocabulary"]
L.Dense(1, kernel_initializer="ones")(L.IntegerLookup(vocabulary=[5], output_mode="count")(np.array([[5, 5, 1]])))
L.CategoryEncoding(3, "count", dtype="int32")(np.array([[0, 2, 2]]))
[L.IntegerLookup(vocabulary=[5, 7], output_mode=mode)(np.array([[5], [9]])) for mode in ("int", "one_hot", "multi_hot", "count")]
[L.StringLookup(vocabulary=["a", "b"], output_mode="one_hot")(x) for x in ("a", ["a"], ["a", "z"])]
L.StringLookup(vocabulary=written(b"[UNK]\\r\\na\\n\\xff"))([b"a", b"[UNK]", b"z", b"\\xff"])
L.StringLookup(2, vocabulary=written(b"[PAD]\\n[UNK]\\na\\n"), mask_token="[PAD]")(["a", "[UNK]", "z", "[PAD]"])
adapted(L.IntegerLookup(output_mode="tf_idf"), np.arange(70) % 5 * (np.arange(70) < 40))(np.array([[0, 1, 1, 9]]))
[adapted(L.TextVectorization(output_mode=mode), TEXTS)(TEXTS) for mode in ("int", "multi_hot", "count", "tf_idf")]
adapted(L.TextVectorization(output_mode="tf_idf", split=None), ["a", "a", "b"])([["a", "b"]])
U.to_categorical([0, 2]), U.to_categorical(1, 3), U.to_categorical([[1], [0]], 2)
U.to_categorical([0, 2], 3, "int8")
U.normalize(np.array([3.0, 4.0])), U.normalize(np.array([[3, 4], [0, 0]]), 0, 1), U.normalize([[3.0, 4.0]])
[list(part) for part in U.split_dataset([np.arange(6.0), np.arange(6.0) / 2], 0.5, shuffle=True, seed=3)]
[list(part) for part in U.split_dataset(np.arange(6), right_size=2)]
[int(y) for _, y in U.timeseries_dataset_from_array(np.arange(9), np.arange(9), 2, batch_size=None)]
windows_stay_near_their_first_order()
[U.image_dataset_from_directory(folder(), class_names=["b", "a"], shuffle=shuffle, **QUIET).file_paths for shuffle in (False, True)]
[y for _, y in U.image_dataset_from_directory(folder(), "inferred", "categorical", ["b", "a"], shuffle=False, **QUIET)]
flow_names(P.image.ImageDataGenerator().flow_from_directory(folder(), (1, 1)))
next(P.image.ImageDataGenerator().flow_from_directory(folder(), (1, 2), "grayscale", None, "sparse", 9, False, None, None, "", "png"))
len(P.image.ImageDataGenerator(validation_split=0.5).flow(FLOATS, None, 1, False, None, None, None, "", "png", "training"))
downloaded("set.tar.gz", extract=True), downloaded("photos", untar=True)
np.asarray(P.image.load_img(deep_png(), color_mode="grayscale")).tolist(), np.asarray(P.image.load_img(deep_png()))
np.asarray(P.image.load_img(deep_png(), False, "rgb", (1, 2)))
np.asarray(P.image.load_img(deep_png(), "rgb", (1, 2)))
P.image.apply_affine_transform(FLOATS[0], 20, 1, -2, 10, 1.2, 0.8, row_axis=0, col_axis=1, channel_axis=2)
P.image.apply_affine_transform(FLOATS[0], tx=1)
flowed(rotation_range=40, width_shift_range=0.3, height_shift_range=2, shear_range=9, zoom_range=0.3, horizontal_flip=True)
flowed(rotation_range=40, fill_mode="constant", cval=3), flowed(width_shift_range=0.4, fill_mode="wrap")
flowed(zoom_range=(1.2, 1.5), fill_mode="reflect")
flowed(brightness_range=(0.5, 1.5)), flowed(channel_shift_range=9.0, featurewise_std_normalization=True, rescale=0.5)
flowed(zca_whitening=True, zca_epsilon=100.0)
random.seed(1), [P.sequence.skipgrams([1, 2, 3], 9, 1, seed=4) for _ in range(2)]
P.sequence.pad_sequences([[1.5], [2, 3]]), P.text.text_to_word_sequence(TEXTS[0])
reviews(), reviews(maxlen=6), reviews(num_words=9, oov_char=None)
reviews() and np.random.randint(1000)
"""


def typed(value):
    """Arrays and tensors with their kind and their element type."""
    if isinstance(value, (list, tuple)):
        return [typed(item) for item in value]
    if isinstance(value, np.ndarray) or hasattr(value, "numpy"):
        return [isinstance(value, np.ndarray), np.asarray(value).dtype.name, np.asarray(value)]
    return value


def cases(keras):
    def adapted(layer, data):
        layer.adapt(data)
        return layer

    def predicted(layer, images):
        model = keras.Sequential([keras.Input(images.shape[1:], dtype=images.dtype.name), layer])
        return model.predict(images, verbose=0)

    def contrasts(factor):
        """The least and the greatest factor, to one decimal."""
        layer, image = keras.layers.RandomContrast(factor, seed=0), np.float32([[[99], [101]]])
        found = [float(layer(image)[0, 1, 0]) - 100 for _ in range(80)]
        return np.floor(10 * min(found)), np.ceil(10 * max(found))

    def written(content):
        pathlib.Path("words.txt").write_bytes(content)
        return "words.txt"

    def windows_stay_near_their_first_order():
        first = np.random.RandomState(3).permutation(40).tolist()
        steps = np.arange(40)
        windows = keras.utils.timeseries_dataset_from_array(steps, steps, 1, batch_size=1, shuffle=True, seed=3)
        return all(first.index(int(y[0])) < place + 8 for place, (_, y) in enumerate(windows))

    def folder():
        for name in "a/1", "a/2", "a/.old/3", "b/4", "b/.5", ".hidden/6":
            os.makedirs(os.path.dirname("photos/" + name), exist_ok=True)
            Image.new("L", (1, 1)).save("photos/" + name + ".png")
        return "photos"

    def flow_names(iterator):
        return iterator.class_indices, iterator.filenames, iterator.classes

    def downloaded(name, **options):
        with tarfile.open("set.tar.gz", "w:gz") as archive:
            archive.add(folder())
        home = tempfile.mkdtemp(dir=".")
        path = keras.utils.get_file(name, pathlib.Path("set.tar.gz").resolve().as_uri(), cache_dir=home, **options)
        return os.path.relpath(path, home), os.path.isdir(path) and sorted(os.listdir(path))

    def deep_png():
        Image.fromarray(np.uint16([[1, 200, 4097, 65535]])).save("deep.png")
        return "deep.png"

    def flowed(**options):
        generator = keras.preprocessing.image.ImageDataGenerator(**options)
        images = np.random.RandomState(0).randint(20, 200, (30, 4, 6, 1)).astype("float32")
        generator.fit(images)
        return next(generator.flow(images, batch_size=2, seed=5)) + 300

    def reviews(**options):
        texts, labels = np.array([list(range(1, 3 + n % 4)) for n in range(12)], object), np.arange(12)
        os.makedirs("datasets", exist_ok=True)
        np.savez("datasets/imdb", x_train=texts[:6], y_train=labels[:6], x_test=texts[6:], y_test=labels[6:])
        load = keras.datasets.imdb.load_data
        # An original would replace the stand-in, which lacks the published hash.
        fetch = mock.patch.object(
            sys.modules[load.__module__], "get_file", lambda *_, **__: "datasets/imdb.npz", create=True
        )
        with fetch, mock.patch.dict(os.environ, KERAS_HOME=os.getcwd()):
            return [(list(map(list, x)), y) for x, y in load(**options)]

    names = dict(globals(), **locals())
    names.update(L=keras.layers, U=keras.utils, P=preprocessing(keras), QUIET={"image_size": (1, 1)}, random=random)

    def in_a_new_folder(expression):
        def case():
            before = os.getcwd()
            with tempfile.TemporaryDirectory() as scratch:
                os.chdir(scratch)
                try:
                    return typed(eval(expression, names))
                finally:
                    os.chdir(before)

        return case

    return {line: in_a_new_folder(line) for line in EXPRESSIONS.strip().splitlines()}


def preprocessing(keras):
    """Keras 3 has these only as part of `tf.keras`."""
    if keras.__name__ == "keras" and keras.__version__.startswith("3"):
        from keras._tf_keras.keras import preprocessing as legacy

        return legacy
    return keras.preprocessing
