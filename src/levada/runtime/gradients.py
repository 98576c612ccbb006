"""The gradient rule of an eager op as one op, so that its Python runs once for each set of types."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

from levada.core.composite import Composite
from levada.core.dispatch import using
from levada.core.primitive import Primitive
from levada.core.shapes import TensorType
from levada.core.tensor import Tensor


class NotOneOpError(Exception):
    """The rule does not give a dense gradient of each wanted input's type."""


@dataclass(frozen=True)
class Gradient(Composite):
    """Gives the gradients of the wanted inputs of `op`.

    It takes the upstream gradients of the seeded results, then all results, and then the inputs. It is only ever
    computed at once, and so is never in a graph that is stored or differentiated.
    """

    op: Primitive
    wanted: tuple[bool, ...]
    seeded: tuple[bool, ...]
    integer_gradients: bool

    @property
    def name(self) -> str:
        return f"{self.op.name}_gradient"

    def infer(self, *operands: TensorType) -> list[TensorType]:
        return list(itertools.compress(operands[-len(self.wanted) :], self.wanted))

    def body(self, *operands: Tensor) -> Sequence[Tensor]:
        remaining = iter(operands)
        upstreams = [next(remaining) if is_seeded else None for is_seeded in self.seeded]
        results, inputs = [next(remaining) for _ in self.seeded], list(remaining)
        with using(integer_gradients=self.integer_gradients):
            found = self.op.gradients(self.wanted, upstreams, results, inputs)
        gradients = [x for x in itertools.compress(found, self.wanted) if isinstance(x, Tensor)]
        if [x.type for x in gradients] != self.infer(*[x.type for x in inputs]):
            raise NotOneOpError
        return gradients
