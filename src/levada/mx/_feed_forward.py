"""`mx.model.FeedForward`, which came before modules and is one inside."""

from __future__ import annotations

import inspect
import logging
from typing import Any

import numpy as np

from levada.mx import initializer as initializers, io, model, nd
from levada.mx.base import ArgumentError
from levada.mx.module import Module


class FeedForward:
    """Keywords that it does not know go to the optimizer."""

    def __init__(
        self,
        symbol: Any,
        ctx: Any = None,
        num_epoch: int | None = None,
        epoch_size: int | None = None,
        optimizer: Any = "sgd",
        initializer: Any = initializers.Uniform(0.01),  # noqa: B008
        numpy_batch_size: int = 128,
        arg_params: Any = None,
        aux_params: Any = None,
        allow_extra_params: bool = False,
        begin_epoch: int = 0,
        **kwargs: Any,
    ) -> None:
        self.symbol, self.ctx, self.optimizer, self.initializer = symbol, ctx, optimizer, initializer
        self.begin_epoch, self.num_epoch, self.epoch_size = begin_epoch, num_epoch, epoch_size
        self.arg_params, self.aux_params, self.allow_extra_params = arg_params, aux_params, allow_extra_params
        self.numpy_batch_size, self.kwargs = numpy_batch_size, kwargs
        self._predictor: Module | None = None

    def _batches(self, X: Any, y: Any, is_train: bool) -> Any:
        if not hasattr(X, "shape"):
            return X
        if y is None and is_train:
            raise ArgumentError("FeedForward needs the labels `y` beside an array `X`.")
        labels = np.zeros(len(X)) if y is None else np.asarray(y)
        labels = labels[:, 0] if labels.shape[1:] == (1,) else labels
        size = min(len(X), self.numpy_batch_size)
        return io.NDArrayIter(X, labels, size, is_train, "roll_over" if is_train else "pad")

    def _module(self, batches: Any, **kwargs: Any) -> Module:
        data = [name for name, _ in batches.provide_data]
        labels = [name for name, _ in batches.provide_label or ()]
        labels += [
            name for name in self.symbol.list_arguments() if name.endswith("label") and name not in labels + data
        ]
        return Module(self.symbol, data, labels, context=self.ctx, **kwargs)

    def _ready(self, batches: Any) -> Module:
        """A module for predictions, with the weights as they now are."""
        if self._predictor is None:
            self._predictor = self._module(batches)
            known = [one for one in batches.provide_label or () if one[0] in self._predictor.label_names]
            self._predictor.bind(batches.provide_data, known, for_training=False)
        self._predictor.set_params(self.arg_params or {}, self.aux_params or {})
        return self._predictor

    def fit(
        self,
        X: Any,
        y: Any = None,
        eval_data: Any = None,
        eval_metric: Any = "acc",
        epoch_end_callback: Any = None,
        batch_end_callback: Any = None,
        kvstore: Any = "local",
        logger: Any = None,
        work_load_list: Any = None,
        monitor: Any = None,
        eval_end_callback: Any = None,
        eval_batch_end_callback: Any = None,
    ) -> None:
        batches = self._batches(X, y, True)
        if isinstance(eval_data, tuple | list):
            eval_data = self._batches(eval_data[0], eval_data[1], True)
        module = self._module(batches, logger=logger or logging, work_load_list=work_load_list)
        batches.reset()
        module.fit(
            io.ResizeIter(batches, self.epoch_size, reset_internal=False) if self.epoch_size else batches,
            eval_data,
            eval_metric,
            epoch_end_callback,
            batch_end_callback,
            kvstore,
            self.optimizer,
            self.kwargs,
            eval_end_callback,
            eval_batch_end_callback,
            self.initializer,
            self.arg_params,
            self.aux_params,
            allow_missing=True,
            begin_epoch=self.begin_epoch,
            num_epoch=self.num_epoch,
            monitor=monitor,
        )
        self.arg_params, self.aux_params = module.get_params()

    def predict(self, X: Any, num_batch: int | None = None, return_data: bool = False, reset: bool = True) -> Any:
        """NumPy arrays: the outputs, and with `return_data` also the data and the labels."""
        batches = self._batches(X, None, False)
        rows = [
            (outputs, *([x[: len(x) - (batch.pad or 0)] for x in part] for part in (batch.data, batch.label or ())))
            for outputs, _, batch in self._ready(batches).iter_predict(batches, num_batch, reset)
        ]
        joined = [
            [nd.concatenate(x).asnumpy() for x in zip(*part, strict=True)] for part in zip(*rows, strict=True)
        ]
        found = tuple(part[0] if len(part) == 1 else part for part in joined)
        return found if return_data else found[0]

    def score(
        self,
        X: Any,
        eval_metric: Any = "acc",
        num_batch: int | None = None,
        batch_end_callback: Any = None,
        reset: bool = True,
    ) -> Any:
        batches = self._batches(X, None, False)
        scores = self._ready(batches).score(batches, eval_metric, num_batch, batch_end_callback, reset=reset)
        return scores[0][1] if len(scores) == 1 else [value for _, value in scores]

    def save(self, prefix: str, epoch: int | None = None, remove_amp_cast: bool = True) -> None:
        if (epoch := self.num_epoch if epoch is None else epoch) is None:
            raise ArgumentError("save needs an `epoch`.")
        model.save_checkpoint(prefix, epoch, self.symbol, self.arg_params, self.aux_params)

    @staticmethod
    def load(prefix: str, epoch: int, ctx: Any = None, **kwargs: Any) -> FeedForward:
        symbol, arguments, states = model.load_checkpoint(prefix, epoch)
        return FeedForward(symbol, ctx, arg_params=arguments, aux_params=states, begin_epoch=epoch, **kwargs)

    @staticmethod
    def create(
        symbol: Any, X: Any, y: Any = None, ctx: Any = None, num_epoch: int | None = None, **kwargs: Any
    ) -> FeedForward:
        """Make a model and fit it. Each keyword goes to `fit` if that has it."""
        fitting = {
            name: kwargs.pop(name) for name in inspect.signature(FeedForward.fit).parameters if name in kwargs
        }
        made = FeedForward(symbol, ctx, num_epoch, **kwargs)
        made.fit(X, y, **fitting)
        return made
