"""The files that the classifiers read. Each set has a test half of 3,000 examples or more."""

import csv
import itertools

import numpy as np
from PIL import Image

from levada.cli.demo import SAMPLE, read_examples


def new_file(folder, half, label, name):
    (folder / half / str(label)).mkdir(parents=True, exist_ok=True)
    return folder / half / str(label) / name


def photos(folder):
    """The packaged clothes, tinted at random and saved in three sizes."""
    rng = np.random.RandomState(0)
    images, labels = map(np.concatenate, zip(*(read_examples(SAMPLE, x) for x in ("train", "t10k")), strict=True))
    for number, (image, label) in enumerate(zip(images, labels, strict=True)):
        photo = Image.fromarray((image * rng.uniform(160, 255, 3)).astype("uint8"))
        path = new_file(folder, "train" if number < 4000 else "test", label, f"{number}.jpg")
        photo.resize([(28, 28), (40, 32), (48, 48)][number % 3]).save(path)


def table(folder):
    """A noisy rule over two numbers and two strings. A tenth of their cells are empty."""
    rng = np.random.RandomState(0)
    cities = {"Funchal": 1.0, "São Paulo": -1.0, "北京": 0.5, "Paris, Texas": -0.5}
    jobs = {"baker": -1.0, "night nurse": 0.0, 'the "boss"': 1.0}
    for half in "train", "test":
        with (folder / f"{half}.csv").open("w", encoding="utf-8", newline="") as file:
            rows = csv.writer(file)
            rows.writerow(["age", "income", "city", "job", "buys"])
            for _ in range(4000):
                age, wealth = rng.randint(18, 80), rng.normal()
                city, job = rng.choice(list(cities)), rng.choice(list(jobs))
                score = (age - 49) / 20 * jobs[job] + wealth * 0.3 + cities[city] + rng.normal(0, 0.6)
                cells = [age, round(np.exp(10 + wealth), 2), city, job]
                rows.writerow([*("" if rng.rand() < 0.1 else cell for cell in cells), int(score > 0)])


def texts(folder):
    """Three topics that share their words, and differ a little in how often they use each."""
    rng = np.random.RandomState(0)
    words = list(map("".join, itertools.product("bdklmst", "aeiou", "lnrsxz")))
    topics = rng.lognormal(0, 0.35, (3, len(words)))
    for number in range(6000):
        topic = topics[number % 3]
        text = " ".join(rng.choice(words, rng.randint(10, 40), p=topic / topic.sum())).capitalize() + "!\n"
        path = new_file(folder, "train" if number < 3000 else "test", number % 3, f"{number}.txt")
        path.write_text(text, encoding="utf-8")


WRITERS = {writer.__name__: writer for writer in (photos, table, texts)}
