"""LeNet, at the sizes of the `lenet` workload."""

import harness
import tensorflow as tf

data = harness.batches(64, *harness.examples(512, [784]))

x, labels = tf.placeholder(tf.float32, [None, 784]), tf.placeholder(tf.int32, [None])
hidden = tf.reshape(x, [-1, 28, 28, 1])
for name, channels in ("first", 20), ("second", 50):
    with tf.variable_scope(name):
        kernel = tf.get_variable("kernel", [5, 5, hidden.get_shape()[3].value, channels])
        bias = tf.get_variable("bias", [channels], initializer=tf.constant_initializer(0.1))
    hidden = tf.nn.bias_add(tf.nn.conv2d(hidden, kernel, strides=[1, 1, 1, 1], padding="VALID"), bias)
    hidden = tf.nn.max_pool(hidden, ksize=[1, 2, 2, 1], strides=[1, 2, 2, 1], padding="SAME")
logits = tf.layers.dense(tf.layers.dense(tf.contrib.layers.flatten(hidden), 500, tf.nn.relu), 10)
loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(logits=logits, labels=labels))
update = tf.train.MomentumOptimizer(0.01, 0.9).minimize(loss)

session = harness.start()
harness.train(lambda: session.run([loss, update], dict(zip([x, labels], next(data))))[0])
