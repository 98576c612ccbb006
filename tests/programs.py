import os
import subprocess
import sys


def levada_run(script, *arguments, folder):
    """What a program prints. It must succeed, with `folder` as its working folder and Keras's home."""
    command = [sys.executable, "-m", "levada", "run", script, *map(str, arguments)]
    environment = os.environ | {"KERAS_HOME": str(folder)}
    result = subprocess.run(command, cwd=folder, env=environment, capture_output=True, encoding="utf-8")
    assert result.returncode == 0, result.stderr
    return result.stdout
