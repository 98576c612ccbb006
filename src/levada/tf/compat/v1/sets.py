"""`tf.sets`, with the names that TensorFlow 1 also had."""

from typing import TYPE_CHECKING

from levada.core import lazy

if TYPE_CHECKING:
    from levada.tf.sets import difference as difference, intersection as intersection, union as union

    set_difference = difference
    set_intersection = intersection
    set_union = union

lazy.attach(__name__, "tf.sets")
