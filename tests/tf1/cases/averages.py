"""Moving averages, and the initial values that variables take from each other."""

import tempfile

from tests.tf1.cases.kit import raised, started, wave


def _values(tf, session):
    return [(x.op.name, session.run(x)) for x in tf.global_variables()]


def the_names_of_averages_repeat_the_scope(tf):
    with tf.name_scope("train"), tf.variable_scope("net"):
        weight, x = tf.get_variable("w", [2]), tf.placeholder(tf.float32, [None, 2])
        statistics = [*tf.nn.moments(x, [0], name="moments"), *tf.nn.moments(x, [0], keep_dims=True)]
        tf.train.ExponentialMovingAverage(0.9).apply([weight, *statistics])
    return [x.op.name for x in tf.global_variables()]


def only_averages_of_tensors_are_debiased(tf):
    fed, weight = tf.placeholder(tf.float32, [], "fed"), tf.Variable(4.0)
    with tf.variable_scope("net"):
        update = tf.train.ExponentialMovingAverage(0.9, zero_debias=True).apply([fed, weight])
    session = started(tf)
    return [(session.run(update, {fed: x}), _values(tf, session)) for x in (10, 20)]


def averages_are_restored_in_place_of_weights(tf):
    weight, _, _ = tf.Variable(4.0, name="a"), tf.Variable(2.0, name="b"), tf.Variable(3.0, False, name="c")
    average = tf.train.ExponentialMovingAverage(0.5)
    update, session = average.apply([weight]), started(tf)
    restored = {name: x.op.name for name, x in average.variables_to_restore().items()}
    followed = [x.op.name for x in tf.moving_average_variables()]
    session.run(weight.assign(8.0))
    session.run(update)
    with tempfile.TemporaryDirectory() as folder:
        path = tf.train.Saver().save(session, folder + "/model")
        with tf.Graph().as_default(), tf.Session() as later:
            weight = tf.get_variable("a", [])
            tf.train.Saver(tf.train.ExponentialMovingAverage(0.5).variables_to_restore()).restore(later, path)
            return restored, followed, later.run(weight)


def slim_moves_statistics_where_layers_do_not(tf):
    images, batch_norm = tf.constant(wave(2, 1, 2, 2) + 1), tf.contrib.layers.batch_norm
    batch_norm(images, 0.5, scale=True, trainable=False)
    batch_norm(images[:, 0, 0], 0.5, scale=True, trainable=False)
    batch_norm(images, 0.5, zero_debias_moving_mean=True)
    session = started(tf)
    session.run(tf.get_collection(tf.GraphKeys.UPDATE_OPS))
    return _values(tf, session)


def an_initializer_falls_back_on_initial_values(tf):
    first = tf.Variable(2.0)
    second = tf.Variable(first.initialized_value() * 2)
    third = tf.Variable(second + first)
    session, value = tf.Session(), first.initialized_value()
    before = session.run(value), session.run(third.initializer), session.run(third), raised(session.run, first)
    session.run(first.assign(5.0))
    return before, session.run(value), session.run(third.initializer), session.run(third)


def a_checkpoint_replaces_the_initial_value_for_later_ops(tf):
    with tempfile.TemporaryDirectory() as folder:
        with tf.Graph().as_default():
            tf.Variable(5.0, name="w")
            tf.train.Saver().save(started(tf), folder + "/model")
        weight = tf.Variable(1.0, name="w")
        earlier = tf.Variable(weight.initialized_value())
        tf.train.init_from_checkpoint(folder, {"w": weight})
        later, session = tf.Variable(weight.initialized_value()), tf.Session()
        session.run([earlier.initializer, later.initializer])
        return session.run([earlier, later]), started(tf).run(weight)


def sharing_mistakes_are_errors(tf):
    def get(name, size, reuse):
        with tf.variable_scope("s", reuse=reuse), tf.variable_scope("t", reuse=False):
            tf.get_variable(name, [size])

    calls = ("w", 2, None), ("w", 2, None), ("w", 2, True), ("w", 3, True), ("u", 2, True), ("u", 2, tf.AUTO_REUSE)
    return [raised(get, *call) for call in calls]
