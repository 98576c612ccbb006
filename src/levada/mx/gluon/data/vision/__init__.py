"""Datasets of images, and their transforms."""

from levada.mx.gluon.data.vision import datasets as datasets, transforms as transforms
from levada.mx.gluon.data.vision.datasets import (
    CIFAR10 as CIFAR10,
    CIFAR100 as CIFAR100,
    MNIST as MNIST,
    FashionMNIST as FashionMNIST,
    ImageFolderDataset as ImageFolderDataset,
    ImageRecordDataset as ImageRecordDataset,
)
