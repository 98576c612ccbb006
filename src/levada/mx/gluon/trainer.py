"""Applying an optimizer to parameters."""

from typing import Any

from levada.mx import kvstore as stores
from levada.mx import nd
from levada.mx import optimizer as optimizers
from levada.mx.base import ArgumentError, StateError, in_modes, refuse
from levada.mx.gluon.parameter import Parameter
from levada.mx.gluon.parameter_dict import ParameterDict, Path


class StaleGradientError(StateError, UserWarning):
    """MXNet raises a UserWarning for this."""


class Trainer:
    """With one of MXNet's own optimizers, a step is one compiled call that updates every parameter in place."""

    def __init__(
        self,
        params: Any,
        optimizer: Any,
        optimizer_params: dict[str, Any] | None = None,
        kvstore: Any = "device",
        compression_params: Any = None,
        update_on_kvstore: bool | None = None,
    ) -> None:
        listed = [params[name] for name in sorted(params)] if isinstance(params, dict | ParameterDict) else params
        if not isinstance(listed, list | tuple) or not all(isinstance(one, Parameter) for one in listed):
            raise ArgumentError(f"A Trainer takes parameters, not {params!r}.", remedy="Pass net.collect_params().")
        if optimizer_params and not isinstance(optimizer, str):
            raise ArgumentError("`optimizer_params` goes with an optimizer's name, not with an optimizer.")
        self._params: list[Parameter] = list(dict.fromkeys(listed))
        self._kvstore = stores.store_of(kvstore)
        self._synchronize()
        self._optimizer = optimizers.create(optimizer, **optimizer_params or {})
        self._optimizer.param_dict = dict(enumerate(self._params))
        self._scale, self._compresses = self._optimizer.rescale_grad, bool(compression_params)
        self._updater = optimizers.get_updater(self._optimizer)

    def _synchronize(self) -> None:
        """Deferred parameters have no values yet. They will be alike, if the ranks draw the same random numbers."""
        self._kvstore._synchronize([x.list_data()[0] for x in self._params if x._store is not None])

    @property
    def optimizer(self) -> Any:
        return self._optimizer

    @property
    def learning_rate(self) -> float:
        return float(self._optimizer.learning_rate)

    def set_learning_rate(self, lr: float) -> None:
        self._optimizer.set_learning_rate(lr)

    def step(self, batch_size: float, ignore_stale_grad: bool = False) -> None:
        """Sum the gradients of all contexts and ranks, divide them by `batch_size`, and update."""
        self.allreduce_grads()
        self.update(batch_size, ignore_stale_grad)

    def allreduce_grads(self) -> None:
        is_alone = self._kvstore.num_workers == 1
        spread = [x for x in self._params if len(x._contexts) > 1 or not is_alone]
        if not (groups := [x.list_grad() for x in spread if x.grad_req != "null" and x._store is not None]):
            return
        refuse("Trainer with several contexts or ranks", compression_params=self._compresses)
        self._synchronize()
        with in_modes(recording=False):
            totals = [nd.add_n(*group) if len(group) > 1 else group[0] for group in groups]
            self._kvstore._add_up(totals)
            for total, group in zip(totals, groups, strict=True):
                for gradient in group if len(group) > 1 else ():
                    total.copyto(gradient)

    def update(self, batch_size: float, ignore_stale_grad: bool = False) -> None:
        weights, leaves = {}, []
        for index, parameter in enumerate(self._params):
            if parameter.grad_req == "null" or (ignore_stale_grad and parameter._deferred is not None):
                continue
            arrays = parameter.list_data()
            stale = [x.context for x in arrays if not x._origin.is_fresh]
            if stale and not ignore_stale_grad:
                raise StaleGradientError(
                    f"The gradient of parameter '{parameter.name}' on {stale[0]} is stale: no backward pass has "
                    "reached it since the last step.",
                    remedy="Call backward() before step(). If this batch leaves part of the network unused, pass "
                    "ignore_stale_grad=True.",
                )
            if len(stale) < len(arrays):
                weights[index] = arrays[0]
                leaves += [x._origin for x in arrays]
        self._optimizer.rescale_grad = self._scale / float(batch_size)
        self._updater(list(weights), [x.grad for x in weights.values()], list(weights.values()))
        for leaf in leaves:
            leaf.is_fresh = False

    def save_states(self, fname: Path) -> None:
        self._updater.save(fname)

    def load_states(self, fname: Path) -> None:
        self._updater.load(fname, {index: one.list_data()[0] for index, one in enumerate(self._params)})
