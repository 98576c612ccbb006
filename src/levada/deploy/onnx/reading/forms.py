"""The attributes and the numbers of inputs and outputs that the standard gives each op.

`forms.json` has those of the ops with converters, so that most models load without the `onnx` package, which takes
longer to import than they take to load. `python -m tests.deploy.onnx_in.test_forms` records it from that package.
"""

import functools
import json
from pathlib import Path
from typing import Any, NamedTuple

from levada.deploy.onnx.reading.registry import NEWEST_OPSET
from levada.formats.errors import UnimplementedError

RECORDED = Path(__file__).with_name("forms.json")


class Form(NamedTuple):
    attributes: dict[str, str]
    """The type of each."""
    required: list[str]
    single_inputs: list[str]
    """In order, the name of each input that cannot be left out, or else ""."""
    least_inputs: int
    most_inputs: int
    most_outputs: int

    @staticmethod
    def of(schema: Any) -> "Form":
        attributes = dict(sorted(schema.attributes.items()))
        return Form(
            {name: attribute.type.name for name, attribute in attributes.items()},
            [name for name, attribute in attributes.items() if attribute.required],
            [x.name if x.option.name == "Single" else "" for x in schema.inputs],
            schema.min_input,
            schema.max_input,
            schema.max_output,
        )


@functools.cache
def _recorded() -> dict[str, dict[str, Any]]:
    """For each op, its forms by the opsets that introduced them."""
    found: dict[str, dict[str, Any]] = json.loads(RECORDED.read_bytes())
    return found


def is_recorded(op: str, opset: int) -> bool:
    return op in _recorded() and opset <= NEWEST_OPSET


def recorded_form(op: str, opset: int) -> Form | None:
    """None if the standard lacks the op in that opset."""
    forms = [form for since, form in _recorded()[op].items() if int(since) <= opset]
    return Form(*forms[-1]) if forms and forms[-1] else None


def schema_of(op: str, domain: str, opset: int) -> Any:
    """What the `onnx` package says of the op, or None."""
    from levada.deploy.onnx.package import onnx

    if not domain and opset > (known := onnx.defs.onnx_opset_version()):
        raise UnimplementedError(
            f"it is of opset {opset}, and the onnx package knows those up to {known}.",
            remedy="Upgrade that package, or export the model for an earlier opset.",
        )
    try:
        return onnx.defs.get_schema(op, opset, domain)
    except (onnx.defs.SchemaError, TypeError):
        return None
