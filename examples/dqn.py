"""A TensorFlow 1 program: deep Q-learning, with an eval net and a target net. Run it with `levada run dqn.py`."""

import collections
import random

import numpy as np
import tensorflow as tf

SIDE, GOAL, PITS = 5, (4, 4), {(1, 1), (2, 3), (3, 1), (4, 3)}
MOVES = [(-1, 0), (1, 0), (0, -1), (0, 1)]
random.seed(0)
tf.set_random_seed(0)


def move(place, action):
    """The next place in a maze, the reward, and whether the episode ends. The shortest safe way has 8 moves."""
    place = tuple(min(max(at + step, 0), SIDE - 1) for at, step in zip(place, MOVES[action], strict=True))
    return place, 1.0 if place == GOAL else -1.0 if place in PITS else -0.02, place == GOAL or place in PITS


def action_values(name, places):
    with tf.variable_scope(name):
        hidden = tf.layers.dense(tf.one_hot(places[:, 0] * SIDE + places[:, 1], SIDE**2), 32, tf.nn.relu)
        return tf.layers.dense(hidden, len(MOVES))


places, following = tf.placeholder(tf.int32, [None, 2]), tf.placeholder(tf.int32, [None, 2])
actions, rewards, ends = (tf.placeholder(dtype, [None]) for dtype in (tf.int32, tf.float32, tf.float32))
values = action_values("eval", places)
targets = rewards + 0.9 * (1 - ends) * tf.reduce_max(action_values("target", following), axis=1)
loss = tf.losses.mean_squared_error(targets, tf.reduce_sum(values * tf.one_hot(actions, len(MOVES)), axis=1))
copy = [tf.assign(*pair) for pair in zip(tf.global_variables("target"), tf.global_variables("eval"), strict=True)]
learn = tf.train.AdamOptimizer(0.005).minimize(loss, var_list=tf.trainable_variables("eval"))


def episode(session, start, exploring):
    place = start
    for _ in range(30):
        is_random = random.random() < exploring
        action = random.randrange(len(MOVES)) if is_random else np.argmax(session.run(values, {places: [place]}))
        reached, reward, is_end = move(place, action)
        yield place, action, reward, reached, is_end
        if is_end:
            return
        place = reached


with tf.Session() as session:
    session.run(tf.global_variables_initializer())
    starts = [place for place in np.ndindex(SIDE, SIDE) if place not in {GOAL, *PITS}]
    memory = collections.deque(maxlen=5000)
    for _ in range(200):
        memory.extend(episode(session, random.choice(starts), exploring=0.5))
        session.run(copy)
        for _ in range(10):
            batch = zip(*random.choices(memory, k=64), strict=True)
            session.run(learn, dict(zip([places, actions, rewards, following, ends], batch, strict=True)))
    path = [reached for _, _, _, reached, _ in episode(session, (0, 0), exploring=0)]
    print(f"reached the goal: {int(path[-1] == GOAL)}\nmoves: {len(path)}")
