"""Small programs that run on TensorFlow and on Levada. Each takes the module, and returns what is compared."""

import collections
import copy
import inspect
import pathlib
import tempfile

import numpy as np


def raised(function, *args, **kwargs):
    """Which of the built-in classes that programs catch a call raises."""
    try:
        function(*args, **kwargs)
    except (RuntimeError, ValueError, TypeError) as error:
        return next(kind.__name__ for kind in (RuntimeError, ValueError, TypeError) if isinstance(error, kind))
    return "nothing"


def tensors_print(tf):
    values = [tf.constant(2.5), tf.range(3), tf.eye(2), tf.constant("a"), tf.constant([True]), tf.constant(0.1)]
    return [str(x) for x in values], [repr(x) for x in values], f"{values[0]:.2f} {values[0]} {values[1]}"


def variables_print(tf):
    with tf.name_scope("outer"), tf.name_scope("inner") as scope:
        named = tf.Variable([1, 2], name="w")
    return scope, named.name, repr(named), str(tf.Variable(1.5)), repr(tf.Variable(np.eye(2)))


def types_and_shapes_print(tf):
    shape, spec = tf.TensorShape([None, 3]), tf.TensorSpec([None, 3], tf.int64, "x")
    return repr(tf.float32), str(tf.int32), tf.uint8.max, str(shape), repr(shape), repr(spec), shape.as_list()


def print_formats(tf):
    values = [
        tf.constant([1 / 3, 1.0, 0.1, 1e-8, 1e10, np.nan]),
        tf.range(100),
        tf.reshape(tf.range(98), [7, 7, 2]),
        tf.constant(["a", "b"]),
        tf.constant("text"),
        tf.constant([True, False]),
        tf.constant(1 / 3, tf.float64),
        tf.zeros([0]),
        {"loss": tf.constant(1.5), "name": "x"},
        [tf.Variable(2), None],
    ]
    return printed(tf, lambda **stream: [tf.print("value:", x, **stream) for x in values]), printed(
        tf,
        lambda **stream: (
            tf.print(values[1][:8], 7, summarize=-1, sep="|", end="!", **stream),
            tf.print(values[4], **stream),
        ),
    )


def printed(tf, function):
    """TensorFlow prints from C++, so only a file catches it."""
    with tempfile.TemporaryDirectory() as folder:
        function(output_stream=f"file://{folder}/out")
        return pathlib.Path(folder, "out").read_text()


def variables_update(tf):
    v, seen = tf.Variable([[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]]), []
    before = v.read_value()
    for update in (
        lambda: v.assign_add(tf.ones((3, 2))),
        lambda: v.assign_sub(delta=[[1, 0]] * 3),
        lambda: v[0, 1].assign(42),
        lambda: v[:, 0].assign([7.0, 8.0, 9.0]),
        lambda: v.scatter_nd_update(indices=[[0, 0], [2, 1]], updates=[100.0, 200.0]),
        lambda: v.scatter_nd_sub([[1]], [[1.0, 1.0]]),
        lambda: v.scatter_update(tf.IndexedSlices(values=[[0.0, 1.0]], indices=[2])),
        lambda: v.scatter_add(tf.IndexedSlices(tf.ones((2, 2)), tf.constant([1, 1]))),
        lambda: v.assign(v * 2, read_value=True),
    ):
        seen.append(update().numpy())
    return before, seen, v[1] * 2, str(v[1]), v.sparse_read([1]), raised(v.assign, [1.0]), v.value()


def variables_have_attributes(tf):
    free = tf.Variable([1], shape=tf.TensorShape(None), trainable=False)
    free.assign([[1, 2]])
    kept = tf.Variable(initial_value=lambda: -tf.ones(2), constraint=tf.nn.relu, dtype=tf.float32)
    twin = copy.deepcopy(kept)
    kept.assign(kept.constraint(kept))
    kinds = isinstance(kept, tf.Variable), isinstance(kept, tf.Tensor), tf.is_tensor(kept), tf.is_tensor(1)
    return free + 0, free.trainable, kept + 0, twin + 0, kept.trainable, kept.device, kinds


def a_persistent_tape_answers_often(tf):
    x = tf.constant(5.0)
    with tf.GradientTape(persistent=True) as tape:
        tape.watch(x)
        square = x * x
        fourth = square * square
    return tape.gradient(fourth, x), tape.gradient(square, x), tape.gradient(fourth, square)


def a_plain_tape_answers_once(tf):
    v = tf.Variable(2.0)
    with tf.GradientTape() as tape:
        y = v * v
    return tape.gradient(y, v), raised(tape.gradient, y, v), len(tape.watched_variables())


