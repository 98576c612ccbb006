"""What must hold of every op in cases.py."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from levada import ops
from levada.core import nest, shapes
from levada.core.conversion import convert
from levada.core.device import Device
from levada.core.dispatch import using
from levada.core.formulas import Formulas
from levada.core.rewriting import evaluate, specialize, trace
from levada.core.sizes import RELATIONS, Family
from levada.core.tape import Tape
from levada.runtime import Function
from tests.ops.cases import CASES
from tests.ops.declaration import N

every_case = pytest.mark.parametrize("case", CASES, ids=repr)
pytestmark = pytest.mark.filterwarnings("error::levada.runtime.function.EagerFallbackWarning")


def listed(results):
    return list(results) if nest.is_nested(results) else [results]


def assert_all_close(found, expected, tolerance):
    assert len(found) == len(expected)
    for ours, theirs in zip(found, expected, strict=True):
        assert tuple(ours.shape) == np.shape(theirs)
        assert_allclose(np.asarray(ours, float), np.asarray(theirs, float), rtol=tolerance, atol=tolerance)


def with_gradients(op):
    """The function that gives an op's results, and the gradients of a sum of their sines."""

    def function(*inputs):
        sources = [x for x in inputs if x.dtype.is_floating]
        with Tape() as tape:
            for source in sources:
                tape.watch(source)
            results = listed(op(*inputs))
        seeds = [(y, ops.cos(y)) for y in results if y.dtype.is_floating]
        found = zip(tape.gradients(seeds, sources), sources, strict=True)
        return results + [ops.zeros_like(x) if gradient is None else convert(gradient) for gradient, x in found]

    return function


def tensors(case, *how):
    return [convert(array) for array in case.arrays(*how)]


@every_case
def test_the_reference_means_what_numpy_says(case, references):
    assert_all_close(listed(case.op(*tensors(case))), listed(case.meaning(*case.arrays())), 1e-9)


@every_case
def test_compiled_results_and_gradients_are_the_reference_s(case):
    function, inputs = with_gradients(case.op), tensors(case, np.float32)
    with using(device=Device()):
        expected = function(*inputs)
    found = Function(function)(*inputs)
    assert [y.dtype for y in found] == [y.dtype for y in expected]
    assert_all_close(found, expected, 5e-4)


@every_case
@pytest.mark.parametrize("unknown", ["batch", "sizes", "rank"])
def test_a_graph_with_unknown_shapes_specializes(case, unknown, references):
    """The compiler only ever sees the specialized graph, so the references are enough here."""
    function, inputs = with_gradients(case.op), tensors(case)
    loosen = {
        "batch": lambda dims: dims and (None, *dims[1:]),
        "sizes": lambda dims: (None,) * len(dims),
        "rank": lambda dims: None,
    }[unknown]
    graph = trace(function, [x.type.with_shape(loosen(x.dims)) for x in inputs])
    expected = function(*inputs)
    assert_all_close(evaluate(specialize(graph, [x.type for x in inputs]), inputs), expected, 1e-9)
    for promised, found in zip(graph.outputs, expected, strict=True):
        assert promised.dtype is found.dtype and shapes.compatible(promised.type.shape, found.dims)


@pytest.mark.parametrize("case", [case for case in CASES if case.can_be_empty], ids=repr)
def test_a_graph_with_a_symbolic_size_serves_other_sizes(case, references):
    function, family = with_gradients(case.op), Family()
    n, declared = family.symbol(3), zip(tensors(case), case.inputs, strict=True)
    graph = trace(function, [x.type.with_shape(n if size is N else size for size in y.shape) for x, y in declared])
    assert all(RELATIONS[relation](Formulas.of([size])([7])[0], 0) for size, relation in family.guards)
    inputs = tensors(case, np.float64, 7)
    assert_all_close(evaluate(graph, inputs), function(*inputs), 1e-9)


@pytest.mark.parametrize("case", [case for case in CASES if case.can_be_empty], ids=repr)
def test_empty_tensors_work(case, references):
    expected = listed(case.meaning(*case.arrays(n=0)))
    inputs = tensors(case, np.float64, 0)
    found = with_gradients(case.op)(*inputs)
    assert_all_close(found[: len(expected)], expected, 1e-9)
    assert [g.dims for g in found[len(expected) :]] == [x.dims for x in inputs if x.dtype.is_floating]


def assert_gradients_are_slopes(op, arrays, random):
    """Along a random direction in each input, the gradients must give the slope of the sum of sines."""

    def total(arrays):
        return sum(np.sin(y.numpy()).sum() for y in listed(op(*map(convert, arrays))) if y.dtype.is_floating)

    places = [place for place, array in enumerate(arrays) if array.dtype.kind == "f"]
    gradients = with_gradients(op)(*map(convert, arrays))[-len(places) :]
    for place, gradient in zip(places, gradients, strict=True):
        step = 1e-6 * random.normal(size=arrays[place].shape)
        ahead, behind = ([x + sign * step if i == place else x for i, x in enumerate(arrays)] for sign in (1, -1))
        assert gradient.dims == step.shape
        assert_allclose((gradient.numpy() * step).sum(), (total(ahead) - total(behind)) / 2, rtol=1e-5, atol=1e-12)


@pytest.mark.parametrize("case", [case for case in CASES if case.is_smooth], ids=repr)
@pytest.mark.parametrize("order", [1, 2])
def test_gradients_agree_with_finite_differences(case, order, references):
    op = case.op if order == 1 else with_gradients(case.op)
    assert_gradients_are_slopes(op, case.arrays(), case.random())
