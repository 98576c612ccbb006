"""EfficientNet (Tan and Le, 2019). The networks take pixels from 0 to 255, and scale them themselves."""

import math
from dataclasses import dataclass
from functools import partial
from typing import Any

from levada.keras import initializers, layers
from levada.keras.applications._application import Application, channel_axis
from levada.keras.applications.imagenet_utils import decode_predictions as decode_predictions
from levada.keras.applications.mobilenet_v2 import padded, rounded

# The window, number of blocks, filters, expansion and first stride of each stage.
_STAGES = (
    (3, 1, 16, 1, 1),
    (3, 2, 24, 6, 2),
    (5, 2, 40, 6, 2),
    (3, 3, 80, 6, 2),
    (5, 3, 112, 6, 1),
    (5, 4, 192, 6, 2),
    (3, 1, 320, 6, 1),
)
_DEVIATIONS = 0.229, 0.224, 0.225


def preprocess_input(x: Any, data_format: str | None = None) -> Any:
    return x


def _convolution(filters: int, name: str, window: int = 1, stride: int = 1, activation: Any = None) -> Any:
    """Those with an activation of their own have a bias too."""
    start, padding = initializers.VarianceScaling(2.0, "fan_out"), "same" if stride == 1 else "valid"
    return layers.Conv2D(
        filters,
        window,
        stride,
        padding,
        activation=activation,
        use_bias=bool(activation),
        kernel_initializer=start,
        name=name,
    )


def _activated(x: Any, prefix: str) -> Any:
    x = layers.BatchNormalization(channel_axis(), name=f"{prefix}_bn")(x)
    return layers.Activation("swish", name=f"{prefix}_activation")(x)


def _block(inputs: Any, name: str, window: int, filters: int, expansion: int, stride: int, drop: float) -> Any:
    x, channels = inputs, inputs.shape[channel_axis()]
    wide = channels * expansion
    if expansion > 1:
        x = _activated(_convolution(wide, f"{name}_expand_conv")(x), f"{name}_expand")
    if stride == 2:
        x = padded(x, f"{name}_dwconv_pad", window)
    start, padding = initializers.VarianceScaling(2.0, "fan_out"), "same" if stride == 1 else "valid"
    x = layers.DepthwiseConv2D(
        window, stride, padding, use_bias=False, depthwise_initializer=start, name=f"{name}_dwconv"
    )(x)
    x = _activated(x, name)
    gate = layers.GlobalAveragePooling2D(name=f"{name}_se_squeeze")(x)
    gate = layers.Reshape((wide, 1, 1) if channel_axis() == 1 else (1, 1, wide), name=f"{name}_se_reshape")(gate)
    gate = _convolution(max(1, channels // 4), f"{name}_se_reduce", activation="swish")(gate)
    gate = _convolution(wide, f"{name}_se_expand", activation="sigmoid")(gate)
    x = _convolution(filters, f"{name}_project_conv")(layers.Multiply(name=f"{name}_se_excite")([x, gate]))
    x = layers.BatchNormalization(channel_axis(), name=f"{name}_project_bn")(x)
    if stride > 1 or channels != filters:
        return x
    x = layers.Dropout(drop, (None, 1, 1, 1), name=f"{name}_drop")(x) if drop else x
    return layers.Add(name=f"{name}_add")([x, inputs])


@dataclass(frozen=True)
class _EfficientNet:
    name: str
    width: float
    depth: float
    size: int
    dropout: float
    hashes: tuple[str, str]

    def __call__(
        self,
        include_top: bool = True,
        weights: Any = "imagenet",
        *args: Any,
        drop_connect_rate: float = 0.2,
        **kwargs: Any,
    ) -> Any:
        """`drop_connect_rate` is the chance that training skips the last block. Earlier ones have less."""
        network = Application(
            self.name,
            partial(self._features, weights == "imagenet", drop_connect_rate),
            self.hashes,
            self.size,
            neck=self._neck,
            site="https://storage.googleapis.com",
            folder="keras-applications",
            head_initializer=initializers.VarianceScaling(1 / 3, "fan_out", "uniform"),
            files=(f"{self.name}.h5", f"{self.name}_notop.h5"),
        )
        return network(include_top, weights, *args, **kwargs)

    def _features(self, is_published: bool, drop: float, x: Any) -> Any:
        x = layers.Normalization(axis=channel_axis() % 4)(layers.Rescaling(1 / 255)(x))
        if is_published:  # Those weights hold the standard deviations where the layer expects variances.
            x = layers.Rescaling([deviation**-0.5 for deviation in _DEVIATIONS])(x)
        x = _convolution(rounded(32 * self.width), "stem_conv", 3, 2)(padded(x, "stem_conv_pad"))
        x = _activated(x, "stem")
        blocks = [
            (
                f"block{stage}{chr(ord('a') + i)}",
                window,
                rounded(filters * self.width),
                expansion,
                1 if i else stride,
            )
            for stage, (window, count, filters, expansion, stride) in enumerate(_STAGES, 1)
            for i in range(math.ceil(count * self.depth))
        ]
        for number, block in enumerate(blocks):
            x = _block(x, *block, drop * number / len(blocks))
        return _activated(_convolution(rounded(1280 * self.width), "top_conv")(x), "top")

    def _neck(self, x: Any) -> Any:
        return layers.Dropout(self.dropout, name="top_dropout")(layers.GlobalAveragePooling2D(name="avg_pool")(x))


EfficientNetB0 = _EfficientNet(
    "efficientnetb0", 1.0, 1.0, 224, 0.2, ("902e53a9f72be733fc0bcb005b3ebbac", "50bc09e76180e00e4465e1a485ddc09d")
)
EfficientNetB1 = _EfficientNet(
    "efficientnetb1", 1.0, 1.1, 240, 0.2, ("1d254153d4ab51201f1646940f018540", "74c4e6b3e1f6a1eea24c589628592432")
)
EfficientNetB2 = _EfficientNet(
    "efficientnetb2", 1.1, 1.2, 260, 0.3, ("b15cce36ff4dcbd00b6dd88e7857a6ad", "111f8e2ac8aa800a7a99e3239f7bfb39")
)
EfficientNetB3 = _EfficientNet(
    "efficientnetb3", 1.2, 1.4, 300, 0.3, ("ffd1fdc53d0ce67064dc6a9c7960ede0", "af6d107764bb5b1abb91932881670226")
)
EfficientNetB4 = _EfficientNet(
    "efficientnetb4", 1.4, 1.8, 380, 0.4, ("18c95ad55216b8f92d7e70b3a046e2fc", "ebc24e6d6c33eaebbd558eafbeedf1ba")
)
EfficientNetB5 = _EfficientNet(
    "efficientnetb5", 1.6, 2.2, 456, 0.4, ("ace28f2a6363774853a83a0b21b9421a", "38879255a25d3c92d5e44e04ae6cec6f")
)
EfficientNetB6 = _EfficientNet(
    "efficientnetb6", 1.8, 2.6, 528, 0.5, ("165f6e37dce68623721b423839de8be5", "9ecce42647a20130c1f39a5d4cb75743")
)
EfficientNetB7 = _EfficientNet(
    "efficientnetb7", 2.0, 3.1, 600, 0.5, ("8c03f828fec3ef71311cd463b6759d99", "cbcfe4450ddf6f3ad90b1b398090fe4a")
)
