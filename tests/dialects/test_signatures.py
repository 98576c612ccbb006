"""In each dialect, an argument that is left out, or given by position, means what it does in the original."""

import inspect
import json
import lzma

import pytest

from levada import keras
from levada.keras.dialects import Dialect, differences
from tests.dialects.record import MODULES
from tests.dialects.record_signatures import OTHER, SIGNATURES, arguments, literal, lookup

HARMLESS = {
    # An argument has two names.
    "activations.relu",
    "backend.pow",
    "initializers.VarianceScaling",
    "layers.InputLayer",
    "models.InputLayer",
    "utils.to_categorical",
    # Arguments are told apart by their types.
    "Model.compile",
    "metrics.Metric",
    "optimizers.Optimizer",
    "models.Sequential",
    # An argument in the wrong place is refused.
    "preprocessing.image.ImageDataGenerator",
    # `measures_cases.py` compares the first. tf_keras gave the second `adaptive_epsilon` after TensorFlow 2.15.
    "losses.Loss",
    "optimizers.Adam",
    # They change only what is shown.
    "Model.evaluate",
    "Model.fit",
    "Model.predict",
    "callbacks.TensorBoard",
    "utils.Progbar",
    "utils.audio_dataset_from_directory",
    "utils.image_dataset_from_directory",
    "utils.text_dataset_from_directory",
}


def table_entry(name, function):
    if inspect.isclass(function):
        function = next(base for base in function.__mro__ if "__init__" in vars(base))
    keys = getattr(function, "__qualname__", ""), name, name.rpartition(".")[2]
    return next((differences.DEFAULTS[key] for key in keys if key in differences.DEFAULTS), {})


def reading(name, function, dialect):
    """Levada's defaults in a dialect, and the names of its positional arguments."""
    own = arguments(function)
    defaults, order = {key: default for key, default, _ in own}, [key for key, _, by_position in own if by_position]
    for key, row in table_entry(name, function).items():
        if key.isidentifier():
            defaults[key] = literal(row.value_in(dialect))
        elif row.value_in(dialect):
            order[order.index(key.removeprefix("after ")) + 1 :] = row.value_in(dialect).split()
    return defaults, order


def normal(value):
    """One number stands for itself on every axis, and the reduction "auto" for the mean."""
    while isinstance(value, list) and value and value.count(value[0]) == len(value):
        value = value[0]
    value = "sum_over_batch_size" if value == "auto" else value
    return value.lower() if isinstance(value, str) else value


def disagreements(dialect):
    for name, theirs in json.loads(lzma.decompress((SIGNATURES / f"{dialect}.json.xz").read_bytes())).items():
        if name in HARMLESS or not callable(function := lookup(keras, name)):
            continue
        defaults, order = reading(name, function, Dialect.parse(dialect))
        for key, default, _ in theirs:
            own = defaults.get(key, OTHER)
            # None leaves the choice to the function, whose results `test_recorded.py` compares.
            if OTHER not in (own, default) and None not in (own, default) and normal(own) != normal(default):
                yield f"{name}({key}={own!r}), for {default!r}"
        their_order = [key for key, _, by_position in theirs if by_position]
        for own, key in zip(order, their_order, strict=False):
            if own != key and (own in their_order or key in defaults):  # Otherwise it only has another name.
                yield f"{name} takes `{own}` in the place of `{key}`"
                break


@pytest.mark.parametrize("dialect", MODULES)
def test_defaults_and_positions_agree(dialect):
    assert not list(disagreements(dialect))
