"""Small models that use every layer. The same text runs on each Keras, to record answers, and on Levada."""

# ruff: noqa: B905  It runs on Python 3.7 too.

import zlib
from typing import Any, NamedTuple

import numpy as np

BATCH = 3
VECTOR, SERIES, IMAGE, VOLUME, VIDEO = (4,), (5, 4), (5, 6, 2), (3, 4, 3, 2), (3, 4, 4, 2)
TOKENS = "tokens"
"""Five integers, among which 0 is padding."""
PADDED = "padded"
"""A SERIES with rows of zeros."""
FIRST = {"data_format": "channels_first"}
EVERYTHING = {"return_sequences": True, "return_state": True}
_TOKENS = np.array([[1, 2, 3, 0, 0], [0, 4, 0, 5, 1], [2, 2, 5, 3, 4]], np.int32)


class Case(NamedTuple):
    connect: Any
    """Takes `keras.layers` and the symbolic inputs, and gives the outputs."""
    inputs: tuple
    training: bool


CASES = {}


def case(name, connect, *inputs, training=True):
    assert name not in CASES
    CASES[name] = Case(connect, inputs, training)


def one(kind, shape, *args, training=True, **kwargs):
    """One layer. A list of shapes gives it a list of inputs, and PADDED inputs come with their masks."""
    shapes = shape if isinstance(shape, list) else [shape]

    def connect(L, *inputs):
        inputs = [L.Masking()(x) if given == PADDED else x for x, given in zip(inputs, shapes)]
        return getattr(L, kind)(*args, **kwargs)(inputs if isinstance(shape, list) else inputs[0])

    words = [str(shape), *map(str, args), *(f"{key}={value}" for key, value in kwargs.items())]
    case(f"{kind}({', '.join(words)}){'' if training else ' inferring'}", connect, *shapes, training=training)


one("Dense", VECTOR, 3)
one("Dense", SERIES, 3, "relu", use_bias=False)
one("Dense", VECTOR, 3, kernel_regularizer="l2", bias_regularizer="l1", activity_regularizer="l2")
one("EinsumDense", SERIES, "abc,cde->abde", (None, 2, 3), "tanh", "de")
one("EinsumDense", SERIES, "...c,cd->...d", 3, bias_axes="d")
one("EinsumDense", SERIES, "abc,bcd->abd", (5, 3), bias_axes="b")
one("EinsumDense", SERIES, "ab...,bd->ad...", 3, bias_axes="d")
one("Embedding", TOKENS, 6, 3)
one("Identity", VECTOR)
one("Masking", PADDED)
one("ActivityRegularization", VECTOR, 0.1, 0.2)
one("Flatten", IMAGE)
one("Flatten", IMAGE, **FIRST)
one("Flatten", ())
one("Reshape", IMAGE, (-1, 4))
one("Permute", IMAGE, (3, 1, 2))
one("RepeatVector", VECTOR, 3)

for name in """celu elu exponential gelu glu hard_shrink hard_sigmoid hard_silu hard_tanh leaky_relu linear
    log_sigmoid log_softmax mish relu relu6 selu sigmoid silu soft_shrink softmax softplus softsign sparse_plus
    sparse_sigmoid squareplus swish tanh tanh_shrink""".split():
    one("Activation", SERIES, name)
one("ReLU", SERIES)
one("ReLU", SERIES, 1.0, 0.1, 0.3)
one("ReLU", SERIES, threshold=0.5)
one("ReLU", SERIES, 0.5)
one("LeakyReLU", SERIES)
one("ELU", SERIES, 0.5)
one("PReLU", IMAGE)
one("PReLU", IMAGE, shared_axes=[1, 2])
one("Softmax", IMAGE, (1, 2))
one("Softmax", SERIES, 1)

