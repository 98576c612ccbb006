"""An Estimator with a model function of its own."""

import os
import tempfile

import harness
import tensorflow as tf

images, classes = harness.examples(1024, [784])
record = harness.Record()


class Watcher(tf.train.SessionRunHook):
    def __init__(self, loss):
        self.loss = loss

    def before_run(self, run_context):
        return tf.train.SessionRunArgs(self.loss)

    def after_run(self, run_context, run_values):
        if not record.goes_on_after(run_values.results):
            run_context.request_stop()


def model_fn(features, labels, mode):
    logits = tf.layers.dense(tf.layers.dense(features["images"], 128, tf.nn.relu), 10)
    loss = tf.losses.sparse_softmax_cross_entropy(labels, logits)
    update = tf.train.AdagradOptimizer(0.05).minimize(loss, global_step=tf.train.get_or_create_global_step())
    return tf.estimator.EstimatorSpec(mode, loss=loss, train_op=update, training_hooks=[Watcher(loss)])


model_fn({"images": tf.constant(images[:1])}, classes[:1], tf.estimator.ModeKeys.TRAIN)
with tempfile.TemporaryDirectory() as folder:
    tf.train.Saver().save(harness.start(), os.path.join(folder, "model.ckpt"), 0)
    inputs = tf.estimator.inputs.numpy_input_fn({"images": images}, classes, 128, num_epochs=None, shuffle=False)
    tf.estimator.Estimator(model_fn, folder).train(inputs)
record.show()
