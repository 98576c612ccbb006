# Written by `make stubs`. Do not edit.
"""MXNet's optimizers: its names and defaults for the engine's rules, and where it applies weight decay."""
from levada.mx.optimizer._base import Compiled as Compiled
from levada.mx.optimizer._base import Compiled as _Compiled
from levada.mx.optimizer._base import Optimizer as Optimizer
from levada.mx.optimizer._base import Updater as Updater
from levada.mx.optimizer._base import Updater as _Updater
from typing import Any as _Any
class AdaDelta(_Decoupled):
    def __init__(self, rho=0.9, epsilon=1e-05, **kwargs) -> None: ...
    epsilon: _Any
    rho: _Any
class AdaGrad(_Decoupled):
    def __init__(self, eps=1e-07, **kwargs) -> None: ...
    float_stable_eps: _Any
    lazy_update: _Any
class Adam(_Moments):
    def __init__(self, *args, lazy_update=True, **kwargs) -> None: ...
    lazy_update: _Any
class Adamax(_Moments):
    def __init__(self, learning_rate=0.002, beta1=0.9, beta2=0.999, **kwargs) -> None: ...
class DCASGD(_Compiled):
    def __init__(self, momentum=0.0, lamda=0.04, **kwargs) -> None: ...
    def create_state(self, index, weight) -> _Any: ...
    lamda: _Any
    momentum: _Any
class FTML(_Moments):
    def __init__(self, beta1=0.6, beta2=0.999, epsilon=1e-08, **kwargs) -> None: ...
class Ftrl(_Compiled):
    def __init__(self, lamda1=0.01, learning_rate=0.1, beta=1, **kwargs) -> None: ...
    beta: _Any
    lamda1: _Any
class LAMB(_Moments):
    def __init__(self, learning_rate=0.001, beta1=0.9, beta2=0.999, epsilon=1e-06, lower_bound=None, upper_bound=None, bias_correction=True, **kwargs) -> None: ...
    bias_correction: _Any
    lower_bound: _Any
    upper_bound: _Any
class LARS(SGD):
    """A weight's rate goes by its norm over its gradient's. A Module's biases and scales keep theirs."""
    def __init__(self, momentum=0.0, lazy_update=True, eta=0.001, eps=0, momentum_correction=True, **kwargs) -> None: ...
    eps: _Any
    eta: _Any
    momentum_correction: _Any
class NAG(SGD):
    def __init__(self, momentum=0.0, **kwargs) -> None: ...
class Nadam(_Moments):
    def __init__(self, *args, schedule_decay=0.004, **kwargs) -> None: ...
    m_schedule: _Any
    schedule_decay: _Any
class RMSProp(_Compiled):
    def __init__(self, learning_rate=0.001, gamma1=0.9, gamma2=0.9, epsilon=1e-08, centered=False, clip_weights=None, **kwargs) -> None: ...
    centered: _Any
    clip_weights: _Any
    def create_state(self, index, weight) -> _Any: ...
    epsilon: _Any
    gamma1: _Any
    gamma2: _Any
class SGD(_Compiled):
    def __init__(self, momentum=0.0, lazy_update=True, **kwargs) -> None: ...
    def create_state(self, index, weight) -> _Any:
        """Whether there is momentum at all is settled at the first step."""
    lazy_update: _Any
    momentum: _Any
class SGLD(_Compiled):
    def __init__(self, **kwargs) -> None: ...
class Signum(_Compiled):
    def __init__(self, learning_rate=0.01, momentum=0.9, wd_lh=0.0, **kwargs) -> None: ...
    momentum: _Any
    wd_lh: _Any
class _Decoupled(_Compiled):
    """The decay shrinks the weight itself, and the rule never sees it."""
    def __init__(self, **kwargs) -> None: ...
class _Moments(_Compiled):
    def __init__(self, learning_rate=0.001, beta1=0.9, beta2=0.999, epsilon=1e-08, **kwargs) -> None: ...
    beta1: _Any
    beta2: _Any
    epsilon: _Any
def create(name, *args, **kwargs) -> _Any:
    """An object that is already made is returned as it is."""
get_updater = _Updater
def register(klass, name=None) -> _Any: ...
