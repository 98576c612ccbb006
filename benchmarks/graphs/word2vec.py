"""Skip-grams, by noise-contrastive estimation. It draws its negative words at random."""

import harness
import tensorflow as tf

WORDS, SIZE = 50000, 128
text = harness.rng.zipf(1.3, 1025) % WORDS
data = harness.batches(128, text[:-1], text[1:, None])

words, contexts = tf.placeholder(tf.int32, [128]), tf.placeholder(tf.int32, [128, 1])
embeddings = tf.Variable(tf.random_uniform([WORDS, SIZE], -1.0, 1.0))
weights, biases = tf.Variable(tf.truncated_normal([WORDS, SIZE], stddev=SIZE**-0.5)), tf.Variable(tf.zeros([WORDS]))
embedded = tf.nn.embedding_lookup(embeddings, words)
loss = tf.reduce_mean(tf.nn.nce_loss(weights, biases, contexts, embedded, num_sampled=64, num_classes=WORDS))
update = tf.train.GradientDescentOptimizer(1.0).minimize(loss)

session = harness.start()
harness.train(lambda: session.run([loss, update], dict(zip([words, contexts], next(data))))[0])
