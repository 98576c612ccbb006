"""`tf.layers`, `tf.losses` and `tf.metrics`."""

import numpy as np

from tests.tf1.cases.kit import raised, started, wave


def _filled(tf):
    """A session in which each trainable variable holds a fixed wave."""
    session = started(tf)
    for variable in tf.trainable_variables():
        variable.load(wave(*variable.shape.as_list()) / 2, session)
    return session


def _listed(variables):
    return [(x.name, x.shape.as_list()) for x in variables]


def dense_layers_share_and_regularize(tf):
    x = tf.placeholder(tf.float32, [None, 3])
    options = {"kernel_initializer": tf.ones_initializer(), "bias_initializer": tf.constant_initializer(1)}
    a = tf.layers.dense(inputs=x, units=2, activation=tf.nn.relu, kernel_regularizer=tf.nn.l2_loss, name="a")
    b = tf.layers.dense(x, 2, kernel_regularizer=tf.nn.l2_loss, name="a", reuse=True)
    c = tf.layers.dense(x, 2, tf.tanh, trainable=False, activity_regularizer=tf.nn.l2_loss, **options)
    layer = tf.layers.Dense(1, "sigmoid", False, kernel_regularizer=tf.keras.regularizers.l2(0.5))
    d = layer(tf.stack([x, x])) + layer.apply(x)
    results = [a, b, c, d, tf.losses.get_regularization_loss()]
    return [
        [y.name for y in (a, b, c)],
        _listed(tf.global_variables()),
        _listed(layer.trainable_variables),
        raised(tf.layers.dense, x, 2, name="a"),
        raised(tf.layers.dense, tf.placeholder(tf.float32), 2),
        _filled(tf).run(results, {x: wave(2, 3)}),
    ]


def convolutions_and_pools(tf):
    x = tf.placeholder(tf.float32, [None, 5, 4, 2])
    ones = tf.ones_initializer()
    results = [
        tf.layers.conv2d(
            inputs=x,
            filters=1,
            kernel_size=3,
            strides=2,
            padding="SAME",
            activation=tf.nn.relu,
            kernel_initializer=ones,
            name="c",
        ),
        tf.layers.conv1d(x[:, 0], 2, 2, dilation_rate=2),
        tf.layers.conv3d(x[..., None], 1, [4, 3, 2], use_bias=False),
        tf.layers.conv2d_transpose(x[:, :2, :1], 1, 3, 2),
        tf.layers.separable_conv2d(x, 1, 4, depth_multiplier=2),
        tf.layers.max_pooling2d(inputs=x, pool_size=2, strides=3, padding="same"),
        tf.layers.average_pooling1d(x[:, 0], 3, 2, "same"),
        tf.layers.flatten(x[:, :1]),
    ]
    shapes = [y.shape.as_list() for y in results]
    return _listed(tf.global_variables()), shapes, _filled(tf).run(results, {x: wave(1, 5, 4, 2)})


def batch_normalization_follows_training(tf):
    training, x = tf.placeholder(tf.bool), tf.constant(wave(2, 2, 1, 2))
    ys = [
        tf.layers.batch_normalization(x, momentum=0.5, training=training),
        tf.layers.batch_normalization(x[:, 0, 0], training=True, scale=False),
        tf.layers.batch_normalization(x, training=True, trainable=False),
        tf.layers.batch_normalization(x),
    ]
    slope = tf.gradients(ys[0] * x, tf.trainable_variables()[0])
    session, updates = _filled(tf), tf.get_collection(tf.GraphKeys.UPDATE_OPS)
    found = [len(updates), _listed(tf.global_variables())]
    for phase in True, False:
        found.append(session.run([ys, slope], {training: phase}))
        session.run(updates, {training: phase})
    return found, session.run(tf.global_variables())


def dropout_follows_training(tf):
    training = tf.placeholder_with_default(False, ())
    y, session = tf.layers.dropout(inputs=tf.ones(200), rate=0.75, training=training), tf.Session()
    return np.unique(session.run(y)), np.unique(session.run(y, {training: True}))


def weighted_losses(tf):
    y, hot, weights = tf.constant(wave(2, 3)), np.eye(3)[:2], [[2.0], [0.0]]
    losses = [tf.losses.mean_squared_error(labels=hot, predictions=y, scope="mse")]
    losses += [
        tf.losses.absolute_difference(hot, y, weights, reduction=x)
        for x in sorted(set(tf.losses.Reduction.all()) - {"none"})
    ]
    losses += [
        tf.losses.huber_loss(hot, y, delta=0.5),
        tf.losses.hinge_loss(hot, y, 3.0),
        tf.losses.log_loss(hot, abs(y)),
        tf.losses.cosine_distance(hot, y, axis=1),
        tf.losses.mean_pairwise_squared_error(hot, y, 3.0),
        tf.losses.sigmoid_cross_entropy(hot, y, label_smoothing=0.2),
        tf.losses.softmax_cross_entropy(hot, y, [1.0, 2.0], label_smoothing=0.2),
        tf.losses.sparse_softmax_cross_entropy([[2], [0]], y, weights, loss_collection=None),
    ]
    errors = [raised(tf.losses.mean_squared_error, *x) for x in [(y[:, 0], y[:, :1]), (y, y, [1.0, 2.0, 3.0])]]
    count = len(tf.losses.get_losses())
    total = tf.losses.get_total_loss()
    losses.append(tf.losses.absolute_difference(hot, y, weights, reduction=tf.losses.Reduction.NONE))
    return losses[0].name, count, errors, tf.Session().run([losses, total])


def streaming_metrics(tf):
    y, labels = tf.placeholder(tf.float32, [None]), tf.constant([1, 0, 1, 1, 0])
    truth, called, weights = tf.to_float(labels), tf.to_int32(y > 0.5), [1.0, 2.0, 0.0, 1.0, 3.0]
    metrics = [tf.metrics.accuracy(labels=labels, predictions=called), tf.metrics.mean(y, weights, name="m")]
    names = _listed(tf.local_variables())
    metrics += [
        tf.metrics.root_mean_squared_error(truth, y),
        tf.metrics.mean_absolute_error(truth[:, None], y),
        tf.metrics.precision(labels, called, weights),
        tf.metrics.recall_at_thresholds(labels, y, [0.2, 0.9]),
        tf.metrics.false_negatives(labels, called),
        tf.metrics.auc(labels, y),
        tf.metrics.auc(labels, y, curve="PR", summation_method="careful_interpolation"),
        tf.metrics.sensitivity_at_specificity(labels, y, specificity=0.5),
        tf.metrics.specificity_at_sensitivity(labels, y, 0.5),
        tf.metrics.precision_at_k(tf.to_int64(labels), wave(5, 3), 2),
        tf.metrics.recall_at_k(tf.to_int64(labels), wave(5, 3), 1, 1, weights),
        tf.metrics.mean_iou(labels, called, 3),
        tf.metrics.mean_per_class_accuracy(labels, called, 2),
    ]
    session, (values, updates) = started(tf), zip(*metrics)
    return names, [session.run(updates, {y: x}) for x in abs(wave(2, 5))], session.run(values)
