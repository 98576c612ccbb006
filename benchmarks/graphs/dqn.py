"""Q-learning from a replay memory, with a target net that is copied every fifth step."""

import itertools

import harness
import tensorflow as tf

rng, counter = harness.rng, itertools.count()
data = harness.batches(32, rng.randn(256, 8), rng.randint(4, size=256), rng.rand(256), rng.randn(256, 8))


def values(name, states):
    with tf.variable_scope(name):
        return tf.layers.dense(tf.layers.dense(tf.layers.dense(states, 64, tf.nn.relu), 64, tf.nn.relu), 4)


states, following = tf.placeholder(tf.float32, [None, 8]), tf.placeholder(tf.float32, [None, 8])
actions, rewards = tf.placeholder(tf.int32, [None]), tf.placeholder(tf.float32, [None])
chosen = tf.gather_nd(values("eval", states), tf.stack([tf.range(tf.shape(actions)[0]), actions], axis=1))
target = tf.stop_gradient(rewards + 0.9 * tf.reduce_max(values("target", following), reduction_indices=1))
loss = tf.reduce_mean(tf.squared_difference(target, chosen))
copy = [tf.assign(old, new) for old, new in zip(tf.global_variables("target"), tf.global_variables("eval"))]
update = tf.train.RMSPropOptimizer(0.01).minimize(loss)


def step():
    if next(counter) % 5 == 0:
        session.run(copy)
    return session.run([loss, update], dict(zip([states, actions, rewards, following], next(data))))[0]


session = harness.start()
harness.train(step)
