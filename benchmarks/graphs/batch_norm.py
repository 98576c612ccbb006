"""A convolutional network with batch normalization, whose mode is fed."""

import harness
import tensorflow as tf

data = harness.batches(32, *harness.examples(256, [32, 32, 3]))

x, labels = tf.placeholder(tf.float32, [None, 32, 32, 3]), tf.placeholder(tf.int32, [None])
training, hidden = tf.placeholder(tf.bool), x
for filters in 16, 32, 64:
    hidden = tf.layers.conv2d(hidden, filters, 3, padding="same", use_bias=False)
    hidden = tf.nn.relu(tf.layers.batch_normalization(hidden, training=training))
    hidden = tf.layers.max_pooling2d(hidden, 2, 2)
loss = tf.losses.sparse_softmax_cross_entropy(labels, tf.layers.dense(tf.layers.flatten(hidden), 10))
with tf.control_dependencies(tf.get_collection(tf.GraphKeys.UPDATE_OPS)):
    update = tf.train.GradientDescentOptimizer(0.005).minimize(loss)

session = harness.start()
harness.train(lambda: session.run([loss, update], dict(zip([x, labels, training], [*next(data), True])))[0])
