"""Opening a SavedModel's folder, of either version."""

import functools
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from levada.core.dispatch import eagerly
from levada.core.rewriting import trace
from levada.data import TensorSpec
from levada.deploy.adapting import OptionError, check_names, listed
from levada.deploy.model import Model
from levada.formats import graphs, guard, tensors
from levada.formats.errors import DataLossError, UnimplementedError
from levada.tf._conventions import refuse
from levada.tf.saved_model import _folders
from levada.tf.saved_model._objects import Objects
from levada.tf.saved_model._restored import Body, Restored, Signature

_DEFAULT = "serving_default"


def _session_signatures(folder: str, meta: Any) -> dict[str, Signature]:
    """Those of a SavedModel of TensorFlow 1, which is a graph for a session."""
    from levada.tf.compat import v1
    from levada.tf.compat.v1._deploying import check_runnable, model_of
    from levada.tf.compat.v1.saved_model.loader import restore

    session = v1.Session(graph=v1.Graph())
    try:
        with eagerly():
            restore(session, meta, folder)
    except (LookupError, ValueError) as error:
        raise DataLossError(f"The SavedModel {folder} is damaged: {getattr(error, 'message', error)}") from error

    def build(key: str, signature: Any) -> Body:
        inputs, outputs = (
            {x: side[x].name for x in sorted(side)} for side in (signature.inputs, signature.outputs)
        )
        if not all([*inputs.values(), *outputs.values()]):
            raise UnimplementedError(f"The signature '{key}' of {folder} has a sparse tensor, which Levada lacks.")
        model = model_of(session, inputs, outputs, key)
        if unfed := model.inputs.keys() - inputs.keys():
            raise DataLossError(f"The signature '{key}' of {folder} needs {listed(unfed)}, which it does not take.")
        check_runnable(graphs.innermost_nodes(trace(model.function, model.inputs.values()).pruned()), folder)
        return model.function, model.variables

    def specs(side: Any) -> dict[str, TensorSpec]:
        pairs = sorted(side.items())
        return {
            key: TensorSpec(tensors.sizes_of(x.tensor_shape), tensors.dtype_of(x.dtype), key) for key, x in pairs
        }

    return {
        key: Signature(key, ((), specs(x.inputs)), specs(x.outputs), functools.partial(build, key, x))
        for key, x in sorted(meta.signature_def.items())
        if not key.startswith("__saved_model_")
    }


def load(export_dir: Any, tags: Iterable[str] | None = None, options: None = None) -> Any:
    """The saved object. One of TensorFlow 1 has only its `signatures` and its `variables`."""
    refuse("saved_model.load", options=options)
    with guard.loading(folder := os.fsdecode(export_dir), is_trusted=True):
        meta = _folders.meta_graph(folder, tags)
        if meta.object_graph_def.nodes:
            root = Objects(folder, meta).whole()
            vars(root).setdefault("signatures", {})
        else:
            vars(root := Restored())["signatures"] = _session_signatures(folder, meta)
    return root


def load_objects(folder: str, numbers: Iterable[int]) -> list[Any]:
    """Some of a folder's objects, by their numbers in its object graph."""
    objects = Objects(folder, _folders.meta_graph(folder, None))
    return [objects.whole(number) for number in numbers]


def open_model(path: Any, signature: str | None = None) -> Model:
    """One signature: by default `serving_default`, or else the only one."""
    meta = _folders.meta_graph(folder := os.fsdecode(path), None)
    found = Objects(folder, meta).signatures() if meta.object_graph_def.nodes else _session_signatures(folder, meta)
    if not found:
        raise OptionError(f"{folder} has no signature.", remedy="Save it with `signatures=`.")
    if signature is None:
        if _DEFAULT not in found and len(found) > 1:
            raise OptionError(
                f"{folder} has the signatures {listed(found)}.", remedy="Choose one with `signature`."
            )
        signature = _DEFAULT if _DEFAULT in found else next(iter(found))
    check_names([signature], found, folder, "signature")
    return found[signature].model(Path(folder).resolve().name)
