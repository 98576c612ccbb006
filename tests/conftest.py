import pytest

from levada.compiler import pipeline
from levada.compiler.verifier import verify


@pytest.fixture(scope="session", autouse=True)
def private_kernel_cache(tmp_path_factory):
    """Tests neither use nor fill the user's cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LEVADA_CACHE_DIR", str(tmp_path_factory.mktemp("kernels")))
        yield


@pytest.fixture(autouse=True)
def verified_passes(monkeypatch):
    """Every graph that any test compiles is verified after every pass."""
    monkeypatch.setattr(pipeline, "observers", [verify])
