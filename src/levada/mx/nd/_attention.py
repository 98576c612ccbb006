"""The products of multi-head attention, on projections that are (time, batch, heads * parts * size)."""

import math

from levada import ops
from levada.core.tensor import Tensor
from levada.mx._operators import operator


def _part(projected: Tensor, heads: int, parts: int, which: int) -> Tensor:
    """As (batch * heads, time, size)."""
    steps, batch, _ = projected.dims
    return ops.transpose(ops.reshape(projected, (steps, batch * heads, parts, -1))[:, :, which], (1, 0, 2))


def _scores(queries: Tensor, keys: Tensor) -> Tensor:
    return ops.matmul(div_sqrt_dim.on_tensors(queries), keys, transpose_b=True)


def _mixed(attention: Tensor, values: Tensor, batch: int) -> Tensor:
    return ops.reshape(ops.transpose(ops.matmul(attention, values), (1, 0, 2)), (attention.dims[1], batch, -1))


@operator("_contrib_div_sqrt_dim")
def div_sqrt_dim(data: Tensor) -> Tensor:
    return data / math.sqrt(data.dims[-1])


@operator("_contrib_interleaved_matmul_selfatt_qk")
def interleaved_matmul_selfatt_qk(queries_keys_values: Tensor, heads: int) -> Tensor:
    return _scores(*(_part(queries_keys_values, heads, 3, which) for which in (0, 1)))


@operator("_contrib_interleaved_matmul_selfatt_valatt")
def interleaved_matmul_selfatt_valatt(queries_keys_values: Tensor, attention: Tensor, heads: int) -> Tensor:
    return _mixed(attention, _part(queries_keys_values, heads, 3, 2), queries_keys_values.dims[1])


@operator("_contrib_interleaved_matmul_encdec_qk")
def interleaved_matmul_encdec_qk(queries: Tensor, keys_values: Tensor, heads: int) -> Tensor:
    return _scores(_part(queries, heads, 1, 0), _part(keys_values, heads, 2, 0))


@operator("_contrib_interleaved_matmul_encdec_valatt")
def interleaved_matmul_encdec_valatt(keys_values: Tensor, attention: Tensor, heads: int) -> Tensor:
    return _mixed(attention, _part(keys_values, heads, 2, 1), keys_values.dims[1])
