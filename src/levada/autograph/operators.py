"""What converted code calls. Each operator does as Python does, unless a tensor of a graph decides."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from levada import ops
from levada.autograph import branches, builtins, loops, sequences, state
from levada.autograph.carrying import LoopOptions
from levada.autograph.errors import ControlFlowValueError, MixedLoopError
from levada.autograph.sequences import Derived
from levada.autograph.values import is_array
from levada.core import dtypes
from levada.core.conversion import convert
from levada.core.dispatch import context
from levada.core.tensor import Operand, Tensor
from levada.ops.branches import predicate
from levada.ops.iteration import Traversable
from levada.ops.operators import can_unroll

Block = Callable[[], Any]
State = Callable[[], Sequence[state.Slot]]
Options = Callable[[], LoopOptions]


class Operators:
    """With `as_python`, a graph takes over only where Python cannot go on; otherwise wherever AutoGraph's would."""

    variable, attribute, item = state.Name, state.Attribute, state.Item

    def __init__(self, as_python: bool, convert_function: Callable[[Any], Any]) -> None:
        self._as_python, self._convert_function = as_python, convert_function
        self._builtins = {id(x): builtins.overloaded(x, self._is_traced) for x in builtins.OVERLOADS}

    def callee(self, function: Any) -> Any:
        return self._builtins.get(id(function)) or self._convert_function(function)

    def _is_traced(self, value: Any) -> bool:
        if not isinstance(value, Operand) or context.trace is None:
            return False
        return not (self._as_python and isinstance(value, Tensor) and value.is_known)

    def _deciding(self, value: Any) -> Tensor | None:
        """The tensor behind a condition, or None if Python is to decide."""
        if context.trace is None:
            return None
        if is_array(value):
            value = value._as_tensor()
        if not isinstance(value, Operand):
            return None
        tensor = value.as_tensor()
        return None if self._as_python and tensor.array is not None else tensor

    def _predicate(self, condition: Any, statement: str) -> Tensor:
        tensor = convert(condition._as_tensor() if is_array(condition) else condition)
        is_scalar = all(size in (1, None) for size in tensor.type.shape or ())
        if not is_scalar or not (self._as_python or tensor.dtype is dtypes.bool_):
            raise ControlFlowValueError(
                f"The condition of {statement} is expected to be a `tf.bool` scalar, but is {tensor.type}.",
                remedy="Compare it, cast it or reduce it. To check for None, use `is not None`.",
            )
        return predicate(tensor)

    def if_(self, condition: Any, if_true: Block, if_false: Block, slots: State) -> None:
        if (tensor := self._deciding(condition)) is not None:
            branches.branch(self._predicate(tensor, "an if statement"), [if_true, if_false], slots())
        elif condition:
            if_true()
        else:
            if_false()

    def if_expression(self, condition: Any, if_true: Block, if_false: Block) -> Any:
        if (tensor := self._deciding(condition)) is None:
            return if_true() if condition else if_false()
        return branches.chosen(predicate(tensor), "x if c else y", if_true, if_false)

    def and_(self, first: Any, second: Block) -> Any:
        if (tensor := self._deciding(first)) is None:
            return first and second()
        first, second = self._comparable(first, tensor, second)
        return branches.chosen(predicate(tensor), "x and y", second, lambda: first)

    def or_(self, first: Any, second: Block) -> Any:
        if (tensor := self._deciding(first)) is None:
            return first or second()
        first, second = self._comparable(first, tensor, second)
        return branches.chosen(predicate(tensor), "x or y", lambda: first, second)

    def _comparable(self, first: Any, tensor: Tensor, second: Block) -> tuple[Any, Block]:
        """MXNet's comparisons give floats, so there both operands of `and` and `or` become booleans."""
        if self._as_python and (tensor.dtype is dtypes.bool_ or not isinstance(first, Operand)):
            return predicate(tensor), lambda: self._truth(second())
        return first, second

    def _truth(self, value: Any) -> Any:
        return bool(value) if (tensor := self._deciding(value)) is None else predicate(tensor)

    def not_(self, value: Any) -> Any:
        if (tensor := self._deciding(value)) is None:
            return not value
        return ~(tensor if tensor.dtype is dtypes.bool_ else predicate(tensor))

    def asserted(self, condition: Any, message: Block | None = None) -> Any:
        """What Python's `assert` is to test. The graph tests a symbolic tensor when it runs."""
        if (tensor := self._deciding(condition)) is None or tensor.array is not None:
            return condition
        text = "" if message is None else message()
        if isinstance(text, Operand):
            ops.require(predicate(tensor), _failed, text)
        else:
            ops.require(predicate(tensor), _failed(text))
        return True

    def while_(
        self,
        test: Block,
        body: Block,
        slots: State,
        is_stopped: Block | None = None,
        options: Options = LoopOptions,
    ) -> None:
        condition = test()
        if (tensor := self._deciding(condition)) is None:
            while self._in_python(condition):
                body()
                if is_stopped is not None and self._in_python(is_stopped()):
                    return
                condition = test()
            return

        def tested() -> Tensor:
            return self._predicate(test(), "a while loop")

        def going() -> Tensor:
            if is_stopped is None or (stopped := is_stopped()) is False:
                return tested()
            return convert(branches.chosen(predicate(stopped), "the condition", lambda: False, tested, assigned))

        with state.restored_on_error(slots()) as assigned:
            loops.while_loop(self._predicate(tensor, "a while loop"), going, body, assigned, self._options(options))

    def for_(
        self,
        items: Iterable[Any],
        body: Callable[[Any], None],
        slots: State,
        is_stopped: Block | None = None,
        options: Options = LoopOptions,
        target: str | None = None,
    ) -> None:
        is_unrolled = self._as_python and is_stopped is None and isinstance(items, Operand) and can_unroll(items)
        if context.trace is None or is_unrolled or not isinstance(items, Traversable | Operand | Derived):
            for item in items:
                body(item)
                if is_stopped is not None and self._in_python(is_stopped()):
                    break
            return
        with state.restored_on_error(slots()) as assigned:
            if isinstance(items, Traversable):
                loops.traversal(items, body, assigned, is_stopped, self._options(options))
            else:
                loops.for_loop(sequences.indexed(items), body, assigned, is_stopped, self._options(options), target)

    def _options(self, options: Options) -> LoopOptions:
        return options()._replace(replaces_none=not self._as_python)

    def _in_python(self, condition: Any) -> bool:
        if (tensor := self._deciding(condition)) is not None and not (self._as_python and tensor.is_known):
            raise MixedLoopError(
                "This loop began in Python, but now a tensor decides whether it goes on: its condition has become "
                "one, or a `break` or a `return` in it depends on one.",
                remedy="Make it a graph's loop from the start: walk a tensor such as tf.range(n), or test a tensor "
                "such as tf.constant(True).",
            )
        return bool(condition)


def _failed(message: Any) -> str:
    return f"assertion failed: [{message}]"
