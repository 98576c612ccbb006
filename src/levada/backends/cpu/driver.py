"""The driver: a native bytecode interpreter that runs a program's regions on a work-stealing thread pool.

A thread reads a region's description only after it has claimed one of its chunks, and the caller waits only for
chunks that were claimed. So a worker that is asleep or preempted holds nothing up, and a missed wake-up is
harmless.
"""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from levada.backends.codegen.ir import POINTER, Code, Value
from levada.backends.cpu.jit import ENTRY
from levada.backends.cpu.layouts import (
    EVENT_SIZE,
    PAUSE_CYCLES,
    Buffer,
    Call,
    Events,
    Frame,
    Mailbox,
    Op,
    Pool,
    Run,
    Status,
)
from levada.backends.cpu.target import Target
from levada.core.dtypes import bool_, int32, int64, uint32

MOST_BUFFERS = 1024

SPINS = 256
"""How many times a spin-waiting thread polls before it yields its core to other processes."""

YIELDS = 192
"""How many times an idle worker yields before it parks: about a millisecond in all, which bridges the Python
between the calls of a define-by-run step."""


def _get(table: Value, position: int | Value) -> Value:
    return table.offset(position).load()


def _pointer(table: Value, position: int | Value) -> Value:
    return table.offset(position).load(POINTER)


def _address(frame: Value, words: Value, position: int) -> Value:
    return _pointer(frame, _get(words, position)).offset(_get(words, position + 1), bool_)


def _mailbox(pool: Value, number: Value) -> Value:
    return pool.offset(number * Mailbox.SIZE + Pool.SIZE)


