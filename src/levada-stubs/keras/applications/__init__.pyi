# Written by `make stubs`. Do not edit.
"""Well-known image networks. Their layers have Keras's names and order, so that its published weights load."""
from levada.keras.applications import densenet as densenet
from levada.keras.applications import imagenet_utils as imagenet_utils
from levada.keras.applications import inception_v3 as inception_v3
from levada.keras.applications import mobilenet_v2 as mobilenet_v2
from levada.keras.applications import resnet as resnet
from levada.keras.applications import resnet50 as resnet50
from levada.keras.applications import vgg as _vgg
from levada.keras.applications import vgg as vgg
from levada.keras.applications import xception as xception
from levada.keras.applications.mobilenet_v2 import MobileNetV2 as MobileNetV2
from levada.keras.applications.resnet50 import ResNet50 as ResNet50
from typing import Any as _Any
DenseNet121: _Any
DenseNet169: _Any
DenseNet201: _Any
InceptionV3: _Any
ResNet101: _Any
ResNet152: _Any
VGG16: _Any
VGG19: _Any
Xception: _Any
vgg16 = _vgg
vgg19 = _vgg
