"""Graphs, names, feeds, fetches and the order of effects."""

import collections

import numpy as np

from tests.tf1.cases.kit import raised, started, wave


def names_of_ops(tf):
    x, w = tf.placeholder(tf.float32, [None, 2]), tf.Variable(tf.zeros([2, 2]))
    made = [x, w, w.initializer, tf.placeholder(tf.int32), tf.Variable(1.0), tf.constant(1, name="c"), x + 1, 1 + x]
    made += [tf.add(x, x), x * x, x - x, x / x, -x, x**2, x > 0, x[0], x @ w, tf.matmul(x, w), tf.nn.relu(x)]
    made += [tf.reduce_mean(x), tf.reduce_sum(x, 0), tf.argmax(x, 1), tf.nn.softmax(x), tf.cast(x, tf.int32)]
    made += [tf.reshape(x, [-1]), tf.concat([x, x], 0), tf.stack([x, x]), tf.square(x), tf.identity(x, "c")]
    made += [tf.equal(x, x), tf.sigmoid(x), tf.tanh(x), tf.multiply(x, x), tf.transpose(x), tf.random_normal([1])]
    made += [
        tf.assign(w, w),
        tf.group(x.op, w.op),
        tf.no_op(),
        tf.global_variables_initializer(),
        tf.nn.bias_add(x, w[0]),
    ]
    made += [*tf.split(x, 2, 1), tf.squeeze(x), tf.expand_dims(x, 0), tf.one_hot([1], 2), tf.where(x > 0, x, x)]
    return [element.name for element in made], [element.op.type for element in (x, w, made[6], made[17])]


def names_in_scopes(tf):
    with tf.name_scope("a") as first:
        inner = tf.Variable(1.0, name="v"), tf.get_variable("v", ()), tf.constant(1, name="k")
    with tf.name_scope("a") as second, tf.name_scope(None, "b"):
        again = tf.constant(1, name="k")
    with tf.name_scope(first):
        back = tf.constant(1, name="k")
    return first, second, [x.name for x in (*inner, again, back)], raised(tf.constant, 1, name="a b")


def printing(tf):
    x = tf.placeholder(tf.float32, [None, 3], "x")
    shown = x, tf.placeholder(tf.int32), tf.constant(3.0), tf.Variable([1.0], name="w"), x.shape, x.shape[1]
    return [str(item) for item in shown], [repr(item) for item in (*shown, x.op)]


def static_shapes(tf):
    x = tf.placeholder(tf.float32, [None, 4, 6])
    batch, rows, columns = x.get_shape()
    flat = tf.reshape(x, [-1, rows * columns])
    made = flat, tf.zeros([tf.shape(x)[0], columns]), tf.reshape(x, tf.constant([-1, 3])), tf.tile(x, [1, 2, 1])
    loose = tf.placeholder(tf.float32)
    loose.set_shape([2, None])
    sizes = batch.value, rows.value, (rows * 2).value, int(columns), x.shape[1:].num_elements(), x.shape.ndims
    return sizes, [y.shape.as_list() for y in (*made, loose)], rows == 4, len(x.shape)


def nested_fetches(tf):
    pair = collections.namedtuple("Pair", "first second")
    a, b = tf.constant([1, 2], name="a"), tf.constant("text")
    result = tf.Session().run({"x": [a, pair(b, tf.no_op())], "y": ("a:0", "a")})
    return result, type(result["x"][1]).__name__, type(result["y"]).__name__


def feeding_anything(tf):
    a = tf.add(2, 5)
    b, w, default = a * 3, tf.Variable(2.0), tf.placeholder_with_default(4, ())
    first, second = tf.split(tf.constant([1.0, 2.0]), 2)
    run = tf.Session().run
    return [
        run(b),
        run(b, {a: 15}),
        run(b, {"Add:0": 1}),
        run(w * 2, {w: 5}),
        run([default + 1, run(default + 1, {default: 9}).item() + default]),
        run(first + second, {first: [10]}),
        run(first + second, {(first, second): (np.ones(1), np.ones(1))}),
    ]


