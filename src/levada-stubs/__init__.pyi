# Written by `make stubs`. Do not edit.
"""Levada: a deep learning framework that compiles the whole training step to machine code.

Import a front end to use it: `from levada import tf`, `keras`, `caffe` or `mx`."""
from levada import caffe as caffe
from levada import keras as keras
from levada import mx as mx
from levada import tf as tf
from levada.deploy.model import Model as Model
from levada.deploy.model import Model as _Model
from levada.extend.defining import custom_op as custom_op
from typing import Any as _Any
__version__: str
def export(model, path, to=None, *, weights=..., inputs=..., outputs=..., signature=..., labels=..., shapes=..., feeds=..., custom_objects=..., batch=..., name=..., target=..., vectors=..., train=..., loss=..., optimizer=..., learning_rate=...) -> None:
    """Write a model, a function, or any file that `load` opens, as "onnx", as a "c" library or as "wasm".

    A path that ends in .onnx needs no `to`. The options are those of `levada export`, and those of `load`. For a
    function or a block, `inputs` are examples or TensorSpecs."""
def install(tf=None, keras=None) -> None:
    """From now on `tensorflow`, `keras`, `caffe` and `mxnet` resolve to Levada, as under `levada run`.

    `tf` is TensorFlow's version. `keras` is Keras's dialect: 1, 2, 3, "tf1", "tf2", or a release such as "2.2".
    Without them, the calling script is read for them, or the notebook as last saved."""
def load(path, *, weights=..., inputs=..., outputs=..., signature=..., labels=..., shapes=..., feeds=..., custom_objects=..., training=...) -> _Model:
    """Open a model of any format: Keras's, TensorFlow's, Caffe's, Gluon's or ONNX. No code in the file is run.

    The options are `weights`, `inputs`, `outputs`, `signature`, `labels`, `shapes`, `feeds`, `custom_objects` and
    `training`. One that does not apply to the format is an error."""
def profile() -> _Any:
    """Time every kernel and host op in a `with` block. Print what it gives, or call its `save_trace(path)`."""
