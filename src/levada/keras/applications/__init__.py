"""Well-known image networks. Their layers have Keras's names and order, so that its published weights load."""

from levada.keras.applications import (
    densenet as densenet,
    efficientnet as efficientnet,
    imagenet_utils as imagenet_utils,
    inception_v3 as inception_v3,
    mobilenet as mobilenet,
    mobilenet_v2 as mobilenet_v2,
    resnet as resnet,
    resnet50 as resnet50,
    resnet_v2 as resnet_v2,
    vgg as vgg,
    xception as xception,
)
from levada.keras.applications.densenet import (
    DenseNet121 as DenseNet121,
    DenseNet169 as DenseNet169,
    DenseNet201 as DenseNet201,
)
from levada.keras.applications.efficientnet import (
    EfficientNetB0 as EfficientNetB0,
    EfficientNetB1 as EfficientNetB1,
    EfficientNetB2 as EfficientNetB2,
    EfficientNetB3 as EfficientNetB3,
    EfficientNetB4 as EfficientNetB4,
    EfficientNetB5 as EfficientNetB5,
    EfficientNetB6 as EfficientNetB6,
    EfficientNetB7 as EfficientNetB7,
)
from levada.keras.applications.inception_v3 import InceptionV3 as InceptionV3
from levada.keras.applications.mobilenet import MobileNet as MobileNet
from levada.keras.applications.mobilenet_v2 import MobileNetV2 as MobileNetV2
from levada.keras.applications.resnet import ResNet101 as ResNet101, ResNet152 as ResNet152
from levada.keras.applications.resnet50 import ResNet50 as ResNet50
from levada.keras.applications.resnet_v2 import (
    ResNet50V2 as ResNet50V2,
    ResNet101V2 as ResNet101V2,
    ResNet152V2 as ResNet152V2,
)
from levada.keras.applications.vgg import VGG16 as VGG16, VGG19 as VGG19
from levada.keras.applications.xception import Xception as Xception

vgg16 = vgg19 = vgg
