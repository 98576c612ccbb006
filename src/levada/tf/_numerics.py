"""Finding the op that first makes a NaN or an infinity."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from levada.core.device import Device, Kernel
from levada.core.dispatch import context, using
from levada.core.errors import InvalidArgumentError
from levada.core.primitive import Primitive
from levada.core.shapes import TensorType
from levada.ops.subgraphs import HigherOrder


def _holds(test: np.ufunc, arrays: Sequence[Any]) -> bool:
    """The kind V is bfloat16's."""
    return any(array.dtype.kind in "fcV" and test(array).any() for array in map(np.asarray, arrays))


class CheckingDevice(Device):
    """Runs graphs op by op with the kernels of `inner`, and looks at every result.

    An infinity that an op was given, such as a mask's, may pass through it. A NaN may not.
    """

    remembers_lines = True

    def __init__(self, inner: Device) -> None:
        super().__init__()
        self.inner, self.place = inner, inner.place

    def kernel(self, primitive: Primitive, types: Sequence[TensorType]) -> Kernel:
        if isinstance(primitive, HigherOrder):  # Its graphs' own ops are checked.
            return super().kernel(primitive, types)
        unchecked = self.inner.kernel(primitive, types)

        def checked(*arrays: np.ndarray) -> Any:
            with using(device=self.inner):  # What happens inside a composite is its own business.
                values = unchecked(*arrays)
            results = values if isinstance(values, tuple) else (values,)
            if _holds(np.isnan, results):
                event = "was given a NaN" if _holds(np.isnan, arrays) else "made a NaN"
            elif _holds(np.isinf, results) and not _holds(np.isinf, arrays):
                event = "made an infinity"
            else:
                return values
            raise InvalidArgumentError(
                f"{primitive.name} {event}. Its inputs are {', '.join(map(str, types)) or 'none'}.",
                remedy="The op belongs to that line, or to that line's gradient.",
                location=context.location,
            )

        return checked
