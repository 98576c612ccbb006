"""Saving and loading. A path's ending chooses the format to write; a file's contents tell which one it has."""

import json
import os
import sys
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from levada.formats import atomic, bundle, checkpoint_state, guard, hdf5, limits, object_graph
from levada.formats.errors import DataLossError, NotFoundError
from levada.keras.dialects import differences, speaking, with_defaults
from levada.keras.engine.settings import settings
from levada.keras.saving import archive, by_layer, by_path, checkpoints, saved_models, streams
from levada.keras.saving.assignment import Assignments
from levada.keras.saving.origin import config_for_file
from levada.keras.saving.reviving import revive
from levada.keras.saving.upgrading import entries

FilePath = str | os.PathLike[str]

_HDF5 = (".h5", ".hdf5", ".hd5", ".hdf")


def _may_write(path: str, overwrite: bool) -> bool:
    if overwrite or not os.path.exists(path):
        return True
    if not sys.stdin.isatty():
        raise FileExistsError(f"{path} exists, and `overwrite` is false.")
    return input(f"{path} exists. Overwrite it? [y/n] ").strip().lower() == "y"


def _write_hdf5(path: str, contents: hdf5.Contents) -> None:
    with atomic.replacing(path) as draft, draft.open("w+b") as file:
        hdf5.write(file, contents)


@with_defaults
def save_model(
    model: Any,
    filepath: FilePath,
    overwrite: bool = True,
    include_optimizer: bool = True,
    save_format: str | None = None,
    signatures: Any = None,
    save_traces: bool = True,
) -> None:
    """A path that ends as neither an HDF5 file's nor an archive's does becomes a SavedModel, as in Keras 2.

    That holds an archive too, so it needs no traces of layers.
    """
    if streams.is_open(filepath):
        with streams.path_to_write(filepath) as path:
            return save_model(
                model, path, include_optimizer=include_optimizer, save_format=save_format, signatures=signatures
            )
    path = os.fspath(filepath)
    if save_format not in (None, "h5", "keras", "keras_v3", "tf"):
        raise ValueError(f"`save_format` must be 'keras', 'h5' or 'tf', not {save_format!r}.")
    is_file = path.lower().endswith((*_HDF5, ".keras")) or (os.path.isfile(path) and signatures is None)
    is_folder = save_format == "tf" or (save_format is None and not is_file)
    if signatures is not None and not is_folder:
        raise ValueError(f"`signatures` go in a SavedModel's folder, which {path} is not.")
    if not _may_write(path, overwrite):
        return
    config = config_for_file(model)
    if include_optimizer and not getattr(getattr(model, "optimizer", None), "is_saved", True):
        warnings.warn(
            "An optimizer of `tf.train` is not saved. Compile the model again after loading.", stacklevel=2
        )
        include_optimizer = False
    if not include_optimizer:
        config.pop("compile_config", None)
    if save_format == "h5" or (save_format is None and path.lower().endswith(_HDF5)):
        _write_hdf5(path, _whole_hdf5(model, config))
        return
    contents = archive.Archive(config, *by_path.gather(model, include_optimizer))

    def add_archive(folder: Path) -> None:
        archive.write(os.fspath(folder / saved_models.ARCHIVE), contents)

    if not is_folder:
        archive.write(path, contents)
        return
    from levada.keras.saving import tf_format

    try:
        tf_format.save(model, path, signatures, add_archive)
    except Exception as error:  # Tracing runs the model's own code, and its failure must not lose the weights.
        if isinstance(error, OSError) or save_format == "tf" or signatures is not None:
            raise
        warnings.warn(f"{path} has no signature, so only `load_model` opens it. {error}", stacklevel=3)
        tf_format.save_without_graphs(path, add_archive)


def _whole_hdf5(model: Any, config: dict[str, Any]) -> hdf5.Contents:
    for layer in model._flatten_layers():
        if hasattr(layer, "save_assets"):
            raise ValueError(f"A .h5 file has no place for the assets of layer '{layer.name}'. Use .keras.")
    contents, training = by_layer.gather(model, "model_weights"), config.pop("compile_config", None)
    for _, entry in entries(config):
        if entry["class_name"] == "InputLayer":  # Only then does Keras 3 build a Sequential from such a file.
            del entry["module"]
    contents.groups[""] = {"model_config": json.dumps(config), **by_layer.ORIGIN}
    if training:
        training["optimizer_config"] = training.pop("optimizer")
        contents.groups[""]["training_config"] = json.dumps(training)
        by_layer.put(contents, "optimizer_weights", model.optimizer.variables if model.optimizer else ())
    return contents


def save_weights(
    model: Any, filepath: FilePath, overwrite: bool = True, save_format: str | None = None, options: None = None
) -> None:
    """`.weights.h5` is Keras 3's format, any other HDF5 name Keras 2's, and all else a TensorFlow checkpoint."""
    path = os.fspath(filepath)
    if options is not None:
        raise NotImplementedError("Levada's `save_weights` lacks the argument `options`.")
    if save_format not in (None, "h5", "hdf5", "keras", "tf", "tensorflow"):
        raise ValueError(f"`save_format` must be 'h5' or 'tf', not {save_format!r}.")
    if not model.built and not model.weights:
        raise ValueError(f"Model '{model.name}' has no weights to save yet. Call it, or its build method.")
    is_hdf5 = save_format[0] != "t" if save_format else path.lower().endswith((*_HDF5, ".keras"))
    if not _may_write(path if is_hdf5 else f"{path}.index", overwrite):
        return
    if is_hdf5:
        _write_hdf5(path, by_path.gather(model)[0] if path.endswith(".weights.h5") else by_layer.gather(model))
    else:
        with atomic.together(os.path.dirname(path)):
            object_graph.write(path, model, checkpoints.children)
            checkpoint_state.set_latest(path)


