"""The steps of recurrent cells in MXNet's own ops, so that a symbol file can hold them. F is `nd` or `sym`.

Each takes the projections of the input and of the last output, whose gates lie along `axis`.
"""

from typing import Any


def activated(F: Any, x: Any, activation: Any, name: str | None = None) -> Any:
    return activation(x) if callable(activation) else F.Activation(x, act_type=activation, name=name)


def projections(F: Any, inputs: Any, last: Any, weights: dict[str, Any], width: int, prefix: str) -> list[Any]:
    return [
        F.FullyConnected(x, weights[f"{part}_weight"], weights[f"{part}_bias"], width, name=prefix + part)
        for part, x in (("i2h", inputs), ("h2h", last))
    ]


def elman(F: Any, i2h: Any, h2h: Any, prefix: str, activation: Any) -> tuple[Any, list[Any]]:
    output = activated(F, i2h + h2h, activation, f"{prefix}out")
    return output, [output]


def lstm(
    F: Any,
    i2h: Any,
    h2h: Any,
    memory: Any,
    prefix: str,
    activation: Any = "tanh",
    gate: Any = "sigmoid",
    axis: int = 1,
) -> tuple[Any, list[Any]]:
    admit, keep, new, emit = F.split(i2h + h2h, num_outputs=4, axis=axis, name=f"{prefix}slice")
    kept, added = activated(F, keep, gate) * memory, activated(F, admit, gate) * activated(F, new, activation)
    memory = F.elemwise_add(kept, added, name=f"{prefix}state")
    output = F.elemwise_mul(activated(F, emit, gate), activated(F, memory, activation), name=f"{prefix}out")
    return output, [output, memory]


def gru(
    F: Any, i2h: Any, h2h: Any, last: Any, prefix: str, activation: Any = "tanh", axis: int = 1
) -> tuple[Any, list[Any]]:
    x, h = (F.split(one, num_outputs=3, axis=axis) for one in (i2h, h2h))
    reset, update = (activated(F, x[gate] + h[gate], "sigmoid") for gate in (0, 1))
    new = activated(F, x[2] + reset * h[2], activation)
    output = F.elemwise_add((1.0 - update) * new, update * last, name=f"{prefix}out")
    return output, [output]


def zoned_out(F: Any, new: Any, old: Any, rate: float) -> Any:
    """In training, each element keeps its old value with probability `rate`."""
    return F.where(F.Dropout(F.ones_like(new), p=rate), new, old) if rate else new
