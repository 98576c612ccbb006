"""One layer that preprocesses, crosses and encodes the columns of a table."""

import builtins
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from levada import ops
from levada.core.conversion import convert
from levada.core.tensor import Tensor
from levada.data import Dataset
from levada.keras import layers
from levada.keras.engine.serialization import Configurable, deserialize, serialize
from levada.keras.engine.settings import auto_name
from levada.keras.layers._arguments import choice
from levada.keras.layers._base import BuiltinLayer

_KINDS = """float float_normalized float_rescaled float_discretized integer_categorical string_categorical
    integer_hashed string_hashed""".split()


class Cross(Configurable):
    def __init__(self, feature_names: Sequence[str], crossing_dim: int, output_mode: str = "one_hot") -> None:
        self.feature_names, self.crossing_dim = tuple(feature_names), crossing_dim
        self.output_mode = choice("output_mode", output_mode, ("int", "one_hot"))

    @property
    def name(self) -> str:
        return "_X_".join(self.feature_names)


class Feature(Configurable):
    def __init__(self, dtype: str, preprocessor: Any, output_mode: str) -> None:
        self.dtype, self.preprocessor = dtype, preprocessor
        self.output_mode = choice("output_mode", output_mode, ("int", "one_hot", "float"))


def _named(name: str | None, kind: str) -> str:
    return f"{name or auto_name(kind)}_preprocessor"


def _as_columns(x: Any) -> Tensor:
    x = convert(x)
    return x if x.rank > 1 else ops.reshape(x, [-1, 1])


def _needs_adapting(layer: Any) -> bool:
    """Statistics and a text's vocabulary that were given stay."""
    is_given = getattr(layer, "_given", None) is not None
    if isinstance(layer, layers.TextVectorization):
        is_given = layer._constructor_arguments().get("vocabulary") is not None
    return hasattr(layer, "adapt") and not is_given