for rank, shape in enumerate((SERIES, IMAGE, VOLUME), 1):
    one(f"Conv{rank}D", shape, 3, 2, activation="relu")
    one(f"Conv{rank}D", shape, 2, 3, 2, "same", use_bias=False)
    one(f"Conv{rank}DTranspose", shape, 2, 3, 2, "same")
    one(f"Conv{rank}DTranspose", shape, 1, 2)
    for kind in "Max", "Average":
        one(f"{kind}Pooling{rank}D", shape, 2)
        one(f"{kind}Pooling{rank}D", shape, 3, 2, "same")
        one(f"Global{kind}Pooling{rank}D", shape)
        one(f"Global{kind}Pooling{rank}D", shape, keepdims=True, **FIRST)
    for kind in "ZeroPadding", "Cropping", "UpSampling":
        one(f"{kind}{rank}D", shape, 2 if kind == "UpSampling" else 1)
    one(f"SpatialDropout{rank}D", shape, 0.5, training=False)
one("Conv1D", SERIES, 2, 2, padding="causal", dilation_rate=2)
one("Conv2D", IMAGE, 4, (2, 3), groups=2, dilation_rate=(2, 1))
one("Conv2D", IMAGE, 2, 2, **FIRST)
one("Conv2DTranspose", IMAGE, 1, (1, 4), 3)
one("Conv2DTranspose", IMAGE, 1, 3, 2, output_padding=1)
one("Conv2DTranspose", IMAGE, 1, (3, 4), 2, "same", output_padding=(0, 1))
one("Conv2DTranspose", IMAGE, 1, 3, 2, "same", output_padding=1)
one("Conv2DTranspose", IMAGE, 1, 2, 2, **FIRST)
for rank, shape in enumerate((SERIES, IMAGE), 1):
    one(f"DepthwiseConv{rank}D", shape, 3, 2, "same", 2)
    one(f"SeparableConv{rank}D", shape, 3, 2, depth_multiplier=2, activation="tanh")
    one(f"SeparableConv{rank}D", shape, 3, 2, padding="same", dilation_rate=2)
one("MaxPooling2D", IMAGE, (2, 1), **FIRST)
one("GlobalAveragePooling1D", PADDED)
one("ZeroPadding1D", SERIES, (2, 0))
one("ZeroPadding2D", IMAGE, ((1, 0), (0, 2)), **FIRST)
one("ZeroPadding2D", IMAGE, (1, 2))
one("Cropping1D", SERIES, (0, 2))
one("Cropping2D", IMAGE, ((1, 2), (1, 0)), **FIRST)
one("UpSampling2D", IMAGE, (1, 3), **FIRST)
one("UpSampling2D", IMAGE, 2, interpolation="bilinear")
one("UpSampling2D", IMAGE, (2, 1), interpolation="bicubic")

one("BatchNormalization", IMAGE)
one("BatchNormalization", IMAGE, training=False)
one("BatchNormalization", SERIES, 1, 0.5, center=False)
one("BatchNormalization", VECTOR, scale=False)
one("BatchNormalization", VECTOR, trainable=False)
one("BatchNormalization", PADDED)
one("LayerNormalization", SERIES)
one("LayerNormalization", IMAGE, [1, 3], 1e-5, center=False)
one("GroupNormalization", SERIES, 2)
one("GroupNormalization", (4, 3, 2), -1, 1, scale=False)
one("RMSNormalization", SERIES)
one("UnitNormalization", IMAGE, [1, 2])
case("SpectralNormalization", lambda L, x: L.SpectralNormalization(L.Conv1D(3, 2), 2)(x), SERIES)
for kind in "Dropout", "AlphaDropout", "GaussianDropout", "GaussianNoise":
    one(kind, SERIES, 0.5, training=False)

for kind in "Add", "Subtract", "Multiply", "Average", "Maximum", "Minimum", "Concatenate":
    one(kind, [SERIES, SERIES])
    one(kind, [PADDED, SERIES])
    one(kind, [PADDED, PADDED])
one("Add", [SERIES, VECTOR, (5, 1)])
one("Concatenate", [PADDED, (2, 4)], 1)
one("Dot", [VECTOR, VECTOR], 1, normalize=True)
one("Dot", [SERIES, (3, 5)], (1, 2))
one("Dot", [SERIES, VECTOR], -1)
one("Dot", [(2, 3, 4), (4, 2, 2)], (3, 1))
case(
    "functions", lambda L, x, y: L.concatenate([L.add([x, y]), L.dot([x, y], 1), L.maximum([x, y])]), VECTOR, VECTOR
)

