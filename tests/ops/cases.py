"""One declaration for each op."""

import functools
import math
import statistics

import numpy as np

from levada import ops
from tests.ops import meanings
from tests.ops.declaration import Case, N, bools, fixed, floats, fractions, ints, positive, regular

CASES = []


def case(*declaration):
    CASES.append(Case(*declaration))


def both(name, function, *inputs):
    """For an expression that is spelled alike for tensors and for arrays."""
    case(name, function, function, *inputs)


def same_name(names, *inputs):
    for name in names.split():
        case(name, getattr(ops, name), getattr(np, name), *inputs)


# Elementwise
same_name("negative absolute square sign floor ceil rint exp expm1 sin cos sinh cosh tanh atan asinh", floats(N, 5))
same_name("sqrt log log1p", positive(N, 5))
same_name("tan asin acos atanh", fractions(N, 5))
same_name("acosh", floats(N, 5, low=1.2))
same_name("add subtract multiply maximum minimum atan2", floats(N, 1, 4), floats(2, 1))
same_name("divide floor_divide mod", floats(N, 4), positive(4))
same_name("power", positive(N, 4), floats(4))
same_name("equal not_equal less less_equal greater greater_equal", ints(N, 4), ints(4))
same_name("bitwise_and bitwise_or bitwise_xor left_shift right_shift", ints(N, 4, low=-9, high=9), ints(4))
same_name("invert", bools(N, 4))
same_name("where", bools(N, 1), floats(4), floats(N, 4))
same_name("clip", floats(N, 4), floats(4, high=-0.5), positive())
both(
    "integer_division",
    lambda x, y: (x // y, x % y, x // -y, x % -y, x / y),
    ints(N, 4, low=-9, high=9),
    ints(4, low=1),
)
both("numbers_as_operands", lambda x: (2 - x, 1 / x, x**3, 2**x, x**0.5, -x * 0.0), positive(N))
case("hypot", ops.hypot, np.hypot, positive(N, 5), positive(N, 5))
case("rsqrt", ops.rsqrt, lambda x: x**-0.5, positive(N, 5))
case("sigmoid", ops.sigmoid, lambda x: (1 + np.tanh(x / 2)) / 2, floats(N, 5))
case("erf", lambda x: (ops.erf(x), 1 - ops.erfc(x)), lambda x: [meanings.each(math.erf)(x)] * 2, floats(N, 5))
case(
    "erfinv",
    ops.erfinv,
    meanings.each(lambda y: statistics.NormalDist().inv_cdf((y + 1) / 2) / 2**0.5),
    fractions(N, 5),
)
case("lgamma", ops.lgamma, meanings.each(math.lgamma), positive(N, 5))
case("erfcinv", lambda x: ops.erfcinv(ops.erfc(x)), lambda x: x, floats(N, 5))
case("reciprocal", ops.reciprocal, np.reciprocal, positive(N, 5))
case("softsign", ops.softsign, lambda x: x / (1 + abs(x)), floats(N, 5))
case("multiply_no_nan", ops.multiply_no_nan, np.multiply, floats(N, 1), floats(5))
case("euclidean_norm", lambda x: ops.euclidean_norm(x, 1), lambda x: np.linalg.norm(x, axis=1), floats(N, 5))
case(
    "truncate_divide",
    lambda x, y: (ops.truncate_divide(x, y), ops.truncate_mod(x, y)),
    lambda x, y: (np.trunc(x / y), np.fmod(x, y)),
    ints(N, 5, low=-9, high=9),
    fixed([2, -2, 3, -4, 1]),
)
case("digamma", ops.digamma, meanings.digamma, fixed([-2.4, -0.3, 0.2, 0.7, 3.0, 40.0]))
case("cast", lambda x: ops.cast(x * 9, "int32"), lambda x: np.trunc(x * 9), floats(N, 5))
case("bitcast", lambda x: ops.bitcast(x, "uint32") % 7, lambda x: x.astype(np.int64) % 2**32 % 7, ints(N, low=-9))
case("add_n", lambda x, y: ops.add_n([x, y, x]), lambda x, y: 2 * x + y, floats(N, 2), floats(N, 2))
case(
    "divide_no_nan",
    lambda x, k: ops.divide_no_nan(x, x * x * ops.cast(k, x.dtype)),
    lambda x, k: k / x,
    positive(N, 4),
    ints(4, high=2),
)
case(
    "finiteness",
    lambda x: (ops.is_nan(x), ops.is_inf(x), ops.is_finite(x)),
    lambda x: (np.isnan(x), np.isinf(x), np.isfinite(x)),
    fixed([1.0, np.inf, -np.inf, np.nan]),
)

# Activations and losses
case("relu", ops.relu, lambda x: x * (x > 0), floats(N, 5))
case("softplus", ops.softplus, lambda x: np.logaddexp(x, 0), floats(N, 5))
case("softmax", lambda x: ops.softmax(x, 1), lambda x: meanings.softmax(x, 1), floats(N, 5, 2))
case("log_softmax", ops.log_softmax, lambda x: np.log(meanings.softmax(x)), floats(N, 5))
case(
    "softmax_cross_entropy",
    lambda p, x: ops.softmax_cross_entropy(ops.softmax(p), x),
    lambda p, x: -(meanings.softmax(p) * np.log(meanings.softmax(x))).sum(-1),
    positive(N, 5),
    floats(N, 5),
)
case(
    "sparse_softmax_cross_entropy",
    ops.sparse_softmax_cross_entropy,
    lambda k, x: -np.log((np.eye(3)[k] * meanings.softmax(x)).sum(-1)),
    ints(N, 2),
    floats(N, 2, 3),
)
case(
    "sigmoid_cross_entropy",
    ops.sigmoid_cross_entropy,
    lambda p, x: p * np.logaddexp(0, -x) + (1 - p) * np.logaddexp(0, x),
    positive(N, 5),
    floats(N, 5),
)
for name, axes, shape in ("batch", (0, 1), (4,)), ("layer", (2,), (4,)), ("instance", (1,), (3, 1, 4)):
    case(
        f"{name}_norm",
        lambda x, s, o, axes=axes: ops.normalize(x, axes, 1e-3, s, o),
        lambda x, s, o, axes=axes: meanings.normalize(x, axes, s, o),
        floats(3, 5, 4),
        floats(*shape),
        floats(*shape),
    )
case(
    "norm_with_wide_offset",
    lambda x, o: ops.normalize(x, 0, 1e-3, 2.0, o),
    lambda x, o: meanings.normalize(x, 0, 2, o),
    floats(3, 4),
    floats(3, 4),
)

# Reductions
for kind in "sum", "prod", "max", "min", "mean":
    op, meaning = getattr(ops, f"reduce_{kind}"), getattr(np, kind)
    case(
        f"reduce_{kind}",
        lambda x, f=op: (f(x, (1, -1)), f(x, 2, True), f(x, [])),
        lambda x, f=meaning: (f(x, (1, -1)), f(x, 2, keepdims=True), x),
        floats(N, 3, 2, 2),
    )
case("reduce_everything", ops.reduce_sum, np.sum, floats(N, 4))
case("reduce_prod_with_zero", ops.reduce_prod, np.prod, fixed([2.0, 0.0, 3.0]))
case(
    "any_and_all",
    lambda x: (ops.reduce_max(x, 0), ops.reduce_min(x, 0)),
    lambda x: (x.any(0), x.all(0)),
    bools(N, 9),
)
case("moments", lambda x: ops.moments(x, 1), lambda x: (x.mean(1), x.var(1)), floats(N, 5))
case("logsumexp", lambda x: ops.logsumexp(x, 1), lambda x: np.logaddexp.reduce(x, 1), floats(N, 5))
case(
    "arg_extremes",
    lambda x: (ops.argmax(x, 1), ops.argmin(x)),
    lambda x: (x.argmax(1), x.argmin(-1)),
    ints(N, 5, 4),
)
for kind, combine in {"sum": np.add, "prod": np.multiply, "max": np.maximum, "min": np.minimum}.items():
    case(
        f"cumulative_{kind}",
        lambda x, kind=kind: ops.cumulative(kind, x, 1),
        lambda x, f=combine: f.accumulate(x, 1),
        floats(N, 4),
    )
    case(
        f"scatter_{kind}",
        lambda t, u, kind=kind: ops.scatter(t, [2, 0, 2], u, kind),
        lambda t, u, f=combine: meanings.scatter(f, t, [2, 0, 2], u),
        floats(4, N),
        floats(3, N),
    )
case(
    "cumulative_backwards",
    lambda x: ops.cumulative("sum", x, -1, True, True),
    lambda x: x.sum(-1, keepdims=True) - x.cumsum(-1),
    floats(2, N),
)
case(
    "sort",
    lambda x: (ops.sort(x, 1), ops.sort(x, 0, True)),
    lambda x: (np.sort(x, 1), -np.sort(-x, 0)),
    floats(N, 5),
)
case(
    "argsort",
    lambda x: (ops.argsort(x), ops.argsort(x, descending=True)),
    lambda x: (x.argsort(stable=True), (-x).argsort(stable=True)),
    ints(N, 7),
)
case("top_k", lambda x: ops.top_k(x, 2), lambda x: (-np.sort(-x)[:, :2], np.argsort(-x)[:, :2]), floats(N, 5))
case("in_top_k", lambda k, x: ops.in_top_k(k, x, 2), lambda k, x: x.argmin(1) != k, ints(N), floats(N, 3))

# Shapes
case("reshape", lambda x: ops.reshape(x, [-1, 3, 2]), lambda x: x.reshape(len(x), 3, 2), floats(N, 6))
case("reshape_by_a_tensor", ops.reshape, np.reshape, floats(2, 6), fixed([4, -1]))
case(
    "expand_and_squeeze",
    lambda x: (ops.expand_dims(x, -2), ops.squeeze(x, 1), ops.squeeze(x)),
    lambda x: (x[:, :, None], x[:, 0], x[:, 0]),
    floats(N, 1, 2),
)
case("flatten", lambda x: ops.flatten(x, 1), lambda x: x.reshape(len(x), 6), floats(N, 2, 3))
case(
    "transpose",
    lambda x: (ops.transpose(x), ops.transpose(x, [1, 2, 0]), ops.move_axis(x, -1, 0)),
    lambda x: (x.T, x.transpose(1, 2, 0), np.moveaxis(x, -1, 0)),
    floats(N, 2, 4),
)
case(
    "broadcast_to",
    lambda x, y: ops.broadcast_to(x, ops.shape(y)),
    lambda x, y: x + 0 * y,
    floats(2, 1),
    floats(N, 2, 4),
)
case("tile", lambda x: ops.tile(x, [2, 3]), lambda x: np.tile(x, [2, 3]), floats(N, 2))
case(
    "repeat",
    lambda x, k: (ops.repeat(x, 2, 0), ops.repeat(x, k, 1)),
    lambda x, k: (x.repeat(2, 0), x.repeat(k, 1)),
    floats(N, 3),
    fixed([2, 0, 3]),
)
case("roll", lambda x: ops.roll(x, [1, -7], [0, 1]), lambda x: np.roll(x, [1, -7], [0, 1]), floats(N, 5))
case("reverse", lambda x: ops.reverse(x, [0, -1]), lambda x: x[::-1, :, ::-1], floats(N, 2, 4))
case(
    "reverse_sequence",
    ops.reverse_sequence,
    lambda x, k: np.stack([x[0, [1, 0, 2]], x[1, ::-1]]),
    floats(2, 3, N),
    fixed([2, 3]),
)
case(
    "concat",
    lambda x, y: ops.concat([x, y, x], 0),
    lambda x, y: np.concatenate([x, y, x]),
    floats(N, 2),
    floats(1, 2),
)
case("stack", lambda x, y: ops.stack([x, y], -1), lambda x, y: np.stack([x, y], -1), floats(N, 2), floats(N, 2))
case(
    "split",
    lambda x: ops.split(x, 2, 1) + ops.split(x, [1, -1], 1),
    lambda x: np.split(x, 2, 1) + np.split(x, [1], 1),
    floats(N, 4),
)
case("unstack", lambda x: ops.unstack(x, 1, 2), lambda x: list(x.T), floats(N, 2))
case(
    "pad",
    lambda x, v: ops.pad(x, [(1, 0), (2, 1)], v),
    lambda x, v: np.pad(x, [(1, 0), (2, 1)], constant_values=v),
    floats(N, 2),
    floats(),
)
for mode in "reflect", "symmetric":
    case(
        f"pad_{mode}",
        lambda x, mode=mode: ops.pad(x, [(0, 0), (2, 1), (0, 3)], mode=mode),
        lambda x, mode=mode: np.pad(x, [(0, 0), (2, 1), (0, 3)], mode),
        floats(N, 3, 4),
    )
case(
    "space_to_depth",
    lambda x: ops.space_to_depth(x, 2),
    lambda x: np.concatenate([x[:, i::2, j::2] for i in (0, 1) for j in (0, 1)], -1),
    floats(N, 4, 6, 2),
)
case("depth_to_space", lambda x: ops.depth_to_space(ops.space_to_depth(x, 2), 2), np.copy, floats(N, 4, 6, 2))
case("meshgrid", lambda x, y: ops.meshgrid([x, y], cartesian=True), np.meshgrid, floats(N), floats(2))
case(
    "sizes",
    lambda x: (ops.shape(x), ops.size(x), ops.zeros_like(x), ops.ones_like(x)),
    lambda x: (np.array(x.shape), x.size, 0 * x, x**0),
    floats(N, 2),
)
case("arange", ops.arange, np.arange, fixed(7), fixed(-2), fixed(-3))
case("linspace", lambda a, b: ops.linspace(a, b, 5), lambda a, b: np.linspace(a, b, 5), floats(N), floats())
case(
    "one_hot",
    lambda k: ops.one_hot(k, 3, 5, -1, 1),
    lambda k: np.where(k[:, None] == np.arange(3)[:, None], 5, -1),
    ints(N, 2, low=-1, high=4),
)

# Picking and writing
both("index", lambda x: (x[:, 1], x[..., None, ::-2], x[1:, -3:-1, -1], x[:, 4:0:-3], x[:, 3:1]), floats(N, 5, 4))
both("index_by_tensors", lambda x, i, j: (x[:, i], x[:, i:j], x[:, -j]), floats(N, 5), fixed(1), fixed(4))
both("boolean_mask", lambda x, mask: x[mask], floats(N, 4, 2), bools(N, 4))
case(
    "slice_from",
    lambda x, start: (ops.slice_from(x, start, [-1, 2]), ops.slice_from(x, [0, 1], [-1, 3])),
    lambda x, start: (x[:, 2:4], x[:, 1:4]),
    floats(N, 5),
    fixed([0, 2]),
)
case(
    "with_item",
    lambda x, v: ops.with_item(x, np.s_[:, 1], v),
    lambda x, v: np.stack([x[:, 0], v], 1),
    floats(N, 2),
    floats(N),
)
case("nonzero", ops.nonzero, np.argwhere, bools(N, 4))
case(
    "gather",
    lambda x, k: (ops.gather(x, k), ops.gather(x, k, 1)),
    lambda x, k: (x[k], x[:, k]),
    floats(3, 4, 2),
    ints(N, 2),
)
case(
    "gather_in_batches",
    lambda x, k: ops.gather(x, k, 2, 1),
    lambda x, k: np.take_along_axis(x, k[:, None], 2),
    floats(N, 2, 4),
    ints(N, 5),
)
case("gather_nd", ops.gather_nd, lambda x, k: x[k[:, 0], k[:, 1]], floats(3, 4, 2), ints(N, 2))
case(
    "take_along_axis",
    lambda x, k: ops.take_along_axis(x, k, 1),
    lambda x, k: np.take_along_axis(x, k, 1),
    floats(N, 4),
    ints(N, 5),
)
case(
    "scatter_set",
    lambda t, u: ops.scatter(t, [2, 0], u),
    lambda t, u: np.stack([u[1], t[1], u[0]]),
    floats(3, N),
    floats(2, N),
)
case(
    "scatter_nd",
    lambda t, k, u: ops.scatter_nd(t, k, u, "sum"),
    functools.partial(meanings.scatter, np.add),
    floats(3, 3, 2),
    ints(N, 2),
    floats(N, 2),
)
case(
    "scatter_along_axis",
    lambda t, k, u: ops.scatter_along_axis(t, k, u, 1),
    lambda t, k, u: np.where(k == np.arange(3), u, t),
    floats(N, 3),
    ints(N, 1),
    floats(N, 1),
)
case(
    "segment_sum",
    lambda x, k: ops.segment_reduce("sum", x, k, 3),
    lambda x, k: (k == np.arange(3)[:, None]) @ x,
    floats(N, 2),
    ints(N, low=-1),
)
for kind, meaning in ("mean", np.mean), ("max", np.max):
    case(
        f"segment_{kind}",
        lambda x, k, kind=kind: ops.segment_reduce(kind, x, k, 2),
        lambda x, k, f=meaning: np.stack([f(x[k == i], 0) for i in (0, 1)]),
        floats(5, N),
        fixed([1, 0, -1, 1, 1]),
    )
case(
    "bincount", lambda k: ops.bincount(k, 3), lambda k: np.bincount(k.ravel(), minlength=5)[:3], ints(N, 4, high=5)
)
case(
    "searchsorted",
    lambda e, x: ops.searchsorted(e, x, True),
    lambda e, x: (e <= x[..., None]).sum(-1),
    fixed([0, 1, 1, 3]),
    ints(N, 2, low=-1, high=5),
)
case("unique", ops.unique, lambda x: ([5, 1, 3], [0, 1, 0, 2, 1], [2, 2, 1]), fixed([5, 1, 5, 3, 1]))

# Products and matrices
both("matmul", lambda a, b, c: (a @ b, a @ c), floats(N, 2, 5), floats(5, 4), floats(2, 1, 5, 3))
case(
    "matmul_transposed",
    lambda a, b: ops.matmul(a, b, True, True),
    lambda a, b: a.T @ b.T,
    floats(N, 2),
    floats(4, N),
)
case(
    "tensordot",
    lambda a, b: (ops.tensordot(a, b, 1), ops.tensordot(a, b, [[1, 2], [1, 0]])),
    lambda a, b: (np.tensordot(a, b, 1), np.tensordot(a, b, [[1, 2], [1, 0]])),
    floats(N, 2, 4),
    floats(4, 2),
)
for equation, *shapes in [
    ("bqhd,bkhd->bhqk", (N, 2, 2, 3), (N, 4, 2, 3)),
    ("...ij,...j", (N, 1, 2, 4), (2, 4)),
    ("bii->bi", (N, 4, 4)),
    ("ab,bc,cd->da", (N, 2), (2, 4), (4, 2)),
]:
    case(
        f"einsum {equation}",
        functools.partial(ops.einsum, equation),
        functools.partial(np.einsum, equation),
        *(floats(*shape) for shape in shapes),
    )
case(
    "band_part",
    lambda x: (ops.band_part(x, 1, 0), ops.band_part(x, -1, 1)),
    lambda x: (np.triu(np.tril(x), -1), np.tril(x, 1)),
    floats(N, 3, 4),
)
case(
    "diagonal",
    lambda x: [ops.diagonal(x, k) for k in (-1, 0, 2)],
    lambda x: [x.diagonal(k, 1, 2) for k in (-1, 0, 2)],
    floats(N, 3, 4),
)
case(
    "diag", lambda x: [ops.diag(x, k) for k in (-1, 0, 2)], lambda x: [np.diag(x, k) for k in (-1, 0, 2)], floats(N)
)
same_name("cross", floats(N, 3), floats(N, 3))
for order, axis in (
    (None, 1),
    (1, 1),
    (3, 2),
    (np.inf, 1),
    ("fro", (1, 2)),
    (1, (2, 1)),
    (2, (2, 1)),
    ("nuc", (1, 2)),
):
    case(
        f"norm {order} {axis}",
        functools.partial(ops.norm, order=order, axis=axis),
        functools.partial(np.linalg.norm, ord=order, axis=axis),
        floats(2, 3, 4),
    )
case(
    "clip_by_norm",
    lambda x: ops.clip_by_norm(x, 2.0, 1),
    lambda x: x * np.minimum(1, 2 / np.linalg.norm(x, axis=1, keepdims=True)),
    floats(N, 3),
)
for name in "inv", "det", "slogdet":
    case(name, getattr(ops.linalg, name), getattr(np.linalg, name), regular(N, 3, 3))
case("solve", ops.linalg.solve, lambda a, b: np.linalg.inv(a) @ b, regular(3, 3), floats(N, 3, 2))
case(
    "cholesky",
    lambda a: ops.linalg.cholesky(ops.matmul(a, a, True)),
    lambda a: np.linalg.cholesky(a.mT @ a),
    regular(N, 3, 3),
)
case("expm", ops.linalg.expm, meanings.expm, floats(N, 3, 3))
case("pinv", lambda a: ops.linalg.pinv(a, 1e-6), lambda a: np.linalg.inv(a.T @ a) @ a.T, floats(5, 2))
case("lstsq", ops.linalg.lstsq, lambda a, b: np.linalg.lstsq(a, b)[0], floats(2, 4), floats(2, 3))
# A decomposition's vectors have no fixed sign, so they are compared by their squares.
for name, shape in ("eigh", (3, 3)), ("qr", (4, 2)), ("qr", (2, 4)), ("svd", (4, 2)), ("svd", (2, 4)):
    op = getattr(ops.linalg, name)
    reduced = functools.partial(getattr(np.linalg, name), **({"full_matrices": False} if name == "svd" else {}))
    case(
        f"{name} {shape}",
        lambda a, f=op: [y * y for y in f(a)],
        lambda a, f=reduced: [y * y for y in f(a)],
        floats(N, *shape),
    )


# Convolution and pooling
def convolution(name, image, filters, strides, dilations, padding, widths):
    """The convolution and its transpose. `widths` is what `padding` comes to."""
    groups, movement = image[-1] // filters[-2], (strides, dilations, widths)
    result = meanings.conv(np.zeros((1, *image)), np.zeros(filters), *movement).shape[1:]
    case(
        f"conv_{name}",
        lambda x, w: ops.conv(x, w, strides, padding, dilations),
        lambda x, w: meanings.conv(x, w, *movement),
        floats(N, *image),
        floats(*filters),
    )
    case(
        f"conv_transpose_{name}",
        lambda y, w: ops.conv_transpose(y, w, image[:-1], strides, padding, dilations, groups),
        lambda y, w: meanings.conv_transpose(y, w, image[:-1], *movement, groups),
        floats(N, *result),
        floats(*filters),
    )


convolution("1d_dilated", (9, 2), (3, 2, 5), [1], [2], "same", [(2, 2)])
convolution("2d_strided", (6, 7, 3), (3, 2, 3, 4), [2, 3], [1, 1], "same", [(0, 1), (0, 1)])
convolution("2d_grouped", (5, 6, 4), (2, 3, 2, 6), [2, 1], [2, 1], [(1, 0), (0, 3)], [(1, 0), (0, 3)])
convolution("2d_depthwise", (5, 5, 3), (3, 3, 1, 6), [1, 1], [1, 1], "same", [(1, 1), (1, 1)])
convolution("3d", (4, 3, 6, 2), (2, 2, 3, 2, 3), [1, 1, 2], [1, 1, 1], "valid", [(0, 0)] * 3)


def pooling(name, image, sizes, strides, dilations, padding, widths):
    def declare(kind, op, reduce, filling):
        case(
            f"{kind}_{name}",
            lambda x: op(x, sizes, strides, padding, dilations),
            lambda x: meanings.pool(reduce, filling, x, sizes, strides, dilations, widths),
            floats(N, *image),
        )

    declare("max_pool", ops.max_pool, np.max, -np.inf)
    declare("average_pool", ops.average_pool, np.nanmean, np.nan)


pooling("1d", (9, 2), [3], [1], [2], [(1, 2)], [(1, 2)])
pooling("2d", (6, 5, 2), [3, 3], [2, 2], [1, 1], "same", [(0, 1), (1, 1)])
pooling("3d", (4, 5, 2, 2), [2, 2, 2], [2, 2, 2], [1, 1, 1], "valid", [(0, 0)] * 3)
case(
    "average_pool_counting_padding",
    lambda x: ops.average_pool(x, 3, 2, "same", count_padding=True),
    lambda x: meanings.pool(np.mean, 0, x, [3], [2], [1], [(0, 1)]),
    floats(N, 6, 2),
)
case(
    "patches",
    lambda x: ops.patches(x, 3, 2, "same"),
    lambda x: meanings.windows(x, [3], [2], [1], [(0, 1)]).swapaxes(2, 3),
    floats(N, 6, 2),
)


# Control flow
def recurrence(state, items, w, reverse=False, scan=ops.traced_scan):
    return scan(lambda state, item: (ops.tanh(state @ w + item),) * 2, state, items, reverse)


def repeated(x, w, count):
    return ops.while_loop(lambda s: s[0] < count, lambda s: (s[0] + 1, ops.sin(s[1] * w)), (0, x))[1]


def doubled(x, count):
    def step(state):
        return state[0] + 1, ops.concat([state[1], state[1] * state[1]], 0)

    return ops.while_loop(lambda state: state[0] < count, step, (0, x), [(), None])[1]


case("scan", recurrence, meanings.recurrence, floats(2, 3), floats(N, 2, 3), floats(3, 3))
case(
    "scan_backwards",
    functools.partial(recurrence, reverse=True, scan=ops.scan),
    functools.partial(meanings.recurrence, reverse=True),
    floats(N, 3),
    floats(4, N, 3),
    floats(3, 3),
)
case("while_loop", repeated, lambda x, w, count: np.sin(np.sin(x * w) * w), floats(N, 2), floats(2), fixed(2))
case("while_loop_of_no_steps", repeated, lambda x, w, count: x, floats(N, 2), floats(2), fixed(0))
case("while_loop_that_grows", doubled, lambda x, count: np.concatenate([x, x**2, x**2, x**4]), floats(N), fixed(2))
for taken in True, False:
    case(
        f"cond_{taken}",
        lambda p, x, y: ops.cond(p, lambda: x * y, lambda: ops.exp(x)),
        lambda p, x, y: x * y if p else np.exp(x),
        fixed(taken),
        floats(N, 2),
        floats(2),
    )
