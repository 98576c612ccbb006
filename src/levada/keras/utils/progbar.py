"""A progress bar for a terminal or a notebook. In a file or a pipe it leaves only its last line."""

import functools
import os
import sys
import time
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from levada.keras.engine.messages import print_msg

_NARROWEST = 5


class Progbar:
    """A progress bar. Values are shown as their means so far, except those that `stateful_metrics` names."""

    def __init__(
        self,
        target: int | None,
        width: int = 20,
        verbose: int = 1,
        interval: float = 0.1,
        stateful_metrics: Iterable[str] | None = None,
        unit_name: str = "step",
    ) -> None:
        self.target, self.width, self.verbose, self.interval, self.unit_name = (
            target,
            width,
            verbose,
            interval,
            unit_name,
        )
        self.stateful_metrics = set(stateful_metrics or ())
        self._is_live = verbose == 1 and (_is_terminal() or _is_notebook())
        self._sums: dict[str, tuple[float, int]] = {}
        self._seen = self._drawn_length = 0
        self._started = self._drawn_at = time.monotonic()

    def is_due(self) -> bool:
        """Whether an update that is not the last would be drawn."""
        return self._is_live and time.monotonic() - self._drawn_at >= self.interval

    def add(self, n: int, values: Iterable[tuple[str, Any]] | None = None) -> None:
        self.update(self._seen + n, values)

    def update(
        self, current: int, values: Iterable[tuple[str, Any]] | None = None, finalize: bool | None = None
    ) -> None:
        weight, self._seen = max(current - self._seen, 1), current
        for name, value in values or ():
            total, count = (0.0, 0) if name in self.stateful_metrics else self._sums.get(name, (0.0, 0))
            self._sums[name] = total + float(np.mean(np.asarray(value))) * weight, count + weight
        if finalize is None:
            finalize = self.target is not None and current >= self.target
        if self.verbose and (finalize or self.is_due()):
            self._draw(finalize)

    def _draw(self, is_last: bool) -> None:
        """A line that wraps cannot be drawn over, so the bar shrinks, and then all but the last line are cut."""
        line, room = self._line(is_last, self.width), _room() if self._is_live else sys.maxsize
        if len(line) > room:
            line = self._line(is_last, self.width - (len(line) - room))
        line = (line if is_last else line[:room]).ljust(min(self._drawn_length, room))
        encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
        text = "\r" * bool(self._drawn_length) + line.encode(encoding, "replace").decode(encoding)
        print_msg(text, is_last)
        self._drawn_length, self._drawn_at = 0 if is_last else len(line), time.monotonic()

    def _pace(self, each: float) -> str:
        span = f"{each:.0f}s" if each >= 1 else f"{each * 1e3:.0f}ms" if each >= 1e-3 else f"{each * 1e6:.0f}us"
        return f"{span}/{self.unit_name}"

    def _line(self, is_last: bool, width: int) -> str:
        elapsed = time.monotonic() - self._started
        each = elapsed / max(self._seen, 1)
        pace = self._pace(each)
        figures = "".join(f" - {name}: {_figure(total / count)}" for name, (total, count) in self._sums.items())
        if self.target is None:
            return f"{self._seen:7}/Unknown {elapsed:.0f}s {pace}{figures}"
        count = f"{self._seen:{len(str(self.target))}}/{self.target}"
        if self.verbose != 1:
            return f"{count} - {elapsed:.0f}s - {pace}{figures}"
        done = "=" * int(width * min(self._seen / max(self.target, 1), 1))
        bar = f" [{done.ljust(width, '.')}]" if width >= min(self.width, _NARROWEST) else ""
        seconds = elapsed if is_last else each * (self.target - self._seen)
        return f"{count}{bar} - {'' if is_last else 'ETA: '}{seconds:.0f}s {pace}{figures}"


class DownloadBar(Progbar):
    """Counts bytes. As a context, it ends its line however the download ends, and gives its `update`."""

    def __enter__(self) -> Callable[[int], None]:
        return functools.partial(self.update, finalize=False)

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind is None:
            self.target = self._seen
        self.update(self._seen, finalize=True)

    def _pace(self, each: float) -> str:
        return f"{1e-6 / each if each and self._seen else 0:.1f} MB/s"


def _is_terminal() -> bool:
    """Programs put objects in place of the stream that have only `write` and `flush`."""
    return hasattr(sys.stdout, "isatty") and sys.stdout.isatty()


def _is_notebook() -> bool:
    return any(kind.__module__.startswith("ipykernel") for kind in type(sys.stdout).__mro__)


def _room() -> int:
    """How many characters fit on a line. Some terminals wrap as soon as their last column is written."""
    try:
        columns = 0 if _is_notebook() else os.get_terminal_size(sys.stdout.fileno()).columns
    except (AttributeError, OSError, ValueError):
        columns = 0
    return columns - 1 if columns > 1 else sys.maxsize


def _figure(value: float) -> str:
    return f"{value:.4f}" if abs(value) > 1e-3 else f"{value:.4e}"
