"""TensorFlow 1's private paths that programs import all the same. Most stand for a public module."""

from typing import TYPE_CHECKING

from levada.core import lazy

if TYPE_CHECKING:
    from levada.tf.compat.v1 import (
        estimator as estimator,
        keras as keras,
        saved_model as saved_model,
        summary as summary,
    )
    from levada.tf.compat.v1.python import (
        client as client,
        framework as framework,
        layers as layers,
        ops as ops,
        platform as platform,
        training as training,
        util as util,
    )

lazy.attach(__name__, "tf.python")
