"""A block: parameters, children and a `forward` method."""

from __future__ import annotations

import contextlib
import math
import re
import textwrap
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Self

from levada.autograph import converted
from levada.core import lazy, nest
from levada.core.dispatch import context, using
from levada.core.errors import LayerName
from levada.mx import name as names
from levada.mx.gluon import parameter_dict
from levada.mx.gluon.parameter import Parameter
from levada.mx.gluon.parameter_dict import ParameterDict, Path

if TYPE_CHECKING:  # MXNet has them here.
    from levada.mx.gluon.hybrid import HybridBlock as HybridBlock, SymbolBlock as SymbolBlock


class HookHandle:
    def __init__(self, hooks: dict[HookHandle, Any], hook: Callable[..., Any]) -> None:
        self._hooks, hooks[self] = hooks, hook

    def detach(self) -> None:
        self._hooks.pop(self, None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.detach()


class Block:
    """Blocks and parameters that are assigned to its attributes become its own."""

    def __init__(self, prefix: str | None = None, params: ParameterDict | None = None) -> None:
        scope = names.current()
        own = f"{scope.count(self._alias())}_" if prefix is None else prefix
        self._prefix, self._has_scope = scope.prefix + own, bool(own)
        if params is not None:
            self._params = ParameterDict(params.prefix, params)
        elif scope.block is not None:
            self._params = ParameterDict(scope.block.params.prefix + own, scope.block.params._shared)
        else:
            self._params = ParameterDict(self._prefix)
        self._scope = names.Prefix(self._prefix)
        self._scope.block = self
        self._children: dict[str, Block] = {}
        self._reg_params: dict[str, Parameter] = {}
        self._forward_hooks: dict[HookHandle, Any] = {}
        self._forward_pre_hooks: dict[HookHandle, Any] = {}

    def _alias(self) -> str:
        return type(self).__name__.lower()

    def __setattr__(self, name: str, value: Any) -> None:
        if isinstance(value, Block | Parameter) and "_children" not in vars(self):
            raise AttributeError(f"{type(self).__name__} must call super().__init__() before it sets `{name}`.")
        if isinstance(value, Block):
            self.register_child(value, name)
        elif isinstance(value, Parameter):
            self._reg_params[name] = value
        super().__setattr__(name, value)

    def __repr__(self) -> str:
        lines = (f"({name}): {child!r}" for name, child in self._children.items())
        return f"{type(self).__name__}(\n{textwrap.indent(chr(10).join(lines), '  ')}\n)"

    @property
    def prefix(self) -> str:
        return self._prefix

    @property
    def name(self) -> str:
        return self._prefix.removesuffix("_")

    @property
    def params(self) -> ParameterDict:
        """Its own, without its children's."""
        return self._params

    def name_scope(self) -> contextlib.AbstractContextManager[Any]:
        """A `with` block whose new children and parameters have this block's prefix."""
        return self._scope if self._has_scope else contextlib.nullcontext()

    def register_child(self, block: Block, name: str | None = None) -> None:
        self._children[str(len(self._children)) if name is None else name] = block

    def _warn_of_strays(self) -> None:
        for name, value in vars(self).items():
            if isinstance(value, list | tuple | dict):
                items = value.values() if isinstance(value, dict) else value
                if any(isinstance(x, Block) and x not in self._children.values() for x in items):
                    warnings.warn(
                        f"The blocks in {type(self).__name__}.{name} are not its children, so they are neither "
                        "trained nor saved. Keep them in an nn.Sequential, or call register_child.",
                        stacklevel=3,
                    )

    def collect_params(self, select: str | None = None) -> ParameterDict:
        """Its own and all its descendants', or those whose names start with a match of `select`."""
        self._warn_of_strays()
        found = ParameterDict(self._params.prefix)
        found.update({name: one for name, one in self._params.items() if not select or re.match(select, name)})
        for child in self._children.values():
            found.update(child.collect_params(select))
        return found

    def _collect_params_with_prefix(self, prefix: str = "") -> dict[str, Parameter]:
        """By their paths of attributes, as `save_parameters` names them."""
        start = prefix and f"{prefix}."
        found = {start + name: parameter for name, parameter in self._reg_params.items()}
        for name, child in self._children.items():
            found |= child._collect_params_with_prefix(start + name)
        return found

    def save_parameters(self, filename: Path, deduplicate: bool = False) -> None:
        """Write the parameters, named by the attributes that lead to them."""
        found = self._collect_params_with_prefix()
        if deduplicate:
            found = {name: parameter for parameter, name in {one: name for name, one in found.items()}.items()}
        parameter_dict.save(filename, found)

    def load_parameters(
        self,
        filename: Path,
        ctx: Any = None,
        allow_missing: bool = False,
        ignore_extra: bool = False,
        cast_dtype: bool = False,
        dtype_source: str = "current",
    ) -> None:
        """The file may name parameters by their paths, by their names, or by those without this block's prefix."""
        saved, by_name = parameter_dict.read_named(filename), self.collect_params()._params
        stripped = {name.removeprefix(self.prefix): parameter for name, parameter in by_name.items()}
        by_path = {}
        for path, one in self._collect_params_with_prefix().items():
            whole = f"{path.rpartition('.')[0]}.{one.name}"  # As release 0.1 saved those of an inner SymbolBlock.
            by_path[whole if whole in saved and path not in saved else path] = one
        naming = max(by_path, stripped, by_name, key=lambda own: len(own.keys() & saved))
        parameter_dict.assign(naming, saved, filename, ctx, allow_missing, ignore_extra, cast_dtype, dtype_source)

    def save_params(self, filename: Path) -> None:
        self.collect_params().save(filename, self.prefix)

    load_params = load_parameters

    def initialize(
        self, init: Any = None, ctx: Any = None, verbose: bool = False, force_reinit: bool = False
    ) -> None:
        """Give the parameters their first values. One of unknown shape waits for the first call."""
        self.collect_params().initialize(init, ctx, verbose, force_reinit)

    def hybridize(self, active: bool = True, **kwargs: Any) -> None:
        """A plain block stays Python, and its children are compiled one by one."""
        for child in self._children.values():
            child.hybridize(active, **kwargs)

    def cast(self, dtype: Any) -> None:
        for part in (*self._children.values(), *self._params.values()):
            part.cast(dtype)

    def apply(self, fn: Callable[[Block], Any]) -> Self:
        for child in self._children.values():
            child.apply(fn)
        fn(self)
        return self

    def register_forward_pre_hook(self, hook: Callable[..., Any]) -> HookHandle:
        return HookHandle(self._forward_pre_hooks, hook)

    def register_forward_hook(self, hook: Callable[..., Any]) -> HookHandle:
        return HookHandle(self._forward_hooks, hook)

    def __call__(self, *args: Any) -> Any:
        for hook in self._forward_pre_hooks.values():
            hook(self, args)
        if context.trace is None:
            result = self.forward(*args)
        else:
            with using(layer=LayerName(self.name, type(self).__name__)):
                result = converted(self.forward, as_python=True)(*args)
        for hook in self._forward_hooks.values():
            hook(self, args, result)
        return result

    def forward(self, *args: Any, **kwargs: Any) -> Any:
        """The block's computation. Subclasses define it, and users call the block itself."""
        raise NotImplementedError(f"{type(self).__name__} must define forward.")

    def summary(self, *inputs: Any) -> None:
        """Print each block's output shapes for these inputs, and how many values its parameters have."""
        rows = [("Layer (type)", "Output Shape", "Param #")]

        def count(parameters: Any) -> int:
            return sum(math.prod(parameter.shape) for parameter in parameters.values())

        def note(block: Block, _: Any, result: Any) -> None:
            shapes = ", ".join(str(x.shape) for x in nest.flatten(result) if x is not None)
            rows.append((f"{type(block).__name__}-{len(rows)}", shapes, str(count(block.params))))

        with contextlib.ExitStack() as hooks:
            self.apply(lambda block: hooks.enter_context(block.register_forward_hook(note)))
            self(*inputs)
        print(*(f"{kind:>24} {shapes:>40} {size:>12}" for kind, shapes, size in rows), sep="\n")
        print(f"Total params: {count(self.collect_params())}")


lazy.attach(__name__)
