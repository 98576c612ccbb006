"""The element types and the edge values of `keras.ops`, which only Keras 3 has."""

import functools

import numpy as np

from tests.dialects.backend_cases import typed

VALUES = {
    "nan": np.nan,
    "inf": np.inf,
    "i8": np.int8([[100, -3], [7, 120]]),
    "u8": np.uint8([0, 200, 3]),
    "i32": np.int32([1, -2, 3]),
    "u32": np.uint32([1, 2, 3]),
    "i64": np.int64([1, 2, 2**40 + 1]),
    "f16": np.float16([300, -400, 1000]),
    "odd": np.float32([[1.5, np.nan, 3, 2], [np.nan] * 4, [0.25, -np.inf, 4, 1]]),
    "ramp": np.arange(11, dtype="float32"),
    "image": (np.arange(18).reshape(2, 3, 3) * 101 % 256).astype("uint8"),
}

CALLS = """
    O.nansum(odd, 1)
    O.nanprod(odd[:2], 1)
    O.nancumsum(odd[0])
    O.nancumprod(odd[0].astype("float64"))
    O.nanmax(odd.astype("float64"), 1)
    O.nanmin(u8)
    O.nanmin(odd[:0])
    O.median(odd, 1)
    O.quantile(odd[0], [0, 1.0])
    O.quantile(np.float32([1, inf, inf]), 0.75)
    O.quantile(np.float32([1, 2, inf]), 0.75, method="lower")
    O.percentile(ramp, [10, 30, 70, 90], method="higher")
    O.argmax(np.float32([-0.0, 0.0]))
    O.argmin(np.float32([0.0, -0.0]))
    O.hypot(np.float32([nan, 3]), np.float32([inf, 4]))
    O.heaviside(np.float32([nan, -1, 0, 2]), 0.5)
    O.ldexp(np.float32([0, inf, 3]), np.int32([200, -200, 2]))
    O.floor_divide(np.float32([1, 6, -1, 1, 1]), np.float32([0.1, 0.2, 0.1, 0, -inf]))
    O.isclose(np.int32([10**6, 5]), np.int32([10**6 + 1, 5]))
    O.segment_max(np.float32([1, 2]), np.int32([0, 2]), sorted=True)
    O.segment_min(i8, np.int32([0, 2]), sorted=True)
    O.segment_max(i32, np.int32([0, 2, 2]))
    O.cumsum(i8)
    O.cumprod(u8[1:])
    O.cumsum(u8 > 0)
    O.sum(i8)
    O.matmul(i8, i8)
    O.einsum("ij,jk", i8, i8)
    O.bincount(np.int32([0, 0, 1]), np.uint8([200, 200, 1]))
    O.less(u8, 300)
    O.greater(u8, -1)
    O.mod(u8, 300)
    O.bitwise_or(u8, 256)
    O.left_shift(u8, 1)
    O.add(u8, 1)
    O.add(i32, u32)
    O.abs(u8 > 0)
    O.sqrt(i64)
    O.mean(i64)
    O.divide(i64, 2)
    O.divide(i32, 2)
    O.sigmoid(i32)
    O.softsign(i32)
    O.hard_sigmoid(i32)
    O.clip(ramp, np.float64(0.5), np.float64([1.5]))
    O.convert_to_tensor(2**40)
    O.subtract(O.array([0.1, 2**24 + 1], "float64"), np.float64([0.1, 2**24]))
    O.subtract(O.linspace(0.1, 0.3, 2, dtype="float64"), np.float64([0.1, 0.3])) * 1e9
    O.subtract(O.arange(0.1, 0.25, 0.1, dtype="float64"), np.float64([0.1, 0.2])) * 1e9
    O.arange(2**33, 2**33 + 2, dtype="int64")
    O.linspace(-5, 0, 4, dtype="int32")
    O.linspace(0, 1, 1, retstep=True)
    O.logspace(0, 2, 4, dtype="int32")
    O.vstack([i32, i32])
    O.roll(i8, (1, 2), (1,))
    O.slice_update(i32, [2], np.int32([8, 9]))
    O.average(i8, (1,), np.float32([1, 3]))
    O.cross(i32[:2], i32[1:])
    O.cross(i32[:2], i32)
    O.pinv(np.float32([[1, 0], [0, 1e-6]]))
    O.stft(ramp, 4, 4, 6, None)
    O.moments(O.array(f16), [0])
    O.round(O.rms_normalization(f16), 1)
    O.log_softmax(i8, (0, 1))
    O.dot_product_attention(*(ramp[:n].reshape(1, 2, -1, 1) / 9 for n in (8, 4, 4)))
    O.binary_crossentropy(np.float32([0, 1]), O.sigmoid(np.float32([50, -50])))
    O.categorical_crossentropy(np.float32([[0, 1]]), O.softmax(np.float32([[50, 0]]), 1))
    O.image.resize(image, (3, 2))
    O.image.resize(image, (2, 5), "bicubic")
    O.image.resize(image / 255, (1, 1))
    O.image.rgb_to_grayscale(image)
    O.image.rgb_to_grayscale(image[..., :1] * 1.0)
    keras.random.normal((1,), 0.1, 0.0, "float64") * 1e9 - 1e8
    keras.random.uniform((3,), seed=1) == keras.random.uniform((3,), seed=keras.random.SeedGenerator(1))
"""

SYMBOLIC_CALLS = """
    O.squeeze(keras.Input((1, 3)))
    O.split(keras.Input((None,)), [1, 3], 1)[1]
    O.repeat(keras.Input((3,)), [1, 2], 0)
    O.searchsorted(keras.Input(()), keras.Input((3,), 2))
"""


def evaluate(keras, text):
    return eval(text, {"keras": keras, "O": keras.ops, "np": np, **VALUES})


def values(keras, text):
    return typed(keras.backend, evaluate(keras, text))


def symbolic(keras, text):
    x = evaluate(keras, text)
    return [keras.ops.dtype(x), list(x.shape)]


def cases(keras):
    return {
        line.strip(): functools.partial(observe, keras, line.strip())
        for observe, calls in ((values, CALLS), (symbolic, SYMBOLIC_CALLS))
        for line in calls.strip().splitlines()
    }
