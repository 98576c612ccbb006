import faulthandler
import multiprocessing
import signal
import sys
from unittest import mock

import numpy as np
import pytest

from levada import ops
from levada.backends.codegen import loops
from tests.compiler import (
    exact_graphs,
    exported_graphs,
    free_graphs,
    large_graphs,
    random_graphs,
    stateful_graphs,
    view_graphs,
)
from tests.support import VECTORS, compiled, normal, reference

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="the fences are made with Linux's mprotect")


@pytest.mark.parametrize("seed", range(80))
def test_a_smooth_graph_and_its_gradients_compile_to_the_reference_s_results(seed):
    random_graphs.check(seed)


@pytest.mark.parametrize("seed", range(30))
def test_a_plan_for_free_sizes_gives_the_reference_s_results_and_a_fixed_plan_s_bits(seed):
    free_graphs.check(seed)


@pytest.mark.parametrize("seed", range(120))
def test_an_exact_graph_compiles_to_the_reference_s_results(seed):
    exact_graphs.check(seed)


@pytest.mark.parametrize("seed", range(24))
def test_a_graph_that_assigns_variables_has_the_gradients_of_an_eager_run(seed):
    stateful_graphs.check(seed)


@pytest.mark.parametrize("seed", range(12))
def test_a_chain_of_views_compiles_to_the_reference_s_result(seed):
    view_graphs.check(seed)


@pytest.mark.parametrize("seed", range(1, 7))
def test_a_long_sum_keeps_its_digits(seed):
    large_graphs.check(seed)


@pytest.mark.parametrize("seed", range(24))
def test_a_graph_gives_the_same_results_once_it_is_saved_or_exported(seed):
    exported_graphs.check(seed)


def with_guard_pages(work):
    """The exit code of a child that does the work, given the class of the device."""
    from tests.compiler.guard_pages import GuardPages

    (child := multiprocessing.get_context("fork").Process(target=work, args=[GuardPages])).start()
    child.join()
    return child.exitcode


@on_linux
@pytest.mark.parametrize("family", [exact_graphs, random_graphs, free_graphs])
def test_generated_code_stays_inside_its_buffers(family):
    assert with_guard_pages(lambda device: [family.check(seed, device) for seed in range(1000, 1012)]) == 0


@on_linux
@pytest.mark.parametrize(("threads", "shift"), [(1, -1), (2, 1)])
def test_the_fences_catch_a_read_that_is_off_by_one(threads, shift, tmp_path, monkeypatch):
    def work(device):
        faulthandler.disable()
        first = loops.NestWriter._first
        with mock.patch.object(loops.NestWriter, "_first", lambda *arguments: first(*arguments) + shift):
            compiled(lambda x: -x, np.ones(37, "f"), device=device(None, threads))

    monkeypatch.setenv("LEVADA_CACHE_DIR", str(tmp_path))
    assert with_guard_pages(work) == -signal.SIGSEGV


@on_linux
@pytest.mark.skipif("avx2" not in VECTORS, reason="it was a fault of AVX2 code")
def test_the_unused_end_of_a_wide_vector_is_not_loaded_from_padding():
    def pooled(x):
        return ops.average_pool(ops.pad(x, [(0, 3), (0, 3), (3, 0), (1, 0)], 0.7), [1, 2], 1, "same")

    assert (
        with_guard_pages(
            lambda device: [compiled(pooled, *normal((31, 31, 48, 1)), device=device("avx2", n)) for n in (1, 2)]
        )
        == 0
    )


@on_linux
@pytest.mark.parametrize(("threads", "column"), [(1, 0), (2, 6)])
def test_one_gathered_column_of_padding_is_not_read_from_the_tensor(threads, column):
    def picked(x, index):
        return ops.gather(ops.pad(x, [(3, 3), (2, 2)]), index, 1)

    inputs = *normal((1, 3)), np.array([column], np.int32)
    assert with_guard_pages(lambda device: compiled(picked, *inputs, device=device(None, threads))) == 0


def test_the_largest_of_no_rows_are_no_rows():
    found = compiled(lambda x: ops.top_k(x, 3), np.ones((2, 0, 5), "f"))
    assert [x.shape for x in found] == [(2, 0, 3)] * 2


def test_a_padding_that_turns_out_to_be_zero_adds_gradients_in_one_order():
    free_graphs.check(1301)


def test_a_last_lane_that_is_narrowed_overwrites_no_neighbour():
    def joined(x):
        low_bits = ops.cast(ops.bitcast(ops.where(ops.is_nan(x), 1, ops.where(x == 0, 0, x)), "int64"), "uint16")
        return ops.concat([low_bits, ops.saturate_cast(ops.cast(x, "int32"), "uint16"), low_bits], 1)

    inputs = normal((48, 49), dtype=np.float64)
    np.testing.assert_array_equal(compiled(joined, *inputs)[0], reference(joined, *inputs)[0])
