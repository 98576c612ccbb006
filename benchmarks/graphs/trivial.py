"""Not a model: the least that a run can be asked."""

import harness
import tensorflow as tf

x = tf.placeholder(tf.float32)
y, session = x + 1, tf.Session()
harness.train(lambda: session.run(y, {x: 1}))
