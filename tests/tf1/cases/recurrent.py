"""Recurrent cells, the loops that run them, and the losses of sequences."""

import numpy as np

from tests.tf1.cases.kit import raised, wave
from tests.tf1.cases.layers import _filled, _listed


def _results(tf, results, feed=None):
    return _listed(tf.trainable_variables()), _filled(tf).run(results, feed)


def a_stack_of_cells_with_lengths(tf):
    x, keep = tf.placeholder(tf.float32, [None, None, 2]), tf.placeholder_with_default(1.0, ())
    first = tf.nn.rnn_cell.LSTMCell(num_units=3, use_peepholes=True, state_is_tuple=True, num_proj=2, cell_clip=0.2)
    cells = [
        tf.nn.rnn_cell.DropoutWrapper(first, input_keep_prob=1.0, output_keep_prob=keep),
        tf.nn.rnn_cell.ResidualWrapper(tf.nn.rnn_cell.GRUCell(2)),
    ]
    cell = tf.contrib.rnn.OutputProjectionWrapper(tf.nn.rnn_cell.MultiRNNCell(cells), 1)
    y, state = tf.nn.dynamic_rnn(cell=cell, inputs=x, sequence_length=[3, 1], dtype=tf.float32)
    slope = tf.gradients(y, tf.trainable_variables()[1])
    step = cell(x[:, 0], state)
    return y.shape.as_list()[1:], _results(tf, [y, state, slope, step], {x: wave(2, 3, 2)})


def a_state_is_fed_back(tf):
    rnn_cell = tf.contrib.rnn.BasicLSTMCell(
        num_units=2, forget_bias=0.5, state_is_tuple=True, activation=tf.nn.relu
    )
    x = tf.constant(wave(3, 2, 1))
    start = rnn_cell.zero_state(batch_size=2, dtype=tf.float32)
    _, state = tf.nn.dynamic_rnn(rnn_cell, x, initial_state=start, time_major=True)
    session = _filled(tf)
    first = session.run(state)
    errors = [raised(tf.nn.dynamic_rnn, cell, x) for cell in (rnn_cell, None)]
    again = raised(tf.nn.dynamic_rnn, tf.contrib.rnn.BasicLSTMCell(2), x, dtype=tf.float32)
    return first.c, session.run(state, {start: first}).h, errors, again


def lists_of_inputs(tf):
    x = tf.unstack(tf.constant(wave(3, 2, 2)))
    flat = [tf.nn.rnn_cell.BasicLSTMCell(num_units=n, forget_bias=1.0, state_is_tuple=False) for n in (2, 1)]
    one = tf.contrib.rnn.static_rnn(tf.contrib.rnn.MultiRNNCell(flat, state_is_tuple=False), x, dtype=tf.float32)
    pair = tf.contrib.rnn.BasicRNNCell(num_units=1), tf.nn.rnn_cell.BasicRNNCell(num_units=1, activation=tf.sin)
    both = tf.contrib.rnn.static_bidirectional_rnn(*pair, x, dtype=tf.float32, sequence_length=[2, 3])
    return _results(tf, [one, both])


def stacked_directions(tf):
    forward, backward = ([tf.contrib.rnn.BasicRNNCell(1) for _ in range(2)] for _ in range(2))
    results = tf.contrib.rnn.stack_bidirectional_dynamic_rnn(
        forward, backward, tf.constant(wave(2, 3, 1)), dtype=tf.float32, sequence_length=[2, 3]
    )
    return _results(tf, results)


def cells_of_the_programs_own(tf):
    class Leaky(tf.nn.rnn_cell.RNNCell):
        state_size = output_size = 2

        def __call__(self, inputs, state, scope=None):
            with tf.variable_scope(scope or "leaky"):
                kernel = tf.get_variable("w", [inputs.get_shape()[1].value, 2])
            return (tf.tanh(state / 2 + tf.matmul(inputs, kernel)),) * 2

    class Doubled(tf.nn.rnn_cell.GRUCell):
        def call(self, inputs, state):
            return super().call(tf.layers.dense(2 * inputs, 1), state)

    x, options = tf.constant(wave(2, 3, 1)), {"sequence_length": [1, 3], "dtype": tf.float32}
    looped = tf.nn.dynamic_rnn(tf.nn.rnn_cell.MultiRNNCell([Doubled(1), Leaky()]), x, **options)
    unrolled = tf.nn.static_rnn(Leaky(), tf.unstack(x, axis=1), scope="s", **options)
    return _results(tf, [looped, unrolled, tf.gradients(looped[0], x)])


def dropout_between_steps(tf):
    def zeros(**options):
        cell = tf.nn.rnn_cell.DropoutWrapper(tf.nn.rnn_cell.BasicLSTMCell(64), dtype=tf.float32, **options)
        with tf.variable_scope(None, "each"):
            y, state = tf.nn.dynamic_rnn(cell, tf.ones([1, 2, 1]), dtype=tf.float32)
        y, (c, h) = _filled(tf).run([y[0], state])
        return [
            bool(x) for x in (np.any(y == 0), np.all((y[0] == 0) == (y[1] == 0)), np.any(c == 0), np.any(h == 0))
        ]

    return zeros(output_keep_prob=0.5, state_keep_prob=0.5), zeros(output_keep_prob=0.5, variational_recurrent=True)


def losses_and_decoders(tf):
    logits, targets, weights = (
        tf.constant(wave(2, 2, 3)),
        tf.constant([[0, 2], [1, 1]]),
        tf.constant([[1.0, 2], [3, 0]]),
    )
    lists = [tf.unstack(x, axis=1) for x in (logits, targets, weights)]
    cell = tf.nn.rnn_cell.BasicLSTMCell(3)
    start = cell.zero_state(2, tf.float32)
    return _results(
        tf,
        [
            tf.contrib.seq2seq.sequence_loss(logits=logits, targets=targets, weights=weights),
            tf.contrib.seq2seq.sequence_loss(logits, targets, weights, average_across_batch=False),
            tf.contrib.seq2seq.sequence_loss(logits, targets, weights, False, False, True, True),
            tf.contrib.legacy_seq2seq.sequence_loss(*lists),
            tf.contrib.legacy_seq2seq.sequence_loss_by_example(
                *lists,
                average_across_timesteps=False,
                name="loss",
                softmax_loss_function=lambda labels, logits: logits[:, 0] * tf.to_float(labels),
            ),
            tf.contrib.legacy_seq2seq.rnn_decoder(lists[0], start, cell, lambda y, time: y * time),
        ],
    )
