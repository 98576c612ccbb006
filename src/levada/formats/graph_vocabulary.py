"""All that a graph file can name. Nothing else is ever called on a file's behalf.

Stored files depend on these names, on the fields of the classes and on the parameters of the functions. When one
moves or is renamed, keep its entry as `stored=current`; give a new field or parameter a default.
"""

import functools
import importlib
import inspect
from collections.abc import Mapping
from typing import Any

from levada.core.deferred import Slot
from levada.ops import complexes, elementwise, rearranging, segments
from levada.ops.host import Routine

_ENGINE = {
    "core.composite": "Alias StraightThrough",
    "core.deferred": "Deferred",
    "core.reverse": "gradient=_gradient",
    "core.shapes": "TensorType",
    "core.variable": "Assign Read",
    "ops.activations": """
        LogSoftmax Relu Softmax SoftmaxCrossEntropy Softplus Softsign SparseSoftmaxCrossEntropy log_softmax softmax
        softmax_cross_entropy sparse_softmax_cross_entropy
    """,
    "ops.arithmetic": "MultiplyNoNan Reciprocal Rsqrt",
    "ops.branches": "Cond",
    "ops.checks": "Divisor InRange NonEmpty",
    "ops.convolution": "Conv ConvFilter ConvTranspose conv conv_transpose",
    "ops.creation": "Iota arange iota linspace matches=_matches",
    "ops.differentiation": "WithGradient",
    "ops.elementwise": "Bitcast Cast NarrowCast Select",
    "ops.gathering": "Gather Scatter gather gather_nd scatter scatter_along_axis scatter_nd take_along_axis",
    "ops.host": "Assertion HostCall",
    "ops.indexing": "index=subscript slice_from",
    "ops.linalg": "normal_solve",
    "ops.loops": "Scan",
    "ops.matrices": "band_part diag diagonal set_diagonal",
    "ops.normalization": "Normalize NormalizeGradient normalize",
    "ops.norms": "norm",
    "ops.pooling": "AveragePool MaxPool MaxPoolGradient average_pool max_pool patches",
    "ops.products": "MatMul einsum matmul tensordot",
    "ops.random": "Draw NextKey draw=_draw",
    "ops.rearranging": "depth_to_space repeat reverse_sequence roll space_to_depth",
    "ops.reduction": "ArgExtreme Reduce arg_extreme=_arg_extreme reduce reduce_mean",
    "ops.repetition": "While",
    "ops.running": "Cumulative cumulative",
    "ops.segments": "segment_reduce",
    "ops.shaping": """
        BroadcastTo Reshape Transpose broadcast_to ensure_shape expand_dims flatten move_axis repeat_each reshape
        squeeze tile transpose
    """,
    "ops.sizes": "ShapeOf",
    "ops.slicing": "Concat Pad Slice concat pad reverse slice_axis split stack",
    "ops.sorting": "ArgSort NonZero argsort boolean_mask top_k",
    "ops.special": "Erfcinv Erfinv",
    "ops.windows": "Overlap Window Windows",
}


def _identity(thing: Any) -> int:
    """A function counts as the same under any of its decorators."""
    return id(inspect.unwrap(thing) if inspect.isfunction(thing) else thing)


class Vocabulary:
    """Classes, functions and single objects, by their names in files."""

    def __init__(self, named: Mapping[str, Any]) -> None:
        self.named = named
        self._names = {_identity(thing): name for name, thing in named.items()}

    def name_of(self, thing: Any) -> str | None:
        return self._names.get(_identity(thing))

    def extended(self, table: Mapping[str, str]) -> "Vocabulary":
        """With more names, listed by their modules from `levada` down. A package above this one adds its own."""
        added = {
            stored: getattr(importlib.import_module(f"levada.{module}"), current or stored)
            for module, names in table.items()
            for stored, _, current in (entry.partition("=") for entry in names.split())
        }
        return Vocabulary({**self.named, **added})


@functools.cache
def engine() -> Vocabulary:
    things = (x for module in (elementwise, complexes, rearranging, segments) for x in vars(module).values())
    singles = {
        f"{type(x).__name__}.{x.name}": x for x in things if isinstance(x, elementwise.Elementwise | Routine)
    }
    return Vocabulary(singles | {"input": Slot.INPUT}).extended(_ENGINE)
