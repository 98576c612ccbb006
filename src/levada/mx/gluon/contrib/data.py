"""Samplers that MXNet keeps apart from `gluon.data`."""

from collections.abc import Iterator

from levada.mx.gluon.data import Sampler


class IntervalSampler(Sampler):
    """Every `interval`-th position from 0, and with `rollover` then those from 1, and so on."""

    def __init__(self, length: int, interval: int, rollover: bool = True) -> None:
        self._length, self._interval, self._rollover = length, interval, rollover

    def __iter__(self) -> Iterator[int]:
        for start in range(self._interval if self._rollover else 1):
            yield from range(start, self._length, self._interval)

    def __len__(self) -> int:
        return self._length
