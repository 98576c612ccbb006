"""Running measures of predictions, counted on the host."""

import math
from collections.abc import Sequence
from typing import Any

import numpy

from levada.core.errors import ShapeError
from levada.mx.base import ArgumentError, Registry, as_list, choose

_registry = Registry("metric")
register = _registry.register


def create(metric: Any, *args: Any, **kwargs: Any) -> Any:
    """From a name, a function of labels and predictions, or a list of those."""
    if isinstance(metric, list):
        return CompositeEvalMetric([create(one, *args, **kwargs) for one in metric])
    return CustomMetric(metric, *args, **kwargs) if callable(metric) else _registry.create(metric, *args, **kwargs)


def check_label_shapes(labels: Any, preds: Any, wrap: bool = False, shape: bool = False) -> tuple[Any, Any]:
    first, second = (x.shape if shape else len(x) for x in (labels, preds))
    if first != second:
        raise ShapeError(f"The labels do not fit the predictions: {first} against {second}.")
    return (as_list(labels), as_list(preds)) if wrap else (labels, preds)


class EvalMetric:
    """The quotient of `sum_metric` and `num_inst`, to which `update` adds."""

    _default_name = ""

    def __init__(self, name: str | None = None, output_names: Any = None, label_names: Any = None) -> None:
        self.name, self.output_names, self.label_names = name or self._default_name, output_names, label_names
        self.reset()

    def reset(self) -> None:
        self.sum_metric: Any = 0.0
        self.num_inst = 0

    def reset_local(self) -> None:
        """For callbacks. `Module.fit` counts the whole epoch in a copy of its own."""
        self.reset()

    def _measure(self, label: numpy.ndarray, pred: numpy.ndarray) -> tuple[Any, int]:
        raise NotImplementedError(f"{type(self).__name__} must define update.")

    def update(self, labels: Any, preds: Any) -> None:
        for label, pred in zip(*check_label_shapes(as_list(labels), as_list(preds)), strict=True):
            total, count = self._measure(numpy.asarray(label), numpy.asarray(pred))
            self.sum_metric += total
            self.num_inst += count

    def update_dict(self, label: dict[str, Any], pred: dict[str, Any]) -> None:
        self.update([label[k] for k in self.label_names or label], [pred[k] for k in self.output_names or pred])

    def _finished(self, mean: Any) -> float:
        return float(mean)

    def get(self) -> tuple[Any, Any]:
        return self.name, self._finished(self.sum_metric / self.num_inst) if self.num_inst else math.nan

    def get_name_value(self) -> list[tuple[str, float]]:
        return list(zip(*map(as_list, self.get()), strict=True))

    def __str__(self) -> str:
        return f"EvalMetric: {dict(self.get_name_value())}"


@register
class CompositeEvalMetric(EvalMetric):
    def __init__(self, metrics: Sequence[Any] | None = None, name: str = "composite", **kwargs: Any) -> None:
        self.metrics = [create(metric) for metric in metrics or ()]
        super().__init__(name, **kwargs)

    def add(self, metric: Any) -> None:
        self.metrics.append(create(metric))

    def get_metric(self, index: int) -> Any:
        return self.metrics[index]

    def reset(self) -> None:
        for metric in self.metrics:
            metric.reset()

    def update(self, labels: Any, preds: Any) -> None:
        for metric in self.metrics:
            metric.update(labels, preds)

    def update_dict(self, label: dict[str, Any], pred: dict[str, Any]) -> None:
        label, pred = (
            {name: x for name, x in arrays.items() if names is None or name in names}
            for arrays, names in ((label, self.label_names), (pred, self.output_names))
        )
        for metric in self.metrics:
            metric.update_dict(label, pred)

    def get(self) -> tuple[Any, Any]:
        pairs = [pair for metric in self.metrics for pair in metric.get_name_value()]
        return [name for name, _ in pairs], [value for _, value in pairs]