def a_gradient_prints_as_a_tensor(tf):
    x = tf.ones((2, 2))
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = tf.reduce_sum(x + tf.reduce_sum(x)) ** 2
    return str(tape.gradient(y, x))


def no_path_gives_none(tf):
    v, whole, frozen, x = tf.Variable(1.0), tf.Variable(3), tf.Variable(1.0, trainable=False), tf.constant(1.0)
    with tf.GradientTape(persistent=True) as tape:
        y = tf.stop_gradient(v) * tf.cast(whole, tf.float32) * frozen * x + tf.round(v)
    sources = {"v": v, "others": (whole, frozen, x)}
    return tape.gradient(y, sources), tape.gradient(y, [v, x], unconnected_gradients=tf.UnconnectedGradients.ZERO)


def a_second_derivative_needs_the_first_on_the_tape(tf):
    v = tf.Variable(2.0)
    with tf.GradientTape(persistent=True) as outer:
        with tf.GradientTape(persistent=True) as inner:
            y = v**3
        recorded = inner.gradient(y, v)
    return outer.gradient(recorded, v), outer.gradient(inner.gradient(y, v), v)


def a_tape_can_be_steered(tf):
    v, w = tf.Variable(2.0), tf.Variable(3.0)
    with tf.GradientTape(persistent=True, watch_accessed_variables=False) as tape:
        tape.watch(v)
        forgotten = v * v
        tape.reset()
        tape.watch([v])
        with tape.stop_recording():
            hidden = v * v
        y = tf.stack([v * w, v * hidden])
    weighted = tape.gradient(y, v, output_gradients=tf.constant([1.0, 10.0]))
    return tape.gradient(forgotten, v), tape.gradient([y, y], [v, w]), weighted, raised(tape.watch, 1.0)


def a_tape_answers_inside_its_block_and_sees_old_values(tf):
    v = tf.Variable([3.0, 4.0])
    with tf.GradientTape() as tape:
        y = v[0] * v[0]
        v.assign([0.0, 0.0])
        return tape.gradient(y + v[1], v)


def repeated_rows_add_their_gradients(tf):
    v = tf.Variable(tf.ones((3, 2)))
    with tf.GradientTape() as tape:
        y = tf.gather(v, [2, 0, 2])
    rows = tape.gradient(y, v)
    return (
        isinstance(rows, tf.IndexedSlices),
        rows.indices,
        rows.values,
        rows.dense_shape,
        tf.convert_to_tensor(rows),
    )


def jacobians(tf):
    x, w, unused = tf.constant([[1.0, 2.0], [3.0, 4.0]]), tf.Variable(tf.ones((2, 3))), tf.Variable([1.0])
    with tf.GradientTape(persistent=True) as tape:
        tape.watch(x)
        y = tf.sin(x * x @ w)
    return tape.jacobian(y, [x, w, unused]), tape.jacobian(y, unused, "zero"), tape.batch_jacobian(y, x)


def a_hessian(tf):
    def hessian(x):
        with tf.GradientTape() as outer:
            outer.watch(x)
            with tf.GradientTape() as inner:
                inner.watch(x)
                y = tf.reduce_prod(x) + tf.reduce_sum(x**3)
            slope = inner.gradient(y, x)
        return outer.jacobian(slope, x)

    return [f(tf.constant([1.0, 2.0, 3.0])) for f in (hessian, tf.function(hessian))]


def slopes(tf, function, *values):
    """Eagerly, through a compiled function, and inside one."""
    sources = [value if isinstance(value, tf.Variable) else tf.constant(value) for value in values]

    def gradient(function):
        with tf.GradientTape() as tape:
            tape.watch(sources)
            y = function(*(x for x in sources if not isinstance(x, tf.Variable)))
        return y, tape.gradient(y, sources)

    return gradient(function), gradient(tf.function(function)), tf.function(lambda: gradient(function))()


def a_custom_gradient_replaces_one_that_overflows(tf):
    @tf.custom_gradient
    def softplus(x):
        return tf.math.log(1 + tf.exp(x)), lambda upstream: upstream * tf.sigmoid(x)

    return slopes(tf, softplus, 100.0)


def a_custom_gradient_with_variables(tf):
    w = tf.Variable([2.0, 3.0])

    @tf.custom_gradient
    def layer(x, y):
        def gradient(first, second, variables=None):
            return (first * 10, second * 20), [first * 30 for _ in variables]

        return (x * w, y * y), gradient

    @tf.custom_gradient
    def forgetful(x):
        return x * w, lambda upstream: upstream

    return slopes(tf, layer, [1.0, 1.0], 5.0, w), raised(forgetful, tf.ones(2))


