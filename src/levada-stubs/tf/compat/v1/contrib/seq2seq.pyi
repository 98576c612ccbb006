# Written by `make stubs`. Do not edit.
from levada.tf.compat.v1.contrib._decoding import BasicDecoder as BasicDecoder
from levada.tf.compat.v1.contrib._decoding import BasicDecoderOutput as BasicDecoderOutput
from levada.tf.compat.v1.contrib._decoding import GreedyEmbeddingHelper as GreedyEmbeddingHelper
from levada.tf.compat.v1.contrib._decoding import Helper as Helper
from levada.tf.compat.v1.contrib._decoding import TrainingHelper as TrainingHelper
from typing import Any as _Any
def dynamic_decode(decoder, output_time_major=False, impute_finished=False, maximum_iterations=None, parallel_iterations=32, swap_memory=False, scope=None) -> _Any:
    """The outputs, the last state and each sample's length.

    With `impute_finished`, a sample that has finished keeps its state and gives zeros."""
def sequence_loss(logits, targets, weights, average_across_timesteps=True, average_across_batch=True, sum_over_timesteps=False, sum_over_batch=False, softmax_loss_function=None, name=None) -> _Any:
    """An average divides by the sum of the weights, and a sum by how many of them are not zero."""
