"""Splitting batches, clipping gradients, and fetching files."""

import itertools
import math
import os
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from levada import ops
from levada.core.dispatch import eagerly
from levada.core.errors import ShapeError
from levada.core.tensor import Tensor
from levada.data import downloads
from levada.mx import nd, np as mx_np
from levada.mx._arrays import Array
from levada.mx.base import modes, refuse
from levada.nn import updates
from levada.runtime import Function


def split_data(data: Any, num_slice: int, batch_axis: int = 0, even_split: bool = True) -> list[Any]:
    size = data.shape[batch_axis]
    if even_split and size % num_slice:
        raise ShapeError(
            f"Cannot split shape {data.shape} into {num_slice} equal parts along axis {batch_axis}.",
            remedy="Use a batch size that is a multiple of that, or pass even_split=False.",
        )
    ends = np.cumsum([0, *map(len, np.array_split(np.arange(size), num_slice))]).tolist()
    if batch_axis == 0 and not data.has_scalars:  # These are views.
        return [data[start:end] for start, end in itertools.pairwise(ends)]
    return [nd.slice_axis(data, batch_axis, start, end) for start, end in itertools.pairwise(ends)]


def split_and_load(data: Any, ctx_list: Sequence[Any], batch_axis: int = 0, even_split: bool = True) -> list[Any]:
    """Cut a batch into a part for each context."""
    if not isinstance(data, Array):
        data = (mx_np.array if modes.numpy else nd.array)(data)
    parts = split_data(data, len(ctx_list), batch_axis, even_split) if len(ctx_list) > 1 else [data]
    return [part.as_in_context(ctx) for part, ctx in zip(parts, ctx_list, strict=True)]


@Function
def _clipped(limit: Tensor, *tensors: Tensor) -> list[Tensor]:
    return [ops.global_norm(tensors), *updates.clip_by_global_norm(tensors, ops.cast(limit, tensors[0].dtype))]


def clip_global_norm(arrays: Sequence[Any], max_norm: float, check_isfinite: bool = True) -> Any:
    """Scale the arrays in place. The norm that they had is a number if `check_isfinite`, and else an array."""
    with eagerly():
        norm, *scaled = _clipped(Tensor.of(np.array(max_norm, np.float64)), *(x._store.read() for x in arrays))
        for array, values in zip(arrays, scaled, strict=True):
            array._store.write(values)
    if check_isfinite and not math.isfinite(norm):
        warnings.warn(f"The norm of the gradients is {float(norm)}, so clipping cannot help.", stacklevel=2)
    return norm.numpy() if check_isfinite else type(arrays[0])._of(ops.reshape(norm, [1]))


def check_sha1(filename: str | os.PathLike[str], sha1_hash: str) -> bool:
    return downloads.has_hash(Path(filename), sha1_hash, "sha1")


def download(
    url: str,
    path: Any = None,
    overwrite: bool = False,
    sha1_hash: str | None = None,
    retries: int = 5,
    verify_ssl: bool = True,
) -> str:
    """The path of the file. One that is there already, with the hash if that is given, is not fetched again.

    `retries` is the number of attempts in all. One that brings a file with another hash has failed.
    """
    sha1_hash = sha1_hash or None
    target = Path(path or "").expanduser()
    target = target / url.split("/")[-1] if target.is_dir() else target
    if overwrite or not target.exists() or not downloads.has_hash(target, sha1_hash, "sha1"):
        refuse("download", verify_ssl=not verify_ssl)
        downloads.download(url, target, sha1_hash, "sha1", attempts=retries, decode=True)
    return str(target)


def home(*parts: str) -> str:
    """A place in the folder where MXNet keeps datasets and models."""
    return os.path.join(os.environ.get("MXNET_HOME", os.path.join("~", ".mxnet")), *parts)


def published(path: str) -> str:
    return f"{os.environ.get('MXNET_GLUON_REPO', 'https://apache-mxnet.s3-accelerate.dualstack.amazonaws.com').rstrip('/')}/gluon/{path}"
