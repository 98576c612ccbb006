"""Levada: a deep learning framework that compiles the whole training step to machine code.

Import a front end to use it: `from levada import tf`, `keras`, `caffe` or `mx`.
"""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

from levada.core import lazy

if TYPE_CHECKING:
    from levada.deploy.model import Model as Model
    from levada.extend.defining import custom_op as custom_op
    from levada.runtime.profiling import Profile

__version__ = "0.1.0"
__all__ = ["Model", "__version__", "custom_op", "export", "install", "load", "profile"]

lazy.attach(__name__)


class _ModelOptions(TypedDict, total=False):
    weights: str | os.PathLike[str] | None
    inputs: Any
    outputs: str | Sequence[str] | None
    signature: str | None
    labels: str | os.PathLike[str] | Sequence[str] | None
    feeds: Mapping[str, Any] | None
    custom_objects: Mapping[str, Any] | None


class _LoadOptions(_ModelOptions, total=False):
    shapes: Mapping[str, Sequence[int]] | None
    training: bool


class _ExportOptions(_ModelOptions, total=False):
    shapes: Mapping[str, Sequence[int | str]] | None
    batch: int | None
    bounds: Mapping[str, int | tuple[int, int]] | None
    name: str | None
    target: str | None
    vectors: str | None
    train: bool
    loss: Any
    optimizer: Any
    learning_rate: float | None


def install(tf: int | None = None, keras: int | str | None = None) -> None:
    """From now on `tensorflow`, `keras`, `caffe` and `mxnet` resolve to Levada, as under `levada run`.

    `tf` is TensorFlow's version. `keras` is Keras's dialect: 1, 2, 3, "tf1", "tf2", or a release such as "2.2".
    Without them, the calling script is read for them, or the notebook as last saved.
    """
    import sys
    from pathlib import Path

    from levada.interop import installing

    caller = sys._getframe(1).f_globals
    files = (Path(caller[name]) for name in ("__file__", "__session__", "__vsc_ipynb_file__") if caller.get(name))
    installing.install(next(filter(Path.is_file, files), None), tf, None if keras is None else str(keras))


def load(path: str | os.PathLike[str], **options: Unpack[_LoadOptions]) -> Model:
    """Open a model of any format: Keras's, TensorFlow's, Caffe's, Gluon's or ONNX. No code in the file is run.

    The options are `weights`, `inputs`, `outputs`, `signature`, `labels`, `shapes`, `feeds`, `custom_objects` and
    `training`. One that does not apply to the format is an error.
    """
    from levada.interop import loading

    return loading.load(path, **options)


def export(
    model: Any, path: str | os.PathLike[str], to: str | None = None, **options: Unpack[_ExportOptions]
) -> None:
    """Write a model, a function, or any file that `load` opens, as "onnx", as a "c" library or as "wasm".

    A path that ends in .onnx needs no `to`. The options are those of `levada export`, and those of `load`. For a
    function or a block, `inputs` are examples or TensorSpecs.
    """
    from levada.interop import exporting

    exporting.export(model, path, to, **options)


def profile() -> AbstractContextManager[Profile]:
    """Time every kernel and host op in a `with` block. Print what it gives, or call its `save_trace(path)`."""
    from levada.runtime import profiling

    return profiling.profile()
