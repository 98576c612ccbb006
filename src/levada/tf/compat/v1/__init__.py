"""TensorFlow 1's interface. The documentation of its release 1.14 is the specification of every name here."""

from typing import TYPE_CHECKING

from levada.core import lazy

if TYPE_CHECKING:
    from levada import tf
    from levada.formats.graph_messages import (
        AttrValue as AttrValue,
        GraphDef as GraphDef,
        MetaGraphDef as MetaGraphDef,
        NameAttrList as NameAttrList,
        NodeDef as NodeDef,
        TensorInfo as TensorInfo,
    )
    from levada.formats.summaries import (
        Event as Event,
        HistogramProto as HistogramProto,
        SessionLog as SessionLog,
        Summary as Summary,
        SummaryMetadata as SummaryMetadata,
    )
    from levada.tf import (
        RaggedTensor as RaggedTensor,
        RaggedTensorSpec as RaggedTensorSpec,
        SparseTensor as SparseTensor,
        SparseTensorSpec as SparseTensorSpec,
        TensorSpec as TensorSpec,
        as_string as as_string,
        audio as audio,
        autograph as autograph,
        bitwise as bitwise,
        compat as compat,
        config as config,
        distribute as distribute,
        dtypes as dtypes,
        edit_distance as edit_distance,
        errors as errors,
        get_logger as get_logger,
        keras as keras,
        make_ndarray as make_ndarray,
        make_tensor_proto as make_tensor_proto,
        nest as nest,
        newaxis as newaxis,
        optimizers as optimizers,
        ragged as ragged,
        signal as signal,
        string_split as string_split,
        type_spec_from_value as type_spec_from_value,
        version as version,
    )
    from levada.tf._private import compiler as compiler, core as core, python as python
    from levada.tf._shared_names import *
    from levada.tf.compat.v1 import (
        _control,
        _elements,
        _random,
        _renamed,
        app as app,
        contrib as contrib,
        data as data,
        debugging as debugging,
        distributions as distributions,
        estimator as estimator,
        examples as examples,
        feature_column as feature_column,
        flags as flags,
        gfile as gfile,
        graph_util as graph_util,
        image as image,
        initializers as initializers,
        io as io,
        layers as layers,
        linalg as linalg,
        logging as logging,
        lookup as lookup,
        losses as losses,
        math as math,
        metrics as metrics,
        nn as nn,
        python_io as python_io,
        random as random,
        saved_model as saved_model,
        sets as sets,
        sparse as sparse,
        strings as strings,
        summary as summary,
        test as test,
        train as train,
    )
    from levada.tf.compat.v1._arrays import (
        arg_max as arg_max,
        arg_min as arg_min,
        argmax as argmax,
        argmin as argmin,
        batch_gather as batch_gather,
        bincount as bincount,
        boolean_mask as boolean_mask,
        cast as cast,
        cholesky as cholesky,
        confusion_matrix as confusion_matrix,
        constant as constant,
        convert_to_tensor as convert_to_tensor,
        count_nonzero as count_nonzero,
        div as div,
        expand_dims as expand_dims,
        gather as gather,
        gather_nd as gather_nd,
        get_static_value as get_static_value,
        matmul as matmul,
        norm as norm,
        ones_like as ones_like,
        pad as pad,
        reduce_all as reduce_all,
        reduce_any as reduce_any,
        reduce_logsumexp as reduce_logsumexp,
        reduce_max as reduce_max,
        reduce_mean as reduce_mean,
        reduce_min as reduce_min,
        reduce_prod as reduce_prod,
        reduce_sum as reduce_sum,
        reverse_sequence as reverse_sequence,
        setdiff1d as setdiff1d,
        shape as shape,
        size as size,
        squeeze as squeeze,
        to_double as to_double,
        to_float as to_float,
        to_int32 as to_int32,
        to_int64 as to_int64,
        transpose as transpose,
        where as where,
        zeros_like as zeros_like,
    )
    from levada.tf.compat.v1._checks import (
        Print as Print,
        assert_equal as assert_equal,
        assert_greater as assert_greater,
        assert_greater_equal as assert_greater_equal,
        assert_less as assert_less,
        assert_less_equal as assert_less_equal,
        assert_near as assert_near,
        assert_negative as assert_negative,
        assert_non_negative as assert_non_negative,
        assert_non_positive as assert_non_positive,
        assert_none_equal as assert_none_equal,
        assert_positive as assert_positive,
        assert_rank as assert_rank,
        assert_rank_at_least as assert_rank_at_least,
        assert_rank_in as assert_rank_in,
        assert_scalar as assert_scalar,
        verify_tensor_all_finite as verify_tensor_all_finite,
    )
    from levada.tf.compat.v1._control import (
        case as case,
        cond as cond,
        custom_gradient as custom_gradient,
        group as group,
        py_func as py_func,
        while_loop as while_loop,
    )
    from levada.tf.compat.v1._defaults import (
        disable_eager_execution as disable_eager_execution,
        enable_eager_execution as enable_eager_execution,
        get_default_graph as get_default_graph,
        get_default_session as get_default_session,
        reset_default_graph as reset_default_graph,
    )
    from levada.tf.compat.v1._elements import Operation as Operation
    from levada.tf.compat.v1._gradients import (
        AggregationMethod as AggregationMethod,
        gradients as gradients,
        hessians as hessians,
    )
    from levada.tf.compat.v1._graph import (
        Graph as Graph,
        GraphKeys as GraphKeys,
        add_to_collection as add_to_collection,
        add_to_collections as add_to_collections,
        get_collection as get_collection,
        get_collection_ref as get_collection_ref,
        name_scope as name_scope,
    )
    from levada.tf.compat.v1._importing import import_graph_def as import_graph_def
    from levada.tf.compat.v1._overrides import RegisterGradient as RegisterGradient
    from levada.tf.compat.v1._placeholders import (
        placeholder as placeholder,
        placeholder_with_default as placeholder_with_default,
        sparse_placeholder as sparse_placeholder,
    )
    from levada.tf.compat.v1._placing import (
        DeviceSpec as DeviceSpec,
        colocate_with as colocate_with,
        device as device,
    )
    from levada.tf.compat.v1._queues import (
        FIFOQueue as FIFOQueue,
        PaddingFIFOQueue as PaddingFIFOQueue,
        QueueBase as QueueBase,
        RandomShuffleQueue as RandomShuffleQueue,
    )
    from levada.tf.compat.v1._random import multinomial as multinomial, set_random_seed as set_random_seed
    from levada.tf.compat.v1._readers import (
        FixedLengthRecordReader as FixedLengthRecordReader,
        IdentityReader as IdentityReader,
        ReaderBase as ReaderBase,
        TextLineReader as TextLineReader,
        TFRecordReader as TFRecordReader,
        WholeFileReader as WholeFileReader,
    )
    from levada.tf.compat.v1._renamed import (
        depth_to_space as depth_to_space,
        linspace as linspace,
        numpy_function as numpy_function,
        reduce_join as reduce_join,
        space_to_depth as space_to_depth,
        substr as substr,
    )
    from levada.tf.compat.v1._requests import SparseTensorValue as SparseTensorValue
    from levada.tf.compat.v1._scopes import (
        AUTO_REUSE as AUTO_REUSE,
        VariableScope as VariableScope,
        get_local_variable as get_local_variable,
        get_variable as get_variable,
        get_variable_scope as get_variable_scope,
        make_template as make_template,
        no_regularizer as no_regularizer,
        variable_scope as variable_scope,
    )
    from levada.tf.compat.v1._session import InteractiveSession as InteractiveSession, Session as Session
    from levada.tf.compat.v1._settings import (
        ConfigProto as ConfigProto,
        GPUOptions as GPUOptions,
        GraphOptions as GraphOptions,
        OptimizerOptions as OptimizerOptions,
        RunMetadata as RunMetadata,
        RunOptions as RunOptions,
        disable_resource_variables as disable_resource_variables,
        enable_resource_variables as enable_resource_variables,
    )
    from levada.tf.compat.v1._shapes import (
        Dimension as Dimension,
        TensorShape as TensorShape,
        dimension_value as dimension_value,
        disable_v2_tensorshape as disable_v2_tensorshape,
        enable_v2_tensorshape as enable_v2_tensorshape,
    )
    from levada.tf.compat.v1._state import (
        assign as assign,
        assign_add as assign_add,
        assign_sub as assign_sub,
        count_up_to as count_up_to,
        scatter_add as scatter_add,
        scatter_div as scatter_div,
        scatter_max as scatter_max,
        scatter_min as scatter_min,
        scatter_mul as scatter_mul,
        scatter_nd_add as scatter_nd_add,
        scatter_nd_sub as scatter_nd_sub,
        scatter_nd_update as scatter_nd_update,
        scatter_sub as scatter_sub,
        scatter_update as scatter_update,
    )
    from levada.tf.compat.v1._variables import (
        Variable as Variable,
        all_variables as all_variables,
        assert_variables_initialized as assert_variables_initialized,
        global_variables as global_variables,
        global_variables_initializer as global_variables_initializer,
        initialize_all_tables as initialize_all_tables,
        initialize_all_variables as initialize_all_variables,
        initialize_local_variables as initialize_local_variables,
        initialize_variables as initialize_variables,
        is_variable_initialized as is_variable_initialized,
        local_variables as local_variables,
        local_variables_initializer as local_variables_initializer,
        model_variables as model_variables,
        moving_average_variables as moving_average_variables,
        report_uninitialized_variables as report_uninitialized_variables,
        tables_initializer as tables_initializer,
        trainable_variables as trainable_variables,
        variables_initializer as variables_initializer,
    )
    from levada.tf.compat.v1.image import extract_image_patches as extract_image_patches
    from levada.tf.compat.v1.io import (
        FixedLenFeature as FixedLenFeature,
        FixedLenSequenceFeature as FixedLenSequenceFeature,
        VarLenFeature as VarLenFeature,
        decode_base64 as decode_base64,
        decode_csv as decode_csv,
        decode_raw as decode_raw,
        encode_base64 as encode_base64,
        matching_files as matching_files,
        parse_example as parse_example,
        parse_single_example as parse_single_example,
        parse_single_sequence_example as parse_single_sequence_example,
        parse_tensor as parse_tensor,
        read_file as read_file,
        serialize_tensor as serialize_tensor,
        write_file as write_file,
    )
    from levada.tf.compat.v1.sparse import sparse_to_dense as sparse_to_dense
    from levada.tf.debugging import (
        Assert as Assert,
        assert_integer as assert_integer,
        assert_type as assert_type,
        check_numerics as check_numerics,
    )
    from levada.tf.errors import OpError as OpError
    from levada.tf.image import random_crop as random_crop
    from levada.tf.linalg import (
        cholesky_solve as cholesky_solve,
        cross as cross,
        global_norm as global_norm,
        matrix_transpose as matrix_transpose,
        qr as qr,
        svd as svd,
        trace as trace,
    )
    from levada.tf.math import (
        accumulate_n as accumulate_n,
        angle as angle,
        ceil as ceil,
        conj as conj,
        cumprod as cumprod,
        digamma as digamma,
        erf as erf,
        erfc as erfc,
        expm1 as expm1,
        floordiv as floordiv,
        floormod as floormod,
        imag as imag,
        invert_permutation as invert_permutation,
        is_finite as is_finite,
        is_inf as is_inf,
        is_nan as is_nan,
        is_non_decreasing as is_non_decreasing,
        is_strictly_increasing as is_strictly_increasing,
        lbeta as lbeta,
        lgamma as lgamma,
        log as log,
        log1p as log1p,
        log_sigmoid as log_sigmoid,
        logical_xor as logical_xor,
        mod as mod,
        real as real,
        reciprocal as reciprocal,
        rint as rint,
        rsqrt as rsqrt,
        segment_max as segment_max,
        segment_mean as segment_mean,
        segment_min as segment_min,
        segment_prod as segment_prod,
        segment_sum as segment_sum,
        squared_difference as squared_difference,
        unsorted_segment_max as unsorted_segment_max,
        unsorted_segment_mean as unsorted_segment_mean,
        unsorted_segment_min as unsorted_segment_min,
        unsorted_segment_prod as unsorted_segment_prod,
        unsorted_segment_sqrt_n as unsorted_segment_sqrt_n,
        unsorted_segment_sum as unsorted_segment_sum,
    )
    from levada.tf.random import truncated_normal as truncated_normal
    from levada.tf.strings import regex_replace as regex_replace

    Tensor = _elements.AnyTensor
    constant_initializer = initializers.constant
    diag = tf.linalg.tensor_diag
    diag_part = tf.linalg.tensor_diag_part
    disable_v2_behavior = disable_eager_execution
    div_no_nan = tf.math.divide_no_nan
    enable_v2_behavior = enable_eager_execution
    floor_div = floordiv
    glorot_normal_initializer = initializers.glorot_normal
    glorot_uniform_initializer = initializers.glorot_uniform
    matrix_band_part = tf.linalg.band_part
    matrix_determinant = tf.linalg.det
    matrix_diag = tf.linalg.diag
    matrix_diag_part = tf.linalg.diag_part
    matrix_inverse = tf.linalg.inv
    matrix_set_diag = tf.linalg.set_diag
    matrix_solve = tf.linalg.solve
    matrix_solve_ls = tf.linalg.lstsq
    matrix_triangular_solve = tf.linalg.triangular_solve
    ones_initializer = initializers.ones
    orthogonal_initializer = initializers.orthogonal
    random_gamma = tf.random.gamma
    random_normal = tf.random.normal
    random_normal_initializer = initializers.random_normal
    random_poisson = _random.poisson
    random_shuffle = tf.random.shuffle
    random_uniform = tf.random.uniform
    random_uniform_initializer = initializers.random_uniform
    self_adjoint_eig = tf.linalg.eigh
    self_adjoint_eigvals = tf.linalg.eigvalsh
    sparse_add = sparse.add
    sparse_concat = sparse.concat
    sparse_reduce_sum = sparse.reduce_sum
    sparse_reorder = sparse.reorder
    sparse_reshape = sparse.reshape
    sparse_retain = sparse.retain
    sparse_segment_mean = sparse.segment_mean
    sparse_segment_sqrt_n = sparse.segment_sqrt_n
    sparse_segment_sum = sparse.segment_sum
    sparse_tensor_dense_matmul = sparse.sparse_dense_matmul
    sparse_tensor_to_dense = sparse.to_dense
    sparse_to_indicator = sparse.to_indicator
    sparse_transpose = sparse.transpose
    string_join = tf.strings.join
    string_strip = tf.strings.strip
    string_to_hash_bucket_fast = tf.strings.to_hash_bucket_fast
    string_to_hash_bucket_strong = tf.strings.to_hash_bucket_strong
    string_to_number = _renamed.to_number
    truncated_normal_initializer = initializers.truncated_normal
    tuple = _control.together
    uniform_unit_scaling_initializer = initializers.uniform_unit_scaling
    variance_scaling_initializer = initializers.variance_scaling
    zeros_initializer = initializers.zeros

__version__ = VERSION = "1.14.0"

lazy.attach(__name__, "tf")
