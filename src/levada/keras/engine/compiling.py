"""`compile`, and the steps that a subclass may override."""

import inspect
import numbers
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from types import FunctionType
from typing import Any

from levada import ops
from levada.core.conversion import convert
from levada.core.tape import Tape
from levada.core.tensor import Tensor
from levada.distribute.replicas import all_sum, current
from levada.keras import dialects, optimizers
from levada.keras.dialects import differences
from levada.keras.engine.batches import unpack_x_y_sample_weight
from levada.keras.engine.closures import noting_values
from levada.keras.engine.compiled import CompiledLoss, CompiledMetrics, batch_size_of, per_share, results_of
from levada.keras.engine.converting import converted
from levada.keras.engine.graph_mode import GraphOptimizer
from levada.keras.engine.layer import Layer
from levada.keras.engine.matching import map_identifiers
from levada.keras.engine.serialization import deserialize_value, is_builtin, serialize
from levada.keras.engine.settings import frozen_in_phase
from levada.keras.engine.signatures import Signature
from levada.keras.engine.steps import CompiledStep
from levada.keras.engine.tracking import unique
from levada.keras.metrics import Metric
from levada.keras.optimizers.graph_updates import apply_own_updates


def _has_leaf(values: Any, kind: Any) -> bool:
    """A config, such as a saved metric's, is not looked into."""
    found: list[bool] = []
    map_identifiers(lambda x: found.append(isinstance(x, kind)), values)
    return any(found)


def _asks_for_training(layer: Any) -> bool:
    return "training" in Signature.of(type(layer).call).defaults


def _heeds_training(layer: Any) -> bool:
    """A built-in layer that holds others only hands the flag on, and rates of dropout may be 0."""
    if not is_builtin(type(layer).call):
        return _asks_for_training(layer)
    rates = [vars(layer)[name] for name in ("dropout", "recurrent_dropout") if name in vars(layer)]
    return _asks_for_training(layer) and (any(rates) if rates else not layer._sublayers())


@contextmanager
def _flags_set(flags: Mapping[Layer, bool], put: Callable[[Layer, bool], None]) -> Iterator[None]:
    """Give layers these values of `trainable` for a while."""
    changed = [layer for layer, flag in flags.items() if layer.trainable != flag]
    for layer in changed:
        put(layer, flags[layer])
    try:
        yield
    finally:
        for layer in changed:
            put(layer, not flags[layer])


def _put_with_weights(layer: Layer, flag: bool) -> None:
    layer._set_own_trainable(flag)


def _put_alone(layer: Layer, flag: bool) -> None:
    layer._trainable = flag


