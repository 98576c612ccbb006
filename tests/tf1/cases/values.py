"""Functions whose values, or whose order of arguments, are not those of TensorFlow 2."""

import numpy as np

from tests.tf1.cases.kit import raised, started, wave


def resizing_keeps_the_old_grid(tf):
    resized = [
        tf.image.resize_images(wave(1, 2, 3, 1), [3, 5], n, corners) for n in range(4) for corners in (False, True)
    ]
    return np.round(tf.Session().run([y[0, 1, :, 0] for y in resized]), 3)


def zero_weights_are_not_counted(tf):
    x, weights = tf.constant(wave(3, 2)), tf.constant([0.0, 2.0, 1.0])
    squared = [
        tf.losses.mean_squared_error(x, x * 0, weights[:, None], reduction=how) for how in tf.losses.Reduction.all()
    ]
    pairwise = [
        tf.losses.mean_pairwise_squared_error(wave(3, 4), wave(4, 3).T, each)
        for each in (2.0, weights[:, None], np.maximum(wave(3, 4), 0))
    ]
    return tf.Session().run([tf.losses.sparse_softmax_cross_entropy([0, 1, 1], x, weights), squared, pairwise])


def labels_need_not_sum_to_one(tf):
    logits, labels = tf.constant(wave(2, 3)), tf.constant([[1.0, 1, 0], [0, 0, 0]])
    losses = [
        tf.losses.softmax_cross_entropy(labels, logits),
        tf.nn.softmax_cross_entropy_with_logits(labels=labels, logits=logits),
    ]
    return tf.Session().run([losses, [tf.gradients(loss, logits) for loss in losses]])


def metrics_have_the_counters_of_tensorflow(tf):
    metrics, labels, scores = tf.metrics, tf.constant([2, 0, 1]), tf.constant([0.9, 0.6, 0.0])
    pairs = [f(labels, scores) for f in (metrics.precision, metrics.recall, metrics.false_negatives)]
    pairs += [
        f(labels, scores, [0.7]) for f in (metrics.recall_at_thresholds, metrics.true_negatives_at_thresholds)
    ]
    pairs += [metrics.auc(labels, scores), metrics.mean_per_class_accuracy(labels, labels * 0, 3)]
    return [x.op.name for x in tf.local_variables()], started(tf).run([update for _, update in pairs])


def a_column_of_unknown_rank_is_not_broadcast(tf):
    column, row = tf.placeholder(tf.int32), tf.constant([2, 0, 1])
    results = [
        tf.metrics.accuracy(row, column)[1],
        tf.metrics.accuracy(column, row, column)[1],
        tf.losses.sparse_softmax_cross_entropy(column, wave(3, 3), column),
    ]
    return started(tf).run(results, {column: [[2], [0], [0]]})


def a_seeded_cell_drops_alike_in_each_call(tf):
    cell = tf.nn.rnn_cell.DropoutWrapper(tf.nn.rnn_cell.BasicRNNCell(40), output_keep_prob=0.5, seed=1)
    outputs = [cell(tf.ones([1, 1]), tf.ones([1, 40]))[0] for _ in range(2)]
    return np.array_equal(*started(tf).run(outputs))


def labels_out_of_range_count_as_missed(tf):
    labels, scores = tf.constant([[0, 9], [1, -1], [2, 2]], tf.int64), tf.constant(wave(3, 4))
    metrics = tf.metrics.recall_at_k, tf.metrics.precision_at_k
    updates = [metric(labels, scores, 2, chosen)[1] for metric in metrics for chosen in (None, 1, 7)]
    return [x.op.name for x in tf.local_variables()], started(tf).run(updates)


