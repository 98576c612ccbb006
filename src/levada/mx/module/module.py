"""Training and running one symbol."""

from __future__ import annotations

import itertools
import logging
import os
import warnings
from typing import Any

from levada.core import nest
from levada.core.errors import ShapeError
from levada.formats import atomic
from levada.mx import initializer as initializers, kvstore as stores, model, optimizer as optimizers
from levada.mx._replicas import Replicas, joined
from levada.mx.base import ArgumentError, as_list, refuse
from levada.mx.context import usable
from levada.mx.io import DataDesc
from levada.mx.module.base_module import BaseModule


def _described(shapes: Any) -> list[DataDesc]:
    found = [one if isinstance(one, DataDesc) else DataDesc(*one) for one in shapes or ()]
    if wrong := [one.name for one in found if not isinstance(one.shape, tuple | list)]:
        raise ArgumentError(f"The shapes of {wrong} must be tuples of sizes.")
    return found


class Module(BaseModule):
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
        group2ctxs: Any = None,
        compression_params: Any = None,
    ) -> None:
        super().__init__(logger)
        on_gpus = any(ctx.device_type == "gpu" for ctx in nest.flatten(group2ctxs or []))  # All CPUs are one.
        refuse("Module", group2ctxs=on_gpus, compression_params=compression_params)
        self._symbol, arguments = symbol, symbol.list_arguments()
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
        self._indices = {name: number for number, name in enumerate(self._param_names)}
        """What the optimizer knows each weight by."""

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
                self.save_optimizer_states(f"{prefix}-{epoch:04d}.states")

    def save_optimizer_states(self, fname: str) -> None:
        self._require("init_optimizer")
        self._updater.save(fname)

    def load_optimizer_states(self, fname: str) -> None:
        self._require("init_optimizer")
        self._updater.load(fname, {self._indices[name]: x for name, x in self._replicas.weights.items()})

    @property
    def output_shapes(self) -> list[tuple[str, Any]]:
        self._require("bind")
        return [(name, y.shape) for name, y in zip(self.output_names, self.get_outputs(), strict=True)]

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
        if self.binded and not force_rebind:
            return
        kept = self.get_params() if self.params_initialized else self._loaded
        self.data_shapes, self.label_shapes = _described(data_shapes), _described(label_shapes) or None
        self.for_training, self.inputs_need_grad = for_training, inputs_need_grad
        wanted = grad_req if isinstance(grad_req, dict) else dict.fromkeys(self._param_names, grad_req)
        requests = {name: wanted.get(name, "write") for name in self._param_names if name not in self._fixed}
        requests = {name: request for name, request in requests.items() if for_training and request != "null"}
        self._trained = list(requests)
        for name in self.data_names if inputs_need_grad else ():
            requests[name] = wanted.get(name, "write") if isinstance(grad_req, dict) else grad_req
        self._requests, self._replicas = requests, self._replicated(requests)
        self.binded = True
        if shared_module is not None:
            shared_module._require("bind", "init_params")
            self._replicas.share(shared_module._replicas)
            self.params_initialized = True
            if shared_module.optimizer_initialized:
                self.borrow_optimizer(shared_module)
        elif kept is not None:
            self.set_params(kept[0], kept[1])

    def _replicated(self, requests: dict[str, str]) -> Replicas:
        inputs = [*self.data_shapes, *(self.label_shapes or ())]
        return Replicas(self.symbol, inputs, requests, self._param_names, self._loads)

    def reshape(self, data_shapes: Any, label_shapes: Any = None) -> None:
        self._require("bind")
        self.data_shapes, self.label_shapes = _described(data_shapes), _described(label_shapes) or None
        replicas = self._replicated(self._requests)
        replicas.share(self._replicas)
        self._replicas = replicas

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
        """As in MXNet, values that the symbol has no place for are only an error beside `allow_missing`."""
        extra = {*(arg_params or ()), *(aux_params or ())} - set(self.symbol.list_inputs())
        if extra and allow_missing and not allow_extra:
            raise ArgumentError(f"The symbol has no {sorted(extra)}.", remedy="Pass allow_extra=True to go on.")
        super().set_params(arg_params, aux_params, allow_missing, force_init, allow_extra)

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
        names, first = dict(enumerate(self._param_names)), self.data_shapes[0]
        scale = 1 / first.shape[DataDesc.get_batch_axis(first.layout)] / self._kvstore.num_workers
        if isinstance(optimizer, str):
            settings = {"rescale_grad": scale, **dict(optimizer_params)}
            optimizer = optimizers.create(optimizer, sym=self.symbol, param_idx2name=names, **settings)
        elif optimizer.rescale_grad != scale:
            warnings.warn(f"The optimizer's rescale_grad is not one over the batch size, {scale}.", stacklevel=2)
        optimizer.idx2name = optimizer.idx2name or names
        self._optimizer = optimizer
        self._updater, self.optimizer_initialized = optimizers.get_updater(optimizer), True
        if self._states_file is not None:
            self.load_optimizer_states(self._states_file)

    def borrow_optimizer(self, shared_module: Module) -> None:
        shared_module._require("init_optimizer")
        self._kvstore, self._updater, self._indices = (
            shared_module._kvstore,
            shared_module._updater,
            shared_module._indices,
        )
        self._optimizer, self.optimizer_initialized = shared_module._optimizer, True

    def install_monitor(self, mon: Any) -> None:
        self._require("bind")
        for executor in self._replicas.executors:
            mon.install(executor)

    def _end_epoch(self) -> None:
        self._replicas.set_statistics(self._replicas.statistics())

    def forward(self, data_batch: Any, is_train: bool | None = None) -> None:
        self._require("bind", "init_params")
        inputs = dict(zip(self.data_names, data_batch.data, strict=True))
        inputs |= zip(self.label_names, getattr(data_batch, "label", None) or (), strict=False)
        unlabelled = [name for name in self.label_names if name not in inputs]
        self._replicas.forward(inputs, unlabelled, self.for_training if is_train is None else is_train)

    def backward(self, out_grads: Any = None) -> None:
        self._replicas.backward(out_grads)

    def update(self) -> None:
        self._require("init_optimizer")
        gradients = list(map(self._replicas.total_gradient, self._trained))
        self._kvstore._add_up(gradients)
        indices = [self._indices[name] for name in self._trained]
        self._updater(indices, gradients, [self._replicas.weights[name] for name in self._trained])

    def get_outputs(self, merge_multi_context: bool = True) -> list[Any]:
        """The next forward pass may write to the same arrays."""
        by_replica = (one.outputs for one in self._replicas.executors)
        outputs = zip(zip(*by_replica, strict=True), self._replicas.output_axes, strict=True)
        return [joined(parts, merge_multi_context, axis) for parts, axis in outputs]

    def _gathered(self, table: str, names: list[str], merge: bool) -> list[Any]:
        tables = [getattr(one, table) for one in self._replicas.executors]
        return [
            joined([one[name] for one in tables], merge, self._replicas.axes.get(name, 0))
            if name in tables[0]
            else None
            for name in names
        ]

    def get_input_grads(self, merge_multi_context: bool = True) -> list[Any]:
        return self._gathered("grad_dict", self.data_names, merge_multi_context)

    def get_states(self, merge_multi_context: bool = True) -> list[Any]:
        return self._gathered("arg_dict", self._state_names, merge_multi_context)

    def set_states(self, states: Any = None, value: Any = None) -> None:
        for number, name in enumerate(self._state_names):
            parts = itertools.repeat(value) if states is None else self._replicas.split(states[number])
            for executor, part in zip(self._replicas.executors, parts, strict=False):
                executor.arg_dict[name][:] = part

    def update_metric(self, eval_metric: Any, labels: Any, pre_sliced: bool = False) -> None:
        names = self.label_names or range(len(labels))
        given = map(list, zip(*labels, strict=True)) if pre_sliced else labels
        parts = [
            self._replicas.split(x, self._replicas.axes.get(name, 0)) for name, x in zip(names, given, strict=False)
        ]
        for number, executor in enumerate(self._replicas.executors):
            own = {name: found[number] for name, found in zip(names, parts, strict=False)}
            eval_metric.update_dict(own, dict(zip(self.output_names, executor.outputs, strict=True)))
