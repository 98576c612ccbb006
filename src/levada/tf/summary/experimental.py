"""The step of the summaries that are given none."""

from typing import Any

from levada.core import lazy
from levada.tf.summary import _state, flush as flush

lazy.attach(__name__)


def get_step() -> Any:
    return _state.step


def set_step(step: Any) -> None:
    _state.step = step
