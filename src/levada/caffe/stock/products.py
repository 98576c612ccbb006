"""Layers that multiply by their weights, or add them."""

import math
from collections.abc import Callable
from typing import Any

from levada import ops
from levada.caffe.layer import register_layer
from levada.caffe.steps import Call
from levada.caffe.stock.checks import axis_of, channels_last, require
from levada.core.errors import ShapeError
from levada.core.tensor import Tensor
from levada.nn.convolution import add_bias
from levada.nn.dense import dense

_FEW_ROWS = 8
"""A batch that is no larger leaves most lanes of a vector empty."""

register_layer("Parameter")(lambda layer: layer.weight(layer.param.shape.dim))


def _bias(layer: Call) -> Tensor | None:
    return layer.weight([layer.param.num_output], layer.param.bias_filler) if layer.param.bias_term else None


@register_layer("InnerProduct")
def inner_product(layer: Call, x: Tensor) -> Tensor:
    param, axis = layer.param, axis_of(x, layer.param.axis)
    shape = (math.prod(x.dims[axis:]), param.num_output)
    kernel = layer.weight(shape if param.transpose else shape[::-1], param.weight_filler)
    if layer.training and axis == 1 and not param.transpose and _FEW_ROWS < len(x) <= param.num_output:
        # A product packs its right operand, and weights that learn would be packed and turned in every step.
        return add_bias(ops.transpose(ops.matmul(kernel, ops.flatten(x, 1), transpose_b=True)), _bias(layer))
    return dense(ops.flatten(x, axis), kernel if param.transpose else ops.transpose(kernel), _bias(layer))


@register_layer("Embed")
def embed(layer: Call, x: Tensor) -> Tensor:
    table = layer.weight([layer.param.input_dim, layer.param.num_output], layer.param.weight_filler)
    return add_bias(ops.gather(table, ops.cast(x, "int32")), _bias(layer))


def _covered(param: Any, x: Tensor) -> tuple[int, ...]:
    """The sizes of the axes that a Scale's or a Bias's own weight has."""
    axis = axis_of(x, param.axis) if param.num_axes else 0
    require(-1 <= param.num_axes <= x.rank - axis, f"its num_axes of {param.num_axes} does not fit {x.dims}.")
    return x.dims[axis:] if param.num_axes == -1 else x.dims[axis : axis + param.num_axes]


def _along(combine: Callable[..., Tensor], x: Tensor, operand: Tensor, axis: int) -> Tensor:
    """`operand` has the axes of `x` from `axis` on, or some of them."""
    axis = axis_of(x, axis) if operand.rank else 0
    if x.dims[axis : axis + operand.rank] != operand.dims:
        raise ShapeError(f"the shape {operand.dims} is not that of {x.dims} from axis {axis} on.")
    spread = ops.reshape(operand, [*[1] * axis, *operand.dims, *[1] * (x.rank - axis - operand.rank)])
    return channels_last(combine, x, spread) if x.rank == 4 else combine(x, spread)


@register_layer("Bias")
def bias(layer: Call, x: Tensor, offset: Tensor | None = None) -> Tensor:
    param = layer.param
    return _along(
        ops.add, x, layer.weight(_covered(param, x), param.filler) if offset is None else offset, param.axis
    )


@register_layer("Scale")
def scale(layer: Call, x: Tensor, factor: Tensor | None = None) -> Tensor:
    param = layer.param
    factor = layer.weight(_covered(param, x), param.filler, 1) if factor is None else factor
    y = _along(ops.multiply, x, factor, param.axis)
    return _along(ops.add, y, layer.weight(factor.dims, param.bias_filler), param.axis) if param.bias_term else y
