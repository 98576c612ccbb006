"""A module with lazy imports behaves as one that imported everything, but for when it does so."""

import importlib
import pickle
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

FILES = {
    "__init__.py": """
from typing import TYPE_CHECKING

from levada.core import lazy

if TYPE_CHECKING:
    from shop import tools as tools
    from shop._garden import *
    from shop._kitchen import (
        Pan as Pan,  # A comment
    )

    from shop._kitchen import Pot

    Skillet = Griddle = Pan
    mallet = tools.hammer
    from shop._broken import thing as _thing


def _price(name):
    if name != "price":
        raise AttributeError(name)
    return 3


def enter(): ...


lazy.attach(__name__, "the.shop", _price)
""",
    "_kitchen.py": "import time\ntime.sleep(0.01)\nclass Pan: ...\nclass Pot: ...",
    "_garden.py": "__all__ = ['rake']\nrake = hoe = 'garden'",
    "_broken.py": "import a_package_that_is_missing",
    "tools.py": "def hammer(): ...",
}


def loaded():
    return {name.removeprefix("shop.") for name in sys.modules if name.startswith("shop.")}


@pytest.fixture
def shop(tmp_path, monkeypatch):
    """From an archive, where there is no file to open."""
    with zipfile.ZipFile(tmp_path / "shop.zip", "w") as archive:
        for name, text in FILES.items():
            archive.writestr(f"shop/{name}", text)
    monkeypatch.syspath_prepend(tmp_path / "shop.zip")
    yield importlib.import_module("shop")
    for name in ["shop", *(f"shop.{name}" for name in loaded())]:
        del sys.modules[name]


def test_a_name_imports_only_its_own_module(shop):
    assert loaded() == set()
    assert shop.Griddle is shop.Skillet is shop.Pan is sys.modules["shop._kitchen"].Pan
    assert loaded() == {"_kitchen"}
    assert shop.mallet is shop.tools.hammer
    assert loaded() == {"_kitchen", "tools"}
    assert (shop.rake, shop.price) == ("garden", 3)


def test_star_and_dir_give_what_is_exported(shop):
    exported = {"Griddle", "Pan", "Skillet", "enter", "mallet", "rake", "tools"}
    assert exported < set(dir(shop))
    assert loaded() == {"_garden"}
    exec("from shop import *", names := {})
    assert names.keys() - {"__builtins__"} == exported


def test_a_missing_name_and_a_failed_import_are_told_apart(shop):
    with pytest.raises(AttributeError, match=r"Levada lacks `the\.shop\.hoe`"):
        _ = shop.hoe
    with pytest.raises(ModuleNotFoundError, match="a_package_that_is_missing"):
        _ = shop._thing


def test_a_pickle_finds_a_name_that_is_not_loaded_yet(shop):
    assert pickle.loads(b"cshop\nSkillet\n.") is shop.Pan


def test_threads_get_the_same_thing(shop):
    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(lambda name: getattr(shop, name), ["Pan", "Skillet"] * 8)) == {shop.Pan}
