"""Layers that prepare a model's inputs. Each family is imported when one of its names is first used."""

from typing import TYPE_CHECKING

from levada.core import lazy

if TYPE_CHECKING:
    from levada.keras.layers.preprocessing._audio import MelSpectrogram as MelSpectrogram
    from levada.keras.layers.preprocessing._categories import (
        CategoryEncoding as CategoryEncoding,
        Discretization as Discretization,
        HashedCrossing as HashedCrossing,
        Hashing as Hashing,
    )
    from levada.keras.layers.preprocessing._colors import (
        AutoContrast as AutoContrast,
        Equalization as Equalization,
        RandomColorDegeneration as RandomColorDegeneration,
        RandomColorJitter as RandomColorJitter,
        RandomErasing as RandomErasing,
        RandomGaussianBlur as RandomGaussianBlur,
        RandomGrayscale as RandomGrayscale,
        RandomHue as RandomHue,
        RandomInvert as RandomInvert,
        RandomPosterization as RandomPosterization,
        RandomSaturation as RandomSaturation,
        RandomSharpness as RandomSharpness,
        Solarization as Solarization,
    )
    from levada.keras.layers.preprocessing._images import (
        CenterCrop as CenterCrop,
        RandomBrightness as RandomBrightness,
        RandomContrast as RandomContrast,
        RandomCrop as RandomCrop,
        RandomFlip as RandomFlip,
        RandomHeight as RandomHeight,
        RandomRotation as RandomRotation,
        RandomShear as RandomShear,
        RandomTranslation as RandomTranslation,
        RandomWidth as RandomWidth,
        RandomZoom as RandomZoom,
        Resizing as Resizing,
    )
    from levada.keras.layers.preprocessing._lookup import (
        IntegerLookup as IntegerLookup,
        StringLookup as StringLookup,
    )
    from levada.keras.layers.preprocessing._mixing import (
        CutMix as CutMix,
        MixUp as MixUp,
        Pipeline as Pipeline,
        RandAugment as RandAugment,
    )
    from levada.keras.layers.preprocessing._numbers import Normalization as Normalization, Rescaling as Rescaling
    from levada.keras.layers.preprocessing._text import TextVectorization as TextVectorization

lazy.attach(__name__)