def _read(path: str) -> archive.Archive | hdf5.Contents:
    if os.path.isdir(path):
        if not os.path.isfile(inner := os.path.join(path, saved_models.ARCHIVE)):
            raise NotFoundError(f"{path} is a folder, and holds no saved model.")
        return archive.read(inner)
    if not os.path.exists(path):
        raise NotFoundError(f"There is no file {path}.")
    with open(path, "rb") as file:
        return archive.read(path) if file.read(2) == b"PK" else hdf5.read(file, path)


def load_weights(
    model: Any, filepath: FilePath, skip_mismatch: bool = False, by_name: bool = False, options: None = None
) -> object_graph.Restoration | None:
    """From a file of any kind, of weights or of a whole model. A checkpoint also serves weights made later."""
    path = os.fspath(filepath)
    if options is not None:
        raise NotImplementedError("Levada's `load_weights` lacks the argument `options`.")
    with guard.blaming(path):
        return _load_weights(model, path, skip_mismatch, by_name)


def _load_weights(model: Any, path: str, skip_mismatch: bool, by_name: bool) -> object_graph.Restoration | None:
    if saved_models.is_foreign(path):
        path = os.path.join(path, saved_models.CHECKPOINT)
    if bundle.exists(path):
        if by_name or skip_mismatch:
            raise ValueError(f"`by_name` and `skip_mismatch` do not apply to {path}, a TensorFlow checkpoint.")
        status = checkpoints.Restoration(path, model, checkpoints.parts)
        return status.assert_nontrivial_match() if model.weights else status
    saved, assignments = _read(path), Assignments(path, skip_mismatch)
    if isinstance(saved, hdf5.Contents) and by_layer.group_of(saved) is not None:
        by_layer.plan(model, saved, assignments, by_name)
    elif by_name:
        raise ValueError(f"`by_name` needs a .h5 file that lists its layers' names, which {path} does not.")
    elif not model.built and not model.weights:
        raise ValueError(f"Model '{model.name}' has no weights to load into yet. Call it, or its build method.")
    elif isinstance(saved, hdf5.Contents):
        by_path.plan(model, saved, {}, assignments)
    else:
        by_path.plan(model, saved.weights, saved.assets, assignments)
    assignments.commit()
    return None


def load_model(
    filepath: FilePath,
    custom_objects: Mapping[str, Any] | None = None,
    compile: bool = True,
    safe_mode: bool = True,
) -> Any:
    """Code in the file is never run, whatever `safe_mode` says: `custom_objects` must supply it.

    Without `safe_mode`, the file may name other files to read, such as a vocabulary.
    """
    with (
        streams.path_to_read(filepath) as path,
        guard.loading(path, is_trusted=settings.trusts_files or not safe_mode),
    ):
        return _load_model(path, custom_objects, compile)


def _load_model(path: str, custom_objects: Mapping[str, Any] | None, compile: bool) -> Any:
    if saved_models.is_foreign(path):
        return saved_models.load_keras2(path, custom_objects, compile)
    saved, assignments = _read(path), Assignments(path)
    if isinstance(saved, archive.Archive):
        config, may_be_levadas = saved.config, saved.may_be_levadas
    else:
        config, may_be_levadas = _config_in(saved, path), True
    model = revive(config if compile else config | {"compile_config": None}, custom_objects, path, may_be_levadas)
    if isinstance(saved, archive.Archive):
        by_path.plan(model, saved.weights, saved.assets, assignments)
    else:
        by_layer.plan(model, saved, assignments)
        by_layer.plan_optimizer(model, saved, assignments)
    assignments.commit()
    if not os.path.isdir(path):
        _thaw_models(model)
    return model


def _thaw_models(model: Any) -> None:
    """Before Keras 3 a file has no flag for a model. If more weights now learn, the optimizer starts again."""
    frozen = [x for x in model._flatten_layers() if hasattr(x, "get_layer") and not x.trainable]
    thawed = [x for x in frozen if not differences.FILE_KEEPS_A_MODEL_FROZEN.value_in(x._dialect)]
    count = len(model.trainable_weights) if thawed else 0
    for part in thawed:
        part._set_own_trainable(True)
    if thawed and getattr(model, "compiled", False):
        model._compiled_trainable |= dict.fromkeys(thawed, True)
        if len(model.trainable_weights) > count:
            with speaking(model._dialect):
                model.compile_from_config(model.get_compile_config())


def _config_in(contents: hdf5.Contents, path: str) -> dict[str, Any]:
    """The config of a `.h5` file, in the shape that a `.keras` file gives it."""
    attributes = contents.groups[""]
    if "model_config" not in attributes:
        raise ValueError(f"{path} holds weights only. Build the model, and call model.load_weights({path!r}).")
    try:
        config, training = (limits.parse_json(attributes.get(f"{x}_config", "{}")) for x in ("model", "training"))
    except json.JSONDecodeError as error:
        raise DataLossError(f"{path} is damaged: its config is not JSON: {error}.") from error
    if training:
        config["compile_config"] = {"optimizer": training.pop("optimizer_config", None), **training}
    return config | {"keras_version": attributes.get("keras_version", "2")}
