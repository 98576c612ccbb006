"""`tf.distributions`. No statistic here is undefined, so `allow_nan_stats` is moot."""

import functools
from collections.abc import Callable
from typing import Any

from levada import ops, tf
from levada.core import dtypes, lazy
from levada.core.conversion import convert, convert_together
from levada.core.tensor import Tensor
from levada.nn import distributions
from levada.tf._conventions import UnsupportedError, graph_op, refuse
from levada.tf.compat.v1._shapes import TensorShape

lazy.attach(__name__, "tf.distributions")


def _batch_like(law: Any) -> Tensor:
    """Zeros, of the shape that the parameters broadcast to."""
    if isinstance(law, distributions.Categorical):
        return ops.zeros_like(law.logits[..., 0])
    return functools.reduce(ops.add, map(ops.zeros_like, law))


def _method(method: str, finish: Callable[[Tensor], Tensor] = ops.identity, kind: str = "") -> Callable[..., Any]:
    """A function of one value."""

    def computed(law: Any, value: Any) -> Tensor:
        given = [] if value is None else [ops.cast(value, law[0].dtype)]
        return finish(getattr(law, method)(*given) + _batch_like(law))

    def public(self: "Distribution", value: Any, name: str = kind or method) -> Any:
        self._check_has(method)
        return self._apply(name, computed, value)

    return public


def _statistic(
    method: str, finish: Callable[[Tensor], Tensor] = ops.identity, kind: str = ""
) -> Callable[..., Any]:
    function = _method(method, finish, kind)
    return lambda self, name=kind or method: function(self, None, name)


class Distribution:
    """Its parameters are its attributes."""

    def __init__(
        self, law: Any, values: Any, validate_args: bool = False, allow_nan_stats: bool = True, name: Any = None
    ) -> None:
        refuse(f"distributions.{type(self).__name__}", validate_args=validate_args)
        self.name, self.validate_args, self.allow_nan_stats = name or type(self).__name__, False, allow_nan_stats
        self._law = law(*graph_op("Identity")(lambda values: convert_together(*values))(values, name=self.name))
        self.dtype = self._law[0].dtype
        vars(self).update(self._law._asdict())

    def _apply(self, name: str, function: Callable[..., Any], *args: Any) -> Any:
        return graph_op(name)(function)(self._law, *args, name=f"{self.name}/{name}")

    def _check_has(self, method: str) -> None:
        if not hasattr(self._law, method):
            raise UnsupportedError(f"Levada lacks `{method}` for `tf.distributions.{type(self).__name__}`.")

    @property
    def batch_shape(self) -> TensorShape:
        return TensorShape(self._apply("batch_shape", _batch_like).shape)

    def batch_shape_tensor(self, name: str = "batch_shape_tensor") -> Any:
        return self._apply(name, lambda law: ops.shape(_batch_like(law)))

    event_shape = TensorShape(())

    def sample(self, sample_shape: Any = (), seed: int | None = None, name: str = "sample") -> Any:
        def draw(law: Any, outer: Any) -> Tensor:
            shape = ops.concat([ops.reshape(convert(outer, dtypes.int32), [-1]), ops.shape(_batch_like(law))], 0)
            return ops.cast(law.draw(ops.random.next_key(seed), shape), self.dtype)

        return self._apply(name, draw, sample_shape)

    log_prob, prob = _method("log_prob"), _method("log_prob", ops.exp, "prob")
    cdf, log_cdf = _method("cdf"), _method("cdf", ops.log, "log_cdf")
    entropy, mean, variance = map(_statistic, ("entropy", "mean", "variance"))
    stddev = _statistic("variance", ops.sqrt, "stddev")

    def mode(self, name: str = "mode") -> Any:
        self._check_has("mode")
        return self._apply(
            name, lambda law: ops.cast(law.mode(), self.dtype) + ops.cast(_batch_like(law), self.dtype)
        )

    def kl_divergence(self, other: "Distribution", name: str = "kl_divergence") -> Any:
        self._check_has("divergence")
        if type(other._law) is not type(self._law):
            raise NotImplementedError(
                f"No KL(a || b) is registered for {type(self).__name__} and {type(other).__name__}."
            )
        return self._apply(name, lambda law, other: law.divergence(other), other._law)

    def cross_entropy(self, other: "Distribution", name: str = "cross_entropy") -> Any:
        return tf.add(self.entropy(), self.kl_divergence(other), name=name)


def kl_divergence(
    distribution_a: Distribution, distribution_b: Distribution, allow_nan_stats: bool = True, name: Any = None
) -> Any:
    refuse("distributions.kl_divergence", allow_nan_stats=not allow_nan_stats)
    return distribution_a.kl_divergence(distribution_b, name or "KullbackLeibler")


class Normal(Distribution):
    """The normal distribution of mean `loc` and standard deviation `scale`."""

    log_cdf = _method("log_cdf")

    def __init__(self, loc: Any, scale: Any, *args: Any, **kwargs: Any) -> None:
        super().__init__(distributions.Normal, (loc, scale), *args, **kwargs)


class Laplace(Distribution):
    log_cdf = _method("log_cdf")

    def __init__(self, loc: Any, scale: Any, *args: Any, **kwargs: Any) -> None:
        super().__init__(distributions.Laplace, (loc, scale), *args, **kwargs)


class Uniform(Distribution):
    def __init__(self, low: Any = 0.0, high: Any = 1.0, *args: Any, **kwargs: Any) -> None:
        super().__init__(distributions.Uniform, (low, high), *args, **kwargs)


class Gamma(Distribution):
    def __init__(self, concentration: Any, rate: Any, *args: Any, **kwargs: Any) -> None:
        super().__init__(distributions.Gamma, (concentration, rate), *args, **kwargs)


class Exponential(Gamma):
    def __init__(self, rate: Any, *args: Any, **kwargs: Any) -> None:
        super().__init__(1.0, rate, *args, **kwargs)


class Beta(Distribution):
    def __init__(self, concentration1: Any, concentration0: Any, *args: Any, **kwargs: Any) -> None:
        super().__init__(distributions.Beta, (concentration1, concentration0), *args, **kwargs)


class _Discrete(Distribution):
    _kind: Any
    _to_logits: Any
    _to_probs: Any

    def __init__(
        self, logits: Any = None, probs: Any = None, dtype: Any = dtypes.int32, *args: Any, **kwargs: Any
    ) -> None:
        if (logits is None) == (probs is None):
            raise ValueError("Must pass probs or logits, but not both.")
        super().__init__(self._kind, [self._to_logits(probs) if logits is None else logits], *args, **kwargs)
        self.dtype = dtypes.as_dtype(dtype)
        self.probs = self._to_probs(self._law.logits) if probs is None else tf.convert_to_tensor(probs)


class Bernoulli(_Discrete):
    _kind = distributions.Bernoulli
    _to_logits = staticmethod(graph_op("logits")(lambda probs: ops.log(probs) - ops.log1p(ops.negative(probs))))
    _to_probs = staticmethod(tf.sigmoid)


class Categorical(_Discrete):
    _kind = distributions.Categorical
    _to_logits, _to_probs = staticmethod(tf.math.log), staticmethod(tf.nn.softmax)

    def entropy(self, name: str = "entropy") -> Any:
        """TensorFlow weighs by `probs` as they were given, even if their sum is not 1."""
        return self._apply(name, lambda law, probs: law.entropy() * ops.reduce_sum(probs, -1), self.probs)
