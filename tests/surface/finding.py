"""Today's public names.

A front end's name is public if the framework that it stands for has it too, which leaves out what a module merely
imports or uses itself. Caffe's names, and Levada's own, are listed here.
"""

import ast
import functools
import importlib
import inspect
import lzma
import pkgutil
import sys
from pathlib import Path
from types import ModuleType, SimpleNamespace

import levada
from tests.surface.record import assigned

ROOTS = ["keras", "tf", "mx", "caffe", "levada"]
LISTED = {
    "levada": " ".join(levada.__all__),
    "caffe": """
        AdaDeltaSolver AdaGradSolver AdamSolver Blob Call Classifier Layer NesterovSolver Net NetSpec RMSPropSolver
        SGDSolver Solver TEST TRAIN __version__ draw get_solver init_log io layer_type_list layers log net_spec
        params proto register_fields register_layer set_device set_mode_cpu set_mode_gpu set_random_seed
        set_solver_count solver_count solver_rank to_proto
    """,
    "caffe.io": """
        Transformer array_to_blobproto array_to_datum arraylist_to_blobprotovector_str blobproto_to_array
        blobprotovector_str_to_arraylist datum_to_array load_image oversample resize_image
    """,
    "caffe.draw": "draw_net_to_file",
    "caffe.net_spec": "NetSpec layers params to_proto",
    "caffe.proto": "caffe_pb2",
    "keras": "__version__",
    "keras.engine": "Input InputLayer InputSpec Layer Model base_layer training",
    "mx": "__version__",
    "tf": "__version__",
}
_TOOLS = ("levada.ops", "levada.nn", "levada.core", "levada.formats", "levada.runtime")
_SPECIAL = """
    call getitem setitem len iter next contains enter exit bool int float index array neg abs invert lt le gt ge
"""
_ARITHMETIC = "add sub mul truediv floordiv mod pow matmul and or xor"
_OPERATORS = {f"__{x}__" for x in _SPECIAL.split()} | {
    f"__{side}{x}__" for x in _ARITHMETIC.split() for side in ("", "r", "i")
}


def root(word):
    return importlib.import_module("levada" if word == "levada" else f"levada.{word}")


def _originals():
    text = lzma.decompress(Path(__file__).with_name("originals.txt.xz").read_bytes()).decode()
    return {word: set(names) for word, *names in map(str.split, text.splitlines())}


def is_namespace(value):
    return isinstance(value, ModuleType | SimpleNamespace)


def _is_stray(value):
    """The originals' modules leak their imports too, and some of those have the same names as Levada's."""
    if isinstance(value, ModuleType):
        return not value.__name__.startswith("levada.") or value.__name__.startswith(_TOOLS)
    home = getattr(value, "__module__", None) if inspect.isclass(value) or inspect.isroutine(value) else None
    return (home or "").partition(".")[0] in sys.stdlib_module_names - {"builtins", "logging", "functools"}


def _names_in(path, owner, originals):
    listed = set(LISTED.get(path, "").split())
    if path == "caffe.proto.caffe_pb2":
        return {name for name in dir(owner) if name[0].isupper()}
    if path.startswith(("caffe", "levada")):
        return listed
    if path.startswith("keras.engine"):  # Keras 2 had a package of this name, which Levada's is not a copy of.
        return listed
    word = path.rpartition(".")[2]
    names = listed | originals.get(word, set()) | (originals["tf"] if word == "v1" else set())
    return names if path.startswith("tf") else names - _imported_for_use(owner)


def _imported_for_use(module):
    """The modules and classes that a plain file imports, and does not list in its `__all__`."""
    file = vars(module).get("__file__")
    if not file or Path(file).stem == "__init__":
        return set()
    imports = [x for x in ast.parse(Path(file).read_bytes()).body if isinstance(x, ast.Import | ast.ImportFrom)]
    names = {x.asname or x.name for line in imports for x in line.names if x.asname != x.name}
    unlisted = names - set(vars(module).get("__all__", ()))
    return {name for name in unlisted if isinstance(vars(module).get(name), ModuleType | type)}


def _own_bases(cls):
    return [base for base in cls.__mro__ if str(base.__module__).startswith("levada")]


def _members_of(path, cls, originals):
    """Those that Levada defines, rather than inherits from Python or from a library."""
    own = {name for base in _own_bases(cls) for name in (*vars(base), *assigned(base))}
    if path.startswith(("caffe", "levada")):
        return {name for name in own if name[0] != "_" or name in _OPERATORS}
    return own & (originals.get(path.rpartition(".")[2], set()) | _OPERATORS)


def attribute(owner, name):
    """What `from owner import name` gives. An attribute that a class gives to its instances is None."""
    try:
        return getattr(owner, name)
    except AttributeError:
        bases = _own_bases(owner) if inspect.isclass(owner) else ()
        if any(name in assigned(base) or name in inspect.get_annotations(base) for base in bases):
            return None
        path = vars(owner).get("__path__") if isinstance(owner, ModuleType) else None
        if not path or name not in (found.name for found in pkgutil.iter_modules(path)):
            raise
        return importlib.import_module(f"{owner.__name__}.{name}")


def resolve(path):
    first, *rest = path.split(".")
    return functools.reduce(attribute, rest, root(first))


def public_names():
    """Each dotted name with its value, the shortest first.

    What is in a module or a class of several names is given under the first of them.
    """
    originals, found = _originals(), {word: root(word) for word in ROOTS}
    waiting = [(word, word, value) for word, value in found.items()]
    homes = {id(value): word for word, value in found.items()}
    entered = {(word, id(value)) for word, value in found.items()}
    for home, path, owner in waiting:
        is_class = inspect.isclass(owner)
        for name in sorted((_members_of if is_class else _names_in)(path, owner, originals)):
            try:
                value = attribute(owner, name)
            except AttributeError:
                continue
            if is_class or not _is_stray(value):
                found[inner := f"{home}.{name}"] = value
                is_owner = not is_class and (is_namespace(value) or inspect.isclass(value))
                if is_owner and (name, id(value)) not in entered:
                    entered.add((name, id(value)))
                    waiting.append((homes.setdefault(id(value), inner), inner, value))
    return found
