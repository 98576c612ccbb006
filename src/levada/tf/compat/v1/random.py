"""`tf.random`, with TensorFlow 1's arguments."""

from typing import TYPE_CHECKING

from levada.core import lazy

if TYPE_CHECKING:
    from levada.tf.compat.v1._random import (
        multinomial as multinomial,
        poisson as poisson,
        set_random_seed as set_random_seed,
    )
    from levada.tf.random import (
        Generator as Generator,
        categorical as categorical,
        fold_in as fold_in,
        gamma as gamma,
        get_global_generator as get_global_generator,
        log_uniform_candidate_sampler as log_uniform_candidate_sampler,
        normal as normal,
        set_global_generator as set_global_generator,
        set_seed as set_seed,
        shuffle as shuffle,
        split as split,
        stateless_binomial as stateless_binomial,
        stateless_categorical as stateless_categorical,
        stateless_gamma as stateless_gamma,
        stateless_normal as stateless_normal,
        stateless_poisson as stateless_poisson,
        stateless_truncated_normal as stateless_truncated_normal,
        stateless_uniform as stateless_uniform,
        truncated_normal as truncated_normal,
        uniform as uniform,
        uniform_candidate_sampler as uniform_candidate_sampler,
    )

lazy.attach(__name__, "tf.random")
