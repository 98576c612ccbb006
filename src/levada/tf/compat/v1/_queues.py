"""Queues, which carry elements from one run of a session to another."""

from __future__ import annotations

import collections
import functools
import threading
from collections.abc import Callable, Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np

from levada import ops
from levada.core import dtypes, nest, shapes
from levada.core.conversion import convert
from levada.core.dtypes import as_dtype
from levada.core.errors import InvalidArgumentError, ShapeError
from levada.core.shapes import TensorType
from levada.data.sparse import filling
from levada.data.specs import Element, TensorSpec
from levada.tf.compat.v1._resources import Resource
from levada.tf.compat.v1._shapes import TensorShape
from levada.tf.errors import CancelledError, FailedPreconditionError, OutOfRangeError

PATIENCE = 2.0
"""The seconds for which a dequeue waits for its queue's runners to be started."""


class Buffer:
    """A session's elements of one queue. With a `generator`, they leave in random order."""

    def __init__(self, queue: Any, generator: np.random.Generator | None) -> None:
        self._queue, self._generator = queue, generator
        self._capacity = queue.capacity if queue.capacity >= 0 else float("inf")
        self.items: Any = collections.deque() if generator is None else []
        self._changed = threading.Condition()
        self._is_cancelled = self.is_closed = self.is_fed = False
        self._putting = 0

    def put(self, elements: Sequence[Element]) -> None:
        with self._changed:
            if self.is_closed:
                raise CancelledError(f"The queue '{self._queue.name}' is closed.")
            self.is_fed, self._putting = True, self._putting + 1
            try:
                for element in elements:
                    while len(self.items) >= self._capacity and not self._is_cancelled:
                        self._changed.notify_all()
                        self._changed.wait()
                    if self._is_cancelled:
                        raise CancelledError(f"An enqueue to '{self._queue.name}' was cancelled.")
                    self.items.append(element)
            finally:
                self._putting -= 1
                self._changed.notify_all()

    def take(self, count: int, or_fewer: bool = False) -> list[Element]:
        taken: list[Element] = []
        with self._changed:
            while True:
                spare = len(self.items) - (0 if self.is_closed else self._queue.min_after_dequeue)
                taken += [self._pop() for _ in range(min(spare, count - len(taken)))]
                if spare > 0:
                    self._changed.notify_all()
                is_over = self.is_closed and not self._putting
                if len(taken) == count or (is_over and or_fewer and taken):
                    return taken
                if is_over:
                    self.items.extend(taken)
                    raise OutOfRangeError(
                        f"The queue '{self._queue.name}' is closed and has insufficient elements "
                        f"(requested {count}, current size {len(taken)})."
                    )
                self._wait()

    def expect_input(self) -> None:
        self.is_fed = True

    def size(self) -> int:
        return len(self.items)

    def has_closed(self) -> bool:
        return self.is_closed

    def _pop(self) -> Element:
        if self._generator is None:
            return self.items.popleft()
        at = int(self._generator.random() * len(self.items))
        self.items[at], self.items[-1] = self.items[-1], self.items[at]
        return self.items.pop()

    def _wait(self) -> None:
        if self.is_fed or not self._queue.has_runner:
            self._changed.wait()
        elif not self._changed.wait_for(lambda: self.is_fed or self.is_closed, PATIENCE):
            raise FailedPreconditionError(
                f"The queue '{self._queue.name}' is empty, and the runner that fills it has not been started.",
                remedy="Call `tf.train.start_queue_runners` on this session first.",
            )

    def close(self, cancel: bool = True) -> None:
        with self._changed:
            self.is_closed, self._is_cancelled = True, self._is_cancelled or bool(cancel)
            self._changed.notify_all()


def _listed_shapes(given: Any, count: int) -> list[TensorShape]:
    if given is None:
        return [TensorShape(None)] * count
    is_one = not nest.is_nested(given) or all(x is None or isinstance(x, int) for x in given)
    if len(listed := [given] if is_one else given) != count:
        raise ValueError(f"A queue needs one shape for each of its {count} dtypes, but has {given}.")
    return list(map(TensorShape, listed))


