"""Checking one node against its op's schema."""

from collections.abc import Iterable, Sequence
from typing import Any

from levada.deploy.onnx.reading import forms
from levada.deploy.onnx.reading.registry import NEWEST_OPSET
from levada.formats.errors import DataLossError, UnimplementedError
from levada.formats.onnx_messages import ATTRIBUTE_TYPES, Message


def described(node: Message, attribute: Message | None = None) -> str:
    part = "" if attribute is None else f"the attribute {attribute.name!r} of "
    return f"{part}the node {name_of(node)!r} ({node.op_type})"


def name_of(node: Message) -> str:
    return str(node.name or next(iter(node.output), ""))


def check_names(node: Message, known: Iterable[str]) -> None:
    if unknown := {attribute.name for attribute in node.attribute}.difference(known):
        raise UnimplementedError(f"{described(node)} has the attribute {min(unknown)!r}, which Levada lacks.")


def check_choice(node: Message, attribute: Message, items: Iterable[Any], choices: Sequence[Any]) -> None:
    if choices and (unknown := [item for item in items if item not in choices]):
        allowed = ", ".join(map(repr, choices))
        raise UnimplementedError(f"{described(node, attribute)} is {unknown[0]!r}, but can be {allowed}.")


def checked_schema(node: Message, domain: str, opset: int) -> Any:
    """The op's schema, which the node is checked against. Ops that have left the standard have none."""
    if (schema := forms.schema_of(node.op_type, domain, opset)) is None:
        return None
    if schema.since_version > NEWEST_OPSET:
        raise UnimplementedError(
            f"{described(node)} is of opset {schema.since_version}, and Levada knows those up to {NEWEST_OPSET}.",
            remedy="Export the model for an earlier opset.",
        )
    _check_form(node, forms.Form.of(schema))
    return schema


def check_converted(node: Message, opset: int) -> None:
    """The same check for an op that has a converter, and so needs no schema."""
    if not forms.is_recorded(node.op_type, opset):
        checked_schema(node, "", opset)
    elif form := forms.recorded_form(node.op_type, opset):
        _check_form(node, form)


def _check_form(node: Message, form: forms.Form) -> None:
    check_names(node, form.attributes)
    for attribute in node.attribute:
        if ATTRIBUTE_TYPES[attribute.type] != (expected := form.attributes[attribute.name]):
            raise DataLossError(f"{described(node, attribute)} must be {expected}.")
    given = {attribute.name for attribute in node.attribute}
    if missing := [name for name in form.required if name not in given]:
        raise DataLossError(f"{described(node)} lacks the attribute {missing[0]!r}.")
    if not form.least_inputs <= len(node.input) <= form.most_inputs or len(node.output) > form.most_outputs:
        raise DataLossError(
            f"{described(node)} cannot have {len(node.input)} inputs and {len(node.output)} outputs."
        )
    for name, formal in zip(node.input, form.single_inputs, strict=False):
        if formal and not name:
            raise DataLossError(f"{described(node)} lacks its input {formal!r}.")
