"""The parts of `tf.contrib` that programs used most."""

from typing import TYPE_CHECKING

from levada.core import lazy

if TYPE_CHECKING:
    from levada.tf import distribute as distribute
    from levada.tf.compat import v1
    from levada.tf.compat.v1 import distributions as distributions, keras as keras, lookup as lookup
    from levada.tf.compat.v1.contrib import (
        eager as eager,
        factorization as factorization,
        framework as framework,
        layers as layers,
        learn as learn,
        legacy_seq2seq as legacy_seq2seq,
        rnn as rnn,
        seq2seq as seq2seq,
        slim as slim,
    )

    data = v1.data.experimental

lazy.attach(__name__, "tf.contrib")
