"""The names of devices, on this machine or on another task's."""

from __future__ import annotations

import re
from typing import NamedTuple

from levada.core.errors import InvalidArgumentError

_PART = re.compile(
    r"job:(?P<job>[\w-]+)|replica:(?P<replica>\d+|\*)|task:(?P<task>\d+|\*)"
    r"|(?:(?:physical_)?device:)?(?P<kind>(?i:(?:xla_)?[cgt]pu))(?::(?P<number>\d+|\*))?"
)


class DeviceError(InvalidArgumentError, ValueError):
    """A device's name is malformed, or there is no such device."""


class Place(NamedTuple):
    """A device specification, as in TensorFlow's `DeviceSpec`. A field that is None is unspecified."""

    job: str | None = None
    replica: int | None = None
    task: int | None = None
    kind: str | None = None
    number: int | None = None

    @staticmethod
    def parse(name: str) -> Place:
        """From a name such as `/job:worker/task:1/device:GPU:0`, or `gpu:0`."""
        fields: dict[str, str] = {}
        for part in filter(None, name.split("/")):
            if (found := _PART.fullmatch(part)) is None:
                raise DeviceError(f"{name!r} is not a device's name.", remedy="Write it like '/GPU:0' or '/CPU:1'.")
            fields |= {field: text for field, text in found.groupdict().items() if text not in (None, "*")}
        replica, task, number = (int(fields[x]) if x in fields else None for x in ("replica", "task", "number"))
        return Place(fields.get("job"), replica, task, fields.get("kind", "").upper() or None, number)

    def within(self, outer: Place | None) -> Place:
        """This place, with its unspecified fields taken from `outer`."""
        if outer is None:
            return self
        return Place._make(other if own is None else own for own, other in zip(self, outer, strict=True))

    @property
    def local(self) -> Place:
        """The device's kind and number, without its job and task."""
        return Place(kind=self.kind, number=self.number)

    @property
    def full_name(self) -> str:
        return str(self.within(Place("localhost", 0, 0, "CPU", 0)))

    def __str__(self) -> str:
        parts = [f"/{name}:{x}" for name, x in zip(self._fields[:3], self, strict=False) if x is not None]
        device = f"/device:{self.kind}:{'*' if self.number is None else self.number}" if self.kind else ""
        return "".join(parts) + device


FIRST_CPU = Place(kind="CPU", number=0)
