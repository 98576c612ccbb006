"""What happens in a branch or a loop body, and what does not."""

from tests.tf1.cases.kit import started, wave


def only_needed_assignments_happen_in_a_branch(tf):
    unused, awaited, returned = (tf.Variable(0) for _ in range(3))
    flag = tf.placeholder(tf.bool, [])

    def branch():
        tf.assign_add(unused, 1)
        with tf.control_dependencies([tf.assign_add(awaited, 1)]):
            constant = tf.constant(1)
        return constant + tf.assign_add(returned, 1) + unused

    result, session = tf.cond(flag, branch, lambda: tf.constant(0)), started(tf)
    return [session.run(result, {flag: x}) for x in (True, False, True)], session.run([unused, awaited, returned])


def each_result_of_a_branch_has_its_own_assignments(tf):
    weight, flag = tf.Variable(1.0), tf.placeholder(tf.bool, [])
    descent = tf.train.GradientDescentOptimizer(0.25)
    loss, step = tf.cond(flag, lambda: (weight**2, descent.minimize(weight**2)), lambda: (weight + 0, tf.no_op()))
    session = started(tf)
    return [(session.run(x, {flag: True}) is None, session.run(weight)) for x in (loss, tf.group(step), loss)]


def only_needed_effects_happen_in_a_loop(tf):
    unused, awaited, calls = tf.Variable(0), tf.Variable(0), []

    def body(i, array):
        tf.assign_add(unused, 1)
        tf.Assert(i < 0, [i])
        tf.py_func(lambda: calls.append(1), [], [])
        with tf.control_dependencies([tf.assign_add(awaited, 1)]):
            array = array.write(i, i)
        return i + 1, array

    _, array = tf.while_loop(lambda i, _: i < 3, body, [0, tf.TensorArray(tf.int32, 3)])
    mapped = tf.map_fn(lambda x: (tf.assign_add(unused, 1), x)[1], array.stack())
    session = started(tf)
    return session.run(mapped), session.run([unused, awaited]), calls


def an_inner_branch_waits_for_an_op_of_the_loop(tf):
    awaited, unused = tf.Variable(0), tf.Variable(0)

    def body(i):
        count = tf.assign_add(awaited, 1)
        tf.cond(i > 0, lambda: tf.assign_add(unused, 1), lambda: i)

        def branch():
            with tf.control_dependencies([count]):
                return i + 1

        return tf.cond(i >= 0, branch, lambda: i + 1)

    loop, session = tf.while_loop(lambda i: i < 3, body, [0], parallel_iterations=1), started(tf)
    return session.run(loop), session.run([awaited, unused])


def a_mapped_function_keeps_all_its_effects(tf):
    calls = []
    dataset = tf.data.Dataset.range(1).map(lambda x: (tf.py_func(lambda: calls.append(1), [], []), x)[1])
    return tf.Session().run(dataset.make_one_shot_iterator().get_next()), calls


def update_ops_of_a_branch_run_when_they_are_asked_for(tf):
    x, flag = tf.constant(wave(4, 2) + 3), tf.placeholder(tf.bool, [])
    y = tf.cond(flag, lambda: tf.layers.batch_normalization(x, momentum=0.5, training=True), lambda: x)
    with tf.control_dependencies(tf.get_collection(tf.GraphKeys.UPDATE_OPS)):
        updating = tf.identity(y)
    session, statistics = started(tf), tf.global_variables()[2:]
    return [(session.run(z, {flag: True}), session.run(statistics)) for z in (y, updating)]


def a_constant_condition_builds_both_branches(tf):
    def scaled(name):
        return lambda: tf.get_variable(name, initializer=2.0) * 3

    y = tf.cond(tf.constant(False), scaled("a"), scaled("b"))
    z = tf.case([(tf.constant(True), scaled("c"))], scaled("d"))
    weights = sorted(tf.trainable_variables(), key=lambda x: x.name)
    return [x.name for x in weights], started(tf).run([y, z, tf.gradients(y + z, weights)])


def a_branch_that_is_never_taken_may_be_invalid(tf):
    zero = tf.constant(0)
    sizes = tf.cond(zero > 0, lambda: tf.stack([10 // zero]), lambda: tf.constant([2]))
    return tf.Session().run([tf.zeros(sizes), tf.cond(zero > 0, lambda: tf.gather([1], zero - 1), lambda: zero)])


def the_first_case_that_holds_is_taken(tf):
    step = tf.placeholder(tf.int32, [])
    early, late = tf.less(step, 2, name="b"), tf.less(step, 4, name="a")
    pairs = [(early, lambda: tf.constant([1.0])), (late, lambda: tf.constant([0.1]))]
    rates = [tf.case(x, default=lambda: tf.constant([0.01])) for x in (pairs, dict(pairs))]
    fetches, session = [rates, tf.train.piecewise_constant(step, [2, 4], [1.0, 0.1, 0.01])], tf.Session()
    return [session.run(fetches, {step: n}) for n in (1, 2, 4, 5)], rates[0].shape.as_list()


def training_in_a_loop(tf):
    weight = tf.get_variable("w", initializer=1.0, use_resource=True)

    def body(i):
        with tf.control_dependencies([i]):
            step = tf.train.GradientDescentOptimizer(0.1).minimize(weight * weight)
        with tf.control_dependencies([step]):
            return i + 1

    loop, session = tf.while_loop(lambda i: i < 3, body, [0], parallel_iterations=1), started(tf)
    return session.run(loop), session.run(weight)
