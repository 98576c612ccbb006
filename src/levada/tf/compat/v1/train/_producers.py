"""The stages of a queue-runner pipeline. Each makes a queue, and adds the runner that fills it to the graph."""

import functools
from collections.abc import Sequence
from typing import Any

from levada import ops, tf
from levada.core import dtypes, nest
from levada.core.conversion import convert
from levada.tf._conventions import op
from levada.tf.compat.v1 import summary
from levada.tf.compat.v1._graph import GraphKeys
from levada.tf.compat.v1._queues import FIFOQueue, PaddingFIFOQueue, QueueBase, RandomShuffleQueue
from levada.tf.compat.v1._state import count_up_to
from levada.tf.compat.v1._variables import Variable
from levada.tf.compat.v1.train._runners import QueueRunner, add_queue_runner


def match_filenames_once(pattern: Any, name: str | None = None) -> Any:
    local = [GraphKeys.LOCAL_VARIABLES]
    return Variable(tf.io.matching_files(pattern), False, local, False, name=name or "matching_filenames")


def limit_epochs(tensor: Any, num_epochs: int | None = None, name: str | None = None) -> Any:
    if num_epochs is None:
        return tensor
    if num_epochs <= 0:
        raise ValueError(f"num_epochs must be positive, not {num_epochs}.")
    with tf.name_scope(name or "limit_epochs"):
        epochs = Variable(0, False, [GraphKeys.LOCAL_VARIABLES], name="epochs", dtype=dtypes.int64)
        with tf.control_dependencies([count_up_to(epochs, num_epochs)]):
            return tf.identity(tensor)


def _summarize(queue: QueueBase, name: str, least: int, capacity: int) -> None:
    """Of how full the queue is, beyond the `least` elements that must stay in it."""
    with tf.name_scope(f"{queue.name}/"):
        summary.scalar(name, tf.cast(tf.maximum(queue.size() - least, 0), dtypes.float32) / (capacity - least))


def input_producer(
    input_tensor: Any,
    element_shape: Any = None,
    num_epochs: int | None = None,
    shuffle: bool = True,
    seed: int | None = None,
    capacity: int = 32,
    shared_name: str | None = None,
    summary_name: Any = None,
    name: str | None = None,
    cancel_op: Any = None,
) -> QueueBase:
    rows = tf.convert_to_tensor(input_tensor)
    shape = rows.shape[1:].merge_with(element_shape)
    queue = FIFOQueue(capacity, rows.dtype, [shape], shared_name=shared_name, name=name or "input_producer")
    with tf.name_scope(f"{queue.name}/"):
        rows = limit_epochs(tf.random.shuffle(rows, seed) if shuffle else rows, num_epochs)
        add_queue_runner(QueueRunner(queue, [queue.enqueue_many([rows])], cancel_op=cancel_op))
    if summary_name is not None:
        _summarize(queue, summary_name, 0, capacity)
    return queue


def string_input_producer(
    string_tensor: Any,
    num_epochs: int | None = None,
    shuffle: bool = True,
    seed: int | None = None,
    capacity: int = 32,
    shared_name: str | None = None,
    name: str | None = None,
    cancel_op: Any = None,
) -> QueueBase:
    @op
    def not_empty(strings: Any, name: str | None = None) -> Any:
        message = "string_input_producer needs at least one string."
        if (strings := convert(strings, dtypes.string)).type.shape == (0,):
            raise ValueError(message)
        ops.require(ops.size(strings) > 0, message)
        return strings

    options = num_epochs, shuffle, seed, capacity, shared_name, f"fraction_of_{capacity}_full"
    return input_producer(not_empty(string_tensor), [], *options, name=name, cancel_op=cancel_op)


def range_input_producer(
    limit: Any,
    num_epochs: int | None = None,
    shuffle: bool = True,
    seed: int | None = None,
    capacity: int = 32,
    shared_name: str | None = None,
    name: str | None = None,
) -> QueueBase:
    options = num_epochs, shuffle, seed, capacity, shared_name, f"fraction_of_{capacity}_full"
    return input_producer(tf.range(limit), [], *options, name=name)


def slice_input_producer(
    tensor_list: Sequence[Any],
    num_epochs: int | None = None,
    shuffle: bool = True,
    seed: int | None = None,
    capacity: int = 32,
    shared_name: str | None = None,
    name: str | None = None,
) -> list[Any]:
    if not (tensors := [tf.convert_to_tensor(x) for x in tensor_list]):
        raise ValueError("slice_input_producer needs at least one tensor.")
    with tf.name_scope(name or "input_producer"):
        rows = range_input_producer(tf.shape(tensors[0])[0], num_epochs, shuffle, seed, capacity, shared_name)
        row = rows.dequeue()
        return [tf.gather(x, row) for x in tensors]


