"""Older spellings, and the options of TensorFlow's transport, none of which changes a result."""

import enum
from typing import Any, NamedTuple

from levada.core import lazy
from levada.tf.distribute._strategies import (
    MirroredStrategy,
    MultiWorkerMirroredStrategy as MultiWorkerMirroredStrategy,
    Strategy,
    ValueContext as ValueContext,
)

lazy.attach(__name__)


class CommunicationImplementation(enum.Enum):
    AUTO, RING, NCCL = 1, 2, 3


CollectiveCommunication = CommunicationImplementation


class CommunicationOptions(NamedTuple):
    bytes_per_pack: int = 0
    timeout_seconds: float | None = None
    implementation: Any = CommunicationImplementation.AUTO


class CentralStorageStrategy(MirroredStrategy):
    """A process keeps one copy of each variable under any strategy, so `parameter_device` is moot."""

    def __init__(self, compute_devices: Any = None, parameter_device: Any = None) -> None:
        super().__init__(compute_devices)


class TPUStrategy(Strategy):
    """Libraries test for it and derive from it. Making one fails, as on any machine without a TPU."""

    def __init__(self, tpu_cluster_resolver: Any = None, *args: Any, **kwargs: Any) -> None:
        raise ValueError("TPUStrategy needs a TPU, and Levada runs on CPUs and GPUs. Use MirroredStrategy.")