def results_are_the_programs_own(tf):
    x, w, c = tf.placeholder(tf.float32, [2]), tf.Variable([0.0, 0.0]), tf.constant([1.0, 2.0])
    session, fed = started(tf), np.ones(2, "float32")
    session.run(w.assign(x), {x: fed})
    fed += 1
    for result in session.run([w, c]):
        result += 1
    return session.run([w, c])


def mistakes(tf):
    x, w, session = tf.placeholder(tf.float32, [None, 2]), tf.Variable(1.0), tf.Session()
    with tf.Graph().as_default():
        foreign = tf.constant(1.0)
    found = [
        raised(session.run, x + 1),
        raised(session.run, x, {x: [1, 2]}),
        raised(session.run, x, {x: foreign}),
        raised(session.run, x, {"nothing:0": 1}),
        raised(session.run, x, {foreign: 1}),
        raised(session.run, w + 1),
        raised(session.run, foreign),
        raised(session.run, "nothing:0"),
        raised(session.run, None),
        raised(session.run, np.float32(1)),
        raised(session.run, [np.ones(2)]),
        raised(session.run, tf.gather([1], tf.placeholder_with_default(3, ()))),
        raised(tf.add, x, foreign),
        raised(tf.matmul, x, tf.ones([3, 3])),
        raised(bool, x),
        raised(list, x),
        raised(w.eval),
        raised(tf.Variable, x),
        raised(session.graph.get_tensor_by_name, "nothing:0"),
        raised(session.graph.get_tensor_by_name, "Placeholder"),
    ]
    session.close()
    session.graph.finalize()
    return found, raised(session.run, x), raised(tf.constant, 1)


def several_graphs_and_sessions(tf):
    with tf.Graph().as_default() as other:
        w = tf.Variable(1.0)
    grown = tf.assign_add(w, 2.0) * 2
    first, second = tf.Session(graph=other), tf.InteractiveSession(graph=other)
    first.run(w.initializer)
    w.initializer.run()
    w.load(10)
    answers = grown.graph is other, first.run(grown), grown.eval(), w.eval(first), tf.get_default_graph() is other
    second.close()
    return answers, tf.get_default_session() is None, tf.get_default_graph() is other


def control_dependencies(tf):
    count, x = tf.Variable(0), tf.constant(5)
    step = tf.assign_add(count, 1)
    with tf.control_dependencies([step]):
        after, constant, summed = tf.identity(count), tf.identity(x), x + 1
        with tf.control_dependencies(None):
            free = tf.identity(x)
    run = started(tf).run
    return [
        run(y) for y in (after, constant, free, count, summed, count, tf.group(step, step), count, [step, count])
    ]


def effects_happen_only_when_needed(tf):
    x = tf.placeholder(tf.float32, ())
    with tf.control_dependencies([tf.assert_positive(x)]):
        checked = tf.identity(x)
    calls = []
    called = tf.py_func(lambda a: calls.append(1) or a * 2 + np.float32(0), [x], tf.float32, name="call")
    run = tf.Session().run
    return run(x * 2, {x: -1}), raised(run, checked, {x: -1}), len(calls), called.op.name


def initializers_that_use_variables(tf):
    first = tf.Variable(tf.random_normal([2]))
    second, third = tf.Variable(first.initialized_value() * 2), tf.Variable(first + 1)
    session = tf.Session()
    missing = session.run([tf.report_uninitialized_variables(), tf.is_variable_initialized(first)])
    session.run(tf.global_variables_initializer())
    a, b, c = session.run([first, second, third])
    return missing, b / a, c - a, session.run(tf.report_uninitialized_variables())


