"""Preparing images for the published networks, and naming what they predict."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from levada import keras, ops
from levada.core.tensor import Operand
from levada.keras.layers._arguments import choice, data_format_of

# For each mode, what is subtracted from pixels in [0, 255], and what they are then divided by.
_MODES: dict[str, tuple[Any, Any]] = {
    "caffe": ([103.939, 116.779, 123.68], 1),
    "tf": (127.5, 127.5),
    "torch": (255 * np.array([0.485, 0.456, 0.406]), 255 * np.array([0.229, 0.224, 0.225])),
}


def preprocess_input(x: Any, data_format: str | None = None, mode: str = "caffe") -> Any:
    """RGB images as a network was trained to see them. As in Keras, an array of floats is changed in place."""
    mean, deviation = _MODES[choice("mode", mode, _MODES)]
    images = keras.ops.convert_to_tensor(x)
    images = images if images.dtype.is_floating else ops.cast(images, keras.backend.floatx())
    axis = -1 if data_format_of(data_format) == "channels_last" else -3
    if mode == "caffe":
        images = ops.reverse(images, axis)
    mean, deviation = (np.reshape(value, [-1, *[1] * (-1 - axis)]) for value in (mean, deviation))
    result = (images - mean) / deviation
    if isinstance(x, Operand):
        return result
    if not isinstance(x, np.ndarray) or x.dtype.kind != "f" or not x.flags.writeable:
        return np.array(result)
    view = np.flip(x, axis) if mode == "caffe" else x
    view[...] = result
    return view


def decode_predictions(preds: Any, top: int = 5) -> list[list[tuple[str, str, float]]]:
    """For each row of scores, the WordNet id, name and score of its `top` classes."""
    scores = np.asarray(preds)
    if scores.ndim != 2 or scores.shape[1] != 1000:
        raise ValueError(f"decode_predictions takes scores of shape (samples, 1000), not {scores.shape}.")
    path = keras.utils.get_file(
        "imagenet_class_index.json",
        "https://storage.googleapis.com/download.tensorflow.org/data/imagenet_class_index.json",
        cache_subdir="models",
        file_hash="c2c37ea517e94d9795004a39431a14cb",
    )
    classes = json.loads(Path(path).read_bytes())
    return [[(*classes[str(i)], row[i]) for i in np.argsort(-row, kind="stable")[:top]] for row in scores]
