"""Shapes and their sizes."""

from typing import TYPE_CHECKING

from levada.core import lazy

if TYPE_CHECKING:
    from levada.tf.compat.v1._shapes import (
        Dimension as Dimension,
        TensorShape as TensorShape,
        dimension_value as dimension_value,
        matrix as matrix,
        scalar as scalar,
        unknown_shape as unknown_shape,
        vector as vector,
    )

    as_shape = TensorShape

lazy.attach(__name__, "tf.python.framework.tensor_shape")
