"""What programs use around their graphs: MNIST's loader, flags, logging and unit tests."""

import gzip
import logging
import struct
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np

from tests.tf1.cases.kit import raised


def _write_mnist(folder):
    for part, count in ("train", 7), ("t10k", 2):
        for kind, array in ("images", np.arange(count * 4).reshape(-1, 2, 2) * 9), ("labels", np.arange(count)):
            header = struct.pack(f">{array.ndim + 1}I", 0x800 + array.ndim, *array.shape)
            path = Path(folder, f"{part}-{kind}-idx{array.ndim}-ubyte.gz")
            path.write_bytes(gzip.compress(header + array.astype("uint8").tobytes()))


def mnist_comes_in_batches(tf):
    if "levada" not in tf.__name__:  # TensorFlow has these paths only once they are imported.
        import tensorflow.examples.tutorials.mnist.input_data  # noqa: F401
    with tempfile.TemporaryDirectory() as folder:
        _write_mnist(folder)
        mnist_sets = tf.examples.tutorials.mnist.input_data.read_data_sets(
            folder, one_hot=True, validation_size=2, source_url="http://127.0.0.1:1/"
        )
        raw = tf.contrib.learn.datasets.mnist.read_data_sets(
            folder, dtype=tf.uint8, reshape=False, validation_size=0
        )
    mnist_split = mnist_sets.train
    batches = [mnist_split.next_batch(3, shuffle=False) for _ in range(3)]
    return [
        batches,
        [mnist_split.num_examples, mnist_split.epochs_completed, mnist_sets.validation.num_examples],
        [mnist_split.images.dtype.name, mnist_split.labels.dtype.name, mnist_sets.test.images],
        [raw.test.images, sorted(raw.train.next_batch(7)[1])],
    ]


def flags_reach_main(tf):
    tf.flags.DEFINE_string("case_word", "a", "")
    tf.app.flags.DEFINE_string(flag_name="case_other", default_value="b", docstring="")
    tf.app.flags.DEFINE_integer("case_count", 1, "")
    seen, handlers, hook = [], logging.root.handlers[:], sys.excepthook
    try:
        tf.app.run(main=seen.append, argv=["program", "--case_count=3", "--unknown", "file"])
    except SystemExit as end:
        seen.append(end.code)
    tf.flags.FLAGS.case_word = "c"
    seen += [tf.app.flags.FLAGS.case_count, tf.flags.FLAGS.case_word, tf.flags.FLAGS.case_other]
    logging.root.handlers[:], sys.excepthook = handlers, hook
    for name in "case_word", "case_other", "case_count":
        delattr(tf.flags.FLAGS, name)
    return seen


def logging_has_levels(tf):
    before = tf.logging.get_verbosity()
    tf.logging.set_verbosity(tf.logging.INFO)
    with unittest.TestCase().assertLogs("tensorflow") as logged:
        tf.logging.debug("hidden")
        for number in range(3):
            tf.logging.log_every_n(tf.logging.WARN, "step %d", 2, number)
    tf.logging.set_verbosity(before)
    return [line for line in logged.output if "deprecated" not in line]


def unit_tests_pass_and_fail(tf):
    class Checks(tf.test.TestCase):
        def setUp(self):
            pass

        def test_equal(self):
            with self.test_session():
                self.assertAllEqual(tf.square([2, 3]), [4, 9])
                self.assertAllClose(tf.sqrt(2.0).eval(), 1.414, atol=1e-3)

        def test_unequal(self):
            self.assertAllEqual(self.evaluate(tf.ones(2)), 1.0)

    result = unittest.TestResult()
    unittest.TestSuite(map(Checks, ["test_equal", "test_unequal"])).run(result)
    return len(result.failures), len(result.errors), raised(tf.test.TestCase().assertNear, 1, 2, 0.5)
