import pickle

from levada import tf


def test_a_program_raises_an_op_error_with_tensorflow_s_arguments():
    by_position = tf.errors.OutOfRangeError(None, "reader", "no more")
    by_name = tf.errors.InvalidArgumentError(node_def=None, op="reader", message="no more")
    for error in by_position, by_name, pickle.loads(pickle.dumps(by_position)):
        assert (error.node_def, error.op, error.message) == (None, "reader", "no more")
