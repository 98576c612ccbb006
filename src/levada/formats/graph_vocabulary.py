"""The names in stored graphs of the engine's ops, and of their attributes.

A class's term is a primitive, or a record in an attribute. A function's is a call that waits for unknown sizes, or
a host step. `nn/graph_vocabulary.py` adds the layers' ops, and `tf/compat/v1/_vocabulary.py` all others.

Files hold the strings below, so those never change. What they mean in Python may be renamed and moved freely. A new
attribute comes last, and has a default that keeps the meaning of earlier files.
"""

import functools
import inspect
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from levada.core import composite, nest, reverse, variable
from levada.core.deferred import Deferred
from levada.core.shapes import TensorType
from levada.formats.errors import UnimplementedError
from levada.formats.graph_terms import Term, Vocabulary
from levada.ops import (
    activations,
    arithmetic,
    branches,
    buffers,
    checks,
    complexes,
    convolution,
    creation,
    elementwise,
    gathering,
    host,
    indexing,
    linalg,
    loops,
    matrices,
    normalization,
    norms,
    pooling,
    products,
    random,
    rearranging,
    reduction,
    repetition,
    running,
    seeds,
    segments,
    shaping,
    sizes,
    slicing,
    sorting,
    special,
    windows,
)
from levada.ops.differentiation import WithGradient


@dataclass
class Failing:
    """A function that stands for an op, and raises only if that op is needed."""

    op: str
    message: str

    @property
    def __name__(self) -> str:
        return self.op

    def __call__(self, *arrays: Any) -> None:
        raise UnimplementedError(self.message)


def _deferred_attributes(op: Deferred) -> dict[str, Any]:
    """The call has all its arguments, so that a file depends on no default."""
    args, kwargs = nest.unflatten(op.outline, op.leaves)
    bound = inspect.signature(op.function).bind(*args, **kwargs)
    bound.apply_defaults()
    call = functools.partial(op.function, *bound.args, **bound.kwargs)
    return {"call": call, "results": op.results, "deciding": op.deciding}


def _deferred(call: functools.partial[Any], results: Sequence[TensorType], deciding: Sequence[int]) -> Deferred:
    inspect.signature(call.func).bind(*call.args, **call.keywords)  # A missing argument is found now.
    arguments = call.args, call.keywords
    leaves = tuple(nest.flatten(arguments))
    return Deferred(call.func, nest.structure(arguments), leaves, tuple(results), tuple(deciding))


def _without_rule(results: int, sources: int) -> WithGradient:
    rule: Any = Failing("rule", "A custom gradient is Python code, which a graph file does not hold.")
    return WithGradient(rule, results, sources)


def _assertion_attributes(check: host.Assertion) -> dict[str, Any]:
    is_code = callable(check.message)
    return {"message": "An assertion of an imported graph does not hold." if is_code else check.message}


