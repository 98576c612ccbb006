"""The thread pool. Its native workers hold no Python state, spin briefly when idle, and then sleep."""

import ctypes
import functools

import numpy as np

from levada.backends.cpu import system
from levada.backends.cpu.driver import driver_sources
from levada.backends.cpu.jit import Jit
from levada.backends.cpu.layouts import Mailbox, Pool
from levada.backends.cpu.target import Target
from levada.core.cell import aligned_empty
from levada.core.forking import at_fork

# CPython's threads and locks are portable, and work without the GIL.
_python = ctypes.pythonapi
_new_lock = ctypes.PYFUNCTYPE(ctypes.c_void_p)(("PyThread_allocate_lock", _python))
_acquire = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_int)(("PyThread_acquire_lock", _python))
_start = ctypes.PYFUNCTYPE(ctypes.c_ulong, ctypes.c_void_p, ctypes.c_void_p)(("PyThread_start_new_thread", _python))


class ThreadPool:
    """The driver, and the table through which it hands chunks to `threads - 1` workers."""

    def __init__(self, target: Target, threads: int) -> None:
        self._driver, self._worker = Jit(target).load(driver_sources(target))
        self.drive = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p)(self._driver.address)
        self.threads = threads
        self._table = aligned_empty((Pool.SIZE + threads * Mailbox.SIZE,), np.dtype(np.int64))
        self.address = self._table.ctypes.data
        self._reset()
        at_fork(after_in_child=self._reset)
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(self))  # Workers use its code and table until the process ends.

    def _reset(self) -> None:
        """Reset to having no workers, as at the start and in the child of a fork."""
        self._table[:] = 0
        self._table[Pool.THREADS] = self.threads
        self._table[Pool.ACQUIRE] = system.address(_python.PyThread_acquire_lock)
        self._table[Pool.RELEASE] = system.address(_python.PyThread_release_lock)
        self._table[Pool.YIELD] = system.YIELD
        self._table[Pool.CLOCK] = system.READ_CLOCK
        self.unstarted = list(range(1, self.threads))

    def start(self) -> None:
        """Start the workers. If the system refuses a thread, the others steal its chunks."""
        numbers, self.unstarted = self.unstarted, []
        for number in numbers:
            mailbox, lock = self._table[Pool.SIZE + number * Mailbox.SIZE :], _new_lock()
            _acquire(lock, 1)
            mailbox[[Mailbox.LOCK, Mailbox.POOL, Mailbox.NUMBER]] = lock, self.address, number
            _start(self._worker.address, mailbox.ctypes.data)


@functools.cache
def thread_pool(target: Target, threads: int, device: int) -> ThreadPool:
    """Return a logical device's pool. Each device has its own."""
    return ThreadPool(target, threads)
