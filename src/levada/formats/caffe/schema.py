"""Caffe's protobuf messages."""

from levada.formats.caffe.layer_fields import LAYER_FIELDS
from levada.formats.protos import Schema


def _counted(names: str) -> dict[str, int]:
    return {name: number for number, name in enumerate(names.split())}


_FIELDS: dict[str, str | dict[str, int]] = {
    "Phase": {"TRAIN": 0, "TEST": 1},
    "BlobShape": "packed int64 dim = 1",
    "BlobProto": """
        BlobShape shape = 7; packed float data = 5; packed float diff = 6; packed double double_data = 8
        packed double double_diff = 9; int32 num = 1; int32 channels = 2; int32 height = 3; int32 width = 4
    """,
    "BlobProtoVector": "repeated BlobProto blobs = 1",
    "Datum": """
        int32 channels = 1; int32 height = 2; int32 width = 3; bytes data = 4; int32 label = 5
        repeated float float_data = 6; bool encoded = 7
    """,
    "FillerParameter": """
        string type = 1 default constant; float value = 2; float min = 3; float max = 4 default 1; float mean = 5
        float std = 6 default 1; int32 sparse = 7 default -1; VarianceNorm variance_norm = 8 default FAN_IN
    """,
    "FillerParameter.VarianceNorm": {"FAN_IN": 0, "FAN_OUT": 1, "AVERAGE": 2},
    "NetParameter": """
        string name = 1; repeated string input = 3; repeated BlobShape input_shape = 8; repeated int32 input_dim = 4
        bool force_backward = 5; NetState state = 6; bool debug_info = 7; repeated LayerParameter layer = 100
        repeated V1LayerParameter layers = 2
    """,
    "SolverParameter": """
        string net = 24; NetParameter net_param = 25; string train_net = 1; repeated string test_net = 2
        NetParameter train_net_param = 21; repeated NetParameter test_net_param = 22; NetState train_state = 26
        repeated NetState test_state = 27; repeated int32 test_iter = 3; int32 test_interval = 4
        bool test_compute_loss = 19; bool test_initialization = 32 default true; float base_lr = 5
        int32 display = 6; int32 average_loss = 33 default 1; int32 max_iter = 7; int32 iter_size = 36 default 1
        string lr_policy = 8; float gamma = 9; float power = 10; float momentum = 11; float weight_decay = 12
        string regularization_type = 29 default L2; int32 stepsize = 13; repeated int32 stepvalue = 34
        float clip_gradients = 35 default -1; int32 snapshot = 14; string snapshot_prefix = 15
        bool snapshot_diff = 16; SnapshotFormat snapshot_format = 37 default BINARYPROTO
        SolverMode solver_mode = 17 default GPU; int32 device_id = 18; int64 random_seed = 20 default -1
        string type = 40 default SGD; float delta = 31 default 1e-08; float momentum2 = 39 default 0.999
        float rms_decay = 38 default 0.99; bool debug_info = 23; bool snapshot_after_train = 28 default true
        SolverType solver_type = 30 default SGD; bool layer_wise_reduce = 41 default true
        repeated string weights = 42
    """,
    "SolverParameter.SnapshotFormat": {"HDF5": 0, "BINARYPROTO": 1},
    "SolverParameter.SolverMode": {"CPU": 0, "GPU": 1},
    "SolverParameter.SolverType": {"SGD": 0, "NESTEROV": 1, "ADAGRAD": 2, "RMSPROP": 3, "ADADELTA": 4, "ADAM": 5},
    "SolverState": "int32 iter = 1; string learned_net = 2; repeated BlobProto history = 3; int32 current_step = 4",
    "NetState": "Phase phase = 1 default TEST; int32 level = 2; repeated string stage = 3",
    "NetStateRule": """
        Phase phase = 1; int32 min_level = 2; int32 max_level = 3; repeated string stage = 4
        repeated string not_stage = 5
    """,
    "ParamSpec": """
        string name = 1; DimCheckMode share_mode = 2; float lr_mult = 3 default 1; float decay_mult = 4 default 1
    """,
    "ParamSpec.DimCheckMode": {"STRICT": 0, "PERMISSIVE": 1},
    "LayerParameter": """
        string name = 1; string type = 2; repeated string bottom = 3; repeated string top = 4; Phase phase = 10
        repeated float loss_weight = 5; repeated ParamSpec param = 6; repeated BlobProto blobs = 7
        repeated bool propagate_down = 11; repeated NetStateRule include = 8; repeated NetStateRule exclude = 9
        TransformationParameter transform_param = 100; LossParameter loss_param = 101
        AccuracyParameter accuracy_param = 102; ArgMaxParameter argmax_param = 103
        BatchNormParameter batch_norm_param = 139; BiasParameter bias_param = 141
        ConcatParameter concat_param = 104; ContrastiveLossParameter contrastive_loss_param = 105
        ConvolutionParameter convolution_param = 106; CropParameter crop_param = 144; DataParameter data_param = 107
        DropoutParameter dropout_param = 108; DummyDataParameter dummy_data_param = 109
        EltwiseParameter eltwise_param = 110; ELUParameter elu_param = 140; EmbedParameter embed_param = 137
        ExpParameter exp_param = 111; FlattenParameter flatten_param = 135; HDF5DataParameter hdf5_data_param = 112
        HDF5OutputParameter hdf5_output_param = 113; HingeLossParameter hinge_loss_param = 114
        ImageDataParameter image_data_param = 115; InfogainLossParameter infogain_loss_param = 116
        InnerProductParameter inner_product_param = 117; InputParameter input_param = 143
        LogParameter log_param = 134; LRNParameter lrn_param = 118; MemoryDataParameter memory_data_param = 119
        MVNParameter mvn_param = 120; ParameterParameter parameter_param = 145; PoolingParameter pooling_param = 121
        PowerParameter power_param = 122; PReLUParameter prelu_param = 131; PythonParameter python_param = 130
        RecurrentParameter recurrent_param = 146; ReductionParameter reduction_param = 136
        ReLUParameter relu_param = 123; ReshapeParameter reshape_param = 133; ScaleParameter scale_param = 142
        SigmoidParameter sigmoid_param = 124; SoftmaxParameter softmax_param = 125; SPPParameter spp_param = 132
        SliceParameter slice_param = 126; TanHParameter tanh_param = 127; ThresholdParameter threshold_param = 128
        TileParameter tile_param = 138; WindowDataParameter window_data_param = 129; ClipParameter clip_param = 148
        SwishParameter swish_param = 147; DetectionOutputParameter detection_output_param = 204
        NormalizeParameter norm_param = 206; PermuteParameter permute_param = 202
        PriorBoxParameter prior_box_param = 203
    """,
    "V1LayerParameter": """
        repeated string bottom = 2; repeated string top = 3; string name = 4; repeated NetStateRule include = 32
        repeated NetStateRule exclude = 33; LayerType type = 5; repeated BlobProto blobs = 6
        repeated string param = 1001; repeated DimCheckMode blob_share_mode = 1002; repeated float blobs_lr = 7
        repeated float weight_decay = 8; repeated float loss_weight = 35; AccuracyParameter accuracy_param = 27
        ArgMaxParameter argmax_param = 23; ConcatParameter concat_param = 9
        ContrastiveLossParameter contrastive_loss_param = 40; ConvolutionParameter convolution_param = 10
        DataParameter data_param = 11; DropoutParameter dropout_param = 12; DummyDataParameter dummy_data_param = 26
        EltwiseParameter eltwise_param = 24; ExpParameter exp_param = 41; HDF5DataParameter hdf5_data_param = 13
        HDF5OutputParameter hdf5_output_param = 14; HingeLossParameter hinge_loss_param = 29
        ImageDataParameter image_data_param = 15; InfogainLossParameter infogain_loss_param = 16
        InnerProductParameter inner_product_param = 17; LRNParameter lrn_param = 18
        MemoryDataParameter memory_data_param = 22; MVNParameter mvn_param = 34; PoolingParameter pooling_param = 19
        PowerParameter power_param = 21; ReLUParameter relu_param = 30; SigmoidParameter sigmoid_param = 38
        SoftmaxParameter softmax_param = 39; SliceParameter slice_param = 31; TanHParameter tanh_param = 37
        ThresholdParameter threshold_param = 25; WindowDataParameter window_data_param = 20
        TransformationParameter transform_param = 36; LossParameter loss_param = 42; V0LayerParameter layer = 1
    """,
    "V1LayerParameter.LayerType": _counted("""
        NONE ACCURACY BNLL CONCAT CONVOLUTION DATA DROPOUT EUCLIDEAN_LOSS FLATTEN HDF5_DATA HDF5_OUTPUT IM2COL
        IMAGE_DATA INFOGAIN_LOSS INNER_PRODUCT LRN MULTINOMIAL_LOGISTIC_LOSS POOLING RELU SIGMOID SOFTMAX
        SOFTMAX_LOSS SPLIT TANH WINDOW_DATA ELTWISE POWER SIGMOID_CROSS_ENTROPY_LOSS HINGE_LOSS MEMORY_DATA ARGMAX
        THRESHOLD DUMMY_DATA SLICE MVN ABSVAL SILENCE CONTRASTIVE_LOSS EXP DECONVOLUTION
    """),
    "V1LayerParameter.DimCheckMode": {"STRICT": 0, "PERMISSIVE": 1},
    "V0LayerParameter": """
        string name = 1; string type = 2; uint32 num_output = 3; bool biasterm = 4 default true
        FillerParameter weight_filler = 5; FillerParameter bias_filler = 6; uint32 pad = 7; uint32 kernelsize = 8
        uint32 group = 9 default 1; uint32 stride = 10 default 1; PoolMethod pool = 11 default MAX
        float dropout_ratio = 12 default 0.5; uint32 local_size = 13 default 5; float alpha = 14 default 1
        float beta = 15 default 0.75; float k = 22 default 1; string source = 16; float scale = 17 default 1
        string meanfile = 18; uint32 batchsize = 19; uint32 cropsize = 20; bool mirror = 21
        repeated BlobProto blobs = 50; repeated float blobs_lr = 51; repeated float weight_decay = 52
        uint32 rand_skip = 53; float det_fg_threshold = 54 default 0.5; float det_bg_threshold = 55 default 0.5
        float det_fg_fraction = 56 default 0.25; uint32 det_context_pad = 58; string det_crop_mode = 59 default warp
        int32 new_num = 60; int32 new_channels = 61; int32 new_height = 62; int32 new_width = 63
        bool shuffle_images = 64; uint32 concat_dim = 65 default 1; HDF5OutputParameter hdf5_output_param = 1001
    """,
    "V0LayerParameter.PoolMethod": {"MAX": 0, "AVE": 1, "STOCHASTIC": 2},
}

messages = Schema("caffe", _FIELDS | LAYER_FIELDS, syntax="proto2")
