"""Where conversion applies, what it does beyond TensorFlow's, and where its errors point."""

import importlib.util
import inspect
import traceback

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from levada import keras, mx, tf
from levada.runtime.function import EagerFallbackWarning

pytestmark = pytest.mark.filterwarnings("error::levada.runtime.function.EagerFallbackWarning")


def run(function, *values):
    return tf.function(function)(*map(tf.constant, values))


def line_of(function, text):
    lines, first = inspect.getsourcelines(function)
    return first + next(number for number, line in enumerate(lines) if text in line)


def module_from(path, source):
    path.write_text(source)
    spec = importlib.util.spec_from_file_location(path.stem, path)
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module


def test_a_traceback_and_a_node_have_the_users_lines():
    def fails(x):
        for _ in tf.range(3):
            if x[0] > 0:
                x = tf.matmul(x, x)
        return x

    with pytest.raises(
        ValueError, match=rf"test_conversion.py:{line_of(fails, 'matmul')}: x = tf.matmul"
    ) as caught:
        run(fails, [1.0, 2.0])
    frames = [frame for frame in traceback.extract_tb(caught.tb) if frame.name == "fails"]
    assert [frame.line for frame in frames] == ["for _ in tf.range(3):", "if x[0] > 0:", "x = tf.matmul(x, x)"]
    assert caught.value.__context__ is None


def test_an_error_of_a_run_names_its_line_in_a_loop():
    def walks(x, n):
        total = 0
        for i in tf.range(n):
            total += tf.gather(x, i)
        return total

    with pytest.raises(tf.errors.InvalidArgumentError, match=r"total \+= tf.gather"):
        run(walks, [1, 2], 3)


def test_errors_of_variables_give_both_lines():
    def partial(x):
        if x > 0:
            y = x + 1
        return y

    def changing(x):
        total = 0
        while x > 0:
            total, x = tf.sqrt(2.0), x - 1
        return total

    with pytest.raises(ValueError, match=r"(?s)'y' must also be initialized in the else.*y = x \+ 1.*if x > 0:"):
        run(partial, 1)
    with pytest.raises(TypeError, match=r"(?s)'total' has dtype int32 before.*total = 0.*tf.sqrt.*while x > 0:"):
        run(changing, 1)


def test_a_tensor_that_escapes_a_loop_names_the_line_that_made_it():
    def collects(n):
        items = []
        for i in tf.range(n):
            items.append(i * 2)
        return items

    with pytest.raises(ValueError, match=r"made at .*items.append\(i \* 2\)"):
        run(collects, 3)


def test_an_assert_is_checked_by_every_call():
    @tf.function
    def root(x):
        assert x >= 0, "no real root"
        return tf.sqrt(x)

    assert root(tf.constant(4.0)) == 2
    with pytest.raises(tf.errors.InvalidArgumentError, match="no real root"):
        root(tf.constant(-4.0))


def test_returns_and_else_clauses_of_loops():
    def search(xs, wanted):
        for position, x in enumerate(xs):
            if x == wanted:
                return position
        return -1

    def has_divisor(n):
        found = True
        for i in tf.range(2, n):
            if n % i == 0:
                break
        else:
            found = False
        return found

    compiled = tf.function(search, input_signature=[tf.TensorSpec([None], tf.int32), tf.TensorSpec([], tf.int32)])
    assert [compiled([4, 5, 6], x) for x in (6, 7)] == [2, -1]
    assert [run(has_divisor, n) for n in (7, 9)] == [False, True]


def test_a_bare_return_in_a_loop_cannot_stand_for_a_tensor():
    def search(xs):
        for x in xs:
            if x > 0:
                return
        return xs

    with pytest.raises(ValueError, match="must also have a return statement"):
        run(search, [1])


