"""What a layer asks of its inputs."""

from dataclasses import dataclass, fields
from typing import Any

from levada.core import nest, shapes
from levada.core.errors import ShapeError
from levada.core.shapes import TensorType
from levada.core.tensor import Operand, Tensor
from levada.keras.engine.serialization import Configurable


@dataclass
class InputSpec(Configurable):
    dtype: Any = None
    shape: Any = None
    ndim: int | None = None
    max_ndim: int | None = None
    min_ndim: int | None = None
    axes: dict[int, int | None] | None = None
    allow_last_axis_squeeze: bool = False
    name: str | None = None
    optional: bool = False

    def get_config(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def unmet(self, found: TensorType) -> str | None:
        """The first requirement that a tensor of this type does not meet."""
        if self.dtype is not None and found.dtype != self.dtype:
            return f"dtype={self.dtype}"
        if (shape := found.shape) is None:
            return None
        rank = len(shape)
        if self.ndim is not None and rank != self.ndim and not self.allow_last_axis_squeeze:
            return f"ndim={self.ndim}"
        if self.max_ndim is not None and rank > self.max_ndim:
            return f"max_ndim={self.max_ndim}"
        if self.min_ndim is not None and rank < self.min_ndim:
            return f"min_ndim={self.min_ndim}"
        for axis, size in (self.axes or {}).items():
            if size is not None and (not -rank <= axis < rank or shape[axis] not in (size, None)):
                return f"axis {axis} of input shape to have value {size}"
        if self.shape is not None:
            pair = [tuple(self.shape), shape]
            if self.allow_last_axis_squeeze:
                pair = [sizes[:-1] if sizes[-1:] == (1,) else sizes for sizes in pair]
            if not shapes.compatible(*pair):
                return f"shape={tuple(self.shape)}"
        return None


def check_inputs(specs: Any, inputs: Any, layer: str) -> None:
    if type(specs) is InputSpec and type(inputs) is Tensor and specs.unmet(inputs.type) is None:
        return
    for position, (spec, x) in enumerate(zip(nest.flatten(specs), nest.flatten(inputs), strict=False)):
        if spec is not None and isinstance(x, Operand) and (expected := spec.unmet(x.type)):
            raise ShapeError(
                f'Input {position} of layer "{layer}" is incompatible with the layer: expected {expected}, '
                f"but found {x.type}."
            )