def a_function_traces_once_for_each_kind_of_argument(tf):
    traced = []

    @tf.function
    def scaled(x, factor=2):
        traced.append(factor)
        return {"y": x * factor, "n": factor, "none": None}

    results = [scaled(tf.ones(2)), scaled(tf.zeros(2)), scaled(np.ones(2)), scaled(tf.ones(2), factor=3), scaled(4)]
    return results, traced, scaled.__name__, scaled.python_function(1)["y"]


def a_signature_fixes_one_graph(tf):
    traced = []

    @tf.function(input_signature=[tf.TensorSpec([None, 2]), tf.TensorSpec(None, tf.int32)])
    def f(x, n=1):
        traced.append((str(x.shape), str(n.shape), tf.executing_eagerly(), tf.inside_function()))
        return tf.reduce_sum(x, 0) * tf.cast(tf.size(n), tf.float32)

    results = f([[1, 2]], 5), f(tf.ones((3, 2)), n=[1, 2]), f(x=np.ones((2, 2)))
    return results, traced, raised(f, tf.ones((1, 3)), 1) != "nothing"


def each_instance_has_its_own_graphs(tf):
    class Counter(tf.Module):
        def __init__(self):
            super().__init__()
            self.count = None

        @tf.function
        def __call__(self, step):
            if self.count is None:
                self.count = tf.Variable(tf.zeros_like(step))
            return self.count.assign_add(step)

    class Doubling(Counter):
        @tf.function(input_signature=[tf.TensorSpec([], tf.int32)])
        def __call__(self, step):
            return super().__call__(step * 2)

    first, second, one = Counter(), Doubling(), tf.constant(1)
    return first(one), first(one), second(one), second(step=one), Counter()(one)


def a_function_may_not_make_a_variable_each_time(tf):
    return raised(tf.function(lambda: tf.Variable(1.0) + 1))


def concrete_functions(tf):
    power = tf.function(lambda x, n: x**n)
    cube = power.get_concrete_function(tf.TensorSpec([None]), n=3)
    return (
        cube(tf.constant([2.0])),
        cube(x=tf.ones(2), n=3),
        str(cube.structured_outputs.shape),
        raised(cube, tf.ones(2), n=2),
    )


def python_control_flow_on_tensors_works(tf):
    @tf.function
    def collatz(n):
        steps = tf.TensorArray(tf.int32, 0, dynamic_size=True)
        for i in tf.range(n):
            n = n // 2 if n % 2 == 0 else 3 * n + 1
            steps = steps.write(i, n)
        return steps.stack()

    return collatz(tf.constant(6)), collatz(tf.constant(3))


def functions_can_be_made_eager(tf):
    f = tf.function(lambda x: tf.executing_eagerly())
    tf.config.run_functions_eagerly(True)
    try:
        return f(1), tf.config.functions_run_eagerly()
    finally:
        tf.config.run_functions_eagerly(False)


def modules_find_what_they_own(tf):
    class MyMLPBlock(tf.Module):
        def __init__(self, inner=None, name=None):
            super().__init__(name=name)
            self.inner = [inner]
            with self.name_scope:
                self.w = tf.Variable(1.0, name="w")
                self.extra = {"step": tf.Variable(0, False, name="step"), "again": self.w}

        @tf.Module.with_name_scope
        def grow(self):
            self.b = tf.Variable(0.0, name="b")

    block = MyMLPBlock(MyMLPBlock(name="child"))
    block.grow()
    block.inner[0].parent = block
    groups = block.variables, block.trainable_variables, block.non_trainable_variables, block.submodules
    return block.name, [[x.name for x in group] for group in groups]


def nests(tf):
    Pair = collections.namedtuple("Pair", "left right")
    nested = {"b": Pair(1, [2, None]), "a": (3,)}
    return (
        tf.nest.flatten(nested),
        repr(tf.nest.pack_sequence_as(nested, "wxyz".split() * 4)),
        tf.nest.map_structure(lambda x, y: x + y, [1, (2,)], [3, (4,)]),
        raised(tf.nest.assert_same_structure, [1], (1,)),
        raised(tf.nest.map_structure, max, [1], [1, 2]),
        raised(tf.nest.pack_sequence_as, [1], [1, 2]),
    )


def ragged_tensors_concatenate(tf):
    first, second = tf.ragged.constant([[1, 2], [], [3]]), tf.ragged.constant([[4], [5, 6], []])
    return [tf.concat([first, second], axis).to_list() for axis in (0, 1, -1)]


