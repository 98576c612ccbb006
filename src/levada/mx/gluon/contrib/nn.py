"""Branches that take one input, and whose outputs are joined."""

from typing import Any

from levada.mx import nd
from levada.mx.gluon import nn


class Concurrent(nn.Sequential):
    def __init__(self, axis: int = -1, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.axis = axis

    def forward(self, *args: Any) -> Any:
        return nd.concat(*(block(*args) for block in self), dim=self.axis)


class HybridConcurrent(nn.HybridSequential):
    def __init__(self, axis: int = -1, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.axis = axis

    def hybrid_forward(self, F: Any, *args: Any) -> Any:
        return F.concat(*(block(*args) for block in self), dim=self.axis)


class Identity(nn.HybridBlock):
    def hybrid_forward(self, F: Any, x: Any) -> Any:
        return x
