"""The commonest names, with the keywords that real programs give them."""

import concurrent.futures

import numpy as np

from tests.tf1.cases.kit import started, wave


def _named_values(tf, tensors, feeds=None):
    session = tf.Session(config=tf.ConfigProto(log_device_placement=False, intra_op_parallelism_threads=1))
    return [x.name for x in tensors], session.run(tensors, feed_dict=feeds)


def arithmetic(tf):
    x, y = tf.placeholder(dtype=tf.float32, shape=[2, 3], name="x"), tf.constant(wave(2, 3)[::-1], dtype=tf.float32)
    named = [
        *(tf.add(x, y, name="a"), tf.subtract(x, y, name="b"), tf.multiply(x, y, name="c"), tf.div(x, y, name="d")),
        *(tf.square(x, name="e"), tf.equal(x, y, name="f"), tf.maximum(x, y, name="g"), tf.sign(x, name="h")),
        *(tf.squared_difference(x, y, name="i"), tf.add_n([x, y], name="j"), tf.stop_gradient(x, name="k")),
        *(tf.nn.sigmoid(x, name="l"), tf.cast(x * 3, dtype=tf.int32, name="m"), tf.argmax(x, axis=1, name="n")),
        *(tf.matmul(x, y, transpose_a=True), tf.matmul(x, y, transpose_b=True, name="o")),
        *(tf.log(tf.abs(x)), tf.exp(x), tf.cos(x), tf.negative(x), tf.round(x), tf.truediv(x, y), tf.less(x, y)),
        *(tf.nn.tanh(x), tf.nn.relu6(x * 9), tf.nn.softplus(x), tf.nn.elu(x), tf.nn.l2_normalize(x, axis=0)),
        *(tf.reduce_mean(x, axis=0, keep_dims=True), tf.reduce_mean(x, reduction_indices=[1], name="p")),
        *(tf.reduce_sum(x, axis=1, keepdims=True, name="q"), tf.reduce_max(x, axis=0, name="r"), tf.reduce_min(x)),
    ]
    return _named_values(tf, named, {x: wave(2, 3)})


def arrays(tf):
    x = tf.placeholder_with_default(wave(2, 3), shape=[None, 3], name="x")
    named = [
        *(tf.zeros(shape=[2], dtype=tf.int32, name="a"), tf.ones(shape=[1], dtype=tf.int64), tf.ones_like(x)),
        *(tf.zeros_like(x), tf.reshape(x, shape=[-1], name="b"), tf.expand_dims(x, axis=1, name="c")),
        *(tf.squeeze(x[:1], axis=0, name="d"), tf.transpose(x, perm=[1, 0], name="e"), tf.stack([x, x], axis=1)),
        *(tf.concat(values=[x, x], axis=1, name="f"), tf.tile(x, multiples=[2, 1], name="g")),
        *(tf.range(start=1, limit=7, delta=2, dtype=tf.int32), tf.gather_nd(params=x, indices=[[1, 2]])),
        *(tf.one_hot([1], depth=2, dtype=tf.int32, name="h"), tf.slice(x, [0, 1], [-1, 2]), *tf.nn.top_k(x, k=2)),
        *tf.split(value=x, num_or_size_splits=[1, 2], axis=1),
        tf.convert_to_tensor([1], dtype=tf.float32, name="i"),
    ]
    return _named_values(tf, named)


def windows_and_losses(tf):
    images, logits, labels = tf.constant(wave(1, 4, 4, 1)), tf.constant(wave(2, 3)), np.eye(2, 3, dtype="float32")
    sampled = [0, 2], [[0.5], [0.2]], [0.3, 0.4]
    return tf.Session().run(
        [
            tf.nn.conv2d(images, wave(2, 2, 1, 1), strides=[1, 1, 1, 1], padding="SAME", name="a"),
            tf.nn.max_pool(images, [1, 2, 2, 1], [1, 2, 2, 1], "VALID", name="b"),
            tf.nn.sigmoid_cross_entropy_with_logits(labels=labels, logits=logits),
            tf.nn.softmax_cross_entropy_with_logits_v2(labels=labels, logits=logits),
            tf.nn.nce_loss(
                weights=tf.constant(wave(3, 3)),
                biases=tf.constant(wave(3)),
                labels=tf.constant([[1], [0]], tf.int64),
                inputs=logits,
                num_sampled=2,
                num_classes=3,
                sampled_values=(tf.constant(sampled[0], tf.int64), *map(tf.constant, sampled[1:])),
            ),
        ]
    )