class Compilable(Layer):
    """The part of a model that knows what one step of training, testing or predicting is."""

    _untracked: tuple[str, ...] = (
        "_compile_arguments",
        "_compiled_trainable",
        "_first_step_trainable",
        "compiled_metrics",
        "_steps",
        "_team",
        "loss",
    )

    compiled = False
    optimizer: Any = None
    loss: Any = None
    compiled_loss: CompiledLoss
    compiled_metrics: CompiledMetrics
    _run_eagerly = False
    _team: Any = None
    """The replicas that it trains on: those of the strategy under which it was made or compiled."""
    _compiled_trainable: Mapping[Layer, bool] = {}
    _first_step_trainable: Mapping[Layer, bool] = {}
    """The flags that had changed by then, if they are what moves statistics in its dialect."""

    steps_per_execution = 1

    def compile(
        self,
        optimizer: Any = "rmsprop",
        loss: Any = None,
        metrics: Any = None,
        loss_weights: Any = None,
        weighted_metrics: Any = None,
        run_eagerly: bool | None = None,
        steps_per_execution: Any = 1,
        jit_compile: Any = "auto",
        auto_scale_loss: bool = True,
        *,
        sample_weight_mode: str | None = None,
        experimental_run_tf_function: Any = None,
    ) -> None:
        """Say how the model trains. Before Keras 3, the layers that are trainable now are the ones that will learn.

        With `steps_per_execution`, `fit` and `evaluate` take so many steps between two calls of the callbacks. The
        arguments after it change no result: a step is always compiled, sample weights may always
        have a time axis, and nothing is computed in half precision unasked.
        """
        if _has_leaf(metrics, numbers.Real) or _has_leaf(loss_weights, (str, Metric, FunctionType)):
            metrics, loss_weights = loss_weights, metrics  # By position, Keras 3 has them the other way round.
        if weighted_metrics in ("temporal", "samplewise"):  # Keras 2 has `sample_weight_mode` in that place.
            weighted_metrics, run_eagerly = run_eagerly, None
        names, self._team = getattr(self, "output_names", ()), current.team or self._team
        optimizer = optimizer.for_keras() if isinstance(optimizer, GraphOptimizer) else optimizer
        with dialects.speaking(dialects.host_of(self._dialect)):
            self.optimizer, self.loss = optimizers.get(optimizer), loss
            if getattr(self.optimizer, "built", False):
                self.optimizer._compiled_for(self.trainable_weights)
            self.compiled_loss = CompiledLoss(loss, loss_weights, names)
            self.compiled_metrics = CompiledMetrics(metrics, weighted_metrics, names, self.compiled_loss)
        self._compile_arguments = {
            "loss": loss,
            "loss_weights": loss_weights,
            "metrics": metrics,
            "weighted_metrics": weighted_metrics,
        }
        self._compiled_trainable = {layer: layer.trainable for layer in self._flatten_layers()}
        self._first_step_trainable = {}
        self.steps_per_execution = 1 if steps_per_execution in (None, "auto") else int(steps_per_execution)
        if self.steps_per_execution < 1:
            raise ValueError(f"`steps_per_execution` must be at least 1, not {steps_per_execution}.")
        self.compiled, self.jit_compile, self.run_eagerly = True, jit_compile, bool(run_eagerly)
        if differences.LOGS_ARE_OF_THE_BATCH.value_in(self._training_dialect) and names and hasattr(self, "output"):
            self.compiled_metrics.build(None, self.output)  # So `metrics_names` is whole before the first step.

    @property
    def _training_dialect(self) -> dialects.Dialect:
        """That in which it was compiled."""
        return self.compiled_loss._dialect if self.compiled else self._dialect

    @property
    def distribute_strategy(self) -> Any:
        return self._team

    @property
    def run_eagerly(self) -> bool:
        return self._run_eagerly or any(layer._dynamic for layer in self._flatten_layers())

    @run_eagerly.setter
    def run_eagerly(self, value: bool) -> None:
        self._run_eagerly = value
        self._forget_steps()

    def get_compile_config(self) -> dict[str, Any] | None:
        if not self.compiled:
            return None
        if self.optimizer is not None and not self.optimizer.is_saved:
            return None
        return serialize({"optimizer": self.optimizer, **self._compile_arguments, "run_eagerly": self._run_eagerly})

    def compile_from_config(self, config: Mapping[str, Any]) -> None:
        """A model whose `compile` takes other arguments stays as it is."""
        if type(self).compile is Compilable.compile:
            self.compile(**deserialize_value(dict(config)))
            if self.built and self.optimizer is not None:
                self.optimizer.build(self.trainable_variables)

    @property
    def metrics(self) -> list[Metric]:
        own = self._layer_metrics()
        if not self.compiled:
            return own
        compiled = [self.compiled_metrics] if self.compiled_metrics.is_used else []
        tracker = [] if any(metric.name == "loss" for metric in own) else [self.compiled_loss.tracker]
        return unique([*tracker, *self.compiled_loss.metrics, *compiled, *own])

    @property
    def metrics_names(self) -> list[str]:
        """In the order of the results of `evaluate`."""
        return self._in_order(
            label for x in self.metrics for label in (x.labels if isinstance(x, CompiledMetrics) else [x.name])
        )

    def _in_order(self, labels: Iterable[str]) -> list[str]:
        """Those that are the names of metrics, in the metrics' order, and then the others, sorted."""
        names, given = list[str](), set(labels)
        for metric in self.metrics:
            if isinstance(metric, CompiledMetrics):  # Keras 3 reports the first of two with one name twice.
                names += [part.name for part in metric.metrics]
            elif metric.name not in names:
                names.append(metric.name)
        return [*(name for name in names if name in given), *sorted(given - set(names))]

    def reset_metrics(self) -> None:
        for metric in self.metrics:
            metric.reset_state()

    def get_metrics_result(self) -> dict[str, Any]:
        group = self.metrics
        return results_of(group, [metric.name for metric in group])

    def compute_loss(
        self, x: Any = None, y: Any = None, y_pred: Any = None, sample_weight: Any = None, training: bool = True
    ) -> Tensor:
        return self.compiled_loss(y, y_pred, sample_weight, self.losses)

    def compute_metrics(self, x: Any, y: Any, y_pred: Any, sample_weight: Any = None) -> dict[str, Any]:
        self.compiled_metrics.update_state(y, y_pred, sample_weight)
        return self.get_metrics_result()

    def _outputs(self, x: Any, training: bool) -> Any:
        """Keras 3 tells a model that it trains only if its `call` asks, so that otherwise no layer hears of it."""
        if _asks_for_training(self):
            return self(x, training=training)
        row = differences.STEPS_ALWAYS_SAY_TRAINING
        ask = row if training and any(map(_heeds_training, self._flatten_layers())) else row.quietly
        return self(x, training=training) if ask(self._training_dialect) else self(x)

    def _forward(self, data: Any, training: bool) -> tuple[Tensor, Callable[[], dict[str, Any]]]:
        """The loss of a batch, and a function that updates the metrics and gives the logs."""
        x, y, sample_weight = unpack_x_y_sample_weight(data)
        y_pred = self._outputs(x, training)
        mode = {"training": training} if "training" in inspect.signature(self.compute_loss).parameters else {}
        sees_phase = differences.LOSSES_SEE_THE_PHASE.quietly(self._training_dialect)
        with frozen_in_phase(training) if sees_phase else nullcontext():
            loss = convert(converted(self.compute_loss)(x, y, y_pred, sample_weight, **mode))

        def report() -> dict[str, Any]:
            self.compiled_loss.tracker.record(loss, self.compiled_loss.weight_of(batch_size_of(x)))
            logs = self.compute_metrics(x, y, y_pred, sample_weight)
            is_own = differences.LOGS_ARE_OF_THE_BATCH.value_in(self._training_dialect)
            return logs | {"loss": per_share(ops.reduce_mean(loss))} if is_own else logs

        return loss, report

    def _descend(self, data: Any) -> tuple[Tensor, Callable[[], dict[str, Any]]]:
        """`_forward`, and one update of the weights."""
        with Tape() as tape, _flags_set(self._first_step_trainable, _put_alone):
            loss, report = self._forward(data, training=True)
        if not (weights := self.trainable_weights) and not self.trainable and self._compiled_trainable.get(self):
            warnings.warn(
                f"Model '{self.name}' was frozen after `compile`, so in Keras 3 it learns nothing.", stacklevel=1
            )
        gradients = tape.gradients([(loss, self.optimizer.scale_loss(ops.ones_like(loss)))], weights)
        if is_builtin(getattr(type(self.optimizer), "get_updates", Layer)):
            self.optimizer.apply(gradients, weights)
        else:
            apply_own_updates(self.optimizer, loss, all_sum(gradients), weights)
        return loss, report

    def train_step(self, data: Any) -> dict[str, Any]:
        """One step on one batch, which gives the logs. Override it to change what `fit` does."""
        return self._descend(data)[1]()

    def test_step(self, data: Any) -> dict[str, Any]:
        return self._forward(data, training=False)[1]()

    def predict_step(self, data: Any) -> Any:
        return self._outputs(unpack_x_y_sample_weight(data)[0], training=False)

    @contextmanager
    def _as_compiled(self) -> Iterator[None]:
        try:
            with _flags_set(self._flags_to_restore(), _put_with_weights), noting_values():
                yield
            self.compiled_loss.tracker.settle()
        finally:
            self.compiled_loss.tracker.withdraw()

    def _flags_to_restore(self) -> dict[Layer, bool]:
        changed = {layer: was for layer, was in self._compiled_trainable.items() if layer.trainable != was}
        return changed if changed and differences.COMPILE_FIXES_TRAINABLE(self._training_dialect) else {}

    def _flags_for_updates(self) -> dict[Layer, bool]:
        flags = {layer: not was for layer, was in self._flags_to_restore().items()}
        has_state = any(x._running_state() for layer in flags for x in layer._flatten_layers())
        return flags if has_state and not differences.COMPILE_FIXES_UPDATES(self._training_dialect) else {}

    def _step(self, name: str) -> CompiledStep:
        """The compiled form of train_step, test_step or predict_step."""
        steps = vars(self).setdefault("_steps", {})
        if name not in steps:
            if name != "predict_step" and not self.compiled:
                raise ValueError("You must call `compile()` before training or evaluating the model.")
            written = getattr(self, name)

            def method(batch: Any) -> Any:
                return converted(written)(batch)

            if name == "train_step":
                self._first_step_trainable = self._flags_for_updates()
            if name == "predict_step":
                steps[name] = CompiledStep(noting_values()(method), name, self.run_eagerly)
            elif self._team is None or (self._team.size == 1 and self._team.places[0] is None):
                steps[name] = CompiledStep(self._as_compiled()(method), name, self.run_eagerly)
            else:
                from levada.keras.engine.shared_steps import SharedStep

                steps[name] = SharedStep(self._as_compiled()(method), name, self.run_eagerly, self._team)
        return steps[name]

    def make_predict_function(self, force: bool = False) -> CompiledStep:
        if force:
            self._forget_steps()
        return self._step("predict_step")

    _make_predict_function = make_predict_function

    def _forget_steps(self) -> None:
        vars(self).pop("_steps", None)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("_steps", "_team")}
