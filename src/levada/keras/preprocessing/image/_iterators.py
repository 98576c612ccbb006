"""The batches of an ImageDataGenerator: from arrays, from a folder, or from the files that a table names."""

import os
import threading
import warnings
from collections.abc import Iterable, Sequence as _Sequence
from functools import partial
from typing import Any, Self

import numpy as np

from levada.data import threads
from levada.keras import dialects
from levada.keras.layers._arguments import choice, data_format_of
from levada.keras.utils import Sequence
from levada.keras.utils.directories import class_folders, files_under
from levada.keras.utils.images import CHANNELS, img_to_array, load_img, save_img

_SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".ppm", ".tif", ".tiff")


class Iterator(Sequence):
    """Indexing gives the batches of one epoch, and iterating goes on for ever."""

    def __init__(self, n: int, batch_size: int, shuffle: bool, seed: int | None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.n, self.batch_size, self.shuffle, self.seed = n, batch_size, shuffle, seed
        self.batch_index = self.total_batches_seen = 0
        self.index_array: Any = None
        self.lock = threading.Lock()

    def _get_batches_of_transformed_samples(self, index_array: np.ndarray) -> Any:
        raise NotImplementedError

    def _rows(self, index: int, reorder: bool = False) -> np.ndarray:
        if self.seed is not None:
            np.random.seed(self.seed + self.total_batches_seen)
        self.total_batches_seen += 1
        if reorder or self.index_array is None:
            Iterator.on_epoch_end(self)
        return np.asarray(self.index_array[index * self.batch_size :][: self.batch_size])

    def on_epoch_end(self) -> None:
        self.index_array = np.random.permutation(self.n) if self.shuffle else np.arange(self.n)

    def reset(self) -> None:
        self.batch_index = 0

    def __len__(self) -> int:
        return -(-self.n // self.batch_size)

    def __getitem__(self, index: int) -> Any:
        if not 0 <= index < len(self):
            raise ValueError(f"There is no batch {index} among the {len(self)} that {self.n} images make.")
        return self._get_batches_of_transformed_samples(self._rows(index))

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Any:
        with self.lock:
            rows = self._rows(self.batch_index, reorder=self.batch_index == 0)
            self.batch_index = (self.batch_index + 1) % (len(self) or 1)
        return self._get_batches_of_transformed_samples(rows)

    next = __next__


class _Augmenting(Iterator):
    image_data_generator: Any
    _saving: tuple[Any, str, str]

    def _prepare(self, generator: Any, subset: str | None, data_format: Any, dtype: Any, *saving: Any) -> None:
        self.image_data_generator, self._saving = generator, saving
        self.subset = choice("subset", subset, ("training", "validation", None))
        self.data_format, self.dtype = (
            data_format_of(data_format or generator.data_format),
            dtype or generator.dtype,
        )

    def _part(self, count: int) -> slice:
        """The validation subset comes first."""
        border = int(count * (self.image_data_generator.validation_split or 0))
        return {None: slice(None), "validation": slice(border), "training": slice(border, None)}[self.subset]

    def _augmented(self, images: Iterable[np.ndarray], rows: np.ndarray, shape: _Sequence[int]) -> np.ndarray:
        generator, (folder, prefix, suffix) = self.image_data_generator, self._saving
        batch = np.empty((len(rows), *shape), self.dtype)
        for at, image in enumerate(images):
            batch[at] = generator.standardize(generator.random_transform(image))
        for image, row in zip(batch, rows, strict=True) if folder else ():
            name = f"{prefix}_{row}_{np.random.randint(10**7)}.{suffix}"
            save_img(os.path.join(folder, name), image, self.data_format)
        return batch


class NumpyArrayIterator(_Augmenting):
    """`x` may be a tuple of the images and of further inputs, which pass unchanged."""

    @partial(dialects.with_defaults, name="NumpyArrayIterator")
    def __init__(
        self,
        x: Any,
        y: Any,
        image_data_generator: Any,
        batch_size: int = 32,
        shuffle: bool = False,
        sample_weight: Any = None,
        seed: int | None = None,
        save_to_dir: Any = None,
        save_prefix: str = "",
        save_format: str = "png",
        ignore_class_split: bool = False,
        subset: str | None = None,
        *,
        data_format: str | None = None,
        dtype: Any = None,
    ) -> None:
        self._prepare(image_data_generator, subset, data_format, dtype, save_to_dir, save_prefix, save_format)
        images, others = x if isinstance(x, tuple | list) and np.ndim(x[0]) == 4 else (x, [])
        arrays = [images, y, sample_weight, *(others if isinstance(others, list) else [others])]
        lengths = [len(array) for array in arrays if array is not None]
        if np.ndim(images) != 4 or len(set(lengths)) > 1:
            raise ValueError(
                f"The images, of shape {np.shape(images)}, need 4 axes, and all the same length: {lengths}."
            )
        part = self._part(len(images))
        arrays = [array if array is None else np.asarray(array)[part] for array in arrays]
        self.x, self.y, self.sample_weight, *self.x_misc = arrays
        if subset and y is not None and not ignore_class_split and len(np.unique(self.y)) < len(np.unique(y)):
            raise ValueError(f"The {subset} subset lacks some classes. Shuffle the arrays before they are split.")
        super().__init__(len(self.x), batch_size, shuffle, seed)

    def _get_batches_of_transformed_samples(self, index_array: np.ndarray) -> Any:
        images = self._augmented(self.x[index_array].astype(self.dtype), index_array, self.x.shape[1:])
        inputs = [images, *(other[index_array] for other in self.x_misc)] if self.x_misc else images
        if self.y is None:
            return inputs
        return inputs, *(array[index_array] for array in (self.y, self.sample_weight) if array is not None)


class _FileIterator(_Augmenting):
    filepaths: list[str]
    class_indices: dict[Any, int]
    class_mode: str | None
    labels: Any
    sample_weight: Any = None

    def _loading(self, target_size: Any, color_mode: str, interpolation: str, keep_aspect_ratio: bool) -> None:
        self.target_size, self.color_mode = tuple(target_size), choice("color_mode", color_mode, CHANNELS)
        self.interpolation, self.keep_aspect_ratio = interpolation, keep_aspect_ratio
        channels, first = CHANNELS[color_mode], self.data_format == "channels_first"
        self.image_shape = (channels, *self.target_size) if first else (*self.target_size, channels)

    def _load(self, row: int) -> np.ndarray:
        image = load_img(
            self.filepaths[row],
            color_mode=self.color_mode,
            target_size=self.target_size,
            interpolation=self.interpolation,
            keep_aspect_ratio=self.keep_aspect_ratio,
        )
        return img_to_array(image, self.data_format)

    def _get_batches_of_transformed_samples(self, index_array: np.ndarray) -> Any:
        loaded = threads.mapped(self._load, iter(index_array), threads.core_count())
        images = self._augmented(loaded, index_array, self.image_shape)
        targets: Any
        match self.class_mode:
            case None:
                return images
            case "input":
                targets = images.copy()
            case "raw":
                targets = self.labels[index_array]
            case "multi_output":
                targets = [column[index_array] for column in self.labels]
            case "categorical":
                targets = np.zeros((len(images), len(self.class_indices)), self.dtype)
                for target, row in zip(targets, index_array, strict=True):
                    target[self.labels[row]] = 1
            case _:
                targets = np.array([self.labels[row] for row in index_array], self.dtype)
        return (
            (images, targets) if self.sample_weight is None else (images, targets, self.sample_weight[index_array])
        )


class DirectoryIterator(_FileIterator):
    @partial(dialects.with_defaults, name="DirectoryIterator")
    def __init__(
        self,
        directory: Any,
        image_data_generator: Any,
        target_size: Any = (256, 256),
        color_mode: str = "rgb",
        classes: _Sequence[str] | None = None,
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
        *,
        data_format: str | None = None,
        dtype: Any = None,
    ) -> None:
        self._prepare(image_data_generator, subset, data_format, dtype, save_to_dir, save_prefix, save_format)
        self._loading(target_size, color_mode, interpolation, keep_aspect_ratio)
        self.class_mode = choice("class_mode", class_mode, ("categorical", "binary", "sparse", "input", None))
        self.directory, names = directory, classes or class_folders(directory)
        self.class_indices, self.num_classes = {name: at for at, name in enumerate(names)}, len(names)
        groups = [files_under(os.path.join(directory, name), _SUFFIXES, follow_links) for name in names]
        groups = [group[self._part(len(group))] for group in groups]
        self.filepaths = [path for group in groups for path in group]
        self.filenames = [os.path.relpath(path, directory) for path in self.filepaths]
        self.classes = self.labels = np.arange(len(names), dtype=np.int32).repeat(list(map(len, groups)))
        self.samples = len(self.filepaths)
        print(f"Found {self.samples} images belonging to {self.num_classes} classes.")
        super().__init__(self.samples, batch_size, shuffle, seed)


class DataFrameIterator(_FileIterator):
    @partial(dialects.with_defaults, name="DataFrameIterator")
    def __init__(
        self,
        dataframe: Any,
        directory: Any,
        image_data_generator: Any,
        x_col: str = "filename",
        y_col: Any = "class",
        weight_col: str | None = None,
        target_size: Any = (256, 256),
        color_mode: str = "rgb",
        classes: _Sequence[str] | None = None,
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
        *,
        data_format: str | None = None,
        dtype: Any = None,
    ) -> None:
        self._prepare(image_data_generator, subset, data_format, dtype, save_to_dir, save_prefix, save_format)
        self._loading(target_size, color_mode, interpolation, keep_aspect_ratio)
        classifying = ("binary", "categorical", "sparse")
        self.class_mode = choice("class_mode", class_mode, (*classifying, "input", "multi_output", "raw", None))
        self.directory = directory or ""
        table = self._with_files(dataframe, x_col) if validate_filenames else dataframe
        table = self._with_classes(table, y_col, classes) if class_mode in classifying else table
        table = table.iloc[self._part(len(table))]
        if class_mode in classifying:
            self.classes = self.labels = list(map(self._numbers, table[y_col]))
        elif class_mode == "multi_output":
            self.labels = [np.array(table[column].tolist()) for column in y_col]
        elif class_mode == "raw":
            self.labels = table[y_col].to_numpy()
        self.sample_weight = table[weight_col].to_numpy() if weight_col else None
        self.filenames, self.samples = table[x_col].tolist(), len(table)
        self.filepaths = [os.path.join(self.directory, name) for name in self.filenames]
        kinds = f" belonging to {len(self.class_indices)} classes" if class_mode in classifying else ""
        print(f"Found {self.samples} {'' if validate_filenames else 'non-'}validated image filenames{kinds}.")
        super().__init__(self.samples, batch_size, shuffle, seed)

    def _with_files(self, table: Any, column: str) -> Any:
        paths = [os.path.join(self.directory, name) for name in table[column]]
        valid = np.array([path.lower().endswith(_SUFFIXES) and os.path.isfile(path) for path in paths], bool)
        if not valid.all():
            first = paths[valid.argmin()]
            warnings.warn(f"{(~valid).sum()} rows name no image and are left out, such as {first}.", stacklevel=4)
        return table[valid]

    def _with_classes(self, table: Any, column: str, classes: _Sequence[str] | None) -> Any:
        labels = [label if isinstance(label, list | tuple) else [label] for label in table[column]]
        names = dict.fromkeys(classes or sorted({name for row in labels for name in row}))
        if self.class_mode == "binary" and len(names) != 2:
            raise ValueError(f"class_mode='binary' needs 2 classes, but column {column!r} has {len(names)}.")
        self.class_indices = {name: at for at, name in enumerate(names)}
        return table[[not names.keys().isdisjoint(row) for row in labels]]

    def _numbers(self, label: Any) -> Any:
        if isinstance(label, list | tuple):
            return [self.class_indices[name] for name in label if name in self.class_indices]
        return self.class_indices[label]
