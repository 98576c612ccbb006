import pytest

from levada.compiler import pipeline
from levada.compiler.verifier import verify
from tests.cuda import devices


def pytest_addoption(parser):
    parser.addoption(
        "--device",
        choices=["cpu", "cuda", "simulated"],
        default="cpu",
        help="where tests/ops and tests/cuda compute: a real GPU, or the CUDA back end on a simulated one",
    )


@pytest.fixture(scope="session", autouse=True)
def private_kernel_cache(tmp_path_factory):
    """Tests neither use nor fill the user's cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LEVADA_CACHE_DIR", str(tmp_path_factory.mktemp("kernels")))
        yield


@pytest.fixture(scope="module")
def gpu(request):
    """GPU:0, which is simulated unless `--device cuda` is given. It compiles even the smallest eager op."""
    with devices.gpu(is_real=request.config.getoption("device") == "cuda") as device:
        yield device


@pytest.fixture(autouse=True)
def verified_passes(monkeypatch):
    """Every graph that any test compiles is verified after every pass."""
    monkeypatch.setattr(pipeline, "observers", [verify])
