"""JAX, with the whole step in one `jit` that is given its state to overwrite."""

import math
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from benchmarks.workloads import Workload


class Network:
    """Its weights are keyed by the path to their layer. A missing one is made when it is first asked for."""

    def __init__(self, weights: dict[str, Any]) -> None:
        self.weights = weights

    def kernel(self, path: str, *shape: int) -> Any:
        if path not in self.weights:
            rng = np.random.default_rng(len(self.weights))
            self.weights[path] = rng.standard_normal(shape, np.float32) / math.sqrt(math.prod(shape[:-1]))
        return self.weights[path]

    def vector(self, path: str, x: Any, start: float) -> Any:
        return self.weights.setdefault(path, np.full(x.shape[-1], start, np.float32))

    def dense(self, path: str, x: Any, units: int) -> Any:
        x = jnp.matmul(x, self.kernel(path, x.shape[-1], units))
        return x + self.vector(f"{path}/bias", x, 0)

    def convolve(self, path: str, x: Any, filters: int, size: int, stride: int, padding: str) -> Any:
        kernel, layout = self.kernel(path, size, size, x.shape[-1], filters), ("NHWC", "HWIO", "NHWC")
        return jax.lax.conv_general_dilated(x, kernel, [stride, stride], padding, dimension_numbers=layout)

    def normalize(self, path: str, x: Any, axes: Any) -> Any:
        scale, offset = self.vector(f"{path}/scale", x, 1), self.vector(f"{path}/offset", x, 0)
        return jax.nn.standardize(x, axes, epsilon=1e-3) * scale + offset

    def recur(self, path: str, x: Any, units: int) -> Any:
        kernel, zeros = self.kernel(f"{path}/recurrent", units, 4 * units), jnp.zeros((len(x), units))

        def cell(state: Any, projected: Any) -> tuple[Any, None]:
            enter, forget, candidate, leave = jnp.split(projected + state[0] @ kernel, 4, 1)
            memory = state[1] * jax.nn.sigmoid(forget) + jnp.tanh(candidate) * jax.nn.sigmoid(enter)
            return (jnp.tanh(memory) * jax.nn.sigmoid(leave), memory), None

        (hidden, _), _ = jax.lax.scan(cell, (zeros, zeros), self.dense(path, jnp.moveaxis(x, 1, 0), 4 * units))
        return hidden

    def apply(self, layer: Any, x: Any, path: str = "") -> Any:
        match layer:
            case list(chain):
                for number, inner in enumerate(chain):
                    x = self.apply(inner, x, f"{path}/{number}")
                return x
            case "sum", body, shortcut:
                return self.apply(body, x, f"{path}/body") + self.apply(shortcut, x, f"{path}/shortcut")
            case "dense", units:
                return self.dense(path, x, units)
            case "conv", filters, size:
                x = self.convolve(path, x, filters, size, 1, "VALID")
                return x + self.vector(f"{path}/bias", x, 0)
            case "conv_bn", filters, size, stride:
                return self.normalize(path, self.convolve(path, x, filters, size, stride, "SAME"), (0, 1, 2))
            case "lstm", units:
                return self.recur(path, x, units)
            case "attention", heads:
                parts = self.dense(path, x, 3 * x.shape[-1]).reshape(*x.shape[:2], 3, heads, -1)
                attended = jax.nn.dot_product_attention(*jnp.unstack(parts, axis=2))
                return self.dense(f"{path}/out", attended.reshape(x.shape), x.shape[-1])
        return {
            "relu": lambda: jax.nn.relu(x),
            "gelu": lambda: jax.nn.gelu(x, approximate=False),
            "max_pool": lambda: jax.lax.reduce_window(x, -np.inf, jax.lax.max, *[(1, 2, 2, 1)] * 2, "VALID"),
            "flatten": lambda: x.reshape(len(x), -1),
            "layer_norm": lambda: self.normalize(path, x, -1),
            "mean": lambda: x.mean(tuple(range(1, x.ndim - 1))),
        }[layer[0]]()


def prepare(name: str, mode: str, workload: Workload) -> tuple[Callable[..., Any], Callable[..., Any]]:
    def objective(weights: dict[str, Any], x: Any, labels: Any) -> Any:
        logits = Network(weights).apply(workload.layers, x)
        return jnp.mean(jax.nn.logsumexp(logits, 1) - logits[jnp.arange(len(x)), labels])

    def updated(weight: Any, moments: Any, gradient: Any, count: Any) -> tuple[Any, Any]:
        if workload.optimizer == "momentum":
            velocity = 0.9 * moments[0] - 0.01 * gradient
            return weight + velocity, [velocity]
        mean, square = 0.9 * moments[0] + 0.1 * gradient, 0.999 * moments[1] + 0.001 * gradient**2
        correction = jnp.sqrt(1 - 0.999**count) / (1 - 0.9**count)
        return weight - 0.001 * correction * mean / (jnp.sqrt(square) + 1e-7), [mean, square]

    def train(state: Any, x: Any, labels: Any) -> tuple[Any, Any]:
        weights, moments, count = state
        loss, gradients = jax.value_and_grad(objective)(weights, x, labels)
        pairs = {path: updated(weights[path], moments[path], gradients[path], count) for path in weights}
        return (*({path: pair[side] for path, pair in pairs.items()} for side in (0, 1)), count + 1), loss

    network, kept = Network({}), 2 if workload.optimizer == "adam" else 1
    jax.eval_shape(lambda x: network.apply(workload.layers, x), jax.ShapeDtypeStruct(workload.input, np.float32))
    moments = {path: [np.zeros_like(weight) for _ in range(kept)] for path, weight in network.weights.items()}
    state, compiled = jax.device_put((network.weights, moments, np.float32(1))), jax.jit(train, donate_argnums=0)

    def step(x: Any, labels: Any) -> Any:
        nonlocal state
        state, loss = compiled(state, x, labels)
        return loss

    return step, jax.device_put
