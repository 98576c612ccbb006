import pytest

from levada.formats import atomic


def test_a_failed_write_leaves_only_the_previous_file(tmp_path):
    target = tmp_path / "新" / "file"
    atomic.write(target, b"old")
    with pytest.raises(KeyboardInterrupt), atomic.replacing(target) as draft:
        draft.write_bytes(b"ne")
        raise KeyboardInterrupt
    assert [(path.name, path.read_bytes()) for path in target.parent.iterdir()] == [("file", b"old")]


def test_links_and_permissions_are_kept(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.touch(0o600)
    link.symlink_to(real)
    atomic.write(link, b"new")
    assert link.is_symlink()
    assert (real.read_bytes(), real.stat().st_mode & 0o777) == (b"new", 0o600)
