"""What the programs beside this file share. Each runs on TensorFlow 1.14 too: `PROGRAM FOLDER SECONDS`.

A program starts from the checkpoint in FOLDER, or else saves its start there. It prints the losses of ten steps,
and the median time of the steps that then fit in SECONDS.
"""

import itertools
import json
import os
import sys
import time

import numpy as np
import tensorflow as tf

FOLDER, SECONDS = sys.argv[1], float(sys.argv[2])
rng = np.random.RandomState(0)
tf.set_random_seed(0)


def examples(count, shape, classes=10):
    """Noisy copies of one pattern for each class, and their labels."""
    patterns, labels = rng.rand(classes, *shape), rng.randint(classes, size=count)
    return (0.5 * patterns[labels] + 0.5 * rng.rand(count, *shape)).astype("float32"), labels


def batches(size, *arrays):
    return itertools.cycle([[x[start : start + size] for x in arrays] for start in range(0, len(arrays[0]), size)])


def start():
    session, saver = tf.Session(), tf.train.Saver()
    if tf.train.latest_checkpoint(FOLDER):
        saver.restore(session, tf.train.latest_checkpoint(FOLDER))
    else:
        session.run(tf.global_variables_initializer())
        saver.save(session, os.path.join(FOLDER, "start"), write_meta_graph=False)
    return session


class Record:
    def __init__(self):
        self.losses, self.moments = [], []

    def goes_on_after(self, loss):
        self.losses.append(float(loss))
        self.moments.append(time.perf_counter())
        return len(self.losses) < 12 or self.moments[-1] < self.moments[9] + SECONDS

    def show(self):
        print(json.dumps({"losses": self.losses[:10], "step_ms": 1e3 * np.median(np.diff(self.moments[9:]))}))


def train(step):
    """`step` takes one step, and gives its loss."""
    record = Record()
    while record.goes_on_after(step()):
        pass
    record.show()
