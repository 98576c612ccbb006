"""`mx.nd`: arrays that can change, and MXNet's ops on them."""

from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from levada.mx import _operators
from levada.mx._files import load, save, waitall
from levada.mx.nd._array import NDArray, array

if TYPE_CHECKING:

    def __getattr__(name: str) -> Any: ...


def _with_context(function: Any, place: int) -> Any:
    """The ops that make an array also take their context by position, before the element type."""

    def positional(*args: Any, **kwargs: Any) -> Any:
        return function(*args[:place], **dict(zip(("ctx", "dtype"), args[place:], strict=False)), **kwargs)

    return positional


_functions = {name: _operators.exposed(entry, name, NDArray) for name, entry in _operators.OPERATORS.items()}
_functions |= {
    name: _with_context(_functions[name], place)
    for name, place in {"zeros": 1, "ones": 1, "empty": 1, "full": 2}.items()
}
globals().update(_functions)

random = SimpleNamespace(**{name[7:]: f for name, f in _functions.items() if name.startswith("random_")})
linalg = SimpleNamespace(gemm2=_functions["linalg_gemm2"])
