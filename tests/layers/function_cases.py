"""Calls of `keras.ops`, as `O`, and `keras.backend`, as `K`. The same text runs on Keras and on Levada."""

import numpy as np

from tests.layers.layer_cases import leaves, wave

VALUES = {
    "x": 2 * wave((3, 4), "x"),
    "y": 2 * wave((3, 4), "y"),
    "v": wave((4,), "v"),
    "p": (0.5 + 0.45 * wave((3, 4), "p")),
    "t": wave((2, 3, 4), "t"),
    "i": np.array([[2, 0, 1, 1], [3, 3, 0, 2], [1, 2, 2, 0]], np.int32),
    "b": wave((3, 4), "b") > 0,
    "odd": np.array([[np.nan, np.inf, -np.inf, -0.5], [0, 1.5, np.nan, 2.5]], np.float32),
    "m": wave((3, 3), "m") @ wave((3, 3), "m").T + np.eye(3, dtype=np.float32),
    "images": wave((2, 4, 6, 3), "images") / 2 + 0.5,
    "kernel": wave((2, 3, 3, 3), "kernel"),
}


def _each(names, *patterns):
    return [pattern.replace("#", name) for name in names.split() for pattern in patterns]


CALLS = [
    *_each(
        """abs absolute arcsinh arctan cbrt ceil conj copy cos cosh deg2rad erf erfc exp exp2 expm1 fabs floor imag
        negative rad2deg real reciprocal round sign signbit sin sinc sinh square tan tanh trunc celu elu gelu glu
        hard_shrink hard_sigmoid hard_silu hard_tanh leaky_relu log_sigmoid log_softmax relu relu6 selu sigmoid silu
        soft_shrink softmax softplus softsign sparse_plus sparse_sigmoid sparsemax squareplus tanh_shrink normalize
        fliplr flipud flip ravel transpose tril triu diag diagonal trace sort argsort ones_like zeros_like ndim
        shape rot90 diff unstack median norm pinv stop_gradient layer_normalization rms_normalization rfft""",
        "O.#(x)",
    ),
    *_each("arccos arcsin arctanh erfinv lgamma log log10 log1p log2 rsqrt sqrt", "O.#(p)"),
    *_each("exp sqrt square abs floor mean cumsum var bitwise_not logical_not nonzero bincount", "O.#(i)"),
    *_each("isnan isinf isfinite isposinf isneginf nan_to_num", "O.#(odd)"),
    *_each("nansum nanmean nanmax nanmin nanprod nancumsum", "O.#(odd[:, 2:], 0)"),
    *_each(
        """add subtract multiply divide divide_no_nan floor_divide mod fmod maximum minimum fmax fmin arctan2 hypot
        copysign heaviside logaddexp logaddexp2 equal not_equal less less_equal greater greater_equal logical_and
        logical_or logical_xor isclose allclose inner outer kron vdot append cdist""",
        "O.#(x, y)",
    ),
    *_each("add divide maximum less power", "O.#(i, 2)", "O.#(i, 1.5)", "O.#(p, i)", "O.#(2, p)"),
    *_each("bitwise_and bitwise_or bitwise_xor left_shift right_shift isin ldexp", "O.#(i + 1, i)"),
    *_each("sum prod mean var std max min ptp logsumexp argmax argmin median", "O.#(t)", "O.#(t, 1, True)"),
    *_each("sum all any mean count_nonzero", "O.#(b, 0)"),
    *_each("cumsum cumprod", "O.#(x, 1)"),
    *_each("inv det slogdet logdet cholesky", "O.#(m)"),
    *_each("solve solve_triangular lstsq", "O.#(m, x)", "O.#(m, v[:3])"),
    *_each("matmul dot", "O.#(t, v)", "O.#(v, v)", "O.#(m, t)", "O.#(v[:3], i)"),
    *_each("hstack dstack column_stack stack concatenate", "O.#([x, y])", "O.#([v, v])"),
    *_each("segment_sum segment_max segment_min segment_prod", "O.#(x, i[0, 1:])"),
    *_each("linear lower higher nearest midpoint", "O.quantile(t, [0.3, 0.9], (0, 2), '#', True)"),
    *_each("conv depthwise_conv conv_transpose", "O.#(images, kernel, 2, 'same')"),
    *_each("max_pool average_pool", "O.#(images, 2)", "O.#(images, 3, 2, 'same')"),
    *_each("rgb_to_grayscale rgb_to_hsv hsv_to_rgb", "O.image.#(images[0])"),
    *_each("O K", "#.binary_crossentropy(p[::-1], p)", "#.binary_crossentropy(p, x, True)"),
    *_each("O K", "#.categorical_crossentropy(p[::-1], p)", "#.sparse_categorical_crossentropy(i[:, 0], x, True)"),
    *_each(
        """abs all any argmax argmin batch_flatten cos count_params cumprod cumsum elu exp expand_dims flatten
        hard_sigmoid int_shape l2_normalize max mean min ndim ones_like prod relu round shape sigmoid sign sin
        softmax softplus softsign sqrt square std sum tanh transpose var zeros_like eval cast_to_floatx""",
        "K.#(x)",
    ),
    *"""
int(O.size(x)); O.vstack([x, y])
O.arange(5); O.arange(1, 2, 0.25); O.arange(start=0, stop=7, step=2, dtype='float32')
O.linspace(0, 1, 5); O.linspace(v, 2 * v, 3, endpoint=False, axis=1); O.logspace(0, 2, 3)
O.zeros((2, 3)); O.ones(shape=(2,), dtype='int32'); O.full((2,), 3); O.full_like(i, 7); O.eye(3, 4, 1)
O.identity(2); O.tri(3, 4, -1); O.tril(t, 1); O.triu(t, -1); O.diag(v, 1); O.diagflat(x[:2, :2])
O.diagonal(t, 1, 2, 1); O.meshgrid(v, v[:2]); O.meshgrid(v, v[:2], indexing='ij')
O.array([1, 2]); O.convert_to_tensor(1.5); O.convert_to_tensor(x, 'int32'); O.cast(b, 'float32')
O.saturate_cast(200 * x, 'uint8'); O.round(10 * x, 1); O.clip(x, -1, 1); O.clip(i, 1, 2)
O.reshape(t, (-1, 6)); O.expand_dims(x, (0, -1)); O.squeeze(t[:1], axis=0); O.transpose(t, axes=(1, 0, 2))
O.moveaxis(t, 0, -1); O.moveaxis(t, (0, 1), (2, 0)); O.swapaxes(t, 0, -1); O.rot90(t, 3, (1, 2))
O.roll(x, 5); O.roll(x, -1, 1); O.repeat(x, 2); O.repeat(x, [1, 0, 2], 0); O.tile(v, (2, 2)); O.tile(x, 2)
O.pad(x, ((1, 0), (0, 2)), constant_values=3); O.pad(x, ((1, 1), (2, 1)), 'reflect'); O.broadcast_to(v, (2, 4))
O.split(x, 2, 1); O.split(t, [1, 3], -1); O.array_split(x, 3, 1); O.hsplit(x, 2); O.vsplit(x, 3)
O.take(x, i); O.take(x, [-1, 0], axis=1); O.take_along_axis(x, i, 1); O.where(b, x, 0); O.where(b)
O.select([x > 1, x < -1], [x, y], 5); O.unravel_index(i[0], (2, 2)); O.get_item(x, 1)
O.slice(x, (1, 1), (2, 2)); O.slice_update(x, (1, 2), y[:2, :2]); O.scatter([[0], [2], [0]], x, (3, 4))
O.scatter_update(x, [[0, 1], [2, 3]], v[:2]); O.scatter_update(x, [[1]], y[:1], 'add')
O.average(x, 1, v); O.average(x, weights=p); O.max(x, initial=9.0); O.percentile(x, 40, 1); O.top_k(x, k=2)
O.in_top_k(i[:, 0], x, 2); O.searchsorted(O.sort(v), y[0]); O.digitize(x, O.sort(v)); O.bincount(i[0], v, 6)
O.tensordot(t, x, axes=2); O.tensordot(t, m, ((1,), (0,))); O.einsum('abc,c->ba', t, v); O.cross(m, m[::-1])
O.norm(x, 1); O.norm(t, 2, -1, True); O.svd(x, compute_uv=False); O.eigh(m)[0]; O.abs(O.qr(m)[1])
O.matrix_power(m, 3); O.cholesky(m, True); O.psnr(x, y, 2.0); O.threshold(x, 0.5, 3.0)
O.one_hot(i, 4); O.one_hot(i[0], 3, 0, 'int32'); O.multi_hot(i, 5); O.moments(t, [0, 1]); O.softmax(t, None)
O.normalize(x, 0, 1); O.batch_normalization(t, v, p[0], -1, y[0], x[0]); O.layer_normalization(t, x, y, [1, 2])
O.separable_conv(images, kernel[..., :1], kernel[:1, :1]); O.space_to_depth(images, 2)
O.depth_to_space(O.tile(images, 4), 2); O.conv(images[:, :3], kernel, data_format='channels_first')
O.dot_product_attention(images, images, images, is_causal=True); O.extract_sequences(x, 2, 1)
O.stft(O.ravel(t), 6, 4, 8); O.stft(O.ravel(t), 8, 8, 8, 'hamming', False)
O.image.resize(images, (3, 8)); O.image.resize(images[0], size=(4, 4), pad_to_aspect_ratio=True)
O.image.extract_patches(images, size=2)
O.image.affine_transform(images[0], O.array([1, 0.1, 0, 0, 0.9, 1, 0, 0]))
O.cond(x[0, 0] > 0, lambda: x, lambda: y); O.switch(5, [O.sin, O.cos], x); O.map(O.sum, x)
O.while_loop(lambda n, s: n < 9, lambda n, s: (n + 1, s * 2), (0, x), 3); O.vectorized_map(O.max, x)
O.fori_loop(1, 4, lambda n, s: s + n, 0); O.scan(lambda c, e: (c + e, c * e), v, x, reverse=True)
O.associative_scan(O.add, O.ravel(x)); O.associative_scan(O.maximum, x, True, 1)
K.dot(t, O.transpose(x)); K.batch_dot(x, y); K.batch_dot(t, t, axes=[2, 2]); K.batch_dot(t, t[:, 0], (2, 1))
K.pow(p, 1.5); K.clip(x, 0, None); K.relu(x, 0.1, 1.0); K.sum(x, axis=1, keepdims=True); K.mean(b)
K.concatenate([x, y]); K.stack([x, y], 1); K.permute_dimensions(t, (2, 0, 1)); K.reshape(x, (-1, 2))
K.tile(x, [1, 2]); K.repeat(x, 2); K.repeat_elements(x, 2, 1); K.reverse(t, [0, 2]); K.squeeze(t[:1], 0)
K.gather(v, i); K.one_hot(i, 4); K.in_top_k(x, i[:, 0], 1); K.arange(4); K.cast(x, dtype='int32')
K.constant(2, shape=(2, 2)); K.variable([1, 2]); K.zeros((2,)); K.ones((1, 2), 'int32'); K.eye(2); K.epsilon()
K.switch(b, x, y); K.switch(b[0, 0], lambda: x, y); K.equal(i, 2); K.maximum(x, 0.0); K.log(p)
K.map_fn(K.sum, x); K.foldl(lambda s, e: s * 2 + e, x); K.foldr(lambda s, e: s * 2 + e, x, v)
K.rnn(lambda e, s: (e + s[0], [e * s[0]]), t, [y[:2]], True, b[:2, :3])
K.bias_add(t, v); K.batch_normalization(x, v, p[0], y[0], x[0]); K.conv2d(images, kernel, padding='same')
K.conv1d(t[..., :3], kernel[0], padding='causal'); K.depthwise_conv2d(images, kernel)
K.conv2d_transpose(images, kernel, (2, 5, 8, 3)); K.pool2d(images, (2, 2), pool_mode='avg')
K.temporal_padding(t, (0, 1)); K.spatial_2d_padding(images); K.resize_images(images, 2, 1, 'channels_last')
""".strip()
    .replace("\n", "; ")
    .split("; "),
]


def observe(keras, backend, call):
    """The element type, shape and values of each result."""
    names = {name: keras.ops.convert_to_tensor(value) for name, value in VALUES.items()}
    results = leaves(eval(call, {"O": keras.ops, "K": backend, **names}))
    arrays = [result.numpy() if hasattr(result, "numpy") else result for result in results]
    return [[x.dtype.name, list(x.shape), x.astype(float)] for x in map(np.asarray, arrays)]
