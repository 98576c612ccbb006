"""What introductory tutorials use: eager execution from `contrib`, and k-means."""

import numpy as np

from tests.tf1.cases.kit import raised, started, wave


def _eagerly(tf, function):
    """The result of a function that runs with eager execution, although the case has a graph."""
    if tf.__name__ == "tensorflow":
        from tensorflow.python.eager.context import eager_mode
    else:
        from levada.core.dispatch import eagerly as eager_mode
    with eager_mode():
        return tf.nest.map_structure(lambda x: x.numpy() if hasattr(x, "numpy") else x, function())


def gradients_of_the_variables_that_a_function_reads(tf):
    tfe = tf.contrib.eager

    def run():
        slope, fixed = tfe.Variable(0.5), tfe.Variable(2.0, trainable=False)

        def loss(xs, power=2):
            return tf.reduce_sum(tf.pow(xs * slope - fixed, power))

        optimizer, seen = tf.train.MomentumOptimizer(0.01, 0.9), []
        for _ in range(3):
            optimizer.apply_gradients(tfe.implicit_gradients(loss)([1.0, 3.0]))
            seen.append(slope.numpy())
        value, [(gradient, weight)] = tfe.implicit_value_and_gradients(loss)([1.0, 2.0], power=3)
        errors = [raised(tfe.implicit_gradients(f)) for f in (lambda: None, lambda: fixed * 2)]
        return seen, value, gradient, weight is slope, errors, tfe.in_eager_mode(), tfe.num_gpus()

    return _eagerly(tf, run)


def gradients_of_arguments(tf):
    tfe = tf.contrib.eager

    def f(a, b):
        return a * a * a * b

    def run():
        same, first = tf.constant(2.0), tfe.gradients_function(f, [0])
        return (
            tfe.gradients_function(f)(same, same),
            tfe.gradients_function(f, params=["b"])(2.0, 5.0, dy=tf.constant(0.5)),
            tfe.gradients_function(lambda a: first(a, 5.0)[0])(3.0),
            tfe.value_and_gradients_function(f)(2.0, 5.0),
        )

    return _eagerly(tf, run)


def an_eager_iterator(tf):
    def run():
        batches = tf.contrib.eager.Iterator(tf.data.Dataset.from_tensor_slices((wave(7), np.arange(7))).batch(2))
        return batches.next(), batches.get_next(), list(batches), raised(batches.get_next), raised(batches.next)

    return _eagerly(tf, run)


def networks_hold_their_layers(tf):
    tfe = tf.contrib.eager

    def dense(*shape):
        return tf.layers.Dense(shape[1], kernel_initializer=tf.constant_initializer(wave(*shape)))

    class Residual(tfe.Network):
        def __init__(self):
            super().__init__()
            self.inner = self.track_layer(dense(3, 3))

        def call(self, x):
            return x + self.inner(x)

    def run():
        block, x = Residual(), tf.constant(wave(4, 3))
        net = tfe.Sequential([block, tf.tanh, tf.layers.Dropout(0.5), dense(3, 2)])
        gradients = tfe.implicit_gradients(lambda: tf.reduce_sum(net(x, training=False) ** 2))
        optimizer = tf.train.AdamOptimizer(0.1)
        for _ in range(2):
            optimizer.apply_gradients(gradients())
        errors = raised(net.track_layer, tf.tanh), raised(net.get_layer, index=3), raised(net.add, 1)
        return net(x), net.variables, len(net.layers), net.get_layer(index=0) is block, errors

    return _eagerly(tf, run)


def k_means_from_given_centres(tf):
    points, answers = wave(12, 3) + wave(12, 1) ** 2, []
    x = tf.placeholder(tf.float32, [None, 3])
    for metric, in_batches in [("squared_euclidean", False), ("cosine", False), ("cosine", True)]:
        model = tf.contrib.factorization.KMeans([x[:5], x[5:]][in_batches:], 0, points[:3], metric, in_batches)
        distances, nearest, least, is_ready, start, step = model.training_graph()
        # On several threads, TensorFlow's step in batches may read its counts before or after it adds to them.
        session = tf.Session(config=tf.ConfigProto(inter_op_parallelism_threads=-1))
        session.run(tf.global_variables_initializer())
        centres = tf.global_variables("clusters")[-1]
        answers.append(session.run(is_ready))
        for operation in (start, step, start, step):
            session.run(operation, {x: points})
        answers.append(session.run([is_ready, centres, distances, nearest, least], {x: points}))
    return answers, [x.name for x in tf.global_variables()]


def k_means_chooses_centres_among_its_points(tf):
    corners = np.float32([[0, 0], [0, 90], [90, 0], [90, 90]])
    points, answers = np.repeat(corners, 5, 0), []
    x = tf.placeholder(tf.float32, [None, 2])
    for way in "random", "kmeans_plus_plus", lambda shards, missing: shards[0][::5][: tf.minimum(missing, 2)]:
        *_, is_ready, start, _ = tf.contrib.factorization.KMeans(x, 4, initial_clusters=way).training_graph()
        session, centres = started(tf), tf.global_variables("clusters")[-1]
        for batch in points, points[::-1]:
            session.run(start, {x: batch})
            answers.append(session.run(is_ready))
        chosen = sorted(session.run(centres).tolist())
        answers.append([point in corners.tolist() for point in chosen] if way == "random" else chosen)
    wrong = [{"initial_clusters": "best"}, {"distance_metric": "taxi"}]
    return answers, [raised(tf.contrib.factorization.KMeans, x, 4, **options) for options in wrong]


def lists_of_numpy_scalars_are_narrowed(tf):
    lists = [[np.argmax([0, 1])], [np.int64(2**40)], [[np.sqrt(2)]], [np.int16(1)], (np.float32(1), np.float64(1))]
    takers = tf.convert_to_tensor, tf.constant, tf.Variable, tf.reduce_sum
    found = [[take(x).dtype.base_dtype.name for take in takers] for x in [*lists, np.sqrt(2), np.arange(2)]]
    sliced = [tf.data.Dataset.from_tensor_slices(list(x)).output_types.name for x in lists]
    return found, sliced, _eagerly(tf, lambda: tf.constant([np.sqrt(2)]).dtype.name)
