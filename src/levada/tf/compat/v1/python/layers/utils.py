"""What the layers' authors share."""

from typing import TYPE_CHECKING

from levada.core import lazy

if TYPE_CHECKING:
    from levada.tf.compat import v1
    from levada.tf.compat.v1.python.framework.smart_cond import smart_cond as smart_cond

    constant_value = v1.get_static_value

lazy.attach(__name__, "tf.python.layers.utils")
