"""Activations, initializers, regularizers, constraints, `keras.backend` and `preprocess_input`."""

import functools
import importlib

import numpy as np

from tests.layers.layer_cases import wave

ACTIVATIONS = """celu elu exponential gelu hard_shrink hard_sigmoid hard_silu hard_tanh leaky_relu linear
    log_sigmoid log_softmax mish relu relu6 selu sigmoid silu soft_shrink softmax softplus softsign
    swish tanh""".split()
RANDOM_INITIALIZERS = """RandomNormal RandomUniform TruncatedNormal VarianceScaling Orthogonal glorot_normal
    glorot_uniform he_normal he_uniform lecun_normal lecun_uniform""".split()

# Each line runs with `K`, `A` for the activations and `keras`, on the tensors that `tensors` makes.
CALLS = """
    A.relu(x, 0.1, 2.0, 1.0)
    A.relu(x, 0.1, 2.0, -1.5)
    A.elu(x, 2.0)
    A.softmax(x, 0)
    A.softmax(t, 1)
    keras.regularizers.l1()(x)
    keras.regularizers.l2()(x)
    keras.regularizers.l2(l=0.5)(x)
    keras.regularizers.l1_l2()(x)
    keras.regularizers.l1_l2(0.5)(x)
    keras.regularizers.l1_l2(l2=0.5)(x)
    keras.regularizers.L1L2(0.5)(x)
    keras.regularizers.get("l1")(x)
    keras.regularizers.get("l2")(x)
    keras.regularizers.get("l1_l2")(x)
    keras.regularizers.OrthogonalRegularizer()(x)
    keras.constraints.MaxNorm()(x)
    keras.constraints.MaxNorm(1, 1)(x)
    keras.constraints.MinMaxNorm()(x)
    keras.constraints.MinMaxNorm(3, 4, 0.5, [0, 1])(t)
    keras.constraints.NonNeg()(x)
    keras.constraints.UnitNorm()(x)
    keras.initializers.Constant()((2,))
    keras.initializers.Constant([1, 2])((2, 2))
    keras.initializers.Constant([1, 2, 3, 4])((2, 2))
    keras.initializers.Identity(2)((2, 3))
    keras.initializers.get("ones")((2,))
    K.hard_sigmoid(x)
    K.relu(x, 0.1, 2.0)
    K.elu(x)
    K.softmax(t)
    K.softmax(x, 0)
    K.softplus(x)
    K.sqrt(x)
    K.round(K.constant([0.5, 1.5, -2.5]))
    K.clip(x, 1, -1)
    K.clip(x, 0, None)
    K.clip(i, 1, 2)
    K.l2_normalize(x)
    K.l2_normalize(x * 1e-7, 1)
    K.pow(x, 2)
    K.pow(i, 2)
    K.pow(2.0, x)
    K.pow(p, a=np.float64(0.5))
    K.maximum(x, np.ones(4))
    K.minimum(i, np.ones(4, "int64"))
    K.equal(K.constant([0.1]), np.float64([0.1]))
    K.less(K.constant([0.1], "float64"), 0.1)
    K.dot(x, K.transpose(x))
    K.dot(x, K.permute_dimensions(t, (0, 2, 1)))
    K.batch_dot(x, x, 1)
    K.batch_dot(t, t, 2)
    K.batch_dot(t, t, (1, 1))
    K.batch_dot(t, K.permute_dimensions(t, (0, 2, 1)))
    K.batch_dot(t, t[:, 0], (2, 1))
    K.batch_dot(t[:, 0], t, (1, 2))
    K.batch_dot(images, images, (3, 3))
    K.batch_dot(images, images, (2, 2))
    K.batch_dot(images, K.permute_dimensions(images, (0, 1, 3, 2)))
    K.batch_dot(images[:, :, 0], images, (2, 3))
    K.batch_dot(images, images[:, :, 0], (3, 2))
    K.sum(i)
    K.sum(K.cast(i, "uint8") * 60)
    K.prod(K.cast(i + 1, "int16"), 1)
    K.mean(i, 1)
    K.mean(-i)
    K.mean(i > 1)
    K.var(i * 3, 1)
    K.var(x)
    K.std(x, 0, True)
    K.logsumexp(x, 1)
    K.cumsum(x)
    K.cumprod(x)
    K.argmax(x)
    K.argmin(x)
    K.any(i, 0)
    K.zeros_like(i)
    K.ones_like(i)
    K.ones_like(K.cast(x, "float64"))
    K.eye(2)
    K.eye((2, 3))
    K.zeros((2,), "int32")
    K.constant(1, shape=(2,))
    K.constant([1, 2])
    K.variable(np.arange(2))
    K.arange(3)
    K.arange(-3)
    K.arange(0.0, 1.0, 0.25)
    K.arange(1, 4, dtype="float32")
    K.one_hot(i[0], 3)
    K.in_top_k(x, i[:, 0], 2)
    K.concatenate([x, x])
    K.stack([x, x])
    K.expand_dims(x)
    K.tile(x, [1, 2])
    K.repeat(x, 2)
    K.repeat_elements(x, 2, -1)
    K.batch_flatten(t)
    K.reverse(x, 1)
    K.gather(x, i[0, 1:])
    K.switch(i[:, 0] > 1, x, -x)
    K.switch(i > 1, t[0], -t[0])
    K.temporal_padding(t)
    K.spatial_2d_padding(images[:1, :1, :1])
    K.resize_images(images[:1, :2, :2], 2, 3, "channels_last")
    K.resize_images(images[:1, :2, :2], 2, 3, "channels_last", "bilinear")
    K.resize_images(images[:1, :1], 1, 2, "channels_first", "bilinear")
    K.pool2d(images, (2, 2))
    K.pool2d(images, (3, 3), (2, 2), "same", pool_mode="avg")
    K.conv2d(images, kernel)
    K.conv1d(t, K.permute_dimensions(t, (0, 2, 1)), padding="causal")
    K.depthwise_conv2d(images, kernel)
    K.conv2d_transpose(images[:1, :2, :2], kernel, (1, 4, 4, 3), (2, 2))
    K.bias_add(t, x)
    K.bias_add(t, x[:, 0], "channels_first")
    K.bias_add(t, K.transpose(x), "channels_first")
    K.batch_normalization(x, x[0], p[0], x[1], x[2])
    K.batch_normalization(images, x[:, 0], p[:, 0], None, None)
    K.foldr(lambda total, row: total * 2 + row, x)
    K.rnn(lambda step, states: (step + states[0], [step - states[0]]), t, [t[:, 0]], True, t[:, :, 0] > 0)
    K.binary_crossentropy(K.constant([0, 1, 0.5]), K.constant([1, 0, 0.3]))
    K.binary_crossentropy(p, x, True)
    K.binary_crossentropy(p, K.sigmoid(50 * K.round(x)))
    K.binary_crossentropy(p, A.sigmoid(50 * K.round(x)))
    K.categorical_crossentropy(p, p)
    K.categorical_crossentropy(p, p, axis=0)
    K.categorical_crossentropy(p, x, True)
    K.categorical_crossentropy(p, A.softmax(20 * x))
    K.categorical_crossentropy(t * t, A.softmax(30 * t))
    K.categorical_crossentropy(t * t, K.softmax(30 * t))
    K.sparse_categorical_crossentropy(i[:, 0], p)
    K.sparse_categorical_crossentropy(i[:, :1], K.softmax(20 * x))
    K.sparse_categorical_crossentropy(i[0] // 2, x, True, 0)
    K.in_train_phase(x, -x)
    K.in_test_phase(x, -x)
    K.in_train_phase(x, -x, K.constant(1, "int32") > 0)
"""


