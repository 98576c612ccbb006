"""Starting values. An initializer fills the array that it is given."""

import json
import math
import os
import re
from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from levada import ops
from levada.core.tensor import Tensor
from levada.mx import nd
from levada.mx.base import ArgumentError, Registry, choose
from levada.mx.nd._recurrent import packed_parts
from levada.nn import initializers

_registry = Registry("initializer")
register = _registry.register


def create(name: Any, *args: Any, **kwargs: Any) -> Any:
    """From a name, or from what `dumps` gave."""
    if isinstance(name, str) and name.startswith("["):
        name, kwargs = json.loads(name)
    return _registry.create(name, *args, **kwargs)


class InitDesc(str):
    """A parameter's name. Its `attrs` may hold an initializer of its own, under "__init__"."""

    attrs: dict[str, Any]
    global_init: Any

    def __new__(cls, name: str, attrs: dict[str, Any] | None = None, global_init: Any = None) -> Self:
        made = super().__new__(cls, name)
        made.attrs, made.global_init = attrs or {}, global_init
        return made


class Initializer:
    def __init__(self, **kwargs: Any) -> None:
        self._kwargs = kwargs
        vars(self).update(kwargs)

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and isinstance(other, Initializer) and self.dumps() == other.dumps()

    def __hash__(self) -> int:
        return hash(type(self))

    def dumps(self) -> str:
        return json.dumps([type(self).__name__.lower(), self._kwargs], default=lambda x: np.asarray(x).tolist())

    def __call__(self, desc: str, arr: Any) -> None:
        """Without an initializer of the parameter's own, the end of its name says what it is."""
        if own := getattr(desc, "attrs", {}).get("__init__"):
            desc.global_init = getattr(desc, "global_init", None) or self  # type: ignore[attr-defined]
            create(own)._init_weight(desc, arr)
        elif desc.endswith(("weight", "parameters")):
            self._init_weight(desc, arr)
        elif desc.endswith(("bias", "gamma", "beta")):
            getattr(self, f"_init_{next(end for end in ('bias', 'gamma', 'beta') if desc.endswith(end))}")(
                desc, arr
            )
        elif desc.endswith(("_mean", "_var", "min", "max")):
            arr[:] = float(desc.endswith(("_var", "max")) and not desc.endswith("inv_var"))
        else:
            raise ArgumentError(
                f"The name '{desc}' does not say how to initialize it.",
                remedy="End it in weight, bias, gamma or beta, or give its variable an `init`.",
            )

    def _init_weight(self, name: str, arr: Any) -> None:
        raise NotImplementedError(f"{type(self).__name__} must define _init_weight.")

    def _init_bias(self, name: str, arr: Any) -> None:
        arr[:] = 0

    def _init_gamma(self, name: str, arr: Any) -> None:
        arr[:] = 1

    _init_beta = _init_bias


def _fill(arr: Any, values: Tensor) -> None:
    arr[:] = type(arr)._of(values)


@register
class Constant(Initializer):
    """Fills weights with a value."""

    def __init__(self, value: Any) -> None:
        super().__init__(value=value)

    def _init_weight(self, name: str, arr: Any) -> None:
        arr[:] = self._kwargs["value"]


@register
class Zero(Initializer):
    def __init__(self) -> None:
        super().__init__()

    _init_weight = Initializer._init_bias


@register
class One(Zero):
    _init_weight = Initializer._init_gamma


register(Zero, "zeros")
register(One, "ones")


@register
class Uniform(Initializer):
    """Draws weights from `-scale` to `scale`."""

    scale: float

    def __init__(self, scale: float = 0.07) -> None:
        super().__init__(scale=scale)

    def _init_weight(self, name: str, arr: Any) -> None:
        arr[:] = nd.random.uniform(-self.scale, self.scale, arr.shape)


@register
class Normal(Initializer):
    """Draws weights from a normal distribution of standard deviation `sigma`."""

    sigma: float

    def __init__(self, sigma: float = 0.01) -> None:
        super().__init__(sigma=sigma)

    def _init_weight(self, name: str, arr: Any) -> None:
        arr[:] = nd.random.normal(0, self.sigma, arr.shape)


@register
class Orthogonal(Initializer):
    """The matrix is uniform over all orthonormal ones, whatever `rand_type` is."""

    scale: float

    def __init__(self, scale: float = 1.414, rand_type: str = "uniform") -> None:
        super().__init__(scale=scale, rand_type=choose("rand_type", rand_type, ("uniform", "normal")))

    def _init_weight(self, name: str, arr: Any) -> None:
        matrix = initializers.orthogonal(ops.random.next_key(), (len(arr), math.prod(arr.shape[1:])), "float32")
        _fill(arr, ops.reshape(matrix * self.scale, arr.shape))


