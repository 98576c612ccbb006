"""Branches and loops that use variables, random numbers and the host."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from levada import ops
from levada.core.conversion import convert
from levada.core.errors import DTypeError, ShapeError
from levada.core.tape import Tape
from levada.core.variable import Variable
from levada.runtime import Function
from levada.runtime.function import EagerFallbackWarning

pytestmark = pytest.mark.filterwarnings("error::levada.runtime.function.EagerFallbackWarning")


@pytest.fixture(params=["eager", "compiled"])
def run(request):
    return Function if request.param == "compiled" else lambda function: function


def test_only_the_chosen_branch_has_effects(run):
    count, seen = Variable(0), []

    def note(x):
        count.assign_add(1)
        ops.host_call(lambda x: seen.append(float(x)), [x], [])
        return x

    step = run(lambda x: ops.cond(x > 0, lambda: note(x), lambda: -x))
    assert [float(step(convert(x))) for x in (2.0, -3.0, 4.0)] == [2, 3, 4]
    assert (int(count), seen) == (2, [2, 4])


def test_the_other_branch_s_checks_do_not_fire(run):
    safe = run(lambda x, y: ops.cond(y > 0, lambda: x // y, lambda: x))
    assert [int(safe(convert(7), convert(y))) for y in (0, 2)] == [7, 3]


def test_a_loop_reads_what_its_earlier_steps_assigned(run):
    total = Variable(1)

    def step(i):
        ops.cond(ops.equal(i % 2, 0), lambda: total.assign(total * 3) + 0, lambda: total.assign_add(i) + 0)
        return i + 1

    assert int(run(lambda limit: ops.while_loop(lambda _: total < limit, step, 0))(convert(20))) == 5
    assert int(total) == ((1 * 3 + 1) * 3 + 3) * 3


def test_a_loop_s_gradient_reaches_variables_and_repeats_no_effect(run):
    w, steps, seen = Variable(2.0), Variable(0), []

    def step(product, x):
        steps.assign_add(1)
        ops.host_call(lambda x: seen.append(float(x)), [x], [])
        return product * w * x, None

    def gradient(xs):
        with Tape() as tape:
            product, _ = ops.scan(step, 1.0, xs)
        return tape.gradients([(product, convert(1.0))], [w])[0]

    assert float(run(gradient)(convert([1.0, 2.0, 3.0]))) == 3 * 2**2 * 6
    assert (int(steps), seen) == (3, [1, 2, 3])


def test_each_step_draws_anew_and_the_gradient_sees_the_same_draws(run):
    def step(_, x):
        return None, x * ops.random.uniform(ops.random.next_key(), ())

    def scaled(xs):
        with Tape() as tape:
            tape.watch(xs)
            ys = ops.scan(step, None, xs)[1]
        return ys, tape.gradients([(ys, ops.ones_like(ys))], [xs])[0]

    ys, gradient = run(scaled)(ops.ones([5]))
    assert len(set(ys.numpy())) == 5
    assert_array_equal(gradient, ys)


def test_nested_loops_have_gradients(run):
    def gradient(x, count):
        def power(y, _):
            return ops.while_loop(lambda s: s[0] < count, lambda s: (s[0] + 1, s[1] * x), (0, y))[1], None

        with Tape() as tape:
            tape.watch(x)
            y = ops.scan(power, 1.0, ops.iota(2))[0]
        return tape.gradients([(y, convert(1.0))], [x])[0]

    assert_allclose(run(gradient)(convert(1.5), convert(3)), 6 * 1.5**5, rtol=1e-6)


@pytest.mark.parametrize(
    ("function", "kind", "phrase"),
    [
        (lambda x: ops.cond(x > 0, lambda: x, lambda: (x, x)), ShapeError, "same structure"),
        (lambda x: ops.cond(x > 0, lambda: x, lambda: 1), DTypeError, "float32"),
        (lambda x: ops.while_loop(lambda y: x > 0, lambda y: ops.stack([y, y]), x), ShapeError, "enters the loop"),
        (lambda x: ops.while_loop(lambda y: x > 0, lambda y: (y, y), x), ShapeError, "gives 2"),
    ],
)
def test_a_graph_refuses_parts_that_do_not_agree(function, kind, phrase):
    with pytest.raises(kind, match=phrase):
        Function(function)(convert(1.0))


def test_a_long_python_loop_over_a_tensor_runs_eagerly_rather_than_unrolled():
    total = Function(lambda x: sum(x))
    assert int(total(ops.iota(4))) == 6
    with pytest.warns(EagerFallbackWarning, match="1000 copies"):
        assert int(total(ops.iota(1000))) == np.arange(1000).sum()
