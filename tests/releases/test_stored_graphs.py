"""Graphs are stored in a vocabulary of their own, and those of every release compute what they did."""

import ast
import dataclasses
import importlib
import inspect
import lzma
import pickle
import re
from pathlib import Path

import numpy as np
import pytest

import levada
from levada import ops
from levada.core import dtypes
from levada.core.primitive import Primitive
from levada.core.rewriting import trace
from levada.core.shapes import TensorType
from levada.formats import graph_messages, graphs
from levada.formats.errors import DataLossError
from levada.formats.graph_terms import Term, Vocabulary
from levada.formats.graph_vocabulary import ENGINE
from levada.ops.elementwise import Elementwise
from levada.ops.host import Routine
from levada.tf.compat.v1._exporting import vocabulary
from tests.releases.graphs import HERE, results

SOURCE = Path(levada.__file__).parent
ROWS = TensorType(dtypes.float32, (None, 6))
X = np.sin(np.arange(12, dtype=np.float32)).reshape(2, 6)
NEVER_STORED = {
    "ops.handles": "A handle stands for an object of this process.",
    "ops.effects": "These wrap calls of Python.",
    "ops.host.Consume": "It reads an iterator of this process.",
    "ops.repetition.WhileGradient": "It is made only once a loop has run, and its steps are known.",
    "core.primitive.Primitive": "Only its subclasses are applied.",
    "core.composite.Composite": "Likewise.",
    "core.composite.Grouped": "Only eager code applies it.",
    "ops.checks.Check": "Likewise.",
    "ops.elementwise.Elementwise": "Each instance has a term.",
    "ops.host.Routine": "Likewise.",
    "core.primitive.SizeValues": "Only a graph that has been specialized has symbolic sizes.",
    "nn.recurrent.Recurrent": "Each kind of cell has a subclass.",
    "ops.custom": "A custom op is code.",
    "ops.native": "So is its check.",
    "ops.random.sample": "It calls NumPy's generator by a method's name, which no file may choose.",
    "keras.engine.symbolic": "These describe a functional model, and are gone once it is traced.",
}


@pytest.mark.parametrize(("release", "version"), [("2-deployment", 1), ("4-vocabulary", 2)])
def test_a_stored_graph_computes_what_it_did(release, version):
    stored = pickle.loads(lzma.decompress((HERE / f"{release}.graphs.xz").read_bytes()))
    for name, (content, arrays, expected) in stored.items():
        assert graph_messages.GraphDef.FromString(content).versions.producer == version
        graph = graphs.parse(content, (), vocabulary())
        for found, wanted in zip(results(graph, arrays), expected, strict=True):
            if wanted.dtype.kind in "fc":
                np.testing.assert_allclose(found, wanted, 1e-5, 1e-6, err_msg=name, strict=True)
            else:
                np.testing.assert_array_equal(found, wanted, name, strict=True)
        assert not graphs.unwritable(graph, vocabulary()), name


def _modules():
    """Those that may put an op of their own in a traced graph, with their source."""
    for package in ("core", "ops", "nn", "data", "keras", "tf"):
        for path in (SOURCE / package).rglob("*.py"):
            if re.search(r"Primitive|Composite|Routine|defer|levada\.ops\.", text := path.read_text()):
                name = ".".join(path.relative_to(SOURCE.parent).with_suffix("").parts).removesuffix(".__init__")
                yield importlib.import_module(name), text


def _is_op(value, module):
    if inspect.isclass(value) and issubclass(value, Primitive) and value.__module__ == module.__name__:
        return not value.__subclasses__() or "infer" in vars(value) or "body" in vars(value)
    return isinstance(value, Elementwise | Routine)


def _deferring(text):
    """The names of a module's functions that leave a call of themselves, or of another, in a graph."""
    for node in ast.walk(ast.parse(text)) if "levada.core.deferred" in text else ():
        match node:
            case ast.Call(ast.Name("defer" | "defer_all"), [ast.Name(name), *_]):
                yield name
            case ast.FunctionDef(name, decorator_list=[*_, ast.Name("needs_rank")]):
                yield name


