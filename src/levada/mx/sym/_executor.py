"""A symbol with arrays for its arguments, whose two passes are compiled."""

from typing import Any

from levada.core.tensor import Tensor
from levada.mx import autograd, nd
from levada.mx._arrays import invoke
from levada.mx.base import ArgumentError, as_list, in_modes
from levada.mx.sym._nodes import evaluate
from levada.mx.sym._symbol import Symbol
from levada.runtime import Function


def _by_name(names: list[str], values: Any) -> dict[str, Any]:
    given = values if isinstance(values, dict) else dict(zip(names, as_list(values), strict=False))
    return {name: given[name] for name in names if name in given}


class Executor:
    def __init__(self, symbol: Symbol, args: Any, args_grad: Any, grad_req: Any, aux_states: Any) -> None:
        names = symbol.list_arguments()
        self._symbol, self.arg_dict = symbol, _by_name(names, args)
        self.aux_dict = _by_name(symbol.list_auxiliary_states(), aux_states)
        if missing := [name for name in symbol.list_inputs() if name not in self.arg_dict | self.aux_dict]:
            raise ArgumentError(f"bind: there are no arrays for {missing}.")
        requests = _by_name(names, [grad_req] * len(names) if isinstance(grad_req, str) else grad_req)
        self.grad_dict = {k: v for k, v in _by_name(names, args_grad).items() if requests.get(k, "null") != "null"}
        self._requests = [requests[name] for name in self.grad_dict]
        for state in self.aux_dict.values():
            state._store.variable()
        self._compiled = Function(self._traced)
        self.outputs: list[Any] = []

    @property
    def arg_arrays(self) -> list[Any]:
        return list(self.arg_dict.values())

    @property
    def grad_arrays(self) -> list[Any]:
        return [self.grad_dict.get(name) for name in self.arg_dict]

    @property
    def aux_arrays(self) -> list[Any]:
        return list(self.aux_dict.values())

    def _traced(self, is_train: bool, *tensors: Tensor) -> list[Tensor]:
        values = dict(zip(self.arg_dict, map(nd.NDArray._of, tensors), strict=True)) | self.aux_dict
        return [y._store.read() for y in evaluate(self._symbol._heads, values, nd.NDArray)]

    def forward(self, is_train: bool = False, **values: Any) -> list[Any]:
        for name, value in values.items():
            self.arg_dict[name][:] = value
        arguments = {name: x.detach() for name, x in self.arg_dict.items()}
        autograd.mark_variables(
            [arguments[k] for k in self.grad_dict], list(self.grad_dict.values()), self._requests
        )
        with in_modes(bool(is_train), bool(is_train)):
            self.outputs = invoke(self._compiled, (bool(is_train), *arguments.values()))
        return self.outputs

    def backward(self, out_grads: Any = None) -> None:
        autograd.backward(self.outputs, out_grads)
