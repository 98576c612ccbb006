"""Plans as one object file, for any target. It holds the kernels, the driver, its programs and the weights.

All of that is read-only. What a call changes is on its stack, or in memory that the caller gives.
"""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

import llvmlite.binding as llvm
import numpy as np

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
from levada.core.sizes import round_up
from levada.core.tensor import Tensor

_WEIGHTS, _STATE, _FIRST = range(Frame.ARGUMENTS, Frame.ARGUMENTS + 3)


class Block:
    """Arrays, one after another."""

    def __init__(self) -> None:
        self.content = bytearray()

    def add(self, array: np.ndarray) -> int:
        self.content += bytes(-len(self.content) % ALIGNMENT)
        offset = len(self.content)
        self.content += array.tobytes()
        return offset


class Entry(NamedTuple):
    """`int name([state,] *inputs, *results, workspace)`, which gives 0 or the number of a guard, from 1."""

    name: str
    plan: Plan
    inputs: int
    variables: Sequence[int]
    """Where in the state each of the plan's further inputs is."""
    results: int


class _Assembler(Assembler):
    def __init__(self, standalone: "Standalone", arguments: int) -> None:
        super().__init__(standalone.number_of, arguments)
        self._standalone = standalone

    def constant(self, x: Tensor) -> Address:
        return Address(_WEIGHTS, self._standalone.offset_of(x.values_for("A library")))


class Standalone:
    """`state` is what a call may change, as it is at first. If there is any, `reset` names what copies it out."""

    def __init__(self, target: Target, entries: Sequence[Entry], state: Block, reset: str) -> None:
        self.target = target
        self.kernels: dict[Kernel, int] = {}
        self.guards: list[Node] = []
        self.weights = Block()
        self.weights.content += state.content
        self.workspace = max(round_up(entry.plan.arena_size, ALIGNMENT) for entry in entries) + ALIGNMENT
        """It has room to align the arena, so any memory will do."""
        self.exported = [entry.name for entry in entries] + [reset] * bool(state.content)
        self._offsets: dict[bytes, int] = {}
        self._code = code = Code()
        for entry in entries:
            self._write_entry(entry, bool(state.content))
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

    def _write_entry(self, entry: Entry, has_state: bool) -> None:
        code, count = self._code, entry.inputs + entry.results
        given = [Address(_FIRST + number) for number in range(count)]
        variables = [Address(_STATE, offset) for offset in entry.variables]
        assembly = _Assembler(self, _FIRST - Frame.ARGUMENTS + count)
        assembly.plan(
            entry.plan, [*given[: entry.inputs], *variables, *given[entry.inputs :]], Address(Frame.ARENA)
        )
        assembly.emit(Op.HALT, Status.DONE)
        program = self._write_program(f"{entry.name}.program", assembly)
        with code.function(entry.name, [POINTER] * (has_state + count + 1), "i32") as (*arguments, workspace):
            frame = code.stack(8 * assembly.slots)
            for field in Frame.POSITION, Frame.ZERO:
                frame.offset(field).store(code.constant(0))
            arena = workspace.offset(-workspace.convert("ptrtoint", int64) & (ALIGNMENT - 1), bool_)
            pointers = {Frame.PROGRAM: program, Frame.ARENA: arena, _WEIGHTS: self._global("weights")}
            for slot, pointer in (*pointers.items(), *enumerate(arguments, _STATE if has_state else _FIRST)):
                frame.offset(slot).store(pointer)
            with code.forever():
                status = code.call("drive", [frame], int64)
                with code.when(status.differs(Status.PAUSED)):
                    number = status.equals(Status.DONE).select(0, status + (len(self.guards) + 1 - Status.FAILED))
                    code.leave(f"ret {number.convert('trunc', int32)}")
        self.guards += [node for node, _ in assembly.guards]

    def _write_program(self, name: str, assembly: Assembler) -> Value:
        """The linker fills in the kernels' addresses. A word has 64 bits, whatever an address has."""
        padding = ["i32 0"] * self.target.is_wasm
        fields = [
            field
            for position, word in enumerate(assembly.words)
            for field in ([f"ptr @kernel.{word}", *padding] if position in assembly.calls else [f"i64 {int(word)}"])
        ]
        types = ", ".join(field.partition(" ")[0] for field in fields)
        self._code.line(f"@{name} = private constant <{{{types}}}> <{{{', '.join(fields)}}}>, align 8")
        return self._global(name)

    def object_code(self) -> bytes:
        parts = {f"kernel.{number}": kernel_source(kernel, self.target) for kernel, number in self.kernels.items()}
        for kernel, source in zip(self.kernels, parts.values(), strict=True):
            debugging.write_ir(kernel, source.__str__)
        declared = [f"declare void @{name}(ptr, i64, i64)" for name in parts]
        parts["drive"] = lone_driver_source(self.target)
        main = "\n".join([str(self._code), *declared, _bytes_named("weights", self.weights.content)])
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
