"""The kinds of convolution that front ends offer, over `ops.conv`.

Images here are (batch, *spatial, channels). `in_layout` runs any such function on images with channels first.
"""

from collections.abc import Callable, Sequence
from typing import Any

from levada import ops
from levada.core.conversion import convert, convert_together
from levada.core.errors import ShapeError
from levada.core.tensor import Tensor
from levada.ops.windows import Padding, Window


def in_layout(channels_first: bool, function: Callable[..., Tensor], x: Any, *args: Any, **kwargs: Any) -> Tensor:
    """`function(x, ...)`, which takes and gives channels last, for an `x` that may have them first."""
    if not channels_first:
        return function(x, *args, **kwargs)
    return ops.move_axis(function(ops.move_axis(x, 1, -1), *args, **kwargs), -1, 1)


def add_bias(x: Any, bias: Any, channels_first: bool = False) -> Tensor:
    """Add a vector along the channels. A bias of None adds nothing."""
    if bias is None:
        return convert(x)
    x, bias = convert_together(x, bias)
    return x + (ops.reshape(bias, [-1, *[1] * (x.rank - 2)]) if channels_first else bias)


def _window(op: str, w: Tensor, strides: Any, dilations: Any) -> Window:
    return Window.over(op, (None,) * (w.rank - 2), w.dims[:-2], strides, dilations, "valid")


def conv(x: Any, w: Any, strides: Any = 1, padding: Padding = "valid", dilations: Any = 1) -> Tensor:
    """As `ops.conv`, and with the padding "causal", by which no result depends on a later position."""
    if padding == "causal":
        x, w = convert_together(x, w)
        padding = [(span - 1, 0) for span in _window("conv", w, strides, dilations).spans]
    return ops.conv(x, w, strides, padding, dilations)


def depthwise_conv(x: Any, w: Any, strides: Any = 1, padding: Padding = "valid", dilations: Any = 1) -> Tensor:
    """Each channel by its own filters, which are (*window, channels, multiplier)."""
    x, w = convert_together(x, w)
    *window, channels, multiplier = w.dims
    if x.shape[-1] not in (channels, None):
        raise ShapeError(f"depthwise_conv: filters of shape {w.dims} do not fit {x.shape[-1]} channels.")
    return conv(x, ops.reshape(w, [*window, 1, channels * multiplier]), strides, padding, dilations)


def separable_conv(
    x: Any, depthwise: Any, pointwise: Any, strides: Any = 1, padding: Padding = "valid", dilations: Any = 1
) -> Tensor:
    return ops.conv(depthwise_conv(x, depthwise, strides, padding, dilations), pointwise)


def transposed_conv(
    y: Any,
    w: Any,
    strides: Any = 1,
    padding: Padding = "valid",
    dilations: Any = 1,
    output_padding: Sequence[int] | None = None,
    groups: int = 1,
) -> Tensor:
    """The adjoint of a convolution by `w`, which is (*window, filters / groups, channels of `y`).

    Several sizes of input give one size of `y`. `output_padding` says by how much the result exceeds the
    smallest; without it, "same" multiplies the sizes by the strides and "valid" leaves no stride unfinished.
    """
    y, w = convert_together(y, w)
    window = _window("conv_transpose", w, strides, dilations)
    extents = []
    for axis, (size, span, stride) in enumerate(
        zip(ops.dims_of(y)[1:-1], window.spans, window.strides, strict=True)
    ):
        if output_padding is None and isinstance(padding, str):
            extents.append(size * stride + (max(span - stride, 0) if padding == "valid" else 0))
        else:
            cut = sum(padding[axis]) if not isinstance(padding, str) else span // 2 * 2 * (padding == "same")
            extents.append((size - 1) * stride + span - cut + (output_padding[axis] if output_padding else 0))
    return ops.conv_transpose(y, w, extents, strides, padding, dilations, groups)
