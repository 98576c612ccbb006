"""The tensor: an immutable array, or a symbol that stands for one in a graph."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from levada.core.dtypes import DType, as_dtype
from levada.core.errors import SymbolicControlError, SymbolicValueError
from levada.core.places import FIRST_CPU, Place
from levada.core.shapes import Dims, TensorShape, TensorType, refined

if TYPE_CHECKING:
    from levada.core.graph import Node, Trace


class Operand:
    """Anything that ops take as a tensor: a tensor itself, a variable, a sparse gradient."""

    __slots__ = ("__weakref__", "type")
    __array_priority__ = 100  # Makes `array + tensor` a tensor.
    __hash__ = object.__hash__

    type: TensorType
    place: Place | None
    """The device that it was made on, if one was requested."""

    if TYPE_CHECKING:  # levada.ops installs these.

        def _binary(self, other: Any, /) -> Tensor: ...

        __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = _binary
        __truediv__ = __rtruediv__ = __floordiv__ = __rfloordiv__ = __mod__ = __rmod__ = _binary
        __pow__ = __rpow__ = __matmul__ = __rmatmul__ = __and__ = __rand__ = _binary
        __or__ = __ror__ = __xor__ = __rxor__ = __lt__ = __le__ = _binary
        __gt__ = __ge__ = __getitem__ = _binary

        def __neg__(self) -> Tensor: ...
        def __invert__(self) -> Tensor: ...
        def __abs__(self) -> Tensor: ...
        def __iter__(self) -> Iterator[Tensor]: ...

    def as_tensor(self) -> Tensor:
        raise NotImplementedError

    @property
    def dtype(self) -> DType:
        return self.type.dtype

    @property
    def dims(self) -> Dims:
        """The sizes as a plain tuple. It is an error if the rank is unknown."""
        return self.type.shape or self.type.dims

    @property
    def rank(self) -> int:
        return len(self.type.shape or self.type.dims)

    @property
    def shape(self) -> TensorShape:
        return TensorShape(self.type.shape)

    @property
    def ndim(self) -> int | None:
        return None if self.type.shape is None else len(self.type.shape)

    @property
    def device(self) -> str:
        return (getattr(getattr(self, "node", None) or self, "place", None) or FIRST_CPU).full_name

    def get_shape(self) -> TensorShape:
        return self.shape

    def ref(self) -> Reference:
        return Reference(self)

    def values_for(self, purpose: str) -> np.ndarray:
        """The values themselves, which must not be changed. `purpose` names who needs them, for the error."""
        tensor = self.as_tensor()
        if tensor.array is None and (sizes := tensor.sizes) is not None:
            return sizes.astype(tensor.dtype.numpy)  # This pins them.
        if tensor.array is None:
            raise SymbolicValueError(
                f"{purpose} needs the value of a tensor, but this {tensor.type} is symbolic: it has no value "
                "while its graph is being built.",
                remedy="Use ops such as cond, while_loop and where, which a graph can hold.",
            )
        return tensor.array

    def numpy(self) -> Any:
        """A copy of the values; a NumPy scalar if the rank is 0."""
        array = self.values_for("numpy()")
        return array.copy() if array.ndim else array[()]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        array = self.values_for("NumPy")
        if copy is not False:
            return np.array(array, dtype, order="C")
        view = np.asarray(array, dtype, copy=False).view()
        view.flags.writeable = False
        return view

    def __bool__(self) -> bool:
        if not (tensor := self.as_tensor()).is_known:
            raise SymbolicControlError(
                f"A Python condition needs the value of a tensor, but this {tensor.type} is symbolic, and the code "
                "that tests it was not converted.",
                remedy="Conversion needs the function's source, and passes over generators and constructors. Put "
                "the code in a function in a file, or use ops such as cond, while_loop and where.",
            )
        return bool(tensor.values_for("A Python condition"))

    def __float__(self) -> float:
        return float(self.values_for("float()").item())

    def __int__(self) -> int:
        return int(self.values_for("int()").item())

    def __complex__(self) -> complex:
        return complex(self.values_for("complex()").item())

    def __index__(self) -> int:
        return operator.index(self.values_for("A Python index"))

    def __len__(self) -> int:
        if self.type.shape == ():
            raise TypeError("A scalar tensor has no len().")
        length: int | None = self.shape[0]
        return len(self.values_for("len()")) if length is None else length

    def __format__(self, specification: str) -> str:
        array = self.as_tensor().array
        return format(str(self), specification) if array is None else format(array[()], specification)


class Reference:
    """Compares a tensor by identity, for sets and dict keys."""

    def __init__(self, target: Operand) -> None:
        self._target = target

    def deref(self) -> Operand:
        return self._target

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Reference) and other._target is self._target

    def __hash__(self) -> int:
        return id(self._target)


class Tensor(Operand):
    """An immutable array of one element type.

    An eager tensor has an `array`. A symbolic one has none; it is an output of `node`, or an input of a
    graph. Graphs hold eager tensors as their constants. Tensors hash by identity, but `==` is elementwise:
    look for one in a set or a dict, never in a list.
    """

    __slots__ = ("array", "node", "place", "source", "trace")

    source: Operand
    """The variable that an eager read came from. Other tensors lack the attribute."""

    if TYPE_CHECKING:  # Under a default graph, a front end's op gives that graph's symbol, which has these too.
        op: Any

        def eval(self, feed_dict: Any = None, session: Any = None) -> Any: ...

    def __init__(
        self,
        type: TensorType,
        array: np.ndarray | None = None,
        node: Node | None = None,
        trace: Trace | None = None,
    ) -> None:
        self.type = type
        self.array = array
        self.node = node
        self.trace = trace

    @staticmethod
    def of(array: np.ndarray) -> Tensor:
        """Wrap an array that nobody will change."""
        return Tensor(TensorType(as_dtype(array.dtype), array.shape), array)

    def as_tensor(self) -> Tensor:
        return self

    @property
    def sizes(self) -> np.ndarray | None:
        """The values as an array of objects, if they are symbolic sizes."""
        return None if self.node is None else self.node.primitive.sizes

    @property
    def is_known(self) -> bool:
        """Whether its values are known while its graph is built, as numbers or as symbolic sizes."""
        return self.array is not None or self.sizes is not None

    @property
    def name(self) -> str:
        """The name of the op that produced it."""
        if self.node is None:
            raise AttributeError("Only a symbolic tensor that an op makes has a name.")
        return self.node.primitive.name

    def set_shape(self, shape: Any) -> None:
        """Merge `shape` into the static shape."""
        self.type = self.type.with_shape(refined(self.type.shape, TensorShape(shape).sizes))

    def __getstate__(self) -> Any:
        """A copy has the values, and not the variable that they were read from."""
        state: Any = super().__getstate__()
        state[1].pop("source", None)
        return state

    def __str__(self) -> str:
        if self.array is None:
            return f"Tensor(shape={self.shape}, dtype={self.dtype.name})"
        return f"tf.Tensor({printed(self.array, str)}, shape={self.shape}, dtype={self.dtype.name})"

    def __repr__(self) -> str:
        values = "" if self.array is None else f", numpy={printed(self.array, repr)}"
        return f"<tf.Tensor: shape={self.shape}, dtype={self.dtype.name}{values}>"


class Literal(Tensor):
    """A constant made from a Python number in an expression. No tape can watch it."""

    __slots__ = ()


def printed(array: np.ndarray, style: Callable[[Any], str]) -> str:
    """Values as a tensor or a variable shows them: on a line of their own, if they take several."""
    text = style(array) if array.ndim else str(array[()]) if style is str else repr(array.item())
    return f"\n{text}" if "\n" in text else text
