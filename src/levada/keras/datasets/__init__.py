"""The standard datasets, from Keras's cache folder."""

from typing import TYPE_CHECKING

from levada.core import lazy

if TYPE_CHECKING:
    from levada.keras.datasets import (
        boston_housing as boston_housing,
        california_housing as california_housing,
        cifar10 as cifar10,
        cifar100 as cifar100,
        fashion_mnist as fashion_mnist,
        imdb as imdb,
        mnist as mnist,
        reuters as reuters,
    )

lazy.attach(__name__)
