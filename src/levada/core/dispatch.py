"""The dispatcher, which computes a primitive eagerly or adds it to a graph. Tapes record it either way."""

from __future__ import annotations

import threading
from collections.abc import Hashable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np

from levada.core.device import Device, Kernel, T
from levada.core.errors import LayerName, LevadaError, Location, ResourceExhaustedError, user_location
from levada.core.graph import DefaultGraph, Node, Trace
from levada.core.places import Place
from levada.core.shapes import TensorType
from levada.core.substitution import sizes_in
from levada.core.tensor import Operand, Tensor

if TYPE_CHECKING:
    from levada.core.primitive import Primitive
    from levada.core.reverse import Recorder

CACHE_ENTRIES = 8192
"""The size of a device's dispatch cache, in combinations of a primitive and input types."""

FOLDED_ELEMENTS = 256
"""The most elements of a result that is constant-folded while tracing, rather than added to the graph."""


class Context(threading.local):
    """This thread's dispatch state: its device, and the trace and tapes that are active."""

    device = Device()  # levada.runtime sets a faster default.
    trace: Trace | None = None
    graph: DefaultGraph | None = None
    tapes: tuple[Recorder, ...] = ()
    location: Location | None = None
    """The source line for new nodes, if it is not to be taken from the stack."""
    layer: LayerName | None = None
    """The layer that new nodes belong to, unless their location names one."""
    place: Place | None = None
    """The device that new nodes ask for. Those without a place run on the device that runs their graph."""
    integer_gradients = False
    """Whether integers carry gradients too, as they do in MXNet."""

    @property
    def is_eager(self) -> bool:
        """Whether no graph of either kind is being built."""
        return self.trace is None and self.graph is None


context = Context()


class using:
    """Change fields of the context for a block. As a generator, this would be a good part of a small step."""

    __slots__ = ("_before", "_settings")

    def __init__(self, **settings: Any) -> None:
        self._settings = settings

    def __enter__(self) -> None:
        self._before = (own := vars(context)).copy()
        own.update(self._settings)

    def __exit__(self, *exception: object) -> None:
        own = vars(context)
        for name in self._settings:
            if name in self._before:
                own[name] = self._before[name]
            else:
                own.pop(name, None)  # So that this thread follows the class's default again.


def eagerly() -> AbstractContextManager[None]:
    """Run ops eagerly and unrecorded by any tape, even in the middle of building a graph."""
    return using(trace=None, graph=None, tapes=())


@contextmanager
def outside_graphs() -> Iterator[None]:
    """`eagerly`, as a decorator."""
    with eagerly():
        yield


@contextmanager
def tracing(fold_floats: bool = False) -> Iterator[Trace]:
    """Add ops to a new graph rather than computing them. Tapes and places from outside do not apply."""
    trace = Trace(fold_floats)
    try:
        with using(trace=trace, tapes=(), place=None):
            yield trace
    finally:
        trace.is_open = False


def apply_all(primitive: Primitive, inputs: Sequence[Tensor]) -> tuple[Tensor, ...]:
    """Apply a primitive, and return all of its results."""
    key: list[Any] = [primitive]
    arrays, constant = [], True
    for x in inputs:
        key.append(x.type)
        arrays.append(array := x.array)
        if array is None:
            constant = False
    rule = (primitive.cacheable and context.device.dispatch_cache.get(tuple(key))) or _rule(primitive, inputs)
    trace = context.trace
    if constant and (trace is None or _folds(primitive, inputs, rule, trace)):
        outputs = _compute(rule, arrays)
        node = None
        if trace is not None:
            trace.add_folded(primitive, inputs, outputs)
        elif context.place is not None:
            for y in outputs:
                y.place = context.device.place
    elif not constant and (folded := _folded_sizes(primitive, inputs, rule.results)) is not None:
        return (folded,)
    else:
        node = add_node(primitive, inputs, rule.results)
        outputs = node.outputs
    for tape in context.tapes:
        if node is None:
            location = context.location or (user_location() if context.device.remembers_lines else None)
            node = Node(primitive, tuple(inputs), outputs, location)
        tape.record(node)
    return outputs


def compute_gradients(
    node: Node, wanted: tuple[bool, ...], upstreams: Sequence[Operand | None]
) -> Sequence[Operand | None] | None:
    """The gradients of an eager node's wanted inputs, off every tape, if the device has them as one op."""
    if not node.primitive.cacheable:
        return None
    types: list[TensorType | None] = []
    arrays = []
    for x in (*upstreams, *node.outputs, *node.inputs):
        if x is None:
            types.append(None)
        elif isinstance(x, Tensor) and x.array is not None:
            types.append(x.type)
            arrays.append(x.array)
        else:
            return None
    device, key = context.device, (node.primitive, wanted, context.integer_gradients, *types)
    if (rule := device.dispatch_cache.get(key)) is None:
        seeded, given = tuple(x is not None for x in upstreams), [x for x in types if x is not None]
        op = device.gradient_op(node.primitive, wanted, seeded, given)
        rule = _remember(key, op is not None and _Rule(op, given))
    return _compute(rule, arrays) if rule else None


