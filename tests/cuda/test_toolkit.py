"""What NVIDIA's own packages can tell without a GPU. `pip install '.[cuda]' nvidia-cuda-nvcc` installs them."""

import ctypes
import functools
import inspect
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

from levada import ops
from levada.backends.codegen.elements import LIBRARY
from levada.backends.cuda import libraries, ptx
from levada.compiler.machine import GPU
from levada.compiler.passes.inlining import inline
from levada.compiler.pipeline import optimize
from levada.compiler.planning import make_plan
from levada.core import nest
from levada.core.conversion import convert
from levada.core.rewriting import trace
from tests.compiler.random_graphs import sample
from tests.cuda import simulator
from tests.support import normal

pathfinder = pytest.importorskip("cuda.pathfinder", reason="the cuda extra is not installed")


def every_function(x, y):
    results = [getattr(ops, name)(x) for name in LIBRARY.keys() - {"atan2", "fmod", "power"}]
    return [*results, ops.atan2(x, y), x % y, x**y, ops.sqrt(x), ops.floor(x), ops.cast(x, "int8") // 3]


def scattering(x, rows):
    return [
        ops.scatter(ops.cast(x, dtype), [1, 1], ops.cast(rows, dtype), "sum") for dtype in ("f4", "f8", "i4", "i1")
    ]


PROGRAMS = {
    "float32": (every_function, normal(9, 9)),
    "float64": (every_function, normal(9, 9, dtype=np.float64)),
    "atomics": (scattering, normal((3, 4), (2, 4))),
    **{f"random {seed}": sample(seed)[:2] for seed in range(4)},
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_ptxas_assembles_the_kernels(name, tmp_path):
    if (ptxas := pathfinder.find_nvidia_binary_utility("ptxas")) is None:
        pytest.skip("ptxas is not installed")
    function, inputs = PROGRAMS[name]
    graph = inline(trace(lambda *xs: nest.flatten(function(*xs)), [convert(x).type for x in inputs]))
    kernels = {task.kernel for task in make_plan(optimize(graph, GPU), {}, GPU).tasks()} - {None}
    assert kernels
    for kernel in kernels:
        (tmp_path / "kernel.ptx").write_bytes(code := ptx.translate(ptx.kernel_source(kernel)))
        assert b".extern" not in code
        for architecture in "sm_80", "sm_90":
            subprocess.run([ptxas, "-arch", architecture, "kernel.ptx"], cwd=tmp_path, check=True)


@functools.cache
def headers(library):
    folder = Path(pathfinder.find_nvidia_header_directory(library))
    text = "".join(path.read_text() for path in sorted(folder.glob(f"{library}*.h")))
    return re.sub(r"/\*.*?\*/", "", text, flags=re.DOTALL)


def letter(parameter):
    if "*" in parameter or re.search("Handle_t|Descriptor_t|Stream_t", parameter):
        return "p"
    return "l" if "long long" in parameter else "z" if "size_t" in parameter else "i"


@pytest.mark.parametrize("library", libraries.SIGNATURES)
def test_signatures_are_the_headers(library):
    getattr(libraries, library).__wrapped__()  # Every function is in the library itself.
    for name, letters in libraries.SIGNATURES[library].items():
        parameters = re.search(rf"\b{library}{name}\(([^)]*)\);", headers(library))[1].split(",")
        assert "".join(map(letter, parameters)) == letters, name
        if (simulated := getattr(simulator.Libraries, name, None)) and name.endswith("Descriptor"):
            assert list(inspect.signature(simulated).parameters)[2:] == [x.split()[-1] for x in parameters[1:]]


def test_constants_and_structures_are_the_headers():
    for name, value in libraries.CONSTANTS.items():
        assert int(re.search(rf"\b{name}\s*=\s*(\d+)", headers(name.partition("_")[0].lower()))[1]) == value
    for direction in "Fwd", "BwdData", "BwdFilter":
        body = re.search(
            rf"struct cudnnConvolution{direction}AlgoPerfStruct {{(.*?)}}", headers("cudnn"), re.DOTALL
        )[1]
        assert re.findall(r"(\w+)(?:\[3\])?;", body) == [name for name, _ in libraries.Choice._fields_]
    assert ctypes.sizeof(libraries.Choice) == 48


def parameters(function):
    """Cython puts a signature in the first line of the documentation."""
    listed = re.search(r"\((.*?)\)", function.__doc__ if function.__doc__ else str(inspect.signature(function)))[1]
    return [x.partition("=")[0].split()[-1] for x in listed.split(",") if x.strip()]


def test_cupy_has_what_the_simulator_stands_in_for():
    import cupy

    real = cupy.cuda
    for name, simulated in vars(simulator.runtime).items():
        if callable(simulated):
            assert parameters(getattr(real.runtime, name)) == list(inspect.signature(simulated).parameters)
        else:
            assert getattr(real.runtime, name) == simulated
    for kind in "Stream", "Module":
        for name, simulated in vars(getattr(simulator, kind)).items():
            if callable(simulated) and name != "put" and (kind, name) != ("Module", "__init__"):
                own = list(inspect.signature(simulated).parameters)
                assert parameters(getattr(getattr(real, kind), name))[: len(own)] == own
    assert parameters(real.Graph.launch) == ["self", "stream"]
    assert issubclass(real.memory.OutOfMemoryError, MemoryError) and callable(real.alloc)


def test_nccl_has_what_the_simulator_stands_in_for():
    from cupy.cuda import nccl

    simulated = simulator.nccl.NcclCommunicator
    assert parameters(nccl.NcclCommunicator)[:3] == list(inspect.signature(simulated).parameters)
    assert parameters(nccl.NcclCommunicator.allReduce) == list(inspect.signature(simulated.allReduce).parameters)
    assert all(hasattr(nccl, name) for name in vars(simulator.nccl))
