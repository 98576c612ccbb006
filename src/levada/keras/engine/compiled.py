"""A compiled model's losses and metrics, each matched with one of its outputs."""

import functools
import itertools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from levada import ops
from levada.core import nest
from levada.core.tensor import Tensor
from levada.distribute.replicas import own_share
from levada.keras import losses, metrics
from levada.keras.dialects import Speaker, current, differences, speaking
from levada.keras.engine.converting import converted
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
from levada.keras.metrics import Mean, MeanMetricWrapper, Metric


def _loss_weights(weights: Any, prediction: Any) -> Any:
    """The sample weights, with the mask in them where the loss does not read it."""
    mask = mask_of(prediction)
    if mask is not None and differences.LOSSES_READ_MASKS():
        mask = None
    factors = [ops.cast(x, settings.floatx) for x in (weights, mask) if x is not None]
    if factors and differences.ZERO_WEIGHTS_ARE_LEFT_OUT():
        factors = [x / ops.reduce_mean(ops.cast(ops.not_equal(x, 0), x.dtype)) for x in factors]
    return combined_weights(settings.floatx, *factors)


def batch_size_of(*values: Any) -> Any:
    first = next((x for x in nest.flatten(values) if isinstance(x, Tensor) and x.type.shape), None)
    return 1 if first is None else ops.dims_of(first)[0]


def _shared(mean: Tensor) -> Tensor:
    return mean if (share := own_share()) is None else mean * ops.cast(share, mean.dtype)


def per_share(part: Tensor) -> Tensor:
    return part if (share := own_share()) is None else ops.divide_no_nan(part, ops.cast(share, part.dtype))


class LossTracker(Mean):
    """Keras 2 records the loss as it computes it, and Keras 3 leaves that to the step.

    To suit both, a loss that was offered is recorded when the result is read or the step ends, unless the step has
    recorded its own.
    """

    _offered: Callable[[], None] | None = None

    def offer(self, loss: Tensor, samples: Any) -> None:
        self._offered = lambda: self.record(loss, samples)

    def record(self, loss: Tensor, samples: Any) -> None:
        """In a replica, `loss` is its part of the whole batch's."""
        self.update_state(per_share(ops.reduce_mean(loss)), samples)

    def settle(self) -> None:
        if self._offered is not None:
            self._offered()

    def withdraw(self) -> None:
        self._offered = None

    def update_state(self, values: Any, sample_weight: Any = None) -> None:
        self.withdraw()
        super().update_state(values, sample_weight)

    def result(self) -> Tensor:
        self.settle()
        return super().result()


