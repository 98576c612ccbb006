"""PyTorch, with channels-last images and its fused optimizers and attention."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import nn

from benchmarks.workloads import Workload


class Wired(nn.Module):
    """Modules, and a function of them and of the input."""

    def __init__(self, wiring: Callable[..., Any], *parts: nn.Module) -> None:
        super().__init__()
        self.wiring, self.parts = wiring, nn.ModuleList(parts)

    def forward(self, x: torch.Tensor) -> Any:
        return self.wiring(x, *self.parts)


def _module(layer: Any, x: torch.Tensor) -> nn.Module:
    """`x` is an example of the layer's input."""
    width = x.shape[1 if x.ndim == 4 else -1]
    match layer:
        case list(chain):
            modules = nn.Sequential()
            for inner in chain:
                x = modules.append(_module(inner, x))[-1](x)
            return modules
        case "sum", body, shortcut:
            return Wired(lambda x, f, g: f(x) + g(x), _module(body, x), _module(shortcut, x))
        case "dense", units:
            return nn.Linear(width, units)
        case "conv", filters, size:
            return nn.Conv2d(width, filters, size)
        case "conv_bn", filters, size, stride:
            return nn.Sequential(
                nn.Conv2d(width, filters, size, stride, size // 2, bias=False), nn.BatchNorm2d(filters)
            )
        case "lstm", units:
            return Wired(lambda x, cell: cell(x)[1][0][0], nn.LSTM(width, units, batch_first=True))
        case "attention", heads:
            attention = nn.MultiheadAttention(width, heads, batch_first=True)
            return Wired(lambda x, attend: attend(x, x, x, need_weights=False)[0], attention)
    return {
        "relu": nn.ReLU(inplace=True),
        "gelu": nn.GELU(),
        "max_pool": nn.MaxPool2d(2),
        "flatten": nn.Flatten(),
        "layer_norm": nn.LayerNorm(width),
        "mean": nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Flatten()) if x.ndim == 4 else Wired(lambda x: x.mean(1)),
    }[layer[0]]


def _tensor(array: np.ndarray) -> torch.Tensor:
    tensor = torch.from_numpy(array)
    return tensor.long() if array.ndim == 1 else tensor.movedim(-1, 1) if array.ndim == 4 else tensor


def prepare(name: str, mode: str, workload: Workload) -> tuple[Callable[..., Any], Callable[..., Any]]:
    with torch.no_grad():
        model = _module(workload.layers, _tensor(np.zeros((2, *workload.input[1:]), np.float32)))
    device = "cuda" if mode.startswith("cuda") else "cpu"
    parameters = model.to(device, memory_format=torch.channels_last).parameters()
    model = nn.parallel.DistributedDataParallel(model) if mode == "ddp" else model
    if workload.optimizer == "adam":
        optimizer = torch.optim.Adam(parameters, fused=True)
    else:
        optimizer = torch.optim.SGD(parameters, 0.01, 0.9, fused=True)

    def objective(x: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
        return nn.functional.cross_entropy(model(x), labels)

    compiling = {"compile": "default", "cuda-graphs": "reduce-overhead"}.get(mode)
    forward = torch.compile(objective, mode=compiling) if compiling else objective

    def step(x: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
        (loss := forward(x.to(device), labels.to(device))).backward()
        optimizer.step()
        optimizer.zero_grad()
        return loss.detach()

    return step, _tensor
