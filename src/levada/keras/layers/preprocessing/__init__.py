"""Layers that prepare a model's inputs. Each family is imported when one of its names is first used."""

from typing import TYPE_CHECKING

from levada.core import lazy

if TYPE_CHECKING:
    from levada.keras.layers.preprocessing._categories import (
        CategoryEncoding as CategoryEncoding,
        Discretization as Discretization,
        Hashing as Hashing,
    )
    from levada.keras.layers.preprocessing._images import (
        CenterCrop as CenterCrop,
        RandomBrightness as RandomBrightness,
        RandomContrast as RandomContrast,
        RandomCrop as RandomCrop,
        RandomFlip as RandomFlip,
        RandomRotation as RandomRotation,
        RandomTranslation as RandomTranslation,
        RandomZoom as RandomZoom,
        Resizing as Resizing,
    )
    from levada.keras.layers.preprocessing._lookup import (
        IntegerLookup as IntegerLookup,
        StringLookup as StringLookup,
    )
    from levada.keras.layers.preprocessing._numbers import Normalization as Normalization, Rescaling as Rescaling
    from levada.keras.layers.preprocessing._text import TextVectorization as TextVectorization

lazy.attach(__name__)
