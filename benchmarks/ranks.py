"""One rank of a data-parallel job: `mpiexec -n N python -m benchmarks.ranks RUNNER WORKLOAD STEPS`.

The ranks divide the workload's batch, and each has one thread.
"""

import itertools
import json
import os
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

from benchmarks.workloads import ALL, Workload

RANK, SIZE = (int(os.environ.get(name, default)) for name, default in [("PMI_RANK", 0), ("PMI_SIZE", 1)])

Prepared = tuple[Callable[..., Any], Callable[..., Any]]


def levada(workload: Workload) -> Prepared:
    from benchmarks.keras_runner import build
    from levada import tf

    strategy = tf.distribute.MultiWorkerMirroredStrategy()
    with strategy.scope():
        model, optimizer = build(tf, workload)

    def step(x: Any, labels: Any) -> Any:
        with tf.GradientTape() as tape:
            loss = tf.nn.compute_average_loss(
                tf.nn.sparse_softmax_cross_entropy_with_logits(labels, model(x, training=True))
            )
        variables = model.trainable_variables
        optimizer.apply_gradients(zip(tape.gradient(loss, variables), variables, strict=True))
        return loss

    return tf.function(lambda *batch: strategy.run(step, batch)), tf.constant


def torch(workload: Workload) -> Prepared:
    """DistributedDataParallel on gloo."""
    import torch.distributed

    from benchmarks import torch_runner

    if SIZE > 1:
        torch.distributed.init_process_group("gloo", f"file://{os.environ['MEETING']}", rank=RANK, world_size=SIZE)
    return torch_runner.prepare("torch", "ddp" if SIZE > 1 else "", workload)


if __name__ == "__main__":
    workload = ALL[sys.argv[2]]
    step, tensor = {"levada": levada, "torch": torch}[sys.argv[1]](workload)
    batches = [[tensor(array[RANK::SIZE].copy()) for array in batch] for batch in workload.batches()]
    moments = [
        (float(step(*batch)), time.perf_counter())[1]
        for batch in itertools.islice(itertools.cycle(batches), int(sys.argv[3]))
    ]
    if RANK == 0:
        print(json.dumps({"step_ms": 1e3 * statistics.median(b - a for a, b in itertools.pairwise(moments[3:]))}))
