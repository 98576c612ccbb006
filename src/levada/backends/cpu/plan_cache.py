"""The plan cache: assembled graphs on disk, beside their kernels, so that a second process plans nothing.

An entry's name is a hash of all that the compiler could see: its own source, the machine, and the graph's digest.
The entry is JSON. It refers to the graph's variables, ops and lines by their positions in that digest, so each
process links it with its own.
"""

import dataclasses
import functools
import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np

from levada.backends import cache
from levada.backends.cpu.assembly import (
    Address,
    AssembledGraph,
    Assembly,
    DebugInfo,
    Failure,
    PackedWeight,
    Packing,
)
from levada.compiler.weights import weight_work
from levada.core.conditions import Condition, conditions_of, impose
from levada.core.dispatch import FOLDED_ELEMENTS
from levada.core.dtypes import DType, as_dtype
from levada.core.errors import Location
from levada.core.fingerprints import ENGINE_PACKAGES, UnnameableError, digest
from levada.core.formulas import Formulas, Parameter
from levada.core.graph import Graph
from levada.core.shapes import TensorType
from levada.core.tensor import Operand, Tensor
from levada.ops.checks import Check

VARIANTS = 8
"""How many plans are kept for a graph with symbolic sizes. They differ in the guards that compiling added."""

_RECORDS: dict[str, Any] = {
    kind.__name__: kind
    for kind in (
        *(Address, AssembledGraph, Assembly, Failure, PackedWeight, Packing),
        *(Condition, Formulas, Parameter, TensorType),
    )
}


def opaque_constants(graph: Graph) -> list[Tensor]:
    """Choose the large constants to pass to the compiler as inputs, so that a plan cannot depend on their values.

    Those values then need no hashing. A constant stays visible if something may be computed from it in advance.
    """
    large = [x for x in graph.free_tensors() if x.type.size > FOLDED_ELEMENTS]
    visible = {x for node in weight_work(graph).nodes for x in node.inputs} if large else set()
    return [x for x in large if x not in visible]


@functools.cache
def _compiler_version() -> str:
    """A hash of the engine's source, with NumPy's version, since NumPy folds constants."""
    root = Path(cache.__file__).parents[1]
    files = [file for package in ENGINE_PACKAGES for file in sorted((root / package).rglob("*.py"))]
    return cache.source_digest(files) + np.__version__


class PlanEntry:
    """One graph's entry in the plan cache. `machine` names the target and the number of threads."""

    def __init__(self, graph: Graph, constants: list[Tensor], machine: str) -> None:
        """Raise `UnnameableError` if the graph cannot be cached. `constants` are its opaque constants."""
        whole = Graph((*graph.inputs, *constants), graph.nodes, graph.outputs)
        text, mentioned, self._family = digest(whole, located=True)
        self._key = f"{_compiler_version()} {machine} {len(constants)} {text}"
        self._objects = [*mentioned, *constants]
        self._known_guards, self._variant = len(self._family.guards), 0
        self._disk = cache.Cache(cache.folder())

    @property
    def _name(self) -> str:
        return "levada_" + hashlib.sha256(f"{self._key} {self._variant}".encode()).hexdigest()

    def read(self) -> tuple[AssembledGraph, list[str]] | None:
        """Return the programs and their kernels' names, or None. A hit adds the guards that compiling would."""
        for variant in range(VARIANTS):
            self._variant = variant
            if (content := self._disk.get(self._name)) is None:
                break
            assembled, kernels, conditions = json.loads(content, object_hook=self._decoded)
            if impose(self._family, conditions):
                return assembled, kernels
        return None

    def write(self, assembled: AssembledGraph, kernels: list[str]) -> None:
        """Store the variant at which `read` stopped. Nothing is written if some part cannot be serialized."""
        positions = {_key(value): position for position, value in enumerate(self._objects)}
        try:
            encoded = _encoded((assembled, kernels, conditions_of(self._family, self._known_guards)), positions)
        except UnnameableError:
            return
        self._disk.put(self._name, json.dumps(encoded, separators=(",", ":")).encode())

    def _decoded(self, tagged: dict[str, Any]) -> Any:
        ((tag, value),) = tagged.items()
        match tag:
            case "object":
                return self._objects[value]
            case "tuple":
                return tuple(value)
            case "dtype":
                return as_dtype(value)
            case "check":
                return value[0](*value[1:])
            case "constant":
                type, content = value
                return Tensor(type, np.frombuffer(bytes.fromhex(content), type.dtype.numpy).reshape(type.dims))
        return _RECORDS[tag](*value)


def _key(value: object) -> object:
    return value.ref() if isinstance(value, Operand) else (type(value), value)


def _encoded(value: Any, positions: dict[object, int]) -> Any:
    def each(items: Any) -> list[Any]:
        return [item if type(item) is int else _encoded(item, positions) for item in items]

    match value:
        case None | str() | int():
            return value
        case np.integer():
            return int(value)
        case DebugInfo():
            return None
        case list():
            return each(value)
        case DType():
            return {"dtype": value.name}
        case tuple() if type(value) is tuple or type(value) in _RECORDS.values():
            return {type(value).__name__: each(value)}
        case _ if _key(value) in positions:
            return {"object": positions[_key(value)]}
        case Check():  # One with a parameter in place of a size.
            return {"check": each((type(value), *(getattr(value, x.name) for x in dataclasses.fields(value))))}
        case Location():  # The node had no line, and was charged to the one that happened to compile it.
            return None
        case Tensor(array=np.ndarray() as array) if array.size <= FOLDED_ELEMENTS:
            return {"constant": each((value.type, array.tobytes().hex()))}
    raise UnnameableError(value)