def seeds(tf):
    own = tf.random_uniform([], seed=1), tf.random_uniform([], seed=1)
    loose = tf.random_uniform([])
    tf.set_random_seed(3)
    shared = tf.random_uniform([]), tf.random_uniform([])
    first, second = (
        [session.run([own, shared, loose]) for _ in range(2)] for session in (tf.Session(), tf.Session())
    )
    same = [first[0][0][0] == first[0][0][1], first[0][1][0] == first[0][1][1], first[0][0] == first[1][0]]
    return same, [a[:2] == b[:2] for a, b in zip(first, second)], first[0][2] == second[0][2]


def scattering(tf):
    w = tf.Variable(wave(3, 2))
    changes = [
        tf.scatter_update(w, [0], [[1, 2]]),
        tf.scatter_add(w, [1, 1], tf.ones([2, 2])),
        tf.scatter_sub(w, [2], [[1, 2]]),
        tf.scatter_nd_update(w, [[0, 1]], [7]),
        w[1].assign([3, 4]),
        w.assign_sub(tf.ones([3, 2])),
    ]
    count = tf.Variable(0).count_up_to(1)
    run = started(tf).run
    return [run(change) for change in changes], run(count), raised(run, count)


def variable_scopes(tf):
    with tf.variable_scope("net", initializer=tf.constant_initializer(2), regularizer=tf.reduce_sum) as net:
        w = tf.get_variable("w", [2])
        with tf.variable_scope(None, "layer"), tf.variable_scope("inner"):
            a = tf.get_variable("a", initializer=[1, 2], regularizer=tf.no_regularizer, trainable=False)
        with tf.variable_scope(None, "layer"):
            b = tf.get_variable("b", (), collections=["mine"])
        again = raised(tf.get_variable, "w", [2])
    with tf.variable_scope("net", reuse=True), tf.variable_scope(None, "layer") as reused:
        made, absent = tf.constant(1, name="k"), raised(tf.get_variable, "nothing", ())
    with tf.variable_scope("other"), tf.variable_scope(net, reuse=tf.AUTO_REUSE):
        shared, new, misfit = tf.get_variable("w"), tf.get_variable("new", ()), raised(tf.get_variable, "w", [3])
    with tf.variable_scope("doubled", custom_getter=lambda getter, *args, **kwargs: 2 * getter(*args, **kwargs)):
        doubled = tf.get_variable("d", initializer=1.5)
    template = tf.make_template("t", lambda: tf.get_variable("v", ()))
    names = [x.name for x in (w, a, b, made, new, template(), template(), reused)]
    listed = [
        [x.name for x in tf.get_collection(key, "net")] for key in ("variables", "trainable_variables", "mine")
    ]
    values = started(tf).run([w, a, doubled, tf.get_collection(tf.GraphKeys.REGULARIZATION_LOSSES)[0]])
    return names, listed, values, again, absent, misfit, shared is w, reused.reuse


def branches(tf):
    flag, x, count = tf.placeholder(tf.bool), tf.placeholder(tf.float32, [None]), tf.Variable(0.0)

    def counted():
        with tf.control_dependencies([tf.assign_add(count, 1)]):
            return x * tf.get_variable("w", initializer=lambda *_, **__: 3.0, shape=()) + x.shape.ndims

    y = tf.cond(flag, counted, lambda: -x)
    chosen = tf.case({x[0] < 0: lambda: 1, x[0] > 1: lambda: 2}, default=lambda: 3, exclusive=True)
    skipped = tf.cond(x[0] > 0, lambda: tf.group(tf.assign_add(count, 10)), tf.no_op)
    fetches, run = [y, tf.gradients(y, x), chosen], started(tf).run
    answers = [run(fetches, {flag: is_on, x: [2, 3]}) for is_on in (True, False, True)]
    return answers, [run([skipped, count], {x: [sign]})[1] for sign in (-1, 1)]


