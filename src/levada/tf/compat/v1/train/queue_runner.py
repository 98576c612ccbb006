"""The older home of the queue runners."""

from levada.tf.compat.v1.train._runners import QueueRunner, add_queue_runner, start_queue_runners

__all__ = ["QueueRunner", "add_queue_runner", "start_queue_runners"]
