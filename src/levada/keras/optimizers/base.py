"""What all optimizers share: the rate, the step count, clipping, weight decay, averaging and constraints."""

import functools
import inspect
import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Self

import numpy as np

from levada import ops
from levada.core import nest, variable
from levada.core.conversion import convert
from levada.core.dispatch import context, using
from levada.core.errors import DTypeError, ShapeError
from levada.core.tape import Tape
from levada.core.tensor import Operand, Tensor
from levada.distribute.replicas import all_sum, current, within
from levada.keras.dialects import Dialect, Library, differences, speaking
from levada.keras.engine.converting import converted
from levada.keras.engine.serialization import is_builtin, serialize
from levada.keras.engine.settings import auto_name, settings
from levada.keras.engine.state import set_values
from levada.keras.engine.stateless import call_with_values
from levada.keras.engine.tracking import unique
from levada.keras.engine.weights import Variable
from levada.keras.optimizers import graph_updates
from levada.keras.optimizers.clipping import check_limits, clipped
from levada.keras.optimizers.old_protocol import OldProtocol
from levada.keras.optimizers.schedules import LearningRateSchedule
from levada.nn import schedules, updates
from levada.runtime import Function

LEGACY = Dialect(Library.TF_KERAS_2, (2, 10))
"""The last release before TensorFlow's optimizers were replaced. They went on as `optimizers.legacy`."""

_SHARED_OPTIONS = (
    "weight_decay clipnorm global_clipnorm clipvalue use_ema ema_momentum ema_overwrite_frequency "
    "loss_scale_factor gradient_accumulation_steps"
).split()


def _scheduled(schedule: LearningRateSchedule, step: Tensor) -> Tensor:
    """The step is an integer since TensorFlow 2.11, and a float for a schedule that was written before."""
    try:
        return convert(converted(schedule)(step))
    except DTypeError:
        return convert(converted(schedule)(ops.cast(step, settings.floatx)))


def _in_own_dialect(construct: Callable[..., None]) -> Any:
    """A legacy optimizer's defaults are not those of the program's dialect."""

    @functools.wraps(construct)
    def scoped(self: "Optimizer", /, *args: Any, **kwargs: Any) -> None:
        with speaking(self._dialect):
            construct(self, *args, **kwargs)

    return scoped


