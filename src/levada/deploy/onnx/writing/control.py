"""Branches and loops."""

from collections.abc import Sequence

from levada.core import dtypes
from levada.core.graph import Graph
from levada.core.tensor import Tensor
from levada.deploy.onnx.writing.builder import Builder, lowers
from levada.deploy.onnx.writing.steps import Body, Value, integers
from levada.ops.branches import Cond
from levada.ops.buffers import Reserve
from levada.ops.loops import Scan
from levada.ops.repetition import While


def _body(b: Builder, graph: Graph, outer: Sequence[Tensor]) -> Body:
    return Builder(b.origin).body(graph, [b.view(x) for x in outer])


@lowers(Cond)
def _cond(b: Builder, op: Cond, condition: Tensor, *operands: Tensor) -> list[Value]:
    branches = {"then_branch": _body(b, op.if_true, operands), "else_branch": _body(b, op.if_false, operands)}
    return b.add_all("If", [b.get(condition)], [y.dtype for y in b.node.outputs], **branches)


@lowers(Scan)
def _scan(b: Builder, op: Scan, *inputs: Tensor) -> list[Value]:
    starts, sequences, constants = op.parts(inputs)
    attributes = {"body": _body(b, op.body, constants), "num_scan_inputs": op.sequences}
    if op.reverse:
        attributes["scan_input_directions"] = (1,) * op.sequences
        if items := len(op.body.outputs) - op.carries:
            attributes["scan_output_directions"] = (1,) * items
    walked = [b.get(x) for x in starts + sequences]
    return b.add_all("Scan", walked, [y.dtype for y in b.node.outputs], **attributes)


@lowers(While)
def _while(b: Builder, op: While, *inputs: Tensor) -> list[Value]:
    body = _body(b, op.body, inputs[op.carries :])
    body.inputs.insert(0, Value(dtypes.int64, ()))  # ONNX counts the steps too.
    carried = [b.get(x) for x in inputs[: op.carries]]
    results = b.add_all("Loop", [None, *carried], [x.dtype for x in carried[1:]], body=body)
    return [Value.of(False), *results]


@lowers(Reserve)
def _reserve(b: Builder, op: Reserve, buffer: Tensor, rows: Tensor) -> Value:
    """Just the rows that it lacks, since a runtime copies the buffer to write to it anyway."""
    value, wanted = b.as_number(b.get(buffer)), b.add("Reshape", b.cast(b.get(rows), dtypes.int64), integers([1]))
    lacking = b.add("Max", b.add("Sub", wanted, b.add("Shape", value, end=1, dtype=dtypes.int64)), integers([0]))
    widths = b.add("Concat", integers([0]), lacking, axis=0)
    return b.cast(b.add("Pad", value, widths, None, integers([0])), buffer.dtype)
