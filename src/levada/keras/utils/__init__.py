"""Helpers for data, files, seeds and progress."""

from levada.keras.engine.lazy import lazy_names as _lazy_names

__getattr__ = _lazy_names(
    __name__,
    {
        "engine.batches": "pack_x_y_sample_weight unpack_x_y_sample_weight",
        "engine.network": "get_source_inputs",
        "engine.serialization": "CustomObjectScope custom_object_scope deserialize_keras_object get_custom_objects "
        "get_registered_name get_registered_object register_keras_serializable serialize_keras_object",
        "engine.settings": "clear_session",
        "engine.symbolic": "is_keras_tensor",
        "utils.arguments": "has_arg",
        "utils.directories": "audio_dataset_from_directory image_dataset_from_directory "
        "text_dataset_from_directory",
        "utils.splitting": "split_dataset",
        "utils.downloads": "get_file",
        "utils.images": "array_to_img img_to_array load_img save_img",
        "utils.np_utils": "normalize to_categorical",
        "utils.plotting": "plot_model",
        "utils.progbar": "Progbar",
        "utils.py_dataset": "PyDataset Sequence",
        "utils.seeding": "set_random_seed",
        "utils.sequences": "pad_sequences timeseries_dataset_from_array",
    },
    aliases="generic_utils layer_utils vis_utils",
)
