"""Optimizers: their defaults, the order of their arguments, and a few steps on dense and sparse gradients."""

import functools
import json
import re

import numpy as np

TOLERANCE = 3e-4

NAMES = "SGD RMSprop Adagrad Adadelta Adam Adamax Nadam Ftrl AdamW Lion Adafactor Lamb".split()
SETTINGS = "learning_rate momentum nesterov rho epsilon beta_1 beta_2 amsgrad centered".split()
OPTIONS = """
    SGD {"momentum": 0.9, "nesterov": true}
    SGD {"learning_rate": 0.5, "decay": 0.5}
    SGD {"learning_rate": 0.5, "clipnorm": 0.1}
    SGD {"learning_rate": 0.5, "clipvalue": 0.02}
    SGD {"learning_rate": 0.5, "clipnorm": 0.1, "clipvalue": 0.02}
    SGD {"learning_rate": 0.5, "global_clipnorm": 0.1}
    SGD {"learning_rate": 0.5, "use_ema": true, "ema_momentum": 0.5, "ema_overwrite_frequency": 2}
    RMSprop {"epsilon": 0.01}
    RMSprop {"epsilon": 0.01, "momentum": 0.5, "centered": true}
    Adagrad {"learning_rate": 0.1, "epsilon": 0.1}
    Adam {"learning_rate": 0.1, "amsgrad": true, "decay": 0.5}
    Ftrl {"learning_rate": 0.1, "l1_regularization_strength": 0.01}
    legacy.RMSprop {"epsilon": 0.01}
    legacy.Nadam {}
    legacy.SGD {"momentum": 0.9, "clipnorm": 0.1, "clipvalue": 0.02}
"""
POSITIONAL = {
    "SGD": (0.1, 0.5, True),
    "Adam": (0.1, 0.5, 0.6, 1),
    "RMSprop": (0.1, 0.5),
    "Adagrad": (0.1, 0.5, 0.25),
}
TOKENS = np.array([[0, 1, 1], [1, 1, 0], [2, 0, 2], [2, 2, 2], [1, 0, 0], [0, 0, 1]])


def cases(keras):
    def make(name, *args, **kwargs):
        return functools.reduce(getattr, name.split("."), keras.optimizers)(*args, **kwargs)

    def settings(name, *args):
        config = make(name, *args).get_config()
        return {key: config[key] for key in SETTINGS if config.get(key)}

    def model_with(optimizer):
        """Its embedding has rows that repeat in a batch, that rest for a batch, and that are never used."""
        model = keras.Sequential(
            [keras.layers.InputLayer((3,)), keras.layers.Embedding(4, 2), keras.layers.Dense(1)]
        )
        model.set_weights([np.sin(np.arange(w.size) + 1.0).reshape(w.shape) / 100 for w in model.get_weights()])
        model.layers[-1].set_weights([np.array([[0.5], [-0.25]]), np.zeros(1)])
        model.compile(optimizer, "mse")
        return model

    def fit(model, **options):
        before = model.get_weights()
        targets = np.cos(np.arange(18.0)).reshape(6, 3, 1) + 0.5
        model.fit(TOKENS, targets, batch_size=2, shuffle=False, verbose=0, **options)
        return [after - before[at] for at, after in enumerate(model.get_weights())]

    def steps(name, options):
        return fit(model_with(make(name, **options)))

    def state(name):
        model = model_with(make(name))
        fit(model)
        optimizer = model.optimizer
        return optimizer.get_weights() if hasattr(optimizer, "get_weights") else list(optimizer.variables)

    def retuned(name):
        model = model_with(make(name, 0.1, 0.9))
        lower = keras.callbacks.LambdaCallback(
            on_batch_end=lambda batch, logs: keras.backend.set_value(model.optimizer.momentum, 0.1)
        )
        return fit(model, callbacks=[lower])

    def schedule_with_accumulation():
        rate = keras.optimizers.schedules.ExponentialDecay(0.5, 1, 0.5)
        return fit(model_with(make("SGD", rate, gradient_accumulation_steps=2)), epochs=2)

    def loss_scale():
        model = model_with(keras.mixed_precision.LossScaleOptimizer(make("SGD", 0.5), dynamic_growth_steps=2))
        return fit(model)

    found = {x.__name__: x for x in (schedule_with_accumulation, loss_scale)}
    for name in ("SGD", "legacy.SGD"):
        found[f"{name} with its momentum set by a callback"] = functools.partial(retuned, name)
    for name in NAMES:
        found[f"{name} settings"] = functools.partial(settings, name)
        found[f"{name} steps"] = functools.partial(steps, name, {})
    for name in ("RMSprop", "Adadelta", "Adamax"):
        found[f"{name} state"] = functools.partial(state, name)
    for name, args in POSITIONAL.items():
        found[f"{name} by position"] = functools.partial(settings, name, *args)
    for line in OPTIONS.strip().splitlines():
        name, options = line.strip().split(" ", 1)
        found[line.strip()] = functools.partial(steps, name, json.loads(options))
    # Keras 2.3.1 reads its count of steps before or after raising it, as its threads happen to run. How often
    # tf_keras's Nadam multiplies its product in a step depends on how often that step was traced.
    is_keras_2 = keras.__name__ == "keras" and keras.__version__ < "3"
    unsteady = (
        "decay|(Adam|Adamax|Nadam) st" if is_keras_2 else "Nadam steps" if keras.__name__ == "tf_keras" else "$^"
    )
    return {title: case for title, case in found.items() if not re.search(unsteady, title)}