class CompiledLoss(Speaker):
    """The weighted sum of the outputs' losses. Where there are several outputs, each also has a metric.

    A replica's is its part of the whole batch's, so that the replicas' gradients add up to that one's.
    """

    def __init__(self, loss: Any, loss_weights: Any, output_names: Sequence[str]) -> None:
        self._resolved = map_identifiers(_as_loss, loss)
        self._weights, self._output_names = loss_weights, output_names
        self.tracker = LossTracker("loss")
        self._trackers: dict[str, Mean] = {}

    @property
    def metrics(self) -> list[Metric]:
        return list(self._trackers.values())

    def of_outputs(self, y_pred: Any) -> list[Any]:
        """The loss of each output, or None. This makes the metrics of those losses."""
        names = names_of(y_pred, self._output_names)
        chosen = per_output("losses", self._resolved or None, names, self._output_names)
        chosen = [x[0] if isinstance(x, list) and len(x) == 1 else x for x in chosen]
        if any(isinstance(x, list | dict) for x in chosen):
            raise ValueError(f"Each of the outputs {names} takes one loss, but one of them was given several.")
        count = sum(x is not None for x in chosen)
        are_logged = count > 1 or (count < len(names) and count and differences.ONLY_LOSS_IS_LOGGED_TWICE())
        for name, title, loss in zip(names, titles_of(y_pred, self._output_names), chosen, strict=True):
            if are_logged and loss is not None and name not in self._trackers:
                self._trackers[name] = Mean(f"{title or loss.name}_loss")
        return chosen

    def __call__(
        self, y_true: Any, y_pred: Any, sample_weight: Any = None, regularization_losses: Any = None
    ) -> Tensor:
        with speaking(self._dialect):
            terms = (
                self._terms(y_true, y_pred, sample_weight, bool(regularization_losses)) if self._resolved else []
            )
            weight = self.weight_of(batch_size_of(y_true, y_pred))
            terms += [_shared(_added(term)) for term in regularization_losses or ()]
            if not terms:
                raise ValueError("No loss to compute. Give `compile` a `loss`, or call `add_loss`.")
            total = functools.reduce(ops.add, terms)
            if total.type.shape != () and differences.TOTAL_LOSS_IS_AVERAGED():
                total = ops.reduce_mean(total)
        self.tracker.offer(total, weight)
        return total

    def weight_of(self, samples: Any) -> Any:
        """That of a batch's loss in the mean over batches."""
        is_weighed = self._resolved or differences.ADDED_LOSSES_WEIGH_BATCHES(self._dialect)
        return samples if is_weighed else own_share()

    def _terms(self, y_true: Any, y_pred: Any, sample_weight: Any, has_others: bool) -> list[Tensor]:
        outputs, terms = matched(y_true, y_pred, sample_weight, self._output_names), []
        factors = per_output("loss weights", self._weights, [name for name, *_ in outputs], self._output_names)
        for (name, target, prediction, weights), loss, factor in zip(
            outputs, self.of_outputs(y_pred), factors, strict=True
        ):
            if loss is None or (target is None and (y_true is not None or has_others)):
                self._trackers.pop(name, None)
                continue
            if target is None:
                raise ValueError(f"The model was compiled with the loss {loss.name}, but its data has no targets.")
            target = target_for(loss, target, prediction)
            try:
                value = ops.cast(loss(target, prediction, _loss_weights(weights, prediction)), settings.floatx)
            except Exception as error:
                error.add_note(
                    f"  In the loss of output '{name}': targets {_shape(target)}, output {_shape(prediction)}."
                )
                raise
            if (share := own_share()) is not None:  # A replica without a share has only a stand-in for a sample.
                value = ops.reduce_mean(value)
                value = (
                    value * ops.cast(ops.sign(share), value.dtype) if loss.reduction == "sum" else _shared(value)
                )
            if name in self._trackers:
                size = batch_size_of(prediction) if differences.OUTPUT_LOSSES_WEIGH_BATCHES() else share
                self._trackers[name].update_state(per_share(ops.reduce_mean(value)), size)
            terms.append(value if factor is None else value * factor)
        return terms


def _added(term: Any) -> Tensor:
    term = ops.cast(term, settings.floatx)
    if own_share() is not None:
        return ops.reduce_mean(term)
    return ops.reduce_sum(term) if term.type.shape != () and differences.ADDED_LOSSES_ARE_SUMMED() else term


def _shape(values: Any) -> Any:
    return nest.map_structure(lambda x: str(getattr(x, "shape", None)), values)


def _by_shape(measure: str, y_true: Tensor, y_pred: Tensor) -> Tensor:
    return of_family(measure, None, y_true, y_pred)


def _as_loss(identifier: Any) -> losses.Loss:
    if isinstance(identifier, str) and SHORTHANDS.get(identifier) == "crossentropy":
        return losses.LossFunctionWrapper(functools.partial(_by_shape, "crossentropy"), name=identifier)
    found = losses.get(identifier)
    name = identifier if isinstance(identifier, str) else None
    return found if isinstance(found, losses.Loss) else losses.LossFunctionWrapper(found, name=name)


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
            map_identifiers(lambda x: isinstance(x, str) and (_measure(x) or metrics.identifiers.named(x)), given)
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
                    update = converted(metric.update_state)
                    update(target, prediction, **{} if weights is None else {"sample_weight": weights})

    def result(self) -> dict[str, Any]:
        return results_of(self.metrics, self.labels)

    def reset_state(self) -> None:
        for metric in self.metrics:
            metric.reset_state()


def results_of(group: Sequence[Metric], labels: Sequence[str]) -> dict[str, Any]:
    results: dict[str, Any] = {}
    for metric, label in zip(group, labels, strict=True):
        result = converted(metric.result)()
        results |= result if isinstance(result, dict) else {label: result}
    return results
