"""One set of weights for symbols that differ by batch, as a recurrent network does by the length of its input."""

from __future__ import annotations

import logging
from typing import Any

from levada.mx import initializer as initializers, name as names
from levada.mx.base import ArgumentError
from levada.mx.module.base_module import BaseModule
from levada.mx.module.module import Module


class BucketingModule(BaseModule):
    """`sym_gen` takes a batch's `bucket_key`, and gives the symbol, its data's names and its labels' names."""

    def __init__(
        self,
        sym_gen: Any,
        default_bucket_key: Any = None,
        logger: Any = logging,
        context: Any = None,
        work_load_list: Any = None,
        fixed_param_names: Any = None,
        state_names: Any = None,
        group2ctxs: Any = None,
        compression_params: Any = None,
    ) -> None:
        if default_bucket_key is None:
            raise ArgumentError("BucketingModule needs a `default_bucket_key`.")
        super().__init__(logger)
        self._sym_gen, self._default_bucket_key = sym_gen, default_bucket_key
        self._settings = (
            logger,
            context,
            work_load_list,
            fixed_param_names,
            state_names,
            group2ctxs,
            compression_params,
        )
        self._default = self._curr_module = self._module_for(default_bucket_key)
        self._buckets = {default_bucket_key: self._default}
        self._monitor = None

    def _module_for(self, key: Any) -> Module:
        with names.NameManager():  # So that each bucket numbers its unnamed weights alike.
            symbol, data_names, label_names = self._sym_gen(key)
        return Module(symbol, data_names, label_names, *self._settings)

    @property
    def symbol(self) -> Any:
        return self._curr_module.symbol

    @property
    def data_names(self) -> Any:
        return self._curr_module.data_names

    @property
    def output_names(self) -> Any:
        return self._curr_module.output_names

    @property
    def data_shapes(self) -> Any:
        return self._curr_module.data_shapes

    @property
    def label_shapes(self) -> Any:
        return self._curr_module.label_shapes

    @property
    def output_shapes(self) -> Any:
        return self._curr_module.output_shapes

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
        shared = shared_module and shared_module._default
        self._default.bind(data_shapes, label_shapes, for_training, inputs_need_grad, True, shared, grad_req)
        self._buckets, self._curr_module = {self._default_bucket_key: self._default}, self._default
        self.for_training, self.inputs_need_grad, self._grad_req = for_training, inputs_need_grad, grad_req
        self.binded, self.params_initialized = True, self._default.params_initialized

    def switch_bucket(self, bucket_key: Any, data_shapes: Any, label_shapes: Any = None) -> None:
        self._require("bind")
        if bucket_key not in self._buckets:
            module = self._module_for(bucket_key)
            how = self.for_training, self.inputs_need_grad, False, self._default, self._grad_req
            module.bind(data_shapes, label_shapes, *how)
            if self._monitor is not None:
                module.install_monitor(self._monitor)
            self._buckets[bucket_key] = module
        self._curr_module = self._buckets[bucket_key]

    def get_params(self) -> Any:
        return self._default.get_params()

    def init_params(
        self,
        initializer: Any = initializers.Uniform(0.01),  # noqa: B008
        arg_params: Any = None,
        aux_params: Any = None,
        allow_missing: bool = False,
        force_init: bool = False,
        allow_extra: bool = False,
    ) -> None:
        self._default.init_params(initializer, arg_params, aux_params, allow_missing, force_init, allow_extra)
        self.params_initialized = True

    def init_optimizer(
        self,
        kvstore: Any = "local",
        optimizer: Any = "sgd",
        optimizer_params: Any = (("learning_rate", 0.01),),
        force_init: bool = False,
    ) -> None:
        self._default.init_optimizer(kvstore, optimizer, optimizer_params, force_init)
        for module in self._buckets.values():
            module.borrow_optimizer(self._default)
        self.optimizer_initialized = True

    def install_monitor(self, mon: Any) -> None:
        self._monitor = mon
        for module in self._buckets.values():
            module.install_monitor(mon)

    def forward(self, data_batch: Any, is_train: bool | None = None) -> None:
        self.switch_bucket(data_batch.bucket_key, data_batch.provide_data, data_batch.provide_label)
        self._curr_module.forward(data_batch, is_train)

    def backward(self, out_grads: Any = None) -> None:
        self._curr_module.backward(out_grads)

    def update(self) -> None:
        self._curr_module.update()

    def get_outputs(self, merge_multi_context: bool = True) -> list[Any]:
        return self._curr_module.get_outputs(merge_multi_context)

    def get_input_grads(self, merge_multi_context: bool = True) -> list[Any]:
        return self._curr_module.get_input_grads(merge_multi_context)

    def get_states(self, merge_multi_context: bool = True) -> list[Any]:
        return self._curr_module.get_states(merge_multi_context)

    def set_states(self, states: Any = None, value: Any = None) -> None:
        self._curr_module.set_states(states, value)

    def update_metric(self, eval_metric: Any, labels: Any, pre_sliced: bool = False) -> None:
        self._curr_module.update_metric(eval_metric, labels, pre_sliced)

    def _end_epoch(self) -> None:
        self._default._end_epoch()
