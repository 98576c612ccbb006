"""`mx.mod`: training and running a symbol."""

from __future__ import annotations

import copy
import itertools
import logging
import os
import warnings
from collections.abc import Iterator
from typing import Any

from levada.core.errors import ShapeError
from levada.formats import atomic
from levada.mx import initializer as initializers, kvstore as stores, metric, model, nd, optimizer as optimizers
from levada.mx._replicas import Replicas, joined
from levada.mx.base import ArgumentError, StateError, as_list, refuse
from levada.mx.context import usable
from levada.mx.io import DataBatch, DataDesc, NDArrayIter
from levada.mx.model import BatchEndParam


class Module:
    """With several contexts, each computes a part of every batch, in proportion to `work_load_list`."""

    def __init__(
        self,
        symbol: Any,
        data_names: Any = ("data",),
        label_names: Any = ("softmax_label",),
        logger: Any = logging,
        context: Any = None,
        work_load_list: Any = None,
        fixed_param_names: Any = None,
        state_names: Any = None,
    ) -> None:
        self.symbol, self.logger, arguments = symbol, logger, symbol.list_arguments()
        self.data_names, self._state_names = as_list(data_names), as_list(state_names)
        if unknown := [name for name in (*self.data_names, *self._state_names) if name not in arguments]:
            raise ArgumentError(f"The symbol has no input named {unknown}. Its arguments are {arguments}.")
        self.label_names = [name for name in as_list(label_names) if name in arguments]
        self.output_names, self._fixed = symbol.list_outputs(), as_list(fixed_param_names)
        inputs = {*self.data_names, *self.label_names, *self._state_names}
        self._param_names = [name for name in arguments if name not in inputs]
        contexts = [usable(ctx) for ctx in as_list(context) or [None]]
        self._loads = work_load_list or [1] * len(contexts)
        if len(self._loads) != len(contexts):
            raise ArgumentError(f"`work_load_list` must have a number for each of the {len(contexts)} contexts.")
        self._replicas: Any = None
        self._loaded: Any = None
        self._states_file: str | None = None
        self.binded = self.params_initialized = self.optimizer_initialized = self.for_training = False

    @staticmethod
    def load(prefix: str, epoch: int, load_optimizer_states: bool = False, **kwargs: Any) -> Module:
        symbol, *parameters = model.load_checkpoint(prefix, epoch)
        made = Module(symbol, **kwargs)
        made._loaded, made._states_file = (
            parameters,
            f"{prefix}-{epoch:04d}.states" if load_optimizer_states else None,
        )
        return made

    def save_checkpoint(self, prefix: str, epoch: int, save_optimizer_states: bool = False) -> None:
        with atomic.together(os.path.dirname(prefix)):
            model.save_checkpoint(prefix, epoch, self.symbol, *self.get_params())
            if save_optimizer_states:
                self._updater.save(f"{prefix}-{epoch:04d}.states")

    def _require(self, *steps: str) -> None:
        done = {
            "bind": self.binded,
            "init_params": self.params_initialized,
            "init_optimizer": self.optimizer_initialized,
        }
        for step in steps:
            if not done[step]:
                raise StateError("The module is not ready.", remedy=f"Call {step}() first, or use fit().")

    def bind(
        self,
        data_shapes: Any,
        label_shapes: Any = None,
        for_training: bool = True,
        inputs_need_grad: bool = False,
        force_rebind: bool = False,
        shared_module: Any = None,
        grad_req: str = "write",
    ) -> None:
        refuse("Module.bind", shared_module=shared_module is not None)
        if self.binded and not force_rebind:
            return
        kept = self.get_params() if self.params_initialized else self._loaded
        self.data_shapes, self.label_shapes, self.for_training = data_shapes, label_shapes, for_training
        trained = [name for name in self._param_names if name not in self._fixed] if for_training else []
        requests = dict.fromkeys([*trained, *(self.data_names if inputs_need_grad else ())], grad_req)
        inputs = [
            one if isinstance(one, DataDesc) else DataDesc(*one) for one in (*data_shapes, *(label_shapes or ()))
        ]
        self._replicas, self._trained = (
            Replicas(self.symbol, inputs, requests, self._param_names, self._loads),
            trained,
        )
        self.binded = True
        if kept is not None:
            self.set_params(kept[0], kept[1])

    def get_params(self) -> tuple[dict[str, Any], dict[str, Any]]:
        if not self.binded and self._loaded:
            return self._loaded[0], self._loaded[1]
        self._require("bind", "init_params")
        return {name: x.copy() for name, x in self._replicas.weights.items()}, self._replicas.statistics()

    def init_params(
        self,
        initializer: Any = initializers.Uniform(0.01),  # noqa: B008
        arg_params: Any = None,
        aux_params: Any = None,
        allow_missing: bool = False,
        force_init: bool = False,
        allow_extra: bool = False,
    ) -> None:
        self._require("bind")
        if self.params_initialized and not force_init:
            return
        statistics = self._replicas.statistics()
        arrays = self._replicas.weights | statistics
        given, notes = (arg_params or {}) | (aux_params or {}), self.symbol.attr_dict()
        for name, x in arrays.items():
            is_offered = (aux_params if name in statistics else arg_params) is not None
            if name in given and given[name].shape != x.shape:
                raise ShapeError(
                    f"'{name}' has shape {x.shape}, but the value given has shape {given[name].shape}."
                )
            if name not in given and is_offered and not allow_missing:
                raise ArgumentError(f"There is no value for '{name}'.", remedy="Pass allow_missing=True to go on.")
        for name, x in arrays.items():
            if name in given:
                given[name].copyto(x)
            elif initializer is not None:
                initializer(initializers.InitDesc(name, notes.get(name)), x)
        self._replicas.set_statistics(statistics)
        self.params_initialized = True

    def set_params(
        self,
        arg_params: Any,
        aux_params: Any,
        allow_missing: bool = False,
        force_init: bool = True,
        allow_extra: bool = False,
    ) -> None:
        self.init_params(None, arg_params, aux_params, allow_missing, force_init, allow_extra)

    def init_optimizer(
        self,
        kvstore: Any = "local",
        optimizer: Any = "sgd",
        optimizer_params: Any = (("learning_rate", 0.01),),
        force_init: bool = False,
    ) -> None:
        self._require("bind", "init_params")
        if self.optimizer_initialized and not force_init:
            return
        self._kvstore = stores.store_of(kvstore)
        self._kvstore._synchronize(list(self._replicas.weights.values()))
        names, scale = dict(enumerate(self._param_names)), 1 / self.data_shapes[0][1][0] / self._kvstore.num_workers
        if isinstance(optimizer, str):
            settings = {"rescale_grad": scale, **dict(optimizer_params)}
            optimizer = optimizers.create(optimizer, sym=self.symbol, param_idx2name=names, **settings)
        elif optimizer.rescale_grad != scale:
            warnings.warn(f"The optimizer's rescale_grad is not one over the batch size, {scale}.", stacklevel=2)
        optimizer.idx2name = optimizer.idx2name or names
        self._updater, self.optimizer_initialized = optimizers.get_updater(optimizer), True
        if self._states_file is not None:
            self._updater.load(self._states_file, dict(enumerate(self._replicas.weights.values())))

    def forward(self, data_batch: Any, is_train: bool | None = None) -> None:
        self._require("bind", "init_params")
        inputs = dict(zip(self.data_names, data_batch.data, strict=True))
        inputs |= zip(self.label_names, data_batch.label or (), strict=False)
        unlabelled = [name for name in self.label_names if name not in inputs]
        self._replicas.forward(inputs, unlabelled, self.for_training if is_train is None else is_train)

    def backward(self, out_grads: Any = None) -> None:
        self._replicas.backward(out_grads)

    def forward_backward(self, data_batch: Any) -> None:
        self.forward(data_batch, is_train=True)
        self.backward()

    def update(self) -> None:
        self._require("init_optimizer")
        gradients = list(map(self._replicas.total_gradient, self._trained))
        self._kvstore._add_up(gradients)
        indices = [number for number, name in enumerate(self._param_names) if name in self._trained]
        self._updater(indices, gradients, [self._replicas.weights[name] for name in self._trained])

    def get_outputs(self, merge_multi_context: bool = True) -> list[Any]:
        """The next forward pass may write to the same arrays."""
        by_replica = (one.outputs for one in self._replicas.executors)
        return [joined(parts, merge_multi_context) for parts in zip(*by_replica, strict=True)]

    def get_input_grads(self) -> list[Any]:
        return [joined([one.grad_dict[name] for one in self._replicas.executors]) for name in self.data_names]

    def get_states(self) -> list[Any]:
        return [joined([one.arg_dict[name] for one in self._replicas.executors]) for name in self._state_names]

    def set_states(self, states: Any = None, value: Any = None) -> None:
        for number, name in enumerate(self._state_names):
            parts = itertools.repeat(value) if states is None else self._replicas.split(states[number])
            for executor, part in zip(self._replicas.executors, parts, strict=False):
                executor.arg_dict[name][:] = part

    def update_metric(self, eval_metric: Any, labels: Any) -> None:
        names = self.label_names or range(len(labels))
        parts = [self._replicas.split(label) for label in labels]
        for number, executor in enumerate(self._replicas.executors):
            own = {name: found[number] for name, found in zip(names, parts, strict=False)}
            eval_metric.update_dict(own, dict(zip(self.output_names, executor.outputs, strict=True)))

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
        train_data: NDArrayIter,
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
    ) -> None:
        if num_epoch is None:
            raise ArgumentError("fit needs `num_epoch`.")
        self.bind(
            train_data.provide_data, train_data.provide_label, force_rebind=force_rebind or not self.for_training
        )
        self.init_params(initializer, arg_params, aux_params, allow_missing, force_init)
        self.init_optimizer(kvstore, optimizer, optimizer_params)
        recent = metric.create(eval_metric)
        whole = copy.deepcopy(recent)  # A callback may reset the other.
        for epoch in range(begin_epoch, num_epoch):
            recent.reset()
            whole.reset()
            for number, batch in enumerate(train_data):
                self.forward_backward(batch)
                self.update()
                self.update_metric(recent, batch.label)
                self.update_metric(whole, batch.label)
                _notify(batch_end_callback, BatchEndParam(epoch, number, recent, locals()))
            for name, value in whole.get_name_value():
                self.logger.info("Epoch[%d] Train-%s=%f", epoch, name, value)
            self._replicas.set_statistics(self._replicas.statistics())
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