def arguments_in_their_old_order(tf):
    x, sparse = tf.constant(wave(2, 2)), tf.SparseTensor([[0], [1]], [0.1, 2.0], [2])
    results = [
        tf.shape(tf.random_poisson([1, 2], [3])),
        tf.arg_max(x, 1, tf.int32),
        tf.linspace(0.0, 1.0, 3, "line"),
        tf.space_to_depth(x[None, :, :, None], 2, "deep"),
        tf.nn.top_k(x, 1, True, "best"),
        tf.reduce_join([["a", "b"]], keep_dims=True, reduction_indices=1),
        tf.sparse_add(sparse, sparse, 1.0),
        tf.strings.split(["a b", "c"]),
    ]
    return tf.Session().run(results)


def late_arguments_of_layers(tf):
    images, ones, layers = tf.constant(wave(1, 3, 3, 1)), tf.ones_initializer(), tf.layers
    settings = 1, 2, 1, "valid", "channels_last"
    results = [
        layers.conv2d(images, *settings, 2, tf.tanh, False, ones, *[None] * 6, False, "a"),
        layers.conv2d_transpose(images, *settings, tf.tanh, False, ones),
        layers.SeparableConv2D(*settings, 1, 2, None, False, ones, ones)(images),
        layers.dense(images, 1, None, False, ones, *[None] * 6, True, "b"),
        layers.dense(images, 1, None, False, *[None] * 7, True, "b", True),
        layers.batch_normalization(images, -1, 0.9, 0.1, False, False, *[ones] * 4, *[None] * 4, True, True, "c"),
        layers.max_pooling2d(images, 2, 2, "valid", "channels_last", "d"),
    ]
    weights = [(x.op.name, x.trainable) for x in tf.global_variables()]
    return weights, results[-1].name, started(tf).run([tf.reshape(y, [-1]) for y in results])


def extremes_pass_over_nan_and_casts_wrap(tf):
    x = tf.constant([[1, np.nan, 3]], tf.float32)
    session, failure = tf.Session(), tf.cholesky([[-1.0]])
    wrapped = tf.cast(tf.fill([40], 300.0), tf.uint8)[::39]
    return session.run([tf.reduce_max(x), tf.reduce_min(x, 1), wrapped]), raised(session.run, failure) is None


def the_norm_has_no_gradient_at_zero(tf):
    x = tf.constant([[0.0, 0.0], [3.0, 4.0]])
    return tf.Session().run(tf.gradients(tf.norm(x, axis=1), x))


def a_tower_finds_the_penalties_of_its_layers(tf):
    with tf.name_scope("tower"), tf.variable_scope("net"):
        tf.layers.dense(tf.ones([1, 1]), 1, kernel_regularizer=tf.nn.l2_loss)
        tf.get_variable("w", [1], regularizer=tf.nn.l2_loss)
    return [[x.name for x in tf.losses.get_regularization_losses(scope)] for scope in ("tower", "net")]


def given_statistics_have_no_gradient(tf):
    x, mean = tf.constant(wave(1, 1, 2, 2)), tf.constant([1.0, 2.0])
    y, _, _ = tf.nn.fused_batch_norm(x, [1.0, 1.0], [0.0, 0.0], mean, [1.0, 4.0], is_training=False)
    return tf.gradients(y, mean)


def distributions_in_their_tails(tf):
    laws, x = tf.distributions, [-200.0, -11.0, -8.0, 0.0, 3.0]
    uneven = laws.Categorical(probs=[1.0, 3.0])
    return tf.Session().run([laws.Normal(0.0, 1.0).log_cdf(x), laws.Laplace(0.0, 1.0).log_cdf(x), uneven.entropy()])


def samples_of_gamma_and_beta_have_gradients(tf):
    """On average they are those of the means: 1/2, and 1 / (1 + a)**2."""
    a, laws = tf.constant([0.3, 2.0, 50.0]), tf.distributions
    means = [tf.reduce_mean(law.sample(10000, seed=1), 0) for law in (laws.Gamma(a, 2.0), laws.Beta(a, 1.0))]
    return np.round(tf.Session().run([tf.gradients(y, a)[0] for y in means]), 1)


