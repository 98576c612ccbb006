"""Where a functional model starts."""

from typing import Any

from levada.core.shapes import TensorShape, TensorType
from levada.core.tensor import Tensor
from levada.keras.dialects import differences, with_defaults
from levada.keras.engine.graph_mode import graph_mode_of
from levada.keras.engine.layer import Layer
from levada.keras.engine.settings import get_uid
from levada.keras.engine.symbolic import LayerCall, floating, is_symbolic


class InputLayer(Layer):
    def __init__(
        self,
        shape: Any = None,
        batch_size: int | None = None,
        dtype: Any = None,
        sparse: bool | None = None,
        ragged: bool | None = None,
        batch_shape: Any = None,
        input_tensor: Any = None,
        optional: bool = False,
        name: str | None = None,
        *,
        input_shape: Any = None,
        batch_input_shape: Any = None,
    ) -> None:
        for keyword, value in {"sparse": sparse, "ragged": ragged}.items():
            if value:
                raise NotImplementedError(f"Levada lacks inputs with `{keyword}=True`. Pad to a dense tensor.")
        shape = input_shape if shape is None else shape
        batch_shape = batch_input_shape if batch_shape is None else batch_shape
        if input_tensor is not None:
            batch_shape, dtype = TensorShape(input_tensor.shape).sizes, input_tensor.dtype
        if batch_shape is None and shape is None:
            raise ValueError("An input needs a `shape`, which leaves out the batch size, or a `batch_shape`.")
        if not name and differences.HAS_OLD_NAMES.value_in(self._dialect):
            name = f"input_{get_uid('input')}"
        super().__init__(name=name, dtype=dtype)
        self.batch_shape = (batch_size, *TensorShape(shape)) if batch_shape is None else tuple(batch_shape)
        self.optional, self.built = optional, True
        call = LayerCall(self, (), {})
        (call.output_tensors,) = floating(call, [], [TensorType(self._compute_type, self.batch_shape)])
        self._inbound_nodes.append(call)
        if (graph := graph_mode_of(input_tensor)) is not None:
            graph.stand_for(call.output_tensors, input_tensor)

    def get_config(self) -> dict[str, Any]:
        config = {"batch_shape": self.batch_shape, "dtype": self.dtype, "sparse": False, "name": self.name}
        return config | ({"optional": True} if self.optional else {})


@with_defaults
def Input(
    shape: Any = None,
    batch_size: int | None = None,
    dtype: Any = None,
    sparse: bool | None = None,
    ragged: bool | None = None,
    batch_shape: Any = None,
    name: str | None = None,
    tensor: Any = None,
    optional: bool = False,
) -> Tensor:
    """A symbolic tensor, on which layers and ops are called to describe a model."""
    if is_symbolic(tensor):
        return tensor
    return InputLayer(
        shape,
        batch_size,
        dtype=dtype,
        sparse=sparse,
        ragged=ragged,
        batch_shape=batch_shape,
        input_tensor=tensor,
        optional=optional,
        name=name,
    ).output
