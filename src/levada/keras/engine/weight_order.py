"""The order in which a layer lists its weights. Programs rely on it in `set_weights`, and `.h5` files do too."""

from typing import Any, NamedTuple

from levada.keras.dialects import Dialect, differences
from levada.keras.engine.tracking import unique


class Weights(NamedTuple):
    """A layer's and its sublayers', each once."""

    all: list[Any]
    trainable: list[Any]
    others: list[Any]
    by_layer: list[Any]
    """Its own, and `all` of each sublayer in turn."""
    unfrozen: list[Any]
    """Those that would be trainable, if it were not frozen itself."""


def weights_of(layer: Any, dialect: Dialect, holders: tuple[Any, ...] = ()) -> Weights:
    """`holders` lead to `layer`, which may refer back to them."""
    is_model, holders = hasattr(layer, "get_layer"), (*holders, layer)
    order = (differences.ORDER_IN_A_MODEL if is_model else differences.ORDER_IN_A_LAYER).value_in(dialect)
    parts = {part: weights_of(part, dialect, holders) for part in layer._sublayers() if part not in holders}

    def joined(own: list[Any], held: list[list[Any]]) -> list[Any]:
        lists = [*held, own] if order == "own last" else [own, *held]
        return unique(weight for weights in lists for weight in weights)

    def offered(part: Any, found: Weights) -> list[Any]:
        is_hidden = (
            not part._trainable and found.unfrozen and differences.FROZEN_HOLDER_HIDES_WEIGHTS(part._dialect)
        )
        return [] if is_hidden else found.unfrozen

    own = layer._own_weights()
    by_layer = joined(own, [found.all for found in parts.values()])
    unfrozen = joined([x for x in own if x.trainable and layer._trainable], [offered(*x) for x in parts.items()])
    trainable = unfrozen if layer._trainable else []
    if order == "own first" or not (layer._trainable or is_model):
        candidates = by_layer
    else:
        candidates = unique([*unfrozen, *joined(own, [found.others for found in parts.values()]), *by_layer])
    learning = set(trainable)
    others = [weight for weight in candidates if weight not in learning]
    return Weights(
        trainable + others if order == "trainable first" else by_layer, trainable, others, by_layer, unfrozen
    )
