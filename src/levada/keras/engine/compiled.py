"""A compiled model's losses and metrics, each matched with one of its outputs."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

from levada import ops
from levada.core import nest
from levada.core.tensor import Tensor
from levada.distribute.replicas import own_share
from levada.keras import losses, metrics
from levada.keras.engine.serialization import serialize
from levada.keras.engine.settings import settings
from levada.keras.metrics import Mean, MeanMetricWrapper, Metric


def _names(y_pred: Any, declared: Sequence[str]) -> list[str]:
    count = len(nest.flatten(y_pred))
    if isinstance(y_pred, dict) and len(y_pred) == count:
        return sorted(y_pred)
    return list(declared) if len(declared) == count else [f"output_{number + 1}" for number in range(count)]


def _per_output(what: str, given: Any, names: Sequence[str], aliases: Sequence[str]) -> list[Any]:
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


def _matched(
    y_true: Any, y_pred: Any, sample_weight: Any, declared: Sequence[str]
) -> list[tuple[str, Any, Any, Any]]:
    """The name, target, prediction and weights of each output."""
    names = _names(y_pred, declared)
    if len(names) == 1 and isinstance(y_true, list | tuple) and len(y_true) > 1:
        y_true = [y_true]  # The loss takes all of these at once.
    targets = _per_output("targets", y_true, names, declared)
    weights = _per_output("sample weights", sample_weight, names, declared)
    return list(zip(names, targets, nest.flatten(y_pred), weights, strict=True))


def batch_size_of(*values: Any) -> Any:
    first = next((x for x in nest.flatten(values) if isinstance(x, Tensor) and x.type.shape), None)
    return 1 if first is None else ops.dims_of(first)[0]


def _shared(mean: Tensor) -> Tensor:
    return mean if (share := own_share()) is None else mean * ops.cast(share, mean.dtype)


def _per_share(part: Tensor) -> Tensor:
    return part if (share := own_share()) is None else ops.divide_no_nan(part, ops.cast(share, part.dtype))


class LossTracker(Mean):
    """Keras 2 records the loss as it computes it, and Keras 3 leaves that to the step.

    To suit both, a loss that was offered is recorded when the result is read, unless the step has recorded its own.
    """

    _offered: Callable[[], None] | None = None

    def offer(self, loss: Tensor, samples: Any) -> None:
        self._offered = lambda: self.record(loss, samples)

    def record(self, loss: Tensor, samples: Any) -> None:
        """In a replica, `loss` is its part of the whole batch's."""
        self.update_state(_per_share(loss), samples)

    def withdraw(self) -> None:
        self._offered = None

    def update_state(self, values: Any, sample_weight: Any = None) -> None:
        self.withdraw()
        super().update_state(values, sample_weight)

    def result(self) -> Tensor:
        if self._offered is not None:
            self._offered()
        return super().result()


class CompiledLoss:
    """The weighted sum of the outputs' losses. Where there are several outputs, each also has a metric.

    A replica's is its part of the whole batch's, so that the replicas' gradients add up to that one's.
    """

    def __init__(self, loss: Any, loss_weights: Any, output_names: Sequence[str]) -> None:
        self._resolved = _map_identifiers(_as_loss, loss)
        self._weights, self._output_names = loss_weights, output_names
        self.tracker = LossTracker("loss")
        self._trackers: dict[str, Mean] = {}

    @property
    def metrics(self) -> list[Metric]:
        return list(self._trackers.values())

    def __call__(
        self, y_true: Any, y_pred: Any, sample_weight: Any = None, regularization_losses: Any = None
    ) -> Tensor:
        outputs = _matched(y_true, y_pred, sample_weight, self._output_names) if self._resolved else []
        names, terms = [name for name, *_ in outputs], []
        chosen = _per_output("losses", self._resolved or None, names, self._output_names)
        factors = _per_output("loss weights", self._weights if outputs else None, names, self._output_names)
        for (name, target, prediction, weights), loss, factor in zip(outputs, chosen, factors, strict=True):
            if loss is None or (target is None and (y_true is not None or regularization_losses)):
                continue
            if target is None:
                raise ValueError(f"The model was compiled with the loss {loss.name}, but its data has no targets.")
            try:
                value = ops.reduce_mean(ops.cast(loss(target, prediction, weights), settings.floatx))
            except Exception as error:
                error.add_note(
                    f"  In the loss of output '{name}': targets {_shape(target)}, output {_shape(prediction)}."
                )
                raise
            if (share := own_share()) is not None:  # A replica without a share has only a stand-in for a sample.
                value = (
                    value * ops.cast(ops.sign(share), value.dtype) if loss.reduction == "sum" else _shared(value)
                )
            if len(outputs) > 1:
                if name not in self._trackers:
                    self._trackers[name] = Mean(f"{name}_loss")
                self._trackers[name].update_state(_per_share(value), batch_size_of(prediction))
            terms.append(value if factor is None else value * factor)
        terms += [_shared(ops.reduce_mean(ops.cast(term, settings.floatx))) for term in regularization_losses or ()]
        if not terms:
            raise ValueError("No loss to compute. Give `compile` a `loss`, or call `add_loss`.")
        total = ops.add_n(terms)
        self.tracker.offer(total, batch_size_of(y_true, y_pred))
        return total


