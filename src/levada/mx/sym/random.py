"""`mx.sym.random`: symbols of random numbers."""

from levada.mx.sym._ops import normal, uniform

__all__ = ["normal", "uniform"]
