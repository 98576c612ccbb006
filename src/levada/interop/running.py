"""Runs a script as `python script.py` would, with the frameworks that it imports resolving to Levada."""

import os
import signal
import sys
from collections.abc import Sequence
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType

from levada.interop.installing import install


def run_script(script: str, arguments: Sequence[str], version: int | None = None) -> None:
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
    install(Path(path).resolve(), version, "--tf ")
    main = sys.modules["__main__"] = ModuleType("__main__")
    vars(main).update(__file__=path, __loader__=loader, __builtins__=sys.modules["builtins"])
    try:
        exec(compile(source, path, "exec"), vars(main))
    except SystemExit:
        raise
    except BaseException as error:
        from_the_script = error.__traceback__ and error.__traceback__.tb_next
        sys.excepthook(type(error), error.with_traceback(from_the_script), from_the_script)
        raise SystemExit(128 + signal.SIGINT if isinstance(error, KeyboardInterrupt) else 1) from None
