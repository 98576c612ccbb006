"""Matching targets, weights, losses and metrics with a model's outputs."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from levada import ops
from levada.core import nest
from levada.core.tensor import Tensor
from levada.keras import metrics
from levada.keras.dialects import current, differences
from levada.keras.engine.serialization import is_builtin

SHORTHANDS = {"acc": "accuracy", "accuracy": "accuracy", "ce": "crossentropy", "crossentropy": "crossentropy"}
_TAKE_COLUMNS = re.compile(r"of_family|_?binary_\w+|mean_\w+_error|huber|log_cosh|RootMeanSquaredError")


def names_of(y_pred: Any, declared: Sequence[str]) -> list[str]:
    count = len(nest.flatten(y_pred))
    if isinstance(y_pred, dict) and len(y_pred) == count:
        return sorted(y_pred)
    return list(declared) if len(declared) == count else [f"output_{number + 1}" for number in range(count)]


def titles_of(y_pred: Any, declared: Sequence[str]) -> list[str]:
    """The outputs' names in logs. Keras 3 makes up none."""
    names = names_of(y_pred, declared)
    if 1 < len(names) != len(declared) and not isinstance(y_pred, dict):
        return names if differences.UNNAMED_OUTPUTS_ARE_NUMBERED() else [""] * len(names)
    is_open = 1 < len(names) == len(declared) and names != list(declared)
    return list(declared) if is_open and not differences.DICT_KEYS_NAME_OUTPUTS() else names


def per_output(what: str, given: Any, names: Sequence[str], aliases: Sequence[str]) -> list[Any]:
    """One value for each output, from one for all, a list, or a dict by their names or their layers' names."""
    if isinstance(given, dict):
        for keys in (names, aliases):
            if given.keys() <= set(keys) and len(keys) == len(names):
                return [given.get(key) for key in keys]
        if what == "targets" and len(given) == len(names) == 1:
            return list(given.values())
        if what == "targets" and given.keys() >= set(names):
            return [given[name] for name in names]
        raise ValueError(f"The keys of the {what}, {list(given)}, are not the model's outputs, {list(names)}.")
    if not isinstance(given, list | tuple):
        return [given] * len(names)
    values = list(given) if len(given) == len(names) else nest.flatten(given)
    if len(values) != len(names):
        raise ValueError(
            f"The model has {len(names)} output(s), {list(names)}, but there are {len(values)} {what}."
        )
    return values


def matched(
    y_true: Any, y_pred: Any, sample_weight: Any, declared: Sequence[str]
) -> list[tuple[str, Any, Any, Any]]:
    """The name, target, prediction and weights of each output."""
    names = names_of(y_pred, declared)
    if len(names) == 1 and isinstance(y_true, list | tuple) and len(y_true) > 1:
        y_true = [y_true]  # The loss takes all of these at once.
    targets = per_output("targets", y_true, names, declared)
    weights = per_output("sample weights", sample_weight, names, declared)
    predictions = nest.flatten(y_pred)
    return list(zip(names, map(_as_target, targets, predictions), predictions, weights, strict=True))


def _as_target(target: Any, prediction: Any) -> Any:
    if not isinstance(target, Tensor) or target.ndim is None or (prediction.ndim or 0) != target.rank + 1:
        return target
    if target.rank == 1:
        gets_axis = differences.VECTOR_TARGETS_BECOME_COLUMNS.value_in(current())
    else:  # Where a loss would broadcast the two, the original refuses such targets.
        gets_axis = prediction.dims[-1] == 1 and differences.LOSS_RANKS.value_in(current()) == "keep"
    return ops.expand_dims(target, -1) if gets_axis else target


def target_for(measure: Any, target: Any, prediction: Any) -> Any:
    """Most built-in formulas make a vector a column in every dialect. Doing so first spares a guess its warning."""
    formula = getattr(measure, "fn", measure.__class__)
    formula = getattr(formula, "func", formula)
    is_beside_a_column = isinstance(target, Tensor) and target.ndim == 1 and prediction.ndim == 2
    if is_beside_a_column and prediction.dims[1] == 1 and is_builtin(formula):
        return ops.expand_dims(target, -1) if _TAKE_COLUMNS.fullmatch(getattr(formula, "__name__", "")) else target
    return target


def map_identifiers(function: Callable[[Any], Any], given: Any) -> Any:
    if isinstance(given, list | tuple):
        return [map_identifiers(function, item) for item in given]
    if isinstance(given, dict) and "class_name" not in given:
        return {key: map_identifiers(function, item) for key, item in given.items()}
    return None if given is None else function(given)


def of_family(measure: str, loss: Any, y_true: Tensor, y_pred: Tensor) -> Tensor:
    """The accuracy or cross-entropy that the shapes call for, or in some dialects the loss."""
    family = "sparse_categorical" if y_true.rank < y_pred.rank or y_true.shape[-1] == 1 else "categorical"
    formula = getattr(loss, "fn", None)
    prefix = getattr(formula, "__name__", "").removesuffix("_crossentropy") if is_builtin(formula) else ""
    by_loss = prefix if prefix in ("binary", "sparse_categorical") else "categorical"
    if y_pred.shape[-1] == 1:
        family = "binary"
    elif by_loss != family and differences.ACCURACY_FOLLOWS_THE_LOSS():
        family = by_loss
    return getattr(metrics, f"{family}_{measure}")(y_true, y_pred)
