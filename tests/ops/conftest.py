import pytest

from levada.core.device import Device
from levada.core.dispatch import using


@pytest.fixture(autouse=True)
def chosen_device(request):
    settings = {} if request.config.getoption("device") == "cpu" else {"device": request.getfixturevalue("gpu")}
    with using(**settings):
        yield


@pytest.fixture
def references():
    """Compute with the NumPy references alone."""
    with using(device=Device()):
        yield
