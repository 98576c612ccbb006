"""`mx.nd`: arrays that can change, and MXNet's ops on them."""

from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from levada.core.docstrings import describe
from levada.mx import _operators
from levada.mx._files import load, save, waitall
from levada.mx.nd import _creation
from levada.mx.nd._array import NDArray, array

if TYPE_CHECKING:

    def __getattr__(name: str) -> Any: ...


# The positional arguments of the ops that have `ctx` or `out` among their own.
_ORDERS = {
    **dict.fromkeys(("zeros", "ones", "empty"), "shape ctx dtype"),
    **dict.fromkeys(("uniform", "random_uniform", "random_randint"), "low high shape ctx dtype out"),
    **dict.fromkeys(("normal", "random_normal"), "loc scale shape ctx dtype out"),
    **dict.fromkeys(("random_exponential", "random_poisson"), "lam shape ctx dtype out"),
    "arange": "start stop step repeat infer_range ctx dtype",
    "eye": "N M k ctx dtype",
    "full": "shape val ctx dtype out",
    "linspace": "start stop num endpoint ctx dtype",
    "random_gamma": "alpha beta shape ctx dtype out",
    "random_negative_binomial": "k p shape ctx dtype out",
}
_RANDOM_ORDERS = {
    "exponential": "scale shape dtype ctx out",
    "gamma": "alpha beta shape dtype ctx out",
    "multinomial": "data shape get_prob out dtype",
    "negative_binomial": "k p shape dtype ctx out",
    "normal": "loc scale shape dtype ctx out",
    "poisson": "lam shape dtype ctx out",
    "randint": "low high shape dtype ctx out",
    "randn": "",
    "shuffle": "",
    "uniform": "low high shape dtype ctx out",
}

_functions = {
    name: _operators.exposed(entry, name, NDArray, order=_ORDERS.get(name, ""))
    for name, entry in _operators.OPERATORS.items()
}
describe(
    _functions,
    sum="The sum over `axis`, or over everything.",
    mean="The mean over `axis`, or over everything.",
    max="The largest element along `axis`, or of all.",
    exp="e to the power of each element.",
    log="The natural logarithm of each element.",
    sqrt="The square root of each element.",
    square="Each element squared.",
    relu="`max(data, 0)`.",
    tanh="The hyperbolic tangent of each element.",
    maximum="The larger of each pair of elements.",
)
globals().update(_functions)

random = SimpleNamespace(
    **{
        name: _operators.exposed(_operators.Operator(getattr(_creation, name), name), name, NDArray, order=order)
        for name, order in _RANDOM_ORDERS.items()
    }
)
linalg = SimpleNamespace(gemm2=_functions["linalg_gemm2"])
