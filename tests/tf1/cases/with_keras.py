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


def statistics_and_states_move_only_by_update_ops(tf):
    x, layers = tf.placeholder(tf.float32, [2, 3]), tf.keras.layers
    norm = layers.BatchNormalization(momentum=0.5)
    recurrent = layers.SimpleRNN(1, stateful=True, kernel_initializer="ones", recurrent_initializer="ones")
    fetches, feeds = [norm(x, training=True), recurrent(x[:, None])], {x: wave(2, 3)}
    session, found = tf.keras.backend.get_session(), []
    for updates in [], norm.updates + recurrent.updates:
        session.run([fetches, updates], feeds)
        found.append([norm.get_weights()[2], session.run(fetches[1], feeds)])
    return found, tf.get_collection(tf.GraphKeys.UPDATE_OPS)


def a_model_has_updates_for_each_of_its_inputs(tf):
    model = tf.keras.Sequential([tf.keras.layers.BatchNormalization(momentum=0.5, input_shape=(3,))])
    x, backend = tf.placeholder(tf.float32, [None, 3]), tf.keras.backend
    model(x)
    backend.get_session().run(model.get_updates_for(x), {x: wave(2, 3), backend.learning_phase(): 1})
    return len(model.updates), model.get_weights()[2]


def weights_are_listed_when_they_are_made(tf):
    layers = tf.keras.layers
    with tf.variable_scope("actor"):
        tf.keras.Sequential([layers.Dense(2, input_shape=(2,)), layers.Dense(1, trainable=False)])
    for layer in layers.LSTM(1), layers.Bidirectional(layers.GRU(1)), layers.TimeDistributed(layers.Dense(1)):
        layer(tf.zeros([1, 1, 1]))
    return [x.name for x in tf.trainable_variables()]


def an_initializer_draws_weights_again(tf):
    model = tf.keras.Sequential([_dense(tf, 1, input_shape=(3,))])
    model.set_weights([np.ones((3, 1)), np.ones(1)])
    with tf.Session() as other:
        other.run(tf.global_variables_initializer())
        borrowed = model.get_weights()
    own = model.get_weights()
    tf.keras.backend.get_session().run(model.weights[0].initializer)
    return borrowed, own, model.get_weights()


def arithmetic_on_a_weight_is_an_op(tf):
    source, target = (tf.keras.Sequential([_dense(tf, 1, input_shape=(3,))]).weights[0] for _ in range(2))
    session, found = tf.keras.backend.get_session(), []
    blend, copy = target.assign(0.5 * target + source), target.assign(source)
    for update in tf.no_op(), blend, blend, copy:
        session.run(update)
        found.append(session.run(target))
    return found, session.run(tf.gradients(tf.reduce_sum(source * source) + source[0], source))


def masks_and_losses_leave_a_layer_that_follows_the_phase(tf):
    layers, phase, flag = tf.keras.layers, tf.keras.backend.learning_phase(), tf.placeholder(tf.bool, [])
    embedded = layers.Embedding(2, 3, "ones", mask_zero=True)(tf.constant([[1, 0, 0]]))
    total = layers.SimpleRNN(1, None, kernel_initializer="ones", recurrent_initializer="ones")
    dense = _dense(tf, 1, activity_regularizer=tf.keras.regularizers.l1(1.0))
    model = tf.keras.Sequential([dense, layers.Dropout(0.5)])
    x = tf.constant(wave(2, 3))
    for batch in x, 2 * x:
        model(batch)
    fetches = [
        total(layers.Dropout(1e-9)(embedded)),
        dense.losses,
        layers.Lambda(lambda y: tf.keras.backend.in_train_phase(y * 2, y * 3))(x),
        layers.BatchNormalization()(x, training=flag),
    ]
    return [tf.keras.backend.get_session().run(fetches, {phase: n, flag: not n}) for n in (0, 1)]


def results_are_named_after_their_last_op(tf):
    x, layers = tf.zeros([1, 2]), tf.keras.layers
    return [
        f(x).name
        for f in (layers.Dense(2, "softmax"), layers.Dense(2), layers.Activation("relu"), layers.Flatten())
    ]
