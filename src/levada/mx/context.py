"""Contexts. All are the CPU's memory, but each keeps its own gradients, as programs for several devices expect."""

from __future__ import annotations

import functools
import threading
import warnings
from typing import Any

from levada.mx.base import ArgumentError, StateError, choose


class Context:
    def __init__(self, device_type: Any, device_id: int = 0) -> None:
        if isinstance(device_type, Context):
            device_type, device_id = device_type.device_type, device_type.device_id
        self.device_type: str = choose("device_type", device_type, ("cpu", "gpu", "cpu_pinned", "cpu_shared"))
        self.device_id = device_id

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Context) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash((self.device_type, self.device_id))

    def __repr__(self) -> str:
        return f"{self.device_type}({self.device_id})"

    def __enter__(self) -> Context:
        _scopes.entered = (*_scopes.entered, self)
        return self

    def __exit__(self, *exception: object) -> None:
        _scopes.entered = _scopes.entered[:-1]

    def empty_cache(self) -> None:
        """No memory is held for a context."""


class _Scopes(threading.local):
    entered: tuple[Context, ...] = (Context("cpu"),)


_scopes = _Scopes()


def cpu(device_id: int = 0) -> Context:
    return Context("cpu", device_id)


def cpu_pinned(device_id: int = 0) -> Context:
    return Context("cpu_pinned", device_id)


def gpu(device_id: int = 0) -> Context:
    return Context("gpu", device_id)


def num_gpus() -> int:
    return 0


def current_context() -> Context:
    return _scopes.entered[-1]


@functools.cache
def _warn_of_gpu() -> None:
    warnings.warn("There is no GPU, so gpu(0) computes on the CPU.", stacklevel=4)


def usable(ctx: Any) -> Context:
    """The context for a new array. Only the first GPU is stood in for, so a program that probes finds one."""
    if ctx is None:
        ctx = current_context()
    if not isinstance(ctx, Context):
        raise ArgumentError(f"`ctx` must be a context such as mx.cpu(), not {ctx!r}.")
    if ctx.device_type == "gpu":
        if ctx.device_id:
            raise StateError(f"There is no {ctx}.", remedy="Use mx.cpu(), which computes on every core.")
        _warn_of_gpu()
    return ctx
