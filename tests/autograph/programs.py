"""Programs with Python's control flow. Each takes `tf`, and `note`, which counts a Python side effect.

They follow the subjects of TensorFlow's AutoGraph reference, of its guide to `tf.function`, and of public bug
reports. To record TensorFlow's answers, run `python -m tests.autograph.programs` where it is installed.
"""

import collections
import contextlib
import functools
import io
import json
import pathlib
import tempfile

import numpy as np

from tests.tf.answers import plain

RECORD = pathlib.Path(__file__).with_name("answers.json")
PROGRAMS = {}
Point = collections.namedtuple("Point", "x y")
level = 0


def program(function):
    PROGRAMS[function.__name__] = function
    return function


def on(*values):
    """A program that is one `tf.function` of a tensor, called with each of these values."""

    def decorate(function):
        def run(tf, note):
            compiled = tf.function(functools.partial(function, tf, note))
            return [compiled(tf.constant(value)) for value in values]

        PROGRAMS[function.__name__] = run

    return decorate


def outcome(tf, name):
    notes = collections.Counter()
    try:
        result = PROGRAMS[name](tf, lambda label="": notes.update([label]))
    except Exception as error:
        kinds = NotImplementedError, tf.errors.OperatorNotAllowedInGraphError, NameError, tf.errors.OutOfRangeError
        kinds += ValueError, TypeError, KeyError, tf.errors.InvalidArgumentError
        labels = "NotImplemented NotAllowed Name OutOfRange Value Type Key InvalidArgument".split()
        if not (found := [label for label, kind in zip(labels, kinds, strict=True) if isinstance(error, kind)]):
            raise
        return {"raises": found, "error": error}
    return {"result": plain(result), "notes": dict(notes)}


# Branches


@on(2, -3)
def both_branches_are_traced_once(tf, note, x):
    note("before")
    if x > 0:
        note("main")
        y = x * x
    else:
        note("else")
        y = 0
    note("after")
    return y


@on(1)
def a_constant_tensor_traces_both_branches_and_a_python_value_one(tf, note, x):
    if tf.constant(True):
        note("main")
        y = 1
    else:
        note("else")
        y = 2
    if np.float32(2) > 1:
        note("python main")
    else:
        note("python else")
    return y, tf.is_tensor(y)


@on(3, 5, 15, 7)
def an_elif_chain_chooses_strings(tf, note, x):
    if x % 15 == 0:
        word = "both"
    elif x % 3 == 0:
        word = "three"
    elif x % 5 == 0:
        word = "five"
    else:
        note()
        word = tf.strings.as_string(x)
    return word


@on(2.0, -2.0)
def python_numbers_become_tensors(tf, note, x):
    count = 0
    if x > 0:
        count = 1
    part = 0.5 if x > 0 else 1.5
    return count, count.dtype.name, part, part.dtype.name


@on(1.0, -1.0)
def attributes_items_and_nests_are_chosen(tf, note, x):
    box, row, items = type("Box", (), {"size": x})(), {"x": x, "y": 5}, [x, x]
    point = Point(x, {"z": 1})
    if x < 0:
        box.size = -box.size
        row["x"] = row["x"] * 10
        items[1] -= 1
        point = Point(x * 3, {"z": 2})
    return box.size, row, items, point.x, point.y


@on(1, -1)
def branches_may_differ_in_shape(tf, note, x):
    y = tf.ones([2, 3]) if x > 0 else tf.zeros([4, 3])
    return y, str(y.shape)


@on(1, -1)
def a_variable_of_one_branch_that_nothing_reads(tf, note, x):
    if x > 0:
        doubled = x * 2
        x = doubled
    return x


@on(1)
def a_variable_of_one_branch(tf, note, x):
    if x > 0:
        y = x
    return y


@on(1)
def a_variable_of_one_constant_branch(tf, note, x):
    if tf.constant(True):
        y = x
    return y


@on(1)
def a_deleted_variable_of_one_branch(tf, note, x):
    y = x
    del y
    if x > 0:
        y = x
    return y


@on(1)
def a_variable_of_a_python_branch_that_is_not_taken(tf, note, x):
    if x is None:
        y = x
    return y


