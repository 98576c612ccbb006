"""Cases that read Keras's cache, from small files made here. The originals would fetch the real ones instead."""

import json
import os
import pickle
import shutil
from pathlib import Path
from unittest import mock

import numpy as np
from kit import pixels, text_file
from tensorflow import keras

from levada.cli.demo import SAMPLE


def _cached(name):
    path = Path(os.environ["KERAS_HOME"], "datasets", name)
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def digits_and_clothes():
    np.savez(_cached("mnist.npz"), x_train=pixels, y_train=[1], x_test=pixels + 1, y_test=[2])
    assert np.array_equal(keras.datasets.mnist.load_data()[1][0], pixels + 1)
    shutil.copytree(SAMPLE, _cached("fashion-mnist"))
    assert keras.datasets.fashion_mnist.load_data()[0][0].shape == (6000, 28, 28)


def photographs():
    batch = pickle.dumps(
        {"data": np.arange(3, dtype="uint8").repeat(1024)[None], "labels": [4], "fine_labels": [40]}
    )
    for name in "test_batch", *(f"data_batch_{number}" for number in range(1, 6)):
        _cached(f"cifar-10-batches-py/{name}").write_bytes(batch)
    for name in "train", "test":
        _cached(f"cifar-100-python/{name}").write_bytes(batch)
    assert keras.datasets.cifar10.load_data()[0][0][4, 31, 31].tolist() == [0, 1, 2]
    assert keras.datasets.cifar100.load_data()[1][1].tolist() == [[40]]


def texts_and_houses():
    texts, labels = np.fromiter([[1, 9]] * 4, object), np.ones(4, int)
    np.savez(_cached("imdb.npz"), x_train=texts, y_train=labels, x_test=texts, y_test=labels)
    np.savez(_cached("reuters.npz"), x=texts, y=labels)
    np.savez(_cached("houses.npz"), x=np.eye(4), y=np.arange(4))
    _cached("imdb_word_index.json").write_text('{"the": 1}')
    assert keras.datasets.imdb.load_data(num_words=5)[0][0][0] == [1, 4, 2]
    assert keras.datasets.imdb.get_word_index() == {"the": 1}
    assert keras.datasets.reuters.load_data(num_words=5, test_split=0.25)[1][0].tolist() == [[1, 4, 2]]
    houses = keras.datasets.boston_housing.load_data(path="houses.npz", test_split=0.5, seed=1)
    assert houses[1][1].tolist() == np.random.RandomState(1).permutation(4)[2:].tolist()


def archives():
    text_file("packed/a.txt", "a")
    origin = Path(shutil.make_archive("cache/kept/packed", "gztar", base_dir="packed")).absolute().as_uri()
    path = keras.utils.get_file(
        fname="packed.tar.gz", origin=origin, extract=True, untar=False, archive_format="tar", cache_dir="cache",
        cache_subdir="kept", hash_algorithm="md5",
    )  # fmt: skip
    assert Path(path).with_name("packed").joinpath("a.txt").read_text() == "a"
    shutil.copy("cache/kept/packed.tar.gz", _cached("packed.tar.gz"))
    holder = keras.utils.data_utils.get_file("packed", origin=origin, untar=True)
    assert Path(holder, "packed", "a.txt").read_text() == "a"


def class_names():
    index = text_file("index.json", json.dumps({number: [f"n{number}", "thing"] for number in range(1000)}))
    with mock.patch.object(keras.utils, "get_file", return_value=index):
        assert keras.applications.xception.decode_predictions(np.eye(1000)[7:8], top=1) == [[("n7", "thing", 1)]]
