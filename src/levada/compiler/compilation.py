"""The compiler's entry point, which turns a graph into an execution plan for a machine."""

from typing import NamedTuple

from levada.compiler import debugging
from levada.compiler.machine import Machine
from levada.compiler.passes.precomputing import precompute
from levada.compiler.pipeline import optimize
from levada.compiler.planning import Plan, make_plan
from levada.compiler.prepacking import split_preparation
from levada.core.graph import Graph
from levada.core.sizes import structurally
from levada.core.tensor import Tensor
from levada.core.variable import Lifted, Variable, lift_state


class Preparation(NamedTuple):
    """The call that prepacks weights. Its plan takes `variables` (the graph's inputs), and then its results."""

    graph: Graph
    variables: list[Variable]
    plan: Plan


class Compiled(NamedTuple):
    """A compiled graph: its plan, the variables that it uses, and any call that prepacks their values.

    The plan's arguments are the graph's inputs, the variables `lifted.used`, the results of any preparation, and
    then the graph's outputs. It updates the variables `lifted.assigned` in place.
    """

    lifted: Lifted
    plan: Plan
    preparation: Preparation | None


def compile_graph(graph: Graph, machine: Machine, *, is_frozen: bool = False) -> Compiled:
    """Compile a static graph of native nodes. Any symbolic sizes have been through `settle`, and may gain guards.

    Work that depends only on weights is taken out of the plan. If the graph `is_frozen`, its weights are constants,
    and that work is folded now. Otherwise they are its read-only variables, and that work becomes the preparation.
    """
    with debugging.compilation():
        debugging.write_graph("input", graph)
        pure, used, assigned = lifted = lift_state(graph)
        symbols, written = dict(zip(used, pure.inputs[len(graph.inputs) :], strict=True)), set(assigned)
        preparation = None
        if is_frozen:
            main = precompute(optimize(pure, machine, set(pure.free_tensors())))
        elif machine.is_gpu:  # cuBLAS and cuDNN need no prepacked weights.
            main = optimize(pure, machine)
        else:
            read_only = {x: variable for variable, x in symbols.items() if variable not in written}
            main = optimize(pure, machine, read_only)
            with structurally():
                parts = split_preparation(main, list(read_only))
            if parts:
                packing, main = parts
                sources = [read_only[x] for x in packing.inputs]
                preparation = Preparation(packing, sources, _plan_into_buffers(packing, machine))
        numbers = {variable: number for number, variable in enumerate(used, len(graph.inputs))}
        updates = {number: numbers[variable] for number, variable in enumerate(assigned, len(graph.outputs))}
        plan = make_plan(main, updates, machine)
        debugging.write_plan("plan", plan)
    return Compiled(lifted, plan, preparation)


def _plan_into_buffers(graph: Graph, machine: Machine) -> Plan:
    """Plan a graph so that it writes its results into buffers that the caller passes as extra inputs."""
    inputs = (*graph.inputs, *(Tensor(y.type) for y in graph.outputs))
    updates = dict(enumerate(range(len(graph.inputs), len(inputs))))
    plan = make_plan(Graph(inputs, graph.nodes, graph.outputs), updates, machine)
    debugging.write_plan("preparation", plan)
    return plan
