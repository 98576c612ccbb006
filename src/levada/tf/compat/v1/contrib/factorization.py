"""K-means as the ops of a graph."""

import dataclasses
from collections.abc import Sequence
from typing import Any

import numpy as np

from levada import ops
from levada.core import dtypes, lazy
from levada.core.conversion import convert
from levada.core.tensor import Tensor
from levada.nn import clustering
from levada.nn.normalization import l2_normalize
from levada.tf._conventions import graph_op, refuse
from levada.tf.compat.v1._state import write
from levada.tf.compat.v1._variables import Variable

lazy.attach(__name__, "tf.contrib.factorization")

SQUARED_EUCLIDEAN_DISTANCE, COSINE_DISTANCE = "squared_euclidean", "cosine"
RANDOM_INIT, KMEANS_PLUS_PLUS_INIT = "random", "kmeans_plus_plus"

_EMPTY_CLUSTER = 1e-6
"""What a count is increased by, so that a cluster without points moves to the origin."""


@dataclasses.dataclass(eq=False)
class KMeans:
    """`inputs` is a matrix of points, or a list of such shards. `initial_clusters` names a way of choosing centres,
    or is the centres, or is a function of the shards and of how many centres are still missing."""

    inputs: Any
    num_clusters: Any
    initial_clusters: Any = RANDOM_INIT
    distance_metric: str = SQUARED_EUCLIDEAN_DISTANCE
    use_mini_batch: bool = False
    mini_batch_steps_per_iteration: int = 1
    random_seed: int = 0
    kmeans_plus_plus_num_retries: int = 2

    def __post_init__(self) -> None:
        is_delayed = self.use_mini_batch and self.mini_batch_steps_per_iteration > 1
        refuse("contrib.factorization.KMeans", mini_batch_steps_per_iteration=bool(is_delayed))
        start = self.initial_clusters
        if isinstance(start, str) and start not in (RANDOM_INIT, KMEANS_PLUS_PLUS_INIT):
            raise ValueError(f"KMeans: `initial_clusters` can name 'random' or 'kmeans_plus_plus', not {start!r}.")
        if self.distance_metric not in (SQUARED_EUCLIDEAN_DISTANCE, COSINE_DISTANCE):
            raise ValueError(
                f"KMeans: `distance_metric` must be 'squared_euclidean' or 'cosine', not {self.distance_metric!r}."
            )
        if not isinstance(start, str) and not callable(start):
            self.num_clusters = start.shape[0] if hasattr(start, "shape") else len(start)

    def training_graph(self) -> tuple[Any, ...]:
        """For each shard its distances to all centres, its nearest centres and its distances to those; then whether
        all centres have been chosen, the operation that chooses them, and that of one step."""
        shards, count = self.inputs if isinstance(self.inputs, list) else [self.inputs], self.num_clusters
        centres = Variable(np.zeros(0, np.float32), name="clusters", validate_shape=False)
        is_ready = Variable(False, name="initialized")
        seen = Variable(graph_op("ones")(ops.ones)([count], dtypes.int64)) if self.use_mini_batch else None

        start = graph_op("cond")(self._start)(shards, self.initial_clusters, count, centres, is_ready)
        found = [graph_op("NearestNeighbors")(self._nearest)(shard, centres) for shard in shards]
        distances, nearest, least = zip(*found, strict=True)
        step = graph_op("NoOp")(self._step)(shards, nearest, count, centres, seen)
        return distances, nearest, least, is_ready, start, step

    def _comparable(self, points: Any) -> Tensor:
        points = ops.ensure_shape(convert(points), (None, None))
        return l2_normalize(points, 1) if self.distance_metric == COSINE_DISTANCE else points

    def _nearest(self, shard: Any, centres: Any) -> tuple[Tensor, Tensor, Tensor]:
        """Between unit vectors, the cosine distance is half of the squared Euclidean one."""
        distances = clustering.squared_distances(self._comparable(shard), self._comparable(centres))
        distances = distances / 2 if self.distance_metric == COSINE_DISTANCE else distances
        return distances, ops.cast(ops.argmin(distances, 1), dtypes.int64), ops.reduce_min(distances, 1)

    def _start(self, shards: Sequence[Any], start: Any, count: Any, centres: Any, is_ready: Any) -> None:
        """Add the centres that are missing, or as many as a function gives."""
        missing = count - ops.shape(centres)[0]
        if isinstance(start, str):
            points = self._comparable(ops.concat(shards, 0))
            (start,) = ops.host_call(self._drawn, [points, missing], [points.type.with_shape((None, None))])
        added = self._comparable(start(shards, missing) if callable(start) else start)
        held = ops.reshape(centres, [ops.shape(centres)[0], ops.shape(added)[1]])
        joined = ops.index(ops.concat([held, added], 0), slice(count))
        write(centres, joined)
        write(is_ready, ops.equal(ops.shape(joined)[0], count))

    def _drawn(self, points: np.ndarray, missing: np.ndarray) -> np.ndarray:
        if not 0 < missing < len(points):
            return points[:missing]
        random = np.random.default_rng(self.random_seed)
        if self.initial_clusters == RANDOM_INIT:
            return random.choice(points, missing, replace=False)
        return clustering.spread_points(points, int(missing), self.kmeans_plus_plus_num_retries, random)

    def _step(self, shards: Sequence[Any], nearest: Sequence[Any], count: Any, centres: Any, seen: Any) -> None:
        sums, counts = clustering.members(self._comparable(ops.concat(shards, 0)), ops.concat(nearest, 0), count)
        if seen is None:
            sizes = ops.expand_dims(ops.cast(counts, sums.dtype), 1)
            write(centres, self._comparable(sums / (sizes + _EMPTY_CLUSTER)))
        else:
            write(centres, clustering.moved_towards(convert(centres), seen, sums, counts))
            write(seen, seen + counts)
