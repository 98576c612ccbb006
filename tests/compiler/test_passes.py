"""What each pass does to a graph. `plan_of` also checks the results against the reference."""

import numpy as np
import pytest

from levada import ops
from levada.backends.cpu.target import host_targets
from levada.compiler.passes.inlining import inline
from levada.compiler.passes.layout import simplify_layout
from levada.compiler.pipeline import optimize
from levada.compiler.verifier import MalformedGraphError, verify
from levada.core.conversion import convert
from levada.core.graph import Graph
from levada.core.rewriting import trace
from levada.ops.loops import Scan
from tests.support import VECTORS, normal, plan_of, with_gradients


def optimized(function, *inputs):
    plan_of(function, *inputs)
    graph = trace(lambda *xs: [y for part in function(*xs) for y in part], [convert(x).type for x in inputs])
    return optimize(inline(graph), host_targets()[VECTORS[0]].machine)


def names(function, *inputs):
    return [node.primitive.name for node in optimized(lambda *xs: [[function(*xs)]], *inputs).nodes]


def test_what_nothing_needs_is_pruned():
    assert names(lambda x: (ops.exp(x), ops.tanh(x))[1], *normal(5)) == ["tanh"]


def test_constants_and_neutral_operands_fold():
    assert names(lambda x: (x * ops.ones_like(x) + 0) * ops.sqrt(convert(2.0)), *normal(500)) == ["multiply"]


def test_multiplying_by_zero_does_not_fold_since_it_keeps_nan():
    assert names(lambda x: x * 0, np.array([np.nan, np.inf, 1], "f")) == ["multiply"]


def test_common_subexpressions_merge_but_zeros_of_two_signs_do_not():
    assert names(lambda x: ops.exp(x + 2) * ops.exp(x + 2), *normal(5)) == ["add", "exp", "multiply"]
    assert names(lambda x: 1 / (x * 0.0) - 1 / (x * -0.0), *normal(5)).count("multiply") == 2


def test_a_channels_first_network_is_transposed_only_at_its_ends():
    def network(x, w, bias):
        for _ in range(3):
            x = ops.transpose(ops.conv(ops.transpose(x, [0, 2, 3, 1]), w, padding="same"), [0, 3, 1, 2])
            x = ops.relu(x + bias)
        return x

    assert names(network, *normal((2, 4, 5, 6), (3, 3, 4, 4), (4, 1, 1))).count("transpose") == 2


def test_the_gradient_of_a_split_is_one_concatenation():
    def gates(x):
        a, b, c, d = ops.split(x, 4, 1)
        return a * c + ops.tanh(b) * d

    found = [node.primitive.name for node in optimized(with_gradients(gates), *normal((3, 20))).nodes]
    assert (found.count("concat"), found.count("pad")) == (1, 0)


def test_a_recurrent_loop_runs_once_each_way_with_one_product_a_step():
    def recurrent(sequence, w):
        return ops.scan(lambda h, x: (ops.tanh(h @ w / 16 + x), None), sequence[0], sequence)[0]

    graph = optimized(with_gradients(recurrent), *normal((5, 3, 200), (200, 200)))
    loops = [node.primitive for node in graph.nodes if isinstance(node.primitive, Scan)]
    bodies = [[node.primitive.name for node in loop.body.nodes] for loop in loops]
    assert [body.count("matmul") for body in bodies] == [1, 1]
    assert not any("copy" in body for body in bodies), "the weights are packed outside the loops"


def test_a_loop_keeps_only_the_results_that_are_used():
    def last_sum(x):
        return ops.scan(lambda c, item: ((c[0] + item, c[1] * item), ops.exp(item)), (x[0], x[0]), x)[0][0]

    (loop,) = (n for n in optimized(lambda x: [[last_sum(x)]], *normal((4, 3))).nodes if n.primitive.name == "scan")
    assert [node.primitive.name for node in loop.primitive.body.nodes] == ["add"]


def test_a_long_sum_is_split_even_when_its_length_is_prime():
    assert names(ops.reduce_sum, *normal(300_007)).count("reduce_sum") == 2


def test_the_verifier_finds_a_use_before_its_definition():
    graph = trace(lambda x: [ops.exp(ops.tanh(x))], [convert(1.0).type])
    verify(graph)
    with pytest.raises(MalformedGraphError, match="exp uses a tensor that is not defined"):
        verify(Graph(graph.inputs, graph.nodes[::-1], graph.outputs))


def test_empty_parts_that_lengthen_a_concatenation_are_kept():
    graph = trace(lambda *parts: [ops.concat(parts, 0)], [convert(np.zeros((n, 0))).type for n in (2, 3)])
    assert simplify_layout(graph).outputs[0].dims == (5, 0)
