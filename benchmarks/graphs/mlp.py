"""Two hidden layers, of variables that are written out."""

import harness
import tensorflow as tf

data = harness.batches(100, *harness.examples(800, [784]))

x, labels = tf.placeholder("float", [None, 784]), tf.placeholder(tf.int64, [None])
hidden = x
for inputs, outputs in (784, 256), (256, 256), (256, 10):
    weights, bias = (
        tf.Variable(tf.truncated_normal([inputs, outputs], stddev=0.05)),
        tf.Variable(tf.zeros([outputs])),
    )
    logits = tf.add(tf.matmul(hidden, weights), bias)
    hidden = tf.nn.relu(logits)
loss = tf.reduce_mean(tf.nn.softmax_cross_entropy_with_logits(logits=logits, labels=tf.one_hot(labels, 10)))
update = tf.train.AdamOptimizer(0.001).minimize(loss)

session = harness.start()
harness.train(lambda: session.run([loss, update], dict(zip([x, labels], next(data))))[0])