@on(1)
def none_in_one_branch(tf, note, x):
    y = None
    if x > 0:
        y = x
    return y


@on(1)
def a_dtype_for_each_branch(tf, note, x):
    y = tf.constant(1.0)
    if x > 0:
        y = x
    return y


@on(1)
def a_structure_for_each_branch(tf, note, x):
    y = [x]
    if x > 0:
        y = [x, x]
    return y


@on(1)
def a_return_in_one_branch(tf, note, x):
    if x > 0:
        return x


@on(1)
def an_integer_as_a_condition(tf, note, x):
    if x:
        x += 1
    return x


@on([1, 2])
def a_vector_as_a_condition(tf, note, x):
    if x > 0:
        x += 1
    return x


@on(-5, 0, 5, 50)
def early_returns(tf, note, x):
    if x < 0:
        return -1, x
    note("second")
    if x > 0:
        if x > 10:
            return 2, x // 10
        note("last")
        return 1, x + 1
    return 0, x


@on(1)
def an_exception_is_raised_by_the_trace(tf, note, x):
    if x < 0:
        raise KeyError("negative")
    return x


@on(1, -1)
def an_exception_of_the_trace_can_be_caught(tf, note, x):
    try:
        if x < 0:
            raise KeyError("negative")
    except KeyError:
        note()
        x += 10
    return x


