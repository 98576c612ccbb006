"""Linear regression by gradient descent."""

import harness
import tensorflow as tf

features = harness.rng.randn(512, 13)
data = harness.batches(64, features, features @ harness.rng.randn(13, 1) + 2)

x, y = tf.placeholder(tf.float32, [None, 13]), tf.placeholder(tf.float32)
weights, bias = tf.Variable(tf.random_normal([13, 1])), tf.Variable(0.0)
loss = tf.reduce_mean(tf.square(tf.matmul(x, weights) + bias - y))
update = tf.train.GradientDescentOptimizer(0.05).minimize(loss)

session = harness.start()
harness.train(lambda: session.run([loss, update], dict(zip([x, y], next(data))))[0])
