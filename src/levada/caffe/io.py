"""Arrays to and from Caffe's messages, and the preparation of images, which are (height, width, channels)."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from levada.caffe import resampling
from levada.caffe.proto import caffe_pb2 as caffe_pb2
from levada.formats import images
from levada.formats.caffe import database, weights
from levada.formats.caffe.schema import messages
from levada.formats.caffe.weights import File


def blobproto_to_array(blob: Any, return_diff: bool = False) -> np.ndarray:
    array = weights.decode_blob(blob.SerializeToString(), "The blob", "diff" if return_diff else "data")
    return array.astype(np.float64)


def array_to_blobproto(arr: np.ndarray, diff: np.ndarray | None = None) -> Any:
    return messages.BlobProto.FromString(weights.encode_blob(arr, diff))


def arraylist_to_blobprotovector_str(arraylist: Iterable[np.ndarray]) -> bytes:
    return bytes(messages.BlobProtoVector(blobs=map(array_to_blobproto, arraylist)).SerializeToString())


def blobprotovector_str_to_arraylist(str: bytes) -> list[np.ndarray]:
    return [blobproto_to_array(blob) for blob in messages.BlobProtoVector.FromString(str).blobs]


def array_to_datum(arr: np.ndarray, label: int | None = None) -> Any:
    return database.datum_of(arr, label)


def datum_to_array(datum: Any) -> np.ndarray:
    return database.pixels_of(datum).astype(np.uint8 if datum.data else np.float64)


def load_image(filename: File, color: bool = True) -> np.ndarray:
    """RGB, or one channel of luminance, in [0, 1]."""
    with images.opened(filename, str(filename)) as image:
        if image.mode.startswith("I"):
            pixels = np.asarray(image, np.float32)[..., None].repeat(3, -1) / 65535
        else:
            pixels = np.asarray(images.converted(image, "RGB"), np.float32) / 255
    return pixels if color else pixels @ np.array([[0.2125], [0.7154], [0.0721]], np.float32)


def resize_image(im: np.ndarray, new_dims: Sequence[int], interp_order: int = 1) -> np.ndarray:
    return resampling.resize(np.asarray(im, np.float32), int(new_dims[0]), int(new_dims[1]), interp_order)


def oversample(images: Sequence[np.ndarray], crop_dims: Sequence[int]) -> np.ndarray:
    """Ten crops of each image: its corners and its centre, and then their mirror images."""
    height, width = crop_dims
    down, across = images[0].shape[0] - height, images[0].shape[1] - width
    corners = [(0, 0), (0, across), (down, 0), (down, across), (down // 2, across // 2)]
    crops = np.array([[image[y : y + height, x : x + width] for y, x in corners] for image in images], np.float32)
    return np.concatenate([crops, crops[:, :, :, ::-1]], 1).reshape(-1, *crops.shape[2:])


class Transformer:
    """Turns images into a net's inputs, and back. `inputs` has the shape of each input blob."""

    def __init__(self, inputs: Mapping[str, Sequence[int]]) -> None:
        self.inputs = inputs
        self.transpose: dict[str, Sequence[int]] = {}
        self.channel_swap: dict[str, Sequence[int]] = {}
        self.raw_scale: dict[str, float] = {}
        self.mean: dict[str, np.ndarray] = {}
        self.input_scale: dict[str, float] = {}

    def _shape(self, in_: str) -> tuple[int, ...]:
        if in_ not in self.inputs:
            raise ValueError(f'"{in_}" is not among the inputs, {list(self.inputs)}.')
        return tuple(self.inputs[in_])

    def preprocess(self, in_: str, data: np.ndarray) -> np.ndarray:
        """Resize, transpose, swap the channels, scale, subtract the mean, and scale again."""
        size, x = self._shape(in_)[2:], np.asarray(data, np.float32)
        if x.shape[:2] != size:
            x = resize_image(x, size)
        x = x.transpose(self.transpose.get(in_, range(x.ndim)))[list(self.channel_swap.get(in_, ())) or ...]
        centred = x * self.raw_scale.get(in_, 1) - self.mean.get(in_, 0)
        return (centred * self.input_scale.get(in_, 1)).astype(np.float32)

    def deprocess(self, in_: str, data: np.ndarray) -> np.ndarray:
        """The inverse of `preprocess`, but for the resizing."""
        x = np.reshape(data, np.shape(data)[1 - len(self._shape(in_)) :])
        x = (x / self.input_scale.get(in_, 1) + self.mean.get(in_, 0)) / self.raw_scale.get(in_, 1)
        x = x[np.argsort(self.channel_swap.get(in_, range(len(x))))]
        return x.transpose(np.argsort(self.transpose.get(in_, range(x.ndim)))).astype(np.float32)

    def set_transpose(self, in_: str, order: Sequence[int]) -> None:
        if len(order) != len(self._shape(in_)) - 1:
            raise ValueError(f"The order {order} must have an item for each axis of {self._shape(in_)[1:]}.")
        self.transpose[in_] = order

    def set_channel_swap(self, in_: str, order: Sequence[int]) -> None:
        if len(order) != self._shape(in_)[1]:
            raise ValueError(f"The order {order} must have an item for each of {self._shape(in_)[1]} channels.")
        self.channel_swap[in_] = order

    def set_raw_scale(self, in_: str, scale: float) -> None:
        self._shape(in_)
        self.raw_scale[in_] = scale

    def set_input_scale(self, in_: str, scale: float) -> None:
        self._shape(in_)
        self.input_scale[in_] = scale

    def set_mean(self, in_: str, mean: np.ndarray) -> None:
        """One value for each channel, or an image with its channels first, which is resized if need be."""
        shape, mean = self._shape(in_)[1:], np.asarray(mean)
        image = mean.reshape(-1, 1, 1) if mean.ndim == 1 else mean[None] if mean.ndim == 2 else mean
        if image.ndim != 3 or len(image) != shape[0]:
            raise ValueError(f"A mean of shape {mean.shape} does not fit inputs of shape {shape}.")
        if mean.ndim > 1 and image.shape != shape:
            image = resize_image(image.transpose(1, 2, 0), shape[1:]).transpose(2, 0, 1)
        self.mean[in_] = image
