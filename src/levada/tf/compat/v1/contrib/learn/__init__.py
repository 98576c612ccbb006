"""What tutorials took from `tf.contrib.learn`."""

from typing import TYPE_CHECKING

from levada.core import lazy

if TYPE_CHECKING:
    from levada.tf.compat.v1.contrib import learn as learn
    from levada.tf.compat.v1.contrib.learn import datasets as datasets, preprocessing as preprocessing
    from levada.tf.compat.v1.estimator import ModeKeys as ModeKeys

    python = learn

lazy.attach(__name__, "tf.contrib.learn")
