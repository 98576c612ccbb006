"""`mx.io`: iterators over batches, as a module takes them."""

from typing import TYPE_CHECKING

from levada.core import lazy
from levada.mx.io.io import (
    DataBatch as DataBatch,
    DataDesc as DataDesc,
    DataIter as DataIter,
    NDArrayIter as NDArrayIter,
    PrefetchingIter as PrefetchingIter,
    ResizeIter as ResizeIter,
)

if TYPE_CHECKING:
    from levada.mx.io._files import CSVIter as CSVIter, MNISTIter as MNISTIter, MXDataIter as MXDataIter
    from levada.mx.io._images import (
        ImageRecordIter as ImageRecordIter,
        ImageRecordUInt8Iter as ImageRecordUInt8Iter,
    )

lazy.attach(__name__)
