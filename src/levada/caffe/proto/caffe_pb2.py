"""Each message and enum by its name, with the fields that `caffe.register_fields` has added so far."""

from typing import Any

from levada.caffe.layer import TEST as TEST, TRAIN as TRAIN
from levada.formats.caffe.schema import messages as _messages


def __dir__() -> list[str]:
    return ["TEST", "TRAIN", *dir(_messages)]


def __getattr__(name: str) -> Any:
    if name == "DESCRIPTOR":
        return _messages.NetParameter.DESCRIPTOR.file
    return __dir__() if name == "__all__" else getattr(_messages, name)