def text_converts(tf):
    return tf.compat.as_text("é".encode()), list(tf.compat.as_bytes("é")), raised(tf.compat.as_bytes, 1)


def there_is_one_device(tf):
    with tf.device("/cpu:0"):
        placed = tf.ones(1).device
    listed = tf.config.list_physical_devices(), tf.config.experimental.list_logical_devices("CPU")
    return repr(listed), tf.config.experimental.list_physical_devices("GPU"), tf.test.gpu_device_name(), placed


def random_shapes_and_types(tf):
    generator, seed = tf.random.Generator.from_seed(1), [1, 2]
    draws = [
        tf.random.uniform([2], maxval=5, dtype=tf.int64),
        tf.random.uniform((), [0, 1.0], 2),
        tf.random.normal(shape=tf.constant([2, 1]), mean=[1.0, 2.0], stddev=2),
        tf.random.truncated_normal([1], dtype=tf.float64),
        tf.random.categorical([[0.0, 1.0]], num_samples=3),
        tf.random.gamma([4], [1.0, 2.0], [[1.0], [2.0], [3.0]]),
        tf.random.poisson([4], [1.0, 2.0]),
        tf.random.shuffle(["a", "b"]),
        tf.random.stateless_uniform([2], seed, None, None, tf.uint32),
        tf.random.stateless_normal([2], seed=seed),
        tf.random.stateless_truncated_normal([2], seed),
        tf.random.stateless_categorical([[0.0, 1.0]], 2, seed),
        tf.random.stateless_gamma([3, 2], seed, [1.0, 2.0]),
        tf.random.stateless_poisson([3], seed, 2.0),
        tf.random.stateless_binomial([3], seed, 5.0, 0.5),
        tf.random.split(seed, 3),
        tf.random.fold_in(seed, 3),
        generator.normal([2]),
        generator.uniform([2], 0, 3, tf.int32),
        generator.binomial([2], 5.0, 0.5),
        generator.make_seeds(3),
        generator.split(2)[1].truncated_normal([]),
        *tf.random.log_uniform_candidate_sampler(tf.constant([[1], [2]], tf.int64), 1, 3, True, 9),
    ]
    return [(x.dtype.name, x.shape.as_list()) for x in draws], raised(tf.random.uniform, [1], dtype=tf.int32)


def seeds_repeat(tf):
    def run(draw):
        tf.random.set_seed(5)
        return [float(draw()) for _ in range(2)]

    draws = [
        lambda: tf.random.normal([]),
        lambda: tf.random.uniform([], seed=1),
        lambda: tf.random.stateless_normal([], [1, 2]),
        lambda: tf.random.Generator.from_seed(3).normal([]),
    ]
    return [(run(draw) == run(draw), len(set(run(draw)))) for draw in draws]


def same_padding_puts_the_odd_row_last(tf):
    image = tf.reshape(tf.range(16.0), (1, 4, 4, 1))
    return tf.nn.conv2d(image, tf.ones((3, 3, 1, 1)), 2, "SAME"), tf.nn.avg_pool2d(image, 3, 2, "SAME")


def _always_zero(tf, optimizer):
    model = tf.keras.Sequential([tf.keras.Input((1,)), tf.keras.layers.Dense(1, kernel_initializer="zeros")])
    model.compile(optimizer, tf.losses.MeanAbsoluteError())
    return model


def validation_takes_the_tail_before_shuffling(tf):
    model, targets = _always_zero(tf, tf.optimizers.SGD(0.0)), np.array([2.0] * 6 + [9.0] * 2)
    return model.fit(np.zeros((8, 1)), targets, validation_split=0.25, batch_size=4, verbose=0).history


def a_short_last_batch_weighs_by_its_size(tf):
    return _always_zero(tf, "sgd").evaluate(np.zeros((4, 1)), np.array([0, 0, 0, 8.0]), batch_size=3, verbose=0)


def initializers(tf):
    kinds = tf.constant_initializer([1, 2]), tf.zeros_initializer(), tf.ones_initializer(), tf.initializers.Ones()
    narrow = tf.random_normal_initializer(mean=3.0, stddev=0.0), tf.random_uniform_initializer(2.0, 2.0)
    return [make(shape=(2,), dtype=tf.float32) for make in (*kinds, *narrow)]


HELPERS = {raised, printed, slopes, _always_zero}
PROGRAMS = {name: f for name, f in globals().items() if inspect.isfunction(f) and f not in HELPERS}
