"""Joining steps into the ops that other runtimes optimize."""

import math
from collections import Counter

import numpy as np

from levada.core import dtypes
from levada.core.sizes import Size, bounds, same
from levada.deploy.onnx.writing.steps import Body, Step, Value, integers


def fuse(body: Body) -> None:
    uses = Counter(body.uses())
    replaced: dict[Value, Value] = {}
    steps = []
    for step in body.steps:
        step.inputs = [x and replaced.get(x, x) for x in step.inputs]
        for inner in step.bodies:
            inner.replace(replaced)
            fuse(inner)
        _transpose_as_reshape(step)
        _join_reshapes(step)
        _add_bias(step, uses)
        steps += _mean(step)
        if (source := _unchanged(step)) is not None:
            replaced[step.outputs[0]] = source
            uses[source] += uses[step.outputs[0]] - 1
    body.outputs = [replaced.get(y, y) for y in body.outputs]
    body.steps = Body(body.inputs, steps, body.outputs).pruned().steps
    for step in body.steps:
        _fix_target(step)


def _transpose_as_reshape(step: Step) -> None:
    """Where only axes of size 1 change places."""
    if step.op == "Transpose" and (x := step.operands[0]).is_static:
        moved = [axis for axis in step.attributes["perm"] if not same(x.dims[axis], 1)]
        if moved == sorted(moved):
            step.op, step.inputs, step.attributes = "Reshape", [x, integers(step.outputs[0].dims)], {"allowzero": 1}


def _join_reshapes(step: Step) -> None:
    if step.op == "Reshape" and (before := step.operands[0].step) and before.op in ("Reshape", "Unsqueeze"):
        step.inputs[0] = before.inputs[0]


def _fix_target(step: Step) -> None:
    """Make the shape of a Reshape a constant: there 0 keeps the operand's size, and -1 is what the others leave."""
    if step.op != "Reshape" or "allowzero" not in step.attributes:
        return
    x, target = step.operands
    if (given := target.array if target.sizes is None else target.sizes) is None:
        return
    wanted, old = given.tolist(), x.shape or ()
    free = [axis for axis, size in enumerate(wanted) if isinstance(size, Size)]
    new = [axis for axis in free if not same(old[axis : axis + 1], wanted[axis : axis + 1])]
    if len(new) <= 1 and all(axis in new or bounds(size)[0] for axis, size in enumerate(wanted)):
        fixed = [-1 if axis in new else 0 if axis in free else size for axis, size in enumerate(wanted)]
        step.inputs[1], step.attributes = integers(fixed), {}


def _unchanged(step: Step) -> Value | None:
    """The value that a step only repeats."""
    if step.op in ("Reshape", "Expand") and (x := step.operands[0]).is_static:
        return x if same(x.shape, step.outputs[0].shape) else None
    if step.op == "Cast" and (before := step.operands[0].step) and before.op == "Cast":
        source = before.operands[0]
        is_position = source.step is not None and source.step.op in ("ArgMax", "ArgMin", "TopK", "Range")
        if source.dtype is step.outputs[0].dtype and is_position and before.outputs[0].dtype is dtypes.int32:
            source.shape = step.outputs[0].shape
            return source if source.dtype is dtypes.int64 else None
    return None


def _add_bias(step: Step, uses: Counter[Value]) -> None:
    """A sum of a product and a constant along its channels becomes that product with a bias."""
    if step.op != "Add":
        return
    product, constant = sorted(step.operands, key=lambda x: x.array is not None)
    maker, bias = product.step, constant.array
    if maker is None or bias is None or len(maker.inputs) != 2 or uses[product] > 1:
        return
    if not (product.dtype.is_floating and product.is_static and same(product.shape, step.outputs[0].shape)):
        return
    shape = (1,) * (len(product.dims) - bias.ndim) + bias.shape
    if len(shape) < 2 or bias.size != shape[1] or isinstance(channels := product.dims[1], Size):
        return
    if maker.op in ("Conv", "ConvTranspose") or (maker.op == "MatMul" and len(shape) == 2):
        step.op = "Gemm" if maker.op == "MatMul" else maker.op
        step.attributes, step.origin = maker.attributes, maker.origin
        step.inputs = [*maker.inputs, Value.of(np.broadcast_to(bias.reshape(-1), channels), product.dtype)]


def _mean(step: Step) -> list[Step]:
    """A sum that is divided by its number of terms is a mean, and over a whole image it is pooling."""
    if step.op != "Div" or (total := step.operands[0].step) is None or total.op != "ReduceSum":
        return [step]
    (x, listed), divisor, result = total.operands, step.operands[1], step.outputs[0]
    count = divisor.array if divisor.sizes is None else divisor.sizes
    if not x.is_static or not x.dtype.is_floating or count is None or count.ndim or listed.array is None:
        return [step]
    axes = listed.array.tolist()
    # The mean of nothing is NaN, but runtimes give 0.
    if not same(count.item(), terms := math.prod(x.dims[axis] for axis in axes)) or not bounds(terms)[0]:
        return [step]
    if len(x.dims) < 4 or axes != list(range(2, len(x.dims))):
        return [Step("ReduceMean", [x, listed], [result], total.attributes, step.origin)]
    pooled = result if total.attributes["keepdims"] else Value(x.dtype)
    steps = [Step("GlobalAveragePool", [x], [pooled], {}, step.origin)]
    return steps if pooled is result else [*steps, Step("Flatten", [pooled], [result], {}, step.origin)]
