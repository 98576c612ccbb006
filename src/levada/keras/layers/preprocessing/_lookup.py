"""Layers that number the tokens of a vocabulary."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, MutableMapping
from pathlib import Path
from typing import Any

import numpy as np

from levada import ops
from levada.core import dtypes
from levada.core.conversion import convert
from levada.core.dtypes import DType
from levada.core.shapes import TensorType
from levada.core.tensor import Tensor
from levada.data import RaggedTensor, files, strings
from levada.data.lookups import Lookup
from levada.data.ragged import map_flat
from levada.data.specs import Compound
from levada.formats import guard, text
from levada.keras.dialects import differences
from levada.keras.engine.serialization import UNSAFE
from levada.keras.engine.settings import settings
from levada.keras.layers._arguments import choice, count
from levada.keras.layers.preprocessing._adapting import batches
from levada.keras.layers.preprocessing._categories import Encoding
from levada.keras.utils.py_dataset import PyDataset


class _Vocabulary:
    """The tokens, held where the layer does not search them for weights.

    The two lookups stay the same objects, so that a graph follows a new vocabulary.
    """

    def __init__(self) -> None:
        self.tokens: list[Any] = []
        self.number_of, self.token_of = Lookup({}), Lookup({})


class _Lookup(Encoding):
    """The mask token comes first, in the "int" mode only; then the bins for unknown tokens; then the others."""

    _modes = (*Encoding._modes, "tf_idf")
    _omitted_when_off = ("salt",)
    _not_saved: tuple[str, ...] = ()
    """Arguments that Keras's class of this name lacks."""
    _token_type: DType = dtypes.string

    def __init__(
        self,
        max_tokens: int | None = None,
        num_oov_indices: int = 1,
        mask_token: Any = None,
        oov_token: Any = "[UNK]",
        vocabulary: Any = None,
        idf_weights: Any = None,
        invert: bool = False,
        output_mode: str = "int",
        pad_to_max_tokens: bool = False,
        sparse: bool = False,
        *,
        salt: Any = None,
        vocabulary_size: Any = None,
        has_input_vocabulary: Any = None,
        encoding: str = "utf-8",
        vocabulary_dtype: str = "int64",
        oov_method: str = "floormod",
        **kwargs: Any,
    ) -> None:
        super().__init__(output_mode, sparse, **kwargs)
        if max_tokens is not None or pad_to_max_tokens:
            count("max_tokens", max_tokens, 2)
        if invert and self.output_mode != "int":
            raise ValueError("With `invert`, the `output_mode` must be 'int'.")
        choice("encoding", encoding.lower(), ("utf-8", "utf8"))
        self.max_tokens, self.pad_to_max_tokens, self.invert = max_tokens, pad_to_max_tokens, invert
        self.num_oov_indices = count("num_oov_indices", num_oov_indices, 0)
        self.oov_method = choice("oov_method", oov_method, ("floormod", "farmhash"))
        self.mask_token, self.oov_token, self.idf_weights = mask_token, oov_token, idf_weights
        self.encoding, self.vocabulary_dtype = encoding, vocabulary_dtype
        self.salt = [salt] * 2 if isinstance(salt, int) else salt
        self._mask = None if self.mask_token is None else self._token(self.mask_token)
        self._first_unknown = int(self._mask is not None and self.output_mode == "int")
        guard.claim(64 * self.num_oov_indices, "`num_oov_indices`")
        self._special = (self._mask,) * self._first_unknown + (self._token(self.oov_token),) * self.num_oov_indices
        # A model is built from its file before its vocabulary is read, and until then only the size is known.
        self._known, self._expected_size = _Vocabulary(), vocabulary_size
        self.vocabulary_size, self._is_set = self._size, False
        self._number(list(self._special))
        if vocabulary is not None:
            self.set_vocabulary(vocabulary, idf_weights)
        self.vocabulary = None

    def _token(self, value: Any) -> Any:
        """A token as a tensor holds it."""
        raise NotImplementedError

    def _shown(self, token: Any) -> Any:
        return token

    def _size(self) -> int:
        return len(self._known.tokens) if self._is_set else self._expected_size or len(self._special)

    def get_vocabulary(self, include_special_tokens: bool = True) -> list[Any]:
        return list(map(self._shown, self._known.tokens[0 if include_special_tokens else len(self._special) :]))

    def set_vocabulary(self, vocabulary: Any, idf_weights: Any = None) -> None:
        """The tokens, which may start with the special ones; or a file whose lines all follow those."""
        if is_file := isinstance(vocabulary, str | os.PathLike):
            guard.check_reach(vocabulary, UNSAFE)
            vocabulary = text.entries(files.existing(os.fspath(vocabulary)))
        given, start = list(map(self._token, np.asarray(vocabulary, object).tolist())), len(self._special)
        # A file that starts with a blank mask token can only be what `get_vocabulary` gave.
        has_special = tuple(given[:start]) == self._special and (not is_file or b"" in self._special)
        tokens = given if has_special else [*self._special, *given]
        if not given:
            raise ValueError("The vocabulary is empty.")
        if repeated := [token for token, uses in Counter(tokens[start:]).items() if uses > 1]:
            raise ValueError(f"The vocabulary repeats {list(map(self._shown, repeated[:10]))}.")
        if not is_file and len(tokens) != self._expected_size:  # Keras checks no file, and a config may hold one's.
            self._check_room(tokens)
        weighted = idf_weights is not None
        if weighted != (self.output_mode == "tf_idf") or (weighted and len(idf_weights) < len(given)):
            raise ValueError(
                "`idf_weights`, one for each token, go with the `output_mode` 'tf_idf' and only with it."
            )
        self._is_set = True
        self._number(tokens)
        if weighted:
            weights = np.asarray(idf_weights, np.float32)
            weights = np.pad(weights, (len(tokens) - len(given), 0), constant_values=weights.mean())
            self.idf_weights = np.pad(weights, (0, self._depth - len(weights)))

    def _check_room(self, tokens: list[Any]) -> None:
        reserved = {self._mask, *(self._special if self.invert else ())}
        if taken := reserved.intersection(tokens[len(self._special) :]):
            raise ValueError(f"The vocabulary has {list(map(self._shown, taken))}, which are reserved.")
        if len(tokens) > (self.max_tokens or len(tokens)):
            raise ValueError(
                f"The vocabulary's {len(tokens)} tokens are more than `max_tokens`, {self.max_tokens}."
            )

    def _encoding_dtype(self) -> str:
        if self.output_mode != "tf_idf" and differences.LOOKUPS_COUNT_IN_INTEGERS(self._dialect):
            return "int64"
        return self.compute_dtype if self._compute_type.is_floating else settings.floatx

    def compute_output_spec(self, *args: Any, **kwargs: Any) -> Any:
        """Keras 3 declares every encoding as floats, though a call counts in integers."""
        spec = super().compute_output_spec(*args, **kwargs)
        is_counted = self.output_mode != "int" and isinstance(spec, Tensor) and spec.dtype.is_integer
        return Tensor(TensorType(dtypes.as_dtype(settings.floatx), spec.type.shape)) if is_counted else spec

    @property
    def _depth(self) -> int:
        return self.max_tokens if self.pad_to_max_tokens and self.max_tokens else self._size()

    def adapt(self, data: Any, batch_size: int | None = None, steps: int | None = None) -> None:
        self._learn(batches(self, data, batch_size or self._document_size(data), steps))

    def _document_size(self, data: Any) -> int | None:
        """If `data` is one vector of tokens, how many of them count as a document."""
        if (
            self.output_mode != "tf_idf"
            or isinstance(data, Compound | Iterator | PyDataset)
            or convert(data).rank != 1
        ):
            return None
        return differences.TOKENS_OF_A_DOCUMENT(self._dialect)

    def _learn(self, data: Iterable[Any]) -> None:
        """The most frequent tokens come first, and among equals the greatest."""
        uses, documents, total = Counter[Any](), Counter[Any](), 0
        for batch in data:
            flat = batch.flat_values if isinstance(batch, RaggedTensor) else getattr(batch, "values", batch)
            uses.update(np.asarray(self._as_tokens(flat)).ravel().tolist())
            if self.output_mode == "tf_idf":
                rows = batch.to_list() if isinstance(batch, RaggedTensor) else np.atleast_2d(batch).tolist()
                documents.update(token for row in rows for token in set(row))
                total += len(rows)
        ranked = sorted(uses.keys() - {*self._special, self._mask}, key=lambda token: (uses[token], token))[::-1]
        tokens = ranked[: self.max_tokens and self.max_tokens - len(self._special)]
        if not tokens:
            raise ValueError(f"'{self.name}' found no tokens in the data that it was to adapt to.")
        rarities = np.log1p([total / (1 + documents[token]) for token in tokens])
        self.set_vocabulary(tokens, rarities if self.output_mode == "tf_idf" else None)

    def _as_tokens(self, x: Tensor) -> Tensor:
        return convert(x, dtypes.string) if self._token_type is dtypes.string else ops.cast(x, self._token_type)

    def _number(self, tokens: list[Any]) -> None:
        known, start = self._known, len(self._special)
        known.tokens, forward = tokens, known.number_of
        known.token_of.entries, known.token_of.default = dict(enumerate(tokens)), self._token(self.oov_token)
        forward.entries = {token: number for number, token in enumerate(tokens[start:], start)}
        forward.entries |= {} if self._mask is None else {self._mask: self._first_unknown - 1}
        forward.default = self._first_unknown if self._is_set and self.num_oov_indices else None
        forward.buckets, forward.salt = self.num_oov_indices, self.salt and tuple(self.salt)
        forward.is_modular = self._token_type is dtypes.int64 and self.oov_method == "floormod"
        forward.complaint = (
            f"'{self.name}' does not know {{}}, and num_oov_indices is 0."
            if self._is_set
            else f"'{self.name}' has no vocabulary yet. Call its `adapt` or `set_vocabulary`."
        )

    def call(self, inputs: Any) -> Any:
        if self.invert:
            return map_flat(
                lambda x: strings.combined(self._known.token_of, self._token_type, ops.cast(x, "int64")), inputs
            )
        if self.output_mode != "int" and not (self._is_set or self._expected_size or self.pad_to_max_tokens):
            raise ValueError(
                f"'{self.name}' needs its vocabulary to know its output's size. Call its `adapt` first."
            )
        numbers = map_flat(
            lambda x: strings.combined(self._known.number_of, dtypes.int64, self._as_tokens(x)), inputs
        )
        return self._encoded(numbers, self._depth, scales=self.idf_weights)

    def get_config(self) -> dict[str, Any]:
        """It holds the vocabulary, however that was made, so that every copy and every kind of file has it."""
        start = len(self._special)
        needs_special = (
            self.idf_weights is not None or tuple(self._known.tokens[start : 2 * start]) == self._special
        )
        return super().get_config() | {
            "vocabulary": self.get_vocabulary(needs_special) if self._is_set else None,
            "idf_weights": None if self.idf_weights is None else self.idf_weights[: self._size()].tolist(),
            "vocabulary_size": self._size() if self._is_set else self._expected_size,
        }

    def _constructor_arguments(self) -> dict[str, Any]:
        arguments = super()._constructor_arguments()
        hidden = {*self._not_saved, "has_input_vocabulary", "vocabulary_size", "idf_weights"}
        hidden |= {"oov_method"} if self.oov_method == "floormod" else set()
        return {name: value for name, value in arguments.items() if name not in hidden}

    def save_own_variables(self, store: MutableMapping[str, Any]) -> None:
        if self.idf_weights is not None:
            store["idf_weights"] = self.idf_weights

    def load_own_variables(self, store: Mapping[str, Any]) -> None:
        if self.output_mode == "tf_idf":
            self.idf_weights = np.array(store["idf_weights"])

    def load_assets(self, dir_path: Any) -> None:
        """Keras keeps a vocabulary that was adapted beside the config, rather than in it."""
        if dir_path is not None and (path := Path(dir_path, "vocabulary.txt")).exists():
            self.set_vocabulary(text.entries(path), self.idf_weights)


