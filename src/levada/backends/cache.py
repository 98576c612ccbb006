"""The persistent compilation cache: object code and plans on disk, so that a second process need not compile.

An entry is the SHA-256 of its name and its content, and then the content. It is written to a temporary file and
renamed atomically, so processes can share the folder. A truncated or damaged entry counts as a miss.
"""

import contextlib
import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

MOST_BYTES = 256 * 2**20
"""Past about this size, the entries that were written longest ago are evicted."""

_DIGEST_BYTES = hashlib.sha256().digest_size


def folder() -> Path:
    if setting := os.environ.get("LEVADA_CACHE_DIR"):
        return Path(setting)
    import platformdirs

    return platformdirs.user_cache_path("levada") / "kernels"


def source_digest(files: Iterable[Path]) -> str:
    """Hash source files for a cache key, so that a change to them invalidates the entries that they made."""
    return hashlib.sha256(b"\0".join(file.read_bytes() for file in files)).hexdigest()


def _digest(name: str, code: bytes) -> bytes:
    return hashlib.sha256(name.encode() + code).digest()


class Cache:
    """A folder of entries. If it cannot be read or written, look-ups miss and nothing is raised."""

    def __init__(self, root: Path) -> None:
        self.root = root

    def get(self, name: str) -> bytes | None:
        try:
            entry = (self.root / name).read_bytes()
        except OSError:
            return None
        code = entry[_DIGEST_BYTES:]
        return code if entry[:_DIGEST_BYTES] == _digest(name, code) else None

    def put(self, name: str, code: bytes) -> None:
        draft = self.root / f"{name}.{os.urandom(8).hex()}"
        with contextlib.suppress(OSError):
            self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
            try:
                draft.write_bytes(_digest(name, code) + code)
                draft.replace(self.root / name)
            finally:
                draft.unlink(missing_ok=True)
            if name.endswith("00"):  # Names are hashes, so this is one write in 256.
                self.trim()

    def trim(self, limit: int = MOST_BYTES) -> None:
        entries = [(path.stat(), path) for path in self.root.glob("levada_*")]
        for status, path in sorted(entries, key=lambda entry: -entry[0].st_mtime):
            if (limit := limit - status.st_size) < 0:
                path.unlink(missing_ok=True)
