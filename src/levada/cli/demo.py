"""`levada demo`."""

from __future__ import annotations

import math
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple

import typer

if TYPE_CHECKING:
    import numpy as np

    from levada import keras

SAMPLE = Path(__file__).with_name("fashion_mnist")
CLOTHES = ["T-shirt", "trousers", "pullover", "dress", "coat", "sandal", "shirt", "sneaker", "bag", "boot"]
EPOCHS = 8
BATCH = 64


class Examples(NamedTuple):
    images: np.ndarray
    labels: np.ndarray


def demo(
    data: Annotated[
        Path,
        typer.Option(
            exists=True,
            file_okay=False,
            show_default=False,
            help="A folder with the four idx files of Fashion-MNIST or MNIST, to use instead of the sample.",
        ),
    ] = SAMPLE,
    epochs: Annotated[int, typer.Option(min=1, help="Passes over the training images.")] = EPOCHS,
    plot: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Draw test images with their predicted labels in this PNG.")
    ] = None,
) -> None:
    """Train a small convolutional network on Fashion-MNIST."""
    try:
        training, test = read_examples(data, "train"), read_examples(data, "t10k")
        if training.images.shape[1:] != test.images.shape[1:]:
            raise ValueError(f"The training and test images in {data} differ in size.")
    except (OSError, ValueError) as error:
        raise typer.BadParameter(getattr(error, "message", str(error)), param_hint="--data") from error
    if plot is not None and (plot.suffix.lower() != ".png" or not plot.parent.is_dir()):
        raise typer.BadParameter("name a .png file in a folder that exists.", param_hint="--plot")

    count = len(training.labels)
    print(f"Training on {count:,} images, and testing on {len(test.labels):,}.")
    start = time.perf_counter()
    model = train(training, epochs)
    seconds = time.perf_counter() - start
    print(f"trained in {seconds:.1f} s, compilation included: {count * epochs / seconds:,.0f} images a second")
    predicted = model.predict(test.images, batch_size=250, verbose=0).argmax(axis=-1)
    if plot is not None:
        _draw(test, predicted, plot)
    print(f"test accuracy: {(predicted == test.labels).mean():.4f}")


def read_examples(folder: Path, half: str) -> Examples:
    """The `train` or `t10k` half of a set in MNIST's layout, as images in [0, 1] with one channel."""
    from levada.formats import idx

    def find(pattern: str) -> Path:
        for path in sorted(folder.glob(pattern)):
            if path.is_file():
                return path
        raise FileNotFoundError(f"{folder} has no file named like {pattern}.")

    image_file, label_file = find(f"{half}-images?idx3?ubyte*"), find(f"{half}-labels?idx1?ubyte*")
    images, labels = idx.read(image_file), idx.read(label_file)
    if images.ndim != 3 or not len(images) or min(images.shape[1:]) < 4:
        raise ValueError(f"{image_file} has shape {images.shape}, which is not that of images of 4x4 or more.")
    if labels.shape != images.shape[:1]:
        raise ValueError(f"{label_file} has shape {labels.shape}, but there are {len(images)} images.")
    if not 0 <= labels.min() <= labels.max() < len(CLOTHES):
        raise ValueError(f"{label_file} has labels from {labels.min()} to {labels.max()}, not from 0 to 9.")
    return Examples(images[..., None].astype("float32") / 255, labels.astype("int32"))


def train(examples: Examples, epochs: int = EPOCHS, verbose: int = 1) -> keras.Model:
    """The demo's network, trained from a fixed seed."""
    from levada import keras

    keras.utils.set_random_seed(0)
    model = keras.Sequential(
        [
            keras.Input(examples.images.shape[1:]),
            keras.layers.Conv2D(16, 3, padding="same", activation="relu"),
            keras.layers.MaxPooling2D(),
            keras.layers.Conv2D(32, 3, padding="same", activation="relu"),
            keras.layers.MaxPooling2D(),
            keras.layers.Flatten(),
            keras.layers.Dropout(0.25),
            keras.layers.Dense(128, activation="relu"),
            keras.layers.Dense(len(CLOTHES)),
        ]
    )
    steps = epochs * math.ceil(len(examples.labels) / BATCH)
    model.compile(
        keras.optimizers.Adam(keras.optimizers.schedules.CosineDecay(0.003, steps)),
        keras.losses.SparseCategoricalCrossentropy(from_logits=True),
        metrics=["accuracy"],
    )
    model.fit(*examples, batch_size=BATCH, epochs=epochs, verbose=verbose)
    return model


def _draw(test: Examples, predicted: np.ndarray, target: Path) -> None:
    """A sheet of the first test images. A wrong label is red, with the right one after it."""
    from PIL import Image, ImageDraw

    columns, count, side, margin = 8, min(40, len(predicted)), 112, 24
    is_clothes = test.labels[:count].tolist() == read_examples(SAMPLE, "t10k").labels[:count].tolist()
    names = CLOTHES if is_clothes else "0123456789"
    cell = side + margin
    sheet = Image.new("RGB", (columns * cell + margin, math.ceil(count / columns) * cell + margin), "white")
    for number, (image, truth, guess) in enumerate(zip(*test, predicted[:count], strict=False)):
        top, left = (margin + place * cell for place in divmod(number, columns))
        picture = Image.fromarray((image[..., 0] * 255).round().astype("uint8"))
        sheet.paste(picture.resize((side, side), Image.Resampling.NEAREST), (left, top))
        text, colour = (names[guess], "black") if guess == truth else (f"{names[guess]} ({names[truth]})", "red")
        ImageDraw.Draw(sheet).text((left + side / 2, top + side + 2), text, colour, anchor="ma", font_size=13)
    sheet.save(target, "PNG")
