"""Runs a script as `python script.py` would, with the frameworks that it imports resolving to Levada."""

import os
import signal
import sys
from collections.abc import Sequence
from importlib.machinery import SourceFileLoader
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any

from levada.interop.installing import install


def _joined_job() -> Any:
    """Under `mpiexec`, MPI starts before the program does, so that any failure of one rank ends all."""
    if os.environ.keys().isdisjoint(["PMI_SIZE", "OMPI_COMM_WORLD_SIZE"]) or find_spec("mpi4py") is None:
        return None
    import json

    from levada.distribute.launching import cluster_description
    from levada.distribute.world import world

    if (job := world()).size == 1:
        return None
    os.environ.setdefault("TF_CONFIG", json.dumps(cluster_description(job.rank, job.size)))
    return job


def run_script(script: str, arguments: Sequence[str], version: int | None = None, keras: str | None = None) -> None:
    """Make `script` this process's main program. Unlike with runpy, it stays that for threads and exit handlers."""
    path = os.path.abspath(script)
    loader = SourceFileLoader("__main__", path)
    try:
        source = loader.get_data(path)
    except OSError as error:
        print(f"levada run: cannot open {script}: {error.strerror}.", file=sys.stderr)
        raise SystemExit(2) from None

    sys.argv = [script, *arguments]
    if not sys.flags.safe_path:
        sys.path[0] = os.path.dirname(os.path.realpath(path))
    install(Path(path).resolve(), version, keras, "--{} ")
    job = _joined_job()
    main = sys.modules["__main__"] = ModuleType("__main__")
    vars(main).update(__file__=path, __loader__=loader, __builtins__=sys.modules["builtins"])
    try:
        exec(compile(source, path, "exec"), vars(main))
    except SystemExit as ending:
        if job is not None and ending.code not in (None, 0):
            job.abort(f"Rank {job.rank} of {job.size} has exited with {ending.code!r}, which ends the job.\n")
        raise
    except BaseException as error:
        from_the_script = error.__traceback__ and error.__traceback__.tb_next
        sys.excepthook(type(error), error.with_traceback(from_the_script), from_the_script)
        raise SystemExit(128 + signal.SIGINT if isinstance(error, KeyboardInterrupt) else 1) from None