for kind in "SimpleRNN", "LSTM", "GRU":
    one(kind, SERIES, 3)
    one(kind, SERIES, 3, "softsign", use_bias=False, go_backwards=True, **EVERYTHING)
    one(kind, PADDED, 3)
    one(kind, PADDED, 3, **EVERYTHING)
    one(kind, PADDED, 2, go_backwards=True, return_sequences=True, zero_output_for_mask=True)
    one(kind, SERIES, 2, dropout=0.5, recurrent_dropout=0.5, training=False)
one("GRU", SERIES, 3, reset_after=False, recurrent_activation="hard_sigmoid", return_sequences=True)
one("LSTM", SERIES, 2, unroll=True, recurrent_regularizer="l2")
one("ConvLSTM1D", (3, 4, 2), 2, 2, **EVERYTHING)
one("ConvLSTM2D", VIDEO, 1, 3, 2, "same")
one("ConvLSTM2D", VIDEO, 1, 2, return_sequences=True, **FIRST)
one("ConvLSTM3D", (2, 2, 3, 2, 1), 1, 2, go_backwards=True)
case("initial state", lambda L, x, h, c: L.LSTM(4)(x, initial_state=[h, c]), SERIES, VECTOR, VECTOR)
case("one initial state", lambda L, x, h: L.GRU(4)(x, initial_state=h), SERIES, VECTOR)
case("stateful", lambda L, x: L.LSTM(2, stateful=True)(x), SERIES)
case("cell", lambda L, x: L.RNN(L.GRUCell(2), **EVERYTHING)(x), SERIES)
case("one step", lambda L, x, h, c: L.LSTMCell(4)(x, [h, c]), VECTOR, VECTOR, VECTOR)
case("stacked cells", lambda L, x: L.RNN([L.LSTMCell(3), L.GRUCell(2)], True)(L.Masking()(x)), PADDED)
case("stacked states", lambda L, x: L.RNN([L.SimpleRNNCell(3), L.LSTMCell(2)], False, True)(x), SERIES)
for mode in "concat", "sum", "mul", "ave", None:
    case(f"Bidirectional {mode}", lambda L, x, mode=mode: L.Bidirectional(L.GRU(2, **EVERYTHING), mode)(x), SERIES)
case(
    "Bidirectional text",
    lambda L, x: L.Bidirectional(L.GRU(2))(
        L.Bidirectional(L.LSTM(2, return_sequences=True))(L.Embedding(6, 3, mask_zero=True)(x))
    ),
    TOKENS,
)
case(
    "Bidirectional of two layers",
    lambda L, x, a, b: L.Bidirectional(L.GRU(4), backward_layer=L.SimpleRNN(4, go_backwards=True))(x, [a, b]),
    *(SERIES, VECTOR, VECTOR),
)
case("TimeDistributed", lambda L, x: L.TimeDistributed(L.Conv2D(2, 3))(x), VIDEO)
case("TimeDistributed Dense", lambda L, x: L.TimeDistributed(L.Dense(2))(x), SERIES)

one("Attention", [SERIES, (3, 4)])
one("Attention", [SERIES, (3, 2), (3, 4)], True, "concat")
one("Attention", [PADDED, PADDED], True)
one("AdditiveAttention", [SERIES, PADDED])
one("AdditiveAttention", [SERIES, SERIES], False)
SCORES = {"return_attention_scores": True}
case("causal Attention", lambda L, x: L.Attention()([x, x], use_causal_mask=True, **SCORES), SERIES)


def heads(name, *inputs, call=(), kind="MultiHeadAttention", sizes=(2, 3), **kwargs):
    def connect(L, *xs):
        xs = [L.Masking()(x) if given == PADDED else x for x, given in zip(xs, inputs)]
        return getattr(L, kind)(*sizes, **kwargs)(*xs, **dict(call))

    case(f"{kind} {name}", connect, *inputs)


