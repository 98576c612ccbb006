"""Convolution and pooling, with TensorFlow's ways to spell layouts, strides and padding."""

import functools
from collections.abc import Callable
from typing import Any

from levada import ops
from levada.core.conversion import convert, convert_together
from levada.core.deferred import needs_rank
from levada.core.errors import ShapeError
from levada.core.tensor import Tensor
from levada.nn import convolution as kinds
from levada.tf._conventions import UnsupportedError, op


class _Layout:
    """The arguments of one call, for `rank` spatial axes."""

    def __init__(self, function: str, rank: int, data_format: str | None) -> None:
        if rank < 1:
            raise ShapeError(f"{function}: the operands need at least 3 axes, but have {rank + 2}.")
        spatial = "DHW"[-rank:]
        known = {None: False, "NHWC": False, "NCHW": True} if rank == 1 else {None: False}
        known |= {f"N{spatial}C": False, f"NC{spatial}": True}
        if data_format not in known:
            raise ShapeError(f"{function}: {data_format!r} is not a `data_format` for {rank} spatial axes.")
        self.function, self.rank, self.channels_first = function, rank, known[data_format]

    def spatial(self, values: Any) -> Any:
        """The spatial items among one for every axis."""
        return values[2:] if self.channels_first else values[1:-1]

    def steps(self, name: str, values: Any) -> Any:
        """One number, one for each spatial axis, or one for every axis."""
        values = (1,) if values is None else ops.integers(values)
        return self._only_spatial(name, values, 1) if len(values) == self.rank + 2 else values

    def padding(self, padding: Any) -> Any:
        if isinstance(padding, str | bytes):
            return (padding if isinstance(padding, str) else padding.decode()).lower()
        return self._only_spatial("padding", [tuple(pair) for pair in padding], (0, 0))

    def _only_spatial(self, name: str, values: Any, neutral: Any) -> Any:
        if (values[0], values[1 if self.channels_first else -1]) != (neutral, neutral):
            raise UnsupportedError(f"{self.function}: `{name}` must be {neutral} for the batch and the channels.")
        return self.spatial(values)

    def window(self, strides: Any, padding: Any, dilations: Any) -> tuple[Any, Any, Any]:
        return self.steps("strides", strides), self.padding(padding), self.steps("dilations", dilations)

    def apply(self, function: Callable[..., Tensor], x: Any, *arguments: Any) -> Tensor:
        """Axes before the last batch axis are batch axes too."""
        x, whole = convert(x), self.rank + 2
        if x.ndim is None or x.ndim <= whole:
            return kinds.in_layout(self.channels_first, function, ops.ensure_shape(x, (None,) * whole), *arguments)
        sizes = ops.dims_of(x)
        result = self.apply(function, ops.reshape(x, [-1, *sizes[1 - whole :]]), *arguments)
        return ops.reshape(result, [*sizes[: 1 - whole], *ops.dims_of(result)[1:]])

    def pool(self, function: Callable[..., Tensor], x: Any, *window: Any) -> Tensor:
        """In a volume, every element that ties for a window's maximum gets its gradient."""
        if function is ops.max_pool:
            function = functools.partial(function, all_ties=self.rank == 3)
        return self.apply(function, x, *window)


def _convolve(
    rank: int, input: Any, filters: Any, strides: Any, padding: Any, data_format: Any = None, dilations: Any = None
) -> Tensor:
    layout = _Layout(f"conv{rank}d", rank, data_format)
    return layout.apply(ops.conv, *convert_together(input, filters), *layout.window(strides, padding, dilations))


def _transposed(
    rank: int,
    input: Any,
    filters: Any,
    output_shape: Any,
    strides: Any,
    padding: Any = "SAME",
    data_format: Any = None,
    dilations: Any = None,
) -> Tensor:
    layout = _Layout(f"conv{rank}d_transpose", rank, data_format)
    window = layout.window(strides, padding, dilations)
    result = layout.apply(ops.conv_transpose, input, filters, layout.spatial(output_shape), *window)
    declared = ops.integers(output_shape)
    return ops.ensure_shape(result, declared and tuple(None if size == -1 else size for size in declared))


def _pool(
    function: Callable[..., Tensor],
    rank: int,
    input: Any,
    ksize: Any,
    strides: Any,
    padding: Any,
    data_format: Any = None,
) -> Tensor:
    layout = _Layout(function.__name__, rank, data_format)
    return layout.pool(function, input, layout.steps("ksize", ksize), *layout.window(strides, padding, None))


@needs_rank
def _of_any_rank(function: Callable[..., Tensor], input: Any, *arguments: Any) -> Tensor:
    """`function` takes the number of spatial axes first."""
    return function(convert(input).rank - 2, input, *arguments)


_max_pool = functools.partial(_pool, ops.max_pool)
_avg_pool = functools.partial(_pool, ops.average_pool)


@op
def max_pool(
    input: Any, ksize: Any, strides: Any, padding: Any, data_format: Any = None, name: str | None = None
) -> Tensor:
    """The largest value in each window."""
    return _of_any_rank(_max_pool, input, ksize, strides, padding, data_format)


@op
def max_pool1d(
    input: Any, ksize: Any, strides: Any, padding: Any, data_format: Any = None, name: str | None = None
) -> Tensor:
    return _max_pool(1, input, ksize, strides, padding, data_format)


@op
def max_pool2d(
    input: Any, ksize: Any, strides: Any, padding: Any, data_format: Any = None, name: str | None = None
) -> Tensor:
    return _max_pool(2, input, ksize, strides, padding, data_format)


