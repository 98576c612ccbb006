"""TensorFlow's private paths, which libraries import all the same.

Its private modules kept TensorFlow 1's signatures under the plain names, and have TensorFlow 2's under `_v2`. So
one table serves both versions. The modules beside it hold the few helpers that have no public name.
"""

import contextlib as contextlib
import sys
from typing import TYPE_CHECKING

from levada import tf
from levada.core import lazy
from levada.core.module_aliases import AliasModule
from levada.tf.compat import v1 as v1

if TYPE_CHECKING:
    from levada.tf._private import (
        csr as csr,
        decorators as decorators,
        deprecation as deprecation,
        graphs as graphs,
        inspection as inspection,
        nests as nests,
        xla as xla,
    )
    from levada.tf.compat.v1 import _placing as placing, _shapes as shapes
    from levada.tf.compat.v1.train import _averages as averages

_PYTHON = """
    .: keras=v1.keras.src
    client.device_lib: list_local_devices=placing.list_local_devices
    client.session: v1 BaseSession=v1.Session
    compat.v2_compat: v1
    data: v2.data
    data.ops.{dataset_ops,iterator_ops,readers}: v2.data v1.data DatasetV1=v1.data.Dataset DatasetV2=v2.data.Dataset
    data.util.nest: v2.nest nests
    distribute.{distribute_lib,distribution_strategy_context,mirrored_strategy,reduce_util}: v2.distribute
    eager.{backprop,def_function,function}: v2
    eager.context: executing_eagerly=v2.executing_eagerly eager_mode=graphs.eager_mode graph_mode=graphs.graph_mode
        num_gpus=graphs.num_gpus
    eager.{record,tape}: stop_recording=graphs.stop_recording
    estimator: v1.estimator
    estimator.{estimator,estimator_lib,model_fn,run_config,training}: v1.estimator
    feature_column.{feature_column,feature_column_lib,feature_column_v2}: v1.feature_column
    framework: dtypes=v1.dtypes errors=v1.errors errors_impl=v1.errors graph_util=v1.graph_util
        graph_util_impl=v1.graph_util config=v2.config
    framework.{constant_op,device,importer,indexed_slices,random_seed,tensor,tensor_spec}: v1
    framework.graph_io: v1.train
    framework.ops: v1 EagerTensor=v2.Tensor name_scope_v2=v2.name_scope convert_to_tensor_v2=v2.convert_to_tensor
        convert_to_tensor_v2_with_dispatch=v2.convert_to_tensor internal_convert_to_tensor=v1.convert_to_tensor
        is_dense_tensor_like=v1.is_tensor uid=graphs.uid
        executing_eagerly_outside_functions=graphs.executing_eagerly_outside_functions
    framework.smart_cond: smart_cond=graphs.smart_cond smart_constant_value=graphs.smart_constant_value
    framework.sparse_tensor: v1 is_sparse=graphs.is_sparse
    framework.tensor_shape: shapes as_shape=shapes.TensorShape as_dimension=shapes.Dimension
    framework.tensor_util: v1 constant_value=v1.get_static_value is_tf_type=v1.is_tensor
        MakeNdarray=v1.make_ndarray
    framework.test_util: v1.test TensorFlowTestCase=v1.test.TestCase
    layers.{base,convolutional,core,layers,normalization,pooling}: v1.layers
    layers.utils: v1.keras.utils.conv_utils smart_cond=graphs.smart_cond constant_value=graphs.smart_constant_value
    lib.io.file_io: FileIO=v2.io.gfile.GFile file_exists=v1.gfile.Exists delete_file=v1.gfile.Remove
        is_directory=v1.gfile.IsDirectory get_matching_files=v1.gfile.Glob create_dir=v1.gfile.MkDir
        recursive_create_dir=v1.gfile.MakeDirs list_directory=v1.gfile.ListDirectory copy=v1.gfile.Copy
        rename=v1.gfile.Rename delete_recursively=v1.gfile.DeleteRecursively
    lib.io.{python_io,tf_record}: v1.python_io
    module.module: v2
    ops: metrics=v1.metrics metrics_impl=v1.metrics summary_ops_v2=v2.summary
    ops.{check_ops,clip_ops,custom_gradient,data_flow_ops,functional_ops,gradients,gradients_impl,io_ops,
        logging_ops,map_fn,parsing_ops,partitioned_variables,script_ops,sort_ops,special_math_ops,standard_ops,
        state_ops,template,tensor_array_ops}: v1
    ops.{array_ops,array_ops_stack,gen_array_ops}: v1 where_v2=v2.where gather_v2=v2.gather shape_v2=v2.shape
        size_v2=v2.size expand_dims_v2=v2.expand_dims squeeze_v2=v2.squeeze transpose_v2=v2.transpose pad_v2=v2.pad
        zeros_like_v2=v2.zeros_like ones_like_v2=v2.ones_like boolean_mask_v2=v2.boolean_mask
    ops.{cond,control_flow_assert,control_flow_case,control_flow_ops,while_loop}: v1
        with_dependencies=graphs.with_dependencies while_loop_v2=v2.while_loop
    ops.custom_gradient: _graph_mode_decorator=graphs.call_with_custom_gradient
    ops.ctc_ops: v1.nn
    ops.distributions.{bernoulli,beta,categorical,dirichlet,distribution,gamma,kullback_leibler,normal,uniform}:
        v1.distributions
    ops.{embedding_ops,gen_nn_ops,nn,nn_impl,nn_ops}: v1.nn dropout_v2=v2.nn.dropout conv2d_v2=v2.nn.conv2d
        convolution_v2=v2.nn.convolution softmax_v2=v2.nn.softmax moments_v2=v2.nn.moments
        embedding_lookup_v2=v2.nn.embedding_lookup
    ops.{gen_image_ops,image_ops,image_ops_impl}: v1.image resize_images_v2=v2.image.resize
    ops.{gen_math_ops,math_ops}: v1 v1.math argmax_v2=v2.argmax argmin_v2=v2.argmin mat_mul=v1.matmul
        sub=v1.subtract mul=v1.multiply neg=v1.negative real_div=v1.realdiv
    ops.gen_sparse_ops: sparse_reorder=graphs.sparse_reorder
    ops.init_ops: v1 Initializer=v1.keras.initializers.Initializer Zeros=v1.initializers.zeros
        Ones=v1.initializers.ones Constant=v1.initializers.constant RandomNormal=v1.initializers.random_normal
        RandomUniform=v1.initializers.random_uniform TruncatedNormal=v1.initializers.truncated_normal
        VarianceScaling=v1.initializers.variance_scaling Orthogonal=v1.initializers.orthogonal
        GlorotUniform=v1.initializers.glorot_uniform GlorotNormal=v1.initializers.glorot_normal
    ops.init_ops_v2: v2.initializers
    ops.linalg.{linalg,linalg_impl}: v1.linalg
    ops.linalg.sparse.{sparse,sparse_csr_matrix_ops}: CSRSparseMatrix=csr.CSRSparseMatrix matmul=csr.matmul
    ops.linalg_ops: v1 v1.linalg
    ops.lookup_ops: v1.lookup v1.contrib.lookup tables_initializer=v1.tables_initializer
    ops.losses: v1.losses losses=v1.losses losses_impl=v1.losses util=v1.losses
    ops.numpy_ops: v2.experimental.numpy
    ops.numpy_ops.np_config: enable_numpy_behavior=v2.experimental.numpy.experimental_enable_numpy_behavior
    ops.ragged.{ragged_factory_ops,ragged_math_ops,ragged_tensor}: v2.ragged RaggedTensor=v2.RaggedTensor
        RaggedTensorSpec=v2.RaggedTensorSpec
    ops.random_ops: v1 v1.random
    ops.{resource_variable_ops,variables}: v1 VariableV1=v1.Variable Variable=v2.Variable RefVariable=v1.Variable
        ResourceVariable=v2.Variable
    ops.resources: register_resource=graphs.register_resource shared_resources=graphs.shared_resources
        local_resources=graphs.local_resources initialize_resources=graphs.initialize_resources
    ops.rnn: v1.nn rnn_cell_impl=v1.nn.rnn_cell
    ops.{rnn_cell,rnn_cell_impl}: v1.nn.rnn_cell
    ops.sparse_ops: v1 v1.sparse
    ops.string_ops: v1 v1.strings
    ops.variable_scope: v1 variable=v1.Variable
    platform: app=v1.app flags=v1.flags gfile=v1.gfile test=v1.test googletest=v1.test tf_logging=v1.logging
    pywrap_tensorflow: NewCheckpointReader=v1.train.NewCheckpointReader
    saved_model: v1.saved_model
    summary: v1.summary summary=v1.summary
    summary.summary_iterator: v1.train
    summary.writer.{writer,writer_cache}: v1.summary
    training.{adadelta,adagrad,adam,basic_session_run_hooks,checkpoint_management,checkpoint_utils,coordinator,
        device_setter,ftrl,gradient_descent,input,learning_rate_decay,momentum,monitored_session,optimizer,
        py_checkpoint_reader,queue_runner,queue_runner_impl,rmsprop,saver,server_lib,session_manager,
        session_run_hook,supervisor,training,training_util}: v1.train
    training.moving_averages: averages
    training.tracking.util: v2.train
    util: compat=v1.compat deprecation=deprecation tf_decorator=decorators tf_inspect=inspection
    util.function_utils: fn_args=inspection.fn_args
    util.nest: v2.nest nests is_sequence=v2.nest.is_nested
    util.tf_contextlib: contextlib
    util.tf_export: tf_export=decorators.tf_export keras_export=decorators.tf_export
        get_canonical_name_for_symbol=decorators.get_canonical_name_for_symbol
"""
_CORE = """
    example.{example_pb2,feature_pb2}: v1.train
    framework.{attr_value_pb2,graph_pb2,node_def_pb2,summary_pb2}: v1
    protobuf.{config_pb2,meta_graph_pb2}: v1
    protobuf.saver_pb2: v1.train
    util.event_pb2: v1
"""

v2 = tf

lazy.attach(__name__)

python = AliasModule.from_table("tensorflow.python", sys.modules[__name__], _PYTHON)
core = AliasModule.from_table("tensorflow.core", sys.modules[__name__], _CORE)
compiler = AliasModule.from_table("tensorflow.compiler", sys.modules[__name__], "tf2xla.python.xla: xla")
