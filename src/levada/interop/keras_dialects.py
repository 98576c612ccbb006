"""Tells which Keras a program was written for.

Each clue allows some of the candidates. Those that the fewest clues rule out remain. Habits then choose among them,
but rule nothing out, so the others stay as the choice's rivals.
"""

import functools
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from levada.interop.evidence import Evidence
from levada.interop.versions import EAGER

_KERAS_3, _TF_KERAS_2, _ALONE, _TF_KERAS_1 = ("3.16", "3.15"), ("tf2.15", "tf2.10"), ("2.3", "2.2"), ("tf1.14",)
_CANDIDATES = (*_KERAS_3, *_ALONE, *_TF_KERAS_2, *_TF_KERAS_1)
"""In order of preference. Each is the last release before a change that a program can feel."""
_BEFORE_3 = (*_ALONE, *_TF_KERAS_2, *_TF_KERAS_1)
_BEFORE_2_11 = (*_ALONE, "tf2.10", *_TF_KERAS_1)

_NAME = re.compile(
    r"(?P<root>keras|tf_keras|tensorflow(?:\.python|\.compat\.v1|\.contrib)?\.keras)(?:$|\.(?P<rest>.*))"
    r"|tensorflow\.(?P<shortcut>(?:initializers|losses|metrics|optimizers)\.[A-Z].*)"
)
_OWN_NAME = re.compile(r"levada\.keras\b")
_ROOTS = {
    "keras": (*_KERAS_3, *_ALONE, *_TF_KERAS_2),
    "tf_keras": _TF_KERAS_2[:1],
    "tensorflow.keras": (*_KERAS_3, *_TF_KERAS_2, *_TF_KERAS_1),
    "tensorflow.python.keras": (*_TF_KERAS_2, *_TF_KERAS_1),
    "tensorflow.compat.v1.keras": _TF_KERAS_1,
    "tensorflow.contrib.keras": _TF_KERAS_1,
}
_OPTIMIZER = r"(?i:SGD|RMSprop|Ada(?:m|max|grad|delta)|Nadam|Ftrl)"
_FIT = r"(?:fit|evaluate|predict)(?:_generator)?"
_SPELLINGS = {
    r"\w+\((nb_epoch|samples_per_epoch|border_mode|nb_filter|W_regularizer|subsample|dim_ordering)=\)": ("2.2",),
    r"\.(predict_classes)\(\)": _BEFORE_2_11,
    rf"{_OPTIMIZER}\(decay=\)": _BEFORE_2_11,
    rf"{_OPTIMIZER}\(lr=\)|ModelCheckpoint\(period=\)|\.(fit|evaluate|predict)_generator\(\)": _BEFORE_3,
    rf"{_FIT}\((workers|use_multiprocessing|max_queue_size)=\)|compile\(sample_weight_mode=\)": _BEFORE_3,
    r"(LSTM|GRU|SimpleRNN|Dense|Embedding|Conv\dD)\(batch_input_shape=\)|\.get_(un)?scaled_\w+\(\)": _BEFORE_3,
    r"LeakyReLU\(negative_slope=\)|\.stateless_(call|apply)\(\)": _KERAS_3,
    r"(environ\[)?'TF_USE_LEGACY_KERAS'\]?": _TF_KERAS_2[:1],
}
_SHORT_ACCURACY = re.compile(r"(\w*hist\w*|logs)\['(val_)?acc'\]|monitor='val_acc'")
_OLD_HABITS = re.compile(r"__future__\.(print_function|division|absolute_import)|\.compiled_loss\(\)")
_DECLARED_SHAPE = re.compile(
    r"(Dense|Flatten|Conv\w+|LSTM|GRU|SimpleRNN|Reshape|Lambda)\(input_(shape|dim)=\)|Embedding\(input_length=\)"
)
_NEW_HABITS = re.compile(r"'.*\.weights\.h5'|'jax'|'torch'")
_PIN = re.compile(
    r"^[^\w#\n]*(keras|tensorflow)(?:-gpu|-cpu)?\s*[=~]=\s*(\d\.\d+)", re.ASCII | re.IGNORECASE | re.MULTILINE
)


class Choice(NamedTuple):
    dialect: str
    """As `Dialect.parse` takes it."""
    reason: str
    rivals: tuple[str, ...] = ()


class _Clue(NamedTuple):
    allowed: tuple[str, ...]
    text: str


