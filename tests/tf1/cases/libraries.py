"""What libraries ask of tensors, variables and graphs, and the private helpers that they import."""

import sys

from tests.tf1.cases.kit import raised, started, wave


def tensors_and_variables_are_of_their_classes(tf):
    x, w = tf.placeholder(tf.float32, [None, 2]), tf.Variable([1.0], name="w")
    lengths = hasattr(x, "__len__"), hasattr(w, "__len__"), raised(len, x)
    return type(x) is tf.Tensor, x._op.type, x._shape_as_list(), lengths, w.initializer.outputs[0].name


def overridden_gradients(tf):
    name = "Guided{}".format(id(tf.get_default_graph()))
    tf.RegisterGradient(name)(lambda op, g: tf.nn.relu(g) * tf.cast(op.outputs[0] > 0, tf.float32))
    x = tf.constant(wave(6))
    with tf.get_default_graph().gradient_override_map({"Relu": name, "Sign": "Identity"}):
        ys = tf.nn.relu(x), tf.sign(x)
    return tf.Session().run([tf.gradients(y * wave(7)[1:], x) for y in (*ys, tf.nn.relu(x))])


def creators_are_called_from_the_innermost_out(tf):
    def naming(suffix):
        return lambda create, **kwargs: create(**dict(kwargs, name=kwargs["name"] + suffix, trainable=False))

    with tf.variable_creator_scope(naming("_outer")), tf.variable_creator_scope(naming("_inner")):
        made = tf.Variable(1.0, name="a"), tf.get_variable("b", [2])
    return [x.name for x in made], len(tf.trainable_variables())


def registered_conversions(tf):
    class Doubled:
        def __init__(self, x):
            self.x = x

    tf.register_tensor_conversion_function(Doubled, lambda value, dtype=None, name=None, as_ref=False: value.x * 2)
    doubled = Doubled(tf.Variable([1.0, 2.0]))
    return started(tf).run([tf.exp(doubled), tf.ones(2) + doubled, tf.stack([doubled, doubled])])


def a_summary_whose_name_ends_in_a_slash_keeps_its_tag(tf):
    with tf.name_scope("accuracy"):
        x = tf.constant(1.0)
    return tf.Summary.FromString(tf.Session().run(tf.summary.scalar("accuracy/", x))).value[0].tag


def _private(tf, name):
    """TensorFlow has hidden some of these attributes behind other modules."""
    return sys.modules.get("{}.python.{}".format(tf.__name__, name)) or getattr(tf.python, name)


def private_helpers(tf):
    ops, util = (_private(tf, name) for name in ("ops", "util"))
    count = tf.Variable(0)
    after = ops.control_flow_ops.with_dependencies([count.assign_add(1)], ops.array_ops.ones([1]))
    session = started(tf)
    decorated = util.tf_decorator.make_decorator(lambda a, b=1: a, lambda *args: 0)
    return (
        session.run(after),
        session.run(count),
        util.tf_inspect.getargspec(decorated),
        util.function_utils.fn_args(lambda features, mode: 0),
        util.nest.map_structure_up_to([0, 0], sum, [[1, 2], [3]]),
        session.run(ops.array_ops.where_v2([True, False], 1, 2)),
    )