def _shape(values: Any) -> Any:
    return nest.map_structure(lambda x: str(getattr(x, "shape", None)), values)


def _map_identifiers(function: Callable[[Any], Any], given: Any) -> Any:
    if isinstance(given, list | tuple):
        return [_map_identifiers(function, item) for item in given]
    if isinstance(given, dict) and "class_name" not in given:
        return {key: _map_identifiers(function, item) for key, item in given.items()}
    return None if given is None else function(given)


def _as_loss(identifier: Any) -> losses.Loss:
    found = losses.get(identifier)
    return found if isinstance(found, losses.Loss) else losses.LossFunctionWrapper(found)


def _by_shape(measure: str, y_true: Tensor, y_pred: Tensor) -> Tensor:
    """The accuracy or cross-entropy of the family that the shapes call for."""
    family = "sparse_categorical" if y_true.rank < y_pred.rank or y_true.shape[-1] == 1 else "categorical"
    return getattr(metrics, f"{'binary' if y_pred.shape[-1] == 1 or y_pred.rank == 1 else family}_{measure}")(
        y_true, y_pred
    )


def _as_metric(identifier: Any) -> Metric:
    measure = {"acc": "accuracy", "accuracy": "accuracy", "ce": "crossentropy", "crossentropy": "crossentropy"}
    if not isinstance(identifier, str):
        found, name = metrics.get(identifier), None
    elif identifier in measure:
        found, name = functools.partial(_by_shape, measure[identifier]), identifier
    else:
        spellings = {
            "auc": "AUC",
            "precision": "Precision",
            "recall": "Recall",
            "f1_score": "F1Score",
            "r2_score": "R2Score",
        }
        spellings |= {"root_mean_squared_error": "RootMeanSquaredError"}
        found, name = metrics.get(spellings.get(identifier, identifier)), identifier
    if not isinstance(found, Metric):
        return MeanMetricWrapper(found, name)
    found.name = name or found.name
    return found


class CompiledMetrics(Metric):
    """All the metrics of `compile` as one, whose result is a dict. They meet their outputs in the first step."""

    _untracked = ("_given",)

    def __init__(self, plain: Any, weighted: Any, output_names: Sequence[str]) -> None:
        super().__init__("compile_metrics")
        for given in (plain, weighted):
            _map_identifiers(lambda x: isinstance(x, str) and _as_metric(x), given)  # A wrong name fails early.
        self._given, self._output_names = (plain, weighted), output_names
        self.is_used = bool(plain or weighted)
        self.metrics: list[Metric] = []
        self._roles: list[tuple[int, bool]] = []
        """For each metric, the number of its output and whether it is weighted."""

    def build(self, y_true: Any, y_pred: Any) -> None:
        declared = self._output_names
        names = _names(y_pred, declared)
        plain, weighted = (self._for_outputs(given, names, declared) for given in self._given)
        for number, name in enumerate(names):
            for is_weighted, group in ((False, plain[number]), (True, weighted[number])):
                for metric in group:
                    prefix = f"{name}_" if len(names) > 1 and not metric.name.startswith(f"{name}_") else ""
                    is_taken = any(other.name == prefix + metric.name for other in self.metrics)
                    metric.name = prefix + "weighted_" * (is_taken and is_weighted) + metric.name
                    self.metrics.append(metric)
                    self._roles.append((number, is_weighted))

    @staticmethod
    def _for_outputs(given: Any, names: Sequence[str], declared: Sequence[str]) -> list[list[Metric]]:
        """A flat list that is not one for each output, as in Keras 3, is for every output, as in Keras 2."""
        is_config = isinstance(given, dict) and "class_name" in given
        if is_config or (isinstance(given, list | tuple) and (len(names) == 1 or len(given) != len(names))):
            is_shared = len(names) > 1
            given = [
                _map_identifiers(lambda x: serialize(x) if is_shared and isinstance(x, Metric) else x, given)
            ] * len(names)
        groups = (_map_identifiers(_as_metric, group) for group in _per_output("metrics", given, names, declared))
        return [[metric for metric in nest.flatten(group) if metric is not None] for group in groups]

    def update_state(self, y_true: Any, y_pred: Any, sample_weight: Any = None) -> None:
        if not self.is_used:
            return
        if not self.metrics:
            self.build(y_true, y_pred)
        outputs = _matched(y_true, y_pred, sample_weight, self._output_names)
        for metric, (number, is_weighted) in zip(self.metrics, self._roles, strict=True):
            _, target, prediction, weights = outputs[number]
            if target is not None:
                if isinstance(target, Tensor) and prediction.type.shape == (*target.dims, 1):
                    target = ops.expand_dims(target, -1)
                metric.update_state(target, prediction, **{"sample_weight": weights} if is_weighted else {})

    def result(self) -> dict[str, Any]:
        return results_of(self.metrics)

    def reset_state(self) -> None:
        for metric in self.metrics:
            metric.reset_state()


def results_of(group: Sequence[Metric]) -> dict[str, Any]:
    results: dict[str, Any] = {}
    for metric in group:
        result = metric.result()
        results |= result if isinstance(result, dict) else {metric.name: result}
    return results
