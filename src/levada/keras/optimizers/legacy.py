"""The optimizers of TensorFlow 2.10, in a program of any dialect."""

import functools

from levada.core import lazy
from levada.keras import optimizers
from levada.keras.optimizers import base, standard


class Optimizer(base.Optimizer):
    _fixed_dialect = base.LEGACY


class SGD(standard.SGD, Optimizer): ...


class Adadelta(standard.Adadelta, Optimizer): ...


class Adagrad(standard.Adagrad, Optimizer): ...


class Adam(standard.Adam, Optimizer): ...


class Adamax(standard.Adamax, Optimizer): ...


class Ftrl(standard.Ftrl, Optimizer): ...


class Nadam(standard.Nadam, Optimizer): ...


class RMSprop(standard.RMSprop, Optimizer): ...


# Optimizers that came later have only one form.
lazy.attach(__name__, fallback=functools.partial(getattr, optimizers))
