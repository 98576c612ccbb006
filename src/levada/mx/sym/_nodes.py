"""Graphs of MXNet's ops: running one on arrays, and the JSON that holds one."""

from __future__ import annotations

import ast
import json
import operator
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from levada.core.dispatch import using
from levada.core.errors import LayerName
from levada.formats import limits
from levada.formats.errors import DataLossError, LimitError
from levada.formats.params import DTYPES
from levada.mx import nd
from levada.mx._arrays import Array
from levada.mx._operators import IN_FILES, Operator, sizes
from levada.mx.base import ArgumentError, as_list, modes
from levada.mx.sym._custom import CustomOperator

VERSION = 10901
UNSAVED = "levada:"
"""How the names start of ops that no file can hold."""
NOTES = ("ctx_group", "force_mirroring", "lr_mult", "mirror_stage", "wd_mult")
"""Older files have these among an op's arguments. Newer ones put double underscores around all such notes."""


@dataclass(eq=False)
class Node:
    """A variable has no op."""

    op: Operator | None
    name: str
    arguments: dict[str, Any] = field(default_factory=dict)
    inputs: list[Port] = field(default_factory=list)
    notes: dict[str, str] = field(default_factory=dict)

    def declared(self) -> tuple[Any, str]:
        """A variable's shape, if it has one, and its element type."""
        return parsed(self.notes.get("__shape__", "None")), DTYPES[max(int(self.notes.get("__dtype__", 0)), 0)]

    @property
    def outputs(self) -> int:
        if self.arguments.get("ret_typ") == "both" or self.arguments.get("get_prob"):
            return 2
        return 1 if self.op is None else self.op.count_outputs(self.arguments)

    def output_name(self, number: int) -> str:
        if self.op is not None and self.op.name == "RNN":
            return f"{self.name}_{('output', 'state', 'state_cell')[number]}"
        return self.name if self.op is None else f"{self.name}_output{number if self.outputs > 1 else ''}"


Port = tuple[Node, int]
"""One output of a node."""


def ordered(heads: Sequence[Port]) -> list[Node]:
    """Depth first, with each node after its inputs. It is the order of a symbol's arguments."""
    done: dict[Node, None] = {}
    waiting = [(node, False) for node, _ in reversed(heads)]
    while waiting:
        node, is_ready = waiting.pop()
        if is_ready:
            done[node] = None
        elif node not in done:
            waiting += [(node, True), *((source, False) for source, _ in reversed(node.inputs))]
    return list(done)


def apply(node: Node, inputs: Sequence[Any], kind: type[Array]) -> list[Any]:
    assert node.op is not None
    arguments = dict(node.arguments)
    if node.op.name == "_zeros":  # A first state leaves its batch size to be inferred. One row broadcasts to any.
        least = 0 if modes.numpy_shape else 1
        arguments["shape"] = tuple(1 if size < least else size for size in sizes(arguments["shape"]))
    with using(layer=LayerName(node.name, node.op.name)):
        return as_list(node.op(inputs, arguments, kind))


def evaluate(heads: Sequence[Port], values: Mapping[str, Any], kind: type[Array]) -> list[Any]:
    results: dict[Node, list[Any]] = {}
    for node in ordered(heads):
        if node.op is None:
            if node.name not in values:
                raise ArgumentError(f"The symbol needs a value for '{node.name}', but has only {sorted(values)}.")
            results[node] = [values[node.name]]
        else:
            results[node] = apply(node, [results[source][number] for source, number in node.inputs], kind)
    return [results[node][number] for node, number in heads]


def _text(name: str, value: Any) -> str:
    return np.dtype(value).name if name == "dtype" else str(value)


def to_json(heads: Sequence[Port]) -> str:
    numbers = {node: number for number, node in enumerate(ordered(heads))}

    def ports(listed: Sequence[Port]) -> list[list[int]]:
        return [[numbers[node], output, 0] for node, output in listed]

    def described(node: Node) -> dict[str, Any]:
        attrs = {
            name: _text(name, value) for name, value in node.arguments.items() if value is not None or name == "end"
        }
        if node.op is not None and node.op.name.startswith(UNSAVED):
            raise ArgumentError(
                f"Levada cannot save '{node.name}', which is a function of its own and not one of MXNet's ops.",
                remedy="Save the part of the symbol that comes before it.",
            )
        op = "null" if node.op is None else node.op.name
        return {"op": op, "name": node.name, "attrs": attrs | node.notes, "inputs": ports(node.inputs)}

    graph = {
        "nodes": list(map(described, numbers)),
        "arg_nodes": [number for node, number in numbers.items() if node.op is None],
        "heads": ports(heads),
        "attrs": {"mxnet_version": ["int", VERSION]},
    }
    return json.dumps(graph, indent=2)


def parsed(text: str) -> Any:
    """Python 2 wrote an L after its integers."""
    try:
        return ast.literal_eval({"true": "True", "false": "False"}.get(text, re.sub(r"(?<=\d)L\b", "", text)))
    except (MemoryError, RecursionError, SyntaxError, ValueError):  # The first two are for deep nesting.
        return float(text) if text.lstrip("-") in ("inf", "nan") else text


def _port(written: Sequence[int], nodes: Sequence[Node]) -> Port:
    number, output, *_ = map(operator.index, written)
    if not 0 <= number < len(nodes) or output < 0:
        raise ValueError(f"there is no output {output} of node {number}")
    return nodes[number], output


def _node(entry: dict[str, Any], earlier: Sequence[Node], source: str) -> Node:
    node = Node(None, entry["name"], inputs=[_port(port, earlier) for port in entry["inputs"]])
    attrs = entry.get("param", {}) | entry.get("attr", {}) | entry.get("attrs", {})
    if entry["op"] == "Custom":
        node.op = CustomOperator({name: text for name, text in attrs.items() if not name.startswith("__")})
    elif entry["op"] != "null":
        node.op = IN_FILES.get(entry["op"]) or getattr(getattr(nd, entry["op"], None), "operator", None)
        if not isinstance(node.op, Operator):
            raise ArgumentError(f"Cannot load {source}: Levada lacks the op {entry['op']}, which '{node.name}' is.")
    for name, text in attrs.items():
        if name.startswith("__") or name in NOTES:
            node.notes[f"__{name.strip('_')}__"] = text
        elif node.op is not None and name in node.op.parameters:
            node.arguments[name] = parsed(text)
        elif node.op is not None and name != "ctx" and parsed(text) not in (None, False):
            raise ArgumentError(
                f"Cannot load {source}: Levada's {entry['op']} lacks `{name}`, which '{node.name}' sets."
            )
    limits.check_results(node.outputs, f"'{node.name}'")
    if node.op is not None:  # The oldest files leave the state out.
        missing = node.op.inputs[len(node.inputs) :]
        node.inputs += [(Node(None, f"{node.name}_{name}"), 0) for name in missing if name in node.op.state]
    return node


def from_json(content: str | bytes, source: str) -> list[Port]:
    nodes: list[Node] = []
    try:
        graph = limits.parse_json(content)
        for entry in graph["nodes"]:
            nodes.append(_node(entry, nodes, source))
        return [_port(port, nodes) for port in graph["heads"]]
    except (ArgumentError, LimitError):
        raise
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise DataLossError(
            f"Cannot load {source}: it is not a whole symbol file ({type(error).__name__}: {error}).",
            remedy="Export it, or fetch it, again.",
        ) from error
