"""Helpers for data, files, seeds and progress."""

from typing import TYPE_CHECKING

from levada.core import lazy

if TYPE_CHECKING:
    # The modules of Keras 2 that held these names.
    from levada.keras import (
        losses as losses_utils,
        utils as generic_utils,
        utils as layer_utils,
        utils as vis_utils,
    )
    from levada.keras.backend._state import standardize_dtype as standardize_dtype
    from levada.keras.engine.batches import (
        pack_x_y_sample_weight as pack_x_y_sample_weight,
        unpack_x_y_sample_weight as unpack_x_y_sample_weight,
    )
    from levada.keras.engine.messages import (
        disable_interactive_logging as disable_interactive_logging,
        enable_interactive_logging as enable_interactive_logging,
        is_interactive_logging_enabled as is_interactive_logging_enabled,
    )
    from levada.keras.engine.network import get_source_inputs as get_source_inputs
    from levada.keras.engine.serialization import (
        CustomObjectScope as CustomObjectScope,
        custom_object_scope as custom_object_scope,
        deserialize_keras_object as deserialize_keras_object,
        get_custom_objects as get_custom_objects,
        get_registered_name as get_registered_name,
        get_registered_object as get_registered_object,
        register_keras_serializable as register_keras_serializable,
        serialize_keras_object as serialize_keras_object,
    )
    from levada.keras.engine.settings import clear_session as clear_session
    from levada.keras.engine.symbolic import is_keras_tensor as is_keras_tensor
    from levada.keras.utils import (
        conv_utils as conv_utils,
        data_utils as data_utils,
        legacy as legacy,
        np_utils as np_utils,
        tf_utils as tf_utils,
    )
    from levada.keras.utils.arguments import has_arg as has_arg
    from levada.keras.utils.directories import (
        audio_dataset_from_directory as audio_dataset_from_directory,
        image_dataset_from_directory as image_dataset_from_directory,
        text_dataset_from_directory as text_dataset_from_directory,
    )
    from levada.keras.utils.downloads import get_file as get_file
    from levada.keras.utils.enqueuers import (
        GeneratorEnqueuer as GeneratorEnqueuer,
        OrderedEnqueuer as OrderedEnqueuer,
        SequenceEnqueuer as SequenceEnqueuer,
    )
    from levada.keras.utils.feature_space import FeatureSpace as FeatureSpace
    from levada.keras.utils.generic import (
        object_list_uid as object_list_uid,
        slice_arrays as slice_arrays,
        to_list as to_list,
        transpose_shape as transpose_shape,
        unpack_singleton as unpack_singleton,
    )
    from levada.keras.utils.images import (
        array_to_img as array_to_img,
        img_to_array as img_to_array,
        load_img as load_img,
        save_img as save_img,
    )
    from levada.keras.utils.np_utils import normalize as normalize, to_categorical as to_categorical
    from levada.keras.utils.plotting import plot_model as plot_model
    from levada.keras.utils.progbar import Progbar as Progbar
    from levada.keras.utils.py_dataset import PyDataset as PyDataset, Sequence as Sequence
    from levada.keras.utils.seeding import set_random_seed as set_random_seed
    from levada.keras.utils.sequences import (
        pad_sequences as pad_sequences,
        timeseries_dataset_from_array as timeseries_dataset_from_array,
    )
    from levada.keras.utils.splitting import split_dataset as split_dataset

lazy.attach(__name__)
