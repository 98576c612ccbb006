"""Running one function on several devices, and looking at what it was compiled to."""

import numpy as np

from levada import ops
from levada.backends.cpu.target import host_targets
from levada.core import nest
from levada.core.conversion import convert
from levada.core.device import Device
from levada.core.dispatch import using
from levada.core.tape import Tape
from levada.runtime import Function
from levada.runtime.device import Cpu

VECTORS = list(host_targets())


class Watched(Cpu):
    """Keeps all that it compiles."""

    caches_plans = False

    def __init__(self, vectors=None, threads=2):
        super().__init__(host_targets()[vectors or VECTORS[0]], threads)
        self.executables = []

    def executable(self, graph):
        self.executables.append(super().executable(graph))
        return self.executables[-1]


def arrays(results):
    return [np.asarray(leaf) for leaf in nest.flatten(results) if leaf is not None]


def reference(function, *inputs):
    with using(device=Device()):
        return arrays(function(*map(convert, inputs)))


def compiled(function, *inputs, device=None):
    with using(device=device or Watched()):
        return arrays(Function(function)(*map(convert, inputs)))


def plan_of(function, *inputs, threads=2):
    """The plan of a function that is one native call, once its results have been checked."""
    device = Watched(threads=threads)
    assert_close(compiled(function, *inputs, device=device), reference(function, *inputs))
    (executable,) = device.executables
    return executable.plan


def assert_close(actual, expected):
    """Errors are measured against a tensor's largest element, as those of a sum are."""
    for got, wanted in zip(actual, expected, strict=True):
        assert (got.shape, got.dtype) == (wanted.shape, wanted.dtype)
        if got.dtype.kind != "f":
            np.testing.assert_array_equal(got, wanted)
            continue
        tolerance = 1e-4 if got.dtype == np.float32 else 1e-10
        scale = np.abs(wanted[np.isfinite(wanted)]).max(initial=1)
        np.testing.assert_allclose(got, wanted, rtol=tolerance, atol=tolerance * scale)


def with_gradients(function):
    """`function`'s results, and the gradients of a smooth function of them by each input."""

    def both(*inputs):
        with Tape() as tape:
            for x in inputs:
                tape.watch(x)
            results = nest.flatten(function(*inputs))
        seeds = [(y, ops.tanh(y) + 0.5) for y in results if y.dtype.is_floating]
        found = zip(inputs, tape.gradients(seeds, inputs), strict=True)
        return results, [ops.zeros_like(x) if gradient is None else convert(gradient) for x, gradient in found]

    return both


def normal(*shapes, dtype=np.float32):
    rng = np.random.default_rng(0)
    return [rng.standard_normal(shape).astype(dtype) for shape in shapes]
