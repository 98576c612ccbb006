"""Files, flags, logs and tests."""

from typing import TYPE_CHECKING

from levada.core import lazy

if TYPE_CHECKING:
    from levada.tf.compat import v1
    from levada.tf.compat.v1 import app as app, flags as flags, gfile as gfile, test as test

    googletest = test
    tf_logging = v1.logging

lazy.attach(__name__, "tf.python.platform")