class Optimizer(OldProtocol):
    """A subclass makes its state in `build`, and defines `update_step(gradient, variable, learning_rate)`.

    `jit_compile` changes nothing: an update is always compiled.
    """

    is_saved = True
    """Whether a model's file can hold it."""

    _untracked: tuple[str, ...] = (
        "_trainable_variables",
        "_variables",
        "_indices",
        "_slots",
        "_compiled",
        "_undecayed",
    )

    _is_stepping = False

    _given_gradients: dict[Any, Tensor] | None = None
    _count: graph_updates.StepCount | None = None
    """These two are set while a training step calls a subclass's `get_updates`."""

    _fixed_dialect: Dialect | None = None
    """That of all instances of a class, whatever the program's."""

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if is_builtin(cls) and cls.__name__ in differences.DEFAULTS:
            setattr(cls, "__init__", _in_own_dialect(cls.__init__))  # noqa: B010

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        made = super().__new__(cls)
        dialect = cls._fixed_dialect or made._dialect
        # TensorFlow's later optimizers refuse `decay`, so a call or a config that has it is for the earlier ones.
        is_older = "decay" in kwargs and dialect.is_tf_keras and dialect.release > LEGACY.release
        vars(made)["_dialect"] = LEGACY if is_older else dialect
        return made

    def __init__(
        self,
        learning_rate: Any = 0.001,
        weight_decay: Any = None,
        clipnorm: float | None = None,
        clipvalue: float | None = None,
        global_clipnorm: float | None = None,
        use_ema: bool = False,
        ema_momentum: float = 0.99,
        ema_overwrite_frequency: int | None = None,
        loss_scale_factor: float | None = None,
        gradient_accumulation_steps: int | None = None,
        name: str | None = None,
        *,
        lr: Any = None,
        decay: float = 0.0,
        jit_compile: Any = None,
    ) -> None:
        if isinstance(learning_rate, str):  # A subclass written for Keras 2 gives only its name.
            name, learning_rate = learning_rate, 0.001
        if decay and lr is None and differences.DECAY_IS_IGNORED(self._dialect):  # No Keras 3 program has `lr`.
            warnings.warn("Keras 3 ignores `decay`. Use a schedule, such as InverseTimeDecay.", stacklevel=2)
            decay = 0.0
        kind = type(self).__name__
        self.name = name or (
            auto_name(kind) if differences.OPTIMIZERS_ARE_NUMBERED.value_in(self._dialect) else kind
        )
        self.weight_decay, self.decay, self._initial_decay = weight_decay, decay, decay
        self.clipnorm, self.clipvalue, self.global_clipnorm = clipnorm, clipvalue, global_clipnorm
        check_limits(self)
        self.use_ema, self.ema_momentum, self.ema_overwrite_frequency = (
            use_ema,
            ema_momentum,
            ema_overwrite_frequency,
        )
        self.loss_scale_factor, self.gradient_accumulation_steps = loss_scale_factor, gradient_accumulation_steps
        self.built = False
        self._trainable_variables: list[Any] = []
        self._indices: dict[Any, int] = {}
        self._slots: dict[str, dict[Any, Variable]] = {}
        self._undecayed: list[Any] = []
        self._iterations = Variable(0, dtype="int64", trainable=False, name="iteration")
        self._learning_rate = self._build_learning_rate(learning_rate if lr is None else lr)
        self._variables: list[Any] = []

    def __setattr__(self, name: str, value: Any) -> None:
        """Compiled updates hold the old settings."""
        super().__setattr__(name, value)
        vars(self)["_compiled"] = {}

    _compiled: dict[tuple[int, ...], Function]

    def _build_learning_rate(self, rate: Any) -> Any:
        if callable(rate) or isinstance(rate, variable.Variable):
            return rate
        return Variable(float(rate), dtype=settings.floatx, trainable=False, name="learning_rate")

    @property
    def learning_rate(self) -> Any:
        """A variable, or the present value of a schedule or a function."""
        if isinstance(self._learning_rate, LearningRateSchedule):
            step = self._iterations.as_tensor()
            if not self._is_stepping and differences.SCHEDULED_RATE_IS_THE_LAST_USED(self._dialect):
                step = ops.maximum(step - 1, 0)
            return _scheduled(self._learning_rate, step)
        return convert(self._learning_rate()) if callable(self._learning_rate) else self._learning_rate

    @learning_rate.setter
    def learning_rate(self, rate: Any) -> None:
        if callable(rate):
            self._learning_rate = rate
        elif callable(self._learning_rate):
            raise TypeError("This optimizer's learning rate follows a schedule, and cannot be set to a number.")
        else:
            self._learning_rate.assign(ops.cast(rate, self._learning_rate.dtype))

    lr = learning_rate

    def _decayed_lr(self, dtype: Any = None) -> Tensor:
        rate = ops.cast(self.learning_rate, dtype or settings.floatx)
        if not self._initial_decay:
            return rate
        return schedules.inverse_time(
            ops.cast(self.iterations, rate.dtype), rate, 1, ops.cast(self.decay, rate.dtype)
        )

    @property
    def iterations(self) -> Any:
        """How many times the weights have been updated."""
        if self._count is not None and not self._is_stepping:
            return self._count
        return (
            self._iterations // self.gradient_accumulation_steps
            if self.gradient_accumulation_steps
            else self._iterations
        )

    @iterations.setter
    def iterations(self, counter: Any) -> None:
        self._iterations = counter

    @property
    def variables(self) -> list[Any]:
        rate = [self._learning_rate] if isinstance(self._learning_rate, variable.Variable) else []
        states = unique([self._iterations, *rate, *self._variables, *self._held(variable.Variable)])
        return _CallableList(states, lambda: self.weights)

    @property
    def weights(self) -> list[Any]:
        """The variables, as its dialect lists them."""
        states = self.variables
        if differences.OPTIMIZER_LISTS_ITS_RATE(self._dialect):
            return states
        states = [state for state in states if state is not self._learning_rate]
        if not differences.LEGACY_OPTIMIZERS(self._dialect):
            return states
        slots = dict.fromkeys(slot for kind in self._slots.values() for slot in kind.values())
        return [*(state for state in states if state not in slots), *slots]

    @weights.setter
    def weights(self, states: Iterable[Any]) -> None:
        self._variables = [x for x in states if isinstance(x, variable.Variable)]

    def get_weights(self) -> list[np.ndarray]:
        return [state.numpy() for state in self.weights]

    def set_weights(self, weights: Iterable[Any]) -> None:
        set_values(self.name, self.weights, weights)

    def add_variable(
        self,
        shape: Any,
        initializer: Any = "zeros",
        dtype: Any = None,
        aggregation: Any = None,
        name: str | None = None,
    ) -> Variable:
        self._variables.append(Variable(initializer, shape, dtype, False, aggregation=aggregation, name=name))
        return self._variables[-1]

    def add_variable_from_reference(
        self, reference_variable: Any, name: str | None = None, initializer: Any = "zeros"
    ) -> Variable:
        owner = getattr(reference_variable, "path", reference_variable.name).replace("/", "_")
        return self.add_variable(
            reference_variable.dims, initializer, reference_variable.dtype, name=f"{owner}_{name}"
        )

    def add_slot(self, var: Any, slot_name: str, initializer: Any = "zeros") -> Variable:
        slots = self._slots.setdefault(slot_name, {})
        if var not in slots:
            slots[var] = self.add_variable_from_reference(var, slot_name, initializer)
        return slots[var]

    def get_slot(self, var: Any, slot_name: str) -> Variable:
        return self._slots[slot_name][var]

    def get_slot_names(self) -> list[str]:
        return list(self._slots)

    def build(self, variables: Iterable[Any]) -> None:
        """Make the state for those of the variables that have none yet."""
        new = [weight for weight in unique(variables) if weight not in self._indices]
        for weight in new:
            self._indices[weight] = len(self._indices)
        self._trainable_variables.extend(new)
        for weight in new if self.use_ema else ():
            is_blank = differences.AVERAGE_STARTS_AFTER_A_STEP(self._dialect)
            self.add_slot(weight, "average", "zeros" if is_blank else weight.cell.read())
        for weight in new if self.gradient_accumulation_steps else ():
            self.add_slot(weight, "gradient_accumulator")
        self._create_slots(new)
        self.built = True
        self._state_grew()

    def _compiled_for(self, weights: Iterable[Any]) -> None:
        """Keras 2 makes new state for each model that is compiled with it."""
        slots = [kind[weight] for weight in weights for kind in self._slots.values() if weight in kind]
        for slot in slots if slots and differences.COMPILING_RESTARTS_THE_STATE(self._dialect) else ():
            slot.assign(np.zeros(slot.dims, slot.dtype.numpy))

    def _get_variable_index(self, weight: Any) -> int:
        return self._indices[weight]

    def exclude_from_weight_decay(
        self, var_list: Iterable[Any] | None = None, var_names: Iterable[str] | None = None
    ) -> None:
        self._undecayed = [*(var_list or ()), *(var_names or ())]

    def _weight_decay_of(self, weight: Any) -> Any:
        return self.weight_decay

    def _decays(self, weight: Any) -> bool:
        return not any(re.search(x, weight.name) if isinstance(x, str) else x is weight for x in self._undecayed)

    def assign(self, variable: Any, value: Any) -> None:
        variable.assign(value)

    def assign_add(self, variable: Any, value: Any) -> None:
        variable.assign_add(value)

    def assign_sub(self, variable: Any, value: Any) -> None:
        variable.assign_sub(value)

    def apply_gradients(
        self,
        grads_and_vars: Iterable[tuple[Any, Any]],
        name: str | None = None,
        experimental_aggregate_gradients: bool = True,
        skip_gradients_aggregation: bool = False,
    ) -> Any:
        """Take one step, given pairs of a gradient and its variable."""
        gradients, weights = [], []
        for gradient, weight in grads_and_vars:
            gradients.append(gradient)
            weights.append(weight)
        if experimental_aggregate_gradients and not skip_gradients_aggregation:
            self.apply(gradients, weights)
        else:
            with within(current.team):
                self.apply(gradients, weights)
        return self._iterations

    def apply(self, grads: Sequence[Any], trainable_variables: Iterable[Any] | None = None) -> None:
        """Outside a graph, the update of all the variables is one compiled call. Replicas' gradients are summed."""
        weights = list(self._trainable_variables if trainable_variables is None else trainable_variables)
        if len(grads) != len(weights):
            raise ValueError(f"There are {len(grads)} gradients for {len(weights)} variables.")
        if not self._indices.keys() >= set(weights):
            self.build(weights)
        gradients = [gradient for gradient in grads if gradient is not None]
        if len(gradients) < len(weights):
            if not gradients:
                raise ValueError(f"No gradients provided for any variable: {[weight.name for weight in weights]}.")
            weights = [weight for gradient, weight in zip(grads, weights, strict=True) if gradient is not None]
        if not weights:
            return
        if context.trace is not None or context.tapes or not self._is_traceable():
            with using(tapes=()):
                return self._update(weights, *all_sum(gradients))
        if (key := tuple(map(id, weights))) not in self._compiled:
            self._compiled[key] = Function(functools.partial(self._update_by_parts, weights))
        self._compiled[key](*[x if type(x) is Tensor else self._parts_of(x) for x in gradients])

    def _parts_of(self, gradient: Any) -> Any:
        """A compiled call takes tensors, so rows go apart where they would not give their dense form's result."""
        if isinstance(gradient, ops.Rows) and self._tells_rows_apart():
            return gradient.values, gradient.indices
        return convert(gradient)

    def _tells_rows_apart(self) -> bool:
        return bool(self.clipnorm or self.clipvalue or self.global_clipnorm)

    def _update_by_parts(self, weights: Sequence[Any], *given: Any) -> None:
        pairs = zip(given, weights, strict=True)
        self._update(weights, *[ops.Rows(x[0], x[1], w.dims[0]) if type(x) is tuple else x for x, w in pairs])

    def _is_traceable(self) -> bool:
        """Users' own code may hold Python state, so it runs at every step, as it does in Keras."""
        rate = self._learning_rate
        return is_builtin(type(self)) and (not callable(rate) or is_builtin(type(rate)))

    def _update(self, weights: Sequence[Any], *given: Any) -> None:
        gradients = [x if isinstance(x, ops.Rows) else convert(x) for x in given]
        for gradient, weight in zip(gradients, weights, strict=True):
            if not weight.shape.is_compatible_with(gradient.shape):
                raise ShapeError(
                    f"A gradient of shape {gradient.shape} does not fit '{weight.name}' {weight.shape}."
                )
        if self.loss_scale_factor:
            gradients = [gradient / self.loss_scale_factor for gradient in gradients]
        if any(map(is_overwritten, weights)):
            gradients, weights = self._overwrite(gradients, weights)
        with self._stepping():
            if self.gradient_accumulation_steps:
                self._accumulate(gradients, weights, self.gradient_accumulation_steps)
            else:
                self._descend(gradients, weights)
        if self.use_ema:
            self._average()
        for weight in weights:
            if (constraint := getattr(weight, "constraint", None)) is not None:
                weight.assign(converted(constraint)(weight))
        self._iterations.assign_add(1)

    @contextmanager
    def _stepping(self) -> Iterator[None]:
        vars(self)["_is_stepping"] = True
        try:
            with speaking(self._dialect):
                yield
        finally:
            vars(self)["_is_stepping"] = False

    def _overwrite(self, gradients: Sequence[Any], weights: Sequence[Any]) -> tuple[list[Any], list[Any]]:
        """Set the variables that ask for it to their gradient, or the largest gathered. Return the rest."""
        pairs = list(zip(gradients, weights, strict=True))
        for gradient, weight in (pair for pair in pairs if is_overwritten(pair[1])):
            if steps := self.gradient_accumulation_steps:
                peak, is_due = self.get_slot(weight, "gradient_accumulator"), self._is_due(steps)
                largest = ops.maximum(gradient, peak)
                peak.assign(ops.where(is_due, 0, largest))
                gradient = ops.where(is_due, largest, weight)
            weight.assign(gradient)
        return [x for x, w in pairs if not is_overwritten(w)], [w for w in weights if not is_overwritten(w)]

    def _is_due(self, steps: int) -> Tensor:
        return ops.equal((self._iterations + 1) % steps, 0)

    def _accumulate(self, gradients: Sequence[Any], weights: Sequence[Any], steps: int) -> None:
        totals = [self.get_slot(weight, "gradient_accumulator") for weight in weights]
        sums = [total + gradient for total, gradient in zip(totals, gradients, strict=True)]
        is_due = self._is_due(steps)
        ops.cond(is_due, lambda: self._descend([total / steps for total in sums], weights), lambda: None)
        for total, value in zip(totals, sums, strict=True):
            total.assign(ops.where(is_due, 0, value))

    def _descend(self, gradients: Sequence[Any], weights: Sequence[Any]) -> None:
        rate = self._decayed_lr()
        takes_rate = len(inspect.signature(self.update_step).parameters) > 2  # In Keras 2 it does not.
        for gradient, weight in zip(clipped(self, gradients), weights, strict=True):
            if (decay := self._weight_decay_of(weight)) is not None and self._decays(weight):
                weight.assign_sub(weight * ops.cast(rate * decay, weight.dtype))
            converted(self.update_step)(gradient, weight, *[rate] * takes_rate)

    def _average(self) -> None:
        has_begun = self.iterations > 0 if differences.AVERAGE_STARTS_AFTER_A_STEP(self._dialect) else True
        for weight, average in self._slots["average"].items():
            keep = ops.cast(has_begun, weight.dtype) * self.ema_momentum
            average.assign(updates.moving_average(average.as_tensor(), weight.as_tensor(), keep))
            if self.ema_overwrite_frequency:
                is_due = ops.equal((self.iterations + 1) % self.ema_overwrite_frequency, 0)
                weight.assign(ops.where(is_due, average, weight))

    def finalize_variable_values(self, var_list: Iterable[Any]) -> None:
        """With `use_ema`, set the variables to their averages."""
        averages = self._slots.get("average", {})
        for weight in averages.keys() & set(var_list):
            weight.assign(averages[weight])

    def scale_loss(self, loss: Any) -> Any:
        return loss * self.loss_scale_factor if self.loss_scale_factor else loss

    def compute_gradients(self, loss: Any, var_list: Any, tape: Any = None) -> list[tuple[Any, Any]]:
        """`loss` is a function, or a tensor that `tape` has recorded. `var_list` may be a function too."""
        if tape is None and not callable(loss):
            raise ValueError("`tape` is required when the loss is a tensor.")
        with Tape() as own:
            for weight in () if callable(var_list) else nest.flatten(var_list):
                own.watch(weight)
            value = convert(loss()) if callable(loss) else loss
        weights = nest.flatten(var_list() if callable(var_list) else var_list)
        found = (
            own.gradients([(value, ops.ones_like(value))], weights)
            if callable(loss)
            else tape.gradient(loss, weights)
        )
        return list(zip(found, weights, strict=True))

    def minimize(self, loss: Any, var_list: Any, tape: Any = None, name: str | None = None) -> Any:
        return self.apply_gradients(self.compute_gradients(loss, var_list, tape))

    def get_gradients(self, loss: Any, params: Sequence[Any]) -> list[Any]:
        """Those of a symbolic loss, clipped."""
        return graph_updates.gradients_of(self, loss, params)

    def get_updates(self, loss: Any, params: Any, *old: Any) -> list[Any]:
        """One step, for `backend.function`. Until Keras 2.0.7 the arguments were `params, constraints, loss`."""
        loss, params = (old[0], loss) if old else (loss, params)
        return graph_updates.updates_of(self, loss, list(params))

    def stateless_apply(self, optimizer_variables: Any, grads: Any, trainable_variables: Any) -> tuple[Any, Any]:
        """The values that the variables that it was built for, and its own, would have after a step."""
        step: Callable[[], None] = functools.partial(self.apply, grads)
        _, (weights, state) = call_with_values(
            step, [self._trainable_variables, list(self.variables)], [trainable_variables, optimizer_variables]
        )
        return weights, state

    def get_config(self) -> dict[str, Any]:
        """Only a legacy optimizer has `decay`, and that is how a file of TensorFlow 2 tells the two apart."""
        rate, is_legacy = self._learning_rate, differences.LEGACY_OPTIMIZERS.value_in(self._dialect)
        config = {key: x for key, x in self._constructor_arguments().items() if key not in ("lr", "decay")}
        shared = {name: getattr(self, name) for name in _SHARED_OPTIONS}
        if is_legacy:
            shared = {name: x for name, x in shared.items() if x and (name != "ema_momentum" or self.use_ema)}
        config |= shared | {"name": self.name, "learning_rate": rate if callable(rate) else float(rate)}
        config |= {"decay": self.decay} if is_legacy or self._initial_decay else {}
        return serialize({key: float(x) if _is_number(x) else x for key, x in config.items()})

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_compiled": {}, "_traced_updates": {}}


def _is_number(value: Any) -> bool:
    return isinstance(value, Operand) and value.type.shape == ()


def is_overwritten(weight: Any) -> bool:
    return getattr(weight, "overwrite_with_gradient", False)


class _CallableList(list[Any]):
    """`variables` is a method in Keras 2, and a list in Keras 3."""

    def __init__(self, items: Iterable[Any], method: Callable[[], list[Any]] | None = None) -> None:
        super().__init__(items)
        self._method = method

    def __call__(self) -> list[Any]:
        return self._method() if self._method else self
