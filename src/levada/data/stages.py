"""The algorithms of a pipeline's stages, on plain iterators.

An item may be an exception, in place of one that could not be made. Each stage passes it on at once, and loses
what TensorFlow's loses by it.
"""

from __future__ import annotations

import itertools
from collections import deque
from collections.abc import Callable, Iterable, Iterator, MutableSequence, Sequence
from typing import Any, TypeVar

import numpy as np

from levada.core.errors import InvalidArgumentError, OpError, ShapeError
from levada.core.shapes import Dims
from levada.data.specs import Element

T = TypeVar("T")
_END: Any = object()


def each(function: Callable[[Any], Iterable[Any]], items: Iterator[Any]) -> Iterator[Any]:
    """What `function` makes of each item, or else its error."""
    for item in items:
        try:
            yield from [item] if isinstance(item, Exception) else function(item)
        except OpError as error:
            yield error


def _fill(buffer: MutableSequence[T], items: Iterator[T], size: int) -> Iterator[Any]:
    """Add items until the buffer has `size`, and give the exceptions among them."""
    while len(buffer) < size and (item := next(items, _END)) is not _END:
        if isinstance(item, Exception):
            yield item
        else:
            buffer.append(item)


def sliced(items: Iterator[T], start: int, stop: int | None, step: int) -> Iterator[Any]:
    """As `islice`. An exception is not counted, and makes the count of the items to skip begin again."""
    place = 0
    while place != stop and (item := next(items, _END)) is not _END:
        if isinstance(item, Exception):
            place = 0 if place < start else place
            yield item
            continue
        if place >= start and (place - start) % step == 0:
            yield item
        place += 1


def shuffled(items: Iterator[T], size: int, generator: np.random.Generator) -> Iterator[T]:
    """Each item takes the place of a random one in a buffer of `size`, which comes out."""
    buffer: list[T] = []
    yield from _fill(buffer, items, size)
    places = itertools.chain.from_iterable(generator.integers(size, size=256).tolist() for _ in itertools.count())
    for item in items:
        if not isinstance(item, Exception):
            place = next(places)
            buffer[place], item = item, buffer[place]
        yield item
    yield from map(buffer.__getitem__, generator.permutation(len(buffer)).tolist())


def repeated(start: Callable[[], Iterator[T]], count: int) -> Iterator[T]:
    """A negative count means for ever, or until a pass is empty."""
    for _ in itertools.count() if count < 0 else range(count):
        items = start()
        if (first := next(items, _END)) is _END:
            return
        yield first
        yield from items


def chunks(items: Iterator[T], size: int, drop_remainder: bool) -> Iterator[list[T]]:
    while len(chunk := list(itertools.islice(items, size))) == size:
        yield chunk
    if chunk and not drop_remainder:
        yield chunk


def batches(items: Iterator[Any], size: int, drop_remainder: bool) -> Iterator[Any]:
    """As `chunks`. An exception costs the chunk that was being filled."""
    chunk: list[Any] = []
    for item in items:
        if isinstance(item, Exception):
            chunk = []
            yield item
            continue
        chunk.append(item)
        if len(chunk) == size:
            yield chunk
            chunk = []
    if chunk and not drop_remainder:
        yield chunk


def windows(items: Iterator[T], size: int, shift: int, stride: int, drop_remainder: bool) -> Iterator[Any]:
    span = (size - 1) * stride + 1
    buffer: deque[T] = deque()
    while True:
        kept = len(buffer)
        for error in _fill(buffer, items, span):
            while len(buffer) > kept:
                buffer.pop()
            yield error
        if not buffer or (drop_remainder and len(buffer) < span):
            return
        yield list(itertools.islice(buffer, 0, None, stride))
        yield from _fill(buffer, items, shift)
        for _ in range(min(shift, len(buffer))):
            buffer.popleft()


def interleaved(sources: Iterator[Iterator[T]], cycle_length: int, block_length: int) -> Iterator[T]:
    """Blocks from each open source in turn. One that ends is replaced when its turn comes again."""
    cycle: deque[Iterator[T] | None] = deque([None] * cycle_length)
    while cycle:
        if (source := cycle.popleft() or next(sources, None)) is None:
            continue
        taken = 0
        for item in itertools.islice(source, block_length):
            taken += 1
            yield item
        cycle.append(source if taken == block_length else None)


def grouped(pairs: Iterator[Any], size_of: Callable[[int], int]) -> Iterator[Any]:
    """From pairs of a key and an item, each key with its items, once there are enough; then the rest, by key."""
    groups: dict[int, list[Any]] = {}

    def completed(pair: tuple[int, Any]) -> list[Any]:
        key, item = pair
        groups.setdefault(key, []).append(item)
        return [(key, groups.pop(key))] if len(groups[key]) >= size_of(key) else []

    yield from each(completed, pairs)
    yield from sorted(groups.items(), key=lambda group: group[0])


def chosen(sources: Sequence[Iterator[T]], choices: Iterator[int], stop_on_empty: bool) -> Iterator[T]:
    """The next item of each source that `choices` names."""
    ended = set()
    for choice in choices:
        if not 0 <= choice < len(sources):
            raise InvalidArgumentError(f"Choice {choice} is not one of the {len(sources)} datasets.")
        if (item := next(sources[choice], _END)) is not _END:
            yield item
            continue
        ended.add(choice)
        if stop_on_empty or len(ended) == len(sources):
            return


def rows(element: Element) -> Iterator[Element]:
    """The elements that a batch is made of."""
    lengths = {part.shape[0] for part in element if part is not None}
    if len(lengths) != 1:
        raise ShapeError(f"All parts of a batch must have one number of rows, but they have {sorted(lengths)}.")
    (length,) = lengths

    def rows_of(part: Any) -> list[Any]:
        if isinstance(part, np.ndarray):
            return [part[row, ...] for row in range(length)]
        return [None] * length if part is None else [getattr(row, "array", row) for row in part]

    return map(list, zip(*map(rows_of, element), strict=True))


def padded(arrays: Sequence[np.ndarray], shape: Dims, value: np.ndarray) -> np.ndarray:
    """The arrays as one batch. Each is padded to `shape`, where None stands for the largest size."""
    largest = [max(sizes) for sizes in zip(*(array.shape for array in arrays), strict=True)]
    sizes = [found if size is None else size for size, found in zip(shape, largest, strict=True)]
    if any(found > size for size, found in zip(sizes, largest, strict=True)):
        raise ShapeError(f"Cannot pad to shape {shape}: the elements reach {tuple(largest)}.")
    batch = np.empty((len(arrays), *sizes), value.dtype)
    batch[...] = value
    for row, array in enumerate(arrays):
        corner: Any = (row, *map(slice, array.shape), ...)
        batch[corner] = array
    return batch