heads("plain", SERIES, (3, 2))
heads("key", SERIES, (3, 2), (3, 5), value_dim=2, use_bias=False, output_shape=(2, 2), call=SCORES)
heads("causal", SERIES, SERIES, call={"use_causal_mask": True})
heads("masked", PADDED, PADDED)
heads("masked scores", PADDED, PADDED, call=SCORES)
heads("window and gate", SERIES, SERIES, sliding_window=2, use_gate=True)
heads("over an image", (2, 3, 2), (3, 2, 2), call=SCORES)
heads("over one axis", (2, 3, 2), (2, 4, 2), attention_axes=2, call=SCORES)
heads("causal", SERIES, PADDED, kind="GroupQueryAttention", sizes=(2, 4, 2), call={"use_causal_mask": True})
case("attention mask", lambda L, x, m: L.MultiHeadAttention(2, 2)(x, x, attention_mask=m > 0), SERIES, (5, 5))


def model_of(keras, name):
    connect, shapes, _ = CASES[name]
    batch_size = BATCH if name == "stateful" else None
    inputs = [
        keras.Input((5,), batch_size, "int32")
        if shape == TOKENS
        else keras.Input(SERIES if shape == PADDED else shape, batch_size)
        for shape in shapes
    ]
    return keras.Model(inputs, leaves(connect(keras.layers, *inputs)))


def leaves(value):
    return [leaf for item in value for leaf in leaves(item)] if isinstance(value, (list, tuple)) else [value]


def wave(shape, name):
    """Numbers that look random, and are the same with every version of NumPy."""
    steps = np.arange(np.prod(shape, dtype=int)) + zlib.crc32(name.encode()) % 1000
    return np.sin(steps * steps * 0.37).reshape(shape).astype(np.float32)


def _input(shape, position):
    tokens = np.roll(_TOKENS, position, 1)
    if shape == TOKENS:
        return tokens
    if shape == PADDED:
        return _input(SERIES, position) * (tokens != 0)[..., None]
    return 2 * wave((BATCH, *shape), f"input {position}")


def inputs_of(name):
    return [_input(shape, position) for position, shape in enumerate(CASES[name].inputs)]


def describe(model, name):
    return {
        "weights": [[w.name, list(w.shape), w.trainable] for w in model.weights],
        "outputs": [list(y.shape) for y in leaves(model(inputs_of(name)))],
    }


def observe(tf, model, name, compile=lambda function: function):
    """The first step's outputs, masks and gradients, and the outputs and weights after three steps of descent."""
    for position, weight in enumerate(model.weights):
        values = 0.6 * wave(tuple(weight.shape), f"weight {position}")
        weight.assign(values + 1 if "variance" in weight.name else values)
    inputs = [tf.constant(x) for x in inputs_of(name)]

    @compile
    def step(*inputs):
        sources = [x for x in inputs if x.dtype == tf.float32]
        with tf.GradientTape() as tape:
            tape.watch(sources)
            outputs = leaves(model(list(inputs), training=CASES[name].training))
            loss = sum([tf.reduce_sum(y * wave((BATCH, *y.shape[1:]), "probe")) for y in outputs] + model.losses)
        found = tape.gradient(loss, [*sources, *model.trainable_weights], unconnected_gradients="zero")
        gradients = [tf.convert_to_tensor(gradient) for gradient in found]
        for weight, gradient in zip(model.trainable_weights, gradients[len(sources) :]):
            weight.assign_sub(0.01 * gradient)
        masks = [y._keras_mask for y in outputs[:1] if getattr(y, "_keras_mask", None) is not None]
        return {"outputs": outputs, "masks": masks, "gradients": gradients, "loss": [loss]}

    first, _, last = (step(*inputs) for _ in range(3))
    seen = {**first, "last loss": last["loss"], "weights": model.weights}
    return {
        key: np.concatenate([[], *(np.ravel(x.numpy()) for x in xs)]).astype(np.float32) for key, xs in seen.items()
    }