def test_whatever_can_reach_a_stored_graph_has_a_term():
    missing = set()
    for module, text in _modules():
        place, deferring = module.__name__.removeprefix("levada."), set(_deferring(text))
        for name, value in vars(module).items():
            if (name in deferring or _is_op(value, module)) and not vocabulary().term_for(value):
                missing.add(place if place in NEVER_STORED else f"{place}.{name}")
    assert sorted(missing - NEVER_STORED.keys()) == [], "See 'Add an op' in CONTRIBUTING.md."


def _example():
    return trace(lambda x: [ops.softmax(ops.reshape(x * x, (-1, 2, 3)))[:, 1], ops.linalg.det(x[:, :2])], [ROWS])


def test_no_name_of_a_class_or_a_function_is_in_a_file():
    graph = _example()
    before = graphs.serialize(graph)
    named = {x if hasattr(x, "__name__") else type(x) for x in (term.meaning for term in ENGINE)}
    names = {x: (x.__name__, x.__qualname__) for x in named}
    try:
        for x in named:
            x.__name__ = x.__qualname__ = "Renamed"
        assert graphs.serialize(graph) == before
    finally:
        for x in named:
            x.__name__, x.__qualname__ = names[x]


def test_fields_and_parameters_can_be_renamed_and_reordered():
    @dataclasses.dataclass(frozen=True)
    class Normalized(ops.activations.Composite):
        dim: int

        def body(self, x):
            return ops.softmax(x, self.dim)

    def resized(sizes, operand):
        return ops.reshape(operand, sizes)

    renamed = Vocabulary(
        *(term for term in ENGINE if term.name not in ("Softmax", "reshape")),
        Term("Softmax", Normalized, ("axis", "dim")),
        Term("reshape", resized, ("x", "operand"), ("shape", "sizes")),
    )
    graph = graphs.parse(content := graphs.serialize(_example()), (), renamed)
    np.testing.assert_equal(results(graph, [X]), results(_example(), [X]))
    assert graphs.serialize(graph, renamed) == content


def test_a_field_without_a_written_name_is_never_dropped():
    lacking = Vocabulary(Term("Softmax", ops.activations.Softmax))
    with pytest.raises(TypeError, match=r"'Softmax', which takes \['axis'\]"):
        graphs.encode(trace(lambda x: [ops.softmax(x)], [ROWS]), lacking)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("Softmax", "Hardmax", "uses 'Hardmax', which this release"),
        ("Softmax", "reshape", "attribute 'axis' of 'reshape'"),
        ('"reshape"', '"os.system"', "uses 'os.system', which this release"),
        ('"axis"', '"dim"', "attribute 'dim' of 'Softmax', which this release"),
        ('"axis":2', "", "'Softmax' lacks the attribute 'axis'"),
        (',"shape":[-1,2,3]}]', "}]", "missing a required argument"),
        ('{"input":0}', '{"input":1}', "cannot take"),
        ('{"input":0}', '{"code":0}', "is no value"),
    ],
)
def test_a_file_outside_the_vocabulary_is_refused(old, new, message):
    graph_def = graphs.encode(_example())
    for node in graph_def.node:
        node.op = node.op.replace(old, new)
        node.attr["json"].s = node.attr["json"].s.replace(old.encode(), new.encode())
    with pytest.raises(DataLossError, match=message):
        graphs.decode(graph_def)


@pytest.mark.parametrize(("version", "message"), [(0, "which version"), (3, "version 3 of .* reads up to 2")])
def test_another_version_is_refused_in_a_loop_too(version, message):
    graph_def = graphs.encode(trace(lambda x: [levada.tf.scan(ops.add, x)], [ROWS.with_shape((2, 6))]))
    parts = next(node for node in graph_def.node if node.op == "Scan").attr["parts"].list.s
    body = graph_messages.GraphDef.FromString(parts[0])
    body.versions.producer = version
    parts[0] = body.SerializeToString()
    with pytest.raises(DataLossError, match=message):
        graphs.decode(graph_def)
