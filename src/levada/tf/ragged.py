"""Making ragged tensors."""

import itertools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from levada.core import lazy
from levada.core.conversion import convert
from levada.data import ragged
from levada.data.ragged import RaggedTensor
from levada.tf._conventions import op, refuse

lazy.attach(__name__)


def _depth(value: Any) -> int:
    if isinstance(value, np.ndarray) and value.dtype != object:
        return value.ndim
    return 1 + max(map(_depth, value), default=0) if isinstance(value, list | tuple | np.ndarray) else 0


@op
def constant(pylist: Any, dtype: Any = None, ragged_rank: int | None = None, name: str | None = None) -> Any:
    if ragged_rank is None:
        ragged_rank = _depth(pylist) - 1
    if ragged_rank <= 0:
        return convert(pylist, dtype)
    if any(_depth(row) == 0 for row in pylist):
        raise ValueError("All the values of a ragged tensor must be nested to one depth.")
    values = constant(list(itertools.chain(*pylist)), dtype, ragged_rank - 1)
    return RaggedTensor.from_row_lengths(values, list(map(len, pylist)))


@op
def stack(values: Sequence[Any], axis: int = 0, name: str | None = None) -> RaggedTensor:
    refuse("ragged.stack", axis=axis != 0)
    return ragged.stack([x if isinstance(x, RaggedTensor) else convert(x) for x in values])


@op
def range(
    starts: Any, limits: Any = None, deltas: Any = 1, dtype: Any = None, name: str | None = None
) -> RaggedTensor:
    bounds = np.broadcast(*map(np.atleast_1d, (0, starts, deltas) if limits is None else (starts, limits, deltas)))
    return constant([np.arange(*row).tolist() for row in bounds], dtype, 1)


def map_flat_values(op: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    def flat(x: Any) -> Any:
        return x.flat_values if isinstance(x, RaggedTensor) else x

    result = op(*map(flat, args), **{name: flat(x) for name, x in kwargs.items()})
    found = [x for x in (*args, *kwargs.values()) if isinstance(x, RaggedTensor)]
    return found[0].with_flat_values(result) if found else result
