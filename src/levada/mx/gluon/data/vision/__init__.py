"""Datasets of images, and their transforms."""

from levada.mx.gluon.data.vision import datasets, transforms
from levada.mx.gluon.data.vision.datasets import CIFAR10, CIFAR100, MNIST, FashionMNIST, ImageFolderDataset
