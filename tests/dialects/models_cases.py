"""How layers make up models: names, the order of weights, freezing, losses, masks, states and arguments."""

import numpy as np

from tests.dialects.running import fill, mask_of, new_input, run
from tests.layers.layer_cases import wave

TOKENS = np.array([[3, 1, 0, 0], [0, 2, 0, 4], [0, 0, 0, 0]], "int32")


def cases(keras):
    L, ops, found = keras.layers, getattr(keras, "ops", keras.backend), {}

    def case(function):
        found[function.__name__] = function

    def model_of(shape, connect, batch_size=None, **options):
        x = new_input(keras, shape, batch_size, **options)
        return fill(keras, keras.Model(x, connect(x)))

    def result(shape, connect, training=False):
        return run(keras, model_of(shape, connect), [wave((3, *shape), "x")], training)

    def of_tokens(connect):
        """`connect` takes an embedding with a mask and one without. Gives its result, and that result's mask."""

        def both(tokens):
            y = connect(L.Embedding(5, 2, mask_zero=True)(tokens), L.Embedding(5, 2)(tokens))
            return [y, mask_of(keras, y)]

        return lambda: run(keras, model_of((4,), both, dtype="int32"), [TOKENS])[0]

    def shapes(weights):
        return [[int(size) for size in weight.shape] for weight in weights]

    def stack():
        return [L.Dense(2, input_shape=(3,)), L.BatchNormalization(), L.Dense(4)]

    @case
    def names_of_layers():
        x = keras.Input((4, 2))
        made = [L.Dense(1), L.Dense(1), L.Conv2D(1, 1), L.LSTM(1), L.LeakyReLU(), L.PReLU(), L.BatchNormalization()]
        made += [L.Conv2DTranspose(1, 1), L.MaxPooling2D(), L.Bidirectional(L.GRU(1)), L.ZeroPadding2D(), L.ReLU()]
        model = keras.Model(x, L.Flatten()(x))
        return [x.name for x in (*made, *model.layers, model, keras.Sequential(), keras.Sequential())]

    @case
    def names_of_a_sequential_input():
        model = keras.Sequential(stack())
        return model.input_names, [layer.name for layer in model.layers]

    @case
    def order_of_weights():
        model = keras.Sequential(stack())
        return shapes(model.weights), shapes(model.get_weights()), shapes(model.non_trainable_weights)

    @case
    def order_of_weights_in_a_nested_model():
        model = model_of((3,), lambda x: L.Dense(5)(keras.Sequential(stack())(x)))
        return shapes(model.weights), shapes(model.get_weights())

    @case
    def order_of_weights_in_a_frozen_nested_model():
        inner = keras.Sequential(stack())
        model = model_of((3,), lambda x: L.Dense(5)(inner(x)))
        inner.layers[0].trainable = False
        first = shapes(model.weights), shapes(model.get_weights())
        inner.trainable = False
        return first, shapes(model.weights), shapes(model.get_weights()), shapes(model.non_trainable_weights)

    class Block(L.Layer):
        def __init__(self, **options):
            super().__init__(**options)
            self.norm, self.dense = L.BatchNormalization(), L.Dense(2)

        def build(self, shape):
            self.count = self.add_weight(name="count", shape=(7,), initializer="zeros", trainable=False)
            self.gain = self.add_weight(name="gain", shape=(1,), initializer="ones")
            self.built = True

        def call(self, x):
            return self.dense(self.norm(x)) * self.gain

    @case
    def order_of_weights_in_a_layer_of_layers():
        model = model_of((3,), Block())
        return shapes(model.weights), shapes(model.get_weights()), shapes(model.trainable_weights)

    @case
    def training_reaches_sublayers():
        return result((3,), Block(), True)

    @case
    def freezing_a_model_and_thawing_a_layer():
        model = keras.Sequential(stack())
        model.trainable = False
        flags = [layer.trainable for layer in model.layers]
        model.layers[0].trainable = True
        return flags, shapes(model.trainable_weights), shapes(model.layers[2].trainable_weights)

    @case
    def thawing_a_model_with_a_frozen_layer():
        model = keras.Sequential(stack())
        model.layers[0].trainable = False
        model.trainable = False
        model.trainable = True
        return shapes(model.trainable_weights)

    @case
    def batch_norm_in_a_frozen_model():
        inner = keras.Sequential(stack())
        inner.trainable = False
        model = model_of((3,), inner)
        return run(keras, model, [wave((3, 3), "x")], True), inner.layers[1].get_weights()

    @case
    def updates_of_a_function():
        model = model_of((2,), L.BatchNormalization(momentum=0.5))
        inputs, seen = [model.input, keras.backend.learning_phase()], []
        for updates in [], model.updates:
            keras.backend.function(inputs, [model.output], updates=updates)([wave((3, 2), "x"), 1])
            seen.append(model.get_weights()[2])
        count = len(model.updates)
        model.trainable = False
        return seen, count, len(model.updates)

    @case
    def batch_norm_told_its_phase():
        def told(training, phase):
            layer = L.BatchNormalization(momentum=0.5)
            return result((2,), lambda x: layer(x, training=training), phase), layer.get_weights()

        return told(False, True), told(True, True), told(True, False)[0]

    @case
    def batch_norm_statistics_by_rank_and_axis():
        def after_two(shape, **options):
            model = model_of(shape, L.BatchNormalization(momentum=0.5, **options))
            for _ in range(2):
                run(keras, model, [wave((2, *shape), "x")], True)
            return model.get_weights()[2:]

        shapes = (2,), (2, 2), (2, 2, 2), (2, 1, 2, 2)
        return [
            after_two(shape, axis=axis) for shape in shapes for axis in (-1, 1, len(shape) // 2 + 1)[: len(shape)]
        ]

    @case
    def batch_norm_that_is_not_fused():
        model = model_of((2, 2, 2), L.BatchNormalization(momentum=0.5, fused=False))
        run(keras, model, [wave((2, 2, 2, 2), "x")], True)
        return model.get_weights()

    @case
    def batch_norm_with_a_tiny_epsilon():
        model = model_of((1, 2, 1), L.BatchNormalization(epsilon=1e-9))
        return run(keras, model, [wave((2, 1, 2, 1), "x") * 1e-3], True)

    @case
    def layer_norm_with_a_tiny_epsilon():
        return run(keras, model_of((3,), L.LayerNormalization(epsilon=1e-9)), [wave((2, 3), "x") * 1e-3])

    @case
    def penalty_of_a_frozen_layer():
        return result((3,), L.Dense(2, kernel_regularizer="l2", activity_regularizer="l1", trainable=False))[1]

    @case
    def penalties_of_a_shared_layer():
        layer = L.Dense(3, kernel_regularizer="l2", activity_regularizer="l1")
        return result((3,), lambda x: layer(layer(x)))[1]

    @case
    def activity_penalties_of_recurrent_and_wrapped_layers():
        made = [
            L.LSTM(2, activity_regularizer="l1"),
            L.Bidirectional(L.GRU(2, activity_regularizer="l1")),
            L.TimeDistributed(L.Dense(2, activity_regularizer="l1")),
            L.ActivityRegularization(l2=0.1),
        ]
        return [result((4, 2), layer)[1] for layer in made]

    @case
    def losses_are_listed_before_any_call():
        return len(keras.Sequential([L.Dense(1, activity_regularizer="l2", input_shape=(1,))]).losses)

    @case
    def embedding_builds_its_model():
        return shapes(keras.Sequential([L.Embedding(5, 2), L.Dense(1)]).weights)

    @case
    def embedding_of_floats():
        return run(keras, model_of((2,), L.Embedding(3, 1)), [np.float32([[0.7, 2.2]])])

    @case
    def state_of_a_cell_of_ones_own():
        class Cell(L.Layer):
            state_size = 2

            def call(self, x, states):
                return x + states[0], [x - states[0]]

        return result((3, 2), L.RNN(Cell(), return_sequences=True, return_state=True, go_backwards=True))

    @case
    def nesting_of_stacked_states():
        return len(L.RNN([L.LSTMCell(2), L.LSTMCell(2)], return_state=True)(keras.Input((2, 1))))

    @case
    def recurrent_dropout_of_nearly_everything():
        made = [kind(2, recurrent_dropout=0.999999) for kind in (L.SimpleRNN, L.LSTM, L.GRU)]
        return [result((3, 2), layer, True) for layer in made]

    @case
    def input_dropout_of_nearly_everything():
        return [result((3, 2), kind(2, dropout=0.999999), True) for kind in (L.SimpleRNN, L.LSTM, L.GRU)]

    @case
    def cropping_nothing():
        return (
            result((2, 2, 1), L.Cropping2D()),
            result((3, 1), L.Cropping1D()),
            result((1, 1, 1), L.ZeroPadding2D()),
        )

    @case
    def dot_of_short_vectors():
        return result((2,), lambda x: L.Dot(1, normalize=True)([L.Lambda(lambda y: y * 1e-5)(x)] * 2))

    @case
    def unit_norm_of_short_vectors():
        return result((2,), lambda x: L.UnitNormalization()(L.Lambda(lambda y: y * 1e-8)(x)))

    @case
    def transposed_convolutions_by_keyword():
        options = [{"kernel_size": k, "padding": p} for k in (1, 2, 3) for p in ("same", "valid")]
        options += [dict(x, output_padding=1) for x in options[2:]]
        return [result((2, 2, 1), L.Conv2DTranspose(1, strides=2, **x)) for x in options]

    @case
    def strided_convolutions_by_keyword():
        made = [L.Conv2D(1, 3, strides=2, padding="same"), L.DepthwiseConv2D(3, strides=2, padding="same")]
        made += [L.ConvLSTM2D(1, 3, strides=2, padding="same")]
        return [result((2,) * (layer is made[2]) + (4, 4, 1), layer) for layer in made]

    @case
    def inputs_in_a_dict_of_other_order():
        b, a = keras.Input((1,), name="b"), keras.Input((1,), name="a")
        model = keras.Model([b, a], L.Subtract()([b, a]))
        return model.predict({"a": np.ones((1, 1)), "b": np.zeros((1, 1))}, verbose=0)

    @case
    def stateful_with_an_initial_state():
        x, state = new_input(keras, (2, 1), 1), new_input(keras, (1,), 1)
        model = fill(keras, keras.Model([x, state], L.SimpleRNN(1, stateful=True)(x, initial_state=state)))
        return [run(keras, model, [wave((1, 2, 1), "x"), np.ones((1, 1), "float32")]) for _ in range(2)]

    @case
    def stateful_in_two_directions():
        model = model_of((2, 1), L.Bidirectional(L.GRU(1, stateful=True)), 1)
        return [run(keras, model, [wave((1, 2, 1), "x")]) for _ in range(2)]

    @case
    def kind_of_a_recurrent_layers_results():
        x = keras.Input((2, 1))
        made = L.LSTM(1, return_state=True), L.Bidirectional(L.GRU(1), merge_mode=None)
        return [type(layer(x)).__name__ for layer in made]

    @case
    def kind_of_one_output_in_a_list():
        x = keras.Input((2,))
        return isinstance(keras.Model([x], [L.Dense(1)(x)]).predict(np.ones((1, 2)), verbose=0), list)

    @case
    def stacked_cells_with_initial_states():
        def connect(x):
            layer = L.RNN([L.LSTMCell(2), L.LSTMCell(2)], return_state=True)
            h, c = L.Dense(2)(L.Flatten()(x)), L.Dense(2)(L.Flatten()(x))
            return layer(x, initial_state=[h, c, c, h] if keras.__version__ == "2.3.1" else [[h, c], [c, h]])[0]

        return result((2, 1), connect)

    @case
    def one_dimensional_layers_ignore_the_image_format():
        keras.backend.set_image_data_format("channels_first")
        try:
            made = [L.Conv1D(1, 1), L.SeparableConv1D(1, 1), L.MaxPooling1D(2), L.AveragePooling1D(2), L.Flatten()]
            made += [L.GlobalMaxPooling1D(), L.GlobalAveragePooling1D(), L.ZeroPadding1D(), L.UpSampling1D()]
            return [result((4, 2), layer) for layer in [*made, L.Cropping1D(0)]]
        finally:
            keras.backend.set_image_data_format("channels_last")

    @case
    def upsampling_of_two_pixels():
        return run(
            keras,
            model_of((1, 2, 1), L.UpSampling2D((1, 2), interpolation="bilinear")),
            [np.float32([[[[0], [4]]]])],
        )

    @case
    def input_by_position():
        x = keras.Input((2,), None, "float64")
        return "float64" in str(x.dtype)

    @case
    def embedding_by_position():
        return L.Embedding(3, 2, "zeros", None, None, True if keras.__version__ > "3" else None).mask_zero

    @case
    def attention_mask_by_position():
        def connect(x):
            mask = L.Lambda(lambda y: y[..., :3] > 0)(x)
            return L.MultiHeadAttention(1, 2)(x, x, x, *[None] * 3 * (keras.__version__ > "3"), mask)

        return result((3, 4), connect)

    @case
    def sequential_by_position():
        model = keras.Sequential([], False if keras.__version__ > "3" else "stack")
        return model.trainable, model.name == "stack"

    @case
    def cloning_a_compiled_model():
        model = keras.Sequential(stack())
        model.compile("sgd", "mse")
        return getattr(keras.models.clone_model(model), "optimizer", None) is not None

    @case
    def dense_of_doubles():
        x = keras.Input((2,), dtype="float64")
        return "float64" in str(L.Activation("relu")(x).dtype), "float64" in str(L.Dense(1)(x).dtype)

    @case
    def default_initializer_of_a_weight():
        return float(np.abs(keras.backend.eval(L.Layer().add_weight(name="w", shape=(300, 300)))).max().round(2))

    @case
    def unit_forget_bias():
        return keras.Sequential([L.LSTM(1, input_shape=(1, 1), bias_initializer="ones")]).get_weights()[2]

    class Zeroing(L.Layer):
        def call(self, x, mask=None):
            return x if mask is None else x * ops.expand_dims(ops.cast(mask, "float32"), -1)

        def compute_output_shape(self, shape):
            return shape

    class Passing(L.Layer):
        def call(self, x):
            return x

    class Doubling(L.Layer):
        def call(self, x):
            return x * 2

    class Inner(L.Layer):
        def __init__(self):
            super().__init__()
            self.dense = L.Dense(2)

        def call(self, x):
            return self.dense(x)

    class InnerRecurrent(Inner):
        def __init__(self):
            L.Layer.__init__(self)
            self.dense = L.SimpleRNN(2, return_sequences=True)

    class Unmasking(Passing):
        def compute_mask(self, inputs, mask=None):
            return None

    def nested(*layers):
        return lambda a, b: keras.Sequential([make() for make in layers])(a)

    def functional(a, b):
        x = keras.Input((4, 2))
        return keras.Model(x, L.SimpleRNN(1, return_sequences=True)(x))(a)

    joins = {
        "a sum": lambda a, b: a + b,
        "a layer that takes it": lambda a, b: Zeroing()(a),
        "a layer that returns its input": lambda a, b: Passing()(a),
        "a layer that would drop it": lambda a, b: Unmasking()(a),
        "a branch beside one that drops it": lambda a, b: L.Add()([Unmasking()(a), L.Dense(2)(a)]),
        "a layer that ignores it": lambda a, b: Doubling()(a),
        "a layer around a dense one": lambda a, b: Inner()(a),
        "a layer around a recurrent one": lambda a, b: InnerRecurrent()(a),
        "a distributed layer that takes it": lambda a, b: L.TimeDistributed(Zeroing())(a),
        "a distributed convolution": lambda a, b: L.TimeDistributed(L.Reshape((2, 1)))(a),
        "a lambda": lambda a, b: L.Lambda(lambda x: x * 2)(a),
        "a lambda that returns its input": lambda a, b: L.Lambda(lambda x: x)(a),
        "a sequential": nested(lambda: L.Dense(2), L.ReLU),
        "a sequential that ends in a recurrent layer": nested(
            lambda: L.GRU(1, return_sequences=True, input_shape=(4, 2))
        ),
        "a functional model": functional,
        "two recurrent layers": lambda a, b: L.GRU(1)(L.LSTM(1, return_sequences=True)(a)),
        "two directions and a recurrent layer": lambda a, b: L.GRU(1)(
            L.Bidirectional(L.LSTM(1, return_sequences=True))(a)
        ),
        "joining along time": lambda a, b: L.Concatenate(axis=1)([a, b]),
        "joining with a vector": lambda a, b: L.Add()([a, L.GlobalMaxPooling1D()(b)]),
        "an average of nothing": lambda a, b: L.GlobalAveragePooling1D()(a),
        "self-attention": lambda a, b: L.MultiHeadAttention(1, 2)(a, a),
        "attention to a masked value": lambda a, b: L.MultiHeadAttention(1, 2)(b, a),
        "Luong's attention": lambda a, b: L.Attention()([b, a]),
        "masking again": lambda a, b: L.Masking()(a),
        "group norm": lambda a, b: L.GroupNormalization(1)(a),
        "softmax over time": lambda a, b: L.Softmax(1)(a),
    }
    found.update({f"a mask through {name}": of_tokens(join) for name, join in joins.items()})

    @case
    def distributed_embedding():
        def connect(x):
            y = L.TimeDistributed(L.Embedding(5, 2, mask_zero=True))(x)
            z = L.TimeDistributed(L.SimpleRNN(1))(y)
            return [z, mask_of(keras, y), mask_of(keras, z)]

        return run(keras, model_of((3, 4), connect, dtype="int32"), [TOKENS[None]])

    @case
    def distributed_masking():
        def connect(x):
            y = L.TimeDistributed(L.Dense(1))(L.TimeDistributed(L.Masking())(x))
            return [L.SimpleRNN(1)(y), mask_of(keras, y)]

        return run(keras, model_of((2, 1), connect), [np.float32([[[1], [0]]])])

    @case
    def identity_as_a_recurrent_kernel():
        return keras.Sequential([L.GRU(2, recurrent_initializer="identity", input_shape=(1, 1))]).get_weights()[1]

    @case
    def dot_of_images():
        return result((2, 2, 2), lambda x: L.Dot(3)([x, x]))

    @case
    def variable_in_an_added_loss():
        x, weight = keras.Input((1,)), keras.backend.variable(1.0)
        model = keras.Model(x, L.Dense(1)(x))
        model.add_loss(ops.sum(x) * weight)
        keras.backend.set_value(weight, 3.0)
        return run(keras, model, [np.ones((1, 1), "float32")])[1]

    @case
    def distributed_batch_norm():
        layer = L.BatchNormalization(momentum=0.5)
        return result((2, 2), L.TimeDistributed(layer), True), layer.get_weights()

    @case
    def distributed_batch_norm_of_a_fixed_batch():
        model = model_of((2, 2), L.TimeDistributed(L.BatchNormalization(momentum=0.5)), 3)
        return run(keras, model, [wave((3, 2, 2), "x")], True)

    return found
