"""The older home of the queue runners."""

from levada.tf.compat.v1.train._runners import (
    QueueRunner as QueueRunner,
    add_queue_runner as add_queue_runner,
    start_queue_runners as start_queue_runners,
)
