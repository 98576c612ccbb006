# Written by `make stubs`. Do not edit.
"""The optimizers of TensorFlow 2.10, in a program of any dialect."""
from levada.keras.optimizers.base import Optimizer as _Optimizer
from levada.keras.optimizers.standard import Adadelta as _Adadelta
from levada.keras.optimizers.standard import Adagrad as _Adagrad
from levada.keras.optimizers.standard import Adam as _Adam
from levada.keras.optimizers.standard import Adamax as _Adamax
from levada.keras.optimizers.standard import Ftrl as _Ftrl
from levada.keras.optimizers.standard import Nadam as _Nadam
from levada.keras.optimizers.standard import RMSprop as _RMSprop
from levada.keras.optimizers.standard import SGD as _SGD
from typing import Any as _Any
class Adadelta(_Adadelta, Optimizer):
    def __init__(self, learning_rate=0.001, rho=0.95, epsilon=1e-07, **kwargs) -> None: ...
    epsilon: _Any
    rho: _Any
class Adagrad(_Adagrad, Optimizer):
    def __init__(self, learning_rate=0.001, initial_accumulator_value=0.1, epsilon=1e-07, **kwargs) -> None: ...
    epsilon: _Any
    initial_accumulator_value: _Any
class Adam(_Adam, Optimizer):
    def __init__(self, learning_rate=0.001, beta_1=0.9, beta_2=0.999, epsilon=1e-07, amsgrad=False, **kwargs) -> None: ...
    amsgrad: _Any
class Adamax(_Adamax, Optimizer):
    def __init__(self, learning_rate=0.001, beta_1=0.9, beta_2=0.999, epsilon=1e-07, **kwargs) -> None: ...
    beta_1: _Any
    beta_2: _Any
    epsilon: _Any
class Ftrl(_Ftrl, Optimizer):
    def __init__(self, learning_rate=0.001, learning_rate_power=-0.5, initial_accumulator_value=0.1, l1_regularization_strength=0.0, l2_regularization_strength=0.0, l2_shrinkage_regularization_strength=0.0, beta=0.0, **kwargs) -> None: ...
    beta: _Any
    initial_accumulator_value: _Any
    l1_regularization_strength: _Any
    l2_regularization_strength: _Any
    l2_shrinkage_regularization_strength: _Any
    learning_rate_power: _Any
class Nadam(_Nadam, Optimizer):
    def __init__(self, learning_rate=0.001, beta_1=0.9, beta_2=0.999, epsilon=1e-07, **kwargs) -> None: ...
    schedule_decay: _Any
class Optimizer(_Optimizer):
    def __init__(self, learning_rate=0.001, weight_decay=None, clipnorm=None, clipvalue=None, global_clipnorm=None, use_ema=False, ema_momentum=0.99, ema_overwrite_frequency=None, loss_scale_factor=None, gradient_accumulation_steps=None, name=None, *, lr=None, decay=0.0, jit_compile=None) -> None: ...
class RMSprop(_RMSprop, Optimizer):
    def __init__(self, learning_rate=0.001, rho=0.9, momentum=0.0, epsilon=1e-07, centered=False, **kwargs) -> None: ...
    centered: _Any
    epsilon: _Any
    momentum: _Any
    rho: _Any
class SGD(_SGD, Optimizer):
    def __init__(self, learning_rate=0.01, momentum=0.0, nesterov=False, **kwargs) -> None: ...
    momentum: _Any
    nesterov: _Any
