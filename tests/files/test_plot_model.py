import itertools
from xml.etree import ElementTree

import pytest
from PIL import Image

from levada import keras
from tests.files import models


def drawn(model, path, **options):
    keras.utils.plot_model(model, path, **options)
    root = ElementTree.parse(path).getroot()
    boxes = [[float(x.get(key)) for key in ("x", "y", "width", "height")] for x in root.findall("{*}rect")]
    return [text.text for text in root.findall("{*}text")], boxes


@pytest.mark.parametrize("rankdir", ["TB", "LR"])
def test_each_call_has_a_box_and_none_overlap(tmp_path, rankdir):
    model = models.branching(keras)[0]
    texts, boxes = drawn(model, tmp_path / "m.svg", rankdir=rankdir, expand_nested=True)
    assert (texts.count("InputLayer"), texts.count("Dense"), len(boxes)) == (2, 8, len(texts))
    for (x, y, width, height), (u, v, other_width, other_height) in itertools.combinations(boxes, 2):
        assert x + width < u or u + other_width < x or y + height < v or v + other_height < y


def test_names_stay_text(tmp_path):
    name = '层 <b>&"{|}'
    model = keras.Sequential([keras.Input((3,), name="in"), keras.layers.Dense(2, "relu", name=name)])
    texts, _ = drawn(
        model, tmp_path / "m.svg", show_shapes=True, show_layer_names=True, show_layer_activations=True
    )
    assert texts[2:] == [f"{name} (Dense)", "activation: relu", "input: (None, 3)", "output: (None, 2)"]


def test_a_png_grows_with_its_dpi(tmp_path):
    model = models.subclassed(keras)[0]
    for dpi in 96, 192:
        keras.utils.plot_model(model, tmp_path / f"{dpi}.png", dpi=dpi)
    with Image.open(tmp_path / "96.png") as small, Image.open(tmp_path / "192.png") as large:
        assert large.height == 2 * small.height
    with pytest.raises(ValueError, match=r"m\.dot"):
        keras.utils.plot_model(model, tmp_path / "m.dot")
