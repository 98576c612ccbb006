"""An estimator's training on several replicas. The graph is built once, and each session's plan is replicated."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from levada import tf
from levada.core.places import Place
from levada.distribute.replicas import Replica, all_sum, within
from levada.distribute.team import Team
from levada.distribute.world import World
from levada.tf.compat.v1._defaults import get_default_graph
from levada.tf.compat.v1._variables import global_variables, local_variables
from levada.tf.compat.v1.losses import replica_weight
from levada.tf.compat.v1.train._hooks import SessionRunHook


def team_of(config: Any) -> Team:
    return getattr(config, "train_distribute", None) or Team([None], World())


@contextmanager
def as_replica(team: Team) -> Iterator[None]:
    """With several replicas, each gets its place when the plan is replicated."""
    place = (team.places[0] if team.size == 1 else None) or Place()
    with within(team, Replica(team, team.numbers[0], 1 / team.size)), get_default_graph().device(str(place)):
        yield


def own_element(iterator: Any, world: World) -> Any:
    """Every rank reads a batch for each rank and keeps its own, so that all run out at the same step."""
    elements = [iterator.get_next() for _ in range(world.size)]
    if world.size == 1:
        return elements[0]
    with tf.control_dependencies(tf.nest.flatten(elements)):
        return tf.nest.map_structure(lambda x: tf.identity(x) if tf.is_tensor(x) else x, elements[world.rank])


def whole_loss(loss: Any) -> Any:
    weight = replica_weight()
    return get_default_graph().apply("loss", lambda x: all_sum([x * weight])[0], [loss])


class Synchronizing(SessionRunHook):
    """Gives every rank the values that the chief has initialized or restored. Local variables stay its own."""

    def __init__(self, team: Team) -> None:
        self._team = team

    def begin(self) -> None:
        self._variables = global_variables()
        for variable in local_variables():
            variable.aggregation = "own"

    def after_create_session(self, session: Any, coord: Any) -> None:
        self._team.synchronize(map(session.store.twin, self._variables))
