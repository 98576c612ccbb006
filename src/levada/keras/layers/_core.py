"""Fully connected layers, embeddings, and the layers that hold no math of their own."""

import functools
import inspect
import math
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any
from weakref import WeakKeyDictionary

from levada import ops
from levada.core import dtypes, shapes
from levada.core.dispatch import context
from levada.core.errors import ShapeError, warn_user
from levada.core.tape import Tape
from levada.core.tensor import Tensor
from levada.keras import activations, constraints, initializers, regularizers
from levada.keras.dialects import differences
from levada.keras.engine.closures import with_values
from levada.keras.engine.locating import call_on_own_lines
from levada.keras.engine.serialization import find
from levada.keras.engine.symbolic import set_mask, shapes_of
from levada.keras.engine.tracking import replaceable
from levada.keras.layers._arguments import count, listed
from levada.keras.layers._base import BuiltinLayer
from levada.keras.layers._first_run import Bindings, recorded
from levada.keras.layers._lora import Adaptable, WithKernel
from levada.nn.dense import dense
from levada.ops.activations import Relu

_FUSED_ACTIVATIONS = (activations.relu, Relu()), (activations.tanh, ops.tanh)
"""Those that a small eager call computes in one op with the product."""


class Dense(WithKernel):
    """`activation(inputs @ kernel + bias)`, over the last axis."""

    supports_masking = True

    def __init__(
        self,
        units: int,
        activation: Any = None,
        use_bias: bool = True,
        kernel_initializer: Any = "glorot_uniform",
        bias_initializer: Any = "zeros",
        kernel_regularizer: Any = None,
        bias_regularizer: Any = None,
        activity_regularizer: Any = None,
        kernel_constraint: Any = None,
        bias_constraint: Any = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(activity_regularizer=activity_regularizer, **kwargs)
        self.units, self.activation, self.use_bias = count("units", units), activations.get(activation), use_bias
        self._set_kernel_options(kernel_initializer, kernel_regularizer, kernel_constraint)
        self._set_bias_options(bias_initializer, bias_regularizer, bias_constraint)

    def build(self, input_shape: Any) -> None:
        self.kernel = self._weight("kernel", self._fix_size(input_shape, -1, min_ndim=1), self.units)
        self.bias = self._weight("bias", self.units) if self.use_bias else None
        self._adapt_if_asked()

    def call(self, inputs: Tensor) -> Tensor:
        inputs = ops.cast(inputs, self._compute_type)
        for function, op in _FUSED_ACTIVATIONS:
            if self.activation is function and inputs.type.dtype.is_floating:
                return dense(inputs, self.kernel, self.bias, op)
        return self.activation(dense(inputs, self.kernel, self.bias))


class EinsumDense(WithKernel):
    """`output_shape` leaves out the batch, and the axes of an ellipsis."""

    def __init__(
        self,
        equation: str,
        output_shape: Any = None,
        activation: Any = None,
        bias_axes: str | None = None,
        *,
        kernel_initializer: Any = "glorot_uniform",
        bias_initializer: Any = "zeros",
        kernel_regularizer: Any = None,
        bias_regularizer: Any = None,
        activity_regularizer: Any = None,
        kernel_constraint: Any = None,
        bias_constraint: Any = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(activity_regularizer=activity_regularizer, **kwargs)
        self.equation, self.output_shape, self.bias_axes = equation, tuple(listed(output_shape)), bias_axes
        self.activation = activations.get(activation)
        self._set_kernel_options(kernel_initializer, kernel_regularizer, kernel_constraint)
        self._set_bias_options(bias_initializer, bias_regularizer, bias_constraint)

    def build(self, input_shape: Any) -> None:
        source, kernel, result = self.equation.replace("->", ",").split(",")
        elided = "." * (len(input_shape) - len(source.replace("...", "")))
        sized = result.replace("...", "")[0 if source.startswith("...") else 1 :]
        source, result = source.replace("...", elided), result.replace("...", elided)
        if len(source) != len(input_shape) or len(sized) != len(self.output_shape):
            raise ShapeError(f"{self.equation!r} does not take shape {input_shape} to {self.output_shape}.")
        sizes = dict(zip(sized, self.output_shape, strict=True)) | dict(zip(source, input_shape, strict=True))
        if unsized := [label for label in kernel + (self.bias_axes or "") if sizes.get(label) is None]:
            raise ShapeError(f"The weights of {self.equation!r} need the sizes of axes {unsized}.")
        fan_in, fan_out = (math.prod(sizes[c] for c in kernel if c not in side) for side in (result, source))

        def initial(shape: Any, dtype: Any) -> Tensor:
            if not isinstance(self.kernel_initializer, initializers.VarianceScaling):
                return self.kernel_initializer(shape, dtype=dtype)
            matrices = (math.prod(shape) // (fan_in * fan_out), fan_in, fan_out)
            return ops.reshape(self.kernel_initializer(matrices, dtype=dtype), shape)

        self.kernel = self._weight("kernel", *(sizes[label] for label in kernel), initializer=initial)
        self.bias = None
        if self.bias_axes:
            covered = result[min(map(result.index, self.bias_axes)) :]
            self.bias = self._weight("bias", *(sizes[c] if c in self.bias_axes else 1 for c in covered))
        self._adapt_if_asked()

    def call(self, inputs: Tensor) -> Tensor:
        outputs = ops.einsum(self.equation, inputs, self.kernel)
        return self.activation(outputs if self.bias is None else outputs + self.bias)


class Embedding(Adaptable):
    """Looks each integer up in a learned table of `input_dim` rows and `output_dim` columns."""

    _adapted = "embeddings"
    embeddings: Any = replaceable(Adaptable._merged)

    def __init__(
        self,
        input_dim: int,
        output_dim: int,
        embeddings_initializer: Any = "uniform",
        embeddings_regularizer: Any = None,
        embeddings_constraint: Any = None,
        mask_zero: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.input_dim, self.output_dim = count("input_dim", input_dim), count("output_dim", output_dim)
        self.embeddings_initializer = initializers.get(embeddings_initializer)
        self.embeddings_regularizer = regularizers.get(embeddings_regularizer)
        self.embeddings_constraint = constraints.get(embeddings_constraint)
        self.mask_zero = self.supports_masking = mask_zero
        self.autocast = False
        if (given := vars(self).pop("_initial_weights", None)) is not None:
            self.build()
            self.set_weights(given if isinstance(given, list | tuple) else [given])

    def build(self, input_shape: Any = None) -> None:
        if not self.built:
            self.embeddings = self._weight("embeddings", self.input_dim, self.output_dim)
            self._adapt_if_asked()

    def call(self, inputs: Tensor) -> Tensor:
        return ops.gather(self.embeddings, inputs if inputs.dtype.is_integer else ops.cast(inputs, dtypes.int32))

    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        return ops.not_equal(inputs, 0) if self.mask_zero else None


class ReversibleEmbedding(Embedding):
    """With `reverse=True`, it projects vectors back to a logit for each row."""

    def __init__(
        self,
        input_dim: int,
        output_dim: int,
        tie_weights: bool = True,
        embeddings_initializer: Any = "uniform",
        embeddings_regularizer: Any = None,
        embeddings_constraint: Any = None,
        mask_zero: bool = False,
        reverse_dtype: Any = None,
        logit_soft_cap: float | None = None,
        **kwargs: Any,
    ) -> None:
        self.tie_weights, self.reverse_dtype, self.logit_soft_cap = tie_weights, reverse_dtype, logit_soft_cap
        options = embeddings_initializer, embeddings_regularizer, embeddings_constraint, mask_zero
        super().__init__(input_dim, output_dim, *options, **kwargs)

    def build(self, input_shape: Any = None) -> None:
        if not self.built:
            super().build()
            if not self.tie_weights:
                shape = self.output_dim, self.input_dim
                self.reverse_embeddings = self._weight(
                    "reverse_embeddings", *shape, initializer=self.embeddings_initializer
                )

    def call(self, inputs: Tensor, reverse: bool = False) -> Tensor:
        if not reverse:
            set_mask(vectors := super().call(inputs), super().compute_mask(inputs))
            return vectors
        kernel = ops.transpose(self.embeddings) if self.tie_weights else self.reverse_embeddings
        dtype, cap = self.reverse_dtype or self.compute_dtype, self.logit_soft_cap
        logits = dense(ops.cast(inputs, dtype), ops.cast(kernel, dtype), None)
        return logits if cap is None else ops.tanh(logits / cap) * cap

    def compute_mask(self, inputs: Any, mask: Any = None) -> None:
        """`call` leaves the mask, since only it knows the direction."""


class Identity(BuiltinLayer):
    supports_masking = True

    def call(self, inputs: Any) -> Any:
        return inputs


class ActivityRegularization(Identity):
    def __init__(self, l1: float = 0.0, l2: float = 0.0, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.l1, self.l2, self.activity_regularizer = l1, l2, regularizers.L1L2(l1, l2)

    def get_config(self) -> dict[str, Any]:
        return {key: value for key, value in super().get_config().items() if key != "activity_regularizer"}


class Masking(BuiltinLayer):
    supports_masking = True

    def __init__(self, mask_value: Any = 0.0, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.mask_value = mask_value

    def call(self, inputs: Tensor) -> Tensor:
        return ops.where(ops.expand_dims(Masking.compute_mask(self, inputs), -1), inputs, 0)

    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        return ops.reduce_max(ops.not_equal(inputs, ops.cast(self.mask_value, inputs.dtype)), -1)


# Apart from the layers, which can be copied and pickled.
_bindings: WeakKeyDictionary["Lambda", Bindings] = WeakKeyDictionary()
_recordings: WeakKeyDictionary["Lambda", Any] = WeakKeyDictionary()


class Lambda(BuiltinLayer):
    """`output_shape`, a shape without the batch or a function of the input's, fills in sizes that are unknown."""

    _is_checked = False

    def __init__(
        self, function: Any, output_shape: Any = None, mask: Any = None, arguments: Any = None, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.function = find(function) if isinstance(function, str) else function
        self.output_shape, self.mask, self.arguments = output_shape, mask, arguments
        self.supports_masking = mask is not None
        self._wanted = tuple({"mask", "training"} & inspect.signature(self.function).parameters.keys())

    def call(self, inputs: Any, mask: Any = None, training: Any = None) -> Any:
        offered = {"mask": mask, "training": training}
        arguments = {name: offered[name] for name in self._wanted} | (self.arguments or {})
        with nullcontext() if self._is_checked else self._reporting_variables():
            outputs = self._run(inputs, arguments)
        if self.output_shape is not None and isinstance(outputs, Tensor) and outputs.array is None:
            given = self.output_shape
            declared = tuple(given(shapes_of(inputs))) if callable(given) else (None, *given)
            if shapes.compatible(declared, outputs.type.shape):
                outputs.set_shape(declared)
        return outputs

    def _run(self, inputs: Any, arguments: dict[str, Any]) -> Any:
        if (function := _recordings.get(self)) is not None:
            return function(inputs)
        if self not in _bindings:
            _bindings[self] = Bindings(self.function)
        is_rebound = _bindings[self].have_changed() and differences.LAMBDA_RUNS_ONCE(self._dialect)
        function, building = _bindings[self].restored() if is_rebound else self.function, context.trace
        had_variables = building is None or building.made_variables
        run = functools.partial(call_on_own_lines, function, inputs, **arguments)
        outputs = with_values(run) if _bindings[self].have_symbols else run()
        if building is None or had_variables or not building.made_variables:
            return outputs
        if self._wanted or not differences.LAMBDA_RUNS_ONCE(self._dialect):
            return outputs
        return _recordings.setdefault(self, recorded(function, inputs, arguments))(inputs)

    @contextmanager
    def _reporting_variables(self) -> Iterator[None]:
        """The layer does not hold what its function uses, so nothing would train or save it."""
        with Tape() as tape:
            yield
        self._is_checked, held = True, set(self.weights)
        if unheld := [getattr(x, "path", x.name) for x in tape.reads if x not in held]:
            warn_user(
                f"Lambda layer '{self.name}' uses the variables {unheld}, which are not among its weights. Unless "
                "another layer holds them, they will be neither trained nor saved. Write a subclass of Layer."
            )

    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        return self.mask(inputs, mask) if callable(self.mask) else self.mask

    def get_config(self) -> dict[str, Any]:
        """The functions themselves, so that a copy within this process needs no `custom_objects`."""
        config = super().get_config() | {"function": self.function, "arguments": self.arguments or {}}
        config |= {name: value for name in ("output_shape", "mask") if callable(value := getattr(self, name))}
        return {key: value for key, value in config.items() if value is not None}
