"""Packed weights that are kept between calls, and writable views of variables."""

import numpy as np

from levada import ops
from levada.core.cell import aligned_empty
from levada.core.conversion import convert
from levada.core.dispatch import using
from levada.core.tensor import Tensor
from levada.core.variable import Variable
from levada.runtime import Function
from tests.support import Watched, assert_close, normal


def test_packed_weights_are_made_again_after_every_kind_of_change_and_only_then():
    x, start = normal((3, 400), (300, 400))
    weights, device, runs = Variable(start), Watched(), []
    forward = Function(lambda x: ops.matmul(x, weights, transpose_b=True))
    double = Function(lambda: [weights.assign(weights * 2)][:0])

    def check(expected, packings):
        for _ in range(2):
            assert_close([forward(convert(x)).numpy()], [x @ expected.T])
        assert len(runs) == packings

    with using(device=device):
        forward(convert(x))
        (executable,) = device.executables
        drive = executable.preparation.drive
        executable.preparation.drive = lambda frame: runs.append(frame) or drive(frame)
        assert [task.nodes[0].primitive.name for task in executable.plan.tasks()] == ["matmul"]
        check(start, 0)
        weights.assign(start + 1)
        check(start + 1, 1)
        for turn in 1, 2:  # The second time, the step already holds the address.
            double()
            check((start + 1) * 2**turn, 1 + turn)
        weights.cell.expose()[...] = start
        check(start, 4)
        view = weights.cell.expose()
        check(start, 6)
        view += 3
        check(start + 3, 8)


def test_calls_of_several_shapes_share_packed_weights():
    weights, device = Variable(*normal((320, 400))), Watched()
    forward = Function(lambda x: ops.matmul(x, weights, transpose_b=True))
    with using(device=device):
        for x in normal((24, 400), (48, 400)):
            assert_close([forward(x).numpy()], [x @ weights.numpy().T])
    first, second = (executable.preparation.results for executable in device.executables)
    assert first == second


def test_an_aligned_value_is_read_where_it_lies_and_never_written():
    (start := aligned_empty((8,), np.dtype("f")))[...] = 1
    variable = Variable(Tensor.of(start))
    total, double = (
        Function(lambda: ops.reduce_sum(variable)),
        Function(lambda: [variable.assign(variable * 2)][:0]),
    )
    assert float(total()) == 8 and np.shares_memory(variable.cell.read(), start)
    double()
    assert float(total()) == 16 and start.tolist() == [1] * 8


def test_a_view_shows_every_update_and_changes_no_tensor():
    variable = Variable(np.zeros(3, "f"))
    before, view = variable.read_value(), variable.cell.expose()
    view += 1
    during = variable.read_value()
    variable.assign_add(np.ones(3, "f"))
    Function(lambda: [variable.assign(variable * 2)][:0])()
    assert [x.tolist() for x in (before.numpy(), during.numpy(), view)] == [[0] * 3, [1] * 3, [4] * 3]