def backend_of(keras):
    """Keras 3 keeps `K` only for `tf.keras`."""
    return keras.backend if hasattr(keras.backend, "mean") else importlib.import_module("tensorflow").keras.backend


def tensors(K):
    return {
        "x": K.constant(3 * wave((3, 4), "x")),
        "p": K.constant(0.5 + 0.45 * wave((3, 4), "p")),
        "t": K.constant(wave((2, 3, 4), "t")),
        "i": K.constant([[2, 0, 1, 1], [3, 3, 0, 2], [1, 2, 2, 0]], "int32"),
        "images": K.constant(wave((2, 3, 4, 3), "images")),
        "kernel": K.constant(wave((2, 2, 3, 3), "kernel")),
    }


def array(K, x):
    return np.asarray(K.eval(x) if hasattr(x, "op") else x)


def typed(K, x):
    if isinstance(x, (list, tuple)):
        return [typed(K, each) for each in x]
    values = array(K, x)
    return [values.dtype.name, values]


def call(keras, K, text):
    return typed(K, eval(text, {"keras": keras, "K": K, "A": keras.activations, "np": np, **tensors(K)}))


def repeats(keras, K, name):
    """Whether two calls give the same values: of one initializer and of two, with a seed and without."""
    make = getattr(keras.initializers, name)
    seeded, unseeded = make(seed=3), make()
    pairs = (seeded, seeded), (make(seed=3), make(seed=3)), (unseeded, unseeded), (make(), make())
    return [np.array_equal(array(K, first((3, 3))), array(K, second((3, 3)))) for first, second in pairs]


