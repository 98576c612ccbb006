"""From ONNX's messages to bodies. Every op, attribute and attribute value is accepted here, or refused by name."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from levada.core.dtypes import DType
from levada.core.errors import LayerName
from levada.core.shapes import TensorType
from levada.core.tensor import Operand
from levada.deploy.onnx.reading import files
from levada.deploy.onnx.reading.bodies import Body, Called, Converted, ParsedNode
from levada.deploy.onnx.reading.checking import (
    check_choice,
    check_converted,
    check_names,
    checked_schema,
    described,
    name_of,
)
from levada.deploy.onnx.reading.registry import SUPPLIED, Converter, converter_of
from levada.formats import limits
from levada.formats.errors import DataLossError, UnimplementedError
from levada.formats.onnx_messages import ELEMENT_TYPES, Message, attribute_value, messages

_HINTS = {"consumed_inputs"}
"""Attributes that cannot change a result."""

_CHOICES = {
    "activation": ("none", "silu", "swish"),
    "approximate": ("none", "tanh"),
    "qk_matmul_output_mode": (0, 1, 2, 3),
    "reduction": ("none", "sum", "mean"),
    "update_rule": ("linear", "gated", "delta", "gated_delta"),
}
"""The values of attributes of the ops that the standard defines. Its definitions take any other for a default."""


def _domain(name: str) -> str:
    return "" if name == "ai.onnx" else name


def _versions(imports: Iterable[Message]) -> dict[str, int]:
    return {_domain(entry.domain): entry.version for entry in imports}


def _given(names: Iterable[str]) -> tuple[str, ...]:
    """Without those that are left out at the end."""
    kept = list(names)
    while kept and not kept[-1]:
        kept.pop()
    return tuple(kept)


def check_calls(model: Message) -> None:
    """The model's functions are read again for each call."""
    functions = {(f.domain, f.name, f.overload): f for f in model.functions}

    def calls(nodes: Iterable[Message]) -> Iterator[list[Any]]:
        for node in nodes:
            yield [key] if (key := (node.domain, node.op_type, node.overload)) in functions else []
            for attribute in node.attribute:
                yield from calls(attribute.graph.node)

    if functions:
        limits.check_inlining([None], lambda key: calls((model.graph if key is None else functions[key]).node))


