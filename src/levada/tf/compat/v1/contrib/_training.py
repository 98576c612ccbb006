"""A training op in one call."""

import functools
from typing import Any

from levada.tf._conventions import refuse
from levada.tf.compat import v1 as tf

_NAMED: dict[str, Any] = {
    "Adagrad": tf.train.AdagradOptimizer,
    "Adam": tf.train.AdamOptimizer,
    "Ftrl": tf.train.FtrlOptimizer,
    "Momentum": functools.partial(tf.train.MomentumOptimizer, momentum=0.9),
    "RMSProp": tf.train.RMSPropOptimizer,
    "SGD": tf.train.GradientDescentOptimizer,
}


def _optimizer(choice: Any, rate: Any) -> Any:
    if isinstance(choice, tf.train.Optimizer):
        return choice
    if isinstance(choice, str) and (choice not in _NAMED or rate is None):
        raise ValueError(f"An optimizer's name must be one of {list(_NAMED)}, and needs a `learning_rate`.")
    return _NAMED.get(choice, choice)(*[] if rate is None else [rate])


def optimize_loss(
    loss: Any,
    global_step: Any,
    learning_rate: Any,
    optimizer: Any,
    gradient_noise_scale: Any = None,
    gradient_multipliers: Any = None,
    clip_gradients: Any = None,
    learning_rate_decay_fn: Any = None,
    update_ops: Any = None,
    variables: Any = None,
    name: str | None = None,
    summaries: Any = None,
    colocate_gradients_with_ops: bool = False,
    increment_global_step: bool = True,
) -> Any:
    """The loss, which takes a step when it is fetched."""
    summaries = ["loss", "learning_rate", "global_gradient_norm"] if summaries is None else summaries
    others = set(summaries) - {"loss", "learning_rate", "global_gradient_norm"}
    refuse("contrib.layers.optimize_loss", gradient_noise_scale=gradient_noise_scale, summaries=others or None)
    step = tf.train.get_global_step() if global_step is None else global_step
    with tf.variable_scope(name, "OptimizeLoss"):
        with tf.control_dependencies(
            tf.get_collection(tf.GraphKeys.UPDATE_OPS) if update_ops is None else update_ops
        ):
            loss = tf.identity(loss)
        rate = learning_rate
        if isinstance(rate, float):
            rate = tf.get_variable("learning_rate", [], trainable=False, initializer=tf.constant_initializer(rate))
        if rate is not None and learning_rate_decay_fn is not None:
            rate = learning_rate_decay_fn(rate, step)
            if "learning_rate" in summaries:
                tf.summary.scalar("learning_rate", rate)
        chosen, factors = _optimizer(optimizer, rate), gradient_multipliers or {}
        pairs = [
            (
                gradient
                if (factor := factors.get(x, factors.get(x.name))) is None
                else tf.multiply(gradient, factor),
                x,
            )
            for gradient, x in chosen.compute_gradients(loss, variables)
            if gradient is not None
        ]
        gradients, weights = [gradient for gradient, _ in pairs], [x for _, x in pairs]
        if "global_gradient_norm" in summaries:
            tf.summary.scalar("global_norm/gradient_norm", tf.global_norm(gradients))
        if "loss" in summaries:
            tf.summary.scalar("loss", loss)
        if callable(clip_gradients):
            pairs = clip_gradients(pairs)
        elif clip_gradients is not None:
            pairs = list(zip(tf.clip_by_global_norm(gradients, clip_gradients)[0], weights, strict=True))
        with tf.control_dependencies(
            [chosen.apply_gradients(pairs, step if increment_global_step else None, "train")]
        ):
            return tf.identity(loss)
