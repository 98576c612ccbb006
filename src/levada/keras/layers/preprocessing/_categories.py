"""Layers that put values into numbered bins, and the encodings of those numbers."""

from typing import Any

import numpy as np

from levada import ops
from levada.core import dtypes
from levada.core.conversion import convert
from levada.core.tensor import Tensor
from levada.data import RaggedTensor, SparseTensor, columns, strings
from levada.data.lookups import Lookup
from levada.data.ragged import map_flat
from levada.keras.dialects import differences
from levada.keras.layers._arguments import choice, count
from levada.keras.layers._base import BuiltinLayer
from levada.keras.layers.preprocessing._adapting import batches
from levada.ops.checks import InRange

_OLD_MODES = {"binary": "multi_hot", "tf-idf": "tf_idf"}


class Encoding(BuiltinLayer):
    """A layer with an `output_mode` and `sparse`."""

    _modes: tuple[str, ...] = ("int", "one_hot", "multi_hot", "count")

    def __init__(self, output_mode: str, sparse: bool, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.output_mode = choice("output_mode", _OLD_MODES.get(output_mode, output_mode), self._modes)
        self.sparse = sparse
        if sparse and output_mode == "int":
            raise ValueError("`sparse` cannot be set when `output_mode` is 'int'.")

    def _encoding_dtype(self) -> str:
        return self.compute_dtype

    def _encoded(self, numbers: Any, depth: int, weights: Any = None, scales: Any = None) -> Any:
        """Numbers below `depth` in the output mode. A negative one stands for nothing."""
        if self.output_mode == "int":
            return numbers
        dtype = self._encoding_dtype()
        if isinstance(numbers, RaggedTensor | SparseTensor):
            numbers = numbers.to_tensor(-1) if isinstance(numbers, RaggedTensor) else numbers.to_dense(-1)
        numbers = numbers if numbers.rank else numbers[None]
        if self.output_mode == "one_hot" and (
            numbers.dims[-1] != 1 or (numbers.rank == 1 and differences.LONE_TOKEN_IS_A_BATCH(self._dialect))
        ):
            numbers = numbers[..., None]
        amounts = ops.cast(numbers >= 0, dtype) * (1 if weights is None else ops.cast(weights, dtype))
        is_joined = self.output_mode != "one_hot" and numbers.rank > 2
        if is_joined and differences.ENCODING_JOINS_THE_SECOND_AXIS(self._dialect):
            numbers, amounts = (ops.move_axis(x, 1, -1) for x in (numbers, amounts))
        empty = ops.zeros([*ops.dims_of(numbers)[:-1], depth], dtype)
        kind = "max" if self.output_mode == "multi_hot" else "sum"
        result = ops.scatter_along_axis(empty, ops.maximum(numbers, 0), amounts, -1, kind)
        result = result if scales is None else result * ops.cast(scales, dtype)
        return SparseTensor.from_dense(result) if self.sparse else result


class CategoryEncoding(Encoding):
    _modes = ("one_hot", "multi_hot", "count")

    def __init__(
        self, num_tokens: Any = None, output_mode: str = "multi_hot", sparse: bool = False, **kwargs: Any
    ) -> None:
        super().__init__(output_mode, sparse, **kwargs)
        self.num_tokens = count("num_tokens", num_tokens)

    def call(self, inputs: Any, count_weights: Any = None) -> Any:
        if count_weights is not None and self.output_mode != "count":
            raise ValueError("`count_weights` can be given only when `output_mode` is 'count'.")
        check = InRange(self.name, self.num_tokens, "token")
        return self._encoded(
            map_flat(lambda x: check(ops.cast(x, "int64")), inputs), self.num_tokens, count_weights
        )


class Hashing(Encoding):
    def __init__(
        self,
        num_bins: int,
        mask_value: Any = None,
        salt: Any = None,
        output_mode: str = "int",
        sparse: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(output_mode, sparse, **kwargs)
        self.num_bins, self.mask_value = count("num_bins", num_bins), mask_value
        if self.output_mode == "int" and not self._compute_type.is_integer:
            self.dtype_policy = "int64"
        self.salt = [salt] * 2 if isinstance(salt, int) else salt
        if salt is not None and (isinstance(salt, str) or len(self.salt) != 2):
            raise ValueError(f"`salt` must be an integer or a pair of them, not {salt!r}.")

    def _lookup(self) -> Lookup:
        """With a `mask_value`, the first bin is that value's alone."""
        salt, mask = self.salt and tuple(self.salt), strings.encoded(self.mask_value)
        if mask is None or self.num_bins == 1:
            return Lookup({}, 0, self.num_bins, salt)
        return Lookup({mask: 0}, 1, self.num_bins - 1, salt)

    def call(self, inputs: Any) -> Any:
        def bins(x: Tensor) -> Tensor:
            found = strings.combined(
                self._lookup(), dtypes.int64, x if x.dtype is dtypes.string else ops.cast(x, "int64")
            )
            return ops.cast(found, self.compute_dtype) if self.output_mode == "int" else found

        return self._encoded(map_flat(bins, inputs), self.num_bins)


class HashedCrossing(Encoding):
    """Hashes each combination of several columns of integers or strings into a bin."""

    _modes = ("int", "one_hot")
    _convert_input_args = False

    def __init__(self, num_bins: int, output_mode: str = "int", sparse: bool = False, **kwargs: Any) -> None:
        super().__init__(output_mode, sparse, **kwargs)
        self.num_bins = count("num_bins", num_bins)
        if self.output_mode == "int" and not self._compute_type.is_integer:
            self.dtype_policy = "int64"

    def call(self, inputs: Any) -> Any:
        if not isinstance(inputs, list | tuple) or len(inputs) < 2:
            raise ValueError(f"'{self.name}' takes a list of two or more inputs.")
        first, *_ = tensors = list(map(convert, inputs))
        is_column = first.dims[1:] in ((), (1,)) and all(x.dims == first.dims for x in tensors)
        if not is_column or not all(x.dtype.is_integer or x.dtype is dtypes.string for x in tensors):
            raise ValueError(f"'{self.name}' takes integers or strings, all of shape (), (n,) or (n, 1).")
        bins = ops.reshape(columns.hashed_cross(tensors, self.num_bins), ops.dims_of(first))
        return self._encoded(
            ops.cast(bins, self.compute_dtype) if self.output_mode == "int" else bins, self.num_bins
        )


def _thinned(summary: np.ndarray, step: float) -> np.ndarray:
    """Rows of values and of how many each stands for, reduced to one value for each `step` of the total."""
    if summary.shape[1] * step < 1:
        return summary
    totals, shares = summary[1].cumsum(), np.arange(0, 1, step) + step
    values, reached = (np.interp(shares, totals / totals[-1], row) for row in (summary[0], totals))
    return np.stack([values, np.diff(reached, prepend=0)])


class Discretization(Encoding):
    """Each bin holds its lower boundary. `adapt` estimates quantiles, to within a share of about `epsilon`."""

    def __init__(
        self,
        bin_boundaries: Any = None,
        num_bins: int | None = None,
        epsilon: float = 0.01,
        output_mode: str = "int",
        sparse: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(output_mode, sparse, **kwargs)
        self.bin_boundaries = None if bin_boundaries is None else np.asarray(bin_boundaries).tolist()
        self.num_bins = count("num_bins", num_bins) if bin_boundaries is None else num_bins
        self.epsilon = epsilon
        is_unset = self.output_mode == "int" and not self._compute_type.is_integer
        if is_unset and differences.BIN_NUMBERS_ARE_WIDE(self._dialect):
            self.dtype_policy = "int64"

    def adapt(self, data: Any, batch_size: int | None = None, steps: int | None = None) -> None:
        bins, summary = count("num_bins", self.num_bins), np.empty((2, 0))
        skips = differences.QUANTILES_SKIP_THE_FIRST_STRIDE(self._dialect)
        usual = 32 if skips else len(data) if hasattr(data, "__array__") else None
        for batch in batches(self, data, batch_size or usual, steps):
            values = np.sort(batch.numpy(), axis=None)
            spacing = len(values) / (1 / self.epsilon)
            stride = max(int(spacing) if skips else spacing, 1)
            kept = values[int(spacing) if skips else int(stride) - 1 :: int(stride)]
            merged = np.hstack([summary, [kept, np.full(len(kept), stride)]])
            summary = _thinned(merged[:, merged[0].argsort()], self.epsilon)
        self.bin_boundaries = _thinned(summary, 1 / bins)[0, :-1].astype(np.float32).tolist()

    def call(self, inputs: Any) -> Any:
        if self.bin_boundaries is None:
            raise ValueError(f"'{self.name}' has no bin_boundaries yet. Call its `adapt`.")

        def bins(x: Tensor) -> Tensor:
            x = x if x.dtype.is_floating else ops.cast(x, "float64")
            is_below = x[..., None] < ops.cast(np.array(self.bin_boundaries, np.float32), x.dtype)
            dtype = self.compute_dtype if self._compute_type.is_integer else "int32"
            return ops.reduce_sum(ops.cast(~is_below, dtype), -1)  # NaN is in the last bin.

        return self._encoded(map_flat(bins, inputs), len(self.bin_boundaries) + 1)

    def compute_output_shape(self, input_shape: Any) -> Any:
        """Keras 3 declares no batch axis for the one-hot row of a lone value, though a call gives it one."""
        shape = super().compute_output_shape(input_shape)
        return shape[-1:] if self.output_mode == "one_hot" and not tuple(input_shape) else shape

    def get_config(self) -> dict[str, Any]:
        """Keras 3's class does not take `trainable`."""
        return {name: value for name, value in super().get_config().items() if name != "trainable"}
