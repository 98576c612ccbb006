"""A symbol with arrays for its arguments, whose two passes are compiled."""

from typing import Any

from levada.core.dispatch import using
from levada.core.tensor import Tensor
from levada.mx import autograd, nd
from levada.mx._arrays import invoke
from levada.mx.base import ArgumentError, as_list, in_modes
from levada.mx.sym._inference import infer
from levada.mx.sym._nodes import Port, evaluate, ordered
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
        self._monitor: Any = None
        self._watched: list[tuple[str, Port]] = []
        self._compiled = Function(self._traced)
        self._outputs: list[Any] = []
        self._recorded: list[Any] | None = None
        """The outputs of the last forward pass with their history. Without one, `backward` repeats that pass."""
        self._always_drops = any(node.arguments.get("mode") == "always" for node in ordered(symbol._heads))

    @property
    def outputs(self) -> list[Any]:
        """Every forward pass writes to these same arrays, unless their shapes change."""
        if not self._outputs:
            given = self.arg_dict | self.aux_dict
            shapes, dtypes = ({k: getattr(x, part) for k, x in given.items()} for part in ("shape", "dtype"))
            self._outputs = [
                nd.zeros(y.dims, dtype=y.dtype.numpy) for y in infer(self._symbol._heads, shapes, dtypes)[1]
            ]
        return self._outputs

    @property
    def arg_arrays(self) -> list[Any]:
        return list(self.arg_dict.values())

    @property
    def grad_arrays(self) -> list[Any]:
        return [self.grad_dict.get(name) for name in self.arg_dict]

    @property
    def aux_arrays(self) -> list[Any]:
        return list(self.aux_dict.values())

    @property
    def output_dict(self) -> dict[str, Any]:
        return dict(zip(self._symbol.list_outputs(), self.outputs, strict=True))

    def copy_params_from(self, arg_params: Any, aux_params: Any = None, allow_extra_params: bool = False) -> None:
        for given, own in (arg_params, self.arg_dict), (aux_params or {}, self.aux_dict):
            if not allow_extra_params and (extra := sorted(given.keys() - own.keys())):
                raise ArgumentError(f"The symbol has no {extra}.", remedy="Pass allow_extra_params=True to go on.")
            for name in given.keys() & own.keys():
                given[name].copyto(own[name])

    def reshape(self, partial_shaping: bool = False, allow_up_sizing: bool = False, **shapes: Any) -> "Executor":
        """An executor for inputs of other shapes, which shares the arrays whose shapes stay."""
        requests = dict(zip(self.grad_dict, self._requests, strict=True))
        made: Executor = self._symbol.simple_bind(
            None, requests, {k: x.dtype for k, x in self.arg_dict.items()}, **shapes
        )
        for new, old in (
            (made.arg_dict, self.arg_dict),
            (made.grad_dict, self.grad_dict),
            (made.aux_dict, self.aux_dict),
        ):
            new.update({name: x for name, x in old.items() if x.shape == new[name].shape})
        changed = [k for k, x in self.arg_dict.items() if made.arg_dict[k] is not x and k not in shapes]
        if changed and not partial_shaping:
            raise ArgumentError(
                f"reshape: the shapes of {changed} would change too.", remedy="Pass partial_shaping=True."
            )
        return made

    def set_monitor_callback(self, callback: Any, monitor_all: bool = False) -> None:
        """`callback` gets the name and the value of each op's outputs, and with `monitor_all` of its inputs."""
        self._monitor, self._watched, self._compiled = callback, [], Function(self._traced)
        for node in ordered(self._symbol._heads):
            if node.op is not None:
                for role, port in zip(node.op.inputs, node.inputs if monitor_all else (), strict=False):
                    self._watched += [(port[0].name, port)] * (port[0].op is None) + [(f"{node.name}_{role}", port)]
                self._watched += [(node.output_name(number), (node, number)) for number in range(node.outputs)]

    def _traced(self, recording: bool, training: bool, *tensors: Tensor) -> list[Tensor]:
        """The two modes only choose among the graphs."""
        values = dict(zip(self.arg_dict, map(nd.NDArray._of, tensors), strict=True)) | self.aux_dict
        heads = [*self._symbol._heads, *(port for _, port in self._watched)]
        return [y._store.read() for y in evaluate(heads, values, nd.NDArray)]

    def forward(self, is_train: bool = False, **values: Any) -> list[Any]:
        for name, value in values.items():
            self.arg_dict[name][:] = value
        records = bool(is_train) or self._always_drops
        results = self._run(records, bool(is_train))
        self._recorded = results if records else None
        if [y._store.type for y in results] != [y._store.type for y in self._outputs]:
            self._outputs = [y.detach().copy() for y in results]
        for output, y in zip(self._outputs, results, strict=True):
            output._store.write(y._store.read())
        return self._outputs

    def _run(self, recording: bool, training: bool) -> list[Any]:
        arguments = {name: x.detach() for name, x in self.arg_dict.items()}
        autograd.mark_variables(
            [arguments[k] for k in self.grad_dict], list(self.grad_dict.values()), self._requests
        )
        with in_modes(recording, training), using(integer_gradients=True):
            results = list(invoke(self._compiled, (recording, training, *arguments.values()), None, nd.NDArray))
        for (name, _), x in zip(self._watched, results[len(self._symbol) :], strict=True):
            self._monitor(name, x.detach())
        return results[: len(self._symbol)]

    def backward(self, out_grads: Any = None, is_train: bool = True) -> None:
        if self.grad_dict:
            heads = self._recorded or self._run(True, False)
            seeds = (
                [out_grads[name] for name in self._symbol.list_outputs()]
                if isinstance(out_grads, dict)
                else out_grads
            )
            autograd.backward(heads, as_list(seeds)[: len(heads)] or None, retain_graph=True, train_mode=is_train)
        if self._monitor is not None:
            self._report_gradients()

    def _report_gradients(self) -> None:
        """Those of the arguments, named after the ops that take them. Those between ops are not kept."""
        for node in reversed(ordered(self._symbol._heads)):
            for role, (source, _) in zip(node.op.inputs if node.op else (), node.inputs, strict=False):
                if source.op is None and source.name in self.grad_dict:
                    self._monitor(f"{node.name}_backward_{role}", self.grad_dict[source.name])
