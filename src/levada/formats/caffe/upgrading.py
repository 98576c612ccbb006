"""Nets and solvers of Caffe's earlier versions, in today's form."""

import itertools
from collections.abc import Sequence
from typing import Any

from levada.formats.caffe.errors import DefinitionError
from levada.formats.caffe.schema import messages

_TYPES = """
    AbsVal Accuracy ArgMax BNLL Concat ContrastiveLoss Convolution Data Deconvolution Dropout DummyData Eltwise
    EuclideanLoss Exp Flatten HDF5Data HDF5Output HingeLoss Im2col ImageData InfogainLoss InnerProduct LRN MVN
    MemoryData MultinomialLogisticLoss Pooling Power ReLU Sigmoid SigmoidCrossEntropyLoss Silence Slice Softmax
    Split TanH Threshold WindowData
"""
_TYPE_OF = {name.lower(): name for name in _TYPES.split()} | {
    "softmaxloss": "SoftmaxWithLoss",
    "conv": "Convolution",
    "pool": "Pooling",
    "images": "ImageData",
}
"""By a V1 or V0 name, in lower case and without underscores."""

_V0_NAMES = {
    "biasterm": "bias_term",
    "kernelsize": "kernel_size",
    "meanfile": "mean_file",
    "batchsize": "batch_size",
    "cropsize": "crop_size",
    "shuffle_images": "shuffle",
}
_TRANSFORMS = ("scale", "mean_file", "crop_size", "mirror")
SOLVER_TYPES = ("SGD", "Nesterov", "AdaGrad", "RMSProp", "AdaDelta", "Adam")


def settings_field(type: str) -> str | None:
    """The field of LayerParameter that holds the settings of this type of layer, if it has one."""
    fields = messages.LayerParameter.DESCRIPTOR.fields
    return next((f.name for f in fields if f.message_type and f.message_type.name == f"{type}Parameter"), None)


def current(message: Any) -> Any:
    """A copy of one of Caffe's messages, of today's class whatever fields have been registered since."""
    return getattr(messages, message.DESCRIPTOR.name).FromString(message.SerializePartialToString())


def upgraded_net(net: Any) -> Any:
    net = current(net)
    if net.layers and net.layer:
        raise DefinitionError("The net has both `layer` and the older `layers`.", remedy="Use one of the two.")
    net.layer.extend(
        _without_padding([_from_v0(old) if old.HasField("layer") else _from_v1(old) for old in net.layers])
    )
    net.ClearField("layers")
    for layer in net.layer:
        for settings in layer.data_param, layer.image_data_param, layer.window_data_param:
            for name in filter(settings.HasField, _TRANSFORMS):
                setattr(layer.transform_param, name, getattr(settings, name))
                settings.ClearField(name)
    _inputs_as_layer(net)
    return net


def upgraded_solver(solver: Any) -> Any:
    solver = current(solver)
    if solver.HasField("solver_type"):
        if solver.HasField("type"):
            raise DefinitionError("The solver has both `type` and the older `solver_type`.", remedy="Keep `type`.")
        solver.type = SOLVER_TYPES[solver.solver_type]
        solver.ClearField("solver_type")
    return solver


def _inputs_as_layer(net: Any) -> None:
    dims = list(net.input_dim)
    shapes = [list(shape.dim) for shape in net.input_shape] or [dims[n : n + 4] for n in range(0, len(dims), 4)]
    if shapes and (len(shapes) != len(net.input) or len(dims) % 4 or (dims and net.input_shape)):
        raise DefinitionError(
            f"The net has {len(net.input)} inputs, {len(net.input_shape)} input_shape and {len(dims)} input_dim.",
            remedy="Give each input one input_shape, or four input_dim.",
        )
    if shapes:  # A .caffemodel may name its inputs without them.
        settings = {"shape": [{"dim": shape} for shape in shapes]}
        net.layer.insert(
            0, messages.LayerParameter(name="input", type="Input", top=net.input, input_param=settings)
        )
    for name in "input", "input_dim", "input_shape":
        net.ClearField(name)


def _put(message: Any, name: str, value: Any) -> None:
    """Set a field, or add to it if it is repeated."""
    held = getattr(message, name)
    if hasattr(held, "extend"):
        held.extend(value if hasattr(value, "extend") else [value])
    elif hasattr(held, "CopyFrom"):
        held.CopyFrom(value)
    else:
        setattr(message, name, value)


def _today(type: str) -> str:
    return _TYPE_OF.get(type.lower().replace("_", ""), type)


def _add_specs(layer: Any, **columns: Sequence[Any]) -> None:
    for row in itertools.zip_longest(*columns.values()):
        layer.param.add(**dict(zip(columns, row, strict=True)))


def _from_v1(old: Any) -> Any:
    layer = messages.LayerParameter(type=_today(old.LayerType.Name(old.type)))
    _add_specs(
        layer, name=old.param, share_mode=old.blob_share_mode, lr_mult=old.blobs_lr, decay_mult=old.weight_decay
    )
    for field, value in old.ListFields():
        if field.name not in ("type", "param", "blob_share_mode", "blobs_lr", "weight_decay"):
            _put(layer, field.name, value)
    return layer


def _from_v0(outer: Any) -> Any:
    old = outer.layer
    layer = messages.LayerParameter(type=_today(old.type), bottom=outer.bottom, top=outer.top)
    _add_specs(layer, lr_mult=old.blobs_lr, decay_mult=old.weight_decay)
    own = settings_field("Convolution" if old.type in ("padding", "im2col") else layer.type)
    homes = [layer, *([getattr(layer, own)] if own else []), layer.transform_param]
    for field, value in old.ListFields():
        name = _V0_NAMES.get(field.name, field.name.removeprefix("det_"))
        if name not in ("type", "blobs_lr", "weight_decay"):
            if (home := next((m for m in homes if name in m.DESCRIPTOR.fields_by_name), None)) is None:
                raise DefinitionError(f'Layer "{old.name}": a layer of type {old.type} has no {field.name}.')
            _put(home, name, value)
    return layer


def _without_padding(layers: Sequence[Any]) -> list[Any]:
    """V0 had a layer for padding, which is now a setting of the layer after it."""
    paddings, kept = {}, []
    for layer in layers:
        if layer.type == "padding" and len(layer.bottom) == len(layer.top) == 1:
            paddings[layer.top[0]] = layer
            continue
        for which, bottom in enumerate(layer.bottom):
            if padding := paddings.get(bottom):
                if layer.type not in ("Convolution", "Pooling"):
                    raise DefinitionError(f'Layer "{layer.name}": only convolution and pooling can follow padding.')
                settings = layer.pooling_param if layer.type == "Pooling" else layer.convolution_param
                settings.ClearField("pad")
                _put(settings, "pad", sum(padding.convolution_param.pad))
                layer.bottom[which] = padding.bottom[0]
        for top in layer.top:
            paddings.pop(top, None)
        kept.append(layer)
    return kept
