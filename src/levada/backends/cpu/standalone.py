"""Ahead-of-time (AOT) compilation: one object file, for any target, with kernels, driver, programs and weights.

All of that is read-only. What a call changes is on its stack, or in memory that the caller gives.
"""

import functools
import hashlib
import operator
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import llvmlite.binding as llvm
import numpy as np

from levada.backends.codegen.formulas import write_sizes
from levada.backends.codegen.ir import POINTER, Code, Value
from levada.backends.cpu.assembler import Assembler
from levada.backends.cpu.assembly import Address
from levada.backends.cpu.driver import lone_driver_source
from levada.backends.cpu.jit import ENTRY, Kernel, kernel_source, llvm_lock, new_machine
from levada.backends.cpu.layouts import Frame, Op, Status
from levada.backends.cpu.target import Target
from levada.compiler import debugging
from levada.compiler.planning import Plan
from levada.core.cell import ALIGNMENT
from levada.core.dtypes import bool_, int32, int64
from levada.core.graph import Node
from levada.core.shapes import TensorType
from levada.core.sizes import LEAST, Extent, Guard, Size, round_up
from levada.core.tensor import Tensor

_WEIGHTS, _STATE, _FIRST = range(Frame.ARGUMENTS, Frame.ARGUMENTS + 3)

_RELATIONS = {">=": operator.ge, "==": Value.equals, "!=": Value.differs}


class Block:
    """A block of bytes to which arrays are appended, each aligned."""

    def __init__(self) -> None:
        self.content = bytearray()

    def add(self, array: np.ndarray) -> int:
        self.content += bytes(-len(self.content) % ALIGNMENT)
        offset = len(self.content)
        self.content += array.tobytes()
        return offset


class Case(NamedTuple):
    """A plan for the calls whose sizes are like `sizes`, each an int or a symbol, and pass the `guards`."""

    sizes: Sequence[Extent]
    guards: Sequence[Guard]
    plan: Plan
    arena_size: int
    """The bytes of an arena that is large enough for any of those sizes."""
    variables: Sequence[int]
    """The offset in the state of each variable that the plan takes."""
    inputs: Sequence[TensorType]
    results: Sequence[TensorType]


class Entry(NamedTuple):
    """`int name([state,] *sizes, *inputs, *results, workspace)`, which runs the first case that serves the sizes.

    If there are any sizes, `int name_shapes(*sizes, int64_t *shapes)` writes all the arrays' shapes in a row. Both
    give 0 or a status: OUT_OF_BOUNDS or UNFIT if there are sizes, and after those the number of a guard.
    """

    name: str
    cases: Sequence[Case]


OUT_OF_BOUNDS, UNFIT = 1, 2


class _Assembler(Assembler):
    def __init__(self, standalone: "Standalone", arguments: int) -> None:
        super().__init__(standalone.number_of, arguments)
        self._standalone = standalone

    def constant(self, x: Tensor) -> Address:
        return Address(_WEIGHTS, self._standalone.offset_of(x.values_for("A library")))


