"""Activations. Those that the standard defines by other ops are here only if the engine has a better form."""

import math
from collections.abc import Callable
from typing import Literal

from levada import ops
from levada.core.shapes import normalize_axis
from levada.core.tensor import Tensor
from levada.deploy.onnx.reading.converters.elementwise import unary, widened
from levada.deploy.onnx.reading.registry import Floats, converts
from levada.nn import activations
from levada.nn.convolution import add_bias
from levada.nn.normalization import with_rank

unary("Relu", ops.relu)
unary("Softplus", ops.softplus)
unary("Softsign", activations.softsign)
unary("HardSwish", activations.hard_silu)
unary("Mish", activations.mish)


@converts("LeakyRelu")
def leaky_relu(x: Tensor, *, alpha: float = 0.01) -> Tensor:
    return activations.leaky_relu(x, alpha)


@converts("PRelu")
def parametric_relu(x: Tensor, slope: Tensor, *, opset: int) -> Tensor:
    """Before opset 7, a vector of slopes lies along the channels."""
    return activations.leaky_relu(x, with_rank(slope, x.rank - 1) if opset < 7 and slope.rank == 1 else slope)


@converts("ThresholdedRelu")
def thresholded_relu(x: Tensor, *, alpha: float = 1.0) -> Tensor:
    return activations.threshold(x, alpha, 0)


@converts("Elu")
def elu(x: Tensor, *, alpha: float = 1.0) -> Tensor:
    return activations.elu(x, alpha)


@converts("Celu")
def celu(x: Tensor, *, alpha: float = 1.0) -> Tensor:
    return activations.celu(x, alpha)


@converts("Selu")
def selu(x: Tensor, *, alpha: float = activations.SELU_ALPHA, gamma: float = activations.SELU_SCALE) -> Tensor:
    return gamma * activations.elu(x, alpha)


@converts("Gelu")
def gelu(x: Tensor, *, approximate: Literal["none", "tanh"] = "none") -> Tensor:
    return activations.gelu(x, approximate == "tanh")


@converts("HardSigmoid")
def hard_sigmoid(x: Tensor, *, alpha: float = 0.2, beta: float = 0.5) -> Tensor:
    return activations.hard_sigmoid(x, alpha, beta)


def _hardmax(x: Tensor, axis: int) -> Tensor:
    return ops.cast(ops.one_hot(ops.argmax(x, axis), x.dims[axis], axis=axis), x.dtype)


def _along_axis(op: str, function: Callable[[Tensor, int], Tensor]) -> None:
    @converts(op, since=13)
    def convert(x: Tensor, *, axis: int = -1) -> Tensor:
        return function(x, axis)

    @converts(op)
    def convert_over_the_rest(x: Tensor, *, axis: int = 1) -> Tensor:
        """At first these ops took all axes from `axis` on as one."""
        axis = normalize_axis(op, axis, x.dims)
        if axis == x.rank - 1:
            return function(x, axis)
        return ops.reshape(function(ops.reshape(x, [*x.dims[:axis], math.prod(x.dims[axis:])]), axis), x.dims)


_along_axis("Softmax", ops.softmax)
_along_axis("LogSoftmax", widened(activations.fine_log_softmax))
_along_axis("Hardmax", _hardmax)


# The ops below have left the standard. CNTK and Caffe2 wrote them, and recurrent ops still name the first three.
@converts("Affine")
def affine(x: Tensor, *, alpha: float = 1.0, beta: float = 0.0) -> Tensor:
    return x * alpha + beta


@converts("ScaledTanh")
def scaled_tanh(x: Tensor, *, alpha: float = 1.0, beta: float = 1.0) -> Tensor:
    return alpha * ops.tanh(beta * x)


@converts("ParametricSoftplus")
def parametric_softplus(x: Tensor, *, alpha: float = 1.0, beta: float = 1.0) -> Tensor:
    return alpha * ops.softplus(beta * x)


@converts("ImageScaler")
def image_scaler(x: Tensor, *, scale: float = 1.0, bias: Floats | None = None) -> Tensor:
    return add_bias(x * scale, bias, channels_first=True)
