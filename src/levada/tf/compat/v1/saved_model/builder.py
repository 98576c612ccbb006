"""Writing a folder."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from levada.core import lazy
from levada.formats import atomic, drafts, graph_messages, journal
from levada.tf._conventions import refuse
from levada.tf.compat.v1._exporting import say_how_to_deploy
from levada.tf.compat.v1.saved_model import constants, signature_constants, tag_constants
from levada.tf.compat.v1.saved_model.signature_def_utils import check_signatures, predict_signature_def
from levada.tf.compat.v1.train._saver import Saver
from levada.tf.saved_model import _folders

lazy.attach(__name__, "tf.saved_model.builder")


def _unused(export_dir: Any) -> str:
    journal.settle(folder := os.fsdecode(export_dir))
    if os.path.isdir(folder) and not all(map(drafts.is_draft, os.listdir(folder))):
        raise AssertionError(f"Export directory already exists, and isn't empty: {folder}")
    return folder


class SavedModelBuilder:
    """A meta graph is the default graph as it is when it is added. It has no devices or default attributes."""

    def __init__(self, export_dir: Any) -> None:
        self._folder = _unused(export_dir)
        self._model = graph_messages.SavedModel(saved_model_schema_version=1)
        self._has_variables = False

    def add_meta_graph_and_variables(
        self,
        sess: Any,
        tags: Iterable[str],
        signature_def_map: Any = None,
        *args: Any,
        saver: Any = None,
        **kwargs: Any,
    ) -> None:
        if self._has_variables:
            raise AssertionError("The variables have been saved already. Call `add_meta_graph` instead.")
        check_signatures(sess.graph, signature_def_map)
        with sess.graph.as_default():
            saver = saver or Saver(allow_empty=True)
            saver.save(
                sess, os.path.join(self._folder, _folders.CHECKPOINT), write_meta_graph=False, write_state=False
            )
            self._has_variables = True
            self.add_meta_graph(tags, signature_def_map, *args, **kwargs | {"saver": saver})

    def add_meta_graph(
        self,
        tags: Iterable[str],
        signature_def_map: Mapping[str, Any] | None = None,
        assets_collection: Any = None,
        legacy_init_op: Any = None,
        clear_devices: bool = False,
        main_op: Any = None,
        strip_default_attrs: bool = False,
        saver: Any = None,
    ) -> None:
        refuse("saved_model.Builder", assets_collection=assets_collection or None)
        if not self._has_variables:
            raise AssertionError("The variables have not been saved. Call `add_meta_graph_and_variables` first.")
        meta = (saver or Saver(allow_empty=True)).export_meta_graph()
        meta.MergeFrom(graph_messages.MetaGraphDef(meta_info_def={"tags": tags}, signature_def=signature_def_map))
        if (start := main_op or legacy_init_op) is not None:
            meta.collection_def[constants.MAIN_OP_KEY].node_list.value[:] = [start.name]
        self._model.meta_graphs.append(meta)

    def save(self, as_text: bool = False) -> bytes:
        path = self.write(as_text)
        say_how_to_deploy(self._folder)
        return path

    def write(self, as_text: bool) -> bytes:
        name = constants.SAVED_MODEL_FILENAME_PBTXT if as_text else constants.SAVED_MODEL_FILENAME_PB
        graph_messages.write(path := os.path.join(self._folder, name), self._model, as_text)
        return os.fsencode(path)


def simple_save(session: Any, export_dir: Any, inputs: Any, outputs: Any, legacy_init_op: Any = None) -> None:
    signatures = {signature_constants.DEFAULT_SERVING_SIGNATURE_DEF_KEY: predict_signature_def(inputs, outputs)}
    assets, folder = session.graph.get_collection("asset_filepaths"), _unused(export_dir)
    with atomic.replacing_folder(folder) as draft:
        made = SavedModelBuilder(draft)
        made.add_meta_graph_and_variables(session, [tag_constants.SERVING], signatures, assets, legacy_init_op)
        made.write(as_text=False)
    say_how_to_deploy(folder)
