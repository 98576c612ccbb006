"""Sequences of several lengths, through cells and decoders."""

import numpy as np

from tests.tf1.cases.kit import started, wave


def _run(tf, fetches, feeds=None):
    """The weights' names, and the results for fixed weights."""
    session, weights = started(tf), tf.trainable_variables()
    for number, weight in enumerate(weights):
        weight.load(np.sin(3 * wave(*weight.shape.as_list()) + number), session)
    return [x.op.name for x in weights], session.run(fetches, feeds)


def both_directions_stop_at_each_length(tf):
    cells = tf.nn.rnn_cell.LSTMCell(1, use_peepholes=True), tf.nn.rnn_cell.GRUCell(1)
    return _run(
        tf, tf.nn.bidirectional_dynamic_rnn(*cells, tf.constant(wave(3, 3, 2)), [3, 1, 0], dtype=tf.float32)
    )


def a_loop_function_makes_the_next_input(tf):
    cell, decode = tf.nn.rnn_cell.BasicLSTMCell(1), tf.contrib.legacy_seq2seq.rnn_decoder
    return _run(tf, decode(tf.unstack(wave(3, 1, 1)), cell.zero_state(1, tf.float32), cell, lambda y, _: y * 5))


def training_stops_at_the_longest(tf):
    seq2seq, cell = tf.contrib.seq2seq, tf.nn.rnn_cell.GRUCell(1)
    x, lengths = tf.placeholder(tf.float32, [None, None, 2]), tf.placeholder(tf.int32, [None])
    start = cell.zero_state(tf.shape(x)[0], tf.float32)
    decoder = seq2seq.BasicDecoder(cell, seq2seq.TrainingHelper(x, lengths), start, tf.layers.Dense(2))
    results = seq2seq.dynamic_decode(decoder, impute_finished=True)
    logits = results[0].rnn_output
    gradients = tf.gradients(logits**2, tf.trainable_variables()[:2])
    return logits.shape.as_list(), _run(tf, [results, gradients], {x: wave(2, 4, 2), lengths: [3, 1]})


def greedy_decoding_stops_at_the_end_token_or_the_limit(tf):
    seq2seq, cell, end = tf.contrib.seq2seq, tf.nn.rnn_cell.BasicRNNCell(3), tf.placeholder(tf.int32, [])
    helper = seq2seq.GreedyEmbeddingHelper(tf.constant(2 * wave(3, 2)), [0, 2], end)
    decoder = seq2seq.BasicDecoder(cell, helper, cell.zero_state(2, tf.float32))
    outputs, _, lengths = seq2seq.dynamic_decode(decoder, True, maximum_iterations=3)
    return [_run(tf, [outputs.sample_id, lengths], {end: token}) for token in range(3)]
