"""Differences in preprocessing, datasets and `keras.utils`. What an early Keras lacks follows `tf.keras` 2."""

from levada.keras.dialects.difference import Defaults, Difference, Since

# Layers on images.
IMAGES_STAY_INTEGERS = Difference[bool](
    "whether some layers keep integer images as integers", False, False, False, Since((3, 6), True, False), False
)
FLIPS_GO_TOGETHER = Difference[bool](
    "whether RandomFlip tosses once for both axes", False, False, False, Since((3, 6), True, False), False
)
RANDOM_CROP_FALLS_BACK_ON_A_BLOCK = Difference[bool](
    "what RandomCrop does without room to move", False, False, False, Since((3, 6), True, False), False
)
RANDOM_CROP_ONLY_TRAINS = Difference[bool](
    "whether RandomCrop crops outside training", False, False, False, Since((3, 8), True, False), False
)
CONTRAST_ONLY_RISES = Difference[bool](
    "the range of RandomContrast", False, False, False, Since((3, 6), True, False), False
)
EACH_IMAGE_HAS_ITS_CONTRAST = Difference("whether RandomContrast draws for each image", False, False, False, True)

# Layers on numbers and text.
LOOKUPS_COUNT_IN_INTEGERS = Difference("the dtype of a lookup's one-hot rows", False, False, False, True, False)
LONE_TOKEN_IS_A_BATCH = Difference("the one-hot shape of a single token", False, False, False, True, False)
ENCODING_JOINS_THE_SECOND_AXIS = Difference("which axis multi-hot rows sum up", False, False, False, True, False)
LIST_HOLDS_BATCHES = Difference("what Normalization makes of a list of arrays", False, False, False, True)
TOKENS_OF_A_DOCUMENT = Difference("what a document is in a vector of tokens", 32, 32, 32, 1)
BIN_NUMBERS_ARE_WIDE = Difference("the dtype of Discretization's bins", True, True, True, False)
QUANTILES_SKIP_THE_FIRST_STRIDE = Difference("how Discretization estimates quantiles", True, True, True, False)
NORMALIZATION_KEEPS_ITS_COUNT = Difference("the weights of an adapted Normalization", True, True, True, False)

# `keras.utils`.
ONE_HOT_ARRAYS = Difference("the dtype of to_categorical", "float32", "float32", "float32", "float64")
UTILITIES_GIVE_TENSORS = Difference("whether to_categorical and normalize give tensors", False, False, False, True)
NORMALIZED_VECTOR_IS_A_ROW = Difference("the shape that normalize gives a vector", True, True, True, False)
FILES_FOLLOW_CLASS_NAMES = Difference("the order of a folder's files", False, False, False, True)
EXTRACTS_INTO_A_FOLDER = Difference[bool](
    "where get_file extracts an archive", False, False, False, Since((3, 6), True, False)
)

# `keras.preprocessing` and `keras.datasets`.
_KERAS_PREPROCESSING = (True, True, Since((2, 9), False, True), False)
"""Where `ImageDataGenerator` is that of the package keras-preprocessing."""
TRANSFORMS_TAKE_ROWS_FIRST = Difference[bool]("the axes and centre of an image's transform", *_KERAS_PREPROCESSING)
BRIGHTNESS_STRETCHES_IMAGES = Difference[bool]("whether brightness_range rescales images", *_KERAS_PREPROCESSING)
WHITENING_PADS_VARIANCES = Difference[bool]("how zca_epsilon is applied", *_KERAS_PREPROCESSING)
DATASETS_SEED_NUMPY = Difference[bool](
    "whether loading a dataset seeds NumPy", Since((2, 3), False, True), True, False, False
)
REVIEWS_ARE_SPLIT_AFTER_MAXLEN = Difference("which reviews are for testing, with maxlen", True, True, False, False)
CIFAR_10_TEST_LABELS = Difference("the dtype of CIFAR-10's test labels", "int64", "int64", "uint8", "uint8")


def _axis(old: int, new: int) -> Difference[int]:
    return Difference("the default axes of apply_affine_transform", old, old, Since((2, 9), new, old), new)


def _order(keras_2: str = "", tf_keras_1: str = "", tf_keras_2: str = "", keras_3: str = "") -> Difference[str]:
    return Difference("the order of arguments", keras_2, tf_keras_1, tf_keras_2, keras_3)


def _before_keras_3(names: str) -> Difference[str]:
    return _order(names, names, names)


_SAVING = "data_format save_to_dir save_prefix save_format"
_INTEGER_LOOKUP = "vocabulary_dtype idf_weights invert output_mode sparse pad_to_max_tokens oov_method salt name"
_PLOT = "show_layer_names rankdir expand_nested dpi"
DATA_DEFAULTS: Defaults = {
    "DataFrameIterator": {
        "after seed": _before_keras_3(f"{_SAVING} subset interpolation dtype validate_filenames")
    },
    "DirectoryIterator": {
        "after seed": _order(
            *[f"{_SAVING} follow_links subset interpolation dtype"] * 2,
            *[f"{_SAVING} follow_links subset interpolation keep_aspect_ratio dtype"] * 2,
        )
    },
    "NumpyArrayIterator": {
        "after seed": _order(*[f"{_SAVING} subset dtype"] * 2, *[f"{_SAVING} subset ignore_class_split dtype"] * 2)
    },
    "ImageDataGenerator.flow": {"after save_format": _order("subset", "subset")},
    "IntegerLookup": {"after vocabulary": _order(*[_INTEGER_LOOKUP] * 4)},
    "RandomContrast": {"after factor": _before_keras_3("seed")},
    "StringLookup": {"after idf_weights": _before_keras_3("encoding invert output_mode sparse pad_to_max_tokens")},
    "Tokenizer": {"after oov_token": _order("document_count", "document_count")},
    "apply_affine_transform": {"row_axis": _axis(0, 1), "col_axis": _axis(1, 2), "channel_axis": _axis(2, 0)},
    "load_img": {"after path": _before_keras_3("grayscale color_mode target_size interpolation keep_aspect_ratio")},
    "plot_model": {
        "after show_shapes": _order(_PLOT, _PLOT, f"show_dtype {_PLOT} layer_range show_layer_activations"),
        "show_layer_names": Difference("whether plot_model shows names", True, True, True, False),
        "dpi": Difference("the size of plot_model's picture", 96, 96, 96, 200),
    },
}
