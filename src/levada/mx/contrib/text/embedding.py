"""Word vectors from a text file with a line for each token, as GloVe's and fastText's are."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from levada.formats.errors import DataLossError
from levada.mx import nd
from levada.mx._files import array_kind
from levada.mx.base import as_list, choose
from levada.mx.contrib.text.vocab import Vocabulary
from levada.mx.gluon.utils import home


def _lines(path: Path, encoding: str) -> Iterator[str]:
    try:
        with path.open(encoding=encoding) as file:
            yield from file
    except UnicodeError as error:
        raise DataLossError(f"{path} is not {encoding} text: {error}.", remedy="Pass its `encoding`.") from None


def _vectors(path: Path, delimiter: str, encoding: str) -> dict[str, np.ndarray]:
    """A line with one number after its token is a header. Of a token's several lines, the first counts."""
    found: dict[str, np.ndarray] = {}
    for number, line in enumerate(_lines(path, encoding), 1):
        token, *values = line.rstrip().split(delimiter)
        if not line.strip() or len(values) == 1:
            continue
        try:
            width = len(next(iter(found.values()), values))
            found.setdefault(token, np.array(values, np.float32).reshape(width or 1))
        except ValueError as error:
            raise DataLossError(
                f"{path}:{number}: this is not a token and its vector, split by {delimiter!r}: {error}."
            ) from None
    if not found:
        raise DataLossError(f"{path} holds no vectors.")
    return found


class CustomEmbedding(Vocabulary):
    def __init__(
        self,
        pretrained_file_path: Any,
        elem_delim: str = " ",
        encoding: str = "utf8",
        init_unknown_vec: Any = nd.zeros,
        vocabulary: Vocabulary | None = None,
        unknown_token: Any = "<unk>",
    ) -> None:
        super().__init__(unknown_token=unknown_token)
        vectors = _vectors(Path(pretrained_file_path).expanduser(), elem_delim, encoding)
        self.vec_len = len(next(iter(vectors.values())))
        unknown = vectors.pop(unknown_token, np.asarray(init_unknown_vec(shape=self.vec_len)))
        self._number([unknown_token, *vectors] if vocabulary is None else list(vocabulary.idx_to_token))
        self.idx_to_vec = array_kind()._of(np.stack([vectors.get(token, unknown) for token in self.idx_to_token]))

    def get_vecs_by_tokens(self, tokens: Any, lower_case_backup: bool = False) -> Any:
        known = [t.lower() if lower_case_backup and t not in self.token_to_idx else t for t in as_list(tokens)]
        return self.idx_to_vec[self.to_indices(known if isinstance(tokens, list) else known[0])]


def create(
    embedding_name: str, pretrained_file_name: str, embedding_root: Any = None, **kwargs: Any
) -> CustomEmbedding:
    """The file is read from the folder where MXNet keeps it, and is not downloaded."""
    folder = choose("embedding_name", embedding_name.lower(), ("glove", "fasttext"))
    return CustomEmbedding(Path(embedding_root or home("embeddings"), folder, pretrained_file_name), **kwargs)
