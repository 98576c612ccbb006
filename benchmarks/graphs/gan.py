"""A generative adversarial network, whose noise is fed. A step trains each player once."""

import harness
import tensorflow as tf

data = harness.batches(
    128, harness.examples(512, [784])[0], harness.rng.uniform(-1, 1, (512, 100)).astype("float32")
)


def player(name, inputs, outputs):
    with tf.variable_scope(name, reuse=tf.AUTO_REUSE):
        return tf.layers.dense(tf.layers.dense(inputs, 128, tf.nn.relu), outputs)


def mistakes(logits, fill):
    return tf.reduce_mean(tf.nn.sigmoid_cross_entropy_with_logits(logits=logits, labels=fill(logits)))


x, noise = tf.placeholder(tf.float32, [None, 784]), tf.placeholder(tf.float32, [None, 100])
real, fake = player("critic", x, 1), player("critic", tf.sigmoid(player("generator", noise, 784)), 1)
critic_loss, generator_loss = (
    mistakes(real, tf.ones_like) + mistakes(fake, tf.zeros_like),
    mistakes(fake, tf.ones_like),
)
critic_update = tf.train.AdamOptimizer(2e-4).minimize(critic_loss, var_list=tf.trainable_variables("critic"))
generator_update = tf.train.AdamOptimizer(2e-4).minimize(
    generator_loss, var_list=tf.trainable_variables("generator")
)


def step():
    images, codes = next(data)
    first = session.run([critic_loss, critic_update], {x: images, noise: codes})[0]
    return first + session.run([generator_loss, generator_update], {noise: codes})[0]


session = harness.start()
harness.train(step)
