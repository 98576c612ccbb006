"""Finding checkpoints, and looking into them."""

import os
from typing import Any

from levada.core.dtypes import DType
from levada.formats import bundle, checkpoint_state

FilePath = str | os.PathLike[str]


def get_checkpoint_state(checkpoint_dir: FilePath, latest_filename: str | None = None) -> Any:
    return checkpoint_state.read(checkpoint_dir, latest_filename)


def latest_checkpoint(checkpoint_dir: FilePath, latest_filename: str | None = None) -> str | None:
    state = checkpoint_state.read(checkpoint_dir, latest_filename)
    return state.model_checkpoint_path if state and bundle.exists(state.model_checkpoint_path) else None


class CheckpointReader:
    def __init__(self, prefix: FilePath) -> None:
        self._bundle = bundle.Bundle(prefix)

    def has_tensor(self, tensor_str: str) -> bool:
        return tensor_str in self._bundle.types

    def get_tensor(self, tensor_str: str) -> Any:
        return self._bundle.read(tensor_str).copy()[()]

    def get_variable_to_shape_map(self) -> dict[str, list[int]]:
        return {name: list(type.dims) for name, type in self._bundle.types.items()}

    def get_variable_to_dtype_map(self) -> dict[str, DType]:
        return {name: type.dtype for name, type in self._bundle.types.items()}


def load_checkpoint(ckpt_dir_or_file: FilePath) -> CheckpointReader:
    """A folder stands for its latest checkpoint."""
    prefix = latest_checkpoint(ckpt_dir_or_file) if os.path.isdir(ckpt_dir_or_file) else ckpt_dir_or_file
    if prefix is None:
        raise ValueError(f"There is no checkpoint in {ckpt_dir_or_file}.")
    return CheckpointReader(prefix)


def list_variables(ckpt_dir_or_file: FilePath) -> list[tuple[str, list[int]]]:
    return sorted(load_checkpoint(ckpt_dir_or_file).get_variable_to_shape_map().items())


def load_variable(ckpt_dir_or_file: FilePath, name: str) -> Any:
    return load_checkpoint(ckpt_dir_or_file).get_tensor(name.removesuffix(":0"))
