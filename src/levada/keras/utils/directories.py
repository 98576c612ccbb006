"""Datasets of the files in a folder, which has a subfolder for each class."""

import os
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from levada import ops
from levada.core import dtypes
from levada.core.tensor import Tensor
from levada.data import Dataset, decoding, files, strings
from levada.data.threads import AUTOTUNE
from levada.keras.dialects import differences
from levada.keras.engine.messages import print_msg
from levada.keras.layers._arguments import choice, data_format_of, per_axis
from levada.keras.utils.images import CHANNELS
from levada.keras.utils.np_utils import to_categorical
from levada.keras.utils.shuffling import reshuffled, seed_or_drawn
from levada.nn import resizing


def class_folders(directory: Any) -> list[str]:
    entries = os.scandir(files.existing(os.fspath(directory)))
    return sorted(entry.name for entry in entries if entry.is_dir())


def files_under(folder: str, suffixes: tuple[str, ...], follow_links: bool) -> list[str]:
    """In Keras's order. The "._" files that macOS leaves beside others, on which Keras fails, are passed over."""
    found = []
    for root, _, names in os.walk(folder, followlinks=follow_links):
        found += [(root, name) for name in names if name.lower().endswith(suffixes) and not name.startswith("._")]
    return [os.path.join(*parts) for parts in sorted(found)]


class _Folder(NamedTuple):
    """The arguments that do not depend on the kind of file."""

    directory: Any
    labels: Any
    label_mode: str | None
    class_names: Sequence[str] | None
    batch_size: int | None
    shuffle: bool
    seed: int | None
    validation_split: float | None
    subset: str | None
    follow_links: bool
    verbose: bool
    format: str

    def _say(self, message: str) -> None:
        if self.verbose:
            print_msg(message)

    def _check(self) -> None:
        choice("format", self.format, ["tf"])
        choice("label_mode", self.label_mode, ("int", "categorical", "binary", None))
        choice("subset", self.subset, ("training", "validation", "both", None))
        if bool(self.validation_split) != bool(self.subset) or not 0 <= (self.validation_split or 0) < 1:
            raise ValueError("`validation_split`, between 0 and 1, and `subset` must be given together.")
        if self.subset and self.shuffle and self.seed is None:
            raise ValueError("With `validation_split` and `shuffle`, give a `seed`, or the subsets would overlap.")

    def _index(self, suffixes: tuple[str, ...]) -> tuple[list[str], Any, list[str] | None]:
        """The paths, their class numbers and the names of the classes."""
        root = os.fspath(self.directory)
        folders = [name for name in class_folders(root) if not name.startswith(".")]
        if self.label_mode is not None and isinstance(self.labels, str):
            choice("labels", self.labels, ["inferred"])
            names = [choice("class_names", name, folders) for name in self.class_names or folders]
            read = names if names == sorted(names) or differences.FILES_FOLLOW_CLASS_NAMES() else sorted(names)
            groups = [files_under(os.path.join(root, name), suffixes, self.follow_links) for name in read]
            numbers = np.array(list(map(names.index, read)), int).repeat(list(map(len, groups)))
            return [path for group in groups for path in group], numbers, names
        if self.class_names:
            raise ValueError("`class_names` can be given only with labels='inferred' and a label_mode.")
        paths = files_under(root, suffixes, self.follow_links)
        if self.label_mode is None or self.labels is None:
            return paths, None, None
        if len(self.labels) != len(paths):
            raise ValueError(f"There are {len(self.labels)} labels, but {len(paths)} files in {root}.")
        return paths, np.array(self.labels), [str(label) for label in np.unique(self.labels)]

    def _targets(self, numbers: np.ndarray, names: Sequence[str]) -> np.ndarray:
        if self.label_mode == "categorical":
            return np.asarray(to_categorical(numbers, len(names), "float32"))
        if self.label_mode == "int":
            return numbers.astype(np.float32 if numbers.dtype.kind == "f" else np.int32)
        if len(names) != 2:
            raise ValueError(f"label_mode='binary' needs 2 classes, but {self.directory} has {names}.")
        return numbers.astype(np.float32)[:, None]

    def datasets(
        self,
        suffixes: tuple[str, ...],
        load: Callable[[Tensor], Tensor],
        batch: Callable[..., Dataset] = Dataset.batch,
    ) -> Any:
        self._check()
        paths, numbers, names = self._index(suffixes)
        self._say(f"Found {len(paths)} files{'' if names is None else f' belonging to {len(names)} classes'}.")
        if not paths:
            raise ValueError(f"There are no {', '.join(suffixes)} files in the folders of {self.directory}.")
        targets = None if names is None else self._targets(numbers, names)
        # A seed splits the files as it does in Keras, so that a model that was trained there is judged fairly here.
        seed = seed_or_drawn(self.seed)
        order = np.random.RandomState(seed).permutation(len(paths)) if self.shuffle else np.arange(len(paths))
        border = len(paths) - int((self.validation_split or 0) * len(paths))

        def part(subset: str | None, shuffle: bool) -> Any:
            rows = order[border:] if subset == "validation" else order[:border]
            if subset:
                self._say(f"Using {len(rows)} files for {subset}.")
            if not len(rows):
                raise ValueError(f"The {len(paths)} files of {self.directory} leave none for {subset}.")
            chosen = [paths[row] for row in rows]
            columns = list(map(os.fsencode, chosen))
            dataset: Any = Dataset.from_tensor_slices(columns if targets is None else (columns, targets[rows]))
            dataset = reshuffled(dataset, self.batch_size, seed) if shuffle else dataset
            dataset = dataset.map(lambda path, *label: (load(path), *label) if label else load(path), AUTOTUNE)
            dataset = (dataset if self.batch_size is None else batch(dataset, self.batch_size)).prefetch(AUTOTUNE)
            dataset.class_names, dataset.file_paths = names, chosen
            return dataset

        if self.subset == "both":
            return [part("training", self.shuffle), part("validation", False)]
        return part(self.subset, self.shuffle)


