"""Tensors' values."""

from typing import TYPE_CHECKING

from levada.core import lazy

if TYPE_CHECKING:
    from levada.tf.compat import v1
    from levada.tf.compat.v1 import (
        is_tensor as is_tensor,
        make_ndarray as make_ndarray,
        make_tensor_proto as make_tensor_proto,
    )

    constant_value = v1.get_static_value

lazy.attach(__name__, "tf.python.framework.tensor_util")
