"""An LSTM that reads images row by row, each to its own length."""

import harness
import tensorflow as tf

data = harness.batches(128, *harness.examples(512, [28, 28]), harness.rng.randint(20, 29, 512))

x, labels = tf.placeholder(tf.float32, [None, None, 28]), tf.placeholder(tf.int32, [None])
lengths = tf.placeholder(tf.int32, [None])
_, state = tf.nn.dynamic_rnn(tf.contrib.rnn.BasicLSTMCell(128), x, sequence_length=lengths, dtype=tf.float32)
loss = tf.losses.sparse_softmax_cross_entropy(labels, tf.layers.dense(state.h, 10))
optimizer = tf.train.AdamOptimizer(0.003)
gradients, _ = tf.clip_by_global_norm(tf.gradients(loss, tf.trainable_variables()), 5.0)
update = optimizer.apply_gradients(zip(gradients, tf.trainable_variables()))

session = harness.start()
harness.train(lambda: session.run([loss, update], dict(zip([x, labels, lengths], next(data))))[0])