class Standalone:
    """An object file being built. `state` is the initial mutable state, if any, which `reset` copies out."""

    def __init__(
        self, target: Target, entries: Sequence[Entry], ranges: Sequence[range], state: Block, reset: str
    ) -> None:
        self.target, self.ranges = target, ranges
        self.kernels: dict[Kernel, int] = {}
        self.guards: list[Node] = []
        self.weights = Block()
        self.weights.content += state.content
        self.workspace = 0
        """The bytes of a call's workspace, for any sizes, with room to align the arena so any memory will do."""
        self.exported = [entry.name for entry in entries] + [reset] * bool(state.content)
        self._offsets: dict[bytes, int] = {}
        self._code = code = Code()
        self._globals: list[str] = []
        for entry in entries:
            self._write_entry(entry, bool(state.content))
            if ranges:
                self._write_shapes(entry)
        if state.content:
            with code.function(reset, [POINTER]) as (at,):
                size, is_volatile = code.constant(len(state.content)), code.constant(False, bool_)
                code.call("llvm.memcpy.p0.p0.i64", [at, self._global("weights"), size, is_volatile])

    def number_of(self, kernel: Kernel) -> int:
        return self.kernels.setdefault(kernel, len(self.kernels))

    def offset_of(self, array: np.ndarray) -> int:
        if (key := hashlib.sha256(array.tobytes()).digest()) not in self._offsets:
            self._offsets[key] = self.weights.add(array)
        return self._offsets[key]

    def _global(self, name: str) -> Value:
        return Value(self._code, f"@{name}", POINTER)

    def _cases(self, entry: Entry, sizes: Sequence[Value]) -> Iterator[tuple[Case, list[Value]]]:
        """Emit the dispatch among the cases. Yield each with its symbols; the caller emits its code and return."""
        code, sizes = self._code, [size.convert("sext", int64) for size in sizes]
        for size, values in zip(sizes, self.ranges, strict=True):
            with code.when((size < values.start) | (size >= values.stop)):
                code.leave(f"ret i32 {OUT_OF_BOUNDS}")
        for case in entry.cases:
            pairs = list(zip(sizes, case.sizes, strict=True))
            symbols = [size for size, own in pairs if isinstance(own, Size)]
            tests = [size >= LEAST if isinstance(own, Size) else size.equals(own) for size, own in pairs]
            guarded = write_sizes(code, (guard.size for guard in case.guards), symbols)
            tests += [_RELATIONS[x.relation](size, 0) for x, size in zip(case.guards, guarded, strict=True)]
            with code.when(functools.reduce(operator.and_, tests, code.constant(True, bool_))):
                yield case, symbols
        code.leave(f"ret i32 {UNFIT}")

    def _write_shapes(self, entry: Entry) -> None:
        code, name = self._code, f"{entry.name}_shapes"
        self.exported.append(name)
        with code.function(name, [*[int32] * len(self.ranges), POINTER], "i32") as (*sizes, shapes):
            for case, symbols in self._cases(entry, sizes):
                dims = (size for x in (*case.inputs, *case.results) for size in x.dims)
                for number, size in enumerate(write_sizes(code, dims, symbols)):
                    shapes.offset(number).store(size)
                code.leave("ret i32 0")

    def _write_entry(self, entry: Entry, has_state: bool) -> None:
        first, end = int(has_state), has_state + len(self.ranges)
        arrays = len(entry.cases[0].inputs) + len(entry.cases[0].results)
        parameters = [*[POINTER] * has_state, *[int32] * len(self.ranges), *[POINTER] * (arrays + 1)]
        with self._code.function(entry.name, parameters, "i32") as (*arguments, workspace):
            aligned = workspace.offset(-workspace.convert("ptrtoint", int64) & (ALIGNMENT - 1), bool_)
            pointers = dict(enumerate(arguments[:first] + arguments[end:], _STATE if has_state else _FIRST))
            for number, (case, symbols) in enumerate(self._cases(entry, arguments[first:end])):
                self._write_call(f"{entry.name}.program{number or ''}", case, symbols, pointers, aligned)

    def _write_call(
        self, name: str, case: Case, symbols: Sequence[Value], pointers: Mapping[int, Value], workspace: Value
    ) -> None:
        """A program that depends on the sizes is completed at the start of the workspace. The arena follows."""
        code, inputs, count = self._code, len(case.inputs), len(case.inputs) + len(case.results)
        given = [Address(_FIRST + number) for number in range(count)]
        variables = [Address(_STATE, offset) for offset in case.variables]
        assembly = _Assembler(self, _FIRST - Frame.ARGUMENTS + count)
        assembly.plan(case.plan, [*given[:inputs], *variables, *given[inputs:]], Address(Frame.ARENA))
        assembly.emit(Op.HALT, Status.DONE)
        program, reserved = self._write_program(name, assembly), 0
        if any(isinstance(word, Size) for word in assembly.words):
            reserved = self._complete(assembly.words, symbols, program, workspace)
            program = workspace
        needed = reserved + round_up(case.arena_size, ALIGNMENT) + ALIGNMENT
        self.workspace = max(self.workspace, needed)
        frame = code.stack(8 * assembly.slots)
        for field in Frame.POSITION, Frame.ZERO:
            frame.offset(field).store(code.constant(0))
        own = {
            Frame.PROGRAM: program,
            Frame.ARENA: workspace.offset(reserved, bool_),
            _WEIGHTS: self._global("weights"),
        }
        for slot, pointer in (*own.items(), *pointers.items()):
            frame.offset(slot).store(pointer)
        first_guard = (UNFIT if self.ranges else 0) + 1 + len(self.guards)
        with code.forever():
            status = code.call("drive", [frame], int64)
            with code.when(status.differs(Status.PAUSED)):
                number = status.equals(Status.DONE).select(0, status + (first_guard - Status.FAILED))
                code.leave(f"ret {number.convert('trunc', int32)}")
        self.guards += [node for node, _ in assembly.guards]

    def _complete(self, words: Sequence[Extent], symbols: Sequence[Value], program: Value, copy: Value) -> int:
        """Copy a program, with the value of each symbolic word. Gives the bytes that this takes."""
        code, numbers = self._code, dict[int, tuple[int, Size]]()
        for word in words:
            if isinstance(word, Size):
                numbers.setdefault(id(word), (len(numbers), word))
        values = copy.offset(len(words))
        for number, value in enumerate(write_sizes(code, (size for _, size in numbers.values()), symbols)):
            values.offset(number).store(value)
        sources = np.array([numbers[id(word)][0] if isinstance(word, Size) else -1 for word in words], np.int32)
        table = self._global("weights").offset(self.offset_of(sources), bool_)
        with code.loop(0, len(words)) as loop:
            source = table.offset(loop.index, int32).load(int32).convert("sext", int64)
            copy.offset(loop.index).store(
                (source < 0).select(program.offset(loop.index), values.offset(source)).load()
            )
        return int(round_up(8 * (len(words) + len(numbers)), ALIGNMENT))

    def _write_program(self, name: str, assembly: Assembler) -> Value:
        """Emit a program as a constant. The linker fills in kernels' addresses, each padded to a 64-bit word."""
        padding = ["i32 0"] * self.target.is_wasm
        fields = [
            field
            for position, word in enumerate(0 if isinstance(word, Size) else word for word in assembly.words)
            for field in ([f"ptr @kernel.{word}", *padding] if position in assembly.calls else [f"i64 {int(word)}"])
        ]
        types = ", ".join(field.partition(" ")[0] for field in fields)
        self._globals.append(f"@{name} = private constant <{{{types}}}> <{{{', '.join(fields)}}}>, align 8")
        return self._global(name)

    def object_code(self) -> bytes:
        parts = {f"kernel.{number}": kernel_source(kernel, self.target) for kernel, number in self.kernels.items()}
        for kernel, source in zip(self.kernels, parts.values(), strict=True):
            debugging.write_ir(kernel, source.__str__)
        declared = [f"declare void @{name}(ptr, i64, i64)" for name in parts]
        parts["drive"] = lone_driver_source(self.target)
        main = "\n".join(
            [str(self._code), *self._globals, *declared, _bytes_named("weights", self.weights.content)]
        )
        machine = new_machine(self.target)
        with llvm_lock, llvm.create_context() as context, llvm.parse_assembly(main, context) as module:
            for name, source in parts.items():
                module.link_in(llvm.parse_assembly(source.replace(f"@{ENTRY}(", f"@{name}("), context))
            for name in parts:
                module.get_function(name).linkage = "internal"
            module.triple, module.data_layout = self.target.triple, str(machine.target_data)
            module.verify()
            return bytes(machine.emit_object(module))


def _bytes_named(name: str, content: bytearray) -> str:
    escaped = "\\" + content.hex("\\") if content else ""
    return f'@{name} = private constant [{len(content)} x i8] c"{escaped}", align {ALIGNMENT}'
