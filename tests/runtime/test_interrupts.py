"""Ctrl-C in a long call without a loop. Python sees the signal whenever the driver pauses."""

import itertools

import numpy as np
import pytest

from levada import ops
from levada.backends.cpu import assembler
from levada.backends.cpu.layouts import Status
from levada.compiler import planning, scheduling
from levada.core.conversion import convert
from levada.core.dispatch import using
from levada.core.variable import Variable
from levada.runtime import Function
from tests.support import Watched, normal


def shorten(monkeypatch, cycles=20_000):
    for module in assembler, planning, scheduling:
        monkeypatch.setattr(module, "LONG_CYCLES", cycles)


class Training:
    def __init__(self, threads):
        x, *weights = normal((2048, 32), *[(32, 32)] * 4)
        self.x, self.device = convert(x), Watched(threads=threads)
        self.variables = [Variable(np.int32(0)), *(Variable(weight / 8) for weight in weights)]
        self.function = Function(self._step)
        self.function_result = self.run()

    def _step(self, x):
        counter, *weights = self.variables
        counter.assign(counter + 1)
        for weight in weights:
            x = ops.tanh(x @ weight)
        for weight in weights:
            change = ops.matmul(x, x, transpose_a=True) / 2048
            weight.assign(weight - change)
            x = x @ change
        return x

    def run(self):
        with using(device=self.device):
            return self.function(self.x).numpy()

    def state(self):
        return [variable.numpy().tobytes() for variable in self.variables]

    def is_stopped_at(self, pause):
        (call,), count = self.device.executables, itertools.count()

        def drive(frame):
            status = call.pool.drive(frame)
            if status == Status.PAUSED and next(count) == pause:
                raise KeyboardInterrupt
            return status

        call.drive = drive
        try:
            self.run()
        except KeyboardInterrupt:
            return True
        return False


@pytest.mark.parametrize("threads", [1, 2])
def test_a_long_call_can_be_stopped_and_then_has_assigned_nothing(threads, monkeypatch):
    whole = Training(threads)
    assert not whole.is_stopped_at(0), "a short call never pauses"
    shorten(monkeypatch)
    paused = Training(threads)
    assert paused.function_result.tobytes() == whole.function_result.tobytes()
    before, pauses = paused.state(), 0
    while paused.is_stopped_at(pauses):
        assert paused.state() == before
        pauses += 1
    assert pauses > 3
    assert paused.state() == whole.state() != before


def test_a_short_loop_after_long_work_does_not_pause_in_each_step(monkeypatch):
    shorten(monkeypatch)
    count = Function(lambda x: ops.while_loop(lambda n: n < 5000, lambda n: n + 1, ops.reduce_max(ops.tanh(x))))
    (x,), device, statuses = map(convert, normal(200_000)), Watched(), []
    with using(device=device):
        count(x)
        (call,) = device.executables
        call.drive = lambda frame: statuses.append(call.pool.drive(frame)) or statuses[-1]
        assert 5000 <= float(count(x)) < 5001
    assert len(statuses) < 50
