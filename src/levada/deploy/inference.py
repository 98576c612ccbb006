"""The passes that suit a graph that will never be differentiated."""

import functools
from collections.abc import Callable, Iterable, Sequence

from levada.compiler.passes.affine import fold_into_weights
from levada.compiler.passes.precomputing import precompute
from levada.core.composite import inline_blocks
from levada.core.dispatch import context, eagerly
from levada.core.graph import Graph, Node
from levada.core.primitive import Alias
from levada.core.rewriting import replay, rewrite, trace
from levada.core.sizes import same
from levada.core.tensor import Tensor
from levada.core.variable import Read, Variable, assigned_variables
from levada.nn.normalization import Standardize
from levada.ops.differentiation import WithGradient
from levada.ops.shaping import Reshape


def for_inference(function: Callable[..., Sequence[Tensor]]) -> Callable[..., Sequence[Tensor]]:
    """The function with its graph simplified. It still reads its variables, and so follows any change to them."""

    @functools.wraps(function)
    def simplified(*inputs: Tensor) -> Sequence[Tensor]:
        if context.trace is None:
            return function(*inputs)
        return replay(simplify(trace(function, [x.type for x in inputs])), inputs)

    return simplified


def simplify(graph: Graph) -> Graph:
    """Drop what only steers gradients, and fold batch normalization into the product before it."""

    def plain(node: Node) -> Sequence[Tensor] | None:
        match node:
            case Node(Alias() | WithGradient()):
                return node.inputs[: len(node.outputs)]
            case Node(Reshape(), [x]) if x.type.is_static and same(x.dims, node.outputs[0].dims):
                return [x]
        return None

    return fold_into_weights(rewrite(inline_blocks(graph.pruned(), Standardize), plain))


def freeze(graph: Graph, changing: Iterable[Variable] = ()) -> Graph:
    """A simplified graph in which variables, and all that follows from them alone, are constants.

    Those that it assigns stay variables, and so do those that are `changing` in some other way.
    """
    assigned = assigned_variables(graph).union(changing)
    with eagerly():
        reads = (node.primitive for node in graph.nodes if isinstance(node.primitive, Read))
        values = {read.variable: read.variable.as_tensor() for read in reads}

    def constant(node: Node) -> Tensor | None:
        op = node.primitive
        return values[op.variable] if isinstance(op, Read) and op.variable not in assigned else None

    return precompute(simplify(rewrite(graph, constant)))
