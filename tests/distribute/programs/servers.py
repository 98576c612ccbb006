"""A parameter-server program, started once for each task. Each gradient is 1, so values count the updates."""

import argparse

import numpy as np
import tensorflow as tf

parser = argparse.ArgumentParser()
for flag in "--job_name", "--task_index", "--mode":
    parser.add_argument(flag)
flags = parser.parse_args()
task = int(flags.task_index)
cluster = tf.train.ClusterSpec({"ps": ["a:2222", "b:2222"], "worker": ["c:2222", "d:2222"]})
server = tf.train.Server(cluster, job_name=flags.job_name, task_index=task)
if flags.job_name == "ps":
    server.join()

with tf.device(tf.train.replica_device_setter(cluster=cluster, worker_device=f"/job:worker/task:{task}")):
    step = tf.train.get_or_create_global_step()
    w, table = tf.Variable(tf.zeros([3])), tf.get_variable("table", [4, 2], initializer=tf.zeros_initializer())
    x = tf.placeholder(tf.float32, [None, 3])
    loss = tf.reduce_sum(tf.reduce_mean(x * w, 0)) + tf.reduce_sum(tf.nn.embedding_lookup(table, [2]))
    optimizer, hooks = tf.train.MomentumOptimizer(1.0, 0.0), []
    if flags.mode == "synchronous":
        optimizer = tf.train.SyncReplicasOptimizer(optimizer, 2, 2)
        hooks = [optimizer.make_session_run_hook(task == 0)]
    train = optimizer.minimize(loss, step)
shown = [step, w[0], table[2, 0]]
with tf.device("/job:ps/task:1"):
    done = tf.FIFOQueue(2, tf.int32, shared_name="done")
    say, hear = done.enqueue(task), done.dequeue()

with tf.train.MonitoredTrainingSession(server.target, task == 0, "checkpoints", hooks=hooks) as session:
    for _ in range(50):
        session.run(train, {x: np.ones((2, 3)) * (2 * task if flags.mode == "synchronous" else 1)})
    if task == 1:
        session.run(say)
    else:
        session.run(hear)
        print(
            *session.run(shown),
            w.device,
            table.device,
            optimizer.get_slot(w, "momentum").device,
        )
