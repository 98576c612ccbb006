"""The layer: weights that are made on the first call, and a computation."""

import functools
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from levada import ops
from levada.core import nest, shapes
from levada.core.conversion import convert
from levada.core.dispatch import context, eagerly, tracing, using
from levada.core.errors import LayerName, SymbolicValueError
from levada.core.shapes import TensorType
from levada.core.tensor import Operand, Tensor
from levada.keras import regularizers
from levada.keras.dialects import differences
from levada.keras.dialects.dialect import scope, speaking
from levada.keras.engine import symbolic
from levada.keras.engine.converting import converted
from levada.keras.engine.graph_mode import graph_mode, graph_mode_of
from levada.keras.engine.input_spec import check_inputs
from levada.keras.engine.locating import call_on_own_lines
from levada.keras.engine.serialization import is_builtin, serialize
from levada.keras.engine.settings import call_state
from levada.keras.engine.signatures import Signature
from levada.keras.engine.state import LayerState
from levada.keras.engine.stateless import call_with_values
from levada.keras.engine.symbolic import LayerCall, is_symbolic, map_shapes, masks_of, set_mask, shapes_of
from levada.keras.engine.tracking import replaceable

_SHAPE_KEYWORDS = ("input_shape", "input_dim", "batch_input_shape", "batch_shape", "batch_size", "input_length")


def _marking_built(build: Callable[..., Any]) -> Callable[..., Any]:
    """However `build` comes to be called, it runs outside any graph, and the layer remembers its shapes."""

    @functools.wraps(build)
    def marked(self: "Layer", *args: Any, **kwargs: Any) -> None:
        with eagerly(), speaking(self._dialect):
            build(self, *args, **kwargs)
        vars(self).update(built=True, _build_shapes=Signature.of(build).by_name(args, kwargs))
        self._state_grew()

    return marked


