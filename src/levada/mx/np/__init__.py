"""`mx.np`: the everyday part of NumPy, on arrays that autograd records. Floats are float32 by default."""

from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import numpy
from numpy import bool_, e, float16, float32, float64, inf, int8, int32, int64, nan, newaxis, pi, uint8

from levada.core.docstrings import describe
from levada.mx import _operators
from levada.mx.np import _functions
from levada.mx.np._array import array, ndarray
from levada.mx.random import seed as _seed

if TYPE_CHECKING:

    def __getattr__(name: str) -> Any: ...


def _exposed(functions: dict[str, Any]) -> dict[str, Any]:
    return {
        name: _operators.exposed(
            _operators.Operator(function, name), name, ndarray, True, _functions.ORDERS.get(name, "")
        )
        for name, function in functions.items()
    }


def asarray(a: Any, dtype: Any = None) -> Any:
    return a.astype(dtype or a.dtype, copy=False) if isinstance(a, ndarray) else array(a, dtype)


def shape(a: Any) -> tuple[int, ...]:
    return a.shape if isinstance(a, ndarray) else numpy.shape(a)


dtype, set_printoptions = numpy.dtype, numpy.set_printoptions
linalg = SimpleNamespace(**_exposed(_functions.LINALG))
random = SimpleNamespace(**_exposed(_functions.RANDOM), seed=_seed)
_shuffled = random.shuffle
random.shuffle = lambda x: x.__setitem__(..., _shuffled(x))

_all = _exposed(_functions.FUNCTIONS)
for (
    _name
) in """all any argmax argmin argsort cumsum dot max mean min nonzero prod ravel repeat round squeeze std sum
    swapaxes take var""".split():
    setattr(ndarray, _name, _all[_name])
describe(_all, arange="Evenly spaced numbers, up to but without `stop`.", zeros="An array of zeros.")
describe(vars(random), uniform="Random numbers from `low` up to `high`.", normal="Normally distributed numbers.")
globals().update(_all)
