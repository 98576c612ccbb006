import os

import numpy as np
import pytest

from levada import ops
from levada.backends.cache import Cache
from levada.backends.cpu import target
from tests.support import Watched, compiled, normal


@pytest.fixture
def folder(tmp_path, monkeypatch):
    assert Watched().backend  # The driver is compiled once, outside this folder.
    monkeypatch.setenv("LEVADA_CACHE_DIR", str(tmp_path / "kernels"))
    return tmp_path / "kernels"


def compilations(rows=300):
    """How many kernels a new device has to compile."""
    device, (x, w) = Watched(), normal((rows, 40), (40, 24))
    np.testing.assert_allclose(
        compiled(lambda x, w: ops.tanh(x @ w), x, w, device=device)[0], np.tanh(x @ w), atol=1e-5
    )
    return device.backend[0].compiled


def test_a_second_device_compiles_nothing_nor_does_another_batch_size(folder):
    assert [compilations(), compilations(), compilations(rows=900)] == [2, 0, 0]


@pytest.mark.parametrize(
    "damage", [lambda b: b[: len(b) // 2], lambda b: b"", lambda b: b[:200] + b"\xcc" + b[201:]]
)
def test_a_damaged_entry_is_compiled_again(folder, damage):
    compilations()
    for path in folder.iterdir():
        path.write_bytes(damage(path.read_bytes()))
    assert [compilations(), compilations()] == [2, 0]


def test_an_entry_under_another_s_name_is_not_run(folder):
    compilations()
    first, second = folder.iterdir()
    second.write_bytes(first.read_bytes())
    assert compilations() == 1


def test_a_folder_that_cannot_be_made_only_misses(folder):
    folder.write_text("a file in the way")
    assert [compilations(), compilations()] == [2, 2]


def test_trimming_keeps_the_newest_entries_and_other_files(tmp_path):
    cache = Cache(tmp_path)
    (tmp_path / "notes.txt").write_bytes(bytes(999))
    for age, name in enumerate(["levada_c", "levada_b", "levada_a"]):
        cache.put(name, bytes(68))
        os.utime(tmp_path / name, (0, 1000 - age))
    cache.trim(250)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["levada_b", "levada_c", "notes.txt"]


@pytest.mark.parametrize("setting", ["0", "-1", "two", "1.5", "99999"])
def test_a_bad_number_of_threads_is_refused(monkeypatch, setting):
    monkeypatch.setenv("LEVADA_NUM_THREADS", setting)
    with pytest.raises(ValueError, match=f"LEVADA_NUM_THREADS must be .* not '{setting}'"):
        target.chosen_threads()


def test_vectors_can_be_narrowed_but_not_invented(monkeypatch):
    narrowest = list(target.host_targets())[-1]
    monkeypatch.setenv("LEVADA_VECTORS", narrowest)
    assert target.chosen_target().machine.vector_bytes == 16
    monkeypatch.setenv("LEVADA_VECTORS", "avx1024")
    with pytest.raises(ValueError, match=f"'avx1024', but this processor has only .*{narrowest}"):
        target.chosen_target()


@pytest.mark.parametrize(("quota", "cores"), [("150000 100000\n", 2), ("max 100000\n", float("inf"))])
def test_a_container_s_quota_limits_the_threads(tmp_path, quota, cores):
    (tmp_path / "cpu.max").write_text(quota)
    assert target.cgroup_cores(tmp_path) == cores