@on(0, 2, 7)
def logical_operators_are_lazy(tf, note, x):
    def noted(value):
        note()
        return value

    return x != 0 and noted(14 // x > 2), x == 0 or noted(14 // x > 2), not x > 1, 1 < x < 5, x is None and noted(x)


@on(2, 5)
def an_index_that_a_branch_guards(tf, note, x):
    return tf.gather([4, 5, 6], x) if x < 3 else -1


# Loops


@on(20.0, 0.5)
def a_while_loop_runs_its_test_twice_and_its_body_once(tf, note, x):
    def is_large(value):
        note("test")
        return value > 1

    steps = 0
    while is_large(x):
        note("body")
        x /= 2
        steps += 1
    return x, steps, steps.dtype.name


@on([0.9, 0.8, 0.1])
def a_loop_until_a_sum_is_small(tf, note, x):
    while tf.reduce_sum(x) > 1:
        x = tf.tanh(x)
    return x


@on(1)
def python_loops_are_unrolled(tf, note, x):
    for item in [x, x + 1, x + 2]:
        note("list")
        x += item
    turn = 0
    while turn < 2:
        note("while")
        turn += 1
    for item in tf.stack([x, x]):
        note("tensor")
        x += item
    return x, tf.is_tensor(turn)


@on([[1, 2], [3, 4], [5, 6]])
def rows_of_a_tensor(tf, note, x):
    total = tf.zeros([2], tf.int32)
    for row in x:
        note()
        total = total * 2 + row
    return total


@on(0, 3, 10)
def ranges(tf, note, x):
    total, fraction = 0, 0.0
    for i in tf.range(x):
        total += i * i
    for i in range(x, 0, -3):
        total += 100 * i
    for i in tf.range(2, 400, 7):
        note()
        total += i
    for step in tf.range(0.0, tf.cast(x, tf.float32), 0.75):
        fraction += step
    return total, fraction


@on(3, 9)
def break_and_continue(tf, note, x):
    total = 0
    for i in tf.range(10**8):
        if i % 2 == 0:
            continue
        if i > x:
            break
        note()
        total += i
    while tf.constant(True):
        x -= 2
        if x < 0:
            break
    return total, x


@on(4)
def a_break_leaves_only_its_own_loop(tf, note, x):
    total = 0
    for i in tf.range(x):
        for j in tf.range(x):
            if j > i:
                break
            total += 1
    return total


@on(3, 0)
def the_variable_of_a_range_outlives_its_loop(tf, note, x):
    for i in tf.range(x):  # noqa: B007
        note()
    return i


@on(3)
def a_variable_that_a_loop_defines(tf, note, x):
    for i in tf.range(x):
        note()
        last = i * 2
    return last


@on(0)
def a_variable_that_a_loop_of_no_turns_defines(tf, note, x):
    while x > 0:
        last, x = x, x - 1
    return last


@on(3)
def none_before_a_loop(tf, note, x):
    last = None
    while x > 0:
        note()
        last, x = tf.fill([2], x), x - 1
    return last


@on(3)
def a_dtype_that_a_loop_changes(tf, note, x):
    y = 0
    while x > 0:
        y, x = tf.constant(0.5), x - 1
    return y


@on(3)
def a_shape_that_a_loop_changes(tf, note, x):
    y = tf.zeros([1])
    for _ in tf.range(x):
        y = tf.concat([y, y], 0)
    return y


@on(3)
def a_structure_that_a_loop_changes(tf, note, x):
    y = (x,)
    for i in tf.range(x):
        y = (*y, i)
    return y


@program
def loop_options(tf, note):
    @tf.function
    def squares(x):
        y = tf.zeros([0], tf.int32)
        for i in tf.range(x):
            tf.autograph.experimental.set_loop_options(shape_invariants=[(y, tf.TensorShape([None]))])
            y = tf.concat([y, [i * i]], 0)
        while x > 0:
            tf.autograph.experimental.set_loop_options(maximum_iterations=5, parallel_iterations=1)
            x -= 1
        return x, y, str(y.shape)

    return [squares(tf.constant(count)) for count in (3, 0, 7)]


@on(3)
def a_condition_that_becomes_a_tensor(tf, note, x):
    turn = 0
    while turn < 10:
        turn = tf.constant(1)
    return turn


@on(3)
def a_tensor_breaks_a_python_while(tf, note, x):
    while True:
        if x == 0:
            break
        x -= 1
    return x


@on(3)
def a_tensor_breaks_a_python_for(tf, note, x):
    for i in range(5):
        if x == i:
            break
    return x


@on(1, 3)
def a_tensor_continues_a_python_for(tf, note, x):
    total = 0
    for i in range(4):
        if x == i:
            continue
        note()
        total += i
    return total


@on(3)
def a_list_that_a_loop_fills(tf, note, x):
    items = []
    for i in tf.range(x):
        items.append(i + 1)
    return tf.stack(items)


@on(3, 5)
def an_array_that_a_loop_fills(tf, note, x):
    items = tf.TensorArray(tf.int32, 0, dynamic_size=True)
    for i in tf.range(x):
        if i != 1:
            items = items.write(items.size(), i * i)
    return items.stack(), len(items)


@on(3, 4)
def an_array_of_uneven_rows(tf, note, x):
    rows = tf.TensorArray(tf.int32, x, infer_shape=False)
    for i in tf.range(x):
        rows = rows.write(i, tf.range(i + 1))
    return rows.concat()


@on(np.arange(24, dtype="float32").reshape(2, 3, 4))
def a_recurrence_and_its_gradient(tf, note, x):
    with tf.GradientTape() as tape:
        tape.watch(x)
        steps = tf.transpose(x, [1, 0, 2]) / 20
        states, state = tf.TensorArray(tf.float32, steps.shape[0]), tf.zeros([2, 4])
        for i in tf.range(steps.shape[0]):
            state = tf.tanh(state + steps[i])
            states = states.write(i, state)
        y = tf.transpose(states.stack(), [1, 0, 2])
    return y, tape.gradient(y, x)


@on(3)
def collections_of_a_fixed_structure(tf, note, x):
    box, items, table, whole = type("Box", (), {"count": 0})(), [x], {"left": x}, {"a": 1, "b": 2}
    while table["left"] > 0:
        table["left"] -= 1
        items[0] += 2
        box.count += 1
        whole = {key: value + box.count for key, value in whole.items()}
    return box.count, items, table, whole


@on(3)
def a_key_that_is_not_constant(tf, note, x):
    table = {"a": x}
    for i in tf.range(x):
        for key in table:
            table[key] += i
    return table


@on(3)
def a_change_that_a_method_hides(tf, note, x):
    class Counter:
        count = x

        def advance(self):
            self.count += 1

    counter = Counter()
    for _ in tf.range(x):
        counter.advance()
    return counter.count


@on(3)
def globals_and_nonlocals_are_carried(tf, note, x):
    total = 0

    def add():
        global level
        nonlocal total
        level = 0
        for i in tf.range(x):
            total += i
            level += 2

    add()
    return total, level


# Functions and closures


@on(2, -2)
def conversion_reaches_what_is_called(tf, note, x):
    return magnitude(x), Clipper(1)(x), Doubler(1).doubled(x), functools.partial(magnitude, x)(), Clipper.sign(x)


def magnitude(x):
    return x if x > 0 else -x


class Clipper:
    def __init__(self, limit):
        self.limit = limit

    def __call__(self, x):
        if x > self.limit:
            return self.limit
        return x

    @staticmethod
    def sign(x):
        return 1 if x > 0 else -1


class Doubler(Clipper):
    def doubled(self, x):
        if x != 0:
            x = super().__call__(x) * 2
        return x


@on(1, -1)
def a_function_sees_what_a_branch_assigns_and_a_lambda_does_not(tf, note, x):
    a = b = 0

    def read():
        return a

    peek = lambda: b  # noqa: E731
    if x > 0:
        a = b = 1
    return read(), peek()


@on(0, 1, 2)
def each_turn_has_its_own_variable_for_a_lambda(tf, note, x):
    branches = []
    for value in (10, 20, 30):
        branches.append(lambda: tf.constant(value))  # noqa: B023
    return tf.switch_case(x, branches)


@on(7)
def branches_in_the_functions_of_ops(tf, note, x):
    def body(i, total):
        if i % 2 == 0:
            total += i
        return i + 1, total

    folded = tf.vectorized_map(lambda v: v * 10 if v > 1 else -v, tf.range(4))
    return (
        tf.while_loop(lambda i, _: i < x, body, (0, 0)),
        folded,
        tf.map_fn(lambda v: magnitude(v - 2), tf.range(4)),
    )


@on(1)
def every_branch_of_cond_and_case_is_traced(tf, note, x):
    def branch(label, value):
        return lambda: (note(label), tf.constant(value))[1]

    return (
        tf.cond(tf.constant(True), branch("true", 1), branch("false", 2)),
        tf.case([(x > 5, branch("first", 3)), (x > 0, branch("second", 4))], branch("default", 5)),
        tf.switch_case(x, [branch("zero", 6), branch("one", 7), branch("two", 8)]),
        tf.switch_case(tf.constant(0), [branch("nought", 6), branch("unit", 7)]),
    )


@program
def recursion_on_python_values(tf, note):
    @tf.function
    def power(x, n):
        note()
        return x * power(x, n - 1) if n else tf.ones_like(x)

    return power(tf.constant(2), 4)


@on(5.5, -2.5)
def builtins(tf, note, x):
    whole, rows = int(x), tf.zeros([tf.cast(abs(x), tf.int32), 2])
    return (
        whole,
        whole / 2,
        float(whole),
        abs(x),
        len(rows),
        len(tf.zeros([3, 2])),
        int(tf.constant("12")),
        int("7"),
    )


@program
def without_autograph(tf, note):
    return tf.function(magnitude, autograph=False)(tf.constant(1))


@program
def do_not_convert_holds_for_what_is_called(tf, note):
    return tf.function(tf.autograph.experimental.do_not_convert(lambda x: magnitude(x)))(tf.constant(1))


@program
def a_function_inside_one_that_is_not_converted(tf, note):
    inner = tf.function(magnitude)
    return tf.function(lambda x: inner(x), autograph=False)(tf.constant(-4))


@program
def to_graph_and_to_code(tf, note):
    converted = tf.autograph.to_graph(magnitude)
    source = tf.autograph.to_code(tf.function(magnitude).python_function)
    return converted(-3), tf.function(converted, autograph=False)(tf.constant(-2)), "def " in source


# Tracing and side effects


@program
def a_trace_for_each_kind_of_arguments(tf, note):
    @tf.function
    def double(a):
        note()
        return a + a

    return [double(tf.constant(value)) for value in (1, 2, 1.5, "a", "b", [1, 2])], double(1), double(2), double(1)


@program
def a_count_as_a_tensor_needs_one_trace(tf, note):
    @tf.function
    def train(steps):
        note("tensor" if tf.is_tensor(steps) else "python")
        total = 0
        for _ in tf.range(steps):
            total += 1
        return total

    return [train(steps) for steps in (10, 20, tf.constant(10), tf.constant(20))]


@program
def a_signature_serves_every_length(tf, note):
    @tf.function(input_signature=[tf.TensorSpec([None], tf.float32)])
    def mean_or_zero(x):
        note()
        if tf.size(x) > 0 and tf.reduce_max(x) > 0:
            return tf.reduce_mean(x)
        return 0.0

    return [mean_or_zero(values) for values in ([1, 2], [-1], [], [3, 4, 5])]


@program
def many_shapes_with_a_branch_on_a_size(tf, note):
    @tf.function
    def folded(x):
        note()
        total = 0.0
        if tf.shape(x)[1] > 3:
            note("long")
            x = x[:, :3]
        for i in tf.range(tf.shape(x)[1]):
            note("turn")
            total += tf.reduce_sum(x[:, i])
        return total

    return [folded(tf.ones([2, size])) for size in (2, 5, 3, 7, 4, 5)]


@program
def a_python_counter_is_frozen_by_the_trace(tf, note):
    box = {"calls": 0}

    @tf.function
    def shift(x):
        box["calls"] += 1
        if x > 0:
            x += box["calls"]
        return x, tf.executing_eagerly(), tf.inside_function()

    return [shift(tf.constant(10)) for _ in range(3)]


@program
def a_python_guard_does_not_guard_an_assignment(tf, note):
    class Model(tf.Module):
        def __init__(self, lifts):
            self.total, self.calls, self.lifts = tf.Variable(0), 0, lifts

        @tf.function
        def __call__(self):
            if self.calls == 0:
                self.calls += 1
                if self.lifts:
                    with tf.init_scope():
                        self.total.assign_add(1)
                else:
                    self.total.assign_add(1)
            return self.total + 0

    return [[model() for _ in range(3)] for model in (Model(False), Model(True))]


@program
def a_python_iterator_advances_once_and_a_datasets_each_time(tf, note):
    step = tf.function(lambda items: next(items))
    python, native = iter([1, 2, 3]), iter(tf.data.Dataset.from_tensor_slices([1, 2, 3]))
    return [step(python) for _ in range(3)], [step(native) for _ in range(3)]


@program
def outer_names_are_read_by_the_trace_and_variables_by_each_call(tf, note):
    number, variable = 1, tf.Variable(1)
    add = tf.function(lambda: 10 * number + variable)
    first = add()
    number = 5
    variable.assign(5)
    return first, add()


@program
def a_tensor_that_leaks_from_a_function(tf, note):
    kept = []
    tf.function(lambda x: kept.append(x + 1))(tf.constant(1))
    return tf.function(lambda x: x + kept[0])(tf.constant(2))


@program
def a_python_function_runs_at_every_call(tf, note):
    @tf.function
    def step(x):
        note("trace")
        if x > 0:
            x = tf.py_function(lambda v: (note("call"), v * 2 if v > 1 else v)[1], [x], tf.int32)
        return x

    return [step(tf.constant(value)) for value in (1, -1, 2)]


@program
def a_variable_that_the_first_call_makes(tf, note):
    class Total(tf.Module):
        value = None

        @tf.function
        def __call__(self, x):
            note()
            if self.value is None:
                self.value = tf.Variable(tf.ones_like(x))
            if tf.reduce_sum(x) > 0:
                self.value.assign_add(x)
            return self.value + 0

    total = Total()
    return [total(tf.constant([value, value])) for value in (1.0, -1.0, 2.0)]


@on(1.0)
def a_variable_that_every_call_makes(tf, note, x):
    return tf.Variable(1.0) + x


@on(-4.0, -40.0)
def an_assertion_in_a_branch(tf, note, x):
    if x < 0:
        tf.debugging.assert_greater(x, -10.0)
    return x


@program
def concrete_and_saved_functions(tf, note):
    class Running(tf.Module):
        @tf.function(input_signature=[tf.TensorSpec([None], tf.float32)])
        def __call__(self, x):
            state = 0.0
            for i in tf.range(tf.shape(x)[0]):
                state = state * 0.5 + x[i]
            return state if state > 0 else -state

    concrete = tf.function(magnitude).get_concrete_function(tf.TensorSpec([], tf.float32))
    with tempfile.TemporaryDirectory() as folder:
        tf.saved_model.save(Running(), folder)
        loaded = tf.saved_model.load(folder)
    return concrete(tf.constant(2.0)), concrete(tf.constant(-3.0)), loaded(tf.ones([1])), loaded(-tf.ones([4]))


@program
def an_optimizer_in_a_branch_of_a_loop(tf, note):
    weight, mean = tf.Variable(1.0), tf.keras.metrics.Mean()
    optimizer = tf.keras.optimizers.SGD(0.1, momentum=0.5)
    optimizer.build([weight])

    @tf.function
    def train(steps):
        for step in tf.range(steps):
            note()
            with tf.GradientTape() as tape:
                loss = weight * weight
            mean.update_state(loss)
            gradients = tape.gradient(loss, [weight])
            if step % 2 == 1:
                optimizer.apply_gradients([(gradients[0], weight)])

    train(tf.constant(4))
    return weight, mean.result(), int(optimizer.iterations.numpy())


@program
def the_rules_that_choose_a_trace(tf, note):
    def counted(label, *calls):
        function = tf.function(lambda x: note(label))
        for argument in calls:
            function(argument)

    counted("lists", [1, 2], [2, 1], [1, 2], (1, 2))
    counted("dicts", {1: 2, 3: 4}, {3: 4, 1: 2}, {1: 2, 3: 5})
    counted("arrays", np.ones(2), np.zeros(2), np.ones(3))
    counted("equal objects", kept := Fruit("apple"), Fruit("apple"), Fruit("mango"), kept)


@program
def spellings_of_one_call_share_a_trace(tf, note):
    @tf.function
    def affine(x, y, scale=2):
        note(str(scale))
        return x * scale - y

    a, b = tf.constant(1), tf.constant(5)
    return affine(a, b), affine(b, y=a), affine(y=b, x=a), affine(b, a, 2), affine(a, b, scale=3)


@program
def the_most_specific_concrete_function_serves_a_call(tf, note):
    @tf.function
    def shape_of(b, a):
        note()
        return str(b.shape), b - a

    for shape in [1, None], [None, None], None:
        shape_of.get_concrete_function(a=tf.TensorSpec([]), b=tf.TensorSpec(shape))
    return [shape_of(tf.ones(shape), tf.constant(3.0)) for shape in ([1, 2], [2, 2], [3])]


class Fruit:
    def __init__(self, name):
        self.name = name

    def __eq__(self, other):
        return isinstance(other, Fruit) and self.name == other.name

    def __hash__(self):
        return hash(self.name)


@program
def a_relaxed_function_stops_tracing(tf, note):
    function = tf.function(lambda x: (note(), x + 1)[1], reduce_retracing=True)
    return [function(tf.ones([size])) for size in (3, 5, 7, 9)]


@program
def an_argument_that_does_not_fit_the_signature(tf, note):
    return tf.function(magnitude, [tf.TensorSpec([], tf.int32)])(tf.constant([[1]]))


@program
def a_changed_object_keeps_its_trace(tf, note):
    class Line:
        bias, weight = 0.0, 2.0

    @tf.function
    def evaluate(line, x):
        note()
        return line.weight * x + line.bias

    line, x = Line(), tf.constant(10.0)
    first = evaluate(line, x)
    line.bias += 5
    return first, evaluate(line, x), tf.function(evaluate.python_function)(line, x)


@program
def a_concrete_function_and_a_call_share_a_trace(tf, note):
    @tf.function
    def double(a):
        note(a.dtype.name)
        return a + a

    double(tf.constant("a"))
    strings = double.get_concrete_function(tf.constant("b"))
    numbers = double.get_concrete_function(tf.TensorSpec([], tf.int32))
    return strings(tf.constant("c")), strings(a=tf.constant("d")), numbers(tf.constant(2)), double(tf.constant(3))


@program
def a_call_uses_a_more_general_trace(tf, note):
    function = tf.function(lambda x: (note(), x * 2)[1])
    function.get_concrete_function(tf.TensorSpec([None], tf.float32))
    return function(tf.ones([2])), function(tf.ones([3]))


@program
def a_concrete_function_fixes_python_arguments(tf, note):
    square = tf.function(lambda a, b: a**b).get_concrete_function(a=tf.TensorSpec(None, tf.float32), b=2)
    note(str(square(tf.constant(10.0)).numpy()))
    return square(tf.constant(10.0), b=3)


@program
def python_data_is_unrolled_and_a_dataset_is_not(tf, note):
    @tf.function
    def loss_of(pairs):
        loss = tf.constant(0)
        for x, y in pairs:
            note(type(pairs).__name__ if isinstance(pairs, list) else "dataset")
            loss += tf.abs(y - x)
        return loss

    def generated(count):
        return tf.data.Dataset.from_generator(lambda: [(1, 3)] * count, (tf.int32, tf.int32), ((), ()))

    return loss_of([(1, 3)] * 3), loss_of(generated(3)), loss_of(generated(10))


@program
def functions_can_run_eagerly_for_a_debugger(tf, note):
    function = tf.function(lambda x: (note(), magnitude(x))[1])
    tf.config.run_functions_eagerly(True)
    try:
        return [function(tf.constant(value)) for value in (1, -2)]
    finally:
        tf.config.run_functions_eagerly(False)


@program
def prints_of_python_and_of_the_graph(tf, note):
    @tf.function
    def count(n):
        for i in tf.range(1, n + 1):
            print("loop")
            if i % 2 == 0:
                print("even")
                tf.print("fizz", output_stream=f"file://{folder}/log")
            else:
                print("odd")
                tf.print(i, output_stream=f"file://{folder}/log")

    with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(io.StringIO()) as printed:
        count(tf.constant(3))
        count(tf.constant(2))
        return printed.getvalue(), pathlib.Path(folder, "log").read_text()


@program
def a_branching_layer_is_trained_and_exported(tf, note):
    class Halve(tf.keras.layers.Layer):
        @tf.function
        def call(self, x):
            return x / 4 if tf.reduce_sum(x) > 1 else x

        def compute_output_shape(self, shape):
            return shape

    x = np.cos(np.arange(8, dtype="float32")).reshape(4, 2) * 2
    model = tf.keras.Sequential(
        [tf.keras.Input((2,)), tf.keras.layers.Dense(2, kernel_initializer="ones"), Halve()]
    )
    model.compile(tf.keras.optimizers.SGD(0.1), "mse")
    model.fit(x, -x, batch_size=1, shuffle=False, verbose=0)
    with tempfile.TemporaryDirectory() as folder:
        model.export(folder, verbose=False)
        served = tf.saved_model.load(folder)
        return model.predict(x, verbose=0), served.serve(x[:1]), served.serve(x[1:2])


# Datasets


@on(2, 100)
def loops_over_datasets_and_iterators(tf, note, x):
    numbers, total = tf.data.Dataset.range(6, output_type=tf.int32), 0
    for item in numbers:
        note("dataset")
        total += item
    for item in numbers:
        if item > x:
            break
        total += 10 * item
    for item in iter(numbers):
        note("iterator")
        total += 100 * item
    for position, (a, b) in enumerate(zip(numbers, numbers.skip(2))):  # noqa: B905
        total += tf.cast(position, tf.int32) * a * b * 1000
    return total


@on(3)
def builtins_of_datasets(tf, note, x):
    numbers, total = tf.data.Dataset.range(5, output_type=tf.int32), 0
    for item in map(lambda v: v * v, filter(lambda v: v % 2 == 0, numbers)):  # noqa: C417
        total += item
    return total, len(numbers), any(numbers.map(lambda v: v > 3)), all(numbers.map(lambda v: v > 3))


@program
def a_branching_map_is_traced_when_it_is_built(tf, note):
    def flip(row):
        note()
        if row["image"][0, 0] > 0:
            row["image"] = row["image"][::-1] * gain
        return row

    images = tf.data.Dataset.from_tensor_slices({"image": tf.reshape(tf.range(12), [3, 2, 2])}).cache()
    for gain in (2, 10):  # noqa: B007
        images = images.map(flip)
    return list(images), list(images), str(images.batch(2).element_spec["image"].shape)


@program
def filters_keep_the_values_of_their_time(tf, note):
    folds = [tf.data.Dataset.range(6).filter(lambda x: x >= low and x < low + 2) for low in (0, 2, 4)]  # noqa: B023
    return [list(fold) for fold in folds]


@program
def functions_that_make_datasets_are_traced_once(tf, note):
    settings = {"size": 2}

    def batched(window):
        note("flat_map")
        return window.batch(settings["size"])

    def repeated(x):
        note("interleave")
        count = settings["size"] if x > 0 else 1
        return tf.data.Dataset.from_tensors(x).repeat(tf.cast(count, tf.int64)).map(lambda v: v + x)

    windows = tf.data.Dataset.range(4).window(2).flat_map(batched)
    mixed = tf.data.Dataset.range(3).interleave(repeated, cycle_length=2)
    settings["size"] = 1
    return list(windows), list(mixed), list(mixed)


@program
def other_functions_of_datasets_branch_too(tf, note):
    def step(total, x):
        note("scan")
        if x % 2 == 0:
            total += x
        return total, total

    def size_of(key):
        note("size")
        return key + 2

    numbers, zero = tf.data.Dataset.range(6), tf.constant(0, tf.int64)
    groups = numbers.group_by_window(lambda x: x % 2, lambda key, group: group.batch(9), window_size_func=size_of)
    return (
        list(numbers.scan(zero, step)),
        list(numbers.take_while(lambda x: x < 2 or x < 3)),
        numbers.reduce(zero, lambda total, x: total + x),
        list(groups),
    )


@program
def a_dataset_that_is_made_from_an_argument(tf, note):
    @tf.function
    def total(x):
        def scaled(v):
            note()
            return v * x[0] + tf.reduce_sum(x)

        return tf.data.Dataset.from_tensor_slices(x).map(scaled).reduce(0.0, lambda a, b: a + b)

    return [total(tf.range(1.0, size + 1) + 2) for size in (2, 2, 3, 4, 5, 6, 7)]


@program
def files_that_an_interleave_opens(tf, note):
    def lines(path):
        note("open")
        return tf.data.TextLineDataset(path).skip(1).filter(lambda line: (note("filter"), line != "b")[1])

    with tempfile.TemporaryDirectory() as folder:
        for name, text in ("1.txt", "head\na\nb\n"), ("2.txt", "head\nc\nd\n"):
            pathlib.Path(folder, name).write_text(text)
        patterns = tf.data.Dataset.from_tensors(f"{folder}/*.txt")
        paths = patterns.flat_map(lambda pattern: tf.data.Dataset.list_files(pattern, shuffle=False))
        return list(paths.interleave(lines, cycle_length=2))


@program
def nested_datasets_in_and_out(tf, note):
    def summed(window):
        note("reduce")
        return window.reduce(tf.constant(0, tf.int64), lambda a, b: a + b)

    def pairs(x):
        note("outer")
        inner = tf.data.Dataset.range(x)
        return inner.flat_map(
            lambda y: (note("inner"), tf.data.Dataset.range(2).map(lambda z: 100 * x + 10 * y + z))[1]
        )

    windows = tf.data.Dataset.range(6).window(3)
    shifted = windows.map(lambda window: window.map(lambda x: x + 1)).flat_map(lambda window: window.batch(3))
    return list(windows.map(summed)), list(tf.data.Dataset.range(3).flat_map(pairs)), list(shifted)


if __name__ == "__main__":
    import tensorflow

    lines = []
    for name in PROGRAMS:
        answer = outcome(tensorflow, name)
        if error := answer.pop("error", None):
            print(f"{name}: {answer['raises']}: {str(error).strip().splitlines()[-1][:200]}")
        lines.append(f"{json.dumps(name)}: {json.dumps(answer, separators=(',', ':'))}")
    RECORD.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
