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


def unfrozen_weights(layer: Any, dialect: Dialect, holders: tuple[Any, ...] = ()) -> list[Any]:
    """Those that would be trainable, if it were not frozen itself. It may refer back to its `holders`."""
    own = [x for x in layer._own_weights() if x.trainable] if layer._trainable else []
    if not (parts := layer._sublayers()):
        return own
    held, holders = [], (*holders, layer)
    for part in parts:
        is_open = part not in holders and (found := unfrozen_weights(part, dialect, holders))
        if is_open and (part._trainable or not differences.FROZEN_HOLDER_HIDES_WEIGHTS(part._dialect)):
            held += found
    return _joined(own, held, _order(layer, dialect))


def weights_of(layer: Any, dialect: Dialect, holders: tuple[Any, ...] = ()) -> Weights:
    unfrozen, order = unfrozen_weights(layer, dialect, holders), _order(layer, dialect)
    own, holders = layer._own_weights(), (*holders, layer)
    parts = [weights_of(part, dialect, holders) for part in layer._sublayers() if part not in holders]
    by_layer = _joined(own, [x for found in parts for x in found.all], order)
    trainable = unfrozen if layer._trainable else []
    if order == "own first" or not (layer._trainable or _is_model(layer)):
        candidates = by_layer
    else:
        candidates = unique(
            [*unfrozen, *_joined(own, [x for found in parts for x in found.others], order), *by_layer]
        )
    learning = set(trainable)
    others = [weight for weight in candidates if weight not in learning]
    return Weights(trainable + others if order == "trainable first" else by_layer, trainable, others, by_layer)


def _is_model(layer: Any) -> bool:
    return hasattr(layer, "get_layer")


def _order(layer: Any, dialect: Dialect) -> str:
    return (differences.ORDER_IN_A_MODEL if _is_model(layer) else differences.ORDER_IN_A_LAYER).value_in(dialect)


def _joined(own: list[Any], held: list[Any], order: str) -> list[Any]:
    return unique(held + own if order == "own last" else own + held)
