"""Tells a TensorFlow 1 program from a TensorFlow 2 one."""

import re
from typing import NamedTuple

from levada.interop.aliasing import exists
from levada.interop.evidence import Evidence

# A program with one of the first names needs version 1, whatever else it has. The second speak for version 2.
_GRAPHS = re.compile(
    r"tensorflow\.(\w*Session|placeholder|enable_eager_execution|contrib|examples|estimator)\b"
    r"|.*\.backend\.(get_session|set_session|tensorflow_backend)\b"
)
EAGER = re.compile(r"tensorflow\.(function|GradientTape|Module|optimizers|compat\.v1|random\.set_seed)\b")


class Choice(NamedTuple):
    version: int
    reason: str

    def __str__(self) -> str:
        return f"TensorFlow {self.version}, {self.reason}"


def choose_version(evidence: Evidence) -> Choice | None:
    """None for a program to which the version makes no difference."""
    uses = evidence.names
    names = [name for name in uses if ".compat.v1" not in name]
    old = next(filter(_GRAPHS.match, names), None)
    if old is None and not any(map(EAGER.match, uses)):
        own = (name for name in names if name.startswith("tensorflow.") and not name.startswith("tensorflow.keras"))
        old = next((name for name in own if not exists(name, 2) and exists(name, 1)), None)
    if old is not None:
        return Choice(1, f"because of `{old}` at {uses[old]}")
    is_used = any(name.partition(".")[0] == "tensorflow" for name in uses)
    return Choice(2, "since nothing in it needs version 1") if is_used else None
