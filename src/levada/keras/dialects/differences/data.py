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


_LOAD_IMG = "grayscale color_mode target_size interpolation keep_aspect_ratio"
DATA_DEFAULTS: Defaults = {
    "apply_affine_transform": {"row_axis": _axis(0, 1), "col_axis": _axis(1, 2), "channel_axis": _axis(2, 0)},
    "load_img": {"after path": Difference("the order of load_img's arguments", *[_LOAD_IMG] * 3, "")},
}