def test_a_test_may_assign_what_the_body_reads():
    def halved(x):
        while (half := x // 2) > 0:
            if half == 3:
                break
            x = half
        return x, half

    assert [list(run(halved, x)) for x in (28, 16)] == [[7, 3], [1, 0]]


def test_zip_and_enumerate_of_long_tensors_are_one_loop():
    calls = []

    def weighted(xs, ys):
        total = 0
        for i, (x, y) in enumerate(zip(xs, ys, strict=False), 1):
            calls.append(1)
            total += i * x * y
        return total

    assert run(weighted, range(100), range(90)) == sum((i + 1) * i * i for i in range(90)) and calls == [1]


def test_builtins_of_symbolic_tensors():
    def summary(xs):
        a, b = xs[0], xs[1]
        return max(a, b, 0), min(xs), any(x > 2 for x in (a, b)), all(xs > 0), sorted(xs, reverse=True)[1]

    assert list(run(summary, [-1, 3, 2])) == [3, -1, True, False, 2]


def test_a_variable_that_a_loop_defines_from_a_dataset():
    def last(dataset):
        for x in dataset:
            doubled = 2 * x
        return doubled

    assert tf.function(last)(tf.data.Dataset.range(4)) == 6
    with pytest.raises(tf.errors.InvalidArgumentError, match="at least once to initialize doubled"):
        tf.function(last)(tf.data.Dataset.range(0))


def test_sparse_and_ragged_tensors_pass_through_a_branch():
    def dense(x):
        sparse, rows = tf.sparse.from_dense(x), tf.RaggedTensor.from_row_lengths(x, [1, 2])
        if x[0] > 0:
            sparse, rows = sparse * 2, tf.RaggedTensor.from_row_lengths(x, [3])
        return tf.sparse.to_dense(sparse), rows.row_splits

    assert [y.numpy().tolist() for y in run(dense, [1, 0, 3])] == [[2, 0, 6], [0, 3]]
    assert [y.numpy().tolist() for y in run(dense, [0, 0, 3])] == [[0, 0, 3], [0, 1, 3]]


def test_a_branch_that_a_constant_rules_out_may_fail():
    assert run(lambda x: 12 // tf.size(x) if tf.size(x) > 0 else 0, np.zeros(0)) == 0


def test_pythons_own_features_keep_their_meaning():
    class Private:
        __limit = 2

        def clipped(self, x, *, step: int = 1):
            self.__seen: int = 0
            if (y := x + step) > self.__limit:
                self.__seen, y = 1, self.__limit
            if step:
                names = sorted(locals())

                class Local:
                    pass

            return y, self.__seen, names == ["self", "step", "x", "y"], Local.__qualname__.split(".")[-3]

    assert list(run(Private().clipped, 5)) == [2, 1, True, b"clipped"]


def test_lambdas_on_one_line_are_told_apart():
    first, second, outer = (
        (lambda x: x if x > 0 else 0),
        (lambda x: 0 if x > 0 else x),
        lambda: lambda x: x if x else False,
    )
    assert [run(first, 3), run(second, 3), run(lambda x: outer()(x > 0), 3)] == [3, 0, True]


def test_a_function_without_source_runs_eagerly():
    with pytest.warns(EagerFallbackWarning, match="needs the function's source"):
        assert run(eval("lambda x: x if x > 0 else -x"), -2) == 2
    with pytest.raises(ValueError, match="source cannot be found"):
        tf.autograph.to_code(eval("lambda x: x"))


def test_a_loop_that_needs_values_leaves_nothing_of_its_trace():
    class Counter:
        total = 0

        def count(self, n):
            for i in tf.range(n):
                self.total += i
                i.numpy()

    with pytest.warns(EagerFallbackWarning, match=r"i.numpy\(\)"):
        run((counter := Counter()).count, 4)
    assert counter.total == 6


def test_a_list_that_one_branch_extends_is_refused():
    def extended(x):
        items = [1]
        if x > 0:
            items += [2]
        return items

    with pytest.raises(TypeError, match="'items' must have the same nested structure"):
        run(extended, 0)


def test_a_file_that_was_edited_after_its_import_is_not_used(tmp_path):
    source = "def shifted(x):\n    return x + 1 if x > 0 else x\n"
    intact, edited = (module_from(tmp_path / name, source) for name in ("intact.py", "edited.py"))
    (tmp_path / "edited.py").write_text(source.replace("+", "-"))
    assert run(intact.shifted, 5) == 6
    with pytest.warns(EagerFallbackWarning):
        assert run(edited.shifted, 5) == 6


def test_to_graph_works_in_a_graph_of_tensorflow_1():
    def collatz(n):
        steps = 0
        while n > 1:
            n, steps = n // 2 if tf.equal(n % 2, 0) else 3 * n + 1, steps + 1
        return steps

    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        n = tf.compat.v1.placeholder(tf.int32, [])
        assert session.run(tf.autograph.to_graph(collatz)(n), {n: 6}) == 8


def test_a_keyword_beside_a_signature_has_a_trace_of_its_own():
    scaled = tf.function(lambda x, scale=2: x * scale, [tf.TensorSpec([], tf.int32)])
    assert [scaled.get_concrete_function()(1), scaled(1), scaled(1, scale=3), scaled(1)] == [2, 2, 3, 2]


def test_options_that_would_change_lists_are_refused():
    with pytest.raises(NotImplementedError, match="LISTS"):
        tf.function(abs, experimental_autograph_options=tf.autograph.experimental.Feature.LISTS)


def test_a_layer_and_an_optimizer_may_make_their_variables_in_a_loop():
    def trained(compile):
        layer, optimizer = keras.layers.Dense(1, kernel_initializer="ones"), keras.optimizers.Adam(0.1)

        def train(xs):
            for x in xs:
                with tf.GradientTape() as tape:
                    loss = tf.reduce_sum(layer(x) ** 2)
                if loss > 1:
                    optimizer.apply(tape.gradient(loss, layer.weights), layer.weights)

        compile(train)(tf.reshape(tf.range(6.0), [3, 1, 2]))
        return layer.kernel.numpy()

    assert_allclose(trained(tf.function), trained(lambda function: function), rtol=1e-5)


class Limit(keras.layers.Layer):
    def call(self, x):
        while tf.reduce_max(tf.abs(x)) > 1:
            x = x / 2
        return x


class Warmup(keras.optimizers.schedules.LearningRateSchedule):
    def __call__(self, step):
        return 0.01 if step < 2 else 0.1


class Guarded(keras.Sequential):
    def train_step(self, data):
        x, y = data
        if tf.reduce_sum(y) < 0:
            y = -y
        return super().train_step((x, y))


def huber(y_true, y_pred):
    error = tf.reduce_mean(tf.abs(y_true - y_pred))
    return error**2 if error < 1 else error


def fitted(layer, run_eagerly):
    model = Guarded([keras.Input((2,)), keras.layers.Dense(2, kernel_initializer="ones"), layer])
    model.compile(keras.optimizers.SGD(Warmup()), huber, metrics=[huber], run_eagerly=run_eagerly)
    x = np.sin(np.arange(8, dtype="float32")).reshape(4, 2) * 3
    return model.fit(x, x[::-1], batch_size=1, shuffle=False, verbose=0).history["loss"], model.get_weights()[0]


def test_kerass_steps_layers_losses_and_schedules_are_converted():
    for found, expected in zip(fitted(Limit(), False), fitted(Limit(), True), strict=True):
        assert_allclose(found, expected, rtol=1e-5)


def test_a_loss_that_is_added_in_a_branch_is_never_dropped():
    class Penalized(keras.layers.Layer):
        def call(self, x):
            if tf.reduce_sum(x) > 0:
                self.add_loss(tf.reduce_sum(x))
            return x

    with pytest.warns(EagerFallbackWarning, match="adds a loss in a branch"):
        found = fitted(Penalized(), False)
    assert_allclose(found[0], fitted(Penalized(), True)[0], rtol=1e-5)


def test_keras_3_leaves_to_python_what_python_can_do():
    class Running(keras.layers.Layer):
        def call(self, x):
            best, rows = None, []
            for row in x:
                best = row if best is None else tf.maximum(best, row)
                rows.append(best)
            return tf.stack(rows)

    assert_array_equal(run(Running(), [-3.0, -4.0, -1.0]), [-3, -3, -1])
    with pytest.raises(ValueError, match="'best' is not allowed to be None before the loop"):
        run(Running(), -np.ones(100))


class Halving(mx.gluon.HybridBlock):
    calls = 0

    def hybrid_forward(self, F, x):
        self.calls += 1
        y, turns = x * 1, 0
        if x.sum() > 0 and not x.min() < -5:
            y = y * 3
        while turns < 4 and y.max() > 1:
            y, turns = y / 2, turns + 1
        return y


def test_a_hybridized_block_is_converted():
    def results(block):
        for values in [1, 2], [-9, 20], [-1, 0]:
            (x := mx.nd.array(values)).attach_grad()
            with mx.autograd.record():
                y = block(x)
            y.backward()
            yield y.asnumpy(), x.grad.asnumpy()

    (hybridized := Halving()).hybridize()
    assert_allclose(list(results(hybridized)), list(results(Halving())))
    assert hybridized.calls == 1


def test_a_branch_may_change_an_array_in_place():
    class Shifting(mx.gluon.HybridBlock):
        def hybrid_forward(self, F, x):
            y = x * 1
            if x.sum() > 0:
                y += 10
            else:
                y -= 1
            return y

    (block := Shifting()).hybridize()
    assert [block(mx.nd.array([x])).asscalar() for x in (1, -1)] == [11, -2]


def test_a_hybridized_block_that_no_graph_can_hold_runs_eagerly():
    class Stopping(mx.gluon.HybridBlock):
        def hybrid_forward(self, F, x):
            for _ in range(5):
                if x.sum() > 4:
                    break
                x = x * 2
            return x

    class Counting(mx.gluon.HybridBlock):
        def hybrid_forward(self, F, x):
            return x * (2 if x.sum() > 0 else 3)

    for block, expected in (Stopping(), 8), (Counting(), 2):
        block.hybridize()
        with pytest.warns(EagerFallbackWarning):
            assert block(mx.nd.ones(1)).asscalar() == expected
