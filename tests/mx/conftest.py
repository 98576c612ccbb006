import pytest

from levada.core.device import Device
from levada.core.dispatch import using
from levada.mx.gluon import nn


@pytest.fixture
def by_reference():
    """Graphs run op by op on NumPy, which costs no compiling."""
    with using(device=Device()):
        yield


@pytest.fixture
def dense():
    """Makes a chain of dense layers of these widths, whose names start with net_."""

    def make(*widths, in_units=3):
        net = nn.HybridSequential(prefix="net_")
        with net.name_scope():
            net.add(*(nn.Dense(out, in_units=into) for into, out in zip((in_units, *widths), widths, strict=False)))
        return net

    return make
