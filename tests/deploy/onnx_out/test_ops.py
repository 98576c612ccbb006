"""Every declared op either gives its own results in ONNX Runtime, or is refused."""

import numpy as np
import pytest

from levada import ops
from levada.core import nest
from levada.core.conversion import convert
from levada.deploy.model import ExportError, Model
from levada.ops.slicing import Pad
from tests.deploy.onnx_out.exported import Exported, model_of, noise
from tests.ops.cases import CASES
from tests.ops.declaration import N
from tests.ops.test_declared import with_gradients

LACKING = "lgamma repeat searchsorted unique inv slogdet solve cholesky expm pinv lstsq eigh qr svd".split()
"""The ops that ONNX has no form for, by the first word of their cases. Two norms need `svd` too."""


@pytest.mark.parametrize("case", CASES, ids=repr)
def test_an_op_means_the_same(case, tmp_path):
    arrays = case.arrays(np.float32)
    inputs = {
        f"x{i}": convert(array).type.with_shape(None if size is N else size for size in x.shape)
        for i, (x, array) in enumerate(zip(case.inputs, arrays, strict=True))
    }
    count = len(nest.flatten(case.op(*map(convert, arrays))))
    model = Model(lambda *xs: nest.flatten(case.op(*xs)), inputs, [f"y{i}" for i in range(count)])
    if case.name.split()[0] in LACKING or case.name in ("norm 2 (2, 1)", "norm nuc (1, 2)"):
        with pytest.raises(ExportError, match="cannot be exported to ONNX: ONNX has no such op"):
            Exported(model, tmp_path)
        return
    if case.name == "expand_and_squeeze":  # Squeezing all axes gives a batch of 1 another rank.
        with pytest.raises(ExportError, match="another rank or element type at batch=1"):
            Exported(model, tmp_path)
        Exported(model, tmp_path, batch=4).agrees(*case.arrays(np.float32, 4))
        return
    exported = Exported(model, tmp_path)
    for size in 1, 6:
        exported.agrees(*case.arrays(np.float32, size))


@pytest.mark.parametrize(
    "function",
    [
        lambda x: ops.conv(x, ops.tanh(x[0, :2, :2, :, None]) * np.ones(4, "f"), 2, "same"),
        lambda x: ops.max_pool(x, 3, 2, "same"),
        lambda x: x[:, ::-2, 1::3],
    ],
)
def test_a_model_may_hold_gradients(function, tmp_path):
    model = model_of(with_gradients(function), (None, 6, 5, 2), outputs=["y", "gradient"])
    Exported(model, tmp_path).agrees(noise(3, 6, 5, 2))


@pytest.mark.parametrize("dtype", ["int8", "uint8", "int16", "int32", "int64"])
def test_integers_keep_their_rounding_and_their_bits(dtype, tmp_path):
    def function(x, y):
        counts = y % 70
        return x // y, x % y, ops.left_shift(x, counts), ops.right_shift(x, counts), ~x & y, ops.reduce_max(x, 1)

    values = np.array([[-128, -7, -1, 0, 1, 7, 127, 100]] * 3).astype(dtype)
    divisors = np.array([[2], [-3], [69]]).astype(dtype)
    model = model_of(function, (None, 8), (None, 1), dtype=dtype, outputs=list("abcdef"))
    Exported(model, tmp_path).agrees(values, divisors)


def test_formulas_hold_at_their_edges(tmp_path):
    def function(x):
        return ops.expm1(x) / x, ops.log1p(x) / x, ops.atan2(x[:, None], x), ops.cast(ops.tile(x, [4]), "uint8")

    edges = np.array([-300, -1, -1e-20, -0.0, 0, 1e-7, 1, 300], "f")
    with np.errstate(all="ignore"):
        Exported(model_of(function, (None,), outputs=list("abcd")), tmp_path).agrees(edges)


def test_a_branch_may_only_hand_on_a_transposed_tensor_or_a_padded_scalar(tmp_path):
    def function(x):
        turned, total = ops.transpose(x), Pad(())(ops.reduce_sum(x), convert(0.0))
        return ops.cond(total > 0, lambda: turned, lambda: -turned)

    exported = Exported(model_of(function, (None, 2)), tmp_path)
    for sign in 1, -1:
        exported.agrees(sign * abs(noise(3, 2)))


def test_branches_and_loops_nest(tmp_path):
    def function(x):
        def step(state):
            count, y = state
            return count + 1, ops.cond(
                count % 2 > 0, lambda: y * 2 + ops.ones_like(y) / x.dims[0], lambda: y + abs(x)
            )

        return ops.while_loop(lambda state: ops.reduce_mean(state[1]) < 20, step, (convert(0), x))

    exported = Exported(model_of(function, (None, 2), outputs=["count", "y"]), tmp_path)
    for x in noise(3, 2), noise(1, 2) + 50:
        exported.agrees(x)
    assert exported.counts["Loop"] == 1
