"""`mx.mon`: statistics of a symbol's outputs and weights while it trains."""

import logging
import math
import re
from typing import Any

from levada.mx.base import as_list


class Monitor:
    """Every `interval` batches, applies `stat_func` to each array whose name matches `pattern`."""

    def __init__(
        self,
        interval: int,
        stat_func: Any = None,
        pattern: str = ".*",
        sort: bool = False,
        monitor_all: bool = False,
    ) -> None:
        self.stat_func = stat_func or (lambda x: x.norm() / math.sqrt(x.size))
        self.interval, self.re_prog, self.sort, self.monitor_all = interval, re.compile(pattern), sort, monitor_all
        self.activated, self.step = False, 0
        self.queue: list[tuple[int, str, Any]] = []
        self.exes: list[Any] = []

    def stat_helper(self, name: str, array: Any) -> None:
        if self.activated and self.re_prog.match(name):
            self.queue.append((self.step, name, self.stat_func(array)))

    def install(self, exe: Any) -> None:
        exe.set_monitor_callback(self.stat_helper, self.monitor_all)
        self.exes.append(exe)

    def tic(self) -> None:
        """Call it before a batch."""
        if self.step % self.interval == 0:
            self.queue, self.activated = [], True
        self.step += 1

    def toc(self) -> list[tuple[int, str, str]]:
        """Call it after a batch, for the step, the name and the statistics as text of each array."""
        for executor in self.exes:
            for name, x in (executor.arg_dict | executor.aux_dict).items():
                self.stat_helper(name, x)
        found = sorted(self.queue, key=lambda row: row[1]) if self.sort else self.queue
        self.queue, self.activated = [], False
        return [
            (
                step,
                name,
                "".join(f"{x.asscalar() if x.size == 1 else x.asnumpy()!s}\t" for x in as_list(statistics)),
            )
            for step, name, statistics in found
        ]

    def toc_print(self) -> None:
        for row in self.toc():
            logging.info("Batch: %7d %-30s %s", *row)
