"""`tf.distribute`: synchronous data parallelism over this process's devices, and over the ranks of an MPI job."""

from levada.tf._conventions import lacking
from levada.tf.distribute import cluster_resolver, experimental
from levada.tf.distribute._inputs import DistributedDataset, DistributedIterator, InputContext, InputOptions
from levada.tf.distribute._strategies import (
    CrossDeviceOps,
    MirroredStrategy,
    MultiWorkerMirroredStrategy,
    OneDeviceStrategy,
    ReplicaContext,
    Strategy,
    experimental_set_strategy,
    get_replica_context,
    get_strategy,
    has_strategy,
    in_cross_replica_context,
)
from levada.tf.distribute._values import PerReplica, ReduceOp

DistributedValues = PerReplica
HierarchicalCopyAllReduce = NcclAllReduce = ReductionToOneDevice = CrossDeviceOps

__getattr__ = lacking(__name__)
