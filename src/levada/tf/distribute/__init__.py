"""`tf.distribute`: synchronous data parallelism over this process's devices, and over the ranks of an MPI job."""

from levada.core import lazy
from levada.tf.distribute import cluster_resolver as cluster_resolver, experimental as experimental
from levada.tf.distribute._inputs import (
    DistributedDataset as DistributedDataset,
    DistributedIterator as DistributedIterator,
    InputContext as InputContext,
    InputOptions as InputOptions,
)
from levada.tf.distribute._strategies import (
    CrossDeviceOps as CrossDeviceOps,
    MirroredStrategy as MirroredStrategy,
    MultiWorkerMirroredStrategy as MultiWorkerMirroredStrategy,
    OneDeviceStrategy as OneDeviceStrategy,
    ReplicaContext as ReplicaContext,
    Strategy as Strategy,
    experimental_set_strategy as experimental_set_strategy,
    get_replica_context as get_replica_context,
    get_strategy as get_strategy,
    has_strategy as has_strategy,
    in_cross_replica_context as in_cross_replica_context,
)
from levada.tf.distribute._values import PerReplica, ReduceOp as ReduceOp

lazy.attach(__name__)

DistributedValues = PerReplica
HierarchicalCopyAllReduce = NcclAllReduce = ReductionToOneDevice = CrossDeviceOps
TPUStrategy = experimental.TPUStrategy
