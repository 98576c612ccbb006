"""Blocks that are written in ops alone, and so can be compiled and exported."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any

from levada.autograph import ControlFlowError, converted
from levada.core import nest
from levada.core.dispatch import ScopeError, context, using
from levada.core.errors import SymbolicValueError
from levada.core.shapes import TensorType
from levada.core.tensor import Tensor
from levada.mx import model, nd, sym
from levada.mx._arrays import Array, invoke, is_nested
from levada.mx.base import ArgumentError, StateError, as_list, modes, refuse
from levada.mx.context import Context
from levada.mx.gluon.block import Block
from levada.mx.gluon.parameter import Parameter
from levada.mx.gluon.parameter_dict import ParameterDict, Path
from levada.mx.sym._nodes import evaluate
from levada.ops.branches import Cond
from levada.ops.repetition import While
from levada.runtime import Function


def _first_array(args: Any) -> Any:
    if args and isinstance(args[0], Array):
        return args[0]
    return next((x for x in nest.flatten(args) if isinstance(x, Array | sym.Symbol)), None)


class _Hybridized(Function):
    """MXNet cannot branch on a symbol at all, so what a graph cannot hold runs as if it were not hybridized."""

    falls_back_on = (SymbolicValueError, ControlFlowError, ScopeError)


def _has_branched() -> bool:
    nodes = () if context.trace is None else context.trace.nodes
    return any(isinstance(node.primitive, Cond | While) for node in nodes)


class HybridBlock(Block):
    """A subclass writes `hybrid_forward(F, *inputs, **parameters)`. F is `nd`, or `sym` for symbols."""

    _is_active = False
    _traced_at = 0
    _compiled: dict[tuple[Any, ...], Function] | None = None
    """For each kind of array, context and pair of modes."""
    _last_call: Any = None
    """The arguments of the last compiled call, with its type in place of each array."""

    def hybridize(  # type: ignore[override]
        self,
        active: bool = True,
        backend: str | None = None,
        backend_opts: Any = None,
        clear: bool = True,
        static_alloc: bool = False,
        static_shape: bool = False,
        inline_limit: int = 2,
        forward_bulk_size: int | None = None,
        backward_bulk_size: int | None = None,
        dedup_subgraph: bool = True,
    ) -> None:
        """A call becomes one compiled graph, and its gradient another. MXNet's tuning flags change no result."""
        refuse("hybridize", backend=backend not in (None, "MKLDNN", "default"), backend_opts=backend_opts)
        self._is_active, self._compiled = active, None
        super().hybridize(active)

    def register_child(self, block: Block, name: str | None = None) -> None:
        if not isinstance(block, HybridBlock):
            raise ArgumentError(
                f"The children of a HybridBlock must be hybrid too, but {type(block).__name__} is not.",
                remedy="Use HybridSequential for Sequential, or make the parent a Block.",
            )
        super().register_child(block, name)
        self._compiled = None

    def hybrid_forward(self, *args: Any, **kwargs: Any) -> Any:
        raise NotImplementedError(f"{type(self).__name__} must define hybrid_forward.")

    def forward(self, *args: Any) -> Any:
        if (first := _first_array(args)) is None:
            given = ", ".join(type(x).__name__ for x in args)
            raise ArgumentError(f"{type(self).__name__} takes arrays, but got {given}.", remedy="Use nd.array.")
        if isinstance(first, sym.Symbol):
            with self.name_scope():
                return self.hybrid_forward(sym, *args, **{k: one.var() for k, one in self._reg_params.items()})
        if not self._is_active or is_nested():
            return self._op_by_op(first.context, args)
        if self._compiled is None or self._traced_at != Parameter.replacements:
            self._compiled, self._traced_at = {}, Parameter.replacements
        vars(self)["_last_call"] = nest.map_structure(lambda x: x._store.type if isinstance(x, Array) else x, args)
        key = type(first), first._ctx, modes.training, modes.recording
        if (compiled := self._compiled.get(key)) is None:
            compiled = self._compiled[key] = _Hybridized(self._of_tensors(type(first), first._ctx))
        with using(integer_gradients=True):
            return invoke(compiled, args)

    def _op_by_op(self, ctx: Context, args: Any) -> Any:
        forward = converted(self.hybrid_forward, as_python=True)
        return forward(nd, *args, **{k: one._argument(ctx) for k, one in self._reg_params.items()})

    def _of_tensors(self, kind: type[Array], ctx: Context) -> Callable[..., Any]:
        def traced(*args: Any) -> Any:
            arrays = nest.map_structure(lambda x: kind._of(x, ctx) if isinstance(x, Tensor) else x, args)
            try:
                results = self._op_by_op(ctx, arrays)
            except (TypeError, AttributeError) as error:
                if isinstance(error, SymbolicValueError) or not _has_branched():
                    raise
                raise ControlFlowError(
                    f"A number that a branch or a loop chose is no longer one. {error}"
                ) from error
            return nest.map_structure(lambda y: y._store.read() if isinstance(y, Array) else y, results)

        traced.__name__ = self.name
        return traced

    def infer_shape(self, *args: Any) -> None:
        self._op_by_op(_first_array(args).context, args)

    def export(self, path: Path, epoch: int = 0, remove_amp_cast: bool = True) -> None:
        """Write `path-symbol.json` and `path-0000.params`. The inputs are named data, or data0, data1 and so on."""
        if self._last_call is None:
            raise StateError(
                "export needs to know the inputs.", remedy="Call hybridize(), and then the block once."
            )
        types = [x for x in nest.flatten(self._last_call) if isinstance(x, TensorType)]
        # MXNet ignores this note. With it, `levada.load` knows the shapes, which the format otherwise leaves out.
        inputs = (
            sym.var(f"data{number if len(types) > 1 else ''}", {"example_shape": str(type.dims)})
            for number, type in enumerate(types)
        )
        symbols = nest.map_structure(lambda x: next(inputs) if isinstance(x, TensorType) else x, self._last_call)
        outputs = self(*symbols)
        symbol, parameters = sym.Group(nest.flatten(outputs)), self.collect_params()._params
        arguments, states = (
            {name: parameters[name]._reduce() for name in names if name in parameters}
            for names in (symbol.list_arguments(), symbol.list_auxiliary_states())
        )
        model.save_checkpoint(path, epoch, symbol, arguments, states)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_compiled": None}


