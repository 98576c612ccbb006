"""What all optimizers share, and the one compiled call that updates every weight."""

import os
import re
from collections.abc import Callable, Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np

from levada import ops
from levada.core import nest
from levada.core.dispatch import eagerly
from levada.core.errors import ShapeError
from levada.core.tensor import Tensor
from levada.formats.errors import DataLossError
from levada.mx import nd
from levada.mx.base import Registry, StateError, as_list, in_modes
from levada.nn.updates import Rule, Update
from levada.runtime import Function

GROUPINGS = 8
"""For how many sets of weights an update is one call. A net whose structure varies may use any of very many sets,
so past this each weight is updated by a call of its own."""

_registry = Registry("optimizer")
register, create = _registry.register, _registry.create


class Optimizer:
    """A subclass of a program's own writes `create_state` and `update` on arrays."""

    opt_registry = _registry
    _decaying: tuple[str, ...] = ("_weight", "_gamma")
    """How the names end that weight decay applies to, where parameters are known only by name."""
    _master_order = 1
    """-1 where the copy of a float16 weight comes after its state."""
    register, create_optimizer = staticmethod(register), staticmethod(create)

    def __init__(
        self,
        rescale_grad: float = 1.0,
        param_idx2name: dict[int, str] | None = None,
        wd: float = 0.0,
        clip_gradient: float | None = None,
        learning_rate: float | None = None,
        lr_scheduler: Any = None,
        sym: Any = None,
        begin_num_update: int = 0,
        multi_precision: bool = False,
        param_dict: dict[int, Any] | None = None,
    ) -> None:
        self.rescale_grad, self.wd, self.clip_gradient = rescale_grad, wd, clip_gradient
        self.lr, self.lr_scheduler = 0.01 if learning_rate is None else learning_rate, lr_scheduler
        if lr_scheduler is not None and learning_rate is not None:
            lr_scheduler.base_lr = learning_rate
        self.num_update = self.begin_num_update = begin_num_update
        self.multi_precision, self.idx2name, self.param_dict = (
            multi_precision,
            param_idx2name or {},
            param_dict or {},
        )
        self._all_index_update_counts: dict[int, dict[Any, int]] = {}
        self._set_current_context(0)
        self._notes = {} if sym is None else {name: node.notes for name, node in sym._variables().items()}
        self.set_lr_mult({})
        self.set_wd_mult({})

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if "_all_index_update_counts" not in state:  # A pickle of release 0.1 counts for one context.
            self._all_index_update_counts = {0: self._index_update_count}

    @property
    def learning_rate(self) -> float:
        return self.lr if self.lr_scheduler is None else self.lr_scheduler(self.num_update)

    def set_learning_rate(self, lr: float) -> None:
        if self.lr_scheduler is not None:
            raise StateError("The learning rate cannot be set, since `lr_scheduler` decides it.")
        self.lr = lr

    def _noted(self, key: str) -> dict[Any, float]:
        return {name: float(notes[key]) for name, notes in self._notes.items() if key in notes}

    def set_lr_mult(self, args_lr_mult: dict[Any, float]) -> None:
        self.lr_mult = self._noted("__lr_mult__") | args_lr_mult

    def set_wd_mult(self, args_wd_mult: dict[Any, float]) -> None:
        spared = {name: 0.0 for name in self.idx2name.values() if not name.endswith(self._decaying)}
        self.wd_mult = spared | self._noted("__wd_mult__") | args_wd_mult

    def _set_current_context(self, number: int) -> None:
        self._index_update_count = self._all_index_update_counts.setdefault(number, {})

    def _update_count(self, index: Any) -> None:
        counts = self._index_update_count
        for one in as_list(index):
            counts[one] = count = counts.get(one, self.begin_num_update) + 1
            if count > self.num_update:
                self.num_update = count

    def _multiplier(self, index: Any, kind: str) -> float:
        if index in self.param_dict:
            return float(getattr(self.param_dict[index], kind))
        table = getattr(self, kind)
        return float(table.get(index, table.get(self.idx2name.get(index), 1.0)))

    def _get_lr(self, index: Any) -> float:
        return self.learning_rate * self._multiplier(index, "lr_mult")

    def _get_wd(self, index: Any) -> float:
        return self.wd * self._multiplier(index, "wd_mult")

    def create_state(self, index: Any, weight: Any) -> Any:
        return None

    def update(self, index: Any, weight: Any, grad: Any, state: Any) -> None:
        raise NotImplementedError(f"{type(self).__name__} must define update.")

    def _has_master_copy(self, weight: Any) -> bool:
        return bool(self.multi_precision and weight.dtype == np.float16)

    def create_state_multi_precision(self, index: Any, weight: Any) -> Any:
        """With `multi_precision`, a float16 weight has a copy in float32, which comes before its state."""
        if not self._has_master_copy(weight):
            return self.create_state(index, weight)
        master = weight.astype(np.float32)
        return (master, self.create_state(index, master))[:: self._master_order]

    def update_multi_precision(self, index: Any, weight: Any, grad: Any, state: Any) -> None:
        if not self._has_master_copy(weight):
            self.update(index, weight, grad, state)
        else:
            master, own = state[:: self._master_order]
            self.update(index, master, grad.astype(np.float32), own)
            master.copyto(weight)

    def _update_all(
        self, indices: Sequence[Any], weights: Sequence[Any], grads: Sequence[Any], states: Any
    ) -> None:
        for arguments in zip(indices, weights, grads, states, strict=True):
            self.update(*arguments)


