"""Private helpers of TensorFlow for building graphs."""

import itertools
import types
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any

from levada import tf
from levada.core.dispatch import context, using
from levada.core.tensor import Operand
from levada.tf.compat import v1

_ids = itertools.count(1)


def uid() -> int:
    return next(_ids)


def eager_mode() -> AbstractContextManager[Any]:
    return using(graph=None, trace=None)


def graph_mode() -> AbstractContextManager[Any]:
    return v1.get_default_graph().as_default()


def executing_eagerly_outside_functions() -> bool:
    return context.graph is None


def stop_recording() -> AbstractContextManager[Any]:
    """A block that no tape records."""
    return using(tapes=())


def num_gpus() -> int:
    return len(tf.config.list_logical_devices("GPU"))


def smart_constant_value(pred: Any) -> Any:
    """The truth of `pred`, or None if that is known only when the graph runs."""
    value = v1.get_static_value(pred)
    return None if value is None else bool(value)


def smart_cond(pred: Any, true_fn: Any = None, false_fn: Any = None, name: str | None = None) -> Any:
    """`cond`, which also takes a Python value."""
    if isinstance(pred, Operand):
        return v1.cond(pred, true_fn, false_fn, name=name)
    return true_fn() if pred else false_fn()


def with_dependencies(dependencies: Sequence[Any], output_tensor: Any, name: str | None = None) -> Any:
    with v1.control_dependencies(dependencies):
        return v1.identity(output_tensor, name=name or "control_dependency")


def call_with_custom_gradient(f: Any, *args: Any, **kwargs: Any) -> Any:
    """Since TensorFlow 2.1 the arguments come as a tuple and a dict."""
    if len(args) == 2 and isinstance(args[0], tuple) and isinstance(args[1], dict):
        args, kwargs = args
    return v1.custom_gradient(f)(*args, **kwargs)


def is_sparse(x: Any) -> bool:
    return isinstance(x, v1.SparseTensor | v1.SparseTensorValue)


def sparse_reorder(input_indices: Any, input_values: Any, input_shape: Any, name: str | None = None) -> Any:
    ordered = v1.sparse.reorder(v1.SparseTensor(input_indices, input_values, input_shape), name=name)
    return ordered.indices, ordered.values


def register_resource(handle: Any, create_op: Any, is_initialized_op: Any, is_shared: bool = True) -> None:
    resource = types.SimpleNamespace(handle=handle, create=create_op, is_initialized=is_initialized_op)
    v1.add_to_collection("resources" if is_shared else "local_resources", resource)


def shared_resources() -> list[Any]:
    return v1.get_collection("resources")


def local_resources() -> list[Any]:
    return v1.get_collection("local_resources")


def initialize_resources(resource_list: Sequence[Any], name: str = "init") -> Any:
    return v1.group(*(resource.create for resource in resource_list), name=name)
