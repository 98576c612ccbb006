"""Sessions: the values of a graph's variables, and running parts of the graph on them."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, Self

from levada.core import nest
from levada.core.dispatch import context, eagerly
from levada.core.fingerprints import fingerprint
from levada.core.forking import fork_safe_lock
from levada.core.tensor import Tensor
from levada.tf.compat.v1._defaults import get_default_graph, sessions
from levada.tf.compat.v1._graph import Graph
from levada.tf.compat.v1._placing import list_local_devices
from levada.tf.compat.v1._planning import Plan
from levada.tf.compat.v1._requests import Request, invalid_fetch
from levada.tf.compat.v1._serving import store_for
from levada.tf.compat.v1._settings import ConfigProto

KEPT = 256
"""How many requests, and how many plans, a session remembers. The oldest go first."""


def _remember(cache: dict[Any, Any], key: Hashable, make: Callable[[], Any]) -> Any:
    cache[key] = cache.pop(key) if key in cache else make()
    if len(cache) > KEPT:
        del cache[next(iter(cache))]
    return cache[key]


class Session:
    """Runs parts of a graph, and holds the values of its variables."""

    def __init__(self, target: str | bytes = "", graph: Graph | None = None, config: Any = None) -> None:
        if not isinstance(target, str | bytes):
            raise TypeError(f"`target` must be a string, not {target!r}. To choose a graph, write `graph=`.")
        if not isinstance(graph, Graph | None):
            raise TypeError(f"`graph` must be a tf.Graph, not {graph!r}.")
        self.sess_str = target.decode() if isinstance(target, bytes) else target
        self.graph = graph or get_default_graph()
        self.store, self._config = store_for(self.sess_str), config or ConfigProto()
        self._config.apply()
        self._requests: dict[Hashable, Request] = {}
        self._plans: dict[Hashable, Plan] = {}
        self._lock = fork_safe_lock()
        self._entered = ExitStack()
        self._closed = False

    @property
    def graph_def(self) -> Any:
        return self.graph.as_graph_def()

    def run(
        self,
        fetches: Any,
        feed_dict: Mapping[Any, Any] | None = None,
        options: Any = None,
        run_metadata: Any = None,
    ) -> Any:
        """`options` asks for traces, which `levada.profile` gives instead, so `run_metadata` stays empty."""
        self.check_open()
        flat, feeds, outer = nest.flatten(fetches), feed_dict or {}, sessions.running
        try:
            request = self._requests.get(key := (*flat, None, *feeds))
        except TypeError:
            raise invalid_fetch(next(x for x in flat if not isinstance(x, Hashable))) from None
        with eagerly():
            if request is None:
                request = Request(self.graph, flat, list(feeds), self.store)
                if not request.is_provisional:
                    with self._lock:
                        _remember(self._requests, key, lambda: request)
            if request.redrawn:
                self.graph.keras.initialize(request.redrawn, self)
            inputs = request.inputs(feeds.values())
            sessions.running = self
            try:
                results = request.results(self._plan(request, inputs)(inputs))
            finally:
                sessions.running = outer
        return nest.pack_like(fetches, results) if nest.is_nested(fetches) else results[0]

    def _plan(self, request: Request, inputs: Sequence[Tensor]) -> Plan:
        """A boolean scalar is compiled in, so that the branch that it chooses fuses with the rest."""
        flags = tuple([(n, bool(inputs[n])) for n in request.flags if inputs[n].type.shape == ()])
        if flags not in request.plans:
            graph = request.subgraph
            known = [inputs[n] if n in dict(flags) else x.type for n, x in enumerate(graph.inputs)]
            with self._lock:
                key = fingerprint(graph, located=True), flags  # An op that was made anew compiles nothing.
                request.plans[flags] = _remember(self._plans, key, lambda: self._new_plan(graph, known))
        return request.plans[flags]

    def _new_plan(self, graph: Any, known: Sequence[Any]) -> Plan:
        plan = Plan(graph, known, self.store, is_soft := bool(self._config.allow_soft_placement))
        places = self.graph.recording.places if self._config.log_device_placement else {}
        for op in dict.fromkeys(places[node][1] for node in graph.nodes if node in places):
            place = self.store.choose(op.place, is_soft) or context.device.place
            print(f"{op.name}: ({op.type}): {place.full_name}")
        return plan

    def make_callable(
        self, fetches: Any, feed_list: Any = None, accept_options: bool = False
    ) -> Callable[..., Any]:
        return lambda *values, **options: self.run(
            fetches, dict(zip(feed_list or (), values, strict=True)), **options
        )

    def list_devices(self) -> list[Any]:
        return list_local_devices()

    def check_open(self) -> None:
        if self._closed:
            raise RuntimeError("Attempted to use a closed Session.")

    @contextmanager
    def as_default(self) -> Iterator[Self]:
        defaults = sessions.defaults
        defaults.append(self)
        try:
            yield self
        finally:  # An interactive session may close out of turn.
            del defaults[max(place for place, session in enumerate(defaults) if session is self)]

    def close(self) -> None:
        self._closed = True
        self._requests, self._plans = {}, {}
        if not self.sess_str:
            self.store.close()

    def __enter__(self) -> Self:
        self._entered.enter_context(self.graph.as_default())
        return self._entered.enter_context(self.as_default())

    def __exit__(self, *exception: object) -> None:
        self._entered.close()
        self.close()


class InteractiveSession(Session):
    """It is the default session, and a graph that it is given is the default graph, until it is closed."""

    def __init__(self, target: str = "", graph: Graph | None = None, config: Any = None) -> None:
        super().__init__(target, graph, config)
        if graph is not None:
            self._entered.enter_context(graph.as_default())
        self._entered.enter_context(self.as_default())

    def close(self) -> None:
        self._entered.close()
        super().close()
