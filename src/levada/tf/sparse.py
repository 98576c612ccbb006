"""Ops on sparse tensors."""

from typing import Any

from levada import ops
from levada.core import lazy
from levada.core.conversion import convert
from levada.core.tensor import Tensor
from levada.data.sparse import SparseTensor as SparseTensor
from levada.tf._conventions import op

lazy.attach(__name__)


@op
def to_dense(
    sp_input: SparseTensor, default_value: Any = None, validate_indices: bool = True, name: str | None = None
) -> Tensor:
    """The indices may come in any order."""
    return sp_input.to_dense(default_value)


@op
def from_dense(tensor: Any, name: str | None = None) -> SparseTensor:
    return SparseTensor.from_dense(tensor)


@op
def reorder(sp_input: SparseTensor, name: str | None = None) -> SparseTensor:
    strides = ops.cumulative("prod", sp_input.dense_shape, exclusive=True, reverse=True)
    order = ops.argsort(ops.reduce_sum(sp_input.indices * strides, 1))
    return SparseTensor(
        ops.gather(sp_input.indices, order), ops.gather(sp_input.values, order), sp_input.dense_shape
    )


@op
def transpose(sp_input: SparseTensor, perm: Any = None, name: str | None = None) -> SparseTensor:
    perm = list(range(len(sp_input.shape)))[::-1] if perm is None else perm
    indices, shape = ops.gather(sp_input.indices, perm, 1), ops.gather(sp_input.dense_shape, perm)
    return reorder(SparseTensor(indices, sp_input.values, shape))


@op
def retain(sp_input: SparseTensor, to_retain: Any, name: str | None = None) -> SparseTensor:
    kept = (ops.boolean_mask(part, to_retain) for part in (sp_input.indices, sp_input.values))
    return SparseTensor(next(kept), next(kept), sp_input.dense_shape)


@op
def sparse_dense_matmul(
    sp_a: Any, b: Any, adjoint_a: bool = False, adjoint_b: bool = False, name: str | None = None
) -> Tensor:
    """Either of the two may be the sparse one."""
    if isinstance(b, SparseTensor):
        return ops.transpose(sparse_dense_matmul(b, sp_a, not adjoint_b, not adjoint_a))
    outer, inner = (1, 0) if adjoint_a else (0, 1)
    b = convert(b, sp_a.dtype)
    b = ops.ensure_shape(ops.transpose(b) if adjoint_b else b, (sp_a.shape[inner], None))
    terms = ops.gather(b, sp_a.indices[:, inner]) * sp_a.values[:, None]
    return ops.segment_reduce("sum", terms, sp_a.indices[:, outer], sp_a.dense_shape[outer])
