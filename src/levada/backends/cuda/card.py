"""A GPU through CuPy: its memory, its stream, its kernels and its graphs. No other module imports CuPy."""

from __future__ import annotations

import functools
import importlib
import threading
import weakref
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from levada.core.errors import ResourceExhaustedError
from levada.core.extras import how_to_add

if TYPE_CHECKING:
    from levada.compiler.nests import Nest

INSTALL = how_to_add("cuda")


class Survey(NamedTuple):
    cards: int
    problem: str = ""
    remedy: str = ""


def _cuda() -> Any:
    return importlib.import_module("cupy").cuda


@functools.cache
def survey() -> Survey:
    """Count the usable GPUs. If there are none, say why."""
    try:
        count = _cuda().runtime.getDeviceCount()
        if count:
            from levada.backends.cuda import libraries

            libraries.cublas(), libraries.cudnn()
    except ImportError as error:
        return Survey(0, f"the CUDA back end is not installed ({error}).", INSTALL)
    except RuntimeError as error:
        return Survey(0, f"CUDA says {str(error).strip()!r}.", f"It needs NVIDIA's driver 580 or later. {INSTALL}")
    return Survey(count, "CUDA finds no card.", "Check `nvidia-smi` and CUDA_VISIBLE_DEVICES.")


class Block:
    """An allocation of device memory, which is freed with this object."""

    def __init__(self, size: int) -> None:
        try:
            self._memory = _cuda().alloc(max(size, 1))
        except MemoryError as error:
            raise ResourceExhaustedError(
                f"The GPU is out of memory: {size / 2**20:,.0f} MiB more do not fit.",
                remedy="Take smaller batches.",
            ) from error
        self.address: int = self._memory.ptr
        self.size = size


class Array(Block):
    """A device buffer with the shape and dtype of a host array."""

    def __init__(self, owner: Card, like: np.ndarray) -> None:
        with owner:
            super().__init__(like.nbytes)
        self.owner: Any = owner
        self._shape, self._dtype = like.shape, like.dtype

    def put(self, array: np.ndarray) -> None:
        with self.owner:
            self.owner.upload(self.address, array)

    def get(self) -> np.ndarray:
        with self.owner:
            return self.owner.download(self.address, self._shape, self._dtype)


class Kernel:
    def __init__(self, nest: Nest) -> None:
        from levada.backends.cpu.jit import ENTRY
        from levada.backends.cuda import ptx

        module = _cuda().Module()
        module.load(ptx.compiled(nest))
        self.function = module.get_function(ENTRY)


class Card:
    """One GPU. A `with` block makes it this thread's current device, and locks other threads out."""

    def __init__(self, number: int) -> None:
        self.number, self._lock, self._runtime = number, threading.RLock(), _cuda().runtime
        self.name: str = self._runtime.getDeviceProperties(number)["name"].decode()
        self.bus: str = self._runtime.deviceGetPCIBusId(number)
        self._kernels: weakref.WeakValueDictionary[Nest, Kernel] = weakref.WeakValueDictionary()
        self._sender = ThreadPoolExecutor(1, f"to GPU:{number}")
        self._ahead: deque[dict[int, tuple[np.ndarray, Future[Block]]]] = deque(maxlen=2)
        with self:
            self.stream, self._ahead_stream = (_cuda().Stream(non_blocking=True) for _ in range(2))
            self.failed = Array(self, np.array(False))
            """The flag on the device that a failed check sets."""
            self.failed.put(np.array(False))
            self._arena = Block(0)

    def __enter__(self) -> None:
        self._lock.acquire()
        self._runtime.setDevice(self.number)

    def __exit__(self, *exception: object) -> None:
        self._lock.release()

    def arena(self, size: int) -> int:
        """Return the address of the arena that all calls share, since they take turns. It moves when it grows."""
        if self._arena.size < size:
            self._arena = Block(0)
            self._arena = Block(size)
        return self._arena.address

    def copy(self, target: int, source: int, size: int, stream: Any = None) -> None:
        """Copy to, from or within the device. Host memory is not pinned, so it has been read by the return."""
        if size:
            self._runtime.memcpyAsync(
                target, source, size, self._runtime.memcpyDefault, (stream or self.stream).ptr
            )

    def upload(self, address: int, array: np.ndarray) -> None:
        sent = next((batch[id(array)][1] for batch in tuple(self._ahead) if id(array) in batch), None)
        array = array if sent else np.ascontiguousarray(array)
        self.copy(address, sent.result().address if sent else array.ctypes.data, array.nbytes)

    def download(self, address: int, shape: tuple[int, ...], dtype: np.dtype) -> np.ndarray:
        """Copy an array to the host. This synchronizes the stream."""
        array = np.empty(shape, dtype)
        self.copy(array.ctypes.data, address, array.nbytes)
        self.stream.synchronize()
        return array

    def send_ahead(self, arrays: Sequence[np.ndarray]) -> None:
        """Prefetch the inputs of the call after the next to the device, on another thread and another stream."""

        def send(array: np.ndarray) -> Block:
            self._runtime.setDevice(self.number)
            block, array = Block(array.nbytes), np.ascontiguousarray(array)
            self.copy(block.address, array.ctypes.data, array.nbytes, self._ahead_stream)
            self._ahead_stream.synchronize()
            return block

        self._ahead.append({id(x): (x, self._sender.submit(send, x)) for x in arrays if not x.dtype.hasobject})

    def launcher(self, nest: Nest, rows: int) -> Callable[..., None]:
        """Return a function that launches the kernel on the stream, given its buffers' addresses."""
        from levada.backends.codegen.threads import BLOCK, thread_count

        kernel = self._kernels.get(nest) or self._kernels.setdefault(nest, Kernel(nest))
        threads = thread_count(nest, rows)

        def launch(*buffers: int) -> None:
            arguments = tuple(map(np.int64, (rows, threads, self.failed.address, *buffers)))
            kernel.function((-(-threads // BLOCK),), (BLOCK,), arguments, stream=self.stream)

        return launch

    def capture(self, launches: Sequence[Callable[[], None]]) -> Callable[[], None]:
        """Capture launches as one CUDA graph, and return a function that replays it."""
        self.stream.begin_capture()
        try:
            for launch in launches:
                launch()
        finally:
            graph = self.stream.end_capture()
        return functools.partial(graph.launch, self.stream)


class Ring:
    """An NCCL communicator among the GPUs of several processes. `share` broadcasts the first process's value."""

    def __init__(self, card: Card, rank: int, size: int, share: Callable[[Any], Any]) -> None:
        self._nccl, self._card = importlib.import_module("cupy.cuda.nccl"), card
        self._link = self._nccl.NcclCommunicator(size, share(None if rank else self._nccl.get_unique_id()), rank)
        self._stream = _cuda().Stream(non_blocking=True)

    def start_sum(self, source: int, target: int, count: int, dtype: np.dtype) -> Callable[[], None]:
        """Start an all-reduce beside the card's stream. Return a function that makes the stream wait for it."""
        self._stream.wait_event(self._card.stream.record())
        kind = getattr(self._nccl, f"NCCL_{dtype.name.upper()}")
        self._link.allReduce(source, target, count, kind, self._nccl.NCCL_SUM, self._stream.ptr)
        return functools.partial(self._card.stream.wait_event, self._stream.record())


open_card = functools.cache(Card)
