"""What the families of networks share. Layers are made in MXNet's order, which gives them its names."""

from typing import Any

from levada.mx.gluon import nn
from levada.mx.gluon.model_zoo.model_store import get_model_file


def chain(*blocks: Any) -> Any:
    made = nn.HybridSequential(prefix="")
    made.add(*blocks)
    return made


class Classifier(nn.HybridBlock):
    features: Any
    output: Any

    def hybrid_forward(self, F: Any, x: Any) -> Any:
        return self.output(self.features(x))


def trained(net: Any, name: str, pretrained: bool, ctx: Any, root: Any) -> Any:
    if pretrained:
        net.load_parameters(get_model_file(name, root), ctx)
    return net
