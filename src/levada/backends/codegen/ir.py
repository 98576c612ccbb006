"""An IR builder that writes LLVM IR as text, with Python's operators for arithmetic."""

from __future__ import annotations

import struct
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from levada.core import dtypes
from levada.core.dtypes import DType

POINTER = dtypes.string
"""Stands for `ptr`. No kernel holds strings."""


def element_type(dtype: DType) -> str:
    if dtype.is_floating:
        return "float" if dtype.size == 4 else "double"
    return "ptr" if dtype is POINTER else "i1" if dtype.is_bool else f"i{8 * dtype.size}"


def type_of(dtype: DType, lanes: int) -> str:
    return element_type(dtype) if lanes == 1 else f"<{lanes} x {element_type(dtype)}>"


def _literal(number: Any, dtype: DType) -> str:
    if dtype.is_floating:
        return "0x" + struct.pack(">d", dtype.numpy.type(number)).hex()
    half = 1 << (8 * dtype.size - 1)
    return str(int(bool(number)) if dtype.is_bool else (int(number) + half) % (2 * half) - half)


class Value:
    """An SSA value or a constant. A scalar or a Python number that meets a vector is splat across its lanes."""

    __slots__ = ("code", "dtype", "lanes", "text")

    def __init__(self, code: Code, text: str, dtype: DType, lanes: int = 1) -> None:
        self.code, self.text, self.dtype, self.lanes = code, text, dtype, lanes

    @property
    def type(self) -> str:
        return type_of(self.dtype, self.lanes)

    @property
    def suffix(self) -> str:
        """The type as it is mangled in the names of intrinsics."""
        element = f"f{8 * self.dtype.size}" if self.dtype.is_floating else element_type(self.dtype)
        return ("" if self.lanes == 1 else f"v{self.lanes}") + element.replace("ptr", "p0")

    def __str__(self) -> str:
        return f"{self.type} {self.text}"

    def spread(self, lanes: int) -> Value:
        if lanes == self.lanes:
            return self
        if not self.text.startswith("%"):
            return Value(self.code, f"splat ({self})", self.dtype, lanes)
        wide = type_of(self.dtype, lanes)
        first = self.code.emit(f"insertelement {wide} poison, {self}, i32 0", self.dtype, lanes)
        return self.code.emit(
            f"shufflevector {first}, {wide} poison, <{lanes} x i32> zeroinitializer", self.dtype, lanes
        )

    def binary(
        self, other: Any, floating: str, signed: str, unsigned: str = "", result: DType | None = None
    ) -> Value:
        x, y = self.code.alike(self, other)
        op = floating if x.dtype.is_floating else signed if x.dtype.kind == "i" else unsigned or signed
        return self.code.emit(f"{op} {x}, {y.text}", result or x.dtype, x.lanes)

    def __add__(self, other: Any) -> Value:
        return self.binary(other, "fadd", "add")

    def __radd__(self, other: Any) -> Value:
        return self + other

    def __rmul__(self, other: Any) -> Value:
        return self * other

    def __sub__(self, other: Any) -> Value:
        return self.binary(other, "fsub", "sub")

    def __rsub__(self, other: Any) -> Value:
        return self.code.constant(other, self.dtype) - self

    def __mul__(self, other: Any) -> Value:
        return self.binary(other, "fmul", "mul")

    def __truediv__(self, other: Any) -> Value:
        """Integers round towards zero."""
        return self.binary(other, "fdiv", "sdiv", "udiv")

    def __rtruediv__(self, other: Any) -> Value:
        return self.code.constant(other, self.dtype) / self

    def __neg__(self) -> Value:
        return self.code.emit(f"fneg {self}", self.dtype, self.lanes) if self.dtype.is_floating else 0 - self

    def __and__(self, other: Any) -> Value:
        return self.binary(other, "", "and")

    def __or__(self, other: Any) -> Value:
        return self.binary(other, "", "or")

    def __xor__(self, other: Any) -> Value:
        return self.binary(other, "", "xor")

    def __invert__(self) -> Value:
        return self ^ -1

    def __lshift__(self, other: Any) -> Value:
        return self.binary(other, "", "shl")

    def __rshift__(self, other: Any) -> Value:
        return self.binary(other, "", "ashr", "lshr")

    def _compare(self, other: Any, relation: str) -> Value:
        return self.binary(other, f"fcmp o{relation}", f"icmp s{relation}", f"icmp u{relation}", dtypes.bool_)

    def __lt__(self, other: Any) -> Value:
        return self._compare(other, "lt")

    def __le__(self, other: Any) -> Value:
        return self._compare(other, "le")

    def __gt__(self, other: Any) -> Value:
        return self._compare(other, "gt")

    def __ge__(self, other: Any) -> Value:
        return self._compare(other, "ge")

    def equals(self, other: Any) -> Value:
        return self.binary(other, "fcmp oeq", "icmp eq", result=dtypes.bool_)

    def differs(self, other: Any) -> Value:
        return self.binary(other, "fcmp une", "icmp ne", result=dtypes.bool_)

    def select(self, chosen: Any, other: Any) -> Value:
        """Return `chosen` where this condition holds, and `other` elsewhere."""
        x, y = self.code.alike(chosen, other, lanes=self.lanes)
        return self.code.emit(f"select {self}, {x}, {y}", x.dtype, x.lanes)

    def convert(self, op: str, dtype: DType) -> Value:
        if element_type(dtype) == element_type(self.dtype):
            return Value(self.code, self.text, dtype, self.lanes)
        return self.code.emit(f"{op} {self} to {type_of(dtype, self.lanes)}", dtype, self.lanes)

    def intrinsic(self, name: str, *others: Any) -> Value:
        """Call an LLVM intrinsic whose operands and result all have one type."""
        operands = self.code.alike(self, *others)
        return self.code.call(f"llvm.{name}.{operands[0].suffix}", operands, self.dtype, operands[0].lanes)

    def multiply_add(self, factor: Value, term: Value) -> Value:
        """Return `self * factor + term`, as a fused multiply-add (FMA) where the processor has one for the type."""
        return self.intrinsic("fmuladd", factor, term) if self.dtype.is_floating else self * factor + term

    def shuffle(self, other: Value, picks: Sequence[int]) -> Value:
        order = self.code.vector(picks, dtypes.int32)
        return self.code.emit(f"shufflevector {self}, {other}, {order}", self.dtype, len(picks))

    def offset(self, count: Value | int, dtype: DType = dtypes.int64) -> Value:
        """The address `count` elements further on."""
        count = self.code.constant(count, dtypes.int64)
        return self.code.emit(f"getelementptr i{8 * dtype.size}, {self}, {count}", POINTER, count.lanes)

    def load(self, dtype: DType = dtypes.int64, lanes: int = 1, mask: Value | None = None) -> Value:
        """Load consecutive elements from one address, or gather from a vector of addresses. Masked lanes are 0."""
        if dtype.is_bool:
            return self.load(dtypes.uint8, lanes, mask).differs(0)
        if mask is None and self.lanes == 1:
            return self.code.emit(f"load {type_of(dtype, lanes)}, {self}, align {dtype.size}", dtype, lanes)
        zeros = self.code.constant(0, dtype).spread(lanes)
        name = f"llvm.masked.{'load' if self.lanes == 1 else 'gather'}.{zeros.suffix}.{self.suffix}"
        return self.code.call(name, [self, *self._access(dtype, lanes, mask), zeros], dtype, lanes)

    def prefetch(self, writing: bool = False, soon: bool = True) -> None:
        """Prefetch this address's cache line, into L1 if `soon` and otherwise L2. The address need not be valid."""
        hints = (self.code.constant(n, dtypes.int32) for n in (writing, 3 if soon else 2, 1))
        self.code.call("llvm.prefetch.p0", [self, *hints])

    def store(self, value: Value, mask: Value | None = None) -> None:
        if value.dtype.is_bool:
            value = value.convert("zext", dtypes.uint8)
        if isinstance(mask, FirstLanes) and mask.count == 1 and self.lanes == 1 < value.lanes:
            # Where the value has been truncated, LLVM 22 would store this one lane at its width before that.
            value, mask = self.code.emit(f"extractelement {value}, i32 0", value.dtype), None
        if mask is None and self.lanes == 1:
            self.code.line(f"store {value}, {self}, align {value.dtype.size}")
        else:
            name = f"llvm.masked.{'store' if self.lanes == 1 else 'scatter'}.{value.suffix}.{self.suffix}"
            self.code.call(name, [value, self, *self._access(value.dtype, value.lanes, mask)])

    def _access(self, dtype: DType, lanes: int, mask: Value | None) -> list[Value]:
        everywhere = self.code.constant(True, dtypes.bool_)
        return [self.code.constant(dtype.size, dtypes.int32), (mask or everywhere).spread(lanes)]


