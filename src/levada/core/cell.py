"""Mutable storage behind immutable tensors."""

import functools
import math
import weakref
from collections.abc import Callable
from typing import Any, Protocol, TypeVar, cast

import numpy as np

from levada.core.locks import state_lock
from levada.core.shapes import Dims

ALIGNMENT = 64
"""A vector that straddles two cache lines costs two loads, and NumPy aligns to 16 bytes only."""


def aligned_empty(shape: Dims, dtype: np.dtype) -> np.ndarray:
    room = np.empty(math.prod(shape) * dtype.itemsize + ALIGNMENT, np.uint8)
    return np.ndarray(shape, dtype, room, -room.ctypes.data % ALIGNMENT)


class Holder(Protocol):
    """Compiled code that keeps a cell's address, or something made from its values, between calls."""

    stale: bool


class DeviceBuffer(Protocol):
    """A cell's values in the memory of another device."""

    owner: object
    address: int

    def put(self, array: np.ndarray) -> None: ...
    def get(self) -> np.ndarray: ...


Method = TypeVar("Method", bound=Callable[..., Any])


def _locked(method: Method) -> Method:
    @functools.wraps(method)
    def locked(cell: "Cell", *arguments: Any) -> Any:
        while True:
            with (lock := cell.lock):
                if lock is cell.lock:  # It may have been replaced during the wait.
                    return method(cell, *arguments)

    return cast(Method, locked)


class Cell:
    """An array that is updated in place, unless a tensor shares it.

    It is copy-on-write: `read` lends the array without a copy. Code that writes in place first calls `pin`, which
    copies it only if some tensor from an earlier read is still alive. While the user holds a writable view from
    `expose`, it is the other way round: the array stays where it is, and reading and replacing copy.

    A device with its own memory works on a buffer from `upload`. Values are transferred only when they are needed.
    """

    __slots__ = """
        __weakref__ _array _buffer _bytes _holders _is_host_stale _is_uploaded _loan _owned _view _watchers lock
    """.split()

    def __init__(self, array: np.ndarray) -> None:
        self.lock = state_lock
        """Held while the cell is read or replaced, and by compiled code for as long as it uses the cell."""
        self._array = array
        self._owned = False
        self._bytes: memoryview | None = None
        """The array's memory, read-only, once it has been lent."""
        self._loan: weakref.ref[np.ndarray] | None = None
        self._view: weakref.ref[np.ndarray] | None = None
        self._holders: list[weakref.ref[Holder]] = []
        self._watchers: list[weakref.ref[Holder]] = []
        self._buffer: DeviceBuffer | None = None
        self._is_uploaded = False
        """Whether the device's buffer has the current values."""
        self._is_host_stale = False
        """Whether only that buffer has them."""

    @staticmethod
    def empty(shape: Dims, dtype: np.dtype) -> "Cell":
        """For values that compiled code is going to write."""
        cell = Cell(aligned_empty(shape, dtype))
        cell._owned = True
        return cell

    @property
    def is_exposed(self) -> bool:
        return _alive(self._view) is not None

    @_locked
    def read(self) -> np.ndarray:
        """The values, which no later update changes."""
        if self._is_host_stale:
            self._download()
        if not self._owned:
            return self._array
        if self._view is not None and self.is_exposed:
            return self._array.copy()
        if self._loan is None or (loan := self._loan()) is None:
            # Views of an array over a memoryview keep that array alive, so one weak reference tracks them.
            self._bytes = self._bytes or self._array.reshape(-1).view(np.uint8).data.toreadonly()
            loan = np.frombuffer(self._bytes, self._array.dtype)
            self._loan = weakref.ref(loan)
            _invalidate(self._holders)
        return loan.reshape(self._array.shape)

    @_locked
    def replace(self, array: np.ndarray) -> None:
        """Hold `array`, which nobody will change."""
        if self.is_exposed and array.shape == self._array.shape:
            self._array[...] = array
        else:
            self._array, self._owned, self._bytes, self._loan, self._view = array, False, None, None, None
        self._is_uploaded = self._is_host_stale = False
        _invalidate(self._holders)
        _invalidate(self._watchers)

    @_locked
    def write(self, key: Any, values: np.ndarray) -> None:
        """`array[key] = values`. It costs a copy of the whole only while a tensor from an earlier read is alive."""
        self._own(writing=True)
        self._array[key] = values

    @_locked
    def expose(self) -> np.ndarray:
        """A writable view, which shows every later update for as long as it lives and the shape stays."""
        if (view := _alive(self._view)) is None:
            self._own(writing=True)
            view = np.frombuffer(self._array.reshape(-1).view(np.uint8).data, self._array.dtype)
            self._view = weakref.ref(view)
        return view.reshape(self._array.shape)

    def pin(self, holder: Holder, writing: bool) -> np.ndarray:
        """The aligned array, for `holder` to use under the cell's lock until it is marked stale."""
        if weakref.ref(holder) not in self._holders:  # Or else it went stale for the sake of another cell.
            self._own(writing)
            _register(self._holders, holder)
        return self._array

    def upload(
        self, holder: Holder, owner: object, make: Callable[[np.ndarray], DeviceBuffer], writing: bool
    ) -> DeviceBuffer:
        """As `pin`, for the device `owner`. An exposed cell is uploaded before each call, and synced after."""
        if self._buffer is None or self._buffer.owner is not owner:
            self._buffer, self._is_uploaded = make(self.read()), False
        if self.is_exposed or not self._is_uploaded:
            self._buffer.put(self.read())
            _invalidate(self._holders)
        if writing and not self._is_host_stale:
            _invalidate(self._holders)
            _invalidate(self._watchers)
        self._is_uploaded, self._is_host_stale = not self.is_exposed, self._is_host_stale or writing
        _register(self._holders, holder)
        return self._buffer

    def sync_view(self) -> None:
        """Download what a device has written, if the user holds a view."""
        if self._is_host_stale and self.is_exposed:
            self._download()

    def _download(self) -> None:
        assert self._buffer is not None
        self.replace(self._buffer.get())
        self._is_uploaded = not self.is_exposed

    def watch(self, watcher: Holder) -> None:
        """Mark `watcher` stale as soon as the values may change. Call it under the cell's lock."""
        _invalidate(self._holders)  # Those that write in place must ask again, which is how watchers hear of them.
        _register(self._watchers, watcher)
        if self.is_exposed:
            watcher.stale = True

    def _own(self, writing: bool) -> None:
        if self._is_host_stale:
            self._download()
        is_shared = not self._owned or (self._loan is not None and self._loan() is not None)
        if is_shared if writing else not (self._owned or _is_aligned(self._array)):
            copy = aligned_empty(self._array.shape, self._array.dtype)
            copy[...] = self._array
            self.replace(copy)
            self._owned = True
        if writing:
            if self._watchers:
                _invalidate(self._watchers)
            if self._is_uploaded:
                self._is_uploaded = False
                _invalidate(self._holders)


def _is_aligned(array: np.ndarray) -> bool:
    return array.flags.c_contiguous and array.ctypes.data % ALIGNMENT == 0


def _alive(reference: weakref.ref[np.ndarray] | None) -> np.ndarray | None:
    return None if reference is None else reference()


def _register(holders: list[weakref.ref[Holder]], holder: Holder) -> None:
    if (reference := weakref.ref(holder)) not in holders:
        if holders:
            holders[:] = [other for other in holders if other() is not None]
        holders.append(reference)


def _invalidate(holders: list[weakref.ref[Holder]]) -> None:
    while holders:
        if (holder := holders.pop()()) is not None:
            holder.stale = True
