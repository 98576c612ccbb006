"""What each page takes for granted. A function of its name writes its files, and returns its Python names."""

import re
import shutil
from pathlib import Path

import numpy as np
from PIL import Image

import levada
from levada import keras, tf
from levada.cli.demo import SAMPLE
from tests.docs.blocks import ROOT

_RANDOM = np.random.default_rng(0)


def _write(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text, "utf-8")


def _numbers(*shape):
    return _RANDOM.random(shape, "float32")


def _photos(*folders):
    for folder in folders:
        Path(folder).mkdir(parents=True)
        Image.fromarray(_RANDOM.integers(256, size=(12, 12, 3), dtype="uint8")).save(f"{folder}/1.jpg")


def _dense(inputs=2, outputs=1, activation=None, input_name="x", name="model"):
    layers = [keras.Input((inputs,), name=input_name), keras.layers.Dense(outputs, activation, name="y")]
    model = keras.Sequential(layers, name=name)
    model.compile("sgd", "mse")
    return model


def _classifier():
    layers = [keras.layers.GlobalAveragePooling2D(), keras.layers.Dense(2, "softmax")]
    return keras.Sequential([keras.Input((8, 8, 3), name="image"), *layers])


def _caffe_example():
    """The repository's example, with LeNet cut down so that its 750 steps take no time."""
    shutil.copytree(ROOT / "examples/caffe", "examples/caffe", ignore=shutil.ignore_patterns("snapshots"))
    shutil.copytree(SAMPLE, "src/levada/cli/fashion_mnist")
    net = Path("examples/caffe/lenet.prototxt")
    net.write_text(re.sub(r"(batch_size|num_output): (?!10 )\d+", r"\1: 2", net.read_text("utf-8")), "utf-8")


def _lenet(definition, weights, pool="pool2"):
    """Caffe's LeNet for deployment, with random weights, and a digit for it."""
    from levada import caffe
    from levada.caffe import layers

    net = caffe.NetSpec()
    net.data = layers.Input(shape={"dim": [1, 1, 28, 28]})
    net.conv1 = layers.Convolution(net.data, num_output=20, kernel_size=5)
    net.pool1 = layers.Pooling(net.conv1, kernel_size=2, stride=2)
    net.conv2 = layers.Convolution(net.pool1, num_output=50, kernel_size=5)
    net[pool] = layers.Pooling(net.conv2, kernel_size=2, stride=2)
    net.ip1 = layers.InnerProduct(net[pool], num_output=500)
    net.ip2 = layers.InnerProduct(net.ip1, num_output=10)
    net.prob = layers.Softmax(net.ip2)
    _write(definition, f'name: "LeNet"\n{net.to_proto()}')
    caffe.Net(definition, caffe.TEST).save(weights)
    Image.new("L", (28, 28)).save("digit.png")


def readme():
    """The packaged sample stands in Keras's cache for all of Fashion-MNIST."""
    shutil.copytree(SAMPLE, "datasets/fashion-mnist")


tutorial = readme


def contributing():
    from dataclasses import dataclass
    from typing import Any

    from levada import ops
    from levada.core.composite import Composite
    from levada.core.graph import Graph, Node
    from levada.core.rewriting import rewrite
    from levada.keras.layers._base import BuiltinLayer
    from levada.nn import normalization
    from tests.ops import cases

    named = [dataclass, Composite, Graph, Node, rewrite, BuiltinLayer, Any, tf.Tensor]
    return vars(ops) | vars(cases) | {x.__name__: x for x in named} | {"normalization": normalization}


def migrating():
    return {"tf": tf}


def tensorflow1():
    _write("train.py", "import tensorflow as tf\n" + "\n" * 29 + "tf.Session()\n")
    levada.install(tf=1)


def caffe():
    from levada import caffe

    _caffe_example()
    _photos("photos/cats")
    _write("train.txt", "cats/1.jpg 0\n")
    _lenet("deploy.prototxt", "trained.caffemodel", pool="pool5")
    return {"caffe": caffe, "images": _numbers(1, 1, 28, 28)}


def commands():
    _write("old/train.py", "import tensorflow as tf\n\n\nprint 'old'\n\n\n\n\ntf.lite.TFLiteConverter\n")
    cells = ", ".join(f'{{"cell_type": "code", "source": "{source}"}}' for source in ("", "", "xrange(3)"))
    _write("old/plots.ipynb", f'{{"cells": [{cells}]}}')
    return {"levada": levada, "model": _dense(), "x": _numbers(8, 2), "y": _numbers(8, 1)}


def data():
    _photos("photos/cats", "photos/dogs")
    _write("sales.csv", "price,sold\n2.5,1\n")
    return {"keras": keras, "tf": tf, "x": _numbers(8, 2), "y": _numbers(8, 1)}


def saving():
    class Scale(keras.Layer):
        def call(self, inputs):
            return inputs * 3

    own = [
        Scale(),
        keras.layers.Lambda(lambda x: x * 2, name="double"),
        keras.layers.Dense(1, lambda x: x + 1, name="dense"),
    ]
    saved = keras.Sequential([keras.Input((2,)), *own])
    saved.compile("sgd", "mse")
    saved.save("model.keras")
    model = _dense(input_name="image")
    names = {"x": _numbers(8, 2), "y": _numbers(8, 1), "optimizer": model.optimizer}
    return {"keras": keras, "tf": tf, "model": model, "Scale": Scale, **names}


def distributed():
    return {"keras": keras, "tf": tf, "build_and_compile": _dense, "x": _numbers(8, 2), "y": _numbers(8, 1)}


def models():
    _classifier().save("classifier.keras")
    _photos("photos")
    _write("classes.txt", "cat\ndog\n")
    _lenet("lenet_deploy.prototxt", "lenet.caffemodel")
    _dense().save("prices.keras")
    _write("houses.csv", "rooms,area\n3,80\n")
    levada.export(_dense(), "resnet.onnx")
    return {"levada": levada, "images": _numbers(2, 8, 8, 3)}


def deploy():
    _dense(4, 3, "softmax", name="iris").save("iris.keras")
    _numbers(32, 4 + 3).tofile("batches.bin")
    _numbers(32, 4).tofile("inputs.bin")


def onnx():
    (model := _dense(2, 2, input_name="images")).save("model.keras")
    levada.export(model, "net.onnx")
    shutil.copy("net.onnx", "resnet50.onnx")
    return {"images": _numbers(4, 2), "batches": [(_numbers(4, 2), np.array([0, 1, 1, 0]))]}


def serving():
    _dense().save("pets.keras")


def matlab():
    _caffe_example()
    shutil.copy("examples/caffe/solver.prototxt", ".")
    _lenet("deploy.prototxt", "lenet.caffemodel")
