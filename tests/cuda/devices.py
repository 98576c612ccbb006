from contextlib import contextmanager

import pytest

from levada.core.places import Place
from levada.runtime import devices
from tests.cuda import simulator

GPU = Place.parse("gpu:0")


@contextmanager
def gpu(is_real):
    with pytest.MonkeyPatch.context() as patch:
        if not is_real:
            simulator.install(patch)
        patch.setattr(devices, "made", dict(devices.made))
        device = devices.find(GPU, soft=False)
        patch.setattr(device, "is_worth_compiling", lambda op, types: types and op.cacheable and not op.effectful)
        try:
            yield device
        finally:
            simulator.forget()
