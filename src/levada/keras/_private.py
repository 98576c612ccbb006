"""`keras.src`: the private paths of every dialect, which libraries import all the same.

A path that is also a public one, such as `keras.src.ops`, needs no row.
"""

from levada import keras
from levada.core.module_aliases import AliasModule

_TABLE = """
    .: .
    backend: backend config
    backend.common: backend .
    backend.common.{keras_tensor,stateless_scope,variables}: . KerasVariable=Variable
    callbacks: callbacks
    callbacks.{callback,callback_list,early_stopping,history,model_checkpoint,tensorboard}: callbacks
    engine: engine
    engine.{base_layer,base_layer_v1,functional,keras_tensor,node,training_v1}: engine .
    engine.data_adapter: utils expand_1d=utils.tf_utils.expand_1d
    layers: layers
    layers.{attention,convolutional,core,input_spec,layer,merging,normalization,pooling,regularization,reshaping,
        rnn}: layers
    layers.attention.{attention,multi_head_attention}: layers
    layers.convolutional.{conv1d,conv2d,conv2d_transpose,conv3d,depthwise_conv2d}: layers
    layers.core.{activation,dense,einsum_dense,embedding,input_layer,lambda_layer}: layers
    layers.normalization.{batch_normalization,group_normalization,layer_normalization}: layers
    layers.rnn.{bidirectional,gru,lstm,rnn,simple_rnn,time_distributed}: layers
    losses: losses
    losses.{loss,losses}: losses
    metrics: metrics
    metrics.{base_metric,metric}: metrics
    models: models
    models.{cloning,functional,model,sequential}: models .
    optimizer_v2.{adadelta,adagrad,adam,adamax,ftrl,gradient_descent,nadam,optimizer_v2,rmsprop}: optimizers.legacy
        OptimizerV2=optimizers.legacy.Optimizer
    optimizer_v2.learning_rate_schedule: optimizers.schedules
    optimizers: optimizers
    optimizers.{adadelta,adagrad,adam,adamax,adamw,nadam,optimizer,rmsprop,sgd}: optimizers
    optimizers.schedules: optimizers.schedules learning_rate_schedule=optimizers.schedules
    saving: saving
    saving.hdf5_format: engine
    saving.{object_registration,saving_api,serialization_lib}: saving utils
    trainers.data_adapters.{data_adapter_utils,py_dataset_adapter}: utils
    utils: utils
    utils.{file_utils,image_utils,numerical_utils}: utils
    utils.losses_utils: losses ReductionV2=losses.Reduction
"""

src = AliasModule.from_table("keras.src", keras, _TABLE)
