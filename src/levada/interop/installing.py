"""Makes this process one in which an old program finds what it imports."""

import sys
from pathlib import Path

from levada.interop import aliasing
from levada.interop.versions import Choice, choose_version


def install(program: Path | None, version: int | None, option: str) -> None:
    """Without a `version` of TensorFlow, `program` is read for it. `option` is how the user can choose another."""
    from levada.interop import old_arrays, old_numpy

    if version not in (None, 1, 2):
        raise ValueError(f"TensorFlow's version must be 1 or 2, not {version!r}.")
    if version is None:
        choice = Choice(2, "since there is no program to read") if program is None else choose_version(program)
        if choice is not None:
            print(
                f"levada: running as {choice}. To change that, pass {option}{3 - choice.version}.", file=sys.stderr
            )
        version = 2 if choice is None else choice.version
    loaded = sys.modules.get("tensorflow")
    if loaded is not None and loaded.__name__ != aliasing.FRONT_ENDS[version]["tensorflow"]:
        raise RuntimeError(f"`tensorflow` has been imported already, as {loaded.__name__}. Restart Python first.")
    others = [folder for folder in sys.path if folder not in aliasing.FOLDERS[1]]
    own = 0 if sys.flags.safe_path else 1  # A module beside the program comes first, as it would.
    sys.path[:] = [*others[:own], *aliasing.FOLDERS[version], *others[own:]]
    old_numpy.restore()
    if version == 1:
        old_arrays.restore()
