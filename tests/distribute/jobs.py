"""Starting the programs beside this file as real MPI jobs."""

import os
import subprocess
import sys
from pathlib import Path

PROGRAMS = Path(__file__).with_name("programs")


def levada(*arguments, folder, seconds=300, **environment):
    command = [sys.executable, "-m", "levada", *map(str, arguments)]
    settings = os.environ | {"LEVADA_NUM_THREADS": "1", "KERAS_HOME": str(folder)} | environment
    with subprocess.Popen(
        command, cwd=folder, env=settings, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as job:
        try:
            return subprocess.CompletedProcess(command, None, *job.communicate(timeout=seconds)), job.returncode
        except subprocess.TimeoutExpired:
            job.terminate()  # Unlike a kill, this lets mpiexec end its ranks.
            raise


def succeeds(*arguments, folder, **environment):
    done, code = levada(*arguments, folder=folder, **environment)
    assert code == 0, done.stderr
    return done


def fails(*arguments, folder, **environment):
    """What the job says as it fails."""
    done, code = levada(*arguments, folder=folder, **environment)
    assert code != 0
    return done.stderr
