"""Attention layers."""

import math
import string
from typing import Any

from levada import ops
from levada.core.errors import ShapeError
from levada.core.tensor import Tensor
from levada.keras import regularizers
from levada.keras.dialects import differences, with_defaults
from levada.keras.engine.serialization import serialize
from levada.keras.initializers import Initializer
from levada.keras.layers._arguments import choice, count, fraction, listed
from levada.keras.layers._base import Seeded
from levada.keras.layers._core import EinsumDense
from levada.nn import attention
from levada.nn.dropout import dropout


def _expanded(mask: Any, axis: int) -> Any:
    return None if mask is None else ops.expand_dims(ops.cast(mask, bool), axis)


def _fresh(initializer: Any) -> Any:
    """An initializer may repeat its values, so each weight gets a clone."""
    return initializer.clone() if isinstance(initializer, Initializer) else initializer


class _Attending(Seeded):
    supports_masking = True

    def __init__(self, dropout: float, seed: int | None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.dropout = fraction("dropout", dropout)
        self._set_seed(seed)

    def _may_draw(self) -> bool:
        return bool(self.dropout)

    def _dropout(self, training: Any) -> tuple[Tensor | None, float]:
        """The key and the rate of this call's dropout."""
        return (self._key(), float(self.dropout)) if training and self.dropout else (None, 0.0)


class Attention(_Attending):
    """Luong's attention, on a list of the query, the value and optionally the key."""

    _omitted_when_off = ("causal",)

    def __init__(
        self,
        use_scale: bool = False,
        score_mode: str = "dot",
        dropout: float = 0.0,
        seed: int | None = None,
        *,
        causal: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(dropout, seed, **kwargs)
        self.use_scale, self.score_mode, self.causal = (
            use_scale,
            choice("score_mode", score_mode, ("dot", "concat")),
            causal,
        )

    def build(self, input_shape: Any) -> None:
        concat = self.score_mode == "concat"
        self.scale = self._weight("scale", initializer="ones") if self.use_scale else None
        self.concat_score_weight = self._weight("concat_score_weight", initializer="ones") if concat else None

    def _calculate_scores(self, query: Tensor, key: Tensor) -> Tensor:
        if self.concat_score_weight is None:
            return attention.dot_scores(query, key, self.scale)
        return ops.reduce_sum(attention.additive_terms(query, key, self.scale), -1) * self.concat_score_weight

    def call(
        self,
        inputs: Any,
        mask: Any = None,
        training: Any = False,
        return_attention_scores: bool = False,
        use_causal_mask: bool = False,
    ) -> Any:
        if not isinstance(inputs, list | tuple) or len(inputs) not in (2, 3):
            raise ShapeError(f"{type(self).__name__} takes [query, value] or [query, value, key].")
        (query, value), (query_mask, value_mask) = inputs[:2], (mask or [None, None])[:2]
        key, visible, causal = inputs[-1], _expanded(value_mask, -2), bool(use_causal_mask or self.causal)
        spreads = value_mask is not None and not differences.ATTENDING_TO_NOTHING_GIVES_ZERO(self._dialect)
        masking, (random_key, rate) = "add" if spreads else "zero", self._dropout(training)
        if type(self)._calculate_scores is Attention._calculate_scores and self.concat_score_weight is None:
            query = query if self.scale is None else query * self.scale
            outputs, weights = attention.attend(
                query, key, value, None, visible, random_key, masking=masking, causal=causal, rate=rate
            )
            if random_key is not None and return_attention_scores:
                weights = dropout(random_key, weights, rate)
        else:
            scores = self._calculate_scores(query, key)
            *_, queries, keys = ops.dims_of(scores)
            visible = attention.all_of(visible, attention.position_mask(queries, keys, causal))
            weights = attention.attention_weights(scores, visible, masking)
            weights = weights if random_key is None else dropout(random_key, weights, rate)
            outputs = weights @ value
        outputs = outputs if query_mask is None else ops.where(_expanded(query_mask, -1), outputs, 0)
        return (outputs, weights) if return_attention_scores else outputs

    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        return mask[0] if mask else None


class AdditiveAttention(Attention):
    """Bahdanau's attention."""

    def __init__(
        self,
        use_scale: bool = True,
        dropout: float = 0.0,
        seed: int | None = None,
        *,
        causal: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(use_scale, "dot", dropout, seed, causal=causal, **kwargs)

    def build(self, input_shape: Any) -> None:
        self.scale = self._weight("scale", input_shape[0][-1]) if self.use_scale else None

    def _calculate_scores(self, query: Tensor, key: Tensor) -> Tensor:
        terms = attention.additive_terms(query, key)
        return ops.reduce_sum(terms if self.scale is None else terms * self.scale, -1)


class _Heads(_Attending):
    """Projects queries, keys and values to (batch, *positions, heads, depth), attends, and projects back."""

    _omitted_when_off = ("sliding_window", "use_gate")
    _unused = ("query_shape", "key_shape", "value_shape", "softmax_robust_masking")

    def __init__(
        self,
        dropout: float,
        seed: int | None,
        use_bias: bool,
        sliding_window: int | None,
        use_gate: bool,
        activity_regularizer: Any,
        **kwargs: Any,
    ) -> None:
        super().__init__(dropout, seed, **kwargs)
        self.use_bias, self.sliding_window, self.use_gate = use_bias, sliding_window, use_gate
        # Each projection is regularized, and the result is the last one's.
        self._activity_regularizer = regularizers.get(activity_regularizer)

    def _projection(self, name: str, shape: Any, summed: int, sizes: Any, activation: Any = None) -> EinsumDense:
        """A built layer that takes the last `summed` axes of `shape` to axes of these sizes."""
        free, labels = len(shape) - summed, string.ascii_lowercase[: len(shape) + len(sizes)]
        made = labels[len(shape) :]
        layer = EinsumDense(
            f"{labels[: len(shape)]},{labels[free:]}->{labels[:free]}{made}",
            [*[None] * (free - 1), *sizes],
            activation,
            made if self.use_bias else None,
            kernel_initializer=_fresh(self.kernel_initializer),
            bias_initializer=_fresh(self.bias_initializer),
            kernel_regularizer=self.kernel_regularizer,
            bias_regularizer=self.bias_regularizer,
            activity_regularizer=self._activity_regularizer,
            kernel_constraint=self.kernel_constraint,
            bias_constraint=self.bias_constraint,
            name=name,
            dtype=self.dtype_policy,
        )
        layer.build(tuple(shape))
        return layer

    def _sizes(self) -> tuple[int, int, int, int]:
        """The numbers of query heads and of key heads, and the depths of keys and of values."""
        raise NotImplementedError

    def build(self, query_shape: Any, value_shape: Any, key_shape: Any = None) -> None:
        heads, key_heads, key_dim, value_dim = self._sizes()
        query, value, key = query_shape, value_shape, key_shape or value_shape
        self._query_dense = self._projection("query", query, 1, [heads, key_dim])
        self._key_dense = self._projection("key", key, 1, [key_heads, key_dim])
        self._gate_dense = (
            self._projection("gate", query, 1, [heads, value_dim], "sigmoid") if self.use_gate else None
        )
        self._value_dense = self._projection("value", value, 1, [key_heads, value_dim])
        attended = (*query[:-1], heads, value_dim)
        sizes = listed(vars(self).get("output_shape") or query[-1])
        self._output_dense = self._projection("attention_output", attended, 2, sizes)

    def build_from_config(self, config: Any) -> None:
        """Keras 2 records only the query's shape there, so the layer waits for its first call."""
        if "shapes_dict" in config:
            super().build_from_config(config)

    def _attended_axes(self, rank: int) -> list[int]:
        return list(range(1, rank - 1))

    @with_defaults
    def call(
        self,
        query: Tensor,
        value: Tensor,
        key: Tensor | None = None,
        query_mask: Any = None,
        value_mask: Any = None,
        key_mask: Any = None,
        attention_mask: Any = None,
        return_attention_scores: bool = False,
        training: Any = None,
        use_causal_mask: bool = False,
    ) -> Any:
        padding = _expanded(query_mask, -1), _expanded(value_mask, -2), _expanded(key_mask, -2)
        is_padded = any(x is not None for x in padding) and differences.HEADS_HEED_MASKS(self._dialect)
        mask = attention.all_of(attention_mask, *padding * is_padded)
        layout = attention.Layout(query.rank + 1, self._attended_axes(query.rank))
        causal, window = bool(use_causal_mask), self.sliding_window or None
        if layout.axes != [1]:  # Keras still counts positions along the first axis alone.
            seen = attention.position_mask(ops.dims_of(query)[1], ops.dims_of(value)[1], causal, window)
            mask, causal, window = attention.all_of(mask, seen), False, None
        queries, values = self._query_dense(query), self._value_dense(value)
        keys = self._key_dense(value if key is None else key)
        # Keras 3's fused kernel and its plain code differ in what a query that sees nothing attends to.
        if query.rank == 3 and not (self.dropout or return_attention_scores):
            row, matters = differences.FUSED_ATTENTION_MASKING, query_mask is not None
        else:
            row, matters = differences.SOFTMAX_MASKING, is_padded or attention_mask is not None
        masking = row(self._dialect) if matters else row.quietly(self._dialect)
        random_key, rate = self._dropout(training)
        attended, weights = attention.attend(
            layout.joined(queries),
            layout.joined(keys),
            layout.joined(values),
            mask=layout.joined_mask(mask, queries, keys),
            random_key=random_key,
            scale=1 / math.sqrt(keys.dims[-1]),
            masking=masking,
            causal=causal,
            window=window,
            groups=queries.dims[-2] // keys.dims[-2],
            rate=rate,
        )
        attended = layout.restored(attended, queries)
        outputs = self._output_dense(attended if self._gate_dense is None else attended * self._gate_dense(query))
        return (outputs, layout.split_scores(weights, queries, keys)) if return_attention_scores else outputs

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"activity_regularizer": serialize(self._activity_regularizer)}


class MultiHeadAttention(_Heads):
    """Scaled dot-product attention in `num_heads` heads. Call it with a query and a value."""

    def __init__(
        self,
        num_heads: int,
        key_dim: int,
        value_dim: int | None = None,
        dropout: float = 0.0,
        use_bias: bool = True,
        output_shape: Any = None,
        attention_axes: Any = None,
        *,
        sliding_window: int | None = None,
        use_gate: bool = False,
        kernel_initializer: Any = "glorot_uniform",
        bias_initializer: Any = "zeros",
        kernel_regularizer: Any = None,
        bias_regularizer: Any = None,
        activity_regularizer: Any = None,
        kernel_constraint: Any = None,
        bias_constraint: Any = None,
        seed: int | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(dropout, seed, use_bias, sliding_window, use_gate, activity_regularizer, **kwargs)
        self._set_kernel_options(kernel_initializer, kernel_regularizer, kernel_constraint)
        self._set_bias_options(bias_initializer, bias_regularizer, bias_constraint)
        self.num_heads, self.key_dim = count("num_heads", num_heads), count("key_dim", key_dim)
        self.value_dim, self.output_shape = value_dim or self.key_dim, output_shape
        self.attention_axes = None if attention_axes is None else tuple(listed(attention_axes))

    def _sizes(self) -> tuple[int, int, int, int]:
        return self.num_heads, self.num_heads, self.key_dim, count("value_dim", self.value_dim)

    def _attended_axes(self, rank: int) -> list[int]:
        if self.attention_axes is None:
            return super()._attended_axes(rank)
        return [axis % rank for axis in self.attention_axes]


class GroupedQueryAttention(_Heads):
    """Several query heads share each head of the keys and values."""

    def __init__(
        self,
        head_dim: int,
        num_query_heads: int,
        num_key_value_heads: int,
        dropout: float = 0.0,
        use_bias: bool = True,
        *,
        sliding_window: int | None = None,
        use_gate: bool = False,
        kernel_initializer: Any = "glorot_uniform",
        bias_initializer: Any = "zeros",
        kernel_regularizer: Any = None,
        bias_regularizer: Any = None,
        activity_regularizer: Any = None,
        kernel_constraint: Any = None,
        bias_constraint: Any = None,
        seed: int | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(dropout, seed, use_bias, sliding_window, use_gate, activity_regularizer, **kwargs)
        self._set_kernel_options(kernel_initializer, kernel_regularizer, kernel_constraint)
        self._set_bias_options(bias_initializer, bias_regularizer, bias_constraint)
        self.head_dim, self.num_query_heads, self.num_key_value_heads = (
            head_dim,
            num_query_heads,
            num_key_value_heads,
        )

    def _sizes(self) -> tuple[int, int, int, int]:
        if self.num_query_heads % self.num_key_value_heads:
            raise ValueError("`num_key_value_heads` must divide `num_query_heads`.")
        return self.num_query_heads, self.num_key_value_heads, self.head_dim, self.head_dim


GroupQueryAttention = GroupedQueryAttention