def choose_dialect(evidence: Evidence, folder: Path, version: int | None, is_version_told: bool) -> Choice | None:
    """None for a program that names no Keras. `version` is TensorFlow's, which the user may have told."""
    # Beside another library, `tf_keras` keeps a dialect of its own, and so does the `tf.keras` of TensorFlow 1.
    clues = list(_clues_in_names(evidence, "tensorflow" if version == 1 else "tf_keras"))
    if not (clues := clues or list(_clues_in_names(evidence))):
        return _own_keras(evidence)
    clues += _clues_in_spellings(evidence)
    if version == 1:
        possible: tuple[str, ...] = (*_ALONE, *_TF_KERAS_1)
    elif is_version_told or any(EAGER.match(name) and ".compat." not in name for name in evidence.names):
        possible = tuple(name for name in _CANDIDATES if name not in _ALONE)
    else:
        possible = _CANDIDATES
    if version == 2 and not any(clue.allowed == _TF_KERAS_1 for clue in clues):
        possible = tuple(name for name in possible if name not in _TF_KERAS_1)
    objections = {name: sum(name not in clue.allowed for clue in clues) for name in possible}
    remaining = [name for name in possible if objections[name] == min(objections.values())]

    if (pinned := _pinned(folder, remaining)) is not None:
        return pinned
    chosen, reason = remaining[0], "since nothing in it needs an older one"
    if (
        chosen in _KERAS_3
        and (habit := _old_habit(evidence))
        and (older := [x for x in remaining if x in _BEFORE_3])
    ):
        chosen, reason = older[0], f"because of {habit}"
    elif agreeing := [clue for clue in clues if chosen in clue.allowed]:
        telling = min(agreeing, key=lambda clue: [name in clue.allowed for name in possible])
        if chosen != _CANDIDATES[0] or telling.allowed == _KERAS_3:
            reason = f"because of {telling.text}"
    return Choice(chosen, reason, tuple(name for name in remaining if name != chosen))


def _own_keras(evidence: Evidence) -> Choice | None:
    """`from levada import keras` keeps its dialect, which importing TensorFlow would otherwise replace."""
    own = [name for name in evidence.names if _OWN_NAME.match(name)]
    if not own or not any(name.partition(".")[0] == "tensorflow" for name in evidence.names):
        return None
    return Choice("levada", f"because of `{own[0]}` at {evidence.names[own[0]]}")


def _clues_in_names(evidence: Evidence, left_out: str = "") -> Iterator[_Clue]:
    for name, place in evidence.names.items():
        if name.partition(".")[0] != left_out and (found := _NAME.fullmatch(name)):
            root, rest = found["root"] or "tensorflow.keras", found["rest"] or found["shortcut"] or ""
            having = _having(rest, root == "keras")
            allowed = tuple(dialect for dialect in _ROOTS[root] if dialect in having)
            yield _Clue(allowed or _ROOTS[root], f"`{name}` at {place}")


def _having(name: str, stands_alone: bool) -> tuple[str, ...]:
    """The candidates that have a name, which follows `keras.` or else `tf.keras.`."""
    while name and name not in _columns():
        name = name.rpartition(".")[0]
    if not name:
        return _CANDIDATES
    columns = _columns()[name]
    return (
        *_KERAS_3 * (("3" if stands_alone else "tf3") in columns),
        *_ALONE * ("2" in columns),
        *_TF_KERAS_1 * ("tf1" in columns),
        *_TF_KERAS_2[:1] * ("tf2" in columns),
        *_TF_KERAS_2[1:] * bool(columns & {"2", "tf1", "tf2"}),  # It still had most of what came before.
    )


@functools.cache
def _columns() -> dict[str, set[str]]:
    """The originals that have each name, as `scripts/record_keras_names.py` found them."""
    table = json.loads(Path(__file__).with_name("keras_names.json").read_bytes())
    return {name: set(columns.split()) for columns, names in table.items() for name in names.split()}


def _clues_in_spellings(evidence: Evidence) -> Iterator[_Clue]:
    spellings = evidence.spellings
    for pattern, allowed in _SPELLINGS.items():
        for spelling in filter(re.compile(pattern).fullmatch, spellings):
            yield _Clue(allowed, f"`{spelling}` at {spellings[spelling]}")
    # Until Keras 2.3, the metric "accuracy" was reported as `acc`.
    if "'accuracy'" in spellings and not any(re.fullmatch(r"'acc'|.*\['(val_)?accuracy'\]", x) for x in spellings):
        for spelling in filter(_SHORT_ACCURACY.fullmatch, spellings):
            yield _Clue(("2.2", *_TF_KERAS_1), f"`{spelling}` at {spellings[spelling]}")


def _old_habit(evidence: Evidence) -> str | None:
    """What Keras 3 still runs, but its programs seldom have."""
    findings = evidence.names | evidence.spellings
    if any(map(_NEW_HABITS.fullmatch, findings)):
        return None
    habits = list(filter(_OLD_HABITS.fullmatch, findings))
    if not any(name.endswith(".Input") for name in evidence.names):
        habits += filter(_DECLARED_SHAPE.fullmatch, findings)
    return f"`{habits[0]}` at {findings[habits[0]]}" if habits else None


def _pinned(folder: Path, remaining: list[str]) -> Choice | None:
    """The release that requirements.txt asks for, if it is of a library that the program allows."""
    path = folder / "requirements.txt"
    text = path.read_text(encoding="latin-1") if path.is_file() else ""
    for pin in sorted(_PIN.finditer(text), key=lambda pin: pin[1].lower()):
        release = tuple(map(int, pin[2].split(".")))
        if pin[1].lower() == "keras":
            name = f"tf{pin[2]}" if (2, 4) <= release < (3, 0) else pin[2]
        else:
            name = f"tf{pin[2]}" if release < (2, 16) else _KERAS_3[0]
        if any(candidate.partition(".")[0] == name.partition(".")[0] for candidate in remaining):
            return Choice(name, f"because of `{pin[1]}=={pin[2]}` in {path.name}")
    return None