def add_node(primitive: Primitive, inputs: Sequence[Tensor], types: Sequence[TensorType]) -> Node:
    """Add a node, with results of these types, to the graph being built.

    With no such graph the node floats free, reachable only from its results; that is how symbolic inputs
    describe a model.
    """
    trace = context.trace
    if trace is None and any(x.trace is not None and not x.trace.is_open for x in inputs):
        raise out_of_scope()
    location = context.location or user_location()
    if context.layer is not None and not (location and location.layer):
        location = (location or Location("", 0))._replace(layer=context.layer)
    node = Node(primitive, tuple(inputs), (), location, context.place)
    node.outputs = tuple([Tensor(type, None, node, trace) for type in types])
    if trace is not None:
        trace.add(node)
    return node


class ScopeError(LevadaError, TypeError, ValueError):
    """A symbolic tensor was used after its graph was finished."""


def out_of_scope(tensor: Tensor | None = None) -> ScopeError:
    made = None if tensor is None or tensor.node is None else tensor.node.location
    return ScopeError(
        "A symbolic tensor is used outside the function, branch or loop body that made it."
        + (f"\n  It was made at {made}" if made else ""),
        remedy="Return it from there, or keep it in a variable. In a loop, fill a TensorArray and not a list.",
    )


class _Rule:
    """An entry of the dispatch cache: the result types and the kernel, for a primitive and its input types."""

    __slots__ = ("dtypes", "inputs", "kernel", "primitive", "results", "static")

    def __init__(self, primitive: Primitive, inputs: Sequence[TensorType]) -> None:
        results = primitive.infer(*inputs)
        self.primitive, self.inputs = primitive, inputs
        self.results: tuple[TensorType, ...] = (results,) if isinstance(results, TensorType) else tuple(results)
        self.static = all(result.is_fixed for result in self.results)
        self.kernel: Kernel | None = None
        self.dtypes: list[np.dtype] = []
        """Those of the results, once there is a kernel."""


def _rule(primitive: Primitive, inputs: Sequence[Tensor]) -> _Rule:
    types = [x.type for x in inputs]
    if not primitive.cacheable:
        return _Rule(primitive, types)
    key = (primitive, *types)
    rule: _Rule = context.device.dispatch_cache.get(key) or _remember(key, _Rule(primitive, types))
    return rule


def _remember(key: Hashable, value: T) -> T:
    if len(cache := context.device.dispatch_cache) >= CACHE_ENTRIES:
        cache.clear()
    cache[key] = value
    return value


def result_types(primitive: Primitive, inputs: Sequence[Tensor]) -> tuple[TensorType, ...]:
    return _rule(primitive, inputs).results


def _folds(primitive: Primitive, inputs: Sequence[Tensor], rule: _Rule, trace: Trace) -> bool:
    if primitive.effectful or not primitive.cacheable:
        return False
    if not trace.fold_floats and any(x.dtype.is_inexact for x in inputs):
        return False
    return rule.static and all(y.size <= FOLDED_ELEMENTS for y in rule.results) and not sizes_in(primitive)


def _folded_sizes(primitive: Primitive, inputs: Sequence[Tensor], results: Sequence[TensorType]) -> Tensor | None:
    """Fold integer arithmetic on a symbolic shape to sizes, as that on a fixed shape folds to constants."""
    if len(results) != 1 or not all(x.is_known and x.type.size <= FOLDED_ELEMENTS for x in inputs):
        return None
    is_small = results[0].is_fixed and results[0].size <= FOLDED_ELEMENTS and not sizes_in(primitive)
    return primitive.fold_sizes(inputs, results[0]) if is_small else None


def kernel_for(primitive: Primitive, inputs: Sequence[Tensor]) -> Kernel:
    """How the current device computes the primitive for inputs of these types."""
    return _kernel(_rule(primitive, inputs))


def _kernel(rule: _Rule) -> Kernel:
    if rule.kernel is None:
        rule.dtypes = [y.dtype.numpy for y in rule.results]
        rule.kernel = context.device.kernel(rule.primitive, rule.inputs)
    return rule.kernel


def _compute(rule: _Rule, arrays: Sequence[Any]) -> tuple[Tensor, ...]:
    try:
        values = (rule.kernel or _kernel(rule))(*arrays)
    except LevadaError:
        raise
    except MemoryError as error:
        types = ", ".join(map(str, rule.results))
        raise ResourceExhaustedError(f"{rule.primitive.name}: out of memory for {types}.") from error
    if not isinstance(values, tuple):
        if rule.static:
            return (Tensor(rule.results[0], np.asarray(values, rule.dtypes[0])),)
        values = (values,)
    assert len(values) == len(rule.results)
    results = map(np.asarray, values, rule.dtypes)
    return tuple(map(Tensor, rule.results, results) if rule.static else map(_with_own_shape, rule.results, results))


def _with_own_shape(type: TensorType, array: np.ndarray) -> Tensor:
    return Tensor(type.with_shape(array.shape), array)
