"""What `importlib.metadata` is told of a framework that Levada stands in for."""

import os
from importlib.metadata import Distribution
from pathlib import Path


class StandIn(Distribution):
    def __init__(self, name: str, version: str, folder: str) -> None:
        self._metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\nSummary: Provided by Levada\n"
        self._folder = Path(folder)

    def read_text(self, filename: str) -> str | None:
        return self._metadata if filename == "METADATA" else None

    def locate_file(self, path: str | os.PathLike[str]) -> Path:
        return self._folder / path
