"""Optimizers, schedules and moving averages."""

from tests.tf1.cases.kit import raised, started, wave


def _optimizers(train):
    return [
        train.GradientDescentOptimizer(0.1),
        train.MomentumOptimizer(0.1, 0.9),
        train.MomentumOptimizer(learning_rate=0.1, momentum=0.9, use_nesterov=True),
        train.AdamOptimizer(0.1, beta1=0.5, beta2=0.9, epsilon=0.01),
        train.RMSPropOptimizer(0.1, decay=0.5, momentum=0.3, epsilon=0.01),
        train.RMSPropOptimizer(0.1, centered=True, name="Centered"),
        train.AdagradOptimizer(0.1),
        train.AdadeltaOptimizer(1.0, epsilon=0.01),
        train.FtrlOptimizer(0.1, l1_regularization_strength=0.01, l2_regularization_strength=0.1),
        train.ProximalGradientDescentOptimizer(0.1, 0.2, 0.3),
        train.ProximalAdagradOptimizer(0.1, 0.1, 0.2, 0.3),
    ]


def dense_updates(tf):
    steps = []
    for optimizer in _optimizers(tf.train):
        w = tf.Variable(wave(3), name="w")
        steps.append(optimizer.minimize(tf.reduce_sum(w**2 + w), var_list=[w]))
    session = started(tf)
    for _ in range(3):
        session.run(steps)
    return {x.name: session.run(x) for x in tf.global_variables()}, [step.name for step in steps]


def sparse_updates(tf):
    ids, steps = tf.placeholder(tf.int32), []
    for optimizer in _optimizers(tf.train)[:-2]:
        table = tf.Variable(wave(4, 2))
        steps.append(optimizer.minimize(tf.reduce_sum(tf.nn.embedding_lookup(table, ids) ** 2), var_list=[table]))
    session = started(tf)
    for rows in [0, 1, 1], [2, 1, 2], [0, 0, 0]:
        session.run(steps, {ids: rows})
    (gradient,) = tf.gradients(tf.gather(table, [3, 3]), table)
    return session.run(tf.global_variables()), list(session.run(gradient))


def a_loss_is_that_before_the_update(tf):
    w, rate, step = tf.Variable(3.0), tf.placeholder(tf.float32), tf.train.get_or_create_global_step()
    with tf.variable_scope("train"):
        optimizer = tf.train.AdamOptimizer(rate)
        pairs = [(tf.clip_by_value(g, -1, 1), x) for g, x in optimizer.compute_gradients(w * w)]
        train = optimizer.apply_gradients(pairs, global_step=step)
    loss, session = w * w, started(tf)
    losses = [session.run([train, loss], {rate: 0.5}) for _ in range(3)]
    slots = optimizer.get_slot_names(), optimizer.get_slot(w, "m").name, [x.name for x in optimizer.variables()]
    return losses, tf.train.global_step(session, step), slots, raised(optimizer.minimize, tf.constant(1.0))


def schedules(tf):
    step, train = tf.placeholder(tf.int64, ()), tf.train
    rates = [
        train.exponential_decay(0.1, step, 4, 0.5),
        train.exponential_decay(0.1, step, 4, 0.5, staircase=True),
        train.natural_exp_decay(0.1, step, 4, 0.5),
        train.inverse_time_decay(0.1, step, 4, 0.5),
        train.polynomial_decay(0.1, step, 4, power=2.0, cycle=True),
        train.cosine_decay(0.1, step, 8, 0.1),
        train.cosine_decay_restarts(0.1, step, 2),
        train.piecewise_constant(step, [3, 5], [1.0, 0.5, 0.1]),
    ]
    session = tf.Session()
    return [session.run(rates, {step: count}) for count in (0, 3, 9)]


def moving_averages(tf):
    w, x, training = (
        tf.Variable([1.0, 2.0], name="w"),
        tf.placeholder(tf.float32, [2], "x"),
        tf.placeholder(tf.bool),
    )
    average = tf.train.ExponentialMovingAverage(decay=0.5)
    with tf.control_dependencies([w.assign_add([1, 1])]):
        step = average.apply([w])
    doubled = tf.multiply(x, 2, "doubled")

    def updated():
        with tf.control_dependencies([average.apply([doubled])]):
            return tf.identity(doubled)

    y = tf.cond(training, updated, lambda: average.average(doubled))
    run = started(tf).run
    seen = [run([y, step], {x: [1, 2], training: is_on})[0] for is_on in (True, False, True, False)]
    return seen, run(average.average(w)), average.average_name(w), sorted(average.variables_to_restore())


def a_local_server_keeps_values(tf):
    server, w = tf.train.Server.create_local_server(), tf.Variable(1.0)
    with tf.Session(server.target) as session:
        session.run(w.initializer)
    cluster = tf.train.ClusterSpec({"worker": ["a:1", "b:2"]})
    return tf.Session(target=server.target).run(w), cluster.as_dict(), cluster.num_tasks("worker")