@dataclass(frozen=True)
class Parser:
    path: Path | None
    opsets: Mapping[str, int]
    functions: Mapping[tuple[str, str, str], Message]
    """The model's own, by domain, name and overload. Those that are being read are left out, which ends cycles."""
    arguments: Mapping[str, Message] = field(default_factory=dict)
    """Within a function, the attributes that it was called with."""
    names_layers: bool = True

    @staticmethod
    def of(model: Message, path: Path | None) -> Parser:
        functions = {(f.domain, f.name, f.overload): f for f in model.functions}
        return Parser(path, {"": 1} | _versions(model.opset_import), functions)

    def whole(self, graph: Message, raw: Sequence[np.ndarray | None]) -> Body:
        """`raw` has the raw data that was left out of the initializers."""
        return _closed(self._graph(graph, raw), "the graph")

    def _graph(self, graph: Message, raw: Sequence[np.ndarray | None] = ()) -> Body:
        stored = {x.name: (x, data) for x, data in itertools.zip_longest(graph.initializer, raw)}
        stored |= {x.values.name: (x, None) for x in graph.sparse_initializer}
        initializers: dict[str, Operand] = {
            name: files.tensor_of(x, self.path, data) for name, (x, data) in stored.items()
        }
        inputs = tuple(value.name for value in graph.input if value.name not in stored)
        return Body(inputs, initializers, self._steps(graph.node), tuple(value.name for value in graph.output))

    def _steps(self, nodes: Iterable[Message]) -> list[ParsedNode]:
        return [self._step(self._with_arguments(node)) for node in nodes]

    def _with_arguments(self, node: Message) -> Message:
        """The node, with the enclosing function's attributes in place of references to them."""
        if not self.arguments and not any(attribute.ref_attr_name for attribute in node.attribute):
            return node
        filled = messages.Node()
        filled.CopyFrom(node)
        del filled.attribute[:]
        for attribute in node.attribute:
            source = self.arguments.get(attribute.ref_attr_name) if attribute.ref_attr_name else attribute
            if source is not None:
                filled.attribute.append(source)
                filled.attribute[-1].name = attribute.name
        return filled

    def _step(self, node: Message) -> ParsedNode:
        domain, key = _domain(node.domain), (node.domain, node.op_type, node.overload)
        layer = LayerName(name_of(node), node.op_type) if self.names_layers else None
        head = (node.op_type, layer, _given(node.input), _given(node.output))
        if (function := self.functions.get(key)) is not None:
            defaults = {attribute.name: attribute for attribute in function.attribute_proto}
            check_names(node, {*function.attribute, *defaults})
            others = {other: f for other, f in self.functions.items() if other != key}
            return Called(*head, replace(self, functions=others)._function(function, node, defaults))
        opset = self.opsets.get(domain, 1)
        if not domain and (converter := converter_of(node.op_type, opset)):
            check_converted(node, opset)
            return Converted(*head, converter, self._attributes(node, converter, opset))
        schema = checked_schema(node, domain, opset)
        if schema is not None and (definition := self._standard(schema, node, opset)):
            return Called(*head, definition)
        op = f"{domain}.{node.op_type}" if domain else node.op_type
        raise UnimplementedError(f"the node {name_of(node)!r} has the op {op}, which Levada cannot import.")

    def _function(self, function: Message, node: Message, defaults: Mapping[str, Message]) -> Body:
        if len(_given(node.input)) > len(function.input) or len(_given(node.output)) > len(function.output):
            raise DataLossError(f"{described(node)} has more inputs or outputs than its function.")
        arguments = {**defaults, **{attribute.name: attribute for attribute in node.attribute}}
        inner = replace(self, opsets={**self.opsets, **_versions(function.opset_import)}, arguments=arguments)
        pairs = zip(function.output, node.output, strict=False)
        outputs = tuple(name if wanted else "" for name, wanted in pairs)
        return _closed(Body(tuple(function.input), {}, inner._steps(function.node), outputs), described(node))

    def _standard(self, schema: Any, node: Message, opset: int) -> Any:
        """The standard's own definition of an op, if it has one."""
        for attribute in node.attribute:
            value = _text(attribute_value(attribute))
            check_choice(node, attribute, [value], _CHOICES.get(attribute.name, ()))
        given = {name: a.default_value for name, a in schema.attributes.items() if a.default_value.type}
        defaults = {name: messages.Attribute.FromString(x.SerializeToString()) for name, x in given.items()}
        inner, message = replace(self, names_layers=False), node.SerializeToString()

        def parsed(serialized: bytes) -> Body:
            return inner._function(
                messages.Function.FromString(serialized), messages.Node.FromString(message), defaults
            )

        def nearest(versions: list[int]) -> int:
            return max((version for version in versions if version <= opset), default=min(versions))

        @functools.cache
        def for_types(types: tuple[TensorType | None, ...]) -> Body:
            version = nearest(schema.context_dependent_function_opset_versions)
            described_types = [_type_message(type).SerializeToString() for type in types]
            serialized = schema.get_context_dependent_function_with_opset_version(version, message, described_types)
            if not serialized:
                raise UnimplementedError("ONNX does not define the op for these attributes and inputs.")
            return parsed(serialized)

        if schema.has_context_dependent_function:
            return for_types
        if schema.has_function:
            return parsed(schema.get_function_with_opset_version(nearest(schema.function_opset_versions)))
        return None

    def _attributes(self, node: Message, converter: Converter, opset: int) -> dict[str, Any]:
        check_names(node, (converter.kinds.keys() - SUPPLIED) | _HINTS)
        found = {a.name: self._value(node, a, converter) for a in node.attribute if a.name not in _HINTS}
        supplied = {"opset": opset, "outputs": len(node.output), "training": None}
        found |= {name: value for name, value in supplied.items() if name in converter.kinds}
        try:
            converter.signature.bind(*_given(node.input), **found)
        except TypeError as error:
            raise DataLossError(f"{described(node)} does not fit its op: {error}.") from error
        return found

    def _value(self, node: Message, attribute: Message, converter: Converter) -> Any:
        value = attribute_value(attribute)
        if isinstance(value, messages.Graph):
            return self._graph(value)
        if isinstance(value, messages.Tensor | messages.SparseTensor):
            return files.tensor_of(value, self.path)
        if converter.kinds[attribute.name] is DType:
            is_unset = not value and converter.signature.parameters[attribute.name].default is None
            return None if is_unset else files.dtype_of(_type_code(value), described(node, attribute))
        items = tuple(map(_text, value if isinstance(value, list) else [value]))
        check_choice(node, attribute, items, converter.choices(attribute.name))
        return items if isinstance(value, list) else items[0]


def _text(value: Any) -> Any:
    return value.decode(errors="replace") if isinstance(value, bytes) else value


def _type_code(value: Any) -> Any:
    """The first Cast named its type."""
    return ELEMENT_TYPES.index(name) if (name := _text(value)) in ELEMENT_TYPES else value


def _type_message(type: TensorType | None) -> Message:
    if type is None:
        return messages.Type()
    shape = None if type.shape is None else {"dim": [{"dim_value": size} for size in type.shape]}
    return messages.Type(tensor_type={"elem_type": files.CODES[type.dtype], "shape": shape})


def _closed(body: Body, owner: str) -> Body:
    if undefined := body.captured:
        raise DataLossError(f"{owner} uses the value {undefined[0]!r} before anything has made it.")
    return body
