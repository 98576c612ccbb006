"""The element types in which a layer keeps its weights and computes."""

import warnings
from typing import Any

from levada.core.dtypes import as_dtype
from levada.keras.engine.serialization import Configurable
from levada.keras.engine.settings import settings

_MIXED = ("mixed_float16", "mixed_bfloat16")


class DTypePolicy(Configurable):
    """A mixed policy keeps its name, but computes in float32."""

    def __init__(self, name: str | None = None) -> None:
        name = name or settings.dtype_policy or settings.floatx
        if "_from_" in str(name):
            raise NotImplementedError(f"Levada lacks quantized policies, such as {name!r}.")
        if name in _MIXED:
            warnings.warn(f"Levada runs the policy '{name}' in float32.", stacklevel=1)
        self.compute_dtype = self.variable_dtype = "float32" if name in _MIXED else as_dtype(name).name
        self.name = name if name in _MIXED else self.compute_dtype

    def __repr__(self) -> str:
        return f'<DTypePolicy "{self.name}">'


def as_policy(value: Any) -> DTypePolicy:
    """The policy for a name, an element type or a config; for None, the global one."""
    if isinstance(value, dict):
        value = value["config"]["name"]
    return value if isinstance(value, DTypePolicy) else DTypePolicy(value)


def global_policy() -> DTypePolicy:
    return DTypePolicy()


def set_global_policy(policy: Any) -> None:
    settings.dtype_policy = None if policy is None else as_policy(policy).name