class Compiled(Optimizer):
    """An optimizer that is a rule of the engine's.

    The attributes named in `_tunable` reach the compiled code as numbers, so changing them compiles nothing. Those
    in `_fixed` select the code.
    """

    _slots = 0
    _tunable: tuple[str, ...] = ()
    _fixed: tuple[str, ...] = ()
    _decays_before_clipping = False
    lazy_update = False
    """Whether rows of a sparse gradient that are all zero keep their weights and their state."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._functions: dict[Any, Function] = {}

    def create_state(self, index: Any, weight: Any) -> Any:
        """None, an array, or a tuple of them. They are of float32 at least, with or without `multi_precision`."""
        slots = tuple(
            nd.zeros(weight.shape, dtype=np.promote_types(weight.dtype, "f4")) for _ in range(self._slots)
        )
        return slots[0] if len(slots) == 1 else slots or None

    def _rule(self, given: Any) -> Rule:
        raise NotImplementedError

    @property
    def _clips(self) -> bool:
        return self.clip_gradient is not None and self.clip_gradient > 0

    def _clipped(self, gradient: Tensor, given: Any) -> Tensor:
        return ops.clip(gradient, -given.clip, given.clip) if self._clips else gradient

    def _step(self, weight: Tensor, gradient: Tensor, state: Sequence[Tensor], given: Any) -> Update:
        """`given` has this weight's numbers as attributes."""
        if self._decays_before_clipping:
            gradient = self._clipped(gradient + given.wd * weight, given)
        else:
            gradient = self._clipped(gradient, given) + given.wd * weight
        return self._rule(given)(weight, gradient, state, given.lr, given.t)

    def _numbers(self, index: Any, rate: float) -> dict[str, float]:
        numbers = {
            "lr": rate * self._multiplier(index, "lr_mult"),
            "wd": self._get_wd(index),
            "t": self._index_update_count[index],
            "scale": self.rescale_grad,
            "clip": self.clip_gradient or 0,
        }
        for name in self._tunable:
            numbers[name] = getattr(self, name)
        return numbers

    def update(self, index: Any, weight: Any, grad: Any, state: Any) -> None:
        self._run([index], [weight], [grad], [state])

    def _update_all(
        self, indices: Sequence[Any], weights: Sequence[Any], grads: Sequence[Any], states: Any
    ) -> None:
        (self._run if type(self).update is Compiled.update else super()._update_all)(
            indices, weights, grads, states
        )

    def _run(self, indices: Sequence[Any], weights: Sequence[Any], grads: Sequence[Any], states: Any) -> None:
        self._update_count(indices)
        rate = self.learning_rate
        rows = [self._numbers(index, rate) for index in indices]
        groups = [
            [x._store.variable() for x in (w, *as_list(state))] for w, state in zip(weights, states, strict=True)
        ]
        with weights[0].context.computing():
            self._call(indices, rows, groups, grads)

    def _call(
        self, indices: Sequence[Any], rows: list[dict[str, float]], groups: list[Any], grads: Sequence[Any]
    ) -> None:
        lazy = [self.lazy_update and getattr(self.param_dict.get(i), "_has_sparse_grad", False) for i in indices]
        settings = (self._clips, *lazy, *(getattr(self, name) for name in self._fixed))
        key = (*settings, *[id(variable) for group in groups for variable in group])
        if key not in self._functions and len(indices) > 1 and len(self._functions) >= GROUPINGS:
            for index, row, group, gradient in zip(indices, rows, groups, grads, strict=True):
                self._call([index], [row], [group], [gradient])
            return
        if key not in self._functions:
            self._functions[key] = Function(self._updating(groups, list(rows[0]), lazy))
        table = Tensor.of(np.array([list(row.values()) for row in rows], np.float64))
        with eagerly():
            self._functions[key](table, *[gradient._store.read() for gradient in grads])

    def _updating(self, groups: list[list[Any]], names: list[str], lazy: list[bool]) -> Callable[..., None]:
        def update(table: Tensor, *gradients: Tensor) -> None:
            for number, (variables, gradient) in enumerate(zip(groups, gradients, strict=True)):
                if gradient.dims != variables[0].dims:
                    raise ShapeError(f"A weight of shape {variables[0].dims} got a gradient of {gradient.dims}.")
                dtype = np.promote_types(variables[0].dtype.numpy, "f4")
                given = SimpleNamespace(**{k: ops.cast(table[number, n], dtype) for n, k in enumerate(names)})
                weight, gradient, *state = (ops.cast(x, dtype) for x in (variables[0], gradient, *variables[1:]))
                moved, following = self._step(weight, gradient * given.scale, state, given)
                is_used = (
                    ops.reduce_max(ops.not_equal(gradient, 0), range(1, weight.rank), True)
                    if lazy[number]
                    else None
                )
                for variable, old, new in zip(variables, (weight, *state), (moved, *following), strict=True):
                    variable.assign(
                        ops.cast(new if is_used is None else ops.where(is_used, new, old), variable.dtype)
                    )

        return update

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_functions": {}}


