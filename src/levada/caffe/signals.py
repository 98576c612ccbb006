"""Ctrl-C and its kin, during training."""

import signal
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any


@contextmanager
def requesting(effects: Mapping[int, str], requests: set[str]) -> Iterator[None]:
    """Signals become requests, which wait for the end of the step. A second one to stop does not wait."""

    def request(number: int, frame: Any) -> None:
        if effects[number] == "stop" and "stop" in requests:
            raise KeyboardInterrupt
        requests.add(effects[number])

    numbers: Sequence[int] = list(effects) if threading.current_thread() is threading.main_thread() else []
    before = {number: signal.signal(number, request) for number in numbers}
    try:
        yield
    finally:
        requests.clear()
        for number, handler in before.items():
            signal.signal(number, handler)
