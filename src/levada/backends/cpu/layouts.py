"""The tables that Python and the native driver share. Each is an array of 64-bit words; these are positions."""

from enum import IntEnum


class Op(IntEnum):
    """The first word of an instruction. An address is two words: a slot of the frame, and an offset from it."""

    HALT = 0
    """status"""
    RUN = 1
    """The fields of Run, and then each of its calls."""
    POINT = 2
    """slot, address: the slot takes the address."""
    COPY = 3
    """target address, source address, bytes"""
    JUMP_UNLESS = 4
    """address of a boolean, position"""
    JUMP = 5
    """position, cycles: the work since the last jump, which counts towards a pause."""
    COUNT_DOWN = 6
    """slot, position: jump if the slot is 0, and take 1 from it."""
    YIELD = 7
    """status: as HALT, but the next call goes on from here."""


class Status(IntEnum):
    FOREIGN = -1
    """And down: one for each op that Python is to carry out."""
    DONE = 0
    PAUSED = 1
    FAILED = 2
    """And up: one for each guard."""


class Run(IntEnum):
    """With no calls, each chunk is a whole Run of its own, and the distances to those follow."""

    LENGTH = 1
    CALLS = 2
    UNITS = 3
    STEP = 4
    CHUNKS = 5
    THREADS = 6
    FIRST = 7
    """The unit at which the first chunk starts."""
    SIZE = 8


class Call(IntEnum):
    """One kernel of a region. Its buffers follow it."""

    FUNCTION = 0
    ROWS_PER_UNIT = 1
    BUFFERS = 2
    SIZE = 3


class Buffer(IntEnum):
    """An address, and how it moves with the thread and with the chunk's first unit, which scratch memory does."""

    SLOT = 0
    OFFSET = 1
    PER_THREAD = 2
    PER_UNIT = 3
    SIZE = 4


class Frame(IntEnum):
    """The state of one running call."""

    POSITION = 0
    """Where to start, or to go on after a pause."""
    PROGRAM = 1
    POOL = 2
    EVENTS = 3
    """A table of Events, or 0."""
    ZERO = 4
    ARENA = 5
    ARGUMENTS = 6


class Events(IntEnum):
    """Kernel calls follow, each as its address, its thread, and two times of two words each."""

    COUNT = 0
    CAPACITY = 1
    CLOCK = 2
    SIZE = 3


EVENT_SIZE = 6

PAUSE_CYCLES = 10**8
"""About how long loops run before Python gets a turn, to see Ctrl-C."""

LINE = 16
"""Words that different threads write lie this far apart, so that they share no pair of cache lines."""


class Pool(IntEnum):
    """A Mailbox for each thread follows, the caller's first."""

    THREADS = 0
    ACQUIRE = 1
    RELEASE = 2
    YIELD = 3
    CLOCK = 4
    BUSY = LINE
    FRAME = 2 * LINE
    RUN = 2 * LINE + 1
    FINISHED = 3 * LINE
    SIZE = 4 * LINE


class Mailbox(IntEnum):
    CHUNKS = 0
    """The chunks that wait for this thread: the first in the low half, and the end in the high half."""
    PARKED = 1
    LOCK = 2
    POOL = 3
    NUMBER = 4
    SIZE = LINE
