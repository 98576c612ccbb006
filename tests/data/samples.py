"""Small files and arrays that are the same every time."""

import pickle
import wave

import numpy as np
from PIL import Image

TEXTS = ["The cat sat on the mat.", "The dog, the DOG!", "猫 坐在 垫子 上 the", "", "a cat and a dog"]
TABLE = 'age,名字,score,label\n31,"Li, Wei",1.5,0\n,安娜,2.25,1\n45,,,1\n7,"say ""hi""",-3e2,0\n'


def floats(*shape, seed=0):
    return np.random.RandomState(seed).rand(*shape).astype(np.float32)


def pixels(*shape, seed=0):
    return (floats(*shape, seed=seed) * 256).astype(np.uint8)


def smooth(height, width):
    y, x = np.mgrid[:height, :width]
    return np.stack([255 * y // height, 255 * x // width, 127 * (x + y) // (height + width)], -1).astype(np.uint8)


def write_folder(root):
    """Images, texts and sounds of two classes, a table, and stand-ins for Keras's datasets."""
    for number in range(10):
        folder = root / "classes" / ("cats", "狗")[number % 2]
        folder.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels(5 + number % 3, 8 - number % 4, 3, seed=number)).save(folder / f"{number}.png")
        (folder / f"{number}.txt").write_text(TEXTS[number % 5], encoding="utf-8")
        with wave.open(str(folder / f"{number}.wav"), "wb") as file:
            file.setparams((1, 2, 8000, 0, "NONE", ""))
            file.writeframes((floats(4 + number, seed=number) * 6e4 - 3e4).astype("<i2").tobytes())
    (root / "table.csv").write_text(TABLE, encoding="utf-8")
    (root / "words.txt").write_text("cat\n狗\nthe\n", encoding="utf-8")
    for number in range(3):
        (root / f"lines{number}.txt").write_text("".join(f"{number}-{line}\n" for line in range(2 + number)))
    Image.fromarray(smooth(16, 24)).save(root / "photo.jpg", quality=90)
    for sampling in range(3):
        Image.fromarray(pixels(9, 11, 3)).save(root / f"noise{sampling}.jpg", subsampling=sampling)
    Image.fromarray(pixels(9, 11, 3)).convert("CMYK").save(root / "noise3.jpg")
    Image.fromarray(pixels(4, 5, 3)).quantize(7).save(root / "palette.png")
    Image.fromarray(pixels(4, 5, 4)).save(root / "alpha.png")
    Image.fromarray(pixels(4, 5).astype(np.uint16) * 251).save(root / "deep.png")
    frames = [Image.fromarray(pixels(3, 4, 3, seed=seed)) for seed in range(2)]
    frames[0].save(root / "moving.gif", save_all=True, append_images=frames[1:])
    frames[0].save(root / "plain.bmp")
    write_datasets(root / "datasets")


def write_datasets(cache):
    cache.mkdir()
    texts = np.fromiter((pixels(2 + n % 5, seed=n).tolist() for n in range(12)), object)
    labels = np.arange(12) % 2
    np.savez(cache / "imdb.npz", x_train=texts[:7], y_train=labels[:7], x_test=texts[7:], y_test=labels[7:])
    np.savez(cache / "reuters.npz", x=texts, y=labels)
    np.savez(cache / "boston_housing.npz", x=floats(10, 2), y=floats(10))
    np.savez(cache / "california_housing.npz", x=floats(10, 2), y=floats(10))
    np.savez(
        cache / "mnist.npz", x_train=pixels(3, 2, 2), y_train=pixels(3), x_test=pixels(2, 2, 2), y_test=pixels(2)
    )
    folder = cache / "cifar-100-python-target" / "cifar-100-python"
    folder.mkdir(parents=True)
    for seed, name in enumerate(["train", "test"]):
        batch = {b"data": pixels(2, 3072, seed=seed), b"fine_labels": [5, seed], b"coarse_labels": [1, 0]}
        (folder / name).write_bytes(pickle.dumps(batch, protocol=4))
