"""The layer that makes a model's input of feature columns."""

from typing import Any

from levada import ops
from levada.core.tensor import Tensor
from levada.data import columns
from levada.keras.engine.layer import Layer


class DenseFeatures(Layer):
    def __init__(
        self, feature_columns: Any, trainable: bool = True, name: str | None = None, **kwargs: Any
    ) -> None:
        super().__init__(trainable=trainable, name=name, **kwargs)
        self._columns = columns.in_order(feature_columns, columns.Dense)

    def build(self, input_shape: Any) -> None:
        self._tables: dict[str, Any] = {}
        for column in self._columns:
            if column.table_shape and (name := column.shared_name or column.name) not in self._tables:
                if column.checkpoint:
                    raise ValueError(f"DenseFeatures lacks the `ckpt_to_load_from` of the column {column.name!r}.")
                options = {"initializer": column.initializer, "trainable": column.trainable}
                self._tables[name] = self.add_weight(name=f"{name}_weights", shape=column.table_shape, **options)

    def call(self, features: Any) -> Tensor:
        def dense(column: Any) -> Tensor:
            table = self._tables[column.shared_name or column.name] if column.table_shape else None
            return column.dense(columns.features_for(column, features), table)

        return ops.concat(list(map(dense, self._columns)), 1)