@register
class Xavier(Initializer):
    """Draws weights at a scale that follows from their numbers of inputs and outputs."""

    rnd_type: str
    factor_type: str
    magnitude: float

    def __init__(self, rnd_type: str = "uniform", factor_type: str = "avg", magnitude: float = 3) -> None:
        choose("factor_type", factor_type, ("avg", "in", "out"))
        choose("rnd_type", rnd_type, ("uniform", "gaussian"))
        super().__init__(rnd_type=rnd_type, factor_type=factor_type, magnitude=magnitude)

    def _init_weight(self, name: str, arr: Any) -> None:
        if arr.ndim < 2:
            raise ArgumentError(
                f"Xavier needs a matrix, but '{name}' is a vector.", remedy="Give it its own `init`."
            )
        inputs, outputs = initializers.fans((*arr.shape[2:], arr.shape[1], arr.shape[0]))
        square = self.magnitude / {"avg": (inputs + outputs) / 2, "in": inputs, "out": outputs}[self.factor_type]
        variance, kind = (square / 3, "uniform") if self.rnd_type == "uniform" else (square, "normal")
        _fill(arr, initializers.with_variance(ops.random.next_key(), arr.shape, "float32", variance, kind))


@register
class MSRAPrelu(Xavier):
    def __init__(self, factor_type: str = "avg", slope: float = 0.25) -> None:
        super().__init__("gaussian", factor_type, 2 / (1 + slope**2))
        self._kwargs = {"factor_type": factor_type, "slope": slope}


@register
class Bilinear(Zero):
    def _init_weight(self, name: str, arr: Any) -> None:
        arr[:] = initializers.bilinear(arr.shape[-1])


@register
class LSTMBias(Initializer):
    forget_bias: float

    def __init__(self, forget_bias: float = 1.0) -> None:
        super().__init__(forget_bias=forget_bias)

    def _init_weight(self, name: str, arr: Any) -> None:
        arr[:] = (np.arange(len(arr)) // max(len(arr) // 4, 1) == 1) * self.forget_bias


@register
class FusedRNN(Initializer):
    """Starts each gate's part of the RNN op's parameters by `init`, or else by the module's initializer."""

    def __init__(
        self,
        init: Any,
        num_hidden: int,
        num_layers: int,
        mode: str,
        bidirectional: bool = False,
        forget_bias: float = 1.0,
    ) -> None:
        init = init if init is None or isinstance(init, str) else init.dumps()
        layers = {"num_hidden": num_hidden, "num_layers": num_layers, "bidirectional": bidirectional, "mode": mode}
        super().__init__(init=init, forget_bias=forget_bias, **layers)

    def _init_weight(self, name: Any, arr: Any) -> None:
        given, parts = self._kwargs, []
        chosen = create(given["init"]) or name.global_init
        layers = given["num_hidden"], given["num_layers"], given["bidirectional"], given["mode"]
        for part, shape in packed_parts(*layers, arr.size).items():
            parts.append(nd.full(shape, given["forget_bias"], dtype=arr.dtype))
            if not part.endswith("_f_bias"):
                chosen(InitDesc(part), parts[-1])
        arr[:] = nd.concatenate([part.reshape(-1) for part in parts])


def _apart_from(chooser: Any, name: str) -> str:
    """Gluon names the default initializer as a parameter's own. One that only chooses must not run again."""
    return str(name) if getattr(name, "attrs", {}).get("__init__") is chooser else name


class Mixed:
    """The initializer of the first pattern that matches the name."""

    def __init__(self, patterns: Sequence[str], initializers: Sequence[Any]) -> None:
        self.map = list(zip(map(re.compile, patterns), initializers, strict=True))

    def __call__(self, name: str, arr: Any) -> None:
        chosen = next((initializer for pattern, initializer in self.map if pattern.match(name)), None)
        if chosen is None:
            raise ArgumentError(f"No pattern matches '{name}'.", remedy='End the patterns with ".*".')
        chosen(_apart_from(self, name), arr)


class Load:
    """Values by name, from a dict or a file."""

    def __init__(self, param: Any, default_init: Any = None, verbose: bool = False) -> None:
        loaded = nd.load(param) if isinstance(param, str | os.PathLike) else param
        self.param = {re.sub("^(arg|aux):", "", name): value for name, value in loaded.items()}
        self.default_init = default_init

    def __call__(self, name: str, arr: Any) -> None:
        if name in self.param:
            self.param[name].copyto(arr)
        elif self.default_init is None:
            raise ArgumentError(f"There is no value for '{name}'.", remedy="Pass a `default_init`.")
        else:
            self.default_init(_apart_from(self, name), arr)
