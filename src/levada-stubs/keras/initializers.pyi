# Written by `make stubs`. Do not edit.
"""Starting values for weights."""
from levada.core.tensor import Tensor as _Tensor
from levada.keras.engine.serialization import Configurable as _Configurable
from levada.keras.engine.serialization import serialize as serialize
from typing import Any as _Any
class Constant(Initializer):
    def __init__(self, value=0.0) -> None: ...
    value: _Any
class GlorotNormal(_Preset):
    def __init__(self, seed=None, input_axes=None, output_axes=None) -> None: ...
class GlorotUniform(_Preset):
    def __init__(self, seed=None, input_axes=None, output_axes=None) -> None: ...
class HeNormal(_Preset):
    def __init__(self, seed=None, input_axes=None, output_axes=None) -> None: ...
class HeUniform(_Preset):
    def __init__(self, seed=None, input_axes=None, output_axes=None) -> None: ...
class Identity(Initializer):
    def __init__(self, gain=1.0) -> None: ...
    gain: _Any
class Initializer(_Configurable):
    """A subclass defines `__call__(shape, dtype=None)`."""
    def __call__(self, shape, dtype=None) -> _Tensor: ...
    def clone(self) -> Initializer:
        """Without a seed, the clone draws other values."""
    @classmethod
    def from_config(cls, config) -> _Any:
        """The `dtype` that TensorFlow 1 writes gives way to the weight's own."""
class LecunNormal(_Preset):
    def __init__(self, seed=None, input_axes=None, output_axes=None) -> None: ...
class LecunUniform(_Preset):
    def __init__(self, seed=None, input_axes=None, output_axes=None) -> None: ...
class Ones(Initializer):
    ...
class Orthogonal(_Random):
    def __init__(self, gain=1.0, seed=None) -> None: ...
    gain: _Any
    seed: _Any
class RandomNormal(_Random):
    """Draws weights from a normal distribution."""
    def __init__(self, mean=0.0, stddev=0.05, seed=None) -> None: ...
    mean: _Any
    seed: _Any
    stddev: _Any
class RandomUniform(_Random):
    def __init__(self, minval=-0.05, maxval=0.05, seed=None) -> None: ...
    maxval: _Any
    minval: _Any
    seed: _Any
class TruncatedNormal(RandomNormal):
    def __init__(self, mean=0.0, stddev=0.05, seed=None) -> None: ...
class VarianceScaling(_Random):
    def __init__(self, scale=1.0, mode='fan_in', distribution='truncated_normal', seed=None, input_axes=None, output_axes=None) -> None: ...
    distribution: _Any
    def get_config(self) -> _Any:
        """Most releases of Keras do not take the axes."""
    input_axes: _Any
    mode: _Any
    output_axes: _Any
    scale: _Any
    seed: _Any
class Zeros(Initializer):
    ...
class _Preset(VarianceScaling):
    def __init__(self, seed=None, input_axes=None, output_axes=None) -> None: ...
class _Random(Initializer):
    """In Keras 3 every call gives the same values, unless `seed` is a SeedGenerator. Others may draw anew."""
    def __getstate__(self) -> _Any:
        """A copy draws its own values, as a clone does."""
    seed: _Any
IdentityInitializer = Identity
OrthogonalInitializer = Orthogonal
constant = Constant
def deserialize(config, custom_objects=None) -> _Any: ...
def get(identifier) -> _Any:
    """An instance or a function, for a name, a config, a class or itself. None stays None."""
glorot_normal = GlorotNormal
glorot_uniform = GlorotUniform
he_normal = HeNormal
he_uniform = HeUniform
identity = Identity
lecun_normal = LecunNormal
lecun_uniform = LecunUniform
normal = RandomNormal
one = Ones
ones = Ones
orthogonal = Orthogonal
random_normal = RandomNormal
random_uniform = RandomUniform
truncated_normal = TruncatedNormal
uniform = RandomUniform
variance_scaling = VarianceScaling
zero = Zeros
zeros = Zeros
