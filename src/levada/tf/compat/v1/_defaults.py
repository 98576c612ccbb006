"""The default graph and the default session."""

from __future__ import annotations

import threading
from typing import TYPE_CHECKING, Any, cast

from levada.core.dispatch import Context, context

if TYPE_CHECKING:
    from levada.tf.compat.v1._graph import Graph
    from levada.tf.compat.v1._session import Session


class _Sessions(threading.local):
    def __init__(self) -> None:
        self.defaults: list[Session] = []
        self.running: Session | None = None


sessions = _Sessions()
_global: list[Graph] = []


def _global_graph() -> Graph:
    from levada.tf.compat.v1._graph import Graph

    if not _global:
        _global.append(Graph())
    return _global[0]


def get_default_graph() -> Graph:
    """The graph that new ops join."""
    return cast("Graph | None", context.graph) or _global_graph()


def is_global(graph: Graph) -> bool:
    return graph in _global


def reset_default_graph() -> None:
    """Start a new, empty default graph."""
    if context.graph not in (None, *_global):
        raise AssertionError("`reset_default_graph` cannot clear a graph that a `with` block made the default.")
    _global.clear()
    if Context.graph is not None:
        disable_eager_execution()


def disable_eager_execution() -> None:
    """From now on ops join the default graph, in every thread."""
    Context.graph = _global_graph()


def enable_eager_execution(config: Any = None, device_policy: Any = None, execution_mode: Any = None) -> None:
    """`device_policy` and `execution_mode` choose when to copy and to wait, and change no result."""
    if config is not None:
        config.apply()
    Context.graph = None


def get_default_session() -> Session | None:
    return sessions.defaults[-1] if sessions.defaults else None


def running_session() -> Session:
    """The session on whose behalf a host call is being made."""
    if sessions.running is None:
        raise RuntimeError("This op keeps its state in a session, and runs only through `Session.run`.")
    return sessions.running


def session_or_default(session: Session | None, user: Any) -> Session:
    if (session := session or get_default_session()) is None:
        raise ValueError(
            f"There is no default session to run {user!r} in. Use `with session.as_default():`, or pass `session=`."
        )
    return session