class StringLookup(_Lookup):
    """Maps strings to their places in a vocabulary, which is given or learned by `adapt`."""

    _not_saved = ("vocabulary_dtype",)

    def _token(self, value: Any) -> bytes:
        if not isinstance(value, str | bytes):
            raise TypeError(f"The tokens of '{self.name}' are strings, but one is {value!r}.")
        return strings.encoded(value)

    def _shown(self, token: bytes) -> str:
        return strings.decoded(token)


class IntegerLookup(_Lookup):
    _token_type = dtypes.int64
    _not_saved = ("encoding",)

    def __init__(
        self,
        max_tokens: int | None = None,
        num_oov_indices: int = 1,
        mask_token: Any = None,
        oov_token: Any = -1,
        vocabulary: Any = None,
        idf_weights: Any = None,
        invert: bool = False,
        output_mode: str = "int",
        pad_to_max_tokens: bool = False,
        sparse: bool = False,
        *,
        salt: Any = None,
        vocabulary_size: Any = None,
        has_input_vocabulary: Any = None,
        encoding: str = "utf-8",
        vocabulary_dtype: str = "int64",
        oov_method: str = "floormod",
        **kwargs: Any,
    ) -> None:
        super().__init__(
            max_tokens,
            num_oov_indices,
            mask_token,
            oov_token,
            vocabulary,
            idf_weights,
            invert,
            output_mode,
            pad_to_max_tokens,
            sparse,
            salt=salt,
            vocabulary_size=vocabulary_size,
            has_input_vocabulary=has_input_vocabulary,
            encoding=encoding,
            vocabulary_dtype=vocabulary_dtype,
            oov_method=oov_method,
            **kwargs,
        )

    def _token(self, value: Any) -> int:
        return int(value)
