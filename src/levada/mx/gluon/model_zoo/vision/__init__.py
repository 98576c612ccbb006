"""Networks that classify images, with the names that MXNet's files of their weights have."""

import re
from typing import Any

from levada.mx.base import choose
from levada.mx.gluon.model_zoo.vision._alexnet import AlexNet as AlexNet, alexnet as alexnet
from levada.mx.gluon.model_zoo.vision.densenet import (
    DenseNet as DenseNet,
    densenet121 as densenet121,
    densenet161 as densenet161,
    densenet169 as densenet169,
    densenet201 as densenet201,
)
from levada.mx.gluon.model_zoo.vision.inception import Inception3 as Inception3, inception_v3 as inception_v3
from levada.mx.gluon.model_zoo.vision.mobilenet import (
    MobileNet as MobileNet,
    MobileNetV2 as MobileNetV2,
    get_mobilenet as get_mobilenet,
    get_mobilenet_v2 as get_mobilenet_v2,
    mobilenet0_5 as mobilenet0_5,
    mobilenet0_25 as mobilenet0_25,
    mobilenet0_75 as mobilenet0_75,
    mobilenet1_0 as mobilenet1_0,
    mobilenet_v2_0_5 as mobilenet_v2_0_5,
    mobilenet_v2_0_25 as mobilenet_v2_0_25,
    mobilenet_v2_0_75 as mobilenet_v2_0_75,
    mobilenet_v2_1_0 as mobilenet_v2_1_0,
)
from levada.mx.gluon.model_zoo.vision.resnet import (
    BasicBlockV1 as BasicBlockV1,
    BasicBlockV2 as BasicBlockV2,
    BottleneckV1 as BottleneckV1,
    BottleneckV2 as BottleneckV2,
    ResNetV1 as ResNetV1,
    ResNetV2 as ResNetV2,
    get_resnet as get_resnet,
    resnet18_v1 as resnet18_v1,
    resnet18_v2 as resnet18_v2,
    resnet34_v1 as resnet34_v1,
    resnet34_v2 as resnet34_v2,
    resnet50_v1 as resnet50_v1,
    resnet50_v2 as resnet50_v2,
    resnet101_v1 as resnet101_v1,
    resnet101_v2 as resnet101_v2,
    resnet152_v1 as resnet152_v1,
    resnet152_v2 as resnet152_v2,
)
from levada.mx.gluon.model_zoo.vision.squeezenet import (
    SqueezeNet as SqueezeNet,
    squeezenet1_0 as squeezenet1_0,
    squeezenet1_1 as squeezenet1_1,
)
from levada.mx.gluon.model_zoo.vision.vgg import (
    VGG as VGG,
    get_vgg as get_vgg,
    vgg11 as vgg11,
    vgg11_bn as vgg11_bn,
    vgg13 as vgg13,
    vgg13_bn as vgg13_bn,
    vgg16 as vgg16,
    vgg16_bn as vgg16_bn,
    vgg19 as vgg19,
    vgg19_bn as vgg19_bn,
)

_MODELS = {
    re.sub(r"(?<=[01])_(?=[01257])", ".", name).replace("t_v2_", "tv2_").replace("n_v3", "nv3"): function
    for name, function in list(globals().items())
    if re.fullmatch(r"alexnet|(densenet|inception|mobilenet|resnet|squeezenet|vgg)\w+", name)
}
"""By the names that `get_model` takes, such as mobilenetv2_0.5 for the function `mobilenet_v2_0_5`."""


def get_model(name: str, **kwargs: Any) -> Any:
    return choose("name", name.lower(), _MODELS)(**kwargs)
