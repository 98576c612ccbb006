"""TensorFlow 1's interface. The documentation of its release 1.14 is the specification of every name here."""

from typing import Any

from levada.tf.compat.v1._spelling import borrowed as _borrowed, namespace as _namespace

__version__ = VERSION = "1.14.0"

_REDUCTIONS = """
    argmax argmin count_nonzero reduce_all reduce_any reduce_logsumexp reduce_max reduce_mean reduce_min reduce_prod
    reduce_sum confusion_matrix bincount
"""
_ASSERTIONS = """
    assert_equal assert_greater assert_greater_equal assert_less assert_less_equal assert_near
    assert_negative assert_non_negative assert_non_positive assert_none_equal assert_positive assert_rank
    assert_rank_at_least assert_rank_in assert_scalar
"""

bitwise, signal = map(_borrowed, ("bitwise", "signal"))
strings = _borrowed("strings", {"_renamed": "length reduce_join split substr to_number"})
debugging = _borrowed("debugging", {"_checks": f"{_ASSERTIONS} assert_all_finite=verify_tensor_all_finite"})
linalg = _borrowed("linalg", {"_arrays": "cholesky matmul norm", "levada.tf.linalg": "transpose=matrix_transpose"})
math = _borrowed("math", {"_arrays": _REDUCTIONS, "_renamed": "top_k", "nn": "in_top_k log_softmax softmax"})
random = _borrowed("random", {"_random": "multinomial poisson set_random_seed"})

__getattr__ = _namespace(
    __name__,
    {
        "_arrays": f"""{_REDUCTIONS}
            arg_max arg_min batch_gather boolean_mask cast cholesky constant convert_to_tensor div expand_dims
            gather gather_nd get_static_value matmul norm ones_like pad reverse_sequence
            setdiff1d shape size squeeze to_double to_float to_int32 to_int64 transpose where zeros_like
        """,
        "_checks": f"{_ASSERTIONS} Print verify_tensor_all_finite",
        "_control": "case cond custom_gradient group py_func tuple=together while_loop",
        "_defaults": """
            disable_eager_execution disable_v2_behavior=disable_eager_execution enable_eager_execution
            enable_v2_behavior=enable_eager_execution get_default_graph get_default_session reset_default_graph
        """,
        "_elements": "Operation Tensor=AnyTensor",
        "_gradients": "AggregationMethod gradients hessians",
        "_graph": """
            Graph GraphKeys add_to_collection add_to_collections get_collection get_collection_ref name_scope
        """,
        "_placing": "DeviceSpec colocate_with device",
        "_placeholders": "placeholder placeholder_with_default sparse_placeholder",
        "_queues": "FIFOQueue PaddingFIFOQueue QueueBase RandomShuffleQueue",
        "_random": "multinomial random_poisson=poisson set_random_seed",
        "_renamed": """
            depth_to_space linspace numpy_function reduce_join space_to_depth string_to_number=to_number substr
        """,
        "_readers": """
            FixedLengthRecordReader IdentityReader ReaderBase TextLineReader TFRecordReader WholeFileReader
        """,
        "_requests": "SparseTensorValue",
        "_scopes": """
            AUTO_REUSE VariableScope get_local_variable get_variable get_variable_scope make_template no_regularizer
            variable_scope
        """,
        "_session": "InteractiveSession Session",
        "_settings": """
            ConfigProto GPUOptions GraphOptions OptimizerOptions RunMetadata RunOptions
            disable_resource_variables enable_resource_variables
        """,
        "_shapes": "Dimension TensorShape dimension_value",
        "_state": """
            assign assign_add assign_sub count_up_to scatter_add scatter_div scatter_max scatter_min scatter_mul
            scatter_nd_add scatter_nd_sub scatter_nd_update scatter_sub scatter_update
        """,
        "_variables": """
            Variable all_variables assert_variables_initialized global_variables global_variables_initializer
            initialize_all_tables initialize_all_variables initialize_local_variables initialize_variables
            is_variable_initialized local_variables local_variables_initializer model_variables
            moving_average_variables report_uninitialized_variables tables_initializer trainable_variables
            variables_initializer
        """,
        "initializers": """
            constant_initializer=constant glorot_normal_initializer=glorot_normal
            glorot_uniform_initializer=glorot_uniform ones_initializer=ones orthogonal_initializer=orthogonal
            random_normal_initializer=random_normal random_uniform_initializer=random_uniform
            truncated_normal_initializer=truncated_normal uniform_unit_scaling_initializer=uniform_unit_scaling
            variance_scaling_initializer=variance_scaling zeros_initializer=zeros
        """,
        "_importing": "import_graph_def",
        "io": """
            FixedLenFeature FixedLenSequenceFeature VarLenFeature decode_base64 decode_csv decode_raw encode_base64
            matching_files parse_example parse_single_example parse_single_sequence_example parse_tensor read_file
            serialize_tensor write_file
        """,
        "levada.formats.graph_messages": "AttrValue GraphDef MetaGraphDef NameAttrList NodeDef TensorInfo",
        "levada.formats.summaries": "Event HistogramProto SessionLog Summary SummaryMetadata",
        "sparse": """
            sparse_reduce_sum=reduce_sum sparse_reorder=reorder sparse_retain=retain
            sparse_segment_mean=segment_mean
            sparse_segment_sqrt_n=segment_sqrt_n sparse_segment_sum=segment_sum sparse_tensor_dense_matmul=matmul
            sparse_tensor_to_dense=to_dense sparse_to_dense sparse_to_indicator=to_indicator
            sparse_transpose=transpose sparse_add=add sparse_concat=concat sparse_reshape=reshape
        """,
        "image": "extract_image_patches",
        "levada.tf.debugging": "Assert assert_integer assert_type check_numerics",
        "levada.tf.errors": "OpError",
        "levada.tf.image": "random_crop",
        "levada.tf.linalg": """
            cholesky_solve cross diag=tensor_diag diag_part=tensor_diag_part global_norm matrix_transpose
            matrix_band_part=band_part matrix_determinant=det matrix_diag=diag matrix_diag_part=diag_part
            matrix_inverse=inv matrix_set_diag=set_diag matrix_solve=solve matrix_solve_ls=lstsq
            matrix_triangular_solve=triangular_solve qr self_adjoint_eig=eigh self_adjoint_eigvals=eigvalsh svd
            trace
        """,
        "levada.tf.math": """
            accumulate_n angle ceil conj cumprod digamma div_no_nan=divide_no_nan erf erfc expm1
            floor_div=floordiv floordiv floormod imag invert_permutation is_finite is_inf is_nan is_non_decreasing
            is_strictly_increasing lbeta lgamma log log1p log_sigmoid logical_xor mod real reciprocal rint rsqrt
            segment_max segment_mean segment_min segment_prod segment_sum squared_difference unsorted_segment_max
            unsorted_segment_mean unsorted_segment_min unsorted_segment_prod unsorted_segment_sqrt_n
            unsorted_segment_sum
        """,
        "levada.tf.random": """
            random_gamma=gamma random_normal=normal random_shuffle=shuffle
            random_uniform=uniform truncated_normal
        """,
        "levada.tf.strings": """
            regex_replace string_join=join string_strip=strip
            string_to_hash_bucket_fast=to_hash_bucket_fast string_to_hash_bucket_strong=to_hash_bucket_strong
        """,
    },
    inherits="levada.tf",
)
