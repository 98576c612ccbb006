"""An optimizer's limits on its gradients: `clipnorm`, `global_clipnorm` and `clipvalue`."""

from collections.abc import Sequence
from typing import Any

from levada import ops
from levada.keras.dialects import differences
from levada.nn import updates


def check_limits(optimizer: Any) -> None:
    norms = sum(limit is not None for limit in (optimizer.clipnorm, optimizer.global_clipnorm))
    is_mixed = norms and optimizer.clipvalue is not None
    if norms > 1 or (is_mixed and not differences.CLIPPING_ORDER(optimizer._dialect)):
        raise ValueError("Only one of `clipnorm`, `clipvalue` and `global_clipnorm` can be set.")


def clipped(optimizer: Any, gradients: Sequence[Any]) -> Sequence[Any]:
    """Rows stay rows, and those of one index are clipped apart."""
    limits = {"norm": optimizer.clipnorm or optimizer.global_clipnorm, "value": optimizer.clipvalue}
    if not (kinds := tuple(kind for kind, limit in limits.items() if limit and limit > 0)):
        return gradients
    has_rows = any(isinstance(x, ops.Rows) for x in gradients)
    measured = gradients if has_rows and not differences.NORM_COUNTS_REPEATED_ROWS_APART() else ()
    parts = [x.values if isinstance(x, ops.Rows) else x for x in gradients]
    for kind in kinds if len(kinds) == 1 else differences.CLIPPING_ORDER() or kinds[:1]:
        if kind == "value":
            parts = [ops.clip(x, -limits[kind], limits[kind]) for x in parts]
        elif optimizer.global_clipnorm or differences.CLIPNORM_IS_GLOBAL():
            parts = updates.clip_by_global_norm(parts, limits[kind], measured)
        else:
            parts = [updates.clip_by_global_norm([x], limits[kind])[0] for x in parts]
    pairs = zip(parts, gradients, strict=True)
    return [ops.Rows(part, x.indices, x.length) if isinstance(x, ops.Rows) else part for part, x in pairs]
