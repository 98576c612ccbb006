"""Tasks: the units of work that fusion makes and scheduling orders."""

from __future__ import annotations

import functools
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from levada.compiler.machine import bytes_of, elements_of
from levada.core.formulas import Parameter
from levada.core.graph import Node
from levada.core.sizes import Extent
from levada.core.substitution import SizeMap
from levada.core.tensor import Tensor

if TYPE_CHECKING:
    from levada.compiler.contractions import Contraction
    from levada.compiler.externals import External
    from levada.compiler.nests import Nest
    from levada.compiler.rows import Accumulation, Sort


@dataclass(eq=False)
class Task:
    """A kernel with the buffers that it is called on; or else a guard, a control-flow op or a foreign op."""

    nodes: list[Node]
    """The nodes that the task computes, the most representative first."""
    buffers: list[Tensor]
    reads: set[Tensor]
    writes: set[Tensor]
    kernel: Nest | Contraction | Sort | Accumulation | External | None = None
    rows: Extent = 1
    """The length of the parallel axis."""
    grain: int = 1
    """How many rows the kernel takes at a time."""
    local: set[Tensor] = field(default_factory=set)
    """The buffers in which each row accesses only its own slice."""
    overwritable: set[Tensor] = field(default_factory=set)
    """The inputs that a result may alias: each element is read only just before the same element is written."""
    cycles: float = 0
    flops: int = 0
    volume: Extent = 1
    """The size that the task's time is proportional to. `cycles` and `flops` are for its estimated value."""
    sizes: list[Extent] = field(init=False, default_factory=list)
    """The symbolic sizes that the kernel takes as run-time parameters, after its buffers."""

    def __post_init__(self) -> None:
        def parameter(size: Extent) -> Parameter:
            self.sizes.append(size)
            return Parameter(len(self.buffers) + len(self.sizes) - 1)

        self.kernel = SizeMap(parameter)(self.kernel)

    @property
    def bytes(self) -> int:
        return bytes_of(self.buffers)

    @functools.cached_property
    def name(self) -> str:
        """A label for profiles: the task's first few ops, and the shapes that say most about its size."""
        names = list(dict.fromkeys(node.primitive.name for node in self.nodes))
        largest = max(self.buffers, key=elements_of)
        shown = self.nodes[0].inputs[:1] + self.nodes[0].outputs if len(names) == 1 else [largest]
        shapes = " to ".join(dict.fromkeys("x".join(map(str, x.dims)) for x in shown))
        return f"{', '.join(names[:3] + ['...'] * (len(names) > 3))} {shapes}".strip()
