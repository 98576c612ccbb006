"""A compiled model's losses, each matched with one of its outputs."""

import functools
import importlib
from collections.abc import Callable, Sequence
from typing import Any

from levada import ops
from levada.core import nest
from levada.core.tensor import Tensor
from levada.distribute.replicas import own_share
from levada.keras import losses
from levada.keras.dialects import Speaker, differences, speaking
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
from levada.keras.engine.settings import settings
from levada.keras.engine.symbolic import mask_of
from levada.keras.losses.base import combined_weights
from levada.keras.metrics import Mean, Metric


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


def __getattr__(name: str) -> Any:
    """A pickle of release 0.1 looks for `CompiledMetrics` here, as it does for `_by_shape`."""
    if name != "CompiledMetrics":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return importlib.import_module("levada.keras.engine.compiled_metrics").CompiledMetrics


def _as_loss(identifier: Any) -> losses.Loss:
    if isinstance(identifier, str) and SHORTHANDS.get(identifier) == "crossentropy":
        return losses.LossFunctionWrapper(functools.partial(_by_shape, "crossentropy"), name=identifier)
    found = losses.get(identifier)
    name = identifier if isinstance(identifier, str) else None
    return found if isinstance(found, losses.Loss) else losses.LossFunctionWrapper(found, name=name)