def repeats_after_seeding_numpy(keras, K):
    def weights():
        np.random.seed(1)
        return array(K, keras.initializers.he_normal()((3, 3)))

    return np.array_equal(weights(), weights())


def seeded_draws_are_alike(K):
    return np.array_equal(*(array(K, K.random_normal((3,), seed=5)) for _ in range(2)))


def moving_average(keras, K):
    """After each of two updates by one op."""
    average = K.variable([10.0])
    if not hasattr(K.constant(0), "numpy"):
        step = K.function([], [K.moving_average_update(average, K.constant([2.0]), 0.75)])
        K.get_session().run(importlib.import_module("tensorflow").global_variables_initializer())
    else:
        step = lambda _: K.moving_average_update(average, K.constant([2.0]), 0.75)  # noqa: E731
    return [[step([]), K.get_value(average)][1] for _ in range(2)]


def built_in_phase(keras, K, phase):
    """A batch norm that was wired up in this phase: what it predicts, and its loss in training."""
    K.set_learning_phase(phase)
    inputs = keras.Input((1,))
    model = keras.Model(inputs, keras.layers.BatchNormalization(momentum=1.0)(inputs))
    model.compile("sgd", "mae")
    x = np.float32([[10], [30]])
    try:
        return [model.predict(x, verbose=0), model.train_on_batch(x, 0 * x)]
    finally:
        K.clear_session()


def preprocessed(keras, network, dtype, data_format):
    """The result, and what is left of the argument."""
    pixels = (np.arange(18).reshape(1, 3, 2, 3) * 14).astype(dtype)
    result = getattr(keras.applications, network).preprocess_input(pixels, data_format=data_format)
    return [result.dtype.name, result, pixels]


def cases(keras):
    K, bind = backend_of(keras), functools.partial
    lines = [*(f"A.get({name!r})(x)" for name in ACTIVATIONS), *map(str.strip, CALLS.strip().splitlines())]
    found = {line: bind(call, keras, K, line) for line in lines}
    for name in RANDOM_INITIALIZERS:
        found[f"repeats {name}"] = bind(repeats, keras, K, name)
    for network in "vgg16 resnet50 xception densenet mobilenet_v2 inception_v3".split():
        for form in ("float32", "channels_last"), ("uint8", "channels_last"), ("float64", "channels_first"):
            found["preprocess_input {} {} {}".format(network, *form)] = bind(preprocessed, keras, network, *form)
    for phase in 0, 1:
        found[f"learning phase {phase}"] = bind(built_in_phase, keras, K, phase)
    found["np.random.seed"] = bind(repeats_after_seeding_numpy, keras, K)
    found["K's seeded draws"] = bind(seeded_draws_are_alike, K)
    found["moving average"] = bind(moving_average, keras, K)
    return found