class SymbolBlock(HybridBlock):
    """A symbol as a block. All its variables but `inputs` are parameters."""

    def __init__(self, outputs: Any, inputs: Any, params: ParameterDict | None = None) -> None:
        super().__init__(prefix="")
        self._prefix, self._params = "", ParameterDict("", params)
        self._symbol, self._inputs = sym.Group(as_list(outputs)), [str(x.name) for x in sym.Group(as_list(inputs))]
        variables, states = self._symbol._variables(), set(self._symbol.list_auxiliary_states())
        if unknown := [name for name in self._inputs if name not in variables]:
            raise ArgumentError(f"The symbol has no input named {unknown}. Its first is '{next(iter(variables))}'.")
        for name, node in variables.items():
            if name not in self._inputs:
                shape, dtype = node.declared()
                request = "null" if name in states else "write"
                settings = {"shape": shape, "dtype": dtype, "grad_req": request}
                self._reg_params[name] = self._params.get(name, allow_deferred_init=True, **settings)
        self.hybridize()

    def _collect_params_with_prefix(self, prefix: str = "") -> dict[str, Parameter]:
        """Less the start that all their names share, which differs from one copy of a network to the next."""
        shared = len(os.path.commonprefix(list(self._reg_params)))  # noqa: RUF071
        return {(prefix and f"{prefix}.") + name[shared:]: one for name, one in self._reg_params.items()}

    @staticmethod
    def imports(
        symbol_file: Path,
        input_names: Any,
        param_file: Path | None = None,
        ctx: Any = None,
        allow_missing: bool = False,
        ignore_extra: bool = False,
    ) -> SymbolBlock:
        block = SymbolBlock(sym.load(symbol_file), [sym.var(name) for name in as_list(input_names)])
        if param_file is not None:
            block.load_parameters(param_file, ctx, allow_missing, ignore_extra, True, "saved")
        return block

    def hybrid_forward(self, F: Any, /, *args: Any, **parameters: Any) -> Any:
        inputs = nest.flatten(args)
        if len(inputs) != len(self._inputs):
            raise ArgumentError(f"The block takes the inputs {self._inputs}, but got {len(inputs)}.")
        values = dict(zip(self._inputs, inputs, strict=True)) | parameters
        outputs = (
            evaluate(self._symbol._heads, values, type(inputs[0])) if F is nd else list(self._symbol(**values))
        )
        return outputs[0] if len(outputs) == 1 else outputs
