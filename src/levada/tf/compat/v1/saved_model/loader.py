"""Reading a folder into a session."""

import os
from collections.abc import Iterable
from typing import Any

from levada.core import lazy
from levada.core.conversion import convert
from levada.formats import guard
from levada.tf._conventions import UnsupportedError
from levada.tf.compat.v1._meta_graphs import import_meta_graph
from levada.tf.compat.v1.saved_model import constants
from levada.tf.saved_model import _folders

lazy.attach(__name__, "tf.saved_model.loader")

_STARTING = constants.MAIN_OP_KEY, constants.LEGACY_INIT_OP_KEY

maybe_saved_model_directory = _folders.contains_saved_model


def load(sess: Any, tags: Iterable[str], export_dir: Any, import_scope: str | None = None, **options: Any) -> Any:
    """Add the meta graph that has just these tags to the session's graph, restore it, and return it."""
    with guard.loading(folder := os.fsdecode(export_dir), is_trusted=True):
        restore(sess, meta := _folders.meta_graph(folder, tags), folder, import_scope, **options)
    return meta


def restore(sess: Any, meta: Any, folder: str, import_scope: str | None = None, **options: Any) -> None:
    if meta.object_graph_def.nodes:
        raise UnsupportedError(
            f"{folder} is a SavedModel of TensorFlow 2, which Levada does not load into a session.",
            remedy="Open it with `tf.saved_model.load_v2`, and call its signatures.",
        )
    assets = {name: convert(path) for name, path in _folders.asset_paths(folder, meta).items()}
    options["input_map"] = assets | (options.get("input_map") or {})
    earlier = {x for key in _STARTING for x in sess.graph.get_collection(key)}
    if saver := import_meta_graph(meta, import_scope=import_scope, graph=sess.graph, **options):
        saver.restore(sess, os.path.join(folder, _folders.CHECKPOINT))
    sess.run([x for key in _STARTING for x in sess.graph.get_collection(key) if x not in earlier])
