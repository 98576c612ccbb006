"""Layers that prepare a model's inputs. Each family is imported when one of its names is first used."""

from levada.keras.engine.lazy import lazy_names as _lazy_names

_FAMILIES = {
    "layers.preprocessing._categories": "CategoryEncoding Discretization Hashing",
    "layers.preprocessing._images": "CenterCrop RandomBrightness RandomContrast RandomCrop RandomFlip "
    "RandomRotation RandomTranslation RandomZoom Resizing",
    "layers.preprocessing._lookup": "IntegerLookup StringLookup",
    "layers.preprocessing._numbers": "Normalization Rescaling",
    "layers.preprocessing._text": "TextVectorization",
}

__all__ = " ".join(_FAMILIES.values()).split()
__getattr__ = _lazy_names(__name__, _FAMILIES)
