"""Protobuf messages that are declared at run time, so that nothing is generated or imported until it is used."""

import re
from collections.abc import Mapping
from functools import cached_property
from typing import Any

_FIELD = re.compile(
    r"""
    (?: (?P<label>repeated|packed|required|optional)\ | oneof\ (?P<oneof>\w+)\ )?
    (?: map<(?P<key>\w+),\ (?P<value>[\w.]+)> | (?P<type>[\w.]+) )
    \ (?P<name>\w+)\ =\ (?P<number>\d+)
    (?: \ default\ (?P<default>.+) )?
    """,
    re.VERBOSE,
)


class Schema:
    """The messages and enums of one protobuf package; `schema.Name` is a message's class.

    A message is a string of fields, separated by semicolons or line breaks. An enum is a dict of its values. A name
    with a dot is nested in the message before the dot, which must come first. Types are found as in a .proto file.

        Schema("zoo", {
            "Cage": "string name = 1; packed float sizes = 2; map<string, Animal> animals = 3",
            "Animal": "Diet diet = 1 default MEAT; oneof age int32 days = 2; oneof age float years = 3",
            "Animal.Diet": {"PLANTS": 0, "MEAT": 1},
        }, syntax="proto2")

    A field's label is `repeated`, `packed` (repeated, and packed in proto2 too), `required`, `optional` (which
    changes nothing) or `oneof GROUP`. Fields that are left out survive parsing and serializing, as unknown fields.
    """

    def __init__(
        self, package: str, definitions: Mapping[str, str | Mapping[str, int]], syntax: str = "proto3"
    ) -> None:
        self._package = package
        self._definitions = definitions
        self._syntax = syntax

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self._definitions:
            raise AttributeError(name)
        from google.protobuf.internal.enum_type_wrapper import EnumTypeWrapper
        from google.protobuf.message_factory import GetMessageClass

        full_name = f"{self._package}.{name}"
        found: Any
        if isinstance(self._definitions[name], str):
            found = GetMessageClass(self._pool.FindMessageTypeByName(full_name))
        else:
            found = EnumTypeWrapper(self._pool.FindEnumTypeByName(full_name))
        return vars(self).setdefault(name, found)

    def __dir__(self) -> list[str]:
        return [name for name in self._definitions if "." not in name]

    def extend(self, definitions: Mapping[str, str | Mapping[str, int]]) -> None:
        """Add messages, enums, and fields or values to those that exist. Classes from before stay as they were."""
        merged: dict[str, Any] = dict(self._definitions)
        for name, added in definitions.items():
            if isinstance(added, str):
                fields = map(str.strip, re.split("[;\n]", f"{merged.get(name, '')};{added}"))
                merged[name] = ";".join(dict.fromkeys(fields))
            else:
                merged[name] = {**merged.get(name, {}), **added}
        extended = Schema(self._package, merged, self._syntax)
        try:
            _ = extended._pool
        except (KeyError, TypeError) as error:
            raise ValueError(f"Cannot add these fields: {error}") from error
        self.__dict__ = vars(extended)

    @cached_property
    def _pool(self) -> Any:
        """A pool of its own, so that the real framework's messages can be loaded in the same process."""
        from google.protobuf import descriptor_pb2, descriptor_pool

        file = descriptor_pb2.FileDescriptorProto(name=self._package, package=self._package, syntax=self._syntax)
        messages: dict[str, Any] = {}
        for path, definition in self._definitions.items():
            outer, _, name = path.rpartition(".")
            if isinstance(definition, str):
                messages[path] = (messages[outer].nested_type if outer else file.message_type).add(name=name)
                for field in filter(None, map(str.strip, re.split("[;\n]", definition))):
                    _declare(messages[path], field)
            else:
                values = [{"name": label, "number": number} for label, number in definition.items()]
                (messages[outer] if outer else file).enum_type.add(name=name, value=values)
        pool = descriptor_pool.DescriptorPool()
        pool.Add(file)
        return pool


def _declare(message: Any, text: str) -> None:
    """Add the field that `text` declares to a message's descriptor."""
    if not (parts := _FIELD.fullmatch(text)):
        raise ValueError(f"{text!r}, in message {message.name}, does not declare a field.")
    label, type = parts["label"], parts["type"]
    if parts["key"]:  # A map is a repeated message of a key and a value.
        label, type = "repeated", parts["name"].title().replace("_", "") + "Entry"
        entry = message.nested_type.add(name=type, options={"map_entry": True})
        _declare(entry, f"{parts['key']} key = 1")
        _declare(entry, f"{parts['value']} value = 2")
    field = message.field.add(name=parts["name"], number=int(parts["number"]), default_value=parts["default"])
    field.label = field.LABEL_REPEATED if label == "packed" else f"LABEL_{(label or 'optional').upper()}"
    if label == "packed":
        field.options.packed = True
    if type.islower():
        field.type = f"TYPE_{type.upper()}"
    else:
        field.type_name = type
    if group := parts["oneof"]:
        if group not in (groups := [oneof.name for oneof in message.oneof_decl]):
            message.oneof_decl.add(name=group)
        field.oneof_index = [*groups, group].index(group)
