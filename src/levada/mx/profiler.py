"""MXNet's switches for Levada's profile. It always has every kernel and host op, whatever kinds are asked for."""

import contextlib
from types import SimpleNamespace

from levada.mx.base import StateError, choose
from levada.runtime import profiling

_state = SimpleNamespace(
    filename="profile.json", continuous_dump=False, profile=None, running=contextlib.ExitStack()
)


def set_config(
    filename: str = "profile.json",
    profile_all: bool = False,
    profile_symbolic: bool = True,
    profile_imperative: bool = True,
    aggregate_stats: bool = False,
    continuous_dump: bool = False,
) -> None:
    """With `continuous_dump`, the file is written whenever profiling stops."""
    _state.filename, _state.continuous_dump = filename, continuous_dump


def set_state(state: str = "stop") -> None:
    _state.running.close()
    if choose("state", state, ("run", "stop")) == "run":
        _state.profile = _state.running.enter_context(profiling.profile())
    elif _state.continuous_dump and _state.profile is not None:
        dump()


def _profile() -> profiling.Profile:
    if _state.profile is None:
        raise StateError("Nothing has been profiled.", remedy="Call set_state('run') first.")
    found: profiling.Profile = _state.profile
    return found


def dump() -> None:
    _profile().save_trace(_state.filename)


def dumps() -> str:
    return str(_profile())
