"""Keras 2's layers and models among a graph's ops."""

import numpy as np

from tests.tf1.cases.kit import started, wave


def _dense(tf, units, **options):
    start = tf.keras.initializers.Constant(wave(3, units))
    return tf.keras.layers.Dense(units, kernel_initializer=start, name="dense", **options)


def a_layer_on_a_placeholder(tf):
    x = tf.placeholder(tf.float32, [None, 3])
    layer = _dense(tf, 2, activation="tanh", kernel_regularizer=tf.keras.regularizers.l2(0.5))
    with tf.name_scope("net"):
        y = layer(x)
    loss = tf.reduce_mean(tf.keras.losses.mean_squared_error(x[:, :2], y)) + tf.add_n(layer.losses)
    step = tf.train.AdamOptimizer(0.1).minimize(loss)
    with started(tf).as_default() as session:
        losses = [session.run([loss, step], {x: wave(4, 3)})[0] for _ in range(3)]
        return losses, layer.get_weights(), [w.name for w in tf.trainable_variables()], y.shape[1].value


def the_learning_phase_is_fed(tf):
    x, backend = tf.placeholder(tf.float32, [None]), tf.keras.backend
    y, ones, session = tf.keras.layers.Dropout(0.5)(x), np.ones(99), tf.Session()
    feeds = [{}, {backend.learning_phase(): 0}, {backend.learning_phase(): 1}]
    return [np.unique(session.run(y, {x: ones, **feed})) for feed in feeds]


def a_model_trained_by_outside_gradients(tf):
    inputs, upstream = tf.keras.Input((3,)), tf.placeholder(tf.float32, [None, 2])
    model = tf.keras.Model(inputs, _dense(tf, 2)(inputs))
    gradients = tf.gradients(model.output, model.trainable_weights, -upstream)
    step = tf.train.GradientDescentOptimizer(0.5).apply_gradients(zip(gradients, model.trainable_weights))
    session, batch = started(tf), wave(2, 3)
    tf.keras.backend.set_session(session)
    session.run(step, {model.input: batch, upstream: wave(2, 2)})
    return model.predict(batch), session.run(tf.square(model.output), {inputs: batch})


def backend_functions(tf):
    x, backend, w = tf.placeholder(tf.float32, [None, 3]), tf.keras.backend, tf.Variable(2.0)
    inputs = tf.keras.Input(tensor=x * w)
    loss = backend.sum(backend.square(_dense(tf, 1)(inputs))) * w
    backend.get_session().run(tf.global_variables_initializer())
    function = backend.function([x], [loss, *backend.gradients(loss, [x, w])])
    first = function([wave(2, 3)])
    backend.set_value(w, 3)
    return first, function([wave(2, 3)]), backend.get_value(w)


def each_graph_numbers_its_own_layers(tf):
    names = [tf.keras.layers.Dense(1).name for _ in range(2)]
    with tf.Graph().as_default():
        return names, tf.keras.layers.Dense(1).name
