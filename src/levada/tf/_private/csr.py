"""Products of sparse matrices, or of batches of them. They take the time and the memory of dense ones."""

from typing import Any

from levada import tf


class CSRSparseMatrix:
    def __init__(self, value: Any, indices: Any = None, name: str | None = None) -> None:
        """`indices` are the places of a dense `value` to keep. By default they are those that are not zero."""
        if not isinstance(value, tf.SparseTensor):
            indices = tf.where(tf.not_equal(value, 0)) if indices is None else indices
            value = tf.SparseTensor(indices, tf.gather_nd(value, indices), tf.shape(value, tf.int64))
        self._value, self.shape, self.dtype = value, value.shape, value.dtype

    def to_sparse_tensor(self) -> Any:
        return self._value

    def to_dense(self) -> Any:
        return tf.scatter_nd(self._value.indices, self._value.values, self._value.dense_shape)

    def _pattern(self) -> Any:
        return tf.scatter_nd(self._value.indices, tf.ones_like(self._value.values), self._value.dense_shape)


def matmul(a: Any, b: Any, transpose_a: bool = False, transpose_b: bool = False, name: str | None = None) -> Any:
    """The product is sparse if both factors are."""
    left, right = (x.to_dense() if isinstance(x, CSRSparseMatrix) else x for x in (a, b))
    product = tf.matmul(left, right, transpose_a, transpose_b)
    if not (isinstance(a, CSRSparseMatrix) and isinstance(b, CSRSparseMatrix)):
        return product
    return CSRSparseMatrix(product, tf.where(tf.matmul(a._pattern(), b._pattern(), transpose_a, transpose_b) > 0))
