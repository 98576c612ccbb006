"""The tables of private paths, and the helpers that exist only in TensorFlow 2."""

import numpy as np
import pytest

from levada import keras, tf
from levada.tf.compat import v1


def test_a_private_module_has_public_objects_and_says_what_it_lacks():
    assert v1.python.ops.rnn.rnn_cell_impl.LSTMCell is v1.nn.rnn_cell.LSTMCell
    assert keras.src.engine.base_layer.Layer is tf.python.keras.layers.Layer is keras.Layer
    assert "relu" in tf.python.ops.nn_ops.__all__
    with pytest.raises(AttributeError, match=r"lacks `tensorflow\.python\.ops\.math_ops\.absent`"):
        tf.python.ops.math_ops.absent()


def test_xlas_slices_move_their_starts_to_fit():
    xla, x = tf.compiler.tf2xla.python.xla, np.arange(12).reshape(3, 4)
    np.testing.assert_array_equal(xla.dynamic_slice(x, [2, 1], [2, 2]), x[1:, 1:3])
    updated, x[1:, 1:3] = xla.dynamic_update_slice(x, np.full((2, 2), -1), [2, 1]), -1
    np.testing.assert_array_equal(updated, x)


def test_a_product_of_sparse_matrices_is_sparse():
    sparse, a = tf.python.ops.linalg.sparse.sparse, np.array([[0.0, 2], [3, 0]])
    product = sparse.matmul(sparse.CSRSparseMatrix(a), sparse.CSRSparseMatrix(a), transpose_b=True)
    np.testing.assert_array_equal(product.to_dense(), a @ a.T)
    np.testing.assert_array_equal(product.to_sparse_tensor().values, [4, 9])


def test_a_gradient_that_cannot_be_overridden_is_refused():
    with v1.Graph().as_default() as graph, graph.gradient_override_map({"Relu": "Identity"}):
        with pytest.raises(NotImplementedError, match="cannot reach"):
            keras.layers.Dense(1, "relu")(v1.ones([1, 1]))
        x = v1.ones([1, 1])
        assert v1.Session().run(v1.gradients(v1.nn.relu(-x), x)) == [-1]
