"""Trained weights are read from the folder where MXNet keeps them, and are not downloaded."""

from pathlib import Path
from typing import Any

from levada.formats.errors import NotFoundError
from levada.mx.gluon import utils


def get_model_file(name: str, root: Any = None) -> str:
    folder = Path(root or utils.home("models")).expanduser()
    if (path := max(folder.glob(f"{name}-*.params"), default=None)) is None:
        raise NotFoundError(
            f"There is no {name}-*.params in {folder}.",
            remedy="Copy it from a machine on which MXNet has fetched it.",
        )
    return str(path)
