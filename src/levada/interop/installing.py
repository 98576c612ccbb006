"""Makes this process one in which an old program finds what it imports."""

import sys
from pathlib import Path

from levada.interop import aliasing
from levada.interop.evidence import Evidence
from levada.interop.keras_dialects import choose_dialect
from levada.interop.versions import Choice, choose_version


def install(program: Path | None, version: int | None, keras: str | None = None, option: str = "{}=") -> None:
    """`program` is read for the `version` of TensorFlow and the dialect of `keras`, where they are not given.

    `option` is how the user spells an argument that chooses otherwise.
    """
    from levada.interop import old_arrays, old_libraries, old_numpy

    if version not in (None, 1, 2):
        raise ValueError(f"TensorFlow's version must be 1 or 2, not {version!r}.")
    version, dialects = _choose(program, version, keras, option)
    loaded = sys.modules.get("tensorflow")
    if loaded is not None and loaded.__name__ != aliasing.FRONT_ENDS[version]["tensorflow"]:
        raise RuntimeError(f"`tensorflow` has been imported already, as {loaded.__name__}. Restart Python first.")
    others = [folder for folder in sys.path if folder not in aliasing.FOLDERS[1]]
    own = 0 if sys.flags.safe_path else 1  # A module beside the program comes first, as it would.
    sys.path[:] = [*others[:own], *aliasing.FOLDERS[version], *others[own:]]
    aliasing.add_finder()
    aliasing.hand_on_dialects(keras, dialects)
    if keras is not None:
        aliasing.choose_keras()
    old_numpy.restore()
    old_libraries.restore()
    old_arrays.restore_scalars()
    if version == 1:
        old_arrays.restore()


def _choose(program: Path | None, version: int | None, keras: str | None, option: str) -> tuple[int, list[str]]:
    """TensorFlow's version, and the dialect that was found, with its rivals. What was not given is announced."""
    evidence = Evidence() if program is None else Evidence.of(program)
    is_version_told, choices, options = version is not None, [], []
    if keras is not None:
        from levada.keras.dialects import Dialect, Library

        if Dialect.parse(keras).library is Library.TF_KERAS_1:
            version = version or 1
    if version is None:
        choice = Choice(2, "since there is no program to read") if program is None else choose_version(evidence)
        if choice is not None:
            version = choice.version
            choices.append(str(choice))
            options.append(f"{option.format('tf')}{3 - version}")
    if program is not None and not any(name.partition(".")[0] in aliasing.FRONT_ENDS[2] for name in evidence.names):
        evidence = Evidence.of_libraries(program)
    dialects = []
    if keras is None and program and (found := choose_dialect(evidence, program.parent, version, is_version_told)):
        from levada.keras.dialects import Dialect

        dialects = [found.dialect, *found.rivals]
        choices.append(f"{Dialect.parse(found.dialect)}, {found.reason}")
        options.append(option.format("keras").rstrip())
    if choices:
        print(
            f"levada: running as {'; and '.join(choices)}. To change that, pass {' or '.join(options)}.",
            file=sys.stderr,
        )
    return version or 2, dialects
