import random

import pytest

from levada.compiler import debugging
from levada.compiler.verifier import verify
from tests import state
from tests.caffe.bvlc import files
from tests.cuda import devices


def pytest_addoption(parser):
    parser.addoption(
        "--device",
        choices=["cpu", "cuda", "simulated"],
        default="cpu",
        help="where tests/ops and tests/cuda compute: a real GPU, or the CUDA back end on a simulated one",
    )
    parser.addoption(
        "--shuffle", type=int, metavar="SEED", help="run the files, and each file's tests, in a random order"
    )


def pytest_collection_modifyitems(config, items):
    """A file's tests stay together, so that what they share is built once."""
    if (seed := config.getoption("shuffle")) is not None:
        random.Random(seed).shuffle(items)
        items.sort(key=lambda item: random.Random(f"{seed} {item.nodeid.partition('::')[0]}").random())


def pytest_terminal_summary(terminalreporter, config):
    """`pytest @.pytest_cache/d/levada/skipped` runs what this run skipped, once what that needs is installed."""
    if hasattr(config, "cache") and not hasattr(config, "workerinput"):
        skipped = sorted({report.nodeid for report in terminalreporter.stats.get("skipped", ())})
        (config.cache.mkdir("levada") / "skipped").write_text("\n".join(skipped), encoding="utf-8")


@pytest.fixture(scope="module", autouse=True)
def isolated_file():
    """For the fixtures that a file's tests share."""
    with state.isolated():
        yield


@pytest.fixture(autouse=True)
def isolated_test():
    with state.isolated():
        yield


@pytest.fixture(scope="session", autouse=True)
def private_kernel_cache(tmp_path_factory):
    """Tests neither use nor fill the user's cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LEVADA_CACHE_DIR", str(tmp_path_factory.mktemp("kernels")))
        yield


@pytest.fixture(scope="session")
def bvlc_files(tmp_path_factory):
    """A folder of small Caffe nets, with their inputs and real Caffe's answers."""
    return files.unpack(tmp_path_factory.mktemp("bvlc"))


@pytest.fixture(scope="module")
def gpu(request):
    """GPU:0, which is simulated unless `--device cuda` is given. It compiles even the smallest eager op."""
    with devices.gpu(is_real=request.config.getoption("device") == "cuda") as device:
        yield device


@pytest.fixture(autouse=True)
def verified_passes(monkeypatch):
    """Every graph that any test compiles is verified after every pass."""
    monkeypatch.setattr(debugging, "observers", [verify])