def _batches(
    make: functools.partial[Any],
    sources: Sequence[Any],
    size: Any,
    threads: int,
    is_many: bool,
    shapes: Any,
    or_fewer: bool,
) -> Any:
    """Each of `sources` is a list or a dict of tensors, and is enqueued by `threads` threads."""
    names = sorted(sources[0]) if isinstance(sources[0], dict) else None
    lists = [[tf.convert_to_tensor(x) for x in (map(source.get, names) if names else source)] for source in sources]
    shapes = shapes or [x.shape[int(is_many) :] for x in lists[0]]
    queue = make(dtypes=[x.dtype for x in lists[0]], shapes=shapes)
    if not isinstance(queue, PaddingFIFOQueue) and not all(x.is_fully_defined() for x in queue.shapes):
        raise ValueError(f"All shapes must be fully defined: {queue.shapes}. Use `set_shape`, or `dynamic_pad`.")
    with tf.name_scope(f"{queue.name}/"):
        enqueue = queue.enqueue_many if is_many else queue.enqueue
        add_queue_runner(QueueRunner(queue, list(map(enqueue, lists)) * threads))
    if isinstance(queue, RandomShuffleQueue):
        capacity, least = make.args
        _summarize(queue, f"fraction_over_{least}_of_{capacity - least}_full", least, capacity)
    else:
        _summarize(queue, f"fraction_of_{make.args[0]}_full", 0, make.args[0])
    batch = (queue.dequeue_up_to if or_fewer else queue.dequeue_many)(size, name=f"{queue.name}/")
    return dict(zip(names, nest.flatten(batch), strict=True)) if names else batch


def _in_order(capacity: int, dynamic_pad: bool, shared_name: str | None, name: str) -> functools.partial[Any]:
    kind = PaddingFIFOQueue if dynamic_pad else FIFOQueue
    return functools.partial(kind, capacity, shared_name=shared_name, name=name)


def batch(
    tensors: Any,
    batch_size: Any,
    num_threads: int = 1,
    capacity: int = 32,
    enqueue_many: bool = False,
    shapes: Any = None,
    dynamic_pad: bool = False,
    allow_smaller_final_batch: bool = False,
    shared_name: str | None = None,
    name: str | None = None,
) -> Any:
    make = _in_order(capacity, dynamic_pad, shared_name, name or "batch")
    return _batches(make, [tensors], batch_size, num_threads, enqueue_many, shapes, allow_smaller_final_batch)


def batch_join(
    tensors_list: Sequence[Any],
    batch_size: Any,
    capacity: int = 32,
    enqueue_many: bool = False,
    shapes: Any = None,
    dynamic_pad: bool = False,
    allow_smaller_final_batch: bool = False,
    shared_name: str | None = None,
    name: str | None = None,
) -> Any:
    make = _in_order(capacity, dynamic_pad, shared_name, name or "batch_join")
    return _batches(make, tensors_list, batch_size, 1, enqueue_many, shapes, allow_smaller_final_batch)


def shuffle_batch(
    tensors: Any,
    batch_size: Any,
    capacity: int,
    min_after_dequeue: int,
    num_threads: int = 1,
    seed: int | None = None,
    enqueue_many: bool = False,
    shapes: Any = None,
    allow_smaller_final_batch: bool = False,
    shared_name: str | None = None,
    name: str | None = None,
) -> Any:
    options = seed, enqueue_many, shapes, allow_smaller_final_batch, shared_name, name or "shuffle_batch"
    return shuffle_batch_join([tensors] * num_threads, batch_size, capacity, min_after_dequeue, *options)


def shuffle_batch_join(
    tensors_list: Sequence[Any],
    batch_size: Any,
    capacity: int,
    min_after_dequeue: int,
    seed: int | None = None,
    enqueue_many: bool = False,
    shapes: Any = None,
    allow_smaller_final_batch: bool = False,
    shared_name: str | None = None,
    name: str | None = None,
) -> Any:
    options: Any = {"seed": seed, "shared_name": shared_name, "name": name or "shuffle_batch_join"}
    make = functools.partial(RandomShuffleQueue, capacity, min_after_dequeue, **options)
    return _batches(make, tensors_list, batch_size, 1, enqueue_many, shapes, allow_smaller_final_batch)
