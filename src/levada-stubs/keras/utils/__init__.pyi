# Written by `make stubs`. Do not edit.
"""Helpers for data, files, seeds and progress."""
from levada.keras import utils as _utils
from levada.keras.engine.batches import pack_x_y_sample_weight as pack_x_y_sample_weight
from levada.keras.engine.batches import unpack_x_y_sample_weight as unpack_x_y_sample_weight
from levada.keras.engine.closures import is_symbolic as _is_symbolic
from levada.keras.engine.network import get_source_inputs as get_source_inputs
from levada.keras.engine.serialization import get_custom_objects as get_custom_objects
from levada.keras.engine.serialization import get_registered_name as get_registered_name
from levada.keras.engine.serialization import get_registered_object as get_registered_object
from levada.keras.engine.serialization import register_keras_serializable as register_keras_serializable
from levada.keras.engine.serialization import serialize as _serialize
from levada.keras.engine.settings import clear_session as clear_session
from levada.keras.utils import data_utils as data_utils
from levada.keras.utils import np_utils as np_utils
from levada.keras.utils.arguments import has_arg as has_arg
from levada.keras.utils.directories import audio_dataset_from_directory as audio_dataset_from_directory
from levada.keras.utils.directories import image_dataset_from_directory as image_dataset_from_directory
from levada.keras.utils.directories import text_dataset_from_directory as text_dataset_from_directory
from levada.keras.utils.downloads import get_file as get_file
from levada.keras.utils.images import array_to_img as array_to_img
from levada.keras.utils.images import img_to_array as img_to_array
from levada.keras.utils.images import save_img as save_img
from levada.keras.utils.np_utils import normalize as normalize
from levada.keras.utils.np_utils import to_categorical as to_categorical
from levada.keras.utils.progbar import Progbar as Progbar
from levada.keras.utils.py_dataset import PyDataset as PyDataset
from levada.keras.utils.py_dataset import PyDataset as _PyDataset
from levada.keras.utils.seeding import set_random_seed as set_random_seed
from levada.keras.utils.sequences import pad_sequences as pad_sequences
from levada.keras.utils.sequences import timeseries_dataset_from_array as timeseries_dataset_from_array
from levada.keras.utils.splitting import split_dataset as split_dataset
from typing import Any as _Any
CustomObjectScope = custom_object_scope
Sequence = _PyDataset
def custom_object_scope(*objects) -> _Any:
    """Let configs name these classes and functions, for a block."""
def deserialize_keras_object(config, custom_objects=None, safe_mode=True, module_objects=None, printable_module_name='object') -> _Any:
    """Code in a config is never run, whatever `safe_mode` says."""
generic_utils = _utils
is_keras_tensor = _is_symbolic
layer_utils = _utils
def load_img(path, color_mode='rgb', target_size=None, interpolation='nearest', keep_aspect_ratio=False, *, grayscale=False) -> _Any:
    """Read an image file as a Pillow image, resized if `target_size` is given."""
def plot_model(model, to_file='model.png', show_shapes=False, show_dtype=False, show_layer_names=False, rankdir='TB', expand_nested=False, dpi=200, show_layer_activations=False, show_trainable=False) -> _Any:
    """Draw a box for each call of a layer. Returns the picture, which a notebook shows."""
serialize_keras_object = _serialize
vis_utils = _utils
