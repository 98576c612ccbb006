"""Applying an optimizer to parameters."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from levada.mx import kvstore as stores, nd, optimizer as optimizers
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
        self._reduces = kvstore is not None
        self._updates_once = self._reduces and update_on_kvstore is not False
        """Whether a step updates the first context's weights and copies them, as MXNet's store does."""
        self._unsynchronized = list(self._params)
        self._kvstore._synchronize([x.list_data()[0] for x in self._params if x._arrays])
        self._optimizer = optimizers.create(optimizer, **optimizer_params or {})
        self._optimizer.param_dict = dict(enumerate(self._params))
        self._scale, self._compresses = self._optimizer.rescale_grad, bool(compression_params)
        self._updaters = [optimizers.get_updater(self._optimizer)]

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if "_updater" in state:  # In a pickle of release 0.1, one updater serves all contexts.
            self._updaters, self._unsynchronized = [vars(self).pop("_updater")], list(self._params)
            self._reduces = self._updates_once = True

    def _synchronize(self) -> None:
        """Give each parameter, once it has values, those of the first context of the first rank."""
        ready = [x.list_data() for x in self._unsynchronized if x._arrays]
        self._unsynchronized = [x for x in self._unsynchronized if not x._arrays]
        self._kvstore._synchronize([arrays[0] for arrays in ready])
        for arrays in ready:
            _copy(arrays[0], arrays[1:])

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
        totals = self._total_gradients()
        if not self._updates_once:
            self._share(totals)
        self._update(batch_size, ignore_stale_grad, totals if self._updates_once else {})

    def allreduce_grads(self) -> None:
        self._share(self._total_gradients())

    def update(self, batch_size: float, ignore_stale_grad: bool = False) -> None:
        self._update(batch_size, ignore_stale_grad, {})

    def _total_gradients(self) -> dict[Parameter, Any]:
        """Those of the parameters that are in several contexts or ranks."""
        is_alone = self._kvstore.num_workers == 1
        spread = [x for x in self._params if len(x._contexts) > 1 or not is_alone] if self._reduces else []
        if not (groups := {x: x.list_grad() for x in spread if x.grad_req != "null" and x._arrays}):
            return {}
        refuse("Trainer with several contexts or ranks", compression_params=self._compresses)
        with in_modes(recording=False):
            self._synchronize()
            totals = {x: nd.add_n(*group) if len(group) > 1 else group[0] for x, group in groups.items()}
        self._kvstore._add_up(list(totals.values()))
        return totals

    def _share(self, totals: dict[Parameter, Any]) -> None:
        for parameter, total in totals.items():
            if len(parameter._contexts) > 1:
                _copy(total, parameter.list_grad())

    def _update(self, batch_size: float, ignore_stale_grad: bool, totals: dict[Parameter, Any]) -> None:
        """A parameter in `totals` is updated once, by that gradient. Any other is, in each context by its own."""
        work, leaves = defaultdict[int, list[tuple[int, Any, Any]]](list), []
        for index, parameter in enumerate(self._params):
            if parameter.grad_req == "null" or (ignore_stale_grad and parameter._deferred is not None):
                continue
            fresh = []
            for number, x in enumerate(arrays := parameter.list_data()):
                if x._origin.is_fresh:
                    fresh.append(x._origin)
                    if parameter not in totals:
                        work[number].append((index, x.grad, x))
                elif not ignore_stale_grad:
                    raise StaleGradientError(
                        f"The gradient of parameter '{parameter.name}' on {x.context} is stale: no backward pass "
                        "has reached it since the last step.",
                        remedy="Call backward() before step(). If this batch leaves part of the network unused, "
                        "pass ignore_stale_grad=True.",
                    )
            if fresh and parameter in totals:
                work[0].append((index, totals[parameter], arrays[0]))
            leaves += fresh
        self._optimizer.rescale_grad = self._scale / float(batch_size)
        for number, updates in work.items():
            self._updater(number)(*zip(*updates, strict=True))
        for parameter in totals:
            _copy(parameter.list_data()[0], parameter.list_data()[1:])
        for leaf in leaves:
            leaf.is_fresh = False

    def _updater(self, number: int) -> optimizers.Updater:
        """That of a context, by its place among a parameter's. Each counts its own updates."""
        self._updaters += [optimizers.get_updater(self._optimizer) for _ in range(len(self._updaters), number + 1)]
        self._optimizer._set_current_context(number)
        return self._updaters[number]

    def save_states(self, fname: Path) -> None:
        self._updater(0).save(fname, with_settings=True)

    def load_states(self, fname: Path) -> None:
        for number in range(max(len(x.list_ctx()) for x in self._params)):
            weights = {
                index: one.list_data()[number]
                for index, one in enumerate(self._params)
                if number < len(one._contexts)
            }
            self._updater(number).load(fname, weights)


def _copy(source: Any, targets: Sequence[Any]) -> None:
    for target in targets:
        target._store.write(source._store.read())
