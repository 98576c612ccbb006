"""Lowering for sorts, top-k and cumulative ops (prefix scans)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from levada import ops
from levada.compiler.machine import Machine
from levada.core.dispatch import apply_all
from levada.core.graph import Node
from levada.core.primitive import Primitive
from levada.core.shapes import TensorType
from levada.core.tensor import Tensor
from levada.ops.host import Foreign
from levada.ops.sorting import ArgSort


@dataclass(frozen=True)
class OnHost(Foreign):
    """An op that has no GPU kernel. The host computes it in the middle of the plan."""

    op: Primitive

    @property
    def name(self) -> str:
        return self.op.name

    def infer(self, x: TensorType) -> Any:
        return self.op.infer(x)

    def reference(self, *operands: np.ndarray) -> Any:
        with np.errstate(all="ignore"):
            return self.op.reference(*operands)


def lower_rowwise(node: Node, machine: Machine) -> Tensor | Sequence[Tensor] | None:
    """Move a sort's axis to the end and replace empty results, since the kernels handle neither case."""
    op, (x,) = node.primitive, node.inputs
    if node.outputs[0].type.size == 0:
        return [ops.zeros_like(y) for y in node.outputs]
    if machine.is_gpu:
        return apply_all(OnHost(op), [x])
    if isinstance(op, ArgSort) and op.axis != x.rank - 1:
        return ops.move_axis(ops.argsort(ops.move_axis(x, op.axis, -1), -1, op.descending), -1, op.axis)
    return None