def _folder(arguments: dict[str, Any]) -> _Folder:
    return _Folder(*map(arguments.__getitem__, _Folder._fields))


def image_dataset_from_directory(
    directory: Any,
    labels: Any = "inferred",
    label_mode: str | None = "int",
    class_names: Sequence[str] | None = None,
    color_mode: str = "rgb",
    batch_size: int | None = 32,
    image_size: Any = (256, 256),
    shuffle: bool = True,
    seed: int | None = None,
    validation_split: float | None = None,
    subset: str | None = None,
    interpolation: str = "bilinear",
    follow_links: bool = False,
    crop_to_aspect_ratio: bool = False,
    pad_to_aspect_ratio: bool = False,
    data_format: str | None = None,
    verbose: bool = True,
    *,
    smart_resize: bool = False,
    format: str = "tf",
) -> Any:
    """A dataset of batches of images and labels, from a folder with a subfolder for each class."""
    channels, size = CHANNELS[choice("color_mode", color_mode, CHANNELS)], per_axis("image_size", image_size, 2)
    method, crop = interpolation.lower(), crop_to_aspect_ratio or smart_resize

    def load(path: Tensor) -> Tensor:
        image = decoding.decode_image(files.read_file(path), channels)
        if pad_to_aspect_ratio and not crop:
            image = resizing.shrunk_to_fit(image, size, method, antialias=False, border=True)
        else:
            image = resizing.resize_to_fit(image, size, method, crop=crop, pad=pad_to_aspect_ratio)
        return ops.move_axis(image, -1, 0) if data_format_of(data_format) == "channels_first" else image

    return _folder(locals()).datasets((".bmp", ".gif", ".jpeg", ".jpg", ".png"), load)


def text_dataset_from_directory(
    directory: Any,
    labels: Any = "inferred",
    label_mode: str | None = "int",
    class_names: Sequence[str] | None = None,
    batch_size: int | None = 32,
    max_length: int | None = None,
    shuffle: bool = True,
    seed: int | None = None,
    validation_split: float | None = None,
    subset: str | None = None,
    follow_links: bool = False,
    verbose: bool = True,
    *,
    format: str = "tf",
) -> Any:
    def read(path: bytes) -> bytes:
        with open(files.existing(os.fsdecode(path)), "rb") as file:
            return file.read(max_length)

    return _folder(locals()).datasets((".txt",), lambda path: strings.combined(read, dtypes.string, path))


def audio_dataset_from_directory(
    directory: Any,
    labels: Any = "inferred",
    label_mode: str | None = "int",
    class_names: Sequence[str] | None = None,
    batch_size: int | None = 32,
    sampling_rate: int | None = None,
    output_sequence_length: int | None = None,
    ragged: bool = False,
    shuffle: bool = True,
    seed: int | None = None,
    validation_split: float | None = None,
    subset: str | None = None,
    follow_links: bool = False,
    verbose: bool = True,
    *,
    format: str = "tf",
) -> Any:
    def load(path: Tensor) -> Tensor:
        sound, rate = decoding.decode_wav(files.read_file(path), samples=output_sequence_length)
        if sampling_rate is not None:
            complaint = "{} has a sampling_rate of {}, and Levada does not resample."
            ops.require(
                rate == sampling_rate, lambda *facts: complaint.format(*map(np.ndarray.item, facts)), path, rate
            )
        return sound

    return _folder(locals()).datasets((".wav",), load, Dataset.ragged_batch if ragged else Dataset.padded_batch)
