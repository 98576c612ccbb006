"""One graph over two workers, of which the second only serves."""

import sys

import tensorflow as tf

cluster = tf.train.ClusterSpec({"worker": ["localhost:2222", "localhost:2223"]})
server = tf.train.Server(cluster, task_index=int(sys.argv[1]))
if sys.argv[1] == "1":
    server.join()

a, b = tf.placeholder(tf.float32), tf.placeholder(tf.float32)
with tf.device("/job:worker/task:0"):
    c = a + b
with tf.device("/job:worker/task:1"):
    d = b + 1
    picked = tf.gather(tf.stack([a, b]), tf.cast(a, tf.int32))
e = c * d
with tf.device("/job:worker/task:2"):
    nowhere = e + 1
with tf.Session("grpc://localhost:2222", config=tf.ConfigProto(log_device_placement=True)) as session:
    print("values", *session.run([e, *tf.gradients(e, [a, b])], {a: 2, b: 1}))
    for failing in picked, nowhere:
        try:
            session.run(failing, {a: 2, b: 1})
        except tf.errors.InvalidArgumentError as error:
            print(error.message)