def loops(tf):
    n, w, x = tf.placeholder(tf.int32, ()), tf.Variable(1.5), tf.placeholder(tf.float32, [None, 2])
    _, power = tf.while_loop(lambda i, p: i < n, lambda i, p: (i + 1, p * w), [0, 1.0])
    alone = tf.while_loop(lambda i: i < n, lambda i: i + 2, [0])
    grown = tf.while_loop(
        lambda m: tf.shape(m)[0] < n, lambda m: tf.concat([m, m], 0), [tf.ones([1])], [tf.TensorShape([None])]
    )
    squares = tf.TensorArray(tf.int32, size=n)
    squares = tf.while_loop(lambda i, a: i < n, lambda i, a: (i + 1, a.write(i, i * i)), (0, squares))[1].stack()
    scanned, mapped = tf.scan(lambda a, b: a * w + b, x), tf.map_fn(lambda row: row * row.shape[0].value, x)
    fetches = power, alone, grown, squares, scanned, mapped, tf.gradients([power, scanned], [w, x])
    run = started(tf).run
    return [run(fetches, {n: count, x: wave(count, 2)}) for count in (3, 2)]


def gradients(tf):
    x, w = tf.placeholder(tf.float32), tf.Variable([1.0, 2.0])
    hidden = tf.tanh(x * w)
    y = tf.reduce_sum(hidden**3) + tf.reduce_sum(tf.stop_gradient(w) * w)
    (first,) = tf.gradients(y, x)
    (second,) = tf.gradients(first, x)
    constant = tf.constant(3.0)

    @tf.custom_gradient
    def reversing(a):
        return tf.identity(a), lambda upstream: -upstream

    fetches = [
        [first, second, tf.gradients(second, [x, w])],
        tf.gradients(y, [hidden, w]),
        tf.gradients(hidden, w, grad_ys=tf.constant([2.0, -1.0])),
        tf.gradients(y, w, stop_gradients=hidden),
        tf.gradients(constant**2, [constant, w], unconnected_gradients="zero"),
        tf.gradients(reversing(w * 2), w),
        tf.hessians(tf.reduce_sum(w**3) * w[0], w),
    ]
    return started(tf).run(fetches, {x: [0.5, -0.3]}), tf.gradients(constant, w), tf.gradients(tf.argmax(w), w)


def old_spellings(tf):
    x, images, filters = tf.constant(wave(2, 3)), tf.constant(wave(1, 4, 4, 1)), wave(2, 2, 1, 2)
    fetches = [
        tf.reduce_sum(x, reduction_indices=[1], keep_dims=True),
        tf.argmax(x, dimension=1),
        tf.nn.softmax(x, dim=0),
        tf.nn.l2_normalize(x, dim=1),
        tf.squeeze(tf.expand_dims(x, dim=0), squeeze_dims=[0]),
        tf.constant([1, 2], shape=[2, 2]),
        [tf.div(7, 2), tf.div(7.0, 2), tf.to_float(3), tf.mod(7, 3)],
        tf.where([True, False], x, -x),
        tf.nn.in_top_k(x, [0, 1], 1),
        tf.nn.dropout(x, keep_prob=1.0),
        tf.nn.max_pool(value=images, ksize=[1, 2, 2, 1], strides=[1, 2, 2, 1], padding="SAME"),
        tf.nn.conv2d(images, filter=filters, strides=[1, 2, 2, 1], padding="VALID", use_cudnn_on_gpu=True),
        tf.nn.moments(x, [0], keep_dims=True),
        tf.nn.xw_plus_b(x, wave(3, 2), wave(2)),
        tf.nn.fused_batch_norm(images, [2.0], [1.0]),
        tf.nn.softmax_cross_entropy_with_logits(labels=[[0, 1, 0], [1, 0, 0]], logits=x),
        tf.nn.embedding_lookup([tf.constant(wave(2, 2)), tf.constant(wave(1, 2) + 3)], [[0, 1, 2]]),
        tf.matrix_inverse(tf.diag([2.0, 4.0])),
        tf.setdiff1d([1, 2, 3], [2]),
        tf.batch_gather(x, [[0], [2]]),
        tf.tuple([x, x + 1]),
    ]
    unnamed = raised(tf.nn.softmax_cross_entropy_with_logits, x, x)
    return tf.Session().run(fetches), unnamed, tf.get_static_value(tf.constant([1.0, 2.0]))
