"""Generate the shim that calls a custom op in C or C++. Its structures are those of `include/levada_op.h`."""

from collections.abc import Sequence

import numpy as np

from levada.backends.codegen.ir import POINTER, Code, Value
from levada.backends.codegen.parameters import with_parameters
from levada.compiler.externals import External
from levada.core.dtypes import int32, int64
from levada.core.shapes import TensorType
from levada.ops.native import DTYPE_CODES

_TENSOR = "{ptr, ptr, i32, i32}"
_CALL = "{ptr, ptr, ptr, ptr, i32, i32, i32}"


def _structures(code: Code, type: str, rows: Sequence[Sequence[Value]]) -> Value:
    """An array of structures on the stack. LLVM lays them out, so they are right for any width of pointers."""
    start = code.stack(8 * sum(map(len, rows)) or 8)
    for number, fields in enumerate(rows):
        for position, value in enumerate(fields):
            at = code.emit(f"getelementptr {type}, {start}, i32 {number}, i32 {position}", POINTER)
            code.line(f"store {value}, {at}")
    return start


def _words(code: Code, words: Sequence[int]) -> Value:
    start = code.stack(8 * len(words) or 8)
    for number, word in enumerate(words):
        start.offset(number).store(code.constant(word))
    return start


def _tensors(code: Code, types: Sequence[TensorType], addresses: Sequence[Value]) -> Value:
    rows = [
        [at, _words(code, x.dims), code.constant(x.rank, int32), code.constant(DTYPE_CODES[x.dtype], int32)]
        for x, at in zip(types, addresses, strict=True)
    ]
    return _structures(code, _TENSOR, rows)


def write_external(code: Code, name: str, external: External) -> None:
    """Emit the shim. It has the signature of any other kernel, and a single row."""
    with code.function(name, [POINTER, int64, int64]) as (table, _, _):
        external = with_parameters(external, table)
        count = len(external.inputs)
        *buffers, report, failed = (table.offset(n).load(POINTER) for n in range(count + len(external.outputs) + 2))
        padded = (content + bytes(-len(content) % 8) for _, content in external.attributes)
        constants = [_words(code, np.frombuffer(content, np.int64).tolist()) for content in padded]
        groups = [
            _tensors(code, external.inputs, buffers[:count]),
            _tensors(code, external.outputs, buffers[count:]),
            _tensors(code, [type for type, _ in external.attributes], constants),
        ]
        counts = [code.constant(len(x), int32) for x in (external.inputs, external.outputs, external.attributes)]
        (message := report.offset(1, int32)).store(code.constant(0, int32))
        status = code.call(external.symbol.name, [_structures(code, _CALL, [[*groups, message, *counts]])], int32)
        report.store(status)
        failed.store(status.differs(0))
