# Written by `make stubs`. Do not edit.
"""Penalties on weights and activations."""
from levada.core.tensor import Tensor as _Tensor
from levada.keras.engine.serialization import Configurable as _Configurable
from levada.keras.engine.serialization import serialize as serialize
from typing import Any as _Any
class L1(L1L2):
    def __init__(self, l1=0.01, **old) -> None: ...
    def get_config(self) -> _Any: ...
class L1L2(Regularizer):
    def __call__(self, x) -> _Tensor: ...
    def __init__(self, l1=0.0, l2=0.0) -> None: ...
    l1: _Any
    l2: _Any
class L2(L1L2):
    """A penalty of `l2` times the sum of the squared weights."""
    def __init__(self, l2=0.01, **old) -> None: ...
    def get_config(self) -> _Any: ...
class OrthogonalRegularizer(Regularizer):
    """The mean absolute cosine between a matrix's rows, or its columns."""
    def __call__(self, x) -> _Tensor: ...
    def __init__(self, factor=0.01, mode='rows') -> None: ...
    factor: _Any
    mode: _Any
class Regularizer(_Configurable):
    """A subclass defines `__call__(x)`, which returns a scalar."""
    def __call__(self, x) -> _Tensor: ...
class l1_l2(L1L2):
    """Makes an `L1L2`. Before Keras 3, both of its penalties are 0.01 by default."""
    def __init__(self, l1=0.0, l2=0.0) -> None: ...
    l1: _Any
    l2: _Any
def deserialize(config, custom_objects=None) -> _Any: ...
def get(identifier) -> _Any:
    """An instance or a function, for a name, a config, a class or itself. None stays None."""
l1 = L1
l2 = L2
orthogonal_regularizer = OrthogonalRegularizer
