"""A parameter: an array of values and a gradient in each context."""

import warnings
from typing import TYPE_CHECKING, Any

import numpy as np

from levada.core import lazy
from levada.core.dispatch import eagerly
from levada.core.errors import ShapeError
from levada.core.shapes import Dims, TensorType
from levada.core.tensor import Tensor
from levada.mx import initializer, sym
from levada.mx._files import array_kind
from levada.mx._history import Leaf
from levada.mx._operators import element_type, sizes
from levada.mx._stores import Pending, Store
from levada.mx.base import StateError, as_list, choose, in_modes, modes, refuse
from levada.mx.context import Context, cpu, usable

if TYPE_CHECKING:  # MXNet has it here.
    from levada.mx.gluon.parameter_dict import ParameterDict as ParameterDict


class DeferredInitializationError(StateError):
    """A parameter is waiting for its shape."""


def _contexts(ctx: Any) -> list[Context]:
    return [usable(one) for one in as_list(ctx) or [None]]


class Parameter:
    """A size of 0, or of -1, is unknown. It is filled in by the first op that takes the parameter."""

    replacements = 0
    """How often any parameter's storage has been replaced. Graphs that were traced before then are out of date."""

    def __init__(
        self,
        name: str,
        grad_req: str = "write",
        shape: Any = None,
        dtype: Any = np.float32,
        lr_mult: float = 1.0,
        wd_mult: float = 1.0,
        init: Any = None,
        allow_deferred_init: bool = False,
        differentiable: bool = True,
        stype: str = "default",
        grad_stype: str = "default",
    ) -> None:
        self.name, self.dtype, self.lr_mult, self.wd_mult, self.init = name, dtype, lr_mult, wd_mult, init
        self._allow_deferred_init, self._differentiable = allow_deferred_init, differentiable
        refuse("Parameter", stype=stype != "default")
        self._has_sparse_grad = choose("grad_stype", grad_stype, {"default": False, "row_sparse": True})
        self._shape = None if shape is None else tuple(max(size, 0) for size in sizes(shape))
        self._arrays: dict[Context, Any] = {}
        """Empty until the parameter has values."""
        self._contexts: list[Context] = []
        self._deferred: tuple[Any, Any] | None = None
        self._symbol: Any = None
        self._grad_req = "null"
        self.grad_req = grad_req

    def __repr__(self) -> str:
        return f"{type(self).__name__} {self.name} (shape={self.shape}, dtype={self.dtype})"

    @property
    def grad_req(self) -> str:
        return self._grad_req

    @grad_req.setter
    def grad_req(self, request: str) -> None:
        choose("grad_req", request, ("write", "add", "null"))
        if self._differentiable and request != self._grad_req:
            self._grad_req = request
            self._start_gradients()

    @property
    def shape(self) -> Any:
        return self._shape and tuple(size or -modes.numpy for size in self._shape)

    @shape.setter
    def shape(self, shape: Any) -> None:
        self._shape = self._merged(tuple(max(size, 0) for size in sizes(shape)))

    def _merged(self, shape: Dims, source: str = "") -> Dims:
        known = shape if self._shape is None else self._shape
        if len(known) != len(shape) or any(a and b and a != b for a, b in zip(known, shape, strict=True)):
            raise ShapeError(
                f"Parameter '{self.name}' has shape {self.shape}, but is given shape {shape}{source}.",
                remedy="Build the network with the sizes that the values are for." if source else "",
            )
        return tuple(map(max, known, shape))

    def initialize(
        self, init: Any = None, ctx: Any = None, default_init: Any = None, force_reinit: bool = False
    ) -> None:
        if self._arrays and not force_reinit:
            warnings.warn(
                f"Parameter '{self.name}' is initialized already. Pass force_reinit=True to redo it.", stacklevel=2
            )
            return
        is_known = self._shape is not None and all(self._shape)
        if not is_known and not self._allow_deferred_init:
            raise ShapeError(
                f"Cannot initialize parameter '{self.name}', whose shape {self.shape} is not all known.",
                remedy="Give its whole shape, or pass allow_deferred_init=True.",
            )
        default = initializer.create(default_init or "uniform")
        self._contexts, self._deferred = _contexts(ctx), (init or self.init or default, default)
        if is_known:
            self._finish_deferred_init()

    def _finish_deferred_init(self) -> None:
        if self._deferred is not None:
            own, default = self._deferred
            with eagerly(), in_modes(False, False):
                values = array_kind()._of(np.zeros(self.shape, self.dtype))
                default(initializer.InitDesc(self.name, {"__init__": own}, default), values)
                self._hold(values.asnumpy())
                self.zero_grad()

    def _hold(self, values: np.ndarray) -> None:
        """Give every context these values.

        Its storage is kept if it can be, since compiled code and arrays that the program holds refer to it.
        """
        tensor, self._deferred, self._shape = Tensor.of(values), None, values.shape
        if list(self._arrays) == self._contexts and self.list_data()[0]._store.type == tensor.type:
            with eagerly():
                for array in self._arrays.values():
                    array._store.write(tensor)
        else:
            self._replace(dict.fromkeys(self._contexts, values))

    def _replace(self, values: dict[Context, np.ndarray]) -> None:
        Parameter.replacements += bool(self._arrays)
        self._arrays = {ctx: array_kind()(Store(Tensor.of(one)), ctx) for ctx, one in values.items()}
        self._start_gradients()

    def _start_gradients(self) -> None:
        """Give each context a gradient of zeros, if one is wanted."""
        for array in self._arrays.values():
            zeros = Store(Tensor.of(np.broadcast_to(np.zeros((), array.dtype), array.shape)))
            leaf = None if self._grad_req == "null" else Leaf(zeros, self._grad_req)
            array._origin = array._store.variable().leaf = leaf

    def _reduce(self) -> Any:
        """The mean over the contexts. Their running statistics differ, since each sees its own part of a batch."""
        first, *others = self.list_data()
        if not others:
            return first
        return type(first)._of(np.mean([first.asnumpy(), *others], 0, np.float64).astype(first.dtype), cpu())

    def _check_started(self) -> None:
        if not self._arrays and self._deferred is None:
            raise StateError(
                f"Parameter '{self.name}' has not been initialized.",
                remedy="Call net.initialize(), or net.load_parameters(file), before using the network. A block "
                "in a plain list is not a child: keep it in an nn.Sequential.",
            )

    def data(self, ctx: Context | None = None) -> Any:
        """The value, as an array."""
        self._check_started()
        if not self._arrays:
            raise DeferredInitializationError(
                f"Parameter '{self.name}' has no values yet, since its shape {self.shape} is not all known.",
                remedy="Pass one batch through the network first, or give the layer its in_units or in_channels.",
            )
        ctx = ctx or (self._contexts[0] if len(self._contexts) == 1 else usable(None))
        if ctx not in self._arrays:
            raise StateError(
                f"Parameter '{self.name}' is on {self._contexts}, and not on {ctx}.",
                remedy="Move the data with as_in_context, or the parameters with reset_ctx.",
            )
        return self._arrays[ctx]

    def _argument(self, ctx: Context) -> Any:
        """The values, or an array that the op which takes it will give a shape and values."""
        if self._deferred is None:
            return self.data(ctx)

        def make(shape: Dims) -> tuple[Store, Any]:
            self.shape = shape
            self._finish_deferred_init()
            return self.data(ctx)._store, self.data(ctx)._origin

        if self._shape and all(self._shape):
            return array_kind()(make(self._shape)[0], ctx, self.data(ctx)._origin)
        return array_kind()(Pending(self.name, TensorType(element_type(self.dtype), self._shape or ()), make), ctx)

    def list_data(self) -> list[Any]:
        if len(self._arrays) == len(self._contexts) == 1:
            return list(self._arrays.values())
        return [self.data(ctx) for ctx in self.list_ctx()]

    def grad(self, ctx: Context | None = None) -> Any:
        if (gradient := self.data(ctx).grad) is None:
            raise StateError(f"Parameter '{self.name}' has no gradient, since its grad_req is 'null'.")
        return gradient

    def list_grad(self) -> list[Any]:
        return [self.grad(ctx) for ctx in self.list_ctx()]

    def list_ctx(self) -> list[Context]:
        self._check_started()
        return list(self._contexts)

    def reset_ctx(self, ctx: Any) -> None:
        self._check_started()
        if self._deferred is None:
            self._load(self._reduce().asnumpy(), _contexts(ctx))
            self.zero_grad()
        else:
            self._contexts = _contexts(ctx)

    def set_data(self, data: Any) -> None:
        self._check_started()
        self._load(np.array(data, self.dtype))

    def _load(self, values: np.ndarray, ctx: Any = None) -> None:
        self._merged(values.shape)
        if ctx is not None or not self._contexts:
            self._contexts = _contexts(ctx)
        self._hold(values)

    def zero_grad(self) -> None:
        for array in self._arrays.values():
            if array.grad is not None:
                array.grad[:] = 0

    def cast(self, dtype: Any) -> None:
        self.dtype, self._symbol = dtype, None
        if any(array.dtype != np.dtype(dtype) for array in self._arrays.values()):
            self._replace({ctx: np.array(array, dtype) for ctx, array in self._arrays.items()})

    def var(self) -> Any:
        if self._symbol is None:
            init = (
                self.init
                if isinstance(self.init, str) or (self.grad_req != "null" and hasattr(self.init, "dumps"))
                else None
            )
            self._symbol = sym.var(self.name, None, self._shape, self.lr_mult, self.wd_mult, self.dtype, init)
        return self._symbol

    def __getstate__(self) -> dict[str, Any]:
        values = {ctx: array.asnumpy() for ctx, array in self._arrays.items()}
        return vars(self) | {"_arrays": values, "_symbol": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _arrays={})
        stored = vars(self).pop("_store", None)  # A pickle of release 0.1 has one array for all contexts.
        self._replace(state["_arrays"] if stored is None else dict.fromkeys(self._contexts, stored))


class Constant(Parameter):
    """A parameter that training leaves alone."""

    def __init__(self, name: str, value: Any) -> None:
        from levada.mx import nd

        self.value = value if hasattr(value, "asnumpy") else nd.array(value)
        super().__init__(name, "null", self.value.shape, self.value.dtype, differentiable=False)
        self.init = initializer.Constant(self.value)


lazy.attach(__name__)
