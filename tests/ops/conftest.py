import pytest

from levada.core.device import Device
from levada.core.dispatch import using


@pytest.fixture
def references():
    """Compute with the NumPy references alone."""
    with using(device=Device()):
        yield
