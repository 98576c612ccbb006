"""Fusion, scheduling and the memory plan."""

import itertools

import numpy as np
from hypothesis import given, settings, strategies as st

from levada import ops
from levada.compiler import indexes
from levada.compiler.indexes import Axis
from levada.compiler.memory import Lifetime, allocate
from levada.core.variable import Variable
from tests.support import Watched, compiled, normal, plan_of


def test_an_elementwise_chain_and_its_sum_are_one_kernel():
    plan = plan_of(lambda x, b: ops.reduce_sum(ops.tanh(x * 2 + b) * x, 1), *normal((7, 33), 33))
    assert (len(list(plan.tasks())), plan.arena_size) == (1, 0)


def test_results_that_share_an_input_are_one_kernel():
    assert len(list(plan_of(lambda x: (ops.exp(x), ops.exp(x) + 1, x * x), *normal((7, 33))).tasks())) == 1


def test_layers_chain_through_scratch_memory():
    def layers(x, w):
        for _ in range(4):
            x = ops.relu(x @ w)
        return x

    x, w = normal((4096, 64), (64, 64))
    plan = plan_of(layers, x, w)
    assert [region.threads for region in plan.regions] == [2]
    assert plan.arena_size < x.nbytes


def test_attention_scores_never_exist_whole():
    q, k, v = normal(*[(16, 256, 16)] * 3)
    plan = plan_of(lambda q, k, v: ops.softmax(ops.matmul(q, k, transpose_b=True)) @ v, q, k, v)
    assert plan.arena_size < 16 * 256 * 256 * 4 / 2


def test_small_independent_branches_run_side_by_side():
    plan = plan_of(lambda *xs: [ops.tanh(x) for x in xs], *normal(*range(5000, 5008)))
    assert [len(wave) for wave in plan.waves] == [8]


def test_one_row_times_a_large_matrix_is_shared_by_columns():
    assert [region.threads for region in plan_of(ops.matmul, *normal((1, 700), (700, 1001))).regions] == [2]


def test_a_variable_is_updated_in_place_unless_its_old_value_is_still_needed():
    start = np.arange(9, dtype="f").reshape(3, 3)
    for update, moves in (lambda x: x * 2, 0), (lambda x: x + ops.transpose(x), 1):
        variable, device = Variable(start), Watched()
        compiled(lambda: variable.assign(update(variable)) is None, device=device)  # noqa: B023
        np.testing.assert_array_equal(variable.numpy(), update(start))
        assert len(device.executables[0].plan.moves) == moves


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 4), st.integers(1, 500)), max_size=20))
def test_buffers_that_are_alive_together_never_overlap(requests):
    lifetimes = {n: Lifetime(first, first + length, size) for n, (first, length, size) in enumerate(requests)}
    offsets, total = allocate(lifetimes)
    assert all(offsets[n] % 64 == 0 and offsets[n] + life.size <= total for n, life in lifetimes.items())
    for (i, a), (j, b) in itertools.combinations(lifetimes.items(), 2):
        apart_in_time = a.last < b.first or b.last < a.first
        assert apart_in_time or offsets[i] + a.size <= offsets[j] or offsets[j] + b.size <= offsets[i]


def test_memory_is_used_again():
    assert allocate({n: Lifetime(n, n + 1, 640) for n in range(10)})[1] == 2 * 640


def evaluate(index, counters):
    def atom(a):
        return counters[a.number] if isinstance(a, Axis) else evaluate(a.dividend, counters) // a.divisor

    return index.constant + sum(atom(a) * factor for a, factor in index.terms)


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(
    st.lists(st.integers(1, 5), min_size=1, max_size=4).flatmap(lambda s: st.tuples(st.just(s), st.permutations(s)))
)
def test_reshaped_coordinates_name_the_same_element(shapes):
    shape, other = shapes
    moved = indexes.reshape(tuple(indexes.of(Axis(n, size)) for n, size in enumerate(shape)), shape, other)
    for position, counters in enumerate(np.ndindex(*shape)):
        assert tuple(evaluate(index, counters) for index in moved) == np.unravel_index(position, other)


def test_threads_share_heavy_weights_by_columns_and_pack_them_as_they_go():
    x, w = normal((50, 600), (600, 512))
    plan = plan_of(ops.matmul, x, w)
    (region,) = plan.regions
    assert region.threads == 2 and len(region.tasks) == 2
    assert plan.arena_size <= w.nbytes
    assert np.array_equal(*(compiled(ops.matmul, x, w, device=Watched(threads=n)) for n in (1, 3)))


def test_a_short_window_along_the_last_axis_is_summed_a_vector_of_positions_at_a_time():
    plan = plan_of(lambda x: ops.reduce_sum(ops.patches(x, 5, 1, "same"), 2), *normal((6, 96, 1)))
    (nest,) = (task.kernel for task in plan.tasks())
    assert nest.extents[nest.vector] == 96


def test_a_depthwise_convolution_reads_stored_activations_and_filters():
    def block(x, bias, filters):
        return ops.conv(ops.relu(x + bias), ops.transpose(filters, [2, 3, 1, 0]), padding="same")

    *earlier, taps = plan_of(block, *normal((1, 9, 9, 32), 32, (32, 1, 3, 3))).tasks()
    assert len(earlier) == 2 and {node.primitive.name for node in taps.nodes} == {"reduce_sum", "multiply"}


def test_large_weights_that_are_only_read_are_packed_once_and_streamed():
    (x, start), device = normal((100, 2300), (2300, 150)), Watched()
    weights = Variable(start)
    np.testing.assert_allclose(compiled(lambda x: x @ weights, x, device=device)[0], x @ start, atol=1e-3)
    (executable,) = device.executables
    assert executable.preparation and [task.kernel.streamed for task in executable.plan.tasks()] == [True]


def test_one_product_s_stored_operand_does_not_spoil_the_view_of_another():
    def products(a, b, x):
        turned = ops.transpose(ops.tanh(x))
        return a @ ops.transpose(turned[:4]), b @ turned

    plan_of(products, *normal((9, 17), (9, 17), (17, 17)))


def test_a_gathered_scalar_is_spread_along_a_padded_axis():
    def padded(table, index):
        rows = ops.broadcast_to(ops.gather(table, index)[:, None], (3, 20))
        return ops.reshape(ops.pad(ops.flatten(rows), [(0, 40)]), (5, 20)) + ops.iota(20, "float32")

    plan_of(padded, *normal(50), np.array([4, 0, 9], np.int32))
