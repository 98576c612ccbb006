"""An autoencoder of sigmoid layers."""

import harness
import tensorflow as tf

data = harness.batches(256, harness.examples(1024, [784])[0])

hidden = x = tf.placeholder(tf.float32, [None, 784])
for units in 256, 128, 256, 784:
    hidden = tf.contrib.layers.fully_connected(hidden, units, activation_fn=tf.nn.sigmoid)
loss = tf.reduce_mean(tf.pow(x - hidden, 2))
update = tf.train.RMSPropOptimizer(0.01).minimize(loss)

session = harness.start()
harness.train(lambda: session.run([loss, update], {x: next(data)[0]})[0])
