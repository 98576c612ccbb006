"""The settings of each type of layer: those of BVLC Caffe, and the SSD fork's for detection."""

_ENGINE = {"DEFAULT": 0, "CAFFE": 1, "CUDNN": 2}

LAYER_FIELDS: dict[str, str | dict[str, int]] = {
    "TransformationParameter": """
        float scale = 1 default 1; bool mirror = 2; uint32 crop_size = 3; string mean_file = 4
        repeated float mean_value = 5; bool force_color = 6; bool force_gray = 7
    """,
    "LossParameter": """
        int32 ignore_label = 1; NormalizationMode normalization = 3 default VALID; bool normalize = 2
    """,
    "LossParameter.NormalizationMode": {"FULL": 0, "VALID": 1, "BATCH_SIZE": 2, "NONE": 3},
    "AccuracyParameter": "uint32 top_k = 1 default 1; int32 axis = 2 default 1; int32 ignore_label = 3",
    "ArgMaxParameter": "bool out_max_val = 1; uint32 top_k = 2 default 1; int32 axis = 3",
    "ConcatParameter": "int32 axis = 2 default 1; uint32 concat_dim = 1 default 1",
    "BatchNormParameter": """
        bool use_global_stats = 1; float moving_average_fraction = 2 default 0.999; float eps = 3 default 1e-05
    """,
    "BiasParameter": "int32 axis = 1 default 1; int32 num_axes = 2 default 1; FillerParameter filler = 3",
    "ContrastiveLossParameter": "float margin = 1 default 1; bool legacy_version = 2",
    "ConvolutionParameter": """
        uint32 num_output = 1; bool bias_term = 2 default true; repeated uint32 pad = 3
        repeated uint32 kernel_size = 4; repeated uint32 stride = 6; repeated uint32 dilation = 18; uint32 pad_h = 9
        uint32 pad_w = 10; uint32 kernel_h = 11; uint32 kernel_w = 12; uint32 stride_h = 13; uint32 stride_w = 14
        uint32 group = 5 default 1; FillerParameter weight_filler = 7; FillerParameter bias_filler = 8
        Engine engine = 15 default DEFAULT; int32 axis = 16 default 1; bool force_nd_im2col = 17
    """,
    "ConvolutionParameter.Engine": _ENGINE,
    "CropParameter": "int32 axis = 1 default 2; repeated uint32 offset = 2",
    "DataParameter": """
        string source = 1; uint32 batch_size = 4; uint32 rand_skip = 7; DB backend = 8 default LEVELDB
        float scale = 2 default 1; string mean_file = 3; uint32 crop_size = 5; bool mirror = 6
        bool force_encoded_color = 9; uint32 prefetch = 10 default 4
    """,
    "DataParameter.DB": {"LEVELDB": 0, "LMDB": 1},
    "DropoutParameter": "float dropout_ratio = 1 default 0.5",
    "DummyDataParameter": """
        repeated FillerParameter data_filler = 1; repeated BlobShape shape = 6; repeated uint32 num = 2
        repeated uint32 channels = 3; repeated uint32 height = 4; repeated uint32 width = 5
    """,
    "EltwiseParameter": """
        EltwiseOp operation = 1 default SUM; repeated float coeff = 2; bool stable_prod_grad = 3 default true
    """,
    "EltwiseParameter.EltwiseOp": {"PROD": 0, "SUM": 1, "MAX": 2},
    "ELUParameter": "float alpha = 1 default 1",
    "EmbedParameter": """
        uint32 num_output = 1; uint32 input_dim = 2; bool bias_term = 3 default true
        FillerParameter weight_filler = 4; FillerParameter bias_filler = 5
    """,
    "ExpParameter": "float base = 1 default -1; float scale = 2 default 1; float shift = 3",
    "FlattenParameter": "int32 axis = 1 default 1; int32 end_axis = 2 default -1",
    "HDF5DataParameter": "string source = 1; uint32 batch_size = 2; bool shuffle = 3",
    "HDF5OutputParameter": "string file_name = 1",
    "HingeLossParameter": "Norm norm = 1 default L1",
    "HingeLossParameter.Norm": {"L1": 1, "L2": 2},
    "ImageDataParameter": """
        string source = 1; uint32 batch_size = 4 default 1; uint32 rand_skip = 7; bool shuffle = 8
        uint32 new_height = 9; uint32 new_width = 10; bool is_color = 11 default true; float scale = 2 default 1
        string mean_file = 3; uint32 crop_size = 5; bool mirror = 6; string root_folder = 12
    """,
    "InfogainLossParameter": "string source = 1; int32 axis = 2 default 1",
    "InnerProductParameter": """
        uint32 num_output = 1; bool bias_term = 2 default true; FillerParameter weight_filler = 3
        FillerParameter bias_filler = 4; int32 axis = 5 default 1; bool transpose = 6
    """,
    "InputParameter": "repeated BlobShape shape = 1",
    "LogParameter": "float base = 1 default -1; float scale = 2 default 1; float shift = 3",
    "LRNParameter": """
        uint32 local_size = 1 default 5; float alpha = 2 default 1; float beta = 3 default 0.75
        NormRegion norm_region = 4 default ACROSS_CHANNELS; float k = 5 default 1; Engine engine = 6 default DEFAULT
    """,
    "LRNParameter.NormRegion": {"ACROSS_CHANNELS": 0, "WITHIN_CHANNEL": 1},
    "LRNParameter.Engine": _ENGINE,
    "MemoryDataParameter": "uint32 batch_size = 1; uint32 channels = 2; uint32 height = 3; uint32 width = 4",
    "MVNParameter": """
        bool normalize_variance = 1 default true; bool across_channels = 2; float eps = 3 default 1e-09
    """,
    "ParameterParameter": "BlobShape shape = 1",
    "PoolingParameter": """
        PoolMethod pool = 1 default MAX; uint32 pad = 4; uint32 pad_h = 9; uint32 pad_w = 10; uint32 kernel_size = 2
        uint32 kernel_h = 5; uint32 kernel_w = 6; uint32 stride = 3 default 1; uint32 stride_h = 7
        uint32 stride_w = 8; Engine engine = 11 default DEFAULT; bool global_pooling = 12
        RoundMode round_mode = 13 default CEIL
    """,
    "PoolingParameter.PoolMethod": {"MAX": 0, "AVE": 1, "STOCHASTIC": 2},
    "PoolingParameter.Engine": _ENGINE,
    "PoolingParameter.RoundMode": {"CEIL": 0, "FLOOR": 1},
    "PowerParameter": "float power = 1 default 1; float scale = 2 default 1; float shift = 3",
    "PythonParameter": "string module = 1; string layer = 2; string param_str = 3; bool share_in_parallel = 4",
    "RecurrentParameter": """
        uint32 num_output = 1; FillerParameter weight_filler = 2; FillerParameter bias_filler = 3
        bool debug_info = 4; bool expose_hidden = 5
    """,
    "ReductionParameter": "ReductionOp operation = 1 default SUM; int32 axis = 2; float coeff = 3 default 1",
    "ReductionParameter.ReductionOp": {"SUM": 1, "ASUM": 2, "SUMSQ": 3, "MEAN": 4},
    "ReLUParameter": "float negative_slope = 1; Engine engine = 2 default DEFAULT",
    "ReLUParameter.Engine": _ENGINE,
    "ReshapeParameter": "BlobShape shape = 1; int32 axis = 2; int32 num_axes = 3 default -1",
    "ScaleParameter": """
        int32 axis = 1 default 1; int32 num_axes = 2 default 1; FillerParameter filler = 3; bool bias_term = 4
        FillerParameter bias_filler = 5
    """,
    "SigmoidParameter": "Engine engine = 1 default DEFAULT",
    "SigmoidParameter.Engine": _ENGINE,
    "SliceParameter": "int32 axis = 3 default 1; repeated uint32 slice_point = 2; uint32 slice_dim = 1 default 1",
    "SoftmaxParameter": "Engine engine = 1 default DEFAULT; int32 axis = 2 default 1",
    "SoftmaxParameter.Engine": _ENGINE,
    "TanHParameter": "Engine engine = 1 default DEFAULT",
    "TanHParameter.Engine": _ENGINE,
    "TileParameter": "int32 axis = 1 default 1; int32 tiles = 2",
    "ThresholdParameter": "float threshold = 1",
    "WindowDataParameter": """
        string source = 1; float scale = 2 default 1; string mean_file = 3; uint32 batch_size = 4
        uint32 crop_size = 5; bool mirror = 6; float fg_threshold = 7 default 0.5
        float bg_threshold = 8 default 0.5; float fg_fraction = 9 default 0.25; uint32 context_pad = 10
        string crop_mode = 11 default warp; bool cache_images = 12; string root_folder = 13
    """,
    "SPPParameter": "uint32 pyramid_height = 1; PoolMethod pool = 2 default MAX; Engine engine = 6 default DEFAULT",
    "SPPParameter.PoolMethod": {"MAX": 0, "AVE": 1, "STOCHASTIC": 2},
    "SPPParameter.Engine": _ENGINE,
    "PReLUParameter": "FillerParameter filler = 1; bool channel_shared = 2",
    "ClipParameter": "required float min = 1; required float max = 2",
    "SwishParameter": "float beta = 1 default 1",
    "ResizeParameter": """
        float prob = 1 default 1; Resize_mode resize_mode = 2 default WARP; uint32 height = 3; uint32 width = 4
        uint32 height_scale = 8; uint32 width_scale = 9; Pad_mode pad_mode = 5 default CONSTANT
        repeated float pad_value = 6; repeated Interp_mode interp_mode = 7
    """,
    "ResizeParameter.Resize_mode": {"WARP": 1, "FIT_SMALL_SIZE": 2, "FIT_LARGE_SIZE_AND_PAD": 3},
    "ResizeParameter.Pad_mode": {"CONSTANT": 1, "MIRRORED": 2, "REPEAT_NEAREST": 3},
    "ResizeParameter.Interp_mode": {"LINEAR": 1, "AREA": 2, "NEAREST": 3, "CUBIC": 4, "LANCZOS4": 5},
    "NonMaximumSuppressionParameter": """
        float nms_threshold = 1 default 0.3; int32 top_k = 2; float eta = 3 default 1
    """,
    "SaveOutputParameter": """
        string output_directory = 1; string output_name_prefix = 2; string output_format = 3
        string label_map_file = 4; string name_size_file = 5; uint32 num_test_image = 6
        ResizeParameter resize_param = 7
    """,
    "DetectionOutputParameter": """
        uint32 num_classes = 1; bool share_location = 2 default true; int32 background_label_id = 3
        NonMaximumSuppressionParameter nms_param = 4; SaveOutputParameter save_output_param = 5
        PriorBoxParameter.CodeType code_type = 6 default CORNER; bool variance_encoded_in_target = 8
        int32 keep_top_k = 7 default -1; float confidence_threshold = 9; bool visualize = 10
        float visualize_threshold = 11; string save_file = 12
    """,
    "NormalizeParameter": """
        bool across_spatial = 1 default true; FillerParameter scale_filler = 2; bool channel_shared = 3 default true
        float eps = 4 default 1e-10
    """,
    "PermuteParameter": "repeated uint32 order = 1",
    "PriorBoxParameter": """
        repeated float min_size = 1; repeated float max_size = 2; repeated float aspect_ratio = 3
        bool flip = 4 default true; bool clip = 5; repeated float variance = 6; uint32 img_size = 7
        uint32 img_h = 8; uint32 img_w = 9; float step = 10; float step_h = 11; float step_w = 12
        float offset = 13 default 0.5
    """,
    "PriorBoxParameter.CodeType": {"CORNER": 1, "CENTER_SIZE": 2, "CORNER_SIZE": 3},
}
