import logging
from pathlib import Path

import pytest

from levada import caffe
from levada.caffe.logs import logger
from levada.core.device import Device
from levada.core.dispatch import using


@pytest.fixture(autouse=True)
def quiet():
    level = logger.level
    logger.setLevel(logging.WARNING)
    yield
    logger.setLevel(level)


@pytest.fixture
def op_by_op():
    """Nothing is compiled: graphs run on the NumPy references."""
    with using(device=Device()):
        yield


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes a file in an empty working folder."""
    monkeypatch.chdir(tmp_path)

    def write(name, text):
        Path(name).write_text(text, encoding="utf-8", newline="")
        return name

    return write


@pytest.fixture
def net_of(write):
    return lambda text, phase=caffe.TRAIN, **settings: caffe.Net(write("net.prototxt", text), phase, **settings)
