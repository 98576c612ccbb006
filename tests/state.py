"""The settings of the whole process that a test may change, and a way to put them back."""

import copy
import functools
import random
import sys
import threading
from contextlib import ExitStack, contextmanager

import numpy as np

from levada.ops import seeds

SETTINGS = {
    "caffe.devices": "_settings",
    "core.conversion": "registered",
    "core.dispatch": "Context.device Context.graph",
    "keras.dialects.dialect": "_default",
    "keras.engine.settings": "settings.__dict__ call_state.training _eager_uses",
    "mx.base": "Modes.numpy modes.recording modes.training",
    "runtime.device": "Compiling.logs",
    "runtime.function": "Function.run_eagerly",
    "runtime.placement": "devices.cpus devices.threads devices.visible_cards devices.turn devices.is_soft",
    "tf.compat.v1._defaults": "_global",
    "tf.compat.v1._exporting": "_told",
    "tf.compat.v1._shapes": "TensorShape.gives_ints",
    "tf.compat.v1.logging": "_calls",
    "tf.config.threading": "_asked",
    "tf.random": "_global",
}
"""By module. A module that no test has imported is left alone."""


@contextmanager
def _kept(module, path):
    """A list or a dict gets its items back too."""
    *owners, name = path.split(".")
    owner = functools.reduce(getattr, owners, module)
    value = getattr(owner, name)
    items = copy.copy(value) if isinstance(value, list | dict) else None
    try:
        yield
    finally:
        if getattr(owner, name) is not value:
            setattr(owner, name, value)
        if items is not None:
            value.clear()
            (value.extend if isinstance(value, list) else value.update)(items)


@contextmanager
def isolated():
    """The block starts from the same random numbers whatever ran before, and leaves the settings alone."""
    random.seed(0)
    np.random.seed(0)
    seeds.set_seed(None)
    seeds.generator().reset(0)
    if (difference := sys.modules.get("levada.keras.dialects.difference")) is not None:
        difference._warned = threading.Lock()
    with ExitStack() as stack:
        for name, paths in SETTINGS.items():
            if (module := sys.modules.get(f"levada.{name}")) is not None:
                for path in paths.split():
                    stack.enter_context(_kept(module, path))
        yield
