"""The parameters of every function, class and method that both Levada and TensorFlow 1.14 have.

To record TensorFlow's: `python -m tests.tf1.signatures PYTHON_WITH_TF1`. That Python runs this file too.
"""

import functools
import inspect
import json
import lzma
import subprocess
import sys
from pathlib import Path

RECORD = Path(__file__).with_name("signatures.json.xz")
REQUIRED, OTHER = "<required>", "<object>"


def _spelled(default):
    if default is inspect.Parameter.empty:
        return REQUIRED
    if isinstance(default, (tuple, list)):
        return [_spelled(item) for item in default]
    if default is None or type(default) in (bool, int, float, str):
        return default
    return default.name if type(default).__name__ == "DType" else OTHER


def parameters(function):
    """Each one's name, its default, and whether it can be given by position. Of `*args` and `**kwargs`, a mark."""
    found = []
    for x in inspect.signature(function).parameters.values():
        mark = {x.VAR_POSITIONAL: "*", x.VAR_KEYWORD: "**"}.get(x.kind)
        if x.name != "self":
            found.append([mark or x.name, _spelled(x.default), x.kind <= x.VAR_POSITIONAL])
    return found


def find(tf, path):
    return functools.reduce(getattr, path.split("."), tf)


def _paths(tf):
    waiting, seen = [("", tf)], set()
    for prefix, owner in waiting:
        for name in dir(owner):
            value = None if name[0] == "_" or name in ("keras", "compat", "python") else getattr(owner, name, None)
            if callable(value):
                yield prefix + name
            is_own = inspect.ismodule(value) and value.__name__.startswith("levada.tf")
            if (is_own or inspect.isclass(value)) and inspect.ismodule(owner) and (name, id(value)) not in seen:
                seen.add((name, id(value)))
                waiting.append((prefix + name + ".", value))


def _originals(paths):
    import tensorflow
    from tensorflow.python.util import tf_decorator

    for path in paths:
        try:
            found = find(tensorflow, path)
            if inspect.isclass(found):
                is_made = found.__new__ is not object.__new__ and inspect.isfunction(found.__new__)
                yield (
                    path,
                    parameters(tf_decorator.unwrap(found.__new__ if is_made else found.__init__)[1])[is_made:],
                )
            else:
                yield path, parameters(tf_decorator.unwrap(found)[1])
        except (AttributeError, TypeError, ValueError):
            continue


def main(python):
    from levada.tf.compat import v1

    paths = json.dumps(list(_paths(v1))).encode()
    printed = subprocess.run([python, "-I", __file__], input=paths, stdout=subprocess.PIPE, check=True).stdout
    RECORD.write_bytes(lzma.compress(printed.splitlines()[-1]))


if __name__ == "__main__":
    main(sys.argv[1]) if sys.argv[1:] else print(json.dumps(dict(_originals(json.load(sys.stdin)))))
