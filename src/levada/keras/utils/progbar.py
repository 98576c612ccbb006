"""A progress bar for a terminal or a notebook. In a file or a pipe it leaves only its last line."""

import sys
import time
from collections.abc import Iterable
from typing import Any

import numpy as np


class Progbar:
    """Values are shown as their means so far, except those that `stateful_metrics` names."""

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
        self._is_live = verbose == 1 and (sys.stdout.isatty() or "ipykernel" in sys.modules)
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
            line = self._line(finalize)
            start, encoding = "\r" if self._drawn_length else "", sys.stdout.encoding or "utf-8"
            text = line.ljust(self._drawn_length).encode(encoding, "replace").decode(encoding)
            print(start + text, end="\n" if finalize else "", flush=True)
            self._drawn_length, self._drawn_at = len(line), time.monotonic()

    def _line(self, is_last: bool) -> str:
        elapsed = time.monotonic() - self._started
        each = elapsed / max(self._seen, 1)
        pace = f"{each:.0f}s" if each >= 1 else f"{each * 1e3:.0f}ms" if each >= 1e-3 else f"{each * 1e6:.0f}us"
        figures = "".join(f" - {name}: {_figure(total / count)}" for name, (total, count) in self._sums.items())
        if self.target is None:
            return f"{self._seen:7}/Unknown {elapsed:.0f}s {pace}/{self.unit_name}{figures}"
        count = f"{self._seen:{len(str(self.target))}}/{self.target}"
        if self.verbose != 1:
            return f"{count} - {elapsed:.0f}s - {pace}/{self.unit_name}{figures}"
        bar = ("=" * int(self.width * min(self._seen / max(self.target, 1), 1))).ljust(self.width, ".")
        seconds = elapsed if is_last else each * (self.target - self._seen)
        return f"{count} [{bar}] - {'' if is_last else 'ETA: '}{seconds:.0f}s {pace}/{self.unit_name}{figures}"


def _figure(value: float) -> str:
    return f"{value:.4f}" if abs(value) > 1e-3 else f"{value:.4e}"
