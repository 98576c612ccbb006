"""A model as an ONNX file.

The model is traced with a symbol for each free size, frozen, and lowered to steps (`builder` and its rules), which
are then joined (`fusing`). The size expressions that they use become steps too (`formulas`). `cases` accounts for
what the trace took for granted of those sizes.
"""

import itertools
import os
from collections.abc import Mapping, Sequence
from typing import Any

from levada.core.dispatch import eagerly
from levada.core.shapes import TensorType
from levada.deploy.model import ExportError, Model
from levada.deploy.onnx import package  # It says how to install `onnx`, if that is missing.

# Importing a module of rules registers them.
from levada.deploy.onnx.writing import control, deferred, images, moving, pointwise, recurrent, reducing
from levada.deploy.onnx.writing.cases import for_all_sizes
from levada.deploy.onnx.writing.saving import save


def write(
    model: Model,
    path: str | os.PathLike[str],
    batch: int | None = None,
    shapes: Mapping[str, Sequence[int]] | None = None,
) -> None:
    """Every size that the model leaves free stays so, unless `batch` or an input's whole shape fixes it."""
    with eagerly():
        body, names = for_all_sizes(model, _declared(model, batch, shapes or {}))
    save(model, body, names, path)


def _declared(model: Model, batch: int | None, shapes: Mapping[str, Sequence[int]]) -> dict[str, TensorType]:
    """The types of the inputs, with None for each size that stays free."""
    for size in (*([] if batch is None else [batch]), *itertools.chain(*shapes.values())):
        if size < 1:
            raise ExportError(f"A size must be at least 1, but {size} was given.")
    ranked = {name: [size or 1 for size in x.shape] for name, x in model.inputs.items() if x.shape is not None}
    model.types(sizes=ranked | dict(shapes))  # It names a shape that is missing or does not fit.
    return model.narrowed(batch, shapes)
