"""Keras's global state: its defaults, and the counters that name things."""

import re
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from levada.core.dispatch import context
from levada.keras.dialects import current, differences
from levada.keras.engine.graph_mode import graph_mode


@dataclass
class Settings:
    floatx: str = "float32"
    epsilon: float = 1e-7
    image_data_format: str = "channels_last"
    dtype_policy: str | None = None
    """The policy of new layers, if it is not `floatx`."""
    is_interactive: bool = True
    trusts_files: bool = False
    """Whether a model's file may name other files to read, even under `safe_mode`."""
    flash_attention: bool | None = None
    filters_tracebacks: bool = True


class CallState(threading.local):
    """What the calls of layers that are under way in this thread share."""

    depth = 0
    training: Any = None
    """What a layer that is not told takes for `training`."""
    is_frozen = False
    """Whether one of the running layers is not trainable."""
    is_phase_fixed = False
    makes_state = False
    """Whether an optimizer's `get_updates` is being traced, whose `zeros` are variables."""


settings, call_state = Settings(), CallState()
_eager_uses: Counter[str] = Counter()


@contextmanager
def fixed_phase(training: Any) -> Iterator[None]:
    """The phase that was built into a model's call holds for the layers inside it, whatever was built into them."""
    outer, call_state.training, call_state.is_phase_fixed = call_state.training, training, True
    try:
        yield
    finally:
        call_state.training, call_state.is_phase_fixed = outer, False


@contextmanager
def frozen_in_phase(training: bool) -> Iterator[None]:
    """Layers run in this phase, unless one has been set, and no statistics move."""
    outer = call_state.training, call_state.is_frozen
    call_state.training, call_state.is_frozen = training if outer[0] is None else outer[0], True
    try:
        yield
    finally:
        call_state.training, call_state.is_frozen = outer


def _uses() -> Counter[str]:
    """Each TensorFlow 1 graph numbers its layers from the start."""
    return _eager_uses if context.graph is None else context.graph.stash.setdefault(_uses, Counter())


def snake_case(name: str) -> str:
    words = re.sub(r"(.)([A-Z][a-z]+)", r"\1_\2", re.sub(r"\W+", "", name))
    return re.sub(r"([a-z])([A-Z])", r"\1_\2", words).lower()


def get_uid(prefix: str = "") -> int:
    (uses := _uses())[prefix] += 1
    return uses[prefix]


def reset_uids() -> None:
    _uses().clear()


def auto_name(kind: str) -> str:
    """`dense`, then `dense_1`, and so on. Keras 2 starts at `dense_1`."""
    prefix = snake_case(kind)
    number = get_uid(prefix) - (not differences.FIRST_NAME_HAS_A_NUMBER.value_in(current()))
    return f"{prefix}_{number}" if number else prefix


def clear_session(free_memory: bool = True) -> None:
    """Start the names of layers from the beginning. Models are freed when they are dropped, without this."""
    reset_uids()
    if (graph := graph_mode()) is not None:
        graph.clear()
    settings.dtype_policy = call_state.training = None