@op
def max_pool3d(
    input: Any, ksize: Any, strides: Any, padding: Any, data_format: Any = None, name: str | None = None
) -> Tensor:
    return _max_pool(3, input, ksize, strides, padding, data_format)


@op
def avg_pool(
    input: Any, ksize: Any, strides: Any, padding: Any, data_format: Any = None, name: str | None = None
) -> Tensor:
    """The mean of each window."""
    return _of_any_rank(_avg_pool, input, ksize, strides, padding, data_format)


@op
def avg_pool1d(
    input: Any, ksize: Any, strides: Any, padding: Any, data_format: Any = None, name: str | None = None
) -> Tensor:
    return _avg_pool(1, input, ksize, strides, padding, data_format)


@op
def avg_pool2d(
    input: Any, ksize: Any, strides: Any, padding: Any, data_format: Any = None, name: str | None = None
) -> Tensor:
    return _avg_pool(2, input, ksize, strides, padding, data_format)


@op
def avg_pool3d(
    input: Any, ksize: Any, strides: Any, padding: Any, data_format: Any = None, name: str | None = None
) -> Tensor:
    return _avg_pool(3, input, ksize, strides, padding, data_format)


@op
def conv1d(
    input: Any,
    filters: Any,
    stride: Any,
    padding: Any,
    data_format: Any = None,
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    return _convolve(1, input, filters, stride, padding, data_format, dilations)


@op
def conv2d(
    input: Any,
    filters: Any,
    strides: Any,
    padding: Any,
    data_format: Any = None,
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    """The convolution of images by filters of shape (height, width, inputs, outputs)."""
    return _convolve(2, input, filters, strides, padding, data_format, dilations)


@op
def conv3d(
    input: Any,
    filters: Any,
    strides: Any,
    padding: Any,
    data_format: Any = None,
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    return _convolve(3, input, filters, strides, padding, data_format, dilations)


@op
def conv_transpose(
    input: Any,
    filters: Any,
    output_shape: Any,
    strides: Any,
    padding: Any = "SAME",
    data_format: Any = None,
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    return _of_any_rank(_transposed, input, filters, output_shape, strides, padding, data_format, dilations)


@op
def conv1d_transpose(
    input: Any,
    filters: Any,
    output_shape: Any,
    strides: Any,
    padding: Any = "SAME",
    data_format: Any = None,
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    return _transposed(1, input, filters, output_shape, strides, padding, data_format, dilations)


@op
def conv2d_transpose(
    input: Any,
    filters: Any,
    output_shape: Any,
    strides: Any,
    padding: Any = "SAME",
    data_format: Any = None,
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    return _transposed(2, input, filters, output_shape, strides, padding, data_format, dilations)


@op
def conv3d_transpose(
    input: Any,
    filters: Any,
    output_shape: Any,
    strides: Any,
    padding: Any = "SAME",
    data_format: Any = None,
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    return _transposed(3, input, filters, output_shape, strides, padding, data_format, dilations)


@op
def convolution(
    input: Any,
    filters: Any,
    strides: Any = None,
    padding: Any = "VALID",
    data_format: Any = None,
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    return _convolve(convert(filters).rank - 2, input, filters, strides, padding, data_format, dilations)


@op
def atrous_conv2d(value: Any, filters: Any, rate: int, padding: str, name: str | None = None) -> Tensor:
    return _convolve(2, value, filters, 1, padding, dilations=rate)


@op
def atrous_conv2d_transpose(
    value: Any, filters: Any, output_shape: Any, rate: int, padding: str, name: str | None = None
) -> Tensor:
    return _transposed(2, value, filters, output_shape, 1, padding, dilations=rate)


@op
def depthwise_conv2d(
    input: Any,
    filter: Any,
    strides: Any,
    padding: Any,
    data_format: Any = None,
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    layout = _Layout("depthwise_conv2d", 2, data_format)
    return layout.apply(kinds.depthwise_conv, input, filter, *layout.window(strides, padding, dilations))


@op
def separable_conv2d(
    input: Any,
    depthwise_filter: Any,
    pointwise_filter: Any,
    strides: Any,
    padding: Any,
    data_format: Any = None,
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    spread = depthwise_conv2d(input, depthwise_filter, strides, padding, data_format, dilations)
    return _convolve(2, spread, pointwise_filter, 1, "VALID", data_format)


@op
def pool(
    input: Any,
    window_shape: Any,
    pooling_type: str,
    strides: Any = None,
    padding: Any = "VALID",
    data_format: Any = None,
    dilations: Any = None,
    name: str | None = None,
) -> Tensor:
    functions: dict[str, Callable[..., Tensor]] = {"MAX": ops.max_pool, "AVG": ops.average_pool}
    if pooling_type not in functions:
        raise ValueError(f"pool: `pooling_type` must be 'MAX' or 'AVG', not {pooling_type!r}.")
    layout = _Layout("pool", len(window_shape), data_format)
    return layout.pool(functions[pooling_type], input, window_shape, *layout.window(strides, padding, dilations))


@op
def space_to_depth(input: Any, block_size: int, data_format: str = "NHWC", name: str | None = None) -> Tensor:
    return _Layout("space_to_depth", 2, data_format).apply(ops.space_to_depth, input, block_size)


@op
def depth_to_space(input: Any, block_size: int, data_format: str = "NHWC", name: str | None = None) -> Tensor:
    return _Layout("depth_to_space", 2, data_format).apply(ops.depth_to_space, input, block_size)
