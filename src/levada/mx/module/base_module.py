"""The loops of fitting, scoring and predicting, which all kinds of module share."""

import copy
import itertools
import logging
import os
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from levada.mx import initializer as initializers, metric, model, nd
from levada.mx.base import ArgumentError, StateError, as_list
from levada.mx.io import DataBatch
from levada.mx.model import BatchEndParam as BatchEndParam


class BaseModule:
    """A subclass has `bind`, `init_params`, `get_params`, `init_optimizer`, `forward`, `backward`, `update`,
    `get_outputs` and `update_metric`."""

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...

    def __init__(self, logger: Any = logging) -> None:
        self.logger, self._symbol = logger, None
        self.binded = self.for_training = self.inputs_need_grad = False
        self.params_initialized = self.optimizer_initialized = False

    @property
    def symbol(self) -> Any:
        return self._symbol

    def _require(self, *steps: str) -> None:
        done = {
            "bind": self.binded,
            "init_params": self.params_initialized,
            "init_optimizer": self.optimizer_initialized,
        }
        for step in steps:
            if not done[step]:
                raise StateError("The module is not ready.", remedy=f"Call {step}() first, or use fit().")

    def set_params(
        self,
        arg_params: Any,
        aux_params: Any,
        allow_missing: bool = False,
        force_init: bool = True,
        allow_extra: bool = False,
    ) -> None:
        self.init_params(None, arg_params, aux_params, allow_missing, force_init, allow_extra)

    def save_params(self, fname: str | os.PathLike[str]) -> None:
        model.write_params(fname, *self.get_params())

    def load_params(self, fname: str | os.PathLike[str]) -> None:
        self.set_params(*model.read_params(fname))

    def prepare(self, data_batch: Any, sparse_row_id_fn: Any = None) -> None:
        """Called with each batch before it is used. Every row of a weight is at hand, so none is fetched."""

    def _end_epoch(self) -> None:
        """Make the replicas' running statistics equal."""

    def forward_backward(self, data_batch: Any) -> None:
        self.forward(data_batch, is_train=True)
        self.backward()

    def _predicted(self, eval_data: Any, num_batch: int | None, reset: bool) -> Iterator[tuple[int, Any]]:
        if reset:
            eval_data.reset()
        for number, batch in enumerate(itertools.islice(eval_data, num_batch)):
            self.forward(batch, is_train=False)
            yield number, batch

    def iter_predict(self, eval_data: Any, num_batch: int | None = None, reset: bool = True) -> Iterator[Any]:
        for number, batch in self._predicted(eval_data, num_batch, reset):
            yield [y[: len(y) - (batch.pad or 0)].copy() for y in self.get_outputs()], number, batch

    def predict(
        self,
        eval_data: Any,
        num_batch: int | None = None,
        merge_batches: bool = True,
        reset: bool = True,
        always_output_list: bool = False,
    ) -> Any:
        if hasattr(eval_data, "shape"):
            self.forward(DataBatch([nd.array(eval_data)]), is_train=False)
            return self.get_outputs()[0]
        batches = [outputs for outputs, *_ in self.iter_predict(eval_data, num_batch, reset)]
        if not merge_batches:
            return batches
        merged = [nd.concat(*parts, dim=0) for parts in zip(*batches, strict=True)]
        return merged[0] if len(merged) == 1 and not always_output_list else merged

    def score(
        self,
        eval_data: Any,
        eval_metric: Any,
        num_batch: int | None = None,
        batch_end_callback: Any = None,
        score_end_callback: Any = None,
        reset: bool = True,
        epoch: int = 0,
    ) -> list[tuple[str, float]]:
        measure, number = metric.create(eval_metric), -1
        measure.reset()
        for number, batch in self._predicted(eval_data, num_batch, reset):
            self.update_metric(measure, batch.label)
            _notify(batch_end_callback, BatchEndParam(epoch, number, measure, None))
        _notify(score_end_callback, BatchEndParam(epoch, number + 1, measure, None))
        return list(measure.get_name_value())

    def fit(
        self,
        train_data: Any,
        eval_data: Any = None,
        eval_metric: Any = "acc",
        epoch_end_callback: Any = None,
        batch_end_callback: Any = None,
        kvstore: Any = "local",
        optimizer: Any = "sgd",
        optimizer_params: Any = (("learning_rate", 0.01),),
        eval_end_callback: Any = None,
        eval_batch_end_callback: Any = None,
        initializer: Any = initializers.Uniform(0.01),  # noqa: B008
        arg_params: Any = None,
        aux_params: Any = None,
        allow_missing: bool = False,
        force_rebind: bool = False,
        force_init: bool = False,
        begin_epoch: int = 0,
        num_epoch: int | None = None,
        validation_metric: Any = None,
        monitor: Any = None,
        sparse_row_id_fn: Any = None,
    ) -> None:
        if num_epoch is None:
            raise ArgumentError("fit needs `num_epoch`.")
        rebinds = force_rebind or (self.binded and not self.for_training)
        self.bind(train_data.provide_data, train_data.provide_label, for_training=True, force_rebind=rebinds)
        if monitor is not None:
            self.install_monitor(monitor)
        self.init_params(initializer, arg_params, aux_params, allow_missing, force_init)
        self.init_optimizer(kvstore, optimizer, optimizer_params)
        recent = metric.create(eval_metric)
        whole = copy.deepcopy(recent)  # A callback may reset the other.
        for epoch in range(begin_epoch, num_epoch):
            start = time.perf_counter()
            recent.reset()
            whole.reset()
            for number, batch in enumerate(train_data):
                self.prepare(batch, sparse_row_id_fn)
                if monitor is not None:
                    monitor.tic()
                self.forward_backward(batch)
                self.update()
                self.update_metric(recent, batch.label)
                self.update_metric(whole, batch.label)
                if monitor is not None:
                    monitor.toc_print()
                _notify(batch_end_callback, BatchEndParam(epoch, number, recent, locals()))
            for name, value in whole.get_name_value():
                self.logger.info("Epoch[%d] Train-%s=%f", epoch, name, value)
            self.logger.info("Epoch[%d] Time cost=%.3f", epoch, time.perf_counter() - start)
            self._end_epoch()
            _notify(epoch_end_callback, epoch, self.symbol, *self.get_params())
            if eval_data is not None:
                callbacks = eval_batch_end_callback, eval_end_callback
                for name, value in self.score(
                    eval_data, validation_metric or recent, None, *callbacks, epoch=epoch
                ):
                    self.logger.info("Epoch[%d] Validation-%s=%f", epoch, name, value)
            train_data.reset()


def _notify(callbacks: Any, *arguments: Any) -> None:
    for callback in as_list(callbacks):
        callback(*arguments)
