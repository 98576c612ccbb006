"""Public names are ordinary Python: defined where they say they are, and exported by imports that work."""

import importlib
import inspect
import pickle
from pathlib import Path

import pytest

import levada
from levada import tf
from levada.tf.compat import v1

ROOT = Path(levada.__file__).parent
REDESIGNED = {"initializers", "lookup", "losses", "metrics", "python", "saved_model", "summary"}


def exported(package):
    """Each name that a module with lazy imports exports, and its value."""
    for file in sorted((ROOT / package).rglob("*.py")):
        if b"\nlazy.attach(" in file.read_bytes():
            parts = file.relative_to(ROOT.parent).with_suffix("").parts
            module = importlib.import_module(".".join(parts).removesuffix(".__init__"))
            yield from ((f"{module.__name__}.{name}", getattr(module, name)) for name in module.__all__)


@pytest.mark.parametrize("package", ["formats", "keras", "tf"])
def test_every_lazy_import_can_be_carried_out(package):
    assert len(dict(exported(package))) > 20


def test_each_function_of_tensorflow_is_a_def_that_pickles_by_name():
    functions = {path: x for path, x in exported("tf") if inspect.isfunction(x) and ".data." not in path}
    assert len(functions) > 1000
    assert [path for path, x in functions.items() if inspect.unwrap(x).__code__.co_name != x.__name__] == []
    assert all(pickle.loads(pickle.dumps(x)) is x for x in functions.values())


def test_version_1_has_every_name_of_version_2():
    pairs, missing = [(tf, v1)], []
    for new, old in pairs:
        missing += [f"{old.__name__}.{name}" for name in new.__all__ if name not in old.__all__]
        for name in set(new.__all__) & set(old.__all__) - REDESIGNED:
            if inspect.ismodule(inner := getattr(new, name)) and inner is not getattr(old, name):
                pairs.append((inner, getattr(old, name)))
    assert len(pairs) > 10
    assert missing == []


def test_an_op_declares_its_name_and_takes_no_other_argument_for_it():
    assert tf.add(1, 2, "sum") == 3
    with pytest.raises(TypeError, match="argument 3 is `name`"):
        tf.add(1, 2, 3)


def test_a_renamed_argument_is_given_once():
    x = tf.ones((2, 3))
    assert v1.expand_dims(x, dim=0).shape == v1.expand_dims(x, 0).shape == (1, 2, 3)
    with pytest.raises(ValueError, match="both 'axis' and 'dim'"):
        v1.expand_dims(x, 0, dim=0)
    with pytest.raises(TypeError, match="'axis' or 'dim' is required"):
        v1.expand_dims(x)
