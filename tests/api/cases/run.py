"""Runs every case in the current folder, and writes what each gave to results.json.

`levada run run.py` tests Levada. `python run.py` with the originals installed leaves out the cases that assert.
"""

import ast
import functools
import json
import traceback
from pathlib import Path

import kit
import numpy as np
from reading import CASES, callee, checks_itself, read

IS_LEVADA = kit.tf.__name__ == "levada.tf"
SCOPE = vars(kit) | {"layers": kit.keras.layers, "K": kit.keras.backend, "ops": getattr(kit.keras, "ops", None)}
refusing, swallowing = set(), set()


def digest(value):
    """A nest of tensors as a short list: each one's shape, kind of type, and two sums of its numbers."""
    if isinstance(value, kit.tf.TensorShape):
        value = value.as_list()
    if isinstance(value, dict):
        value = sorted(value.items())
    if isinstance(value, list | tuple):
        return [len(value), *(part for item in value for part in digest(item))]
    array = np.asarray(value.numpy() if hasattr(value, "numpy") else value)
    if array.dtype.kind not in "biuf":
        return [str(array.tolist())]
    numbers = array.astype(float).ravel()
    sums = numbers @ np.cos(np.arange(numbers.size)), np.abs(numbers).sum()
    return [f"{array.dtype.kind}{list(array.shape)}", *(float(f"{total:.6g}") for total in sums)]


def probed(name, function):
    """`function`, which is first offered one more keyword that means nothing, if it is Levada's."""

    def call(*args, **kwargs):
        try:
            function(*args, **kwargs, nonsense=1)
        except (TypeError, ValueError) as error:
            (refusing if "nonsense" in str(error) else swallowing).add(name)
        else:
            swallowing.add(name)
        return function(*args, **kwargs)

    return call if (getattr(function, "__module__", None) or "").startswith("levada") else function


class Probing(ast.NodeTransformer):
    def visit_Call(self, call):
        name = callee(call)
        self.generic_visit(call)
        if call.keywords:
            call.func = ast.Call(ast.Name("probed"), [ast.Constant(name), call.func], [])
        return call


def prepared(source):
    return ast.unparse(Probing().visit(ast.parse(source))) if IS_LEVADA else source


@functools.cache
def functions_of(file):
    exec(prepared(read(file)), scope := {"__name__": Path(file).stem, "probed": probed})
    return scope


def outcome(file, node):
    if isinstance(node, ast.FunctionDef):
        return functions_of(file)[node.name]()
    run = exec if isinstance(node, ast.Assert) else eval
    return run(prepared(ast.unparse(node)), SCOPE | {"probed": probed})


def result(case):
    try:
        kit.keras.utils.set_random_seed(0)
        return digest(outcome(*case))
    except Exception:
        return traceback.format_exc()


results = {key: result(case) for key, case in CASES.items() if IS_LEVADA or not checks_itself(case.node)}
if IS_LEVADA:
    results |= {"refusing": sorted(refusing), "swallowing": sorted(swallowing)}
Path("results.json").write_text(json.dumps(results))
