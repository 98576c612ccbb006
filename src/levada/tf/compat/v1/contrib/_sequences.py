"""Losses and decoders of sequences."""

from collections.abc import Sequence
from typing import Any

from levada import ops
from levada.core.conversion import convert
from levada.core.errors import ShapeError
from levada.core.tensor import Tensor
from levada.tf._conventions import op
from levada.tf.compat.v1._scopes import variable_scope
from levada.tf.compat.v1.nn._rnn import static_rnn


def _entropies(function: Any, labels: Any, logits: Any) -> Tensor:
    if function is None:
        return ops.sparse_softmax_cross_entropy(ops.reshape(labels, [-1]), logits)
    return function(labels=labels, logits=logits)


@op
def sequence_loss(
    logits: Any,
    targets: Any,
    weights: Any,
    average_across_timesteps: bool = True,
    average_across_batch: bool = True,
    sum_over_timesteps: bool = False,
    sum_over_batch: bool = False,
    softmax_loss_function: Any = None,
    name: str | None = None,
) -> Tensor:
    """An average divides by the sum of the weights, and a sum by how many of them are not zero."""
    logits, targets = convert(logits), convert(targets)
    weights = convert(weights, logits.dtype)
    if (logits.ndim, targets.ndim, weights.ndim) != (3, 2, 2):
        shapes = f"{logits.shape}, {targets.shape} and {weights.shape}"
        raise ShapeError(f"sequence_loss: logits, targets and weights must have 3, 2 and 2 axes, not {shapes}.")
    averaged, summed = (average_across_batch, average_across_timesteps), (sum_over_batch, sum_over_timesteps)
    if any(averaged) and any(summed):
        raise ValueError("sequence_loss: the options to average and to sum cannot be mixed.")
    rows = ops.reshape(logits, [-1, ops.dims_of(logits)[2]])
    entropies = _entropies(softmax_loss_function, ops.reshape(targets, [-1]), rows)
    losses = ops.reshape(entropies, ops.shape(targets)) * weights
    if not (axes := [axis for axis in (0, 1) if averaged[axis] or summed[axis]]):
        return losses
    counted = weights if any(averaged) else ops.cast(ops.not_equal(weights, 0), weights.dtype)
    return ops.divide_no_nan(ops.reduce_sum(losses, axes), ops.reduce_sum(counted, axes))


@op
def sequence_loss_by_example(
    logits: Sequence[Any],
    targets: Sequence[Any],
    weights: Sequence[Any],
    average_across_timesteps: bool = True,
    softmax_loss_function: Any = None,
    name: str | None = None,
) -> Tensor:
    """The three lists have an item for each time."""
    if not len(logits) == len(targets) == len(weights):
        counts = f"{len(logits)}, {len(weights)}, {len(targets)}"
        raise ValueError(f"Lengths of logits, weights, and targets must be the same, but are {counts}.")
    steps = zip(targets, logits, weights, strict=True)
    total = ops.add_n([_entropies(softmax_loss_function, labels, y) * weight for labels, y, weight in steps])
    return total / (ops.add_n(weights) + 1e-12) if average_across_timesteps else total


@op
def listed_loss(
    logits: Sequence[Any],
    targets: Sequence[Any],
    weights: Sequence[Any],
    average_across_timesteps: bool = True,
    average_across_batch: bool = True,
    softmax_loss_function: Any = None,
    name: str | None = None,
) -> Tensor:
    each = sequence_loss_by_example(logits, targets, weights, average_across_timesteps, softmax_loss_function)
    return ops.reduce_mean(each) if average_across_batch else ops.reduce_sum(each)


def rnn_decoder(
    decoder_inputs: Sequence[Any], initial_state: Any, cell: Any, loop_function: Any = None, scope: Any = None
) -> tuple[list[Any], Any]:
    """With a `loop_function`, each input but the first is made of the output before it."""
    if loop_function is None:
        return static_rnn(cell, decoder_inputs, initial_state, scope=scope or "rnn_decoder")
    outputs: list[Any] = []
    with variable_scope(scope or "rnn_decoder") as own:
        state = initial_state
        for time, x in enumerate(decoder_inputs):
            if time:
                own.reuse_variables()
                with variable_scope("loop_function"):
                    x = loop_function(outputs[-1], time)
            output, state = cell(x, state)
            outputs.append(output)
    return outputs, state
