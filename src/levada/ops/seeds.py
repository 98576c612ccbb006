"""Where random ops get their keys: generators, and TensorFlow's rules for a global seed and an op's seed."""

import functools
import itertools
import secrets
import sys
import threading
import weakref
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from types import FrameType
from typing import Any, SupportsInt

import numpy as np

from levada.core import dtypes
from levada.core.conversion import convert
from levada.core.dispatch import context, eagerly
from levada.core.shapes import TensorType
from levada.core.tensor import Tensor
from levada.core.variable import Stateful, Variable
from levada.ops.elementwise import cast, right_shift
from levada.ops.shaping import reshape

STEP = 0x9E3779B97F4A7C15
"""What one draw adds to a generator's state."""

LEAP = 0x2545F4914F6CDD1D
"""A number of draws whose multiples lie far from each other, modulo 2**64."""

_INVERSE_STEP = pow(STEP, -1, 2**64)
_KEY = TensorType(dtypes.uint64, ())


def mixed(bits: Any) -> Tensor:
    """SplitMix64's hash."""
    bits = (bits ^ right_shift(bits, 30)) * 0xBF58476D1CE4E5B9
    bits = (bits ^ right_shift(bits, 27)) * 0x94D049BB133111EB
    return bits ^ right_shift(bits, 31)


def key_from(seeds: Any) -> Tensor:
    """The key for a vector of integers: equal seeds give equal draws."""
    seeds = cast(reshape(seeds, [-1]), dtypes.uint64)
    key = convert(STEP, dtypes.uint64)
    for seed in seeds:
        key = mixed((key ^ seed) + STEP)
    return key


@functools.lru_cache(maxsize=1024)
def _state_from(*seeds: int) -> int:
    with eagerly():
        return int(key_from(np.array([seed % 2**64 for seed in seeds], np.uint64)))


def first_state(*seeds: int) -> int:
    """The initial state of a generator with these seeds; with none, one from the system's entropy."""
    return _state_from(*map(int, seeds)) if seeds else secrets.randbits(64)


class NextKey(Stateful):
    def infer(self) -> list[TensorType]:
        return [_KEY]

    def step(self, current: Tensor, inputs: Sequence[Tensor]) -> tuple[Tensor, Sequence[Tensor]]:
        return current + STEP, [mixed(current)]


def stream_offset(number: int) -> int:
    """What to add to a generator's state for the stream of one of many replicas. No two streams meet."""
    return (number << 44) * STEP % 2**64


def draws_between(first: int, state: int) -> int:
    """How many draws take a generator from one state to another."""
    return (state - first) * _INVERSE_STEP % 2**64


class Generator:
    """A stream of keys. `state` is all that must be saved to resume it."""

    def __init__(self, *seeds: int) -> None:
        with eagerly():
            self.state = Variable(np.uint64(first_state(*seeds)), trainable=False, name="random_state")
        self.state.aggregation = "stream"

    def reset(self, *seeds: int) -> None:
        """Start again from these seeds; with none, from the system's entropy."""
        with eagerly():
            self.state.assign(np.uint64(first_state(*seeds)))

    def next_key(self) -> Tensor:
        return NextKey(self.state).rebuild(())[0]


class GeneratorOwner:
    """The base of a front end's wrapper around a generator. Checkpoints save that generator's state."""

    _stream: Generator


class OpState(Variable):
    """The state of one seeded op of a graph. `set_seed` puts it back to `first`."""

    aggregation = "stream"

    def __init__(self, first: int) -> None:
        with eagerly():
            super().__init__(np.uint64(first), trainable=False, name="random_state")
        self.first = first
        _op_states[id(self)] = self


class _Body(threading.local):
    """The function whose ops this thread is tracing, or running in place of a graph."""

    numbers: Iterator[int] | None = None
    call: int | None = None
    visits: Counter[Any]


_global_seed: list[int] = []
_generators: dict[int | None, Generator] = {}
_kernels: dict[Any, Generator] = {}
_op_states: weakref.WeakValueDictionary[int, OpState] = weakref.WeakValueDictionary()
_body = _Body()


def generator(seed: int | None = None) -> Generator:
    """The shared generator, or the one of all callers that give this seed."""
    if seed not in _generators:
        _generators[seed] = Generator(*_global_seed, *([] if seed is None else [seed]))
    return _generators[seed]


def is_shared(state: Variable) -> bool:
    return any(state is stream.state for stream in list(_generators.values()))


def is_seeded() -> bool:
    return bool(_global_seed)


def shared_states() -> list[tuple[int | None, int]]:
    """The seed and the state of each shared generator."""
    return [(seed, int(stream.state)) for seed, stream in _generators.items()]


def set_seed(seed: int | None) -> None:
    """Restart every shared generator and every seeded op, also in graphs that are already built."""
    _global_seed[:] = [] if seed is None else [seed]
    _kernels.clear()
    for own, stream in _generators.items():
        stream.reset(*_global_seed, *([] if own is None else [own]))
    with eagerly():
        for state in list(_op_states.values()):
            state.assign(np.uint64(state.first))


@contextmanager
def function_body(call: int | None = None) -> Iterator[None]:
    """The block is a TensorFlow function: under a global seed, ops without a seed are seeded by their order.

    A `call` says that the block runs eagerly in place of the function's graph, and how many calls came before.
    """
    outer = dict(vars(_body))
    _body.numbers, _body.call, _body.visits = itertools.count(), call, Counter()
    try:
        yield
    finally:
        vars(_body).clear()
        vars(_body).update(outer)


def earlier_calls() -> int:
    """How often the function that runs in place of a graph has been called before; 0 outside of one."""
    return _body.call or 0


def is_in_function_body() -> bool:
    return _body.numbers is not None


def op_seeds(seed: SupportsInt | None) -> tuple[int, ...]:
    """All that decides the draws of the op that is being made. An op with none draws from the shared generator."""
    if seed is not None:
        return (*_global_seed, int(seed))
    return (*_global_seed, next(_body.numbers), 0) if _global_seed and _body.numbers is not None else ()


def op_key(seed: SupportsInt | None, *kernel: Any) -> Tensor:
    """The key for one of TensorFlow's random ops.

    In a graph each seeded op has a stream of its own, so ops with equal seeds draw alike. Eager ops share a stream
    if they have one seed and one `kernel`, which is the kind of op and its element type.
    """
    if context.graph is not None and (key := context.graph.next_key(seed)) is not None:
        return key
    is_eager = context.trace is None and _body.call is None
    if not (seeds := () if is_eager and seed is None else op_seeds(seed)):
        return generator().next_key()
    if context.trace is not None:
        return NextKey(OpState(first_state(*seeds))).rebuild(())[0]
    if _body.call is not None:
        # An op that this call has reached before is in a loop, and goes on to other numbers.
        place = tuple(_callers(sys._getframe()))
        draws = _body.call + _body.visits[place] * LEAP
        _body.visits[place] += 1
        return mixed(convert(np.uint64((first_state(*seeds) + draws * STEP) % 2**64)))
    if (seeds, kernel) not in _kernels:
        _kernels[seeds, kernel] = Generator(*seeds)
    return _kernels[seeds, kernel].next_key()


def _callers(frame: FrameType | None) -> Iterator[tuple[int, int]]:
    while frame is not None:
        yield id(frame.f_code), frame.f_lasti
        frame = frame.f_back


def next_key(seed: int | None = None) -> Tensor:
    """As `op_key`, but without a seed the key is the shared generator's in a function too."""
    if seed is not None:
        return op_key(seed)
    key = None if context.graph is None else context.graph.next_key(None)
    return generator().next_key() if key is None else key
