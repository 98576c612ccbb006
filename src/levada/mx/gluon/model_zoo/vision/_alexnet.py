"""AlexNet."""

from typing import Any

from levada.mx.gluon import nn
from levada.mx.gluon.model_zoo.vision._parts import Classifier, chain, trained


class AlexNet(Classifier):
    def __init__(self, classes: int = 1000, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        with self.name_scope():
            self.features = chain(nn.Conv2D(64, 11, 4, 2, activation="relu"), nn.MaxPool2D(3, 2))
            self.features.add(nn.Conv2D(192, 5, padding=2, activation="relu"), nn.MaxPool2D(3, 2))
            self.features.add(*(nn.Conv2D(width, 3, padding=1, activation="relu") for width in (384, 256, 256)))
            self.features.add(nn.MaxPool2D(3, 2), nn.Flatten())
            for _ in range(2):
                self.features.add(nn.Dense(4096, activation="relu"), nn.Dropout(0.5))
            self.output = nn.Dense(classes)


def alexnet(pretrained: bool = False, ctx: Any = None, root: Any = None, **kwargs: Any) -> Any:
    return trained(AlexNet(**kwargs), "alexnet", pretrained, ctx, root)
