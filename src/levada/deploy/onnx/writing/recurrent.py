"""Recurrent layers as ONNX's LSTM, GRU and RNN. One that those cannot express is inlined, as a Scan.

Those ops take a length for each sequence, where a mask may have gaps anywhere. So the valid steps of a masked
sequence move to its front, and their outputs move back afterwards.
"""

from typing import Any

import numpy as np

from levada import ops
from levada.compiler.passes.constant_folding import is_all
from levada.core import dtypes
from levada.core.sizes import same
from levada.core.tensor import Tensor
from levada.deploy.onnx.writing.builder import Builder, lowers
from levada.deploy.onnx.writing.steps import Value, integers
from levada.nn.activations import HardSigmoid
from levada.nn.recurrent import GruLayer, LstmLayer, Recurrent
from levada.ops.activations import Relu
from levada.ops.gathering import Gather

_ACTIVATIONS: dict[Any, str] = {ops.tanh: "Tanh", ops.sigmoid: "Sigmoid", Relu(): "Relu"}
_WEIGHTS = {"input_kernel": 2, "kernel": 2, "input_bias": 1, "bias": 1, "peepholes": 2}
"""The operands that must be constants, and their ranks."""


@lowers(Recurrent)
def _layer(b: Builder, op: Recurrent, *inputs: Tensor) -> list[Any] | None:
    given = op.named(inputs)
    x, mask, starts = given.pop("x"), given.pop("mask", None), [given.pop(name) for name in op.states]
    weights: dict[str, Any] = {name: b.constant(tensor) for name, tensor in given.items()}
    if any(array is None or array.ndim != _WEIGHTS.get(name) for name, array in weights.items()):
        return None
    if x.dtype is not dtypes.float32 or not x.type.is_static or (form := _form(op)) is None:
        return None
    leading = [x.dims[1:2], *(start.dims[:-1] for start in starts)]
    if not all(same(shape, x.dims[1:-1]) for shape in leading) or (
        mask is not None and not same(mask.dims, x.dims[:2])
    ):
        return None  # ONNX broadcasts nothing here.
    name, order, attributes = form
    attributes["hidden_size"] = units = starts[0].dims[1]
    columns = np.concatenate([np.arange(units) + gate * units for gate in order])
    biases = [
        np.broadcast_to(weights.get(part, np.float32(0)), len(columns))[columns] for part in ("input_bias", "bias")
    ]
    arrays = weights["input_kernel"][:, columns].T, weights["kernel"][:, columns].T, np.concatenate(biases)
    sequences, lengths = (b.get(x), None) if mask is None else map(b.ordered, b.inline(_packed, x, mask))
    operands = [sequences, *(Value.of(array[None]) for array in arrays), lengths]
    operands += [None if _is_zero(start) else b.add("Unsqueeze", b.get(start), integers([0])) for start in starts]
    if "peepholes" in weights:
        operands.append(Value.of(weights["peepholes"][[0, 2, 1]].reshape(1, -1)))
    outputs, *last = b.add_all(name, operands, [x.dtype] * (1 + len(starts)), **attributes)
    results = [b.add("Squeeze", outputs, integers([1])), *(b.add("Squeeze", y, integers([0])) for y in last)]
    if mask is None:
        return results
    return b.inline(_unpacked, mask, *map(b.tensor, results, [y.type for y in b.node.outputs]), *starts)


def _form(op: Recurrent) -> tuple[str, list[int], dict[str, Any]] | None:
    """ONNX's op, where each of its gates lies in the layer's kernels, and its attributes."""
    name, order, functions, attributes = "RNN", [0], [op.activation], dict[str, Any]()
    if isinstance(op, LstmLayer):
        if op.memory_limit is not None:
            return None
        name, order = "LSTM", [op.order.index(gate) for gate in "iofc"]
        functions = [op.gate, op.activation, op.output_activation or op.activation]
    elif isinstance(op, GruLayer):
        if "bias" in op.operands and not op.reset_after:
            return None
        name, order, functions = "GRU", [1, 0, 2] if op.reset_first else [0, 1, 2], [op.gate, op.activation]
        attributes["linear_before_reset"] = int(op.reset_after)
    if lines := [(f.slope, f.offset) for f in functions if isinstance(f, HardSigmoid)]:
        attributes["activation_alpha"], attributes["activation_beta"] = zip(*lines, strict=True)
    names = ["HardSigmoid" if isinstance(f, HardSigmoid) else _ACTIVATIONS.get(f) for f in functions]
    return None if None in names else (name, order, attributes | {"activations": names})


def _is_zero(x: Tensor) -> bool:
    return not x.array.any() if x.array is not None else is_all(x, 0)


def _at_times(x: Tensor, times: Tensor) -> Tensor:
    """Each sequence of (time, batch, features) at its own times."""
    length, batch, features = x.dims
    return Gather(0)(ops.reshape(x, (length * batch, features)), times * batch + ops.iota(batch))


def _packed(x: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
    counts = ops.reduce_sum(ops.cast(mask, dtypes.int32), 0)
    return _at_times(x, ops.argsort(mask, 0, descending=True)), ops.maximum(counts, 1)


def _unpacked(mask: Tensor, outputs: Tensor, *states: Tensor) -> list[Tensor]:
    """Each output at its time and in the gap after it, then the last states. `states` ends with the starts."""
    times = ops.cumulative("sum", ops.cast(mask, dtypes.int32))
    has_run, count = ops.expand_dims(times[-1] > 0, 1), len(states) // 2
    last = [ops.where(has_run, end, start) for end, start in zip(states[:count], states[count:], strict=True)]
    return [_at_times(ops.concat([states[count][None], outputs], 0), times), *last]
