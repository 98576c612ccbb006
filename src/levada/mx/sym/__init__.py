"""`mx.sym`: the ops of `mx.nd`, as graphs that can be saved, loaded and bound to arrays."""

from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from levada.mx import _operators
from levada.mx.sym import _symbol
from levada.mx.sym._symbol import Group, Symbol, load, load_json, var

if TYPE_CHECKING:

    def __getattr__(name: str) -> Any: ...


Variable = var
_functions = {name: _symbol.composer(name) for name in _operators.OPERATORS}
random = SimpleNamespace(uniform=_functions["uniform"], normal=_functions["normal"])
globals().update(_functions)
