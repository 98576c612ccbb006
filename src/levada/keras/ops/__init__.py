"""Keras 3's operations: NumPy's names and rules of promotion, and those of neural networks."""

import sys as _sys

from levada.keras.engine.lazy import lazy_names as _lazy_names

numpy = _sys.modules[__name__]
__getattr__ = _lazy_names(
    __name__,
    {
        "ops._arrays": """
            append arange array array_split broadcast_to column_stack concatenate diag diagflat diagonal dsplit
            dstack empty empty_like expand_dims eye flip fliplr flipud full full_like get_item hsplit hstack
            identity linspace logspace meshgrid moveaxis ndim nonzero ones ones_like pad ravel repeat reshape roll
            rot90 scatter scatter_update shape size slice slice_update split squeeze stack swapaxes take
            take_along_axis tile transpose tri tril triu unravel_index unstack vsplit vstack where zeros zeros_like
        """,
        "ops._control": """
            associative_scan cond custom_gradient fori_loop map scan stop_gradient switch vectorized_map while_loop
        """,
        "ops._elementwise": """
            abs absolute add allclose angle arccos arccosh arcsin arcsinh arctan arctan2 arctanh bitwise_and
            bitwise_invert bitwise_left_shift bitwise_not bitwise_or bitwise_right_shift bitwise_xor cbrt ceil clip
            conj conjugate copy copysign cos cosh deg2rad divide divide_no_nan equal erf erfc erfinv exp exp2 expm1
            fabs float_power floor floor_divide fmax fmin fmod greater greater_equal heaviside hypot imag isclose
            isfinite isinf isnan isneginf isposinf isreal ldexp left_shift less less_equal lgamma log log10 log1p
            log2 logaddexp logaddexp2 logical_and logical_not logical_or logical_xor maximum minimum mod multiply
            nan_to_num negative not_equal power rad2deg real reciprocal right_shift round rsqrt select sign signbit
            sin sinc sinh sqrt square subtract tan tanh true_divide trunc
        """,
        "ops._promotion": "cast convert_to_numpy convert_to_tensor dtype is_tensor saturate_cast",
        "ops._signal": "extract_sequences rfft stft",
        "ops._statistics": """
            all amax amin any argmax argmin argsort average bincount count_nonzero cumprod cumsum diff digitize
            in_top_k isin logsumexp max mean median min nancumprod nancumsum nanmax nanmean nanmin nanprod nansum
            percentile prod ptp quantile searchsorted segment_max segment_min segment_prod segment_sum sort std sum
            top_k trace var
        """,
        "ops.linalg": """
            cdist cholesky cross det dot eigh einsum inner inv kron logdet lstsq matmul matrix_power norm outer pinv
            qr slogdet solve solve_triangular svd tensordot vdot
        """,
        "ops.nn": """
            average_pool batch_normalization binary_crossentropy categorical_crossentropy celu conv conv_transpose
            depth_to_space depthwise_conv dot_product_attention elu gelu glu hard_shrink hard_sigmoid hard_silu
            hard_swish hard_tanh layer_normalization leaky_relu log_sigmoid log_softmax max_pool moments multi_hot
            normalize one_hot psnr relu relu6 rms_normalization selu separable_conv sigmoid silu soft_shrink softmax
            softplus softsign space_to_depth sparse_categorical_crossentropy sparse_plus sparse_sigmoid sparsemax
            squareplus swish tanh_shrink threshold
        """,
    },
)
