"""Strings as rows of token numbers."""

from collections.abc import Mapping, MutableMapping
from functools import partial
from typing import Any

from levada import ops
from levada.core import dtypes
from levada.core.conversion import convert
from levada.core.errors import ShapeError
from levada.data import RaggedTensor, strings, texts as text
from levada.keras.layers._arguments import choice, listed
from levada.keras.layers._base import BuiltinLayer
from levada.keras.layers.preprocessing._adapting import batches
from levada.keras.layers.preprocessing._lookup import StringLookup

_STANDARDS = {
    "lower_and_strip_punctuation": partial(text.standardize, True, True),
    "lower": partial(text.standardize, True, False),
    "strip_punctuation": partial(text.standardize, False, True),
}
_SPLITS = {
    "whitespace": partial(text.split, None, -1),
    "character": partial(text.characters, ("utf-8", "replace", 0xFFFD)),
}


class TextVectorization(BuiltinLayer):
    """`standardize` and `split` may be functions of tensors."""

    def __init__(
        self,
        max_tokens: int | None = None,
        standardize: Any = "lower_and_strip_punctuation",
        split: Any = "whitespace",
        ngrams: Any = None,
        output_mode: str = "int",
        output_sequence_length: int | None = None,
        pad_to_max_tokens: bool = False,
        vocabulary: Any = None,
        idf_weights: Any = None,
        sparse: bool = False,
        ragged: bool = False,
        encoding: str = "utf-8",
        *,
        vocabulary_size: Any = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        if (output_mode != "int" and (output_sequence_length or ragged)) or (output_sequence_length and ragged):
            raise ValueError(
                "`output_sequence_length` and `ragged` exclude each other, and need output_mode='int'."
            )
        self.standardize: Any = (
            standardize if callable(standardize) else choice("standardize", standardize, [*_STANDARDS, None])
        )
        self.split = split if callable(split) else choice("split", split, [*_SPLITS, None])
        self.ngrams, self.output_sequence_length, self.ragged = ngrams, output_sequence_length, ragged
        self._lookup_layer = StringLookup(
            max_tokens,
            mask_token="",
            vocabulary=vocabulary,
            idf_weights=idf_weights,
            output_mode=output_mode,
            pad_to_max_tokens=pad_to_max_tokens,
            sparse=sparse,
            encoding=encoding,
            vocabulary_size=vocabulary_size,
        )
        self.vocabulary_size = self._lookup_layer.vocabulary_size

    def get_vocabulary(self, include_special_tokens: bool = True) -> list[str]:
        return self._lookup_layer.get_vocabulary(include_special_tokens)

    def set_vocabulary(self, vocabulary: Any, idf_weights: Any = None) -> None:
        self._lookup_layer.set_vocabulary(vocabulary, idf_weights)

    def adapt(self, data: Any, batch_size: int | None = None, steps: int | None = None) -> None:
        if self.split is None:
            batch_size = batch_size or self._lookup_layer._document_size(data)
        self._lookup_layer._learn(map(self._tokens, batches(self, data, batch_size, steps)))

    def _tokens(self, texts: Any) -> Any:
        texts = texts if isinstance(texts, RaggedTensor) else convert(texts, dtypes.string)
        if self.standardize is not None:
            named = isinstance(self.standardize, str)
            texts = strings.each(_STANDARDS[self.standardize], texts) if named else self.standardize(texts)
        if self.split is not None:
            if len(texts.shape) > 1:
                if texts.shape[-1] not in (1, None):
                    raise ShapeError(
                        f"'{self.name}' splits one string for each sample, but got shape {texts.shape}."
                    )
                texts = ops.squeeze(texts, -1)
            texts = self.split(texts) if callable(self.split) else strings.expanded(_SPLITS[self.split], texts)
        if self.ngrams is None:
            return texts
        widths = range(1, self.ngrams + 1) if isinstance(self.ngrams, int) else listed(self.ngrams)
        return strings.regrouped(partial(text.ngrams, widths, b" "), texts)

    def call(self, inputs: Any) -> Any:
        numbers, length = self._lookup_layer.call(self._tokens(inputs)), self.output_sequence_length
        if isinstance(numbers, RaggedTensor):
            return numbers if self.ragged else numbers.to_tensor(shape=[*numbers.shape[:-1], length])
        if length is None:
            return numbers
        padded = ops.pad(numbers, [*[(0, 0)] * (numbers.rank - 1), (0, length)])[..., :length]
        padded.set_shape([*numbers.dims[:-1], length])
        return padded

    def _constructor_arguments(self) -> dict[str, Any]:
        learnt = self._lookup_layer.get_config()
        return super()._constructor_arguments() | {
            x: learnt[x] for x in ("vocabulary", "idf_weights", "vocabulary_size")
        }

    def save_own_variables(self, store: MutableMapping[str, Any]) -> None:
        self._lookup_layer.save_own_variables(store)

    def load_own_variables(self, store: Mapping[str, Any]) -> None:
        self._lookup_layer.load_own_variables(store)

    def load_assets(self, dir_path: Any) -> None:
        self._lookup_layer.load_assets(dir_path)