class QueueBase(Resource):
    min_after_dequeue = 0
    has_runner = False

    def __init__(
        self,
        capacity: int,
        dtypes: Any,
        shapes: Any = None,
        names: Any = None,
        shared_name: str | None = None,
        name: str = "fifo_queue",
    ) -> None:
        super().__init__(name, lambda: Buffer(self, self._generator()), shared_name)
        self.capacity, self.dtypes = capacity, list(map(as_dtype, nest.flatten(dtypes)))
        self.shapes, self.names = _listed_shapes(shapes, len(self.dtypes)), names and nest.flatten(names)
        if self.names and len(self.names) != len(self.dtypes):
            raise ValueError(f"A queue needs one name for each of its {len(self.dtypes)} dtypes, but has {names}.")
        self._specs = list(map(TensorSpec, self.shapes, self.dtypes))

    def _portable(self) -> Callable[[], Buffer]:
        """Another task may be the one that fills it."""
        settings = {name: getattr(self, name) for name in ("name", "capacity", "min_after_dequeue")}
        return functools.partial(Buffer, SimpleNamespace(**settings, has_runner=False), self._generator())

    def _generator(self) -> np.random.Generator | None:
        return None

    def _join(self, spec: TensorSpec, arrays: Sequence[np.ndarray]) -> np.ndarray:
        return spec.stack(arrays)

    def _enqueue(self, kind: str, vals: Any, name: str | None, is_many: bool) -> Any:
        if isinstance(vals, dict) != bool(self.names) or (self.names and set(vals) != set(self.names)):
            raise ValueError(f"A queue with the names {self.names} cannot take {vals!r}.")
        values = [vals[key] for key in self.names] if self.names else vals if nest.is_nested(vals) else [vals]

        def check(sizes: Sequence[Any]) -> None:
            for spec, shape in zip(self._specs, sizes, strict=True):
                if not shapes.compatible(spec.type.shape, shape and shape[is_many:]) or (is_many and shape == ()):
                    raise ShapeError(f"The queue '{self.name}' holds {spec.type}, and cannot take shape {shape}.")

        def enqueue(buffer: Buffer, *arrays: np.ndarray) -> None:
            check([x.shape for x in arrays])
            if is_many and len({len(x) for x in arrays}) > 1:
                raise InvalidArgumentError(f"enqueue_many takes parts of one length, not {list(map(len, arrays))}.")
            own = [x.copy() for x in arrays]
            buffer.put([[x[row, ...] for x in own] for row in range(len(own[0]))] if is_many else [own])

        # As in TensorFlow, values beyond the queue's number of parts are left out.
        tensors = self.graph.apply("constant", lambda xs: list(map(convert, xs, self.dtypes)), [values])
        check([x.type.shape for x in tensors])
        return self._call(kind, enqueue, tensors, name=name)

    def enqueue(self, vals: Any, name: str | None = None) -> Any:
        return self._enqueue("QueueEnqueueV2", vals, name, is_many=False)

    def enqueue_many(self, vals: Any, name: str | None = None) -> Any:
        return self._enqueue("QueueEnqueueManyV2", vals, name, is_many=True)

    def _packed(self, parts: list[Any]) -> Any:
        return dict(zip(self.names, parts, strict=True)) if self.names else parts[0] if len(parts) == 1 else parts

    def dequeue(self, name: str | None = None) -> Any:
        types = [spec.type for spec in self._specs]
        return self._packed(self._call("QueueDequeueV2", lambda x: tuple(x.take(1)[0]), (), types, name))

    def _dequeue_batch(self, kind: str, n: Any, name: str | None, or_fewer: bool) -> Any:
        def dequeue(buffer: Buffer, count: np.ndarray) -> tuple[np.ndarray, ...]:
            columns = zip(*buffer.take(int(count), or_fewer), strict=True)
            return tuple(map(self._join, self._specs, columns))

        size = None if or_fewer else ops.integer(n)
        return self._packed(self._call(kind, dequeue, [n], [x.batched(size).types()[0] for x in self._specs], name))

    def dequeue_many(self, n: Any, name: str | None = None) -> Any:
        return self._dequeue_batch("QueueDequeueManyV2", n, name, or_fewer=False)

    def dequeue_up_to(self, n: Any, name: str | None = None) -> Any:
        return self._dequeue_batch("QueueDequeueUpToV2", n, name, or_fewer=True)

    def close(self, cancel_pending_enqueues: bool = False, name: str | None = None) -> Any:
        return self._call("QueueCloseV2", lambda buffer: buffer.close(cancel_pending_enqueues), name=name)

    def _scalar(self, kind: str, question: Callable[[Buffer], Any], dtype: Any, name: str | None) -> Any:
        return self._call(kind, question, (), [TensorType(dtype, ())], name)[0]

    def is_closed(self, name: str | None = None) -> Any:
        return self._scalar("QueueIsClosedV2", lambda buffer: buffer.has_closed(), dtypes.bool_, name)

    def size(self, name: str | None = None) -> Any:
        return self._scalar("QueueSizeV2", lambda buffer: buffer.size(), dtypes.int32, name)


class FIFOQueue(QueueBase):
    pass


class PaddingFIFOQueue(QueueBase):
    """A batch is padded to the longest of its elements."""

    def _join(self, spec: TensorSpec, arrays: Sequence[np.ndarray]) -> np.ndarray:
        longest = np.max([x.shape for x in arrays], axis=0).astype(int)
        batch = np.full((len(arrays), *longest), filling(spec.dtype).numpy(), spec.dtype.numpy)
        for row, x in enumerate(arrays):
            batch[row, ...][tuple(slice(size) for size in x.shape)] = x
        return batch


class RandomShuffleQueue(QueueBase):
    def __init__(
        self,
        capacity: int,
        min_after_dequeue: int,
        dtypes: Any,
        shapes: Any = None,
        names: Any = None,
        seed: int | None = None,
        shared_name: str | None = None,
        name: str = "random_shuffle_queue",
    ) -> None:
        if 0 <= capacity <= min_after_dequeue:
            raise ValueError(f"capacity, {capacity}, must be more than min_after_dequeue, {min_after_dequeue}.")
        super().__init__(capacity, dtypes, shapes, names, shared_name, name)
        self.min_after_dequeue = min_after_dequeue
        self._seeds = [x % 2**64 for x in (self.graph.seed, seed) if x is not None] or None

    def _generator(self) -> np.random.Generator:
        return np.random.default_rng(self._seeds)
