"""Runs the cases in the current folder, and writes what each gave to results.json.

`levada run run.py` tests Levada. To record the answers, run it with MXNet 1.9.1 in an empty folder, and copy
results.json to answers.json beside this file.
"""

import ast
import importlib
import json
import sys
import traceback
import warnings
from pathlib import Path

import kit
import numpy as np

sys.path.append(str(Path(__file__).absolute().parents[3]))
from tests.api.cases.reading import cases_in, checks_itself
from tests.mx.cases.listing import FILES, HERE

SAMPLE = 12


def digest(value):
    """A nest as a flat list. An array gives its type and shape, some of its numbers, and a mean of them all."""
    if isinstance(value, dict):
        value = sorted(value.items())
    if isinstance(value, list | tuple):
        if value and all(isinstance(item, str) for item in value):
            return [" ".join(value)]
        return [len(value), *(part for item in value for part in digest(item))]
    if not hasattr(value, "asnumpy") and not isinstance(value, np.ndarray):
        return [float(value) if isinstance(value, int | float | np.number) else str(value)]
    array = value.asnumpy() if hasattr(value, "asnumpy") else value
    numbers = array.astype(float).ravel()
    shown = (
        numbers[:: -(-numbers.size // SAMPLE) or 1],
        [numbers @ np.cos(np.arange(numbers.size)) / max(numbers.size, 1) ** 0.5],
    )
    return [f"{array.dtype}{list(array.shape)}", *(float(f"{one:.6g}") for part in shown for one in part)]


def outcome(file, node):
    if isinstance(node, ast.FunctionDef):
        return getattr(importlib.import_module(file.removesuffix(".py")), node.name)()
    return (exec if isinstance(node, ast.Assert) else eval)(ast.unparse(node), dict(vars(kit)))


def result(case):
    try:
        kit.mxnet.random.seed(0)
        return digest(outcome(*case))
    except Exception:
        return traceback.format_exc()


if kit.IS_LEVADA and "--by-reference" in sys.argv:  # Graphs run op by op on NumPy, which costs no compiling.
    from levada.core.device import Device
    from levada.core.dispatch import Context

    Context.device = Device()

warnings.simplefilter("ignore")
cases = {key: case for key, case in cases_in(HERE, FILES) if kit.IS_LEVADA or not checks_itself(case.node)}
if "--compiled" in sys.argv:
    cases = {key: case for key, case in cases.items() if "compiled=True" in ast.unparse(case.node) or "_own" in key}
Path("results.json").write_text(
    json.dumps({key: result(case) for key, case in cases.items()}, separators=(",", ":"))
)