@register
class Accuracy(EvalMetric):
    """How often the predicted class is the label."""

    _default_name = "accuracy"

    def __init__(self, axis: int = 1, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.axis = axis

    def _measure(self, label: numpy.ndarray, pred: numpy.ndarray) -> tuple[Any, int]:
        guesses = pred if pred.shape == label.shape else pred.argmax(self.axis)
        label, guesses = check_label_shapes(label.astype(int).ravel(), guesses.astype(int).ravel())
        return (label == guesses).sum(), len(label)


@register
class TopKAccuracy(EvalMetric):
    _default_name = "top_k_accuracy"

    def __init__(self, top_k: int = 1, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.top_k, self.name = top_k, f"{self.name}_{top_k}"

    def _measure(self, label: numpy.ndarray, pred: numpy.ndarray) -> tuple[Any, int]:
        check_label_shapes(label, pred)
        count = min(self.top_k, pred.shape[-1])
        best = pred.astype("float32").argpartition(-count).reshape(len(pred), -1)[:, -count:]
        return (best == label.astype(int).reshape(-1, 1)).sum(), len(label)


@register
class F1(EvalMetric):
    """The "macro" average is the mean of the updates' scores, and "micro" the score of all samples."""

    _default_name = "f1"

    def __init__(self, *args: Any, average: str = "macro", **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.average = choose("average", average, ("macro", "micro"))

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({"_counts": numpy.zeros(4)} | state)
        if numpy.ndim(self.sum_metric):  # A pickle of release 0.1 has the counts of a micro average there.
            self._counts = self.sum_metric
            self.update([], [])

    def _score(self, rejections: float, false_alarms: float, misses: float, hits: float) -> float:
        return 2 * hits / (2 * hits + false_alarms + misses) if hits else 0.0

    def reset(self) -> None:
        super().reset()
        self._counts = numpy.zeros(4)

    def _outcomes(self, label: Any, pred: Any) -> numpy.ndarray:
        """How many there are of each, in the order of `_score`."""
        label, pred = check_label_shapes(numpy.asarray(label).astype(int), numpy.asarray(pred))
        if len(classes := numpy.unique(label)) > 2:
            raise ArgumentError(f"{type(self).__name__} is for two classes, but the labels are {classes}.")
        return numpy.bincount((2 * (label == 1) + (pred.argmax(1) == 1)).ravel(), minlength=4)

    def update(self, labels: Any, preds: Any) -> None:
        counts = sum(map(self._outcomes, *check_label_shapes(as_list(labels), as_list(preds))), numpy.zeros(4))
        if self.average == "macro":
            self.sum_metric += self._score(*counts)
            self.num_inst += 1
        else:
            self._counts += counts
            self.num_inst = int(self._counts.sum())
            self.sum_metric = self._score(*self._counts) * self.num_inst


@register
class MCC(F1):
    _default_name = "mcc"

    def _score(self, rejections: float, false_alarms: float, misses: float, hits: float) -> float:
        margins = math.prod(a + b for a in (hits, rejections) for b in (false_alarms, misses))
        return (hits * rejections - false_alarms * misses) / math.sqrt(margins) if margins else 0.0


def _chances(label: numpy.ndarray, pred: numpy.ndarray) -> numpy.ndarray:
    """Those of the right classes."""
    label, rows = check_label_shapes(label.astype(int).ravel(), pred.reshape(-1, pred.shape[-1]))
    return rows[numpy.arange(len(rows)), label]


@register
class CrossEntropy(EvalMetric):
    _default_name = "cross-entropy"

    def __init__(self, eps: float = 1e-12, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.eps = eps

    def _measure(self, label: numpy.ndarray, pred: numpy.ndarray) -> tuple[Any, int]:
        return -numpy.log(_chances(label, pred) + self.eps).sum(), label.size


@register
class NegativeLogLikelihood(CrossEntropy):
    _default_name = "nll-loss"


@register
class Perplexity(EvalMetric):
    _default_name = "perplexity"

    def __init__(self, ignore_label: int | None, axis: int = -1, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.ignore_label, self.axis = ignore_label, axis

    def _measure(self, label: numpy.ndarray, pred: numpy.ndarray) -> tuple[Any, int]:
        nearest = label.clip(0, pred.shape[self.axis] - 1)
        counted = _chances(nearest, numpy.moveaxis(pred, self.axis, -1))[label.ravel() != self.ignore_label]
        return -numpy.log(numpy.maximum(counted, 1e-10)).sum(), len(counted)

    def _finished(self, mean: Any) -> float:
        return math.exp(mean)


def _errors(label: numpy.ndarray, pred: numpy.ndarray) -> numpy.ndarray:
    """A vector counts as a column."""
    return numpy.subtract(*(x[:, None] if x.ndim == 1 else x for x in (label, pred)))


@register
class MAE(EvalMetric):
    """The mean of each batch's mean absolute error."""

    _default_name = "mae"

    def _measure(self, label: numpy.ndarray, pred: numpy.ndarray) -> tuple[Any, int]:
        return abs(_errors(label, pred)).mean(), 1


@register
class MSE(EvalMetric):
    """The mean of each batch's mean squared error."""

    _default_name = "mse"

    def _measure(self, label: numpy.ndarray, pred: numpy.ndarray) -> tuple[Any, int]:
        return (_errors(label, pred) ** 2).mean(), 1


@register
class RMSE(EvalMetric):
    """The mean of each batch's root mean squared error."""

    _default_name = "rmse"

    def _measure(self, label: numpy.ndarray, pred: numpy.ndarray) -> tuple[Any, int]:
        return (_errors(label, pred) ** 2).mean() ** 0.5, 1


@register
class PearsonCorrelation(EvalMetric):
    """The "macro" average is the mean of the batches' correlations, and "micro" that of all samples."""

    _default_name, average = "pearsonr", "macro"

    def __init__(
        self, name: str | None = None, output_names: Any = None, label_names: Any = None, average: str = "macro"
    ) -> None:
        super().__init__(name, output_names, label_names)
        self.average = choose("average", average, ("macro", "micro"))

    def reset(self) -> None:
        super().reset()
        self._moments = numpy.zeros((3, 3))
        """The sums of the products of 1, the label and the prediction."""

    def get(self) -> tuple[Any, Any]:
        if self.average == "macro" or not self.num_inst:
            return super().get()
        sums = self._moments[0, 1:]
        spread = self._moments[1:, 1:] - numpy.outer(sums, sums) / self._moments[0, 0]
        return self.name, float(spread[0, 1] / math.sqrt(spread[0, 0] * spread[1, 1]))

    def _measure(self, label: numpy.ndarray, pred: numpy.ndarray) -> tuple[Any, int]:
        if self.average == "micro":
            rows = numpy.stack([numpy.ones(label.size), label.ravel(), pred.ravel()])
            self._moments += rows @ rows.T
        return numpy.corrcoef(label.flat, pred.flat)[0, 1], 1


@register
class PCC(EvalMetric):
    """Matthews's correlation for any number of classes, over all samples."""

    _default_name = "pcc"

    def reset(self) -> None:
        super().reset()
        self._confusion = numpy.zeros((2, 2))

    def _measure(self, label: numpy.ndarray, pred: numpy.ndarray) -> tuple[Any, int]:
        classes = numpy.stack([label, pred if pred.shape == label.shape else pred.argmax(1)]).astype(int)
        self._confusion = numpy.pad(self._confusion, (0, max(classes.max() + 1 - len(self._confusion), 0)))
        numpy.add.at(self._confusion, tuple(classes), 1)
        return 0, 1

    def get(self) -> tuple[Any, Any]:
        count, true, guessed = self._confusion.sum(), self._confusion.sum(1), self._confusion.sum(0)
        spread = math.sqrt((count**2 - true @ true) * (count**2 - guessed @ guessed))
        return self.name, float(count * self._confusion.trace() - true @ guessed) / spread if spread else math.nan


@register
class Loss(EvalMetric):
    """The mean of the predictions themselves."""

    _default_name = "loss"

    def update(self, labels: Any, preds: Any) -> None:
        super().update(preds, preds)

    def _measure(self, label: numpy.ndarray, pred: numpy.ndarray) -> tuple[Any, int]:
        return pred.sum(), pred.size


class CustomMetric(EvalMetric):
    """`feval` takes NumPy labels and predictions, and gives a score, or a sum and a count."""

    def __init__(
        self, feval: Any, name: str | None = None, allow_extra_outputs: bool = False, **kwargs: Any
    ) -> None:
        super().__init__(
            name or (f"custom({feval.__name__})" if "<" in feval.__name__ else feval.__name__), **kwargs
        )
        self._feval, self._allow_extra_outputs = feval, allow_extra_outputs

    def update(self, labels: Any, preds: Any) -> None:
        super().update(labels, as_list(preds)[: len(as_list(labels))] if self._allow_extra_outputs else preds)

    def _measure(self, label: numpy.ndarray, pred: numpy.ndarray) -> tuple[Any, int]:
        result = self._feval(label, pred)
        return result if isinstance(result, tuple) else (result, 1)


np = CustomMetric

register(Accuracy, "acc")
register(TopKAccuracy, "top_k_accuracy")
register(TopKAccuracy, "top_k_acc")
register(CrossEntropy, "ce")
register(NegativeLogLikelihood, "nll_loss")
register(CompositeEvalMetric, "composite")
register(PearsonCorrelation, "pearsonr")