def equal_seeds_draw_alike(tf):
    first, second = tf.random_shuffle(tf.range(20), 3), tf.random_shuffle(tf.range(20)[:, None], 3)[:, 0]
    tf.set_random_seed(1)
    ops = [first, second, tf.random_normal([20]), tf.random_normal([20])]
    session = tf.Session()
    one, two, again = session.run(ops), session.run(ops), tf.Session().run(ops)
    pairs = one[:2], two[:2], one[2:], (one[0], two[0]), (one, again)
    return [np.array_equal(*pair) for pair in pairs]


def seeded_datasets_start_again(tf):
    def compared(dataset):
        iterator, session = dataset.batch(20).make_initializable_iterator(), tf.Session()
        batch = iterator.get_next()
        one, two = [(session.run(iterator.initializer), session.run(batch))[1] for _ in range(2)]
        return [np.array_equal(*pair) for pair in (one, *zip(one, two))]

    numbers = tf.data.Dataset.range(20)
    drawn = compared(numbers.map(lambda _: (tf.random_uniform([], seed=1), tf.random_uniform([]))))
    tf.set_random_seed(1)
    return drawn, compared(tf.data.Dataset.zip((numbers.shuffle(20), numbers.shuffle(20))))


def a_dataset_goes_on_after_an_error(tf):
    inverses = tf.data.Dataset.from_tensor_slices([1.0, 0.0, 2.0, 4.0]).map(lambda x: tf.check_numerics(1 / x, ""))
    elements = [x.make_one_shot_iterator().get_next() for x in (inverses.prefetch(1), inverses.batch(2))]
    session, found = tf.Session(), []
    for element in elements * 3:
        failed = raised(lambda element=element: found.append(session.run(element)))
        found.append(failed is None)
    return found


def queues_say_how_full_they_are(tf):
    rows = tf.train.slice_input_producer([tf.range(3)])
    tf.train.shuffle_batch([tf.train.batch(rows, 2)], 2, 10, 3)
    tf.train.string_input_producer(["a"], capacity=4, name="files")
    summary = tf.Summary.FromString(tf.Session().run(tf.summary.merge_all()))
    return [(x.tag, x.simple_value) for x in summary.value]


def results_have_the_names_that_programs_fetch(tf):
    x, ids, flag = tf.constant(wave(2, 2)), tf.constant([0, 1]), tf.placeholder(tf.bool, [])
    images, layers, slim = tf.reshape(x, [1, 2, 2, 1]), tf.layers, tf.contrib.slim
    results = [
        [tf.reduce_sum(x), tf.constant(0), tf.cast(x, tf.float32), tf.cast(ids, tf.float32), tf.where(x > 0)],
        [tf.nn.dropout(x, 0.5), tf.nn.embedding_lookup(x, ids), tf.nn.xw_plus_b(x, x, x[0]), tf.norm(x)],
        [tf.nn.in_top_k(x, ids, 1), tf.nn.softmax_cross_entropy_with_logits(labels=x, logits=x)],
        [tf.multinomial(x, 1), tf.image.resize_images(images, [3, 3]), tf.cond(flag, lambda: x, lambda: -x)],
        [tf.map_fn(lambda row: -row, x), tf.losses.mean_squared_error(x, x, reduction=tf.losses.Reduction.SUM)],
        [layers.dense(x, 1, "softmax"), layers.conv2d(images, 1, 1), layers.dropout(x, training=flag)],
        [layers.batch_normalization(y, training=z) for y in (x, images) for z in (False, flag)],
        [slim.softmax(x, "Predictions"), slim.layer_norm(x)],
        tf.nn.dynamic_rnn(tf.nn.rnn_cell.LSTMCell(1), x[None], dtype=tf.float32),
    ]
    inner = "dense/MatMul:0", "conv2d/Conv2D:0", "dense/kernel/read:0"
    shapes = [tf.get_default_graph().get_tensor_by_name(name).shape.as_list() for name in inner]
    return [y.name for y in tf.nest.flatten(results)], shapes
