"""Modules in a chain, each of which takes the outputs of the one before."""

import logging
from typing import Any, Self

from levada.mx import initializer as initializers
from levada.mx.base import refuse
from levada.mx.io import DataBatch
from levada.mx.module.base_module import BaseModule


class SequentialModule(BaseModule):
    def __init__(self, logger: Any = logging) -> None:
        super().__init__(logger)
        self._modules: list[Any] = []
        self._labelled: list[Any] = []
        self._wired: list[Any] = []

    def add(self, module: Any, take_labels: bool = False, auto_wiring: bool = False) -> Self:
        """With `auto_wiring`, the module takes the outputs before it in order, whatever their names."""
        self._modules.append(module)
        self._labelled += [module] * take_labels
        self._wired += [module] * auto_wiring
        self.binded = self.params_initialized = self.optimizer_initialized = False
        return self

    @property
    def data_names(self) -> Any:
        return self._modules[0].data_names

    @property
    def output_names(self) -> Any:
        return self._modules[-1].output_names

    @property
    def output_shapes(self) -> Any:
        return self._modules[-1].output_shapes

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
        refuse("SequentialModule.bind", shared_module=shared_module is not None)
        if self.binded and not force_rebind:
            return
        self.data_shapes, self.label_shapes = data_shapes, label_shapes
        for number, module in enumerate(self._modules):
            if module in self._wired:
                data_shapes = [
                    (name, shape) for name, (_, shape) in zip(module.data_names, data_shapes, strict=True)
                ]
            labels = label_shapes if module in self._labelled else None
            needs_grad = inputs_need_grad or (for_training and number > 0)
            module.bind(data_shapes, labels, for_training, needs_grad, force_rebind, None, grad_req)
            data_shapes = module.output_shapes
        self.binded, self.for_training, self.inputs_need_grad = True, for_training, inputs_need_grad

    def get_params(self) -> tuple[dict[str, Any], ...]:
        by_kind = zip(*(module.get_params() for module in self._modules), strict=True)
        return tuple({name: x for part in parts for name, x in part.items()} for parts in by_kind)

    def init_params(
        self,
        initializer: Any = initializers.Uniform(0.01),  # noqa: B008
        arg_params: Any = None,
        aux_params: Any = None,
        allow_missing: bool = False,
        force_init: bool = False,
        allow_extra: bool = False,
    ) -> None:
        for module in self._modules:
            module.init_params(initializer, arg_params, aux_params, allow_missing, force_init, allow_extra)
        self.params_initialized = True

    def init_optimizer(
        self,
        kvstore: Any = "local",
        optimizer: Any = "sgd",
        optimizer_params: Any = (("learning_rate", 0.01),),
        force_init: bool = False,
    ) -> None:
        for module in self._modules:
            module.init_optimizer(kvstore, optimizer, optimizer_params, force_init)
        self.optimizer_initialized = True

    def install_monitor(self, mon: Any) -> None:
        for module in self._modules:
            module.install_monitor(mon)

    def forward(self, data_batch: Any, is_train: bool | None = None) -> None:
        data = data_batch.data
        for module in self._modules:
            module.forward(DataBatch(data, data_batch.label if module in self._labelled else None), is_train)
            data = module.get_outputs()

    def backward(self, out_grads: Any = None) -> None:
        for module in reversed(self._modules):
            module.backward(out_grads)
            out_grads = None if module is self._modules[0] else module.get_input_grads()

    def update(self) -> None:
        for module in self._modules:
            module.update()

    def get_outputs(self, merge_multi_context: bool = True) -> Any:
        return self._modules[-1].get_outputs(merge_multi_context)

    def get_input_grads(self, merge_multi_context: bool = True) -> Any:
        return self._modules[0].get_input_grads(merge_multi_context)

    def update_metric(self, eval_metric: Any, labels: Any, pre_sliced: bool = False) -> None:
        for module in self._labelled:
            module.update_metric(eval_metric, labels, pre_sliced)

    def _end_epoch(self) -> None:
        for module in self._modules:
            module._end_epoch()