def random_statistics(tf):
    tf.set_random_seed(0)
    draws = [
        tf.random_normal(shape=[9999], mean=2, stddev=3, dtype=tf.float64, name="a"),
        tf.truncated_normal(shape=[9999], stddev=9, dtype=tf.float32) + 20,
        tf.random_uniform(shape=[9999], minval=4, maxval=14, seed=1),
        tf.random.uniform([9999], minval=3, maxval=10, dtype=tf.int32),
        tf.random_normal_initializer(mean=1, stddev=2)([9999]),
    ]
    return [(str(x.dtype), np.round([x.mean(), x.std()])) for x in tf.Session().run(draws)]


def variables_and_scopes(tf):
    variable = tf.Variable(
        initial_value=[1], dtype=tf.float32, trainable=False, collections=[tf.GraphKeys.LOCAL_VARIABLES]
    )
    with tf.variable_scope(None, default_name="net") as variable_scope, tf.name_scope(None, default_name="ops"):
        w = tf.get_variable(name="w", shape=[2], dtype=tf.float64, initializer=tf.constant_initializer(value=3))
        y = tf.layers.dense(
            tf.ones([1, 1]), 1, kernel_initializer=tf.ones_initializer(), bias_initializer=tf.ones_initializer()
        )
        variable_scope.reuse_variables()
        is_shared = tf.get_variable("w", dtype=tf.float64) is w and tf.get_variable_scope().reuse
    keys = tf.GraphKeys.GLOBAL_VARIABLES, tf.GraphKeys.TRAINABLE_VARIABLES
    listed = [[x.name for x in tf.get_collection(key, scope="net/dense")] for key in keys]
    session, operation, tensor = tf.Session(), variable.initializer, tf.assign(w, [1, 2], name="set")
    with session.as_default():
        operation.run(feed_dict={}, session=session)
        tf.initialize_all_variables().run()
        values = variable.eval(), variable.assign([5]).eval(), tensor.eval(feed_dict={}, session=session), y.eval()
    return listed, is_shared, values, variable.name, tensor.name, tf.__version__


def graphs_and_shapes(tf):
    graph = tf.Graph()
    with graph.as_default():
        tensor = tf.placeholder(tf.float32, [None, 2], "x")
    shape, dimension = tensor.get_shape(), tensor.shape[1]
    found = [x.name for x in graph.get_operations()], graph.get_operation_by_name("x").type

    def resets():
        before = tf.get_default_graph()
        tf.reset_default_graph()
        between = tf.get_default_graph()
        tf.python.framework.ops.reset_default_graph()
        return len({before, between, tf.get_default_graph()})

    with concurrent.futures.ThreadPoolExecutor() as outside_any_graph:
        count = outside_any_graph.submit(resets).result()
    return shape.as_list(), dimension.value, found, count, tf.python.framework.tensor_shape.scalar().as_list()


def optimizers(tf):
    w, step = tf.Variable(wave(3)), tf.Variable(0, trainable=False)
    loss, rate = tf.reduce_sum(w**2), tf.train.exponential_decay(0.1, step, 2, 0.5, staircase=True)
    updates = [tf.gradients(ys=loss, xs=w)]
    for optimizer in [
        tf.train.GradientDescentOptimizer(learning_rate=rate),
        tf.train.AdamOptimizer(learning_rate=0.1, beta1=0.5, beta2=0.6, name="A"),
        tf.train.RMSPropOptimizer(learning_rate=0.1, decay=0.5, epsilon=0.1, momentum=0.2, name="R"),
        tf.train.MomentumOptimizer(learning_rate=0.1, momentum=0.5, use_nesterov=True),
        tf.train.AdagradOptimizer(learning_rate=0.1),
    ]:
        updates.append(optimizer.minimize(loss, global_step=step, name="step"))
        updates.append(optimizer.apply_gradients(grads_and_vars=optimizer.compute_gradients(loss, var_list=[w])))
    moving_average = tf.train.ExponentialMovingAverage(decay=0.5)
    updates.append(moving_average.apply([w]))
    session = started(tf)
    return [(session.run(update), session.run(w)) for update in updates], session.run(moving_average.average(w))


def datasets(tf):
    dataset = tf.data.Dataset.from_generator(lambda: iter([4, 4]), output_types=tf.int32, output_shapes=())
    dataset = dataset.repeat(2)
    dataset = dataset.shuffle(buffer_size=2, seed=1)
    dataset = dataset.batch(batch_size=3)
    dataset = dataset.prefetch(buffer_size=1)
    batch, session = dataset.make_one_shot_iterator().get_next(), tf.Session()
    return session.run(batch), session.run(batch)
