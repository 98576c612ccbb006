"""Ways to make a variable after a checkpoint was restored. Each gives what it then reads, on either framework.

A way is a function of `tf` and of the variable's initial value. It returns an object, and a function that makes the
variable and reads it.
"""

import collections


def _module(tf, **attributes):
    made = tf.Module()
    for name, value in attributes.items():
        setattr(made, name, value)
    return made


def _dense(tf, value):
    return tf.keras.layers.Dense(1, use_bias=False, kernel_initializer=tf.keras.initializers.Constant(value))


def appended(tf, value):
    root = _module(tf, items=[])
    return root, lambda: root.items.append(tf.Variable(value)) or root.items[0] + 0


def appended_after_others(tf, value):
    root = _module(tf, items=[tf.Variable(1.0)])
    return root, lambda: root.items.extend([tf.Variable(1.0), tf.Variable(value)]) or root.items[2].numpy()


def put_in_a_placeholder(tf, value):
    root = _module(tf, items=[None])

    def call():
        root.items[0] = tf.Variable(value)
        return root.items[0]

    return root, call


def put_in_a_dict(tf, value):
    root = _module(tf, items={"size": 3})
    return root, lambda: root.items.update(w=tf.Variable(value)) or root.items["w"] * 1


def put_in_nested_containers(tf, value):
    root = _module(tf, items=({"a": []}, collections.OrderedDict()))

    def call():
        root.items[1]["b"] = [tf.Variable(1.0)]
        first = root.items[1]["b"][0] + 0
        root.items[1]["b"].append({"c": tf.Variable(value)})
        root.items[0]["a"].append(tf.Variable(value))
        return (root.items[1]["b"][1]["c"] + root.items[0]["a"][0]) / 2 * first

    return root, call


def put_in_a_list_that_is_set_late(tf, value):
    root = tf.Module()

    def call():
        root.items = []
        root.items.append(tf.Variable(value))
        return root.items[0]

    return root, call


def put_in_a_checkpoint_s_list(tf, value):
    root = tf.train.Checkpoint(items=[])
    return root, lambda: root.items.append(tf.Variable(value)) or root.items[0]


def made_before_the_restore_and_appended_after(tf, value):
    root, variable = _module(tf, items=[]), tf.Variable(value)
    return root, lambda: root.items.append(variable) or variable


def updated_before_it_is_read(tf, value):
    root = _module(tf, items=[])
    return root, lambda: root.items.append(tf.Variable(value)) or root.items[0].assign_add(1.0).assign_sub(1.0)


def held_by_an_appended_module(tf, value):
    root = _module(tf, items=[])
    return root, lambda: root.items.append(_module(tf, w=tf.Variable(value))) or root.items[0].w


def given_to_an_appended_module(tf, value):
    root = _module(tf, items=[])

    def call():
        root.items.append(tf.Module())
        root.items[0].items = {}
        root.items[0].items["w"] = tf.Variable(value)
        return root.items[0].items["w"]

    return root, call


def made_in_a_function(tf, value):
    root = _module(tf, items=[])

    @tf.function
    def call():
        if not root.items:
            root.items.append(tf.Variable(value))
        return root.items[0] + 0

    return root, call


def built_by_an_appended_layer(tf, value):
    root = _module(tf, items=[])
    return root, lambda: root.items.append(_dense(tf, value)) or root.items[0](tf.ones([1, 1]))[0, 0]


def built_by_a_layer_in_a_model_s_list(tf, value):
    class Growing(tf.keras.Model):
        def __init__(self):
            super().__init__()
            self.stack = []

        def call(self, x):
            if not self.stack:
                self.stack.append(_dense(tf, value))
            return self.stack[0](x)

    root = Growing()
    return root, lambda: root.call(tf.ones([1, 1]))[0, 0]


def added_to_a_layer_s_dict(tf, value):
    class Gains(tf.keras.layers.Layer):
        def __init__(self):
            super().__init__()
            self.gains = {}

        def build(self, shape):
            self.gains["a"] = self.add_weight(name="a", shape=(), initializer=tf.keras.initializers.Constant(value))

        def call(self, x):
            return x * self.gains["a"]

    root = Gains()
    return root, lambda: root(tf.ones([1]))[0]


def added_to_a_sequential_model(tf, value):
    root = tf.keras.Sequential()
    return root, lambda: root.add(_dense(tf, value)) or root(tf.ones([1, 1]))[0, 0]


WAYS = [way for name, way in list(globals().items()) if callable(way) and not name.startswith("_")]


def save(tf, way, prefix):
    root, call = way(tf, 7.0)
    call()
    return tf.train.Checkpoint(model=root).write(prefix)


def restored(tf, way, prefix):
    root, call = way(tf, 0.0)
    tf.train.Checkpoint(model=root).read(prefix).expect_partial()
    return float(tf.convert_to_tensor(call()))
