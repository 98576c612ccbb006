"""A compiled model's metrics, each matched with one of its outputs."""

import functools
import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

from levada.core import nest
from levada.keras import metrics
from levada.keras.dialects import current, differences, speaking
from levada.keras.engine.compiled import CompiledLoss
from levada.keras.engine.matching import (
    SHORTHANDS,
    map_identifiers,
    matched,
    names_of,
    of_family,
    per_output,
    target_for,
    titles_of,
)
from levada.keras.engine.serialization import is_builtin, serialize
from levada.keras.engine.settings import settings, snake_case
from levada.keras.engine.symbolic import mask_of
from levada.keras.losses.base import combined_weights
from levada.keras.metrics import MeanMetricWrapper, Metric


def _measure(name: str) -> str | None:
    """The kind of metric, if the name is that of any accuracy or any cross-entropy."""
    is_spelled = name.islower() or (name.lower() in SHORTHANDS and differences.SHORTHANDS_IGNORE_CASE())
    return SHORTHANDS.get(name.lower()) if is_spelled else None


def _as_metric(identifier: Any, loss: Any) -> Metric:
    name = identifier if isinstance(identifier, str) else None
    is_canonical = differences.METRIC_NAMES_ARE_CANONICAL.value_in(current())
    if name and (measure := _measure(name)):
        short, direction = ("acc", "up") if measure == "accuracy" else ("ce", "down")
        metric = MeanMetricWrapper(functools.partial(of_family, measure, loss), short if is_canonical else name)
        metric._direction = direction
        return metric
    if isinstance(found := metrics.get(identifier), Metric):
        if name and not differences.METRIC_CLASSES_NAME_THEMSELVES.value_in(current()):
            found.name = name
        return found
    return MeanMetricWrapper(found, _name_of(found) if is_canonical or not name else name)


def _name_of(function: Any) -> str:
    name = getattr(function, "__name__", None) or getattr(function, "name", snake_case(type(function).__name__))
    if is_builtin(function):
        return differences.FORMULA_NAMES.value_in(current()).get(name, name)
    return snake_case(name) if name != snake_case(name) and differences.FUNCTION_NAMES_ARE_SNAKE_CASE() else name


class _Role(NamedTuple):
    label: str
    """The metric's name in logs."""
    output: int
    is_weighted: bool


class CompiledMetrics(Metric):
    """All the metrics of `compile` as one, whose result is a dict. They meet their outputs in the first step."""

    _untracked = ("_given",)

    def __init__(self, plain: Any, weighted: Any, output_names: Sequence[str], loss: CompiledLoss) -> None:
        super().__init__("compile_metrics")
        for given in (plain, weighted):
            # A wrong name fails early.
            map_identifiers(lambda x: isinstance(x, str) and (_measure(x) or metrics._family.named(x)), given)
        self._given, self._output_names, self._loss = (plain, weighted), output_names, loss
        self.is_used = bool(plain or weighted)
        self.metrics: list[Metric] = []
        self._roles: list[_Role] = []

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "_loss" not in state:  # In a pickle of release 0.1, a metric's name is its label, and no loss decides.
            self._loss = CompiledLoss(None, None, self._output_names)
            self._roles = [_Role(x.name, *role) for x, role in zip(self.metrics, state["_roles"], strict=True)]

    @property
    def labels(self) -> list[str]:
        return [role.label for role in self._roles]

    def build(self, y_true: Any, y_pred: Any) -> None:
        with speaking(self._dialect):
            titles, chosen = titles_of(y_pred, self._output_names), self._loss.of_outputs(y_pred)
            groups = [self._for_outputs(given, names_of(y_pred, self._output_names)) for given in self._given]
            for number, is_weighted in itertools.product(range(len(titles)), (False, True)):
                made = map_identifiers(
                    functools.partial(_as_metric, loss=chosen[number]), groups[is_weighted][number]
                )
                for metric in (x for x in nest.flatten(made) if x is not None):
                    label = self._label(
                        metric.name, f"{titles[number]}_" if len(titles) > 1 and titles[number] else "", is_weighted
                    )
                    if not differences.METRICS_KEEP_THEIR_NAMES.value_in(self._dialect):
                        metric.name = label
                    self.metrics.append(metric)
                    self._roles.append(_Role(label, number, is_weighted))

    def _label(self, name: str, prefix: str, is_weighted: bool) -> str:
        """A metric from a file may have its prefixes already."""
        name = name.removeprefix(prefix)
        if is_weighted and not name.startswith("weighted_"):
            is_twin = prefix + name in self.labels and differences.WEIGHTED_TWIN_IS_PREFIXED()
            name = f"weighted_{name}" if is_twin or differences.METRIC_NAMES_ARE_CANONICAL() else name
        numbered = (f"{prefix}{name}_{number}" for number in itertools.count(1))
        return next(label for label in itertools.chain([prefix + name], numbered) if label not in self.labels)

    def _for_outputs(self, given: Any, names: Sequence[str]) -> list[Any]:
        """A flat list is for every output; but in Keras 3, one of their number has a metric for each."""
        is_for_all = isinstance(given, dict) and "class_name" in given
        if isinstance(given, list | tuple):
            is_flat = not any(isinstance(x, list | tuple) for x in given)
            is_for_all = (
                len(names) == 1
                or len(given) != len(names)
                or (is_flat and not differences.METRICS_ARE_ONE_FOR_EACH_OUTPUT())
            )
        if is_for_all:
            is_shared = len(names) > 1
            given = [
                map_identifiers(lambda x: serialize(x) if is_shared and isinstance(x, Metric) else x, given)
            ] * len(names)
        return per_output("metrics", given, names, self._output_names)

    def update_state(self, y_true: Any, y_pred: Any, sample_weight: Any = None) -> None:
        if not self.is_used:
            return
        if not self.metrics:
            self.build(y_true, y_pred)
        with speaking(self._dialect):
            outputs = matched(y_true, y_pred, sample_weight, self._output_names)
            for metric, role in zip(self.metrics, self._roles, strict=True):
                _, target, prediction, weights = outputs[role.output]
                weights, mask = weights if role.is_weighted else None, mask_of(prediction)
                if mask is not None and not differences.METRICS_READ_MASKS(metric._dialect):
                    weights = combined_weights(settings.floatx, weights, mask)
                if (target := target_for(metric, target, prediction)) is not None:
                    metric.update_state(target, prediction, **{} if weights is None else {"sample_weight": weights})

    def result(self) -> dict[str, Any]:
        return results_of(self.metrics, self.labels)

    def reset_state(self) -> None:
        for metric in self.metrics:
            metric.reset_state()


def results_of(group: Sequence[Metric], labels: Sequence[str]) -> dict[str, Any]:
    results: dict[str, Any] = {}
    for metric, label in zip(group, labels, strict=True):
        result = metric.result()
        results |= result if isinstance(result, dict) else {label: result}
    return results
