"""`keras.export`: a SavedModel with endpoints of one's own choosing."""

from typing import TYPE_CHECKING

from levada.core import lazy

if TYPE_CHECKING:
    from levada.keras.saving.tf_format import ExportArchive as ExportArchive

lazy.attach(__name__)