class Layer(LayerState):
    """A subclass makes its weights in `build` and computes in `call`."""

    input_spec: Any = None
    supports_masking = False
    stateful = False

    _convert_input_args = True
    """Whether arrays and lists of numbers reach `call` as tensors."""

    _activity_scale = differences.ACTIVITY_PENALTY
    """Whether the penalty on its results is a "sum", the "mean" of the samples, or "none". A wrapper may say."""

    _inbound_nodes: list[LayerCall]
    _build_shapes: Mapping[str, Any] = {}
    _first_types: Any = None
    """Those of the inputs that it was built for, if a call built it."""

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if "build" in vars(cls):
            setattr(cls, "build", _marking_built(vars(cls)["build"]))  # noqa: B010

    def __init__(
        self,
        trainable: bool = True,
        name: str | None = None,
        dtype: Any = None,
        dynamic: bool = False,
        *,
        activity_regularizer: Any = None,
        autocast: bool = True,
        weights: Any = None,
        **kwargs: Any,
    ) -> None:
        if unknown := [keyword for keyword in kwargs if keyword not in _SHAPE_KEYWORDS]:
            raise ValueError(f"Unrecognized keyword arguments passed to {type(self).__name__}: {unknown}.")
        super().__init__(name, bool(trainable), dtype)
        self.activity_regularizer = regularizers.get(activity_regularizer)
        self.autocast, self._dynamic = autocast, dynamic
        self._batch_input_shape = _declared_shape(**kwargs)
        self._declared_dtype = dtype and self.dtype
        vars(self).update({} if weights is None else {"_initial_weights": weights}, _inbound_nodes=[])

    @_marking_built
    def build(self, input_shape: Any = None) -> None:
        """Make the weights. It runs once, before the first call."""

    def call(self, *args: Any, **kwargs: Any) -> Any:
        """The layer's computation. Subclasses define it, and users call the layer itself."""
        if type(self) is not Layer:
            raise NotImplementedError(f"Layer {type(self).__name__} has no `call` method.")
        return args[0]

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if "_inbound_nodes" not in vars(self):
            raise RuntimeError(f"{type(self).__name__}.__init__ must call `super().__init__()`.")
        signature = Signature.of(type(self).call)
        if not args and (first := next(iter(signature.defaults), "inputs")) in kwargs:
            args = (kwargs.pop(first),)
        if len(args) == 1 and type(x := args[0]) is Tensor and kwargs.keys() <= {"training"}:
            if x.array is None and x.trace is None:
                return self._call_symbolically(args, kwargs)
            if x.type.dtype is not self._compute_type:
                args = (self._as_argument(x),)
        elif (graph := graph_mode_of(args)) is not None:
            return graph.call(self, args, kwargs)
        elif any(map(is_symbolic, nest.flatten((args, kwargs)))):
            return self._call_symbolically(args, kwargs)
        elif self._convert_input_args:
            args = (_as_one_tensor(args[0]), *args[1:]) if args else args
            args, kwargs = nest.map_structure(self._as_argument, (args, kwargs))
        return self._call_on_tensors(signature, list(args), kwargs)

    def _as_argument(self, value: Any) -> Any:
        if not self._convert_input_args:
            return value
        if not isinstance(value, Operand):
            if not hasattr(value, "__array__") or isinstance(value, np.generic):
                return value
            value = convert(np.asarray(value))
        if self.autocast and value.dtype.is_floating and self._compute_type.is_floating:
            mask = symbolic.mask_of(value)
            value = value if value.dtype is self._compute_type else ops.cast(value, self._compute_type)
            set_mask(value, mask)
        return value

    def _call_on_tensors(self, signature: Signature, args: list[Any], kwargs: dict[str, Any]) -> Any:
        inputs = args[0] if args else None
        if self.input_spec is not None:
            check_inputs(self.input_spec, inputs, self._name)
        if not self.built:
            self._build_for(signature.by_name(tuple(args), kwargs), inputs)
        if "_initial_weights" in vars(self):
            with eagerly():
                self.set_weights(vars(self).pop("_initial_weights"))
        depth, outer_training = call_state.depth, call_state.training
        if not depth and self._any_call_losses:
            self._clear_losses()
        mask = (
            self._pass_masks(signature, args, kwargs)
            if symbolic.masks
            else signature.fill("mask", None, args, kwargs)
        )
        call_state.depth, call_state.training = depth + 1, signature.fill("training", outer_training, args, kwargs)
        outer_dialect, scope.dialect = scope.dialect, self._dialect
        if freezes := not self._trainable and not call_state.is_frozen:
            call_state.is_frozen = True
        try:
            if context.trace is None:
                outputs = call_on_own_lines(self.call, *args, **kwargs)
            else:
                with using(layer=LayerName(self.name, type(self).__name__)):
                    outputs = call_on_own_lines(self.call, *args, **kwargs)
            if self.activity_regularizer is not None:
                self._regularize_activity(outputs)
            if mask is not None or type(self).compute_mask is not Layer.compute_mask:
                outputs = self._with_masks(inputs, outputs, mask)
        except Exception as error:
            if not hasattr(error, "__notes__"):
                error.add_note(f'  In layer "{self.name}" ({type(self).__name__}), on shapes {shapes_of(inputs)}.')
            raise
        finally:
            call_state.depth, call_state.training, scope.dialect = depth, outer_training, outer_dialect
            if freezes:
                call_state.is_frozen = False
        return outputs

    def _pass_masks(self, signature: Signature, args: list[Any], kwargs: dict[str, Any]) -> Any:
        """Give `call` the masks that travel with its arguments. Returns that of the first."""
        travelling, arguments = masks_of(args[0] if args else None), signature.by_name(tuple(args), kwargs)
        for name, value in arguments.items():
            if f"{name}_mask" in signature.defaults:
                signature.fill(f"{name}_mask", masks_of(value), args, kwargs)
        is_withheld = (
            travelling is not None
            and "mask" in signature.defaults
            and sum(map(_has_tensors, arguments.values())) > 1
            and arguments.get("mask") is None
            and differences.MASK_NEEDS_A_LONE_TENSOR(self._dialect)
        )
        mask = signature.fill("mask", None if is_withheld else travelling, args, kwargs)
        return travelling if is_withheld else mask

    def _build_for(self, arguments: dict[str, Any], inputs: Any) -> None:
        """A `build` with several parameters, such as `query_shape`, is given the shapes that it names."""
        vars(self)["_first_types"] = nest.map_structure(lambda x: getattr(x, "type", None), inputs)
        wanted = Signature.of(type(self).build).defaults
        named = {f"{name}_shape": shapes_of(x) for name, x in arguments.items() if f"{name}_shape" in wanted}
        if len(wanted) > 1 and named:
            self.build(**named)
        else:
            self.build(shapes_of(inputs))

    def _regularize_activity(self, outputs: Any) -> None:
        if self._activity_scale(self._dialect) != "none":
            self.add_loss([self._activity_penalty(output) for output in nest.flatten(outputs)])

    def _activity_penalty(self, output: Tensor) -> Tensor:
        penalty = converted(self.activity_regularizer)(output)
        if self._activity_scale(self._dialect) == "sum" or not output.rank:
            return penalty
        return ops.divide_no_nan(penalty, ops.cast(ops.dims_of(output)[0], output.dtype))

    def _with_masks(self, inputs: Any, outputs: Any, mask: Any) -> Any:
        """A mask that `call` left on a result stands, unless an older dialect lets `compute_mask` replace it."""
        results, is_default = nest.flatten(outputs), type(self).compute_mask is Layer.compute_mask
        for at, computed in zip(range(len(results)), nest.flatten(self.compute_mask(inputs, mask)), strict=False):
            if (left := symbolic.mask_of(results[at])) is not None:
                if is_default or computed is left or differences.MASK_LEFT_BY_CALL_STANDS(self._dialect):
                    continue
                results[at] = ops.identity(results[at])  # It may be an input, which keeps its mask.
                outputs = nest.pack_like(outputs, results)
            set_mask(results[at], computed)
        return outputs

    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        return mask if self.supports_masking else None

    def _call_symbolically(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        args, kwargs = nest.map_structure(lambda x: x, (args, kwargs))  # The caller may change its lists later.
        self._take_dtype_from(next(iter(nest.flatten(args)), None))
        result = self._trace_call(args, kwargs)
        found = [convert(y) for y in nest.flatten(result) if y is not None]
        call, phase = LayerCall(self, args, kwargs), None if call_state.depth else call_state.training
        if phase is not None and differences.LEARNING_PHASE_IS_BUILT_IN(self._dialect):
            call.phase = phase
        outputs = symbolic.floating(
            call, [x for x in nest.flatten((args, kwargs)) if is_symbolic(x)], [y.type for y in found]
        )
        for output, example in zip(outputs, found, strict=True):
            if (mask := symbolic.mask_of(example)) is not None:
                set_mask(output, convert(mask).type)
        call.output_tensors, call.symbols = ops.subgraphs.packed(result, outputs), outputs
        self._inbound_nodes.append(call)
        if context.trace is None and (graph := graph_mode()) is not None:
            graph.enlist(self)
        return call.output_tensors

    def _take_dtype_from(self, x: Any) -> None:
        """Before TensorFlow 2, a layer that was given no dtype does not cast its input."""
        is_open = not self.built and not self._declared_dtype and is_symbolic(x) and x.dtype.is_floating
        if is_open and x.dtype is not self._compute_type and differences.TAKES_DTYPE_FROM_INPUT(self._dialect):
            self.dtype_policy = x.dtype

    def _trace_call(self, args: tuple[Any, ...], kwargs: dict[str, Any], asks: bool = True) -> Any:
        """Build the layer, and give tensors of the types that a call would return.

        If it `asks`, a subclass's `compute_output_shape` supplies the sizes that tracing leaves open.
        """

        def call_on(make: Callable[[TensorType], Tensor]) -> Any:
            inner_args, inner_kwargs = nest.map_structure(lambda x: symbolic.stand_in(x, make), (args, kwargs))
            return Layer.__call__(self, *inner_args, **inner_kwargs)

        declares_shape = asks and not is_builtin(type(self).compute_output_shape)
        try:
            with tracing() as built:
                result = call_on(built.input)
        except SymbolicValueError:  # The call needs values.
            if not declares_shape:
                return symbolic.from_examples(call_on)
            declared = self.compute_output_shape(shapes_of(args[0]))
            return map_shapes(lambda shape: Tensor(TensorType(self._compute_type, tuple(shape))), declared)
        results = list(result) if isinstance(result, list | tuple) else [result]
        if declares_shape and any(
            isinstance(y, Tensor) and (y.ndim is None or None in y.dims[1:]) for y in results
        ):
            declared = self.compute_output_shape(shapes_of(args[0]))
            for y, shape in zip(results, [declared] if isinstance(result, Tensor) else declared, strict=False):
                if isinstance(y, Tensor) and _is_shape(shape) and shapes.compatible(tuple(shape), y.type.shape):
                    y.set_shape(tuple(shape))
        return result

    def compute_output_spec(self, *args: Any, **kwargs: Any) -> Any:
        return nest.map_structure(lambda y: y if y is None else Tensor(y.type), self._trace_call(args, kwargs))

    def compute_output_shape(self, *args: Any, **kwargs: Any) -> Any:
        """The shapes of the results, for those of the arguments."""

        def stand_in(shape: Any) -> Tensor:
            return Tensor(TensorType(self._compute_type, tuple(shape)))

        if kwargs.keys() == {"input_shape"}:
            args, kwargs = (kwargs["input_shape"],), {}
        inputs = tuple(map_shapes(stand_in, shape) for shape in args)
        named = {name.removesuffix("_shape"): map_shapes(stand_in, shape) for name, shape in kwargs.items()}
        return shapes_of(self._trace_call(inputs, named, asks=False))

    def stateless_call(
        self,
        trainable_variables: Any,
        non_trainable_variables: Any,
        *args: Any,
        return_losses: bool = False,
        **kwargs: Any,
    ) -> tuple[Any, ...]:
        """The outputs for these values of the variables, and the next values of those that are not trainable."""
        variables = [self.trainable_variables, self.non_trainable_variables]
        values = [trainable_variables, non_trainable_variables]
        (outputs, losses), (_, state) = call_with_values(
            lambda: (self(*args, **kwargs), self.losses), variables, values
        )
        return (outputs, state, losses) if return_losses else (outputs, state)

    def _inbound_node(self, index: int) -> LayerCall:
        if not self._inbound_nodes:
            raise AttributeError(f"Layer '{self.name}' has never been called on a keras.Input or what follows one.")
        return self._inbound_nodes[index]

    @replaceable
    def inbound_nodes(self) -> list[LayerCall]:
        return self._inbound_nodes

    @replaceable
    def uses_learning_phase(self) -> bool:
        return symbolic.depends_on_phase(self)

    def get_input_at(self, node_index: int) -> Any:
        return self._inbound_node(node_index).input_tensors

    def get_output_at(self, node_index: int) -> Any:
        return self._inbound_node(node_index).output_tensors

    @property
    def input(self) -> Any:
        return self.get_input_at(0)

    @property
    def output(self) -> Any:
        return self.get_output_at(0)

    @replaceable
    def input_shape(self) -> Any:
        return shapes_of(self.input)

    @replaceable
    def output_shape(self) -> Any:
        return shapes_of(self.output)

    def get_config(self) -> dict[str, Any]:
        """The arguments from which `from_config` makes such a layer."""
        arguments = self._constructor_arguments()
        # Embedding has an `input_dim` of its own, and layers that do not take these by name never see them.
        hidden = {*_SHAPE_KEYWORDS, "weights", "dynamic", "autocast", "activity_regularizer"}
        hidden -= {"input_dim", "batch_shape"} & Signature.of(type(self).__init__).defaults.keys()
        if isinstance(vars(self).get("input_dim"), int):
            hidden.discard("input_dim")
        hidden |= {"name", "trainable", "dtype"}
        config = {name: serialize(value) for name, value in arguments.items() if name not in hidden}
        if self.activity_regularizer is not None:
            config["activity_regularizer"] = serialize(self.activity_regularizer)
        return config | {"name": self.name, "trainable": self.trainable, "dtype": self.dtype_policy.name}

    @classmethod
    def from_config(cls, config: Mapping[str, Any]) -> Any:
        """What every layer has is set afterwards, if the constructor does not take it."""
        signature = Signature.of(cls.__init__)
        later = () if signature.takes_any_keyword else {"name", "trainable", "dtype"} - signature.defaults.keys()
        layer = super().from_config({name: value for name, value in config.items() if name not in later})
        for name in config.keys() & later:
            if name != "trainable" or not config[name]:
                setattr(layer, "dtype_policy" if name == "dtype" else name, config[name])
        return layer

    def get_build_config(self) -> dict[str, Any] | None:
        if len(self._build_shapes) > 1:
            return {"shapes_dict": dict(self._build_shapes)}
        return next(({"input_shape": shape} for shape in self._build_shapes.values()), None)

    def build_from_config(self, config: Mapping[str, Any]) -> None:
        """A layer with no `build` of its own is called, symbolically, so that its sublayers are built."""
        named = config.get("shapes_dict") or {"input_shape": config.get("input_shape")}
        named = {name: map_shapes(lambda shape: shape, value) for name, value in named.items()}
        wanted = Signature.of(type(self).build).defaults
        if len(wanted) > 1 and "shapes_dict" in config:
            self.build(**{name: shape for name, shape in named.items() if name in wanted})
        else:
            self.build(next(iter(named.values())))
        if not all(layer.built for layer in self._flatten_layers()) and None not in named.values():
            Layer.compute_output_shape(self, **named)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} name={self.name}, built={self.built}>"


def _declared_shape(
    input_shape: Any = None,
    input_dim: int | None = None,
    batch_input_shape: Any = None,
    batch_shape: Any = None,
    batch_size: int | None = None,
    input_length: int | None = None,
) -> tuple[Any, ...] | None:
    """The input of a Sequential model, as its first layer may declare it."""
    if (whole := batch_input_shape or batch_shape) is not None:
        return tuple(whole)
    if input_shape is None:
        input_shape = [size for size in (input_length, input_dim) if size is not None] or None
    return None if input_shape is None else (batch_size, *input_shape)


def _is_shape(value: Any) -> bool:
    return hasattr(value, "__iter__") and not any(hasattr(size, "__iter__") for size in value)


def _has_tensors(value: Any) -> bool:
    return any(isinstance(x, Operand) for x in nest.flatten(value))


def _as_one_tensor(inputs: Any) -> Any:
    """Nested lists of numbers or strings are one input, not many."""
    is_plain = all(isinstance(leaf, int | float | str | bytes | np.generic) for leaf in nest.flatten(inputs))
    return convert(inputs) if is_plain and not isinstance(inputs, dict) else inputs
