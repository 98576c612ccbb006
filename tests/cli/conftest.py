import subprocess
import sys

import pytest


@pytest.fixture
def levada(tmp_path):
    """Runs the command in an empty folder."""

    def run(*arguments):
        command = [sys.executable, "-m", "levada", *map(str, arguments)]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")

    return run
