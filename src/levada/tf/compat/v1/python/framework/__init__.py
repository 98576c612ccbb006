"""Graphs, tensors and their types."""

from typing import TYPE_CHECKING

from levada.core import lazy

if TYPE_CHECKING:
    from levada.tf.compat import v1
    from levada.tf.compat.v1 import dtypes as dtypes, errors as errors, graph_util as graph_util
    from levada.tf.compat.v1.python.framework import (
        smart_cond as smart_cond,
        tensor_shape as tensor_shape,
        tensor_util as tensor_util,
    )

    constant_op = importer = ops = random_seed = sparse_tensor = v1
    errors_impl = errors

lazy.attach(__name__, "tf.python.framework")