class FeatureSpace(BuiltinLayer):
    """`features` maps each column's name to a kind, or to what one of the class's methods returns."""

    _convert_input_args = False

    def __init__(
        self,
        features: Mapping[str, Any],
        output_mode: str = "concat",
        crosses: Any = None,
        crossing_dim: int = 32,
        hashing_dim: int = 32,
        num_discretization_bins: int = 32,
        name: str | None = None,
    ) -> None:
        super().__init__(name=name)
        if not features:
            raise ValueError("`features` must name at least one column.")
        self.output_mode = choice("output_mode", output_mode, ("concat", "dict"))
        self.crossing_dim, self.hashing_dim = crossing_dim, hashing_dim
        self.num_discretization_bins = num_discretization_bins
        self.features = {column: self._feature(column, kind) for column, kind in features.items()}
        self.crosses = [x if isinstance(x, Cross) else Cross(x, crossing_dim) for x in crosses or ()]
        for cross in self.crosses:
            for column in cross.feature_names:
                choice("crosses", column, list(features))
        self.preprocessors = {column: feature.preprocessor for column, feature in self.features.items()}
        self.crossers = {x.name: layers.HashedCrossing(x.crossing_dim, name=x.name) for x in self.crosses}
        self._is_adapted = not any(map(_needs_adapting, self.preprocessors.values()))

    def _feature(self, column: str, kind: Any) -> Feature:
        if isinstance(kind, Feature):
            return kind
        bins = {"discretized": [self.num_discretization_bins], "hashed": [self.hashing_dim]}
        return getattr(self, choice(column, kind, _KINDS))(*bins.get(kind.rpartition("_")[2], ()), name=column)

    cross, feature = Cross, Feature

    @staticmethod
    def float(name: str | None = None) -> Feature:
        return Feature("float32", layers.Identity(dtype="float32", name=_named(name, "float")), "float")

    @staticmethod
    def float_rescaled(
        scale: builtins.float = 1.0, offset: builtins.float = 0.0, name: str | None = None
    ) -> Feature:
        return Feature("float32", layers.Rescaling(scale, offset, name=_named(name, "float_rescaled")), "float")

    @staticmethod
    def float_normalized(name: str | None = None) -> Feature:
        return Feature("float32", layers.Normalization(name=_named(name, "float_normalized")), "float")

    @staticmethod
    def float_discretized(
        num_bins: int, bin_boundaries: Any = None, output_mode: str = "one_hot", name: str | None = None
    ) -> Feature:
        layer = layers.Discretization(bin_boundaries, num_bins, name=_named(name, "float_discretized"))
        return Feature("float32", layer, output_mode)

    @staticmethod
    def integer_categorical(
        max_tokens: int | None = None,
        num_oov_indices: int = 1,
        output_mode: str = "one_hot",
        name: str | None = None,
    ) -> Feature:
        layer = layers.IntegerLookup(max_tokens, num_oov_indices, name=_named(name, "integer_categorical"))
        return Feature("int32", layer, output_mode)

    @staticmethod
    def string_categorical(
        max_tokens: int | None = None,
        num_oov_indices: int = 1,
        output_mode: str = "one_hot",
        name: str | None = None,
    ) -> Feature:
        layer = layers.StringLookup(max_tokens, num_oov_indices, name=_named(name, "string_categorical"))
        return Feature("string", layer, output_mode)

    @staticmethod
    def integer_hashed(num_bins: int, output_mode: str = "one_hot", name: str | None = None) -> Feature:
        return Feature("int32", layers.Hashing(num_bins, name=_named(name, "integer_hashed")), output_mode)

    @staticmethod
    def string_hashed(num_bins: int, output_mode: str = "one_hot", name: str | None = None) -> Feature:
        return Feature("string", layers.Hashing(num_bins, name=_named(name, "string_hashed")), output_mode)

    def adapt(self, dataset: Any, verbose: Any = 1) -> None:
        """From a dataset of dicts, batched or not, or from a dict of columns. It shows no progress."""
        if not isinstance(dataset, Dataset | dict):
            raise ValueError(f"`adapt` takes a dataset or a dict, not a {type(dataset).__name__}.")
        dataset = dataset if isinstance(dataset, Dataset) else Dataset.from_tensor_slices(dataset)
        columns = [column for column, layer in self.preprocessors.items() if _needs_adapting(layer)]
        if columns and not next(iter(dataset))[columns[0]].rank:
            dataset = dataset.batch(32)
        for column in columns:
            self.preprocessors[column].adapt(_as_columns(batch[column]) for batch in dataset)
        self._is_adapted = self.built = True

    def get_inputs(self) -> dict[str, Any]:
        if "_inputs" not in vars(self):
            vars(self)["_inputs"] = {
                name: layers.Input((1,), dtype=x.dtype, name=name) for name, x in self.features.items()
            }
        return dict(vars(self)["_inputs"])

    def get_encoded_features(self) -> Any:
        """The symbolic result for `get_inputs()`."""
        if "_encoded" not in vars(self):
            vars(self)["_encoded"] = self(self.get_inputs())
        return vars(self)["_encoded"]

    def _encode(self, data: Mapping[str, Any]) -> Iterator[tuple[str, Tensor]]:
        values = {column: layer(_as_columns(data[column])) for column, layer in self.preprocessors.items()}
        parts = [
            (column, values[column], self.preprocessors[column], self.features[column].output_mode)
            for column in sorted(values)
        ]
        for cross in sorted(self.crosses, key=lambda cross: cross.name):
            layer = self.crossers[cross.name]
            parts.append((cross.name, layer([values[x] for x in cross.feature_names]), layer, cross.output_mode))
        for name, x, layer, mode in parts:
            if mode == "one_hot":
                depth = (
                    layer.vocabulary_size()
                    if hasattr(layer, "vocabulary_size")
                    else getattr(layer, "num_bins", None)
                )
                if not x.dtype.is_integer or depth is None:
                    raise ValueError(f"'{name}' can be one-hot only after a lookup, hashing or discretization.")
                x = ops.reduce_max(ops.one_hot(x, depth), -2)
            if self.output_mode == "concat" and not x.dtype.is_floating:
                raise ValueError(f"'{name}' is {x.dtype.name}, and cannot be concatenated. Use output_mode='dict'.")
            yield name, x

    def call(self, data: Any) -> Any:
        if not isinstance(data, dict):
            raise ValueError(f"A FeatureSpace takes a dict of columns, not a {type(data).__name__}.")
        if not self._is_adapted:
            raise ValueError(f"'{self.name}' has not seen its data yet. Call its `adapt`.")
        is_one_row = any(not convert(data[column]).rank for column in self.features)
        encoded = {name: x[0] if is_one_row else x for name, x in self._encode(data)}
        if self.output_mode == "dict":
            return encoded
        return ops.concat([ops.cast(x, self.compute_dtype) for x in encoded.values()], -1)

    def get_config(self) -> dict[str, Any]:
        features = {column: feature.get_config() for column, feature in self.features.items()}
        return serialize(
            self._constructor_arguments()
            | {"features": features, "crosses": [x.get_config() for x in self.crosses]}
        )

    @classmethod
    def from_config(cls, config: Mapping[str, Any]) -> Any:
        features = {
            column: Feature(**x | {"preprocessor": deserialize(x["preprocessor"], family="layers")})
            for column, x in config["features"].items()
        }
        return cls(**{**config, "features": features, "crosses": [Cross(**x) for x in config["crosses"]]})

    def get_build_config(self) -> None:
        """Each preprocessor's config has its own."""

    def load_own_variables(self, store: Any) -> None:
        self._is_adapted = True

    def save(self, filepath: Any) -> None:
        from levada.keras.saving import save_model

        save_model(self, filepath)
