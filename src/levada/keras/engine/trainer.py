"""The loops that feed a model's steps: fit, evaluate and predict."""

import itertools
import warnings
from collections.abc import Container, Iterator, Mapping
from operator import attrgetter
from typing import Any

import numpy as np

from levada.core import nest
from levada.core.dispatch import context
from levada.keras.callbacks.base import CallbackList, History, Logs, plain_logs
from levada.keras.dialects import current, differences, with_defaults
from levada.keras.dialects.differences.training import StreamLoss
from levada.keras.engine.batch_logs import BatchRecord, listed_validation_data
from levada.keras.engine.batches import (
    Arrays,
    Batch,
    Batches,
    Stream,
    as_arrays,
    batches,
    is_stream,
    one_batch,
    split_tail,
    unpack_x_y_sample_weight,
    weighted,
)
from levada.keras.engine.compiling import Compilable
from levada.keras.engine.steps import CompiledStep


class Trainer(Compilable):
    """`workers` threads make a PyDataset's batches. `use_multiprocessing` and `max_queue_size` change no result."""

    history: History | None = None
    stop_training = stop_evaluating = stop_predicting = False

    _resume_at: tuple[int, int] | None = None
    """The epoch and the step from which `fit` goes on, if a callback sets it as training begins."""
    _order_seed: int | None = None
    """The training data's `seed`, which such a callback may set too."""

    @with_defaults
    def fit(
        self,
        x: Any = None,
        y: Any = None,
        batch_size: int | None = None,
        epochs: int = 1,
        verbose: Any = "auto",
        callbacks: Any = None,
        validation_split: float = 0.0,
        validation_data: Any = None,
        shuffle: Any = True,
        class_weight: Any = None,
        sample_weight: Any = None,
        initial_epoch: int = 0,
        steps_per_epoch: int | None = None,
        validation_steps: int | None = None,
        validation_batch_size: int | None = None,
        validation_freq: int | Container[int] = 1,
        max_queue_size: int = 10,
        workers: int | None = None,
        use_multiprocessing: bool = False,
        *,
        nb_epoch: int | None = None,
    ) -> History:
        """Train for some epochs, and give a `History` of the losses and metrics."""
        self._step("train_step")
        epochs = epochs if nb_epoch is None else nb_epoch
        class_weight = self._class_weights(class_weight, sample_weight)
        if validation_split and validation_data is None:
            (x, y, sample_weight), validation_data = split_tail(x, y, sample_weight, validation_split)
            if class_weight and differences.CLASS_WEIGHTS_REACH_VALIDATION(self._training_dialect):
                validation_data = weighted(validation_data, class_weight)
        source = self._batches(
            x, y, sample_weight, batch_size, steps_per_epoch, shuffle, class_weight, workers, epochs=epochs
        )
        validation = None
        if validation_data is not None:
            x, y, weights = unpack_x_y_sample_weight(
                (validation_data,) if is_stream(validation_data) else validation_data
            )
            validation = self._batches(
                x, y, weights, validation_batch_size or batch_size, validation_steps, workers=workers
            )
        hooks = self._hooks(callbacks, verbose, source, epochs, add_history=True, validates=validation is not None)
        dialect = self._training_dialect
        if isinstance(validation, Arrays) and differences.CALLBACKS_GET_VALIDATION_DATA.value_in(dialect):
            for callback in hooks:
                callback.validation_data = listed_validation_data(*as_arrays(x, y, weights))
        self.stop_training, self._order_seed, logs = False, source.seed, {}
        hooks.on_train_begin()
        source.seed = self._order_seed
        first_epoch, first_step = self._resume_at or (initial_epoch, 0)
        is_resumed, self._resume_at = self._resume_at is not None, None
        for _ in range(initial_epoch, first_epoch):
            source.skip_epoch()
        for epoch in range(first_epoch, epochs):
            self.reset_metrics()
            hooks.on_epoch_begin(epoch)
            logs = self._train_epoch(source, hooks, first_step if is_resumed and epoch == first_epoch else None)
            if source.is_used_up:
                break
            is_cut = self.stop_training and differences.STOPPING_SKIPS_VALIDATION.value_in(dialect)
            if validation is not None and not is_cut and _is_due(epoch + 1, validation_freq):
                tested = {f"val_{name}": value for name, value in self._test(validation, hooks).items()}
                is_first = differences.ORDER_OF_LOGS.value_in(dialect) == "validation first"
                logs = Logs({**tested, **logs} if is_first else {**logs, **tested})
            hooks.on_epoch_end(epoch, logs)
            if self.stop_training:
                break
        if self.optimizer is not None and epochs > first_epoch:
            self.optimizer.finalize_variable_values(self.trainable_weights)
        hooks.on_train_end(logs)
        if self._team is not None:
            self._team.world.barrier()  # The other ranks may go on to read what the chief has written.
        assert self.history is not None
        return self.history

    def _class_weights(self, given: Any, sample_weight: Any) -> Mapping[Any, Any] | None:
        """In the form that `weighted` takes."""
        if given is None or (isinstance(given, Mapping) and not given):
            return None
        if sample_weight is not None and differences.CLASS_WEIGHTS_EXCLUDE_SAMPLE_WEIGHTS(self._training_dialect):
            raise ValueError("`class_weight` and `sample_weight` cannot be given together.")
        names = getattr(self, "output_names", ())
        if isinstance(given, list) and any(isinstance(table, Mapping) for table in given):
            return dict(zip(names, given, strict=True))
        if isinstance(given, Mapping):
            return {name: given.get(name) for name in names} if given.keys() & set(names) else given
        if differences.CLASS_WEIGHTS_MUST_BE_A_DICT(self._training_dialect):
            raise ValueError(f"`class_weight` must be a dict from classes to weights, not {given!r}.")
        warnings.warn(f"{self._training_dialect} ignores a `class_weight` that is not a dict.", stacklevel=3)
        return None

    def _inputs(self, x: Any) -> Any:
        is_wrapped = isinstance(x, list) and len(x) == 1 and hasattr(x[0], "shape") and x[0].shape != ()
        return x[0] if is_wrapped and differences.ONE_INPUT_IS_UNWRAPPED.value_in(self._training_dialect) else x

    def _batches(self, x: Any, *args: Any, epochs: int | None = None, **kwargs: Any) -> Batches:
        source = batches(self._inputs(x), *args, **kwargs)
        source.count_steps_as(self._training_dialect, epochs)
        return source

    @property
    def _logs_are_of_the_batch(self) -> bool:
        return differences.LOGS_ARE_OF_THE_BATCH.value_in(self._training_dialect)

    def _hooks(
        self,
        callbacks: Any,
        verbose: Any,
        source: Batches,
        epochs: int = 1,
        add_history: bool = False,
        validates: bool = False,
    ) -> CallbackList:
        if isinstance(callbacks, CallbackList):
            callbacks = callbacks.callbacks
        verbose = 1 if verbose == "auto" else int(verbose)
        if self._team is not None and not self._team.is_chief:
            callbacks = [x for x in nest.flatten(callbacks) if not getattr(x, "_is_for_chief", False)]
            verbose = 0
        params = {"verbose": verbose, "epochs": epochs, "steps": source.steps}
        if self._logs_are_of_the_batch:
            names = self.metrics_names
            params |= {name: getattr(source, name, None) for name in ("samples", "batch_size")}
            params |= {"do_validation": validates, "metrics": names + [f"val_{x}" for x in names if validates]}
        return CallbackList(callbacks, add_history, verbose != 0, self, **params)

    def _train_epoch(self, source: Batches, hooks: CallbackList, resumed_step: int | None) -> dict[str, Any]:
        logs, record = None, self._record(source, is_test=False)
        numbered = enumerate(context.device.fetching_ahead(source.epoch(), attrgetter("tensors")))
        for number, batch in numbered:
            if resumed_step is not None and number == 0:
                self._step("train_step").prepare(batch)
            if number < (resumed_step or 0):
                continue
            hooks.on_train_batch_begin(number, record and record.begin(number, batch))
            number, logs = self._execute(self._step("train_step"), number, batch, numbered)
            hooks.on_train_batch_end(number, record.end(logs) if record else logs)
            if self.stop_training:
                break
        hooks.params["steps"] = source.steps
        if record and not isinstance(source, Arrays):
            hooks.set_params(hooks.params)
        return self._arranged(self._final_logs(logs, record))

    def _test(self, source: Batches, hooks: CallbackList) -> dict[str, Any]:
        step, logs, record = self._step("test_step"), None, self._record(source, is_test=True)
        self.stop_evaluating = False
        self.reset_metrics()
        hooks.on_test_begin()
        for number, batch in (numbered := enumerate(source.epoch())):
            hooks.on_test_batch_begin(number, record and record.begin(number, batch))
            number, logs = self._execute(step, number, batch, numbered)
            hooks.on_test_batch_end(number, record.end(logs) if record else logs)
            if self.stop_evaluating:
                break
        results = self._arranged(self._final_logs(logs, record))
        hooks.on_test_end(results)
        return results

    def _execute(
        self, step: CompiledStep, number: int, batch: Batch, following: Iterator[tuple[int, Batch]]
    ) -> tuple[int, Any]:
        """Take `steps_per_execution` steps from this batch on, and give the number and the logs of the last."""
        if self.steps_per_execution == 1 or self._logs_are_of_the_batch:
            return number, step(batch)

        def taken() -> Iterator[Batch]:
            nonlocal number
            yield batch
            for number, later in itertools.islice(following, self.steps_per_execution - 1):  # noqa: B007
                yield later

        logs = step.several(taken(), self.steps_per_execution)
        return number, logs

    def _record(self, source: Batches, is_test: bool) -> BatchRecord | None:
        rule: StreamLoss = "samples"
        if isinstance(source, Stream) and (source.is_dataset or is_test):
            row = differences.DATASET_LOSS if source.is_dataset else differences.TESTED_GENERATOR_LOSS
            rule = row(self._training_dialect)
        return BatchRecord(rule) if self._logs_are_of_the_batch else None

    def _final_logs(self, logs: Any, record: BatchRecord | None) -> dict[str, Any]:
        """The last step's; but where it reports just what the metrics track, their results over all steps."""
        last = plain_logs(logs)
        if logs is not None and record is None and not self._has_own_steps():
            return last
        tracked, tracker = plain_logs(self.get_metrics_result()), self.compiled_loss.tracker
        if logs is not None and (
            last.keys() != tracked.keys() or (tracker in self.metrics and not tracker.count.numpy())
        ):
            return last
        if record and record.losses:
            tracked["loss"] = float(np.mean(record.losses))
        return tracked

    def _arranged(self, logs: dict[str, Any]) -> dict[str, Any]:
        is_sorted = differences.ORDER_OF_LOGS.value_in(self._training_dialect) == "sorted"
        return Logs((name, logs[name]) for name in sorted(logs)) if is_sorted else logs

    def _has_own_steps(self) -> bool:
        return any(
            getattr(type(self), name) is not getattr(Compilable, name) for name in ("train_step", "test_step")
        )

    def _reported(self, logs: dict[str, Any], return_dict: bool) -> Any:
        if return_dict:
            return logs
        values = [logs[name] for name in (self._in_order(logs) if len(logs) > 1 else logs)]
        return values[0] if len(values) == 1 else values

    @with_defaults
    def evaluate(
        self,
        x: Any = None,
        y: Any = None,
        batch_size: int | None = None,
        verbose: Any = "auto",
        sample_weight: Any = None,
        steps: int | None = None,
        callbacks: Any = None,
        return_dict: bool = False,
        max_queue_size: int = 10,
        workers: int | None = None,
        use_multiprocessing: bool = False,
    ) -> Any:
        """The loss and the metrics on some data, without training."""
        source = self._batches(x, y, sample_weight, batch_size, steps, workers=workers)
        return self._reported(self._test(source, self._hooks(callbacks, verbose, source)), return_dict)

    def predict(
        self,
        x: Any,
        batch_size: int | None = None,
        verbose: Any = "auto",
        steps: int | None = None,
        callbacks: Any = None,
        max_queue_size: int = 10,
        workers: int | None = None,
        use_multiprocessing: bool = False,
    ) -> Any:
        """The outputs for some data, computed in batches, as NumPy arrays."""
        source = self._batches(x, None, None, batch_size, steps, workers=workers)
        if verbose == "auto" and not differences.PREDICT_SHOWS_PROGRESS.value_in(current()):
            verbose = 0
        hooks, step, parts = self._hooks(callbacks, verbose, source), self._step("predict_step"), []
        self.stop_predicting = False
        hooks.on_predict_begin()
        for number, batch in enumerate(source.epoch()):
            hooks.on_predict_batch_begin(number)
            parts.append(step(batch))
            hooks.on_predict_batch_end(number, {"outputs": parts[-1]})
            if self.stop_predicting:
                break
        hooks.on_predict_end()
        return nest.map_structure(_joined, *parts)

    def _on_batch(self, name: str, batch: Batch, reset_metrics: bool, return_dict: bool) -> Any:
        step = self._step(name)
        resets_after = differences.METRICS_ARE_RESET_AFTER_A_BATCH.value_in(self._training_dialect)
        if reset_metrics and not resets_after:
            self.reset_metrics()
        logs = self._arranged(plain_logs(step(batch)))
        if reset_metrics and resets_after:
            self.reset_metrics()
        return self._reported(logs, return_dict)

    @with_defaults
    def train_on_batch(
        self,
        x: Any,
        y: Any = None,
        sample_weight: Any = None,
        class_weight: Any = None,
        reset_metrics: bool = True,
        return_dict: bool = False,
    ) -> Any:
        batch = one_batch(self._inputs(x), y, sample_weight, self._class_weights(class_weight, sample_weight))
        return self._on_batch("train_step", batch, reset_metrics, return_dict)

    @with_defaults
    def test_on_batch(
        self,
        x: Any,
        y: Any = None,
        sample_weight: Any = None,
        reset_metrics: bool = True,
        return_dict: bool = False,
    ) -> Any:
        return self._on_batch("test_step", one_batch(self._inputs(x), y, sample_weight), reset_metrics, return_dict)

    def predict_on_batch(self, x: Any) -> Any:
        return nest.map_structure(
            lambda y: y if y is None else np.array(y), self._step("predict_step")(one_batch(self._inputs(x)))
        )

    def predict_classes(self, x: Any, batch_size: int | None = None, verbose: Any = 0) -> np.ndarray:
        scores = self.predict(x, batch_size, verbose)
        return scores.argmax(-1) if scores.shape[-1] > 1 else (scores > 0.5).astype(np.int32)

    def predict_proba(self, x: Any, batch_size: int | None = None, verbose: Any = 0) -> np.ndarray:
        return self.predict(x, batch_size, verbose)

    def fit_generator(
        self,
        generator: Any,
        steps_per_epoch: int | None = None,
        epochs: int = 1,
        verbose: Any = 1,
        callbacks: Any = None,
        validation_data: Any = None,
        validation_steps: int | None = None,
        **kwargs: Any,
    ) -> History:
        if (samples := kwargs.pop("samples_per_epoch", None)) is not None:
            steps_per_epoch = samples // getattr(generator, "batch_size", 1)
        kwargs = {"steps_per_epoch": steps_per_epoch, "validation_steps": validation_steps} | _renamed(kwargs)
        return self.fit(generator, None, None, epochs, verbose, callbacks, 0.0, validation_data, **kwargs)

    @with_defaults
    def evaluate_generator(self, generator: Any, steps: int | None = None, verbose: Any = 0, **kwargs: Any) -> Any:
        return self.evaluate(generator, verbose=verbose, **_renamed({"steps": steps, **kwargs}))

    @with_defaults
    def predict_generator(self, generator: Any, steps: int | None = None, verbose: Any = 0, **kwargs: Any) -> Any:
        return self.predict(generator, verbose=verbose, **_renamed({"steps": steps, **kwargs}))


def _renamed(keywords: Mapping[str, Any]) -> dict[str, Any]:
    """Keras 1's keywords for generators, as Keras 2 reads them."""
    names = {
        "max_q_size": "max_queue_size",
        "nb_val_samples": "validation_steps",
        "nb_worker": "workers",
        "pickle_safe": "use_multiprocessing",
        "val_samples": "steps",
    }
    return {names.get(name, name): value for name, value in keywords.items()}


def _is_due(epoch: int, frequency: int | Container[int]) -> bool:
    return epoch in frequency if isinstance(frequency, Container) else epoch % frequency == 0


def _joined(*parts: Any) -> np.ndarray | None:
    return None if parts[0] is None else np.concatenate([np.atleast_1d(np.asarray(part)) for part in parts])