class FirstLanes(Value):
    """A constant mask of the first `count` lanes."""

    __slots__ = ("count",)

    def __init__(self, code: Code, count: int, lanes: int) -> None:
        super().__init__(
            code, code.vector([n < count for n in range(lanes)], dtypes.bool_).text, dtypes.bool_, lanes
        )
        self.count = count

    def __and__(self, other: Value) -> Value:
        """Combine masks by a shuffle. After an `and`, LLVM 22 may load a whole AVX2 register that is all masked."""
        nothing = self.code.constant(False, dtypes.bool_).spread(self.lanes)
        picks = [n if n < self.count else self.lanes + n for n in range(self.lanes)]
        return other.spread(self.lanes).shuffle(nothing, picks)


@dataclass
class Loop:
    """A loop being written. Its body sets `carried` to the phi nodes' next values; afterwards they are the last."""

    index: Value
    carried: list[Value]
    following: Value | None = None
    """The next value of the index, if the body sets it."""


class Code:
    """An LLVM module being written. `library` is the prefix of the C library's names on the target."""

    def __init__(self, library: str = "") -> None:
        self.library = library
        self.lines: list[str] = []
        self.declarations: dict[str, str] = {}
        self.block = ""
        self._names = 0
        self._entry = 0

    def __str__(self) -> str:
        return "\n".join([*self.lines, *self.declarations.values()])

    def name(self) -> str:
        self._names += 1
        return f"v{self._names}"

    def line(self, text: str) -> None:
        self.lines.append(text)

    def emit(self, instruction: str, dtype: DType, lanes: int = 1) -> Value:
        name = f"%{self.name()}"
        self.lines.append(f"{name} = {instruction}")
        return Value(self, name, dtype, lanes)

    def constant(self, number: Any, dtype: DType = dtypes.int64) -> Value:
        return number if isinstance(number, Value) else Value(self, _literal(number, dtype), dtype)

    def vector(self, numbers: Sequence[Any], dtype: DType) -> Value:
        items = [self.constant(number, dtype) for number in numbers]
        return Value(self, f"<{', '.join(map(str, items))}>", dtype, len(items)) if len(items) > 1 else items[0]

    def alike(self, *operands: Any, lanes: int = 1) -> list[Value]:
        values = [operand for operand in operands if isinstance(operand, Value)]
        lanes = max(lanes, *(value.lanes for value in values))
        return [self.constant(operand, values[0].dtype).spread(lanes) for operand in operands]

    def call(
        self, callee: str | Value, arguments: Sequence[Value], dtype: DType | None = None, lanes: int = 1
    ) -> Any:
        """Call a function by its name or its address. It returns nothing unless it has a `dtype`."""
        result = "void" if dtype is None else type_of(dtype, lanes)
        if isinstance(callee, str) and self.declarations.get(callee) != "":
            self.declarations[callee] = f"declare {result} @{callee}({', '.join(x.type for x in arguments)})"
        target = f"@{callee}" if isinstance(callee, str) else callee.text
        text = f"call {result} {target}({', '.join(map(str, arguments))})"
        return self.line(text) if dtype is None else self.emit(text, dtype, lanes)

    @contextmanager
    def function(self, name: str, parameters: Sequence[DType], result: str = "void") -> Iterator[list[Value]]:
        values = [Value(self, f"%{self.name()}", dtype) for dtype in parameters]
        self.declarations[name] = ""
        self.line(
            f'define {result} @{name}({", ".join(map(str, values))}) nounwind "min-legal-vector-width"="512" {{'
        )
        self.start(self.name())
        self._entry = len(self.lines)
        self.line("")
        yield values
        self.line("ret void\n}" if result.endswith("void") else "unreachable\n}")

    def stack(self, size: int) -> Value:
        name = f"%{self.name()}"
        self.lines[self._entry] += f"{name} = alloca [{size} x i8], align 64\n"
        return Value(self, name, POINTER)

    def start(self, label: str) -> None:
        self.line(f"{label}:")
        self.block = label

    def leave(self, terminator: str) -> None:
        """End the basic block with a jump or a return. What is emitted next is unreachable."""
        self.line(terminator)
        self.start(self.name())

    @contextmanager
    def when(self, condition: Value | bool) -> Iterator[None]:
        then, after = self.name(), self.name()
        self.line(f"br {self.constant(condition, dtypes.bool_)}, label %{then}, label %{after}")
        self.start(then)
        yield
        self.line(f"br label %{after}")
        self.start(after)

    @contextmanager
    def loop(
        self, start: Value | int, stop: Value | int, step: Value | int = 1, carried: Sequence[Value] = ()
    ) -> Iterator[Loop]:
        """Emit a do-while loop, whose body runs at least once."""
        if isinstance(start, int) and isinstance(stop, int) and isinstance(step, int) and start + step >= stop:
            yield Loop(self.constant(start), list(carried))
            return
        before, body, after = self.block, self.name(), self.name()
        self.line(f"br label %{body}")
        self.start(body)
        initial, position = [self.constant(start), *carried], len(self.lines)
        current = [Value(self, f"%{self.name()}", x.dtype, x.lanes) for x in initial]
        self.line("")
        loop = Loop(current[0], current[1:])
        yield loop
        following = loop.following or self.emit(f"add nsw {loop.index}, {self.constant(step).text}", dtypes.int64)
        self.lines[position] = "\n".join(
            f"{x.text} = phi {x.type} [{first.text}, %{before}], [{later.text}, %{self.block}]"
            for x, first, later in zip(current, initial, [following, *loop.carried], strict=True)
        )
        self.line(f"br {following < stop}, label %{body}, label %{after}")
        self.start(after)

    @contextmanager
    def skippable(self) -> Iterator[str]:
        """Emit a block, and yield the terminator that jumps past the rest of it."""
        after = self.name()
        yield f"br label %{after}"
        self.line(f"br label %{after}")
        self.start(after)

    @contextmanager
    def loop_if_any(self, start: Value, stop: Value, step: int, carried: Sequence[Value] = ()) -> Iterator[Loop]:
        """Emit a loop whose range may be empty."""
        before = self.block
        with self.when(start < stop):
            with self.loop(start, stop, step, carried) as loop:
                yield loop
            last = self.block
        loop.carried = [
            self.emit(f"phi {old.type} [{old.text}, %{before}], [{new.text}, %{last}]", old.dtype, old.lanes)
            for old, new in zip(carried, loop.carried, strict=True)
        ]

    @contextmanager
    def forever(self) -> Iterator[tuple[str, str]]:
        """Emit an endless loop, and yield the terminators for `continue` and `break`."""
        body, after = self.name(), self.name()
        self.line(f"br label %{body}")
        self.start(body)
        yield f"br label %{body}", f"br label %{after}"
        self.line(f"br label %{body}")
        self.start(after)
