"""A Gluon DataLoader as a module's iterator."""

from typing import Any

from levada.mx import nd
from levada.mx.io import DataBatch, DataDesc, DataIter


class DataLoaderIter(DataIter):
    """A last batch that is short is filled with zeros."""

    def __init__(
        self, loader: Any, data_name: str = "data", label_name: str = "softmax_label", dtype: Any = "float32"
    ) -> None:
        data, label = next(iter(loader))
        super().__init__(len(data))
        self._loader, self.dtype = loader, dtype
        self.provide_data = [DataDesc(data_name, data.shape, dtype)]
        self.provide_label = [DataDesc(label_name, label.shape, dtype)]
        self.reset()

    def reset(self) -> None:
        self._iter = iter(self._loader)

    def next(self) -> DataBatch:
        parts = [x.astype(self.dtype) for x in next(self._iter)]
        if pad := self.batch_size - len(parts[0]):
            parts = [nd.concatenate([x, nd.zeros((pad, *x.shape[1:]), dtype=self.dtype)]) for x in parts]
        return DataBatch(parts[:1], parts[1:], pad)
