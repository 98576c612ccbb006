"""A file is right at every size that it leaves free, or it is not written."""

import math

import numpy as np
import pytest

from levada import keras, ops, tf
from levada.core.device import Device
from levada.core.dispatch import using
from levada.core.errors import ShapeError
from levada.deploy.model import ExportError
from levada.interop.loading import as_model, load
from levada.nn.attention import position_mask
from levada.nn.pooling import Pool
from levada.nn.resizing import resize
from levada.nn.spectra import frame
from tests.deploy.onnx_out.exported import Exported, model_of, noise

FORMULAS = {
    "mean": lambda x: x - ops.reduce_mean(x, [0, 1]),
    "sum_by_a_traced_size": lambda x: ops.reduce_sum(x, 0) / 11,
    "size_as_a_number": lambda x: x * (x.dims[0] * x.dims[1] - 3),
    "size_as_a_tensor": lambda x: x * ops.sqrt(ops.cast(ops.shape(x)[1], "float32")),
    "half": lambda x: x[:, : (x.dims[1] + 1) // 2],
    "shape": lambda x: ops.shape(x),
    "ends": lambda x: x[:, -1] + x[:, x.dims[1] - 1] * x[0, 0],
    "first_ten": lambda x: x[:, :10],
    "all_but_five": lambda x: ops.reshape(x[:, 5:], [x.dims[0], x[:, 5:].dims[1], 3, 1]),
    "joined": lambda x: ops.reshape(ops.transpose(x, [1, 0, 2]), [-1, x.dims[0] * 3]),
    "filled": lambda x: ops.concat([x, ops.ones((*x.dims[:2], 2))], 2),
    "positions": lambda x: x + ops.sin(ops.iota(x.dims[1], "float32")[:, None] / np.array([1, 10, 100], "f")),
    "float_range": lambda x: x * tf.range(tf.shape(x)[1], dtype="float32")[:, None],
    "causal": lambda x: ops.cast(position_mask(x.dims[1], x.dims[1], True), "float32") @ x,
    "all_but_two": lambda x: x[:, : x.dims[1] - 2],
    "backwards": lambda x: x[:, -3::-2],
    "thirds": lambda x: x * ((x.dims[1] - 5) // 3 + x.dims[0] % 4),
    "same_either_way": lambda x: -x if x.dims[1] > 3 else ops.negative(x),
    "strided": lambda x: ops.conv(x, np.float32([[[1], [2], [3]]] * 2), 3, "same"),
    "strided_pools": lambda x: ops.max_pool(x, 2, 3, "same") + ops.average_pool(x, 2, 3, "same"),
    "spread_out": lambda x: ops.conv_transpose(x[:, ::2], np.ones((3, 2, 3), "f"), x.dims[1:2], 2, "same"),
    "doubled": lambda x: resize(x[:, :, None], [2 * x.dims[1], 2]),
    "frames": lambda x: frame(ops.flatten(x, 1), 4, 3, pad_end=True),
    "sorted": lambda x: ops.sort(x, 1),
    "rounded_up": lambda x: Pool([3], [2], [0]).maximum(ops.pad(x, [(0, 0), (2, 0), (0, 0)])),
    "selected": lambda x: ops.reduce_mean(ops.boolean_mask(x, x[..., 0] < 9)[:, None, 1:], 0),
}


@pytest.mark.parametrize("name", FORMULAS)
def test_what_depends_on_a_size_follows_it(name, tmp_path):
    exported = Exported(model_of(FORMULAS[name], (None, None, 3)), tmp_path)
    for shape in (1, 1), (2, 2), (3, 3), (4, 18), (30, 301):
        exported.agrees(noise(*shape, 3))


def test_lengths_that_must_be_equal_share_a_name_and_others_are_independent(tmp_path):
    def function(a, mask, b):
        return ops.reduce_mean(ops.concat([a * mask, b], 1), 1) / b.dims[1], ops.zeros((a.dims[1], b.dims[1]))

    exported = Exported(model_of(function, *[(None, None)] * 3, outputs=["y", "z"]), tmp_path)
    exported.agrees(noise(3, 8), noise(3, 8), noise(3, 13))
    first, last = ["batch", "x0_1"], ["batch", "x2_1"]
    assert exported.shapes() == {"x0": first, "x1": first, "x2": last, "y": ["batch"], "z": ["x0_1", "x2_1"]}


BRANCHING = {
    "when_single": lambda x: x if x.dims[0] == 1 else ops.tanh(x),
    "when_long": lambda x: ops.tanh(x) if x.shape[1] > 512 else x,
    "when_very_long": lambda x: ops.tanh(x) if x.shape[1] > 70_000 else x,
    "at_one_length": lambda x: x * (2 if 3 * x.dims[1] == 150_003 else 1),
    "when_square": lambda x: x * (2 if x.dims[0] == x.dims[1] else 1),
    "capped_in_python": lambda x: x * min(100, x.dims[1]),
    "at_least_one": lambda x: x / max(x.dims[0] - 1, 1) / max(x.dims[1] - 1, 1),
    "cond": lambda x: tf.cond(tf.shape(x)[1] > 2048, lambda: x[:, :2048], lambda: x),
    "where": lambda x: x[:, : tf.where(tf.shape(x)[1] % 2 > 0, 1, tf.shape(x)[1])],
}


@pytest.mark.parametrize("name", BRANCHING)
def test_other_steps_at_other_sizes_become_branches(name, tmp_path):
    kernel = noise(3, 30)
    with pytest.warns(UserWarning, match=r"takes other steps at batch=.* decided at .*test_sizes.py"):
        exported = Exported(model_of(lambda x: BRANCHING[name](x) @ kernel, (None, None, 3)), tmp_path)
    for shape in (1, 1), (1, 100), (2, 1), (3, 3), (2, 101), (2, 513), (1, 50_001), (1, 70_001):
        exported.agrees(x := noise(*shape, 3))
    assert exported.shapes()["y"][::2] == ["batch", 30]
    assert sum(len(array.raw_data) == kernel.nbytes for array in exported.proto.graph.initializer) == 1
    with using(device=Device()):
        np.testing.assert_allclose(load(exported.path)(x), *exported(x), 1e-4, 1e-3)


UNRULY = {
    "unrolled": lambda x: sum(ops.unstack(x, 1)),
    "stacked": lambda x: ops.stack(ops.unstack(x)),
    "squeezed": lambda x: ops.squeeze(x),
    "in_many_ways": lambda x: x * [1.5, 2, 3, 4, 5, 6, 7, 8, 9, 10][min(x.dims[1], 10) - 1],
    "numpy_of_a_size": lambda x: x * np.ones(x.dims, "f"),
    "method_of_an_int": lambda x: x * x.dims[1].bit_length(),
    "logarithm": lambda x: x * math.log(len(x)),
    "table": lambda x: x * np.hanning(x.dims[1]).astype("f")[:, None],
    "smoothed": lambda x: resize(x[..., None], [4, 4], antialias=True),
    "one_batch": lambda x: ops.reshape(x, [3, x.dims[1], 3]),
    "one_length": lambda x: ops.flatten(x, 1) @ np.ones((24, 2), "f"),
}


@pytest.mark.parametrize("name", UNRULY)
def test_what_cannot_follow_a_size_is_refused_until_it_is_fixed(name, tmp_path):
    model = model_of(UNRULY[name], (None, None, 3))
    with pytest.raises(ExportError, match=r"`--batch N` or `--shape"):
        Exported(model, tmp_path)
    assert not list(tmp_path.iterdir())
    Exported(model, tmp_path, shapes={"x0": (3, 8, 3)}).agrees(noise(3, 8, 3))


CAPPED = {
    "slice": lambda x, n: tf.reduce_mean(x[:, :2048], 1),
    "minimum": lambda x, n: tf.reduce_mean(x[:, : tf.minimum(n, 2048)], 1),
    "lower_minimum": lambda x, n: tf.reduce_mean(x[:, : tf.minimum(n, 512)], 1),
    "shape": lambda x, n: tf.reduce_sum(x, 1) / tf.cast(tf.shape(x[:, :2048])[1], "float32"),
    "ones": lambda x, n: tf.reduce_sum(tf.ones_like(x[:, :2048]), 1),
    "padded": lambda x, n: tf.reduce_mean(tf.pad(x, [[0, 0], [0, tf.maximum(2048 - n, 0)], [0, 0]]), 1),
}


@pytest.mark.parametrize("name", CAPPED)
def test_a_length_keeps_its_cap(name, tmp_path):
    capped = keras.layers.Lambda(lambda x: CAPPED[name](x, tf.shape(x)[1]))
    exported = Exported(as_model(keras.Sequential([keras.Input((None, 2)), capped])), tmp_path)
    for length in 1, 30, 2048, 3000:
        exported.agrees(x := noise(1, length, 2))
    np.testing.assert_allclose(load(exported.path)(x), *exported(x), 1e-4, 1e-5)


def test_sizes_that_the_model_refuses_are_no_obstacle(tmp_path):
    def function(x):
        if x.dims[1] % 45 != 17:
            raise ValueError("not this length")
        return ops.reshape(ops.pad(x, [(0, 0), (0, 28)]), [x.dims[0], -1, 45])

    Exported(model_of(function, (None, None)), tmp_path).agrees(noise(1, 107))


def test_lengths_that_the_model_only_compares_are_not_taken_to_be_equal(tmp_path):
    model = model_of(lambda a, b: ops.concat([a, b if a.dims[1] == b.dims[1] else -b], 1), *[(None, None)] * 2)
    with pytest.warns(UserWarning, match="takes other steps"):
        exported = Exported(model, tmp_path)
    for length in 2, 3:
        exported.agrees(noise(4, 2), noise(4, length))


def test_many_inputs_share_their_batch(tmp_path):
    exported = Exported(model_of(lambda *columns: ops.concat(columns, 1), *[(None, 1)] * 40), tmp_path)
    assert {shape[0] for shape in exported.shapes().values()} == {"batch"}


def test_a_batch_may_be_a_later_axis(tmp_path):
    exported = Exported(model_of(lambda state, x: x + state, (None, 2), (None, None, 2)), tmp_path)
    exported.agrees(noise(3, 2), noise(5, 3, 2))
    assert exported.shapes()["x1"] == ["x1_0", "batch", 2]


def test_a_fixed_batch_leaves_other_sizes_free(tmp_path):
    exported = Exported(model_of(UNRULY["logarithm"], (None, None)), tmp_path, batch=4)
    exported.agrees(noise(4, 3))
    assert exported.shapes() == {"x0": [4, "x0_1"], "y": [4, "x0_1"]}


@pytest.mark.parametrize(
    ("declared", "sizes", "message"),
    [
        (None, {}, "needs a fixed shape"),
        ((None, 2), {"shapes": {"z": (1, 2)}}, "has no input 'z'"),
        ((None, 2), {"shapes": {"x0": (1, 3)}}, r"not of shape \(1, 3\)"),
        ((None, 2), {"batch": 0}, "at least 1"),
    ],
)
def test_sizes_that_do_not_fit_are_named(declared, sizes, message, tmp_path):
    with pytest.raises((ExportError, ShapeError), match=message):
        Exported(model_of(ops.tanh, declared), tmp_path, **sizes)
