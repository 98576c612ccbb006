"""Checkpoints: a symbol file, and a file of arrays for each epoch."""

import os
from typing import TYPE_CHECKING, Any, NamedTuple

from levada.core import lazy
from levada.formats import atomic
from levada.formats.errors import DataLossError
from levada.mx import nd, sym

if TYPE_CHECKING:
    from levada.mx._feed_forward import FeedForward as FeedForward


class BatchEndParam(NamedTuple):
    epoch: int
    nbatch: int
    eval_metric: Any
    locals: Any


def save_checkpoint(
    prefix: str | os.PathLike[str],
    epoch: int,
    symbol: Any,
    arg_params: Any,
    aux_params: Any,
    remove_amp_cast: bool = True,
) -> None:
    with atomic.together(os.path.dirname(prefix)):
        if symbol is not None:
            symbol.save(f"{prefix}-symbol.json")
        write_params(f"{prefix}-{epoch:04d}.params", arg_params, aux_params)


def write_params(path: str | os.PathLike[str], arg_params: Any, aux_params: Any) -> None:
    groups = {"arg": arg_params, "aux": aux_params}
    nd.save(path, {f"{kind}:{name}": x for kind, part in groups.items() for name, x in part.items()})


def load_params(prefix: str | os.PathLike[str], epoch: int) -> tuple[dict[str, Any], dict[str, Any]]:
    return read_params(f"{prefix}-{epoch:04d}.params")


def read_params(path: str | os.PathLike[str]) -> tuple[dict[str, Any], dict[str, Any]]:
    saved = nd.load(path) or {}
    if not isinstance(saved, dict) or not all(name.startswith(("arg:", "aux:")) for name in saved):
        raise DataLossError(f"{path} is not a checkpoint.", remedy="Load it into its network with load_parameters.")
    arguments, states = ({k[4:]: x for k, x in saved.items() if k.startswith(kind)} for kind in ("arg:", "aux:"))
    return arguments, states


def load_checkpoint(prefix: str | os.PathLike[str], epoch: int) -> tuple[Any, dict[str, Any], dict[str, Any]]:
    return sym.load(f"{prefix}-symbol.json"), *load_params(prefix, epoch)


lazy.attach(__name__)
