import gzip
import re
import shutil

import pytest
import typer
from PIL import Image

from levada.cli import demo


def test_the_demo_learns_the_sample(levada, tmp_path):
    result = levada("demo", "--plot", "图.png")
    accuracy = re.fullmatch(r"test accuracy: (0\.\d{4})", result.stdout.splitlines()[-1])
    assert float(accuracy[1]) >= 0.83
    assert "images a second" in result.stdout
    with Image.open(tmp_path / "图.png") as sheet:
        assert sheet.size == (1112, 704)


def test_files_may_be_unpacked_and_named_with_dots(tmp_path):
    for path in demo.SAMPLE.glob("t10k*"):
        (tmp_path / path.stem.replace("-idx", ".idx")).write_bytes(gzip.decompress(path.read_bytes()))
    for found, expected in zip(
        demo.read_examples(tmp_path, "t10k"), demo.read_examples(demo.SAMPLE, "t10k"), strict=True
    ):
        assert (found == expected).all()


def test_bad_data_is_named(tmp_path):
    with pytest.raises(typer.BadParameter, match="has no file named like train-images"):
        demo.demo(tmp_path)
    shutil.copytree(demo.SAMPLE, tmp_path, dirs_exist_ok=True)
    shutil.copy(tmp_path / "t10k-labels-idx1-ubyte.gz", tmp_path / "train-labels-idx1-ubyte.gz")
    with pytest.raises(typer.BadParameter, match=r"train-labels.*but there are 6000 images"):
        demo.demo(tmp_path)
