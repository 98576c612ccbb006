"""ImageDataGenerator. It draws from NumPy's global generator in Keras's order, so a seed gives Keras's images."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from levada.keras import dialects
from levada.keras.dialects import differences
from levada.keras.engine.settings import settings
from levada.keras.layers._arguments import data_format_of
from levada.keras.preprocessing.image import _transforms
from levada.keras.preprocessing.image._iterators import DataFrameIterator, DirectoryIterator, NumpyArrayIterator

_EPSILON = 1e-6


def _within(limit: float) -> float:
    return np.random.uniform(-limit, limit) if limit else 0


def _shift(spread: Any, size: int) -> float:
    """A float is a limit, and an integer or a list is what to choose from. Below 1, either is a share of `size`."""
    if isinstance(spread, float | np.floating) or not np.any(spread):
        shift = _within(spread)
    else:
        shift = np.random.choice(spread) * np.random.choice([-1, 1])
    return shift * size if np.max(spread) < 1 else shift


def _given(arguments: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in arguments.items() if name != "self"}


@dataclass(eq=False, repr=False)
class ImageDataGenerator:
    """Makes batches of images that are normalized and changed at random."""

    featurewise_center: bool = False
    samplewise_center: bool = False
    featurewise_std_normalization: bool = False
    samplewise_std_normalization: bool = False
    zca_whitening: bool = False
    zca_epsilon: float = 1e-6
    rotation_range: float = 0
    width_shift_range: Any = 0.0
    height_shift_range: Any = 0.0
    brightness_range: Any = None
    shear_range: float = 0.0
    zoom_range: Any = 0.0
    channel_shift_range: float = 0.0
    fill_mode: str = "nearest"
    cval: float = 0.0
    horizontal_flip: bool = False
    vertical_flip: bool = False
    rescale: float | None = None
    preprocessing_function: Callable[[np.ndarray], np.ndarray] | None = None
    data_format: Any = None
    validation_split: float = 0.0
    interpolation_order: int = 1
    dtype: Any = None

    def __post_init__(self) -> None:
        self._dialect = dialects.current()
        self.data_format, self.dtype = data_format_of(self.data_format), self.dtype or settings.floatx
        self.row_axis, self.col_axis, self.channel_axis = (
            (1, 2, 3) if self.data_format == "channels_last" else (2, 3, 1)
        )
        if np.ndim(self.zoom_range) == 0:
            self.zoom_range = [1 - self.zoom_range, 1 + self.zoom_range]
        for name in ("zoom_range", "brightness_range"):
            if (bounds := getattr(self, name)) is not None and np.shape(bounds) != (2,):
                raise ValueError(f"`{name}` must be a pair of numbers, not {bounds!r}.")
        if not 0 <= (self.validation_split or 0) < 1:
            raise ValueError(f"`validation_split` must be between 0 and 1, not {self.validation_split}.")
        self.featurewise_center |= self.zca_whitening or self.featurewise_std_normalization
        self.featurewise_std_normalization &= not self.zca_whitening
        self.samplewise_center |= self.samplewise_std_normalization
        self.mean: Any = None
        self.std: Any = None
        self.zca_whitening_matrix: Any = None

    @dialects.with_defaults
    def flow(
        self,
        x: Any,
        y: Any = None,
        batch_size: int = 32,
        shuffle: bool = True,
        sample_weight: Any = None,
        seed: int | None = None,
        save_to_dir: Any = None,
        save_prefix: str = "",
        save_format: str = "png",
        ignore_class_split: bool = False,
        subset: str | None = None,
    ) -> NumpyArrayIterator:
        return NumpyArrayIterator(image_data_generator=self, **_given(locals()))

    def flow_from_directory(
        self,
        directory: Any,
        target_size: Any = (256, 256),
        color_mode: str = "rgb",
        classes: Sequence[str] | None = None,
        class_mode: str | None = "categorical",
        batch_size: int = 32,
        shuffle: bool = True,
        seed: int | None = None,
        save_to_dir: Any = None,
        save_prefix: str = "",
        save_format: str = "png",
        follow_links: bool = False,
        subset: str | None = None,
        interpolation: str = "nearest",
        keep_aspect_ratio: bool = False,
    ) -> DirectoryIterator:
        return DirectoryIterator(image_data_generator=self, **_given(locals()))

    def flow_from_dataframe(
        self,
        dataframe: Any,
        directory: Any = None,
        x_col: str = "filename",
        y_col: Any = "class",
        weight_col: str | None = None,
        target_size: Any = (256, 256),
        color_mode: str = "rgb",
        classes: Sequence[str] | None = None,
        class_mode: str | None = "categorical",
        batch_size: int = 32,
        shuffle: bool = True,
        seed: int | None = None,
        save_to_dir: Any = None,
        save_prefix: str = "",
        save_format: str = "png",
        subset: str | None = None,
        interpolation: str = "nearest",
        validate_filenames: bool = True,
        keep_aspect_ratio: bool = False,
    ) -> DataFrameIterator:
        return DataFrameIterator(image_data_generator=self, **_given(locals()))

    def standardize(self, x: np.ndarray) -> np.ndarray:
        """As in Keras, this changes `x` itself."""
        if self.preprocessing_function:
            x = np.asarray(self.preprocessing_function(x))
        if self.rescale:
            x *= self.rescale
        if self.samplewise_center:
            x -= x.mean()
        if self.samplewise_std_normalization:
            x /= x.std() + _EPSILON
        if self.featurewise_center and self.mean is None:
            warnings.warn("This ImageDataGenerator needs statistics of the data: call its `fit`.", stacklevel=2)
        elif self.featurewise_center:
            x -= self.mean
        if self.featurewise_std_normalization and self.std is not None:
            x /= self.std + _EPSILON
        if self.zca_whitening_matrix is not None:
            x = (x.reshape(-1, len(self.zca_whitening_matrix)) @ self.zca_whitening_matrix).reshape(x.shape)
        return x

    def get_random_transform(self, img_shape: Any, seed: int | None = None) -> dict[str, Any]:
        if seed is not None:
            np.random.seed(seed)
        drawn: dict[str, Any] = {
            "theta": _within(self.rotation_range),
            "tx": _shift(self.height_shift_range, img_shape[self.row_axis - 1]),
            "ty": _shift(self.width_shift_range, img_shape[self.col_axis - 1]),
            "shear": _within(self.shear_range),
        }
        low, high = self.zoom_range
        drawn["zx"], drawn["zy"] = (1, 1) if low == high == 1 else np.random.uniform(low, high, 2)
        return drawn | {
            "flip_horizontal": np.random.random() < 0.5 and self.horizontal_flip,
            "flip_vertical": np.random.random() < 0.5 and self.vertical_flip,
            "channel_shift_intensity": _within(self.channel_shift_range) or None,
            "brightness": None if self.brightness_range is None else np.random.uniform(*self.brightness_range),
        }

    def apply_transform(self, x: np.ndarray, transform_parameters: Mapping[str, Any]) -> np.ndarray:
        drawn, rows, columns = transform_parameters, self.row_axis - 1, self.col_axis - 1
        with dialects.speaking(self._dialect):
            x = _transforms.apply_affine_transform(
                x,
                **{name: drawn[name] for name in drawn.keys() & {"theta", "tx", "ty", "shear", "zx", "zy"}},
                row_axis=rows,
                col_axis=columns,
                channel_axis=self.channel_axis - 1,
                fill_mode=self.fill_mode,
                cval=self.cval,
                order=self.interpolation_order,
            )
        if (intensity := drawn.get("channel_shift_intensity")) is not None:
            x = _transforms.apply_channel_shift(x, intensity)
        x = np.flip(x, columns) if drawn.get("flip_horizontal") else x
        x = np.flip(x, rows) if drawn.get("flip_vertical") else x
        if drawn.get("brightness") is None:
            return x
        stretches = differences.BRIGHTNESS_STRETCHES_IMAGES(self._dialect)
        return _transforms.apply_brightness_shift(x, drawn["brightness"], stretches)

    def random_transform(self, x: np.ndarray, seed: int | None = None) -> np.ndarray:
        return self.apply_transform(x, self.get_random_transform(x.shape, seed))

    def fit(self, x: Any, augment: bool = False, rounds: int = 1, seed: int | None = None) -> None:
        """Learn what the featurewise options and whitening need."""
        if np.ndim(x) != 4:
            raise ValueError(f"`fit` takes a batch of images, with 4 axes, but got shape {np.shape(x)}.")
        if seed is not None:
            np.random.seed(seed)
        if not self.featurewise_center:
            return
        images = np.asarray(x, self.dtype) * (self.rescale or 1)
        if augment:
            images = np.array([self.random_transform(image) for _ in range(rounds) for image in images])
        axes = (0, self.row_axis, self.col_axis)
        self.mean = images.mean(axes, np.float64, keepdims=True)[0].astype(self.dtype)
        images -= self.mean
        if self.featurewise_std_normalization:
            self.std = images.std(axes, np.float64, keepdims=True)[0].astype(self.dtype)
        if self.zca_whitening:
            self.zca_whitening_matrix = self._whitening(images.reshape(len(images), -1))

    def _whitening(self, rows: np.ndarray) -> np.ndarray:
        if differences.WHITENING_PADS_VARIANCES(self._dialect):
            directions, variances, _ = np.linalg.svd(rows.T @ rows / len(rows))
            return directions / np.sqrt(variances + self.zca_epsilon) @ directions.T
        _, spreads, directions = np.linalg.svd(rows, full_matrices=False)
        return directions.T * (len(rows) ** 0.5 / (spreads + self.zca_epsilon)) @ directions

    @property
    def principal_components(self) -> Any:
        """Keras 2's name for the whitening matrix."""
        return self.zca_whitening_matrix
