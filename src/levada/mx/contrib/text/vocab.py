"""Numbers for tokens."""

from typing import Any


class Vocabulary:
    """The unknown token is number 0. Then come the reserved ones, and then the others, the most frequent first."""

    def __init__(
        self,
        counter: Any = None,
        most_freq_count: int | None = None,
        min_freq: int = 1,
        unknown_token: Any = "<unk>",
        reserved_tokens: Any = None,
    ) -> None:
        self.unknown_token, self.reserved_tokens = unknown_token, reserved_tokens
        special = [unknown_token, *(reserved_tokens or ())]
        ranked = sorted((counter or {}).items(), key=lambda pair: (-pair[1], pair[0]))
        common = [token for token, count in ranked if count >= min_freq and token not in special]
        self._number(special + common[:most_freq_count])

    def _number(self, tokens: list[Any]) -> None:
        self.idx_to_token, self.token_to_idx = tokens, {token: number for number, token in enumerate(tokens)}

    def __len__(self) -> int:
        return len(self.idx_to_token)

    def to_indices(self, tokens: Any) -> Any:
        return list(map(self.to_indices, tokens)) if isinstance(tokens, list) else self.token_to_idx.get(tokens, 0)

    def to_tokens(self, indices: Any) -> Any:
        return list(map(self.to_tokens, indices)) if isinstance(indices, list) else self.idx_to_token[indices]
