"""Which task this process is."""

import json
import os
from typing import Any

from levada.core import lazy
from levada.distribute.world import world

lazy.attach(__name__)


class TFConfigClusterResolver:
    """It reads TF_CONFIG. Without that, the ranks of an MPI job are the workers."""

    def __init__(
        self,
        task_type: str | None = None,
        task_id: int | None = None,
        rpc_layer: Any = None,
        environment: Any = None,
    ) -> None:
        from levada.distribute.launching import cluster_description

        given = os.environ.get("TF_CONFIG")
        try:
            self._config = json.loads(given) if given else cluster_description(world().rank, world().size)
        except ValueError as error:
            raise ValueError(f"TF_CONFIG is not JSON: {error}.") from error
        task = self._config.get("task", {})
        self.task_type = task.get("type") if task_type is None else task_type
        self.task_id = task.get("index") if task_id is None else task_id
        self.rpc_layer, self.environment = rpc_layer, environment

    def cluster_spec(self) -> Any:
        from levada.tf.compat.v1.train._cluster import ClusterSpec

        return ClusterSpec(self._config.get("cluster", {}))


class TPUClusterResolver:
    """There is never a TPU. As in TensorFlow on such a machine, that is a ValueError, which programs catch."""

    def __init__(self, tpu: Any = None, *args: Any, **kwargs: Any) -> None:
        raise ValueError(
            f"There is no TPU{f' {tpu!r}' if tpu else ''} to connect to: Levada runs on CPUs and GPUs."
        )

    @classmethod
    def connect(cls, tpu: Any = None, zone: Any = None, project: Any = None) -> "TPUClusterResolver":
        return cls(tpu)
