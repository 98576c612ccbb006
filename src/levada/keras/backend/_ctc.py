"""Connectionist temporal classification on probabilities, whose last class is the blank."""

from typing import Any

from levada import ops
from levada.core import dtypes
from levada.core.tensor import Tensor
from levada.keras.dialects import differences
from levada.keras.engine.settings import settings
from levada.keras.ops._promotion import floating
from levada.keras.ops.nn import ctc_loss
from levada.nn import ctc


def ctc_batch_cost(y_true: Any, y_pred: Any, input_length: Any, label_length: Any) -> Tensor:
    """A column of each sample's loss."""
    logits = ops.log(floating(y_pred) + settings.epsilon)
    return ctc_loss(y_true, logits, ops.flatten(label_length), ops.flatten(input_length), -1)[:, None]


def ctc_decode(
    y_pred: Any,
    input_length: Any,
    greedy: bool = True,
    beam_width: int = 100,
    top_paths: int = 1,
    merge_repeated: bool | None = None,
) -> tuple[list[Tensor], Tensor]:
    """A list of the best labellings, padded with -1, and their scores."""
    logits, frames = ops.log(floating(y_pred) + settings.epsilon), ops.flatten(input_length)
    blank = logits.dims[-1] - 1
    if greedy:
        best, total = ctc.greedy(logits, frames, blank)
        paths, scores = [best], -total[:, None]
    else:
        merges = differences.BEAM_SEARCH_MERGES_REPEATS() if merge_repeated is None else merge_repeated
        found, scores = ctc.beam_search(logits, frames, blank, beam_width, top_paths, merges)
        paths = list(ops.unstack(found, 0, top_paths))
    if not differences.DECODED_LABELS_KEEP_ALL_STEPS():
        paths = [ops.boolean_mask(x, ops.reduce_max(x >= 0, 0), 1) for x in paths]
    return [ops.cast(x, dtypes.int64) for x in paths], scores
