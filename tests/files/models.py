"""Small models that are built alike on real Keras 2, real Keras 3 and Levada. Each comes with its data."""

import itertools

import numpy as np


def floats(*shape):
    return np.sin(np.arange(np.prod(shape)) ** 1.5).reshape(shape).astype("float32")


def convolutional(keras):
    layers = keras.layers
    model = keras.Sequential(
        [
            keras.Input((6, 6, 2)),
            layers.Conv2D(3, 3, padding="same", use_bias=False, kernel_regularizer=keras.regularizers.L2(0.01)),
            layers.LeakyReLU(0.2),
            layers.DepthwiseConv2D(2),
            layers.SeparableConv2D(2, 2, activation="tanh"),
            layers.Conv2DTranspose(2, 2, use_bias=False),
            layers.MaxPooling2D(),
            layers.Flatten(),
            layers.BatchNormalization(momentum=0.5),
            layers.Dropout(0.0),
            layers.Dense(3, activation="softmax", kernel_constraint=keras.constraints.MaxNorm(1)),
        ]
    )
    model.compile(keras.optimizers.Adam(0.01), "sparse_categorical_crossentropy", metrics=["accuracy"])
    return model, floats(4, 6, 6, 2), np.array([0, 1, 2, 1])


def branching(keras):
    """Two inputs and outputs, a shared layer, a nested model with a frozen layer, and arithmetic."""
    layers = keras.layers
    first, second = keras.Input((3,), name="first"), keras.Input((3,), name="second")
    shared = layers.Dense(4, activation="relu")
    inner = keras.Input((4,))
    nested = keras.Model(inner, layers.Dense(2)(layers.Dense(3, trainable=False)(inner)))
    left, right = nested(shared(first)), nested(shared(second))
    joined = layers.Concatenate()([left, right[:, ::-1] * 2.0 + left])
    stacked = keras.Sequential([layers.Dense(2), layers.LayerNormalization(epsilon=1.0)], name="stacked")
    model = keras.Model([first, second], [layers.Dense(1, name="score")(joined), stacked(joined)])
    schedule = keras.optimizers.schedules.ExponentialDecay(0.1, 2, 0.5)
    losses = [keras.losses.Huber(0.5), "mse"]
    model.compile(keras.optimizers.SGD(schedule, momentum=0.9), losses, loss_weights=[1.0, 0.5])
    return model, [floats(4, 3), floats(3, 4).T], [floats(4, 1), floats(4, 2)]


def recurrent(keras):
    layers = keras.layers
    words = keras.Input((5,), dtype="int32")
    x = layers.Embedding(10, 3)(words)
    x = layers.Bidirectional(layers.LSTM(2, return_sequences=True))(x)
    x = layers.MultiHeadAttention(2, 2)(x, x)
    x, state = layers.GRU(3, return_sequences=True, return_state=True)(x)
    x = layers.TimeDistributed(layers.Dense(2))(x)
    model = keras.Model(words, layers.SimpleRNN(3)(x, initial_state=state))
    model.compile(keras.optimizers.RMSprop(0.01, momentum=0.5), "mae", metrics=[keras.metrics.MeanSquaredError()])
    return model, np.arange(10, dtype="int32").reshape(2, 5), floats(2, 3)


def custom_classes(keras):
    class Scale(keras.layers.Layer):
        def build(self, shape):
            self.factor = self.add_weight(name="factor", shape=shape[-1:], initializer="ones")

        def call(self, x):
            return x * self.factor

    class Net(keras.Model):
        def __init__(self, width=3, **kwargs):
            super().__init__(**kwargs)
            self.width = width
            self.stem = keras.layers.Dense(width, activation="tanh")
            self.blocks = [keras.layers.Dense(width), Scale()]
            self.head = keras.layers.Dense(1)

        def call(self, x):
            return self.head(self.blocks[1](self.blocks[0](self.stem(x))))

        def get_config(self):
            return {"width": self.width}

    return {"Scale": Scale, "Net": Net}


def subclassed(keras):
    model = custom_classes(keras)["Net"]()
    model(floats(4, 2))
    model.compile(keras.optimizers.Adam(0.01, amsgrad=True), "mse")
    return model, floats(4, 2), floats(4, 1)


def with_code(keras):
    """A lambda and a class that the file can only name."""
    double = keras.layers.Lambda(lambda x: x * 2, name="double")
    model = keras.Sequential([keras.Input((2,)), keras.layers.Dense(2), double, custom_classes(keras)["Scale"]()])
    model.compile("adagrad", "mse")
    return model, floats(4, 2), floats(4, 2)


def custom_objects(keras):
    return {**custom_classes(keras), "double": lambda x: x * 2}


MODELS = {build.__name__: build for build in [convolutional, branching, recurrent, subclassed, with_code]}
RECORDED = [*itertools.product(["keras2", "keras3"], MODELS), ("keras2.10", "convolutional")]


def build(keras, release, name):
    """Release 2.10 is the last whose optimizers keep slots by name. Keras 2 still has them, as `legacy`."""
    model, x, y = MODELS[name](keras)
    if release == "keras2.10":
        model.compile(keras.optimizers.legacy.Adam(0.01, amsgrad=True), model.loss)
    return model, x, y


def predictions(model, x):
    outputs = model(x)
    return np.concatenate([np.ravel(y) for y in (outputs if isinstance(outputs, list | tuple) else [outputs])])


def train(model, x, y):
    for _ in range(2):
        model.train_on_batch(x, y)