class _Writer(Code):
    def __init__(self, target: Target, has_pool: bool = True) -> None:
        super().__init__()
        self.target, self.has_pool = target, has_pool

    def peek(self, word: Value) -> Value:
        return self.emit(f"load atomic i64, {word} acquire, align 8", int64)

    def publish(self, word: Value, value: Value | int) -> None:
        self.line(f"store atomic {self.constant(value)}, {word} release, align 8")

    def update(self, op: str, word: Value, value: Value | int) -> Value:
        return self.emit(f"atomicrmw {op} {word}, {self.constant(value)} acq_rel", int64)

    def replace(self, word: Value, old: Value | int, new: Value | int) -> Value:
        pair = self.emit(f"cmpxchg {word}, {self.constant(old)}, {self.constant(new)} acq_rel acquire", int64)
        return self.emit(f"extractvalue {{i64, i1}} {pair.text}, 1", bool_)

    def flush_denormals(self) -> Value:
        """Flush denormals to zero, as TensorFlow does: they can be 100 times slower. Return the mode to restore."""
        if self.target.is_wasm:  # It has no such mode.
            return self.constant(0)
        if not self.target.is_x86:
            mode: Value = self.call("llvm.aarch64.get.fpcr", [], int64)
            self.set_mode(mode | 1 << 24)
            return mode
        self.call("llvm.x86.sse.stmxcsr", [saved := self.stack(4)])
        self.set_mode((mode := saved.load(uint32)) | 0x8040)
        return mode

    def set_mode(self, mode: Value) -> None:
        if self.target.is_x86:
            (saved := self.stack(4)).store(mode)
            self.call("llvm.x86.sse.ldmxcsr", [saved])
        elif not self.target.is_wasm:
            self.call("llvm.aarch64.set.fpcr", [mode])

    @contextmanager
    def spinning(self, pool: Value) -> Iterator[None]:
        """Spin-wait: repeat the body for a few microseconds, and then yield the core."""
        with self.loop(0, SPINS):
            yield
            self.call(
                *(
                    ("llvm.x86.sse2.pause", [])
                    if self.target.is_x86
                    else ("llvm.aarch64.isb", [self.constant(15, int32)])
                )
            )
        self.call(_pointer(pool, Pool.YIELD), [], int32)

    @contextmanager
    def timed(self, frame: Value, call: Value, thread: Value) -> Iterator[None]:
        events, times = _pointer(frame, Frame.EVENTS), self.stack(32)
        is_on, clock = _get(frame, Frame.EVENTS).differs(0), _pointer(_pointer(frame, Frame.POOL), Pool.CLOCK)

        def read_clock(into: Value) -> None:
            which = [] if self.target.is_windows else [events.offset(Events.CLOCK).load(int32)]
            self.call(clock, [*which, into], int32)

        with self.when(is_on):
            read_clock(times)
        yield
        with self.when(is_on):
            read_clock(times.offset(2))
            number = self.update("add", events.offset(Events.COUNT), 1)
            with self.when(number < _get(events, Events.CAPACITY)):
                event = events.offset(number * EVENT_SIZE + Events.SIZE)
                event.store(call)
                event.offset(1).store(thread)
                event.offset(2).store(times.load(int64, 4))

    def write_chunk(self) -> None:
        """Emit `chunk`, which takes one chunk through all the kernels of a region."""
        with self.function("chunk", [POINTER, POINTER, int64, int64], "internal void") as (
            frame,
            run,
            chunk,
            thread,
        ):
            with self.when(_get(run, Run.CALLS).equals(0)):
                self.call("chunk", [frame, run.offset(_get(run, chunk + Run.SIZE)), self.constant(0), thread])
                self.leave("ret void")
            table, first = self.stack(8 * MOST_BUFFERS), _get(run, Run.FIRST) + chunk * _get(run, Run.STEP)
            end = (first + _get(run, Run.STEP)).intrinsic("smin", _get(run, Run.UNITS))
            with self.loop(0, _get(run, Run.CALLS), carried=[run.offset(Run.SIZE)]) as calls:
                (call,) = calls.carried
                with self.loop(0, _get(call, Call.BUFFERS), carried=[call.offset(Call.SIZE)]) as buffers:
                    (buffer,) = buffers.carried
                    shift = thread * _get(buffer, Buffer.PER_THREAD) + first * _get(buffer, Buffer.PER_UNIT)
                    # A whole word, even where addresses are shorter, since it may be a size.
                    base = _get(frame, _get(buffer, Buffer.SLOT))
                    table.offset(buffers.index).store(base + _get(buffer, Buffer.OFFSET) + shift)
                    buffers.carried = [buffer.offset(Buffer.SIZE)]
                rows = _get(call, Call.ROWS_PER_UNIT)
                with self.timed(frame, call, thread) if self.has_pool else nullcontext():
                    self.call(_pointer(call, Call.FUNCTION), [table, first * rows, end * rows])
                calls.carried = buffers.carried

    def write_help(self) -> None:
        """Emit the work-stealing loop: take this thread's chunks from the front, then others' from the back."""
        with self.function("help", [POINTER, int64], "internal void") as (pool, thread):
            threads = _get(pool, Pool.THREADS)
            with self.loop(0, threads) as turn, self.forever() as (_, leave):
                is_own, word = (
                    turn.index.equals(0),
                    _mailbox(pool, (thread + turn.index).binary(threads, "", "urem")),
                )
                waiting = self.peek(word)
                first, end = waiting & 0xFFFFFFFF, waiting >> 32
                with self.when(first >= end):
                    self.leave(leave)
                with self.when(self.replace(word, waiting, is_own.select(waiting + 1, waiting - (1 << 32)))):
                    job = [_pointer(pool, Pool.FRAME), _pointer(pool, Pool.RUN)]
                    self.call("chunk", [*job, is_own.select(first, end - 1), thread])
                    self.update("add", pool.offset(Pool.FINISHED), 1)

    def write_region(self) -> None:
        """Emit `region`. If another caller has the pool, it runs all chunks itself, with the same result."""
        with self.function("region", [POINTER, POINTER], "internal void") as (frame, run):
            if self.has_pool:
                pool = _pointer(frame, Frame.POOL)
                with self.when(_get(run, Run.THREADS) > 1), self.when(self.replace(pool.offset(Pool.BUSY), 0, 1)):
                    self._share(pool, frame, run)
            with self.loop(0, _get(run, Run.CHUNKS)) as loop:
                self.call("chunk", [frame, run, loop.index, self.constant(0)])

    def _share(self, pool: Value, frame: Value, run: Value) -> None:
        """Fork and join: distribute the chunks, work on them too, and return when all are done."""
        chunks, threads = _get(run, Run.CHUNKS), _get(pool, Pool.THREADS)
        pool.offset(Pool.FRAME).store(frame)
        pool.offset(Pool.RUN).store(run)
        self.publish(pool.offset(Pool.FINISHED), 0)
        with self.loop(0, threads) as loop:
            mailbox = _mailbox(pool, loop.index)
            first, end = (((loop.index + side) * chunks + threads - 1) / threads for side in (0, 1))
            self.publish(mailbox, first | end << 32)
            parked = mailbox.offset(Mailbox.PARKED)
            with self.when(self.peek(parked).differs(0) & (first < end)), self.when(self.replace(parked, 1, 0)):
                self.call(_pointer(pool, Pool.RELEASE), [_pointer(mailbox, Mailbox.LOCK)])
        self.call("help", [pool, self.constant(0)])
        with self.forever(), self.spinning(pool), self.when(self.peek(pool.offset(Pool.FINISHED)).equals(chunks)):
            self.publish(pool.offset(Pool.BUSY), 0)
            self.leave("ret void")

    def write_worker(self) -> None:
        with self.function(ENTRY, [POINTER]) as (mailbox,):
            pool = _pointer(mailbox, Mailbox.POOL)
            self.flush_denormals()
            with self.forever() as (again, _):
                with self.loop(0, YIELDS), self.spinning(pool):
                    waiting = self.peek(mailbox)
                    with self.when((waiting & 0xFFFFFFFF) < waiting >> 32):
                        self.call("help", [pool, _get(mailbox, Mailbox.NUMBER)])
                        self.leave(again)
                self.publish(mailbox.offset(Mailbox.PARKED), 1)
                self.call(
                    _pointer(pool, Pool.ACQUIRE), [_pointer(mailbox, Mailbox.LOCK), self.constant(1, int32)], int32
                )

    def write_interpreter(self) -> None:
        with self.function(ENTRY, [POINTER], "i64") as (frame,):
            mode, counter, spent = self.flush_denormals(), frame.offset(Frame.POSITION), self.stack(8)
            spent.store(self.constant(0))

            def halt(status: Value | int) -> None:
                self.set_mode(mode)
                self.leave(f"ret {self.constant(status)}")

            with self.forever() as (again, _):
                position = counter.load()
                words = _pointer(frame, Frame.PROGRAM).offset(position)

                @contextmanager
                def case(op: Op, length: int) -> Iterator[None]:
                    with self.when(words.load().equals(op)):
                        counter.store(position + length)
                        yield
                        self.leave(again)

                with case(Op.RUN, 0):
                    counter.store(position + _get(words, Run.LENGTH))
                    self.call("region", [frame, words])
                with case(Op.POINT, 4):
                    # A whole word, even where addresses are shorter, since the slot may be a counter.
                    frame.offset(_get(words, 1)).store(_address(frame, words, 2).convert("ptrtoint", int64))
                with case(Op.COPY, 6):
                    operands = [_address(frame, words, 1), _address(frame, words, 3), _get(words, 5)]
                    self.call("llvm.memmove.p0.p0.i64", [*operands, self.constant(False, bool_)])
                with case(Op.JUMP_UNLESS, 4), self.when(~_address(frame, words, 1).load(bool_)):
                    counter.store(_get(words, 3))
                with case(Op.COUNT_DOWN, 3):
                    slot = frame.offset(_get(words, 1))
                    with self.when(slot.load().equals(0)):
                        counter.store(_get(words, 2))
                    slot.store(slot.load() - 1)
                with case(Op.JUMP, 3):
                    counter.store(_get(words, 1))
                    spent.store(spent.load() + _get(words, 2))
                    with self.when(spent.load() > PAUSE_CYCLES):
                        halt(Status.PAUSED)
                with case(Op.YIELD, 2):
                    halt(_get(words, 1))
                counter.store(self.constant(0))
                halt(_get(words, 1))


def driver_sources(target: Target) -> list[str]:
    """Return the IR of the interpreter, from a Frame to a Status, and of a worker, which takes a Mailbox."""
    interpreter, worker = _Writer(target), _Writer(target)
    for code in interpreter, worker:
        code.write_chunk()
        code.write_help()
    interpreter.write_region()
    interpreter.write_interpreter()
    worker.write_worker()
    return [str(interpreter), str(worker)]


def lone_driver_source(target: Target) -> str:
    """Return the IR of a single-threaded interpreter, which needs nothing from the operating system."""
    code = _Writer(target, has_pool=False)
    code.write_chunk()
    code.write_region()
    code.write_interpreter()
    return str(code)
