"""`mx.image`: reading, changing and batching images."""

from typing import TYPE_CHECKING

from levada.core import lazy
from levada.mx.image.image import (
    center_crop as center_crop,
    color_normalize as color_normalize,
    copyMakeBorder as copyMakeBorder,
    fixed_crop as fixed_crop,
    imdecode as imdecode,
    imread as imread,
    imresize as imresize,
    imrotate as imrotate,
    random_crop as random_crop,
    random_rotate as random_rotate,
    random_size_crop as random_size_crop,
    resize_short as resize_short,
    scale_down as scale_down,
)

if TYPE_CHECKING:
    from levada.mx.image import detection as detection
    from levada.mx.image._augmenters import (
        Augmenter as Augmenter,
        BrightnessJitterAug as BrightnessJitterAug,
        CastAug as CastAug,
        CenterCropAug as CenterCropAug,
        ColorJitterAug as ColorJitterAug,
        ColorNormalizeAug as ColorNormalizeAug,
        ContrastJitterAug as ContrastJitterAug,
        CreateAugmenter as CreateAugmenter,
        ForceResizeAug as ForceResizeAug,
        HorizontalFlipAug as HorizontalFlipAug,
        HueJitterAug as HueJitterAug,
        LightingAug as LightingAug,
        RandomCropAug as RandomCropAug,
        RandomGrayAug as RandomGrayAug,
        RandomOrderAug as RandomOrderAug,
        RandomSizedCropAug as RandomSizedCropAug,
        ResizeAug as ResizeAug,
        SaturationJitterAug as SaturationJitterAug,
        SequentialAug as SequentialAug,
    )
    from levada.mx.image._iterator import ImageIter as ImageIter
    from levada.mx.image.detection import (
        CreateDetAugmenter as CreateDetAugmenter,
        CreateMultiRandCropAugmenter as CreateMultiRandCropAugmenter,
        DetAugmenter as DetAugmenter,
        DetBorrowAug as DetBorrowAug,
        DetHorizontalFlipAug as DetHorizontalFlipAug,
        DetRandomCropAug as DetRandomCropAug,
        DetRandomPadAug as DetRandomPadAug,
        DetRandomSelectAug as DetRandomSelectAug,
        ImageDetIter as ImageDetIter,
    )

lazy.attach(__name__)
