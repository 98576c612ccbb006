"""Well-known image networks. Their layers have Keras's names and order, so that its published weights load."""

from levada.keras.applications import (
    densenet,
    imagenet_utils,
    inception_v3,
    mobilenet_v2,
    resnet,
    resnet50,
    vgg,
    xception,
)
from levada.keras.applications.densenet import DenseNet121, DenseNet169, DenseNet201
from levada.keras.applications.inception_v3 import InceptionV3
from levada.keras.applications.mobilenet_v2 import MobileNetV2
from levada.keras.applications.resnet import ResNet101, ResNet152
from levada.keras.applications.resnet50 import ResNet50
from levada.keras.applications.vgg import VGG16, VGG19
from levada.keras.applications.xception import Xception

vgg16 = vgg19 = vgg
