"""What a compiled call promises about state, errors, threads and signals."""

import gc
import multiprocessing
import subprocess
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

from levada import ops
from levada.core import dtypes
from levada.core.conversion import convert
from levada.core.dispatch import using
from levada.core.errors import InvalidArgumentError, ResourceExhaustedError
from levada.core.variable import Variable
from levada.runtime import Function
from tests.support import Watched, normal


def test_what_a_step_returned_is_never_changed_by_the_next():
    weight = Variable(np.zeros(300, "f"))
    step = Function(lambda: (weight.as_tensor(), weight.assign_add(ops.ones(300)).as_tensor(), weight * 2))
    first, read = step(), weight.as_tensor()[10:]
    step()
    assert [float(x[0]) for x in (*first, read, weight)] == [0, 1, 2, 1, 2]


def test_a_variable_s_own_value_can_be_the_argument_of_its_update():
    weight = Variable(np.arange(4, dtype="f"))
    step = Function(lambda x: weight.assign(x[::-1] + weight))
    step(ops.zeros(4))
    np.testing.assert_array_equal(step(weight.as_tensor()), [3, 3, 3, 3])


def test_an_assignment_between_calls_is_seen_and_variables_can_swap():
    a, b = Variable([1.0, 2.0]), Variable([3.0, 4.0])

    @Function
    def swap():
        old = a.as_tensor()
        a.assign(b)
        b.assign(old)

    swap()
    a.assign([5.0, 6.0])
    swap()
    assert (a.numpy().tolist(), b.numpy().tolist()) == ([1, 2], [5, 6])


def test_a_failed_check_names_its_line_and_assigns_nothing():
    count, table = Variable(0), Variable(np.ones((5, 2), "f"))

    @Function
    def step(x):
        count.assign_add(1)
        table.assign(table * 2)
        return ops.gather(table, ops.cast(ops.exp(x), "int32"))

    with pytest.raises(InvalidArgumentError, match=r"(?s)gather: index 7 is not in \[0, 5\).*return ops.gather"):
        step(convert([0.0, 2.0]))
    assert (int(count), float(table[0, 0])) == (0, 1)
    assert step(convert([0.0, 1.0])).numpy().tolist() == [[2, 2], [2, 2]]


def test_a_check_inside_a_loop_stops_it():
    divide = Function(lambda xs: ops.scan(lambda c, x: (c // x, None), convert(100), xs)[0])
    assert int(divide(convert([2, 5, 3]))) == 3
    with pytest.raises(InvalidArgumentError, match="division by zero"):
        divide(convert([2, 0, 3]))


@pytest.mark.parametrize("side", [2**24, 2**31])
def test_an_allocation_that_cannot_fit_raises(side):
    with pytest.raises(ResourceExhaustedError, match="GiB"):
        Function(lambda x: ops.broadcast_to(x, (side, side)) + 1)(convert(1.0))


def test_threads_share_a_function_and_lose_no_update():
    total, (w,) = Variable(0.0), normal((200, 200))
    pure, stateful = Function(lambda x: ops.tanh(x @ w)), Function(lambda x: total.assign_add(x))

    def work(seed):
        x = np.random.default_rng(seed).standard_normal((200, 200), "f")
        first = pure(x).numpy()
        np.testing.assert_allclose(first, np.tanh(x @ w), atol=1e-4)
        for _ in range(50):
            stateful(convert(1.0))
            np.testing.assert_array_equal(pure(x), first)

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(work, range(4)))
    assert float(total) == 200


@pytest.mark.filterwarnings("ignore:.*multi-threaded.*:DeprecationWarning")
def test_the_pool_works_in_the_child_of_a_fork():
    square, (x,) = Function(lambda x: x @ x), normal((300, 300))
    with using(device=Watched(threads=3)):
        expected = square(x).numpy()
        child = multiprocessing.get_context("fork").Process(
            target=lambda: sys.exit(7 * (square(x) == expected).numpy().all().item())
        )
        child.start()
        child.join(60)
    assert child.exitcode == 7


ENDLESS = """
from levada import ops
from levada.runtime import Function
from levada.core import dtypes
from levada.core.conversion import convert
count = Function(lambda limit: ops.while_loop(lambda x: x < limit, lambda x: x + 1, 0.0))
count(convert(3.0))
import os, signal, threading
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
try:
    count(convert(float("inf")))
except KeyboardInterrupt:
    print("stopped", float(count(convert(5.0))))
"""


def test_ctrl_c_stops_an_endless_native_loop():
    done = subprocess.run([sys.executable, "-c", ENDLESS], capture_output=True, text=True, timeout=120)
    assert (done.stdout, done.returncode) == ("stopped 5.0\n", 0)


def test_a_loop_goes_on_after_it_has_paused_for_python():
    count = Function(lambda limit: ops.while_loop(lambda n: n < limit, lambda n: n + 1, 0))
    assert int(count(convert(3_000_000))) == 3_000_000


def test_dropping_a_function_frees_its_variables_and_code():
    weight = Variable(np.ones(7, "f"))
    step = Function(lambda weight=weight: weight.assign(ops.sin(weight)))
    with using(device=(device := Watched())):
        step()
    references = [weakref.ref(weight), weakref.ref(device.executables.pop())]
    del weight, step
    gc.collect()
    assert [reference() for reference in references] == [None, None]


def test_a_large_result_s_memory_is_used_again_only_when_no_view_of_it_is_left():
    double, x = Function(lambda x: x * 2), ops.ones((123, 457))
    first = double(x)
    address, corner = first.array.ctypes.data, first[:2, :2]
    del first
    second = double(x * 5)
    assert second.array.ctypes.data != address and corner.numpy().tolist() == [[2, 2], [2, 2]]
    del corner
    assert double(x).array.ctypes.data == address


def test_an_image_is_an_argument_of_its_own_element_type():
    assert convert(Image.new("RGB", (3, 2))).type == (dtypes.uint8, (2, 3, 3))