ENGINE = Vocabulary(
    Term("Alias", composite.Alias, "transparent"),
    Term("StraightThrough", composite.StraightThrough, "transparent"),
    Term("Deferred", Deferred, "call", "results", "deciding", write=_deferred_attributes, read=_deferred),
    Term("gradient", reverse._gradient, "primitive", "wanted", "tensors"),
    Term("TensorType", TensorType, "dtype", "shape"),
    Term("Assign", variable.Assign, "variable"),
    Term("Read", variable.Read, "variable"),
    *(Term(op.name, op) for op in vars(elementwise).values() if isinstance(op, elementwise.Elementwise)),
    Term("LogSoftmax", activations.LogSoftmax, "axis"),
    Term("Relu", activations.Relu),
    Term("Softmax", activations.Softmax, "axis"),
    Term("SoftmaxCrossEntropy", activations.SoftmaxCrossEntropy, "axis"),
    Term("Softplus", activations.Softplus),
    Term("Softsign", activations.Softsign),
    Term("SparseSoftmaxCrossEntropy", activations.SparseSoftmaxCrossEntropy),
    Term("log_softmax", activations.log_softmax, "logits", "axis"),
    Term("softmax", activations.softmax, "logits", "axis"),
    Term("softmax_cross_entropy", activations.softmax_cross_entropy, "labels", "logits", "axis"),
    Term("sparse_softmax_cross_entropy", activations.sparse_softmax_cross_entropy, "labels", "logits"),
    Term("MultiplyNoNan", arithmetic.MultiplyNoNan),
    Term("Reciprocal", arithmetic.Reciprocal),
    Term("Rsqrt", arithmetic.Rsqrt),
    Term("Cond", branches.Cond, "if_true", "if_false"),
    Term("tensor_array_cut", buffers.cut_rows, "rows", "indices", "width"),
    Term("Reserve", buffers.Reserve),
    Term("tensor_array_write", buffers.write_row, "stacked", "index", "value", "grows", "pads"),
    Term("Below", checks.Below, "op", "limit", "what"),
    Term("Divisor", checks.Divisor, "op"),
    Term("InRange", checks.InRange, "op", "limit", "what"),
    Term("NonEmpty", checks.NonEmpty, "op"),
    Term("complex", complexes._complex),
    Term("complex_abs", complexes.modulus),
    Term("conj", complexes._conj),
    Term("imag", complexes._imag),
    Term("real", complexes._real),
    Term("Conv", convolution.Conv, "window", "groups"),
    Term("ConvFilter", convolution.ConvFilter, "window", "groups"),
    Term("ConvTranspose", convolution.ConvTranspose, "window", "groups", "extents"),
    Term("conv", convolution.conv, "x", "w", "strides", "padding", "dilations"),
    Term("conv_transpose", convolution.conv_transpose,
         "y", "w", "extents", "strides", "padding", "dilations", "groups"),
    Term("Iota", creation.Iota, "length", "dtype"),
    Term("arange", creation.arange, "start", "limit", "step"),
    Term("iota", creation.iota, "length", "dtype"),
    Term("linspace", creation.linspace, "start", "stop", "count"),
    Term("matches", creation._matches, "indices", "depth", "axis"),
    Term("WithGradient", WithGradient, "results", "sources", read=_without_rule),
    Term("Bitcast", elementwise.Bitcast, "dtype"),
    Term("Cast", elementwise.Cast, "dtype", "saturates"),
    Term("NarrowCast", elementwise.NarrowCast, "dtype"),
    Term("Select", elementwise.Select),
    Term("Gather", gathering.Gather, "axis"),
    Term("Scatter", gathering.Scatter, "kind"),
    Term("gather", gathering.gather, "x", "indices", "axis", "batch_dims"),
    Term("gather_nd", gathering.gather_nd, "x", "indices", "batch_dims"),
    Term("scatter", gathering.scatter, "target", "indices", "updates", "kind"),
    Term("scatter_along_axis", gathering.scatter_along_axis, "target", "indices", "updates", "axis", "kind"),
    Term("scatter_nd", gathering.scatter_nd, "target", "indices", "updates", "kind"),
    Term("take_along_axis", gathering.take_along_axis, "x", "indices", "axis"),
    Term("Assertion", host.Assertion, "message", write=_assertion_attributes),
    Term("HostCall", host.HostCall, "function", "results", "pure"),
    Term("index", indexing.subscript, "x", "key"),
    Term("slice_from", indexing.slice_from, "x", "starts", "sizes"),
    Term("adjugate", linalg._adjugate),
    Term("cholesky", linalg._cholesky),
    Term("cholesky_or_nan", linalg._lenient_cholesky),
    Term("det", linalg._det),
    Term("eig", linalg._eig),
    Term("eigh", linalg._eigh),
    Term("expm", linalg._expm),
    Term("full_qr", linalg._full_qr),
    Term("full_svd", linalg._full_svd),
    Term("inv", linalg._inv),
    Term("inv_or_pinv", linalg._lenient_inv),
    Term("qr", linalg._qr),
    Term("slogdet", linalg._slogdet),
    Term("solve", linalg._solve),
    Term("svd", linalg._svd),
    Term("normal_solve", linalg.normal_solve, "a", "b", "ridge"),
    Term("Scan", loops.Scan, "body", "carries", "sequences", "reverse"),
    Term("band_part", matrices.band_part, "x", "below", "above"),
    Term("diag", matrices.diag, "values", "k"),
    Term("diagonal", matrices.diagonal, "x", "k"),
    Term("set_diagonal", matrices.set_diagonal, "x", "values", "k"),
    Term("Normalize", normalization.Normalize, "axes", "epsilon"),
    Term("NormalizeGradient", normalization.NormalizeGradient, "axes", "epsilon"),
    Term("normalize", normalization.normalize, "x", "axes", "epsilon", "scale", "offset"),
    Term("norm", norms.norm, "x", "order", "axis", "keepdims"),
    Term("AveragePool", pooling.AveragePool, "window", "count_padding"),
    Term("MaxPool", pooling.MaxPool, "window", "all_ties"),
    Term("MaxPoolGradient", pooling.MaxPoolGradient, "window", "all_ties"),
    Term("average_pool", pooling.average_pool, "x", "sizes", "strides", "padding", "dilations", "count_padding"),
    Term("max_pool", pooling.max_pool, "x", "sizes", "strides", "padding", "dilations", "all_ties"),
    Term("patches", pooling.patches, "x", "sizes", "strides", "padding", "dilations"),
    Term("MatMul", products.MatMul),
    Term("einsum", products.einsum, "equation", "operands"),
    Term("matmul", products.matmul, "a", "b", "transpose_a", "transpose_b"),
    Term("tensordot", products.tensordot, "a", "b", "axes"),
    Term("Draw", random.Draw, "kind", "shape", "dtype"),
    Term("NextKey", seeds.NextKey, "variable"),
    Term("draw", random._draw, "kind", "key", "shape", "dtype"),
    Term("depth_to_space", rearranging.depth_to_space, "x", "block"),
    Term("repeat", rearranging.repeat, "x", "counts", "axis"),
    Term("reverse_sequence", rearranging.reverse_sequence, "x", "lengths", "time_axis", "batch_axis"),
    Term("roll", rearranging.roll, "x", "shifts", "axes"),
    Term("space_to_depth", rearranging.space_to_depth, "x", "block"),
    Term("repeat_indices", rearranging._repeated),
    Term("ArgExtreme", reduction.ArgExtreme, "kind", "axis", "dtype", "nan_wins"),
    Term("Reduce", reduction.Reduce, "kind", "axes", "keepdims"),
    Term("arg_extreme", reduction._arg_extreme, "kind", "x", "axis", "dtype", "nan_wins"),
    Term("reduce", reduction.reduce, "kind", "x", "axis", "keepdims"),
    Term("reduce_mean", reduction.reduce_mean, "x", "axis", "keepdims"),
    Term("While", repetition.While, "body", "buffers"),
    Term("Cumulative", running.Cumulative, "kind", "axis"),
    Term("cumulative", running.cumulative, "kind", "x", "axis", "exclusive", "reverse"),
    Term("segment_reduce", segments.segment_reduce, "kind", "data", "ids", "count", "empty"),
    Term("search_sorted", segments._places),
    Term("unique", segments._firsts),
    Term("BroadcastTo", shaping.BroadcastTo, "shape"),
    Term("Reshape", shaping.Reshape, "shape"),
    Term("Transpose", shaping.Transpose, "order"),
    Term("broadcast_to", shaping.broadcast_to, "x", "shape"),
    Term("ensure_shape", shaping.ensure_shape, "x", "shape"),
    Term("expand_dims", shaping.expand_dims, "x", "axis"),
    Term("flatten", shaping.flatten, "x", "start"),
    Term("move_axis", shaping.move_axis, "x", "source", "destination"),
    Term("repeat_each", shaping.repeat_each, "x", "count", "axis"),
    Term("reshape", shaping.reshape, "x", "shape"),
    Term("squeeze", shaping.squeeze, "x", "axis"),
    Term("tile", shaping.tile, "x", "multiples"),
    Term("transpose", shaping.transpose, "x", "order"),
    Term("ShapeOf", sizes.ShapeOf, "dtype"),
    Term("Concat", slicing.Concat, "axis"),
    Term("Pad", slicing.Pad, "widths"),
    Term("Slice", slicing.Slice, "bounds"),
    Term("concat", slicing.concat, "parts", "axis"),
    Term("pad", slicing.pad, "x", "widths", "value", "mode"),
    Term("reverse", slicing.reverse, "x", "axes"),
    Term("slice_axis", slicing.slice_axis, "x", "axis", "start", "stop", "step"),
    Term("split", slicing.split, "x", "sections", "axis"),
    Term("stack", slicing.stack, "parts", "axis"),
    Term("ArgSort", sorting.ArgSort, "axis", "descending"),
    Term("TopK", sorting.TopK, "count"),
    Term("NonZero", sorting.NonZero),
    Term("argsort", sorting.argsort, "x", "axis", "descending"),
    Term("boolean_mask", sorting.boolean_mask, "x", "mask", "axis"),
    Term("top_k", sorting.top_k, "x", "k"),
    Term("Erfcinv", special.Erfcinv),
    Term("Erfinv", special.Erfinv),
    Term("Overlap", windows.Overlap, "window", "extents"),
    Term("Window", windows.Window, "sizes", "strides", "dilations", "padding"),
    Term("Windows", windows.Windows, "window"),
)  # fmt: skip