class Updater:
    """Calls an optimizer, and keeps its state for each index."""

    def __init__(self, optimizer: Optimizer) -> None:
        self.optimizer = optimizer
        self.states: dict[Any, Any] = {}

    def _states(self, indices: Sequence[Any], weights: Sequence[Any]) -> list[Any]:
        for index, weight in zip(indices, weights, strict=True):
            if index not in self.states:
                self.states[index] = self.optimizer.create_state(index, weight)
        return [self.states[index] for index in indices]

    def __call__(self, index: Any, grad: Any, weight: Any) -> None:
        indices, grads, weights = map(as_list, (index, grad, weight))
        if indices:
            with in_modes(recording=False):
                self.optimizer._update_all(indices, weights, grads, self._states(indices, weights))

    def _settings(self) -> dict[str, tuple[Any, str]]:
        """The numbers among the attributes of the optimizer and of its schedule, by their names in a file."""
        owners = {"optimizer": self.optimizer, "schedule": self.optimizer.lr_scheduler}
        return {
            f"{prefix}:{name}": (owner, name)
            for prefix, owner in owners.items()
            for name, value in getattr(owner, "__dict__", {}).items()
            if isinstance(value, int | float) and not isinstance(value, bool) and not name.startswith("_")
        }

    def save(self, fname: str | os.PathLike[str], with_settings: bool = False) -> None:
        """As a file of arrays, where MXNet writes a pickle. The settings include the learning rate."""
        arrays = {
            f"{index}.{slot}": x
            for index, state in self.states.items()
            for slot, x in enumerate(nest.flatten(state))
            if x is not None
        }
        counts = {f"{index}.count": count for index, count in self.optimizer._index_update_count.items()}
        counts["m_schedule"] = getattr(self.optimizer, "m_schedule", 1)
        if with_settings:
            arrays |= {key: nd.NDArray._of(np.array([getattr(*place)])) for key, place in self._settings().items()}
        nd.save(fname, arrays | {name: nd.array([count], dtype="float64") for name, count in counts.items()})

    def load(self, fname: str | os.PathLike[str], weights: dict[Any, Any]) -> None:
        try:
            saved = dict(nd.load(fname) or {})
        except (DataLossError, TypeError) as error:
            raise DataLossError(
                f"{fname} does not hold optimizer states that Levada saved.",
                remedy="MXNet's are pickles, which could run code. Resume from the parameters alone.",
            ) from error
        used = [index for index in weights if f"{index}.count" in saved]
        states = dict(zip(used, self._states(used, [weights[index] for index in used]), strict=True))
        slots = {f"{i}.{n}": x for i in used for n, x in enumerate(nest.flatten(states[i])) if x is not None}
        found = {name: x.shape for name, x in saved.items() if not re.search(r"\.count$|^m_schedule$|:", name)}
        if found != {name: x.shape for name, x in slots.items()} or "m_schedule" not in saved:
            raise ShapeError(f"The states in {fname} are for other parameters, or another optimizer.")
        settings = {place: saved[key].asscalar().item() for key, place in self._settings().items() if key in saved}
        for name, slot in slots.items():
            saved[name].copyto(slot)
        counts = {index: int(saved[f"{index}.count"]) for index in used}
        self.optimizer._index_update_count.clear()
        self.optimizer._index_update_count.update(counts)
        self.optimizer.num_update = max(counts.values(), default=0)
        vars(self.optimizer).update(m_schedule=float(saved["m_schedule"]))
        for (owner, name), value in settings.items():
            setattr(owner, name, value)


get_updater = Updater
