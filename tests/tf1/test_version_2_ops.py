"""TensorFlow 2's functions are operations of a default graph, under the names that they are given."""

import inspect

import numpy as np
import pytest
from numpy.testing import assert_allclose

from levada import tf

v1 = tf.compat.v1
X = np.arange(1, 13, dtype="float32").reshape(2, 2, 3) / 12
MODULES = "audio bitwise image io linalg math nn random sets signal sparse strings".split()

CALLS = {
    "matmul": lambda x, **name: tf.matmul(x, x, transpose_b=True, **name),
    "einsum": lambda x, **name: tf.einsum("ijk->ki", x, **name),
    "meshgrid": lambda x, **name: tf.meshgrid(x[0, 0], x[1, 1], **name)[0],
    "bincount": lambda x, **name: tf.math.bincount(tf.cast(x * 3, tf.int32), **name),
    "l2_normalize": lambda x, name=None: tf.math.l2_normalize(x, -1, 1e-12, name),
    "diag": lambda x, name=None: tf.linalg.diag(x, name, 1),
    "stateless_normal": lambda x, **name: tf.random.stateless_normal(tf.shape(x), [1, 2], **name),
    "flip": lambda x, **name: tf.image.flip_left_right(x, **name),
    "py_function": lambda x, **name: tf.py_function(lambda x: x + 1, [x], tf.float32, **name),
    "decode_csv": lambda x, **name: tf.io.decode_csv(["1.5"], [[0.0]], **name)[0],
}


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_a_result_is_fetched_by_its_name(call):
    eager = call(tf.constant(X))
    with v1.Graph().as_default(), v1.Session() as session:
        x = v1.placeholder(tf.float32, (None, 2, 3))
        assert call(x, name="y").name == "y:0"
        assert_allclose(session.run("y:0", {x: X}), eager, rtol=1e-5, atol=1e-6)


def test_every_function_of_tensors_is_an_op():
    modules = [getattr(tf, name) for name in MODULES]
    found = {
        name
        for module in (tf, *modules)
        for name, value in inspect.getmembers(module)
        if inspect.isfunction(value) and value.__code__ is not tf.add.__code__ and name[0] != "_"
        if value.__module__.startswith("levada.tf") or "name" in inspect.signature(value).parameters
        if value.__module__ != "levada.tf._conventions"
    }
    decorators = {"custom_gradient", "function", "grad_pass_through", "recompute_grad"}
    made_of_one_op = {"group", "vectorized_map"}
    settings = """
        control_dependencies executing_eagerly get_current_name_scope get_global_generator init_scope
        inside_function register_tensor_conversion_function set_global_generator set_seed variable_creator_scope
    """
    questions = {"broadcast_static_shape", "get_static_value", "is_symbolic_tensor", "is_tensor"}
    of_graphs = {"device", "gradients", "hessians", "import_graph_def"}
    of_values = {"make_ndarray", "make_tensor_proto", "type_spec_from_value"}
    assert found <= decorators | made_of_one_op | questions | of_graphs | of_values | set(settings.split())


def test_an_iterator_of_a_graph_gives_optionals():
    with v1.Graph().as_default(), v1.Session() as session:
        iterator = v1.data.make_one_shot_iterator(v1.data.Dataset.from_tensor_slices([[1, 2], [3, 4]]))
        optional = v1.data.experimental.get_next_as_optional(iterator)
        value = tf.cond(optional.has_value(), optional.get_value, lambda: tf.zeros([2], tf.int32))
        assert [session.run(value).tolist() for _ in range(3)] == [[1, 2], [3, 4], [0, 0]]
        with pytest.raises(tf.errors.InvalidArgumentError, match="does not have a value"):
            session.run(optional.get_value())
