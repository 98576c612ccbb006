"""The examples and the tutorial run as they are, and their networks learn."""

import re
import shutil
from pathlib import Path

from PIL import Image

from levada.cli.demo import SAMPLE
from tests.programs import levada_run

ROOT = Path(__file__).absolute().parents[2]


def figures(script, folder):
    """The lines that a program prints as `name: number`."""
    lines = re.findall(r"^([a-z ]+): ([\d.]+)$", levada_run(script, folder=folder), re.MULTILINE)
    return {name: float(number) for name, number in lines}


def program_in(page, folder):
    """The blocks of a page of the docs, as one script."""
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.DOTALL)
    (script := folder / "page.py").write_text("\n".join(blocks), encoding="utf-8")
    return script


def test_the_image_classifier(tmp_path):
    assert figures(ROOT / "examples/image_classifier.py", tmp_path)["test accuracy"] > 0.8


def test_the_lstm_reads_word_order(tmp_path):
    assert figures(ROOT / "examples/text_lstm.py", tmp_path)["test accuracy"] > 0.95


def test_the_tree_network_follows_each_sentence_s_structure(tmp_path):
    assert figures(ROOT / "examples/sentence_trees.py", tmp_path)["test accuracy"] > 0.95


def test_the_gan_draws_more_than_the_average_image(tmp_path):
    found = figures(ROOT / "examples/gan.py", tmp_path)
    assert found["distance after"] < found["distance of the average image"] < found["distance before"]
    with Image.open(tmp_path / "drawn.png") as drawn:
        assert drawn.size == (16 * 28, 28)


def test_adversarial_training_withstands_the_attack(tmp_path):
    found = figures(ROOT / "examples/adversarial_training.py", tmp_path)
    assert min(found["plain on clean"], found["hardened on clean"]) > 0.75
    assert found["plain on attacked"] < 0.2 < 0.5 < found["hardened on attacked"]


def test_the_tutorial(tmp_path):
    """The packaged sample stands in Keras's cache for all of Fashion-MNIST."""
    shutil.copytree(SAMPLE, tmp_path / "datasets/fashion-mnist")
    found = figures(program_in("tutorial.md", tmp_path), tmp_path)
    assert min(found["dense"], found["convolutional"], found["own loop"]) > 0.7
    assert found["reloaded"] == found["convolutional"]
    assert found["slope"] == 6


def test_the_dqn_finds_the_shortest_way(tmp_path):
    assert figures(ROOT / "examples/dqn.py", tmp_path) == {"reached the goal": 1, "moves": 8}


def test_the_guide_to_tensorflow_1(tmp_path):
    found = figures(program_in("tensorflow1.md", tmp_path), tmp_path)
    assert found["trained"] == found["restored"] == found["frozen"] > 0.95


def test_the_guide_to_gluon(tmp_path):
    (block,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/gluon.md").read_text(encoding="utf-8"), re.DOTALL)
    (script := tmp_path / "guide.py").write_text(block, encoding="utf-8")
    assert figures(script, tmp_path)["accuracy"] > 0.9
