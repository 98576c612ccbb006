"""AutoGraph's decorators and directives."""

import enum
from collections.abc import Callable, Sequence
from typing import Any

from levada.autograph import unconverted
from levada.autograph.carrying import LoopOptions
from levada.core import lazy
from levada.tf._conventions import UnsupportedError

lazy.attach(__name__)


class Feature(enum.Enum):
    """Optional conversions. `assert` and `==` always work on tensors, and name scopes change no result."""

    ALL = "ALL"
    ASSERT_STATEMENTS = "ASSERT_STATEMENTS"
    AUTO_CONTROL_DEPS = "AUTO_CONTROL_DEPS"
    BUILTIN_FUNCTIONS = "BUILTIN_FUNCTIONS"
    EQUALITY_OPERATORS = "EQUALITY_OPERATORS"
    LISTS = "LISTS"
    NAME_SCOPES = "NAME_SCOPES"


def _check_features(features: Any) -> None:
    """Refuse those that would turn lists or `print` into ops."""
    chosen = set(features) if isinstance(features, list | tuple | set | frozenset) else {features}
    for feature in chosen & {Feature.ALL, Feature.BUILTIN_FUNCTIONS, Feature.LISTS}:
        raise UnsupportedError(
            f"Levada lacks AutoGraph's option {feature}.", remedy="Use TensorArray and tf.print."
        )


def do_not_convert(func: Callable[..., Any] | None = None) -> Callable[..., Any]:
    """A decorator: neither the function nor any that it calls is converted."""
    return do_not_convert if func is None else unconverted(func)


def set_loop_options(
    parallel_iterations: int | None = None,
    swap_memory: bool | None = None,
    maximum_iterations: Any = None,
    shape_invariants: Sequence[tuple[Any, Any]] = (),
) -> LoopOptions:
    """As the first statement of a loop on tensors, its options. The first two tune only TensorFlow's speed."""
    return LoopOptions(maximum_iterations, shape_invariants)
