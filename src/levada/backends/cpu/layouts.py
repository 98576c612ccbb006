"""The driver's ABI: the tables of 64-bit words that it shares with Python. Each enum gives one table's offsets."""

from enum import IntEnum


class Op(IntEnum):
    """The opcode, which is an instruction's first word. An address is two words: a frame slot, and an offset."""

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
    """This and lower values each ask Python to run one foreign op."""
    DONE = 0
    PAUSED = 1
    FAILED = 2
    """This and higher values each say that one guard has failed."""


class Run(IntEnum):
    """The instruction that runs a region. With no calls, each chunk is a nested Run, whose offsets follow."""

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
    """The program counter: where to start, or to resume after a pause."""
    PROGRAM = 1
    POOL = 2
    EVENTS = 3
    """A table of Events, or 0."""
    ZERO = 4
    ARENA = 5
    ARGUMENTS = 6


class Events(IntEnum):
    """A profile's header. Kernel calls follow, each as its address, its thread, and two times of two words each."""

    COUNT = 0
    CAPACITY = 1
    CLOCK = 2
    SIZE = 3


EVENT_SIZE = 6

PAUSE_CYCLES = 10**8
"""About how many cycles loops run before they yield to Python, so that Ctrl-C is seen."""

LINE = 16
"""The padding against false sharing: words that different threads write share no pair of cache lines."""


class Pool(IntEnum):
    """The thread pool's shared state. A Mailbox for each thread follows, the caller's first."""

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
    """This thread's work queue, as a range of chunks: its start in the low half, and its end in the high half."""
    PARKED = 1
    LOCK = 2
    POOL = 3
    NUMBER = 4
    SIZE = LINE
