"""The arguments that most of `tf.contrib.layers` take."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from levada.tf.compat import v1 as tf
from levada.tf.compat.v1.contrib._variables import enlist


def layout(data_format: str | None) -> str:
    if data_format not in (None, "NWC", "NCW", "NHWC", "NCHW", "NDHWC", "NCDHW"):
        raise ValueError(f"Invalid data_format: {data_format!r}")
    return "channels_first" if data_format and data_format.startswith("NC") else "channels_last"


def collected(outputs: Any, collections: Any) -> Any:
    if collections:
        tf.add_to_collections(collections, outputs)
    return outputs


@contextmanager
def model_scope(scope: Any, default_name: str, reuse: Any, collections: Any) -> Iterator[Any]:
    """Its variables are the model's. `collections` lists more keys, for all of them or by their last names."""

    def getter(get: Callable[..., Any], name: str, **options: Any) -> Any:
        more = collections.get(name.rpartition("/")[2]) if isinstance(collections, dict) else collections
        enlist(made := get(name, **options), [tf.GraphKeys.MODEL_VARIABLES, *(more or ())])
        return made

    with tf.variable_scope(scope, default_name, reuse=reuse, custom_getter=getter) as opened:
        yield opened
