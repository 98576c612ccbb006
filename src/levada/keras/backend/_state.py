"""Keras's global settings, variables, and what can be asked of a tensor."""

import contextlib
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from levada import keras, ops
from levada.core.conversion import convert
from levada.core.dispatch import context, eagerly
from levada.core.dtypes import as_dtype
from levada.core.tensor import Operand, Tensor
from levada.keras import constraints
from levada.keras.dialects import differences
from levada.keras.engine.closures import is_symbolic
from levada.keras.engine.graph_mode import GraphMode, Session, graph_mode, graph_mode_of
from levada.keras.engine.settings import call_state, settings
from levada.keras.engine.weights import Variable
from levada.keras.layers._arguments import choice, data_format_of, listed
from levada.keras.ops._promotion import cast, common_type
from levada.nn.normalization import update_average


def backend() -> str:
    """Programs ask this to learn whose tensors they will get, and Levada's behave as TensorFlow's."""
    return "tensorflow"


def epsilon() -> float:
    """The small number that keeps divisions and logarithms finite."""
    return settings.epsilon


def set_epsilon(value: float) -> None:
    settings.epsilon = value


def floatx() -> str:
    return settings.floatx


def set_floatx(value: str) -> None:
    settings.floatx = choice("floatx", value, ("bfloat16", "float16", "float32", "float64"))


def image_data_format() -> str:
    """The default layout of images: `channels_last` or `channels_first`."""
    return settings.image_data_format


def set_image_data_format(data_format: str) -> None:
    settings.image_data_format = data_format_of(data_format)


def image_dim_ordering() -> str:
    return "th" if settings.image_data_format == "channels_first" else "tf"


def set_image_dim_ordering(dim_ordering: str) -> None:
    set_image_data_format(
        "channels_first" if choice("dim_ordering", dim_ordering, ("tf", "th")) == "th" else "channels_last"
    )


def get_session() -> Session:
    """The default session, or else Keras's own for the default graph."""
    if (graph := graph_mode()) is None:
        raise RuntimeError("`get_session` needs TensorFlow 1's graphs. Run the program with `--tf 1`.")
    return graph.get_session()


def set_session(session: Session) -> None:
    session.graph.keras.set_session(session)


def learning_phase() -> Any:
    """1 in a layer that is being trained, or after `set_learning_phase(1)`; else 0, or a graph's placeholder."""
    if context.trace is None and call_state.training is None and (graph := graph_mode()) is not None:
        return graph.learning_phase()
    return int(bool(call_state.training))


def set_learning_phase(value: int) -> None:
    """What layers take for `training` when nobody tells them. `fit`, `evaluate` and `predict` do tell them.

    In Keras 2 and the `tf.keras` of TensorFlow 1, the layers of a model that is then built keep it for good.
    """
    call_state.training = bool(choice("The learning phase", value, (0, 1)))


@contextlib.contextmanager
def learning_phase_scope(value: int) -> Iterator[None]:
    before = call_state.training
    set_learning_phase(value)
    try:
        yield
    finally:
        call_state.training = before


def name_scope(name: str) -> contextlib.AbstractContextManager[str]:
    return contextlib.nullcontext(name)


def standardize_dtype(dtype: Any) -> str:
    return as_dtype(dtype or settings.floatx).name


def result_type(*dtypes: Any) -> str:
    return common_type(*dtypes or [None]).name


def is_float_dtype(dtype: Any) -> bool:
    return as_dtype(dtype).is_floating


def is_int_dtype(dtype: Any) -> bool:
    return as_dtype(dtype).is_integer


def is_sparse(tensor: Any) -> bool:
    from levada.data import SparseTensor

    return isinstance(tensor, SparseTensor)


def int_shape(x: Any) -> tuple[Any, ...] | None:
    """The sizes as a tuple, with None for those that are unknown."""
    return x.type.shape if isinstance(x, Operand) else tuple(x.shape)


def count_params(x: Any) -> int:
    return convert(x).type.size


def cast_to_floatx(x: Any) -> Any:
    return cast(x, settings.floatx) if isinstance(x, Operand) else np.asarray(x, settings.floatx)


def constant(value: Any, dtype: Any = None, shape: Any = None, name: str | None = None) -> Tensor:
    tensor = cast(value, dtype or settings.floatx)
    return tensor if shape is None else (ops.reshape if tensor.rank else ops.broadcast_to)(tensor, shape)


def variable(value: Any, dtype: Any = None, name: str | None = None, constraint: Any = None) -> Variable:
    result = Variable(constant(value if _graph_for(value) is None else get_value(value), dtype), name=name)
    result.constraint = constraints.get(constraint)
    return result


def _held(make: Callable[[], Tensor], name: str | None) -> Operand:
    """Keras 2's `zeros` and `ones` give a variable, unless the shape is not known yet."""
    values = make()
    if call_state.makes_state and values.type.is_static:
        with eagerly():
            values = make()
    return values if values.array is None else variable(values, values.dtype, name)


def zeros(shape: Any, dtype: Any = None, name: str | None = None) -> Operand:
    return _held(lambda: ops.zeros(shape, dtype or settings.floatx), name)


def ones(shape: Any, dtype: Any = None, name: str | None = None) -> Operand:
    return _held(lambda: ops.ones(shape, dtype or settings.floatx), name)


def eye(shape: Any, dtype: Any = None, name: str | None = None) -> Operand:
    sizes = listed(shape)
    return _held(lambda: keras.ops.eye(sizes[0], sizes[-1], dtype=dtype or settings.floatx), name)


def _graph_for(x: Any) -> GraphMode | None:
    """The graph of TensorFlow 1 whose session can compute `x`, if that has no value of its own."""
    return graph_mode() if is_symbolic(x) else graph_mode_of(x)


def get_value(x: Any) -> Any:
    if (graph := _graph_for(x)) is not None:
        return graph.get_session().run(x)
    return x.numpy() if isinstance(x, Operand) else x


def batch_get_value(tensors: Iterable[Any]) -> list[Any]:
    return [get_value(x) for x in tensors]


def update(x: Any, new_x: Any) -> Any:
    return x.assign(cast(new_x, x.dtype))


def update_add(x: Any, increment: Any) -> Any:
    return x.assign_add(increment)


def update_sub(x: Any, decrement: Any) -> Any:
    return x.assign_sub(decrement)


def moving_average_update(x: Any, value: Any, momentum: float) -> Any:
    """In `tf.keras` of TensorFlow 1, `x` becomes a weighted mean of the values so far, without its own first."""
    if not differences.MOVING_AVERAGE_IS_DEBIASED():
        update_average(x, value, momentum)
        return x
    if "_weight_of_values" not in vars(x):
        x._weight_of_values = Variable(0.0, dtype=x.dtype, trainable=False)
    update_average(x._weight_of_values, 1, momentum)
    update_average(x, value, 1 - (1 - momentum) / x._weight_of_values)
    return x


def set_value(x: Any, value: Any) -> None:
    if (graph := graph_mode_of(x)) is not None:
        x.load(value, graph.get_session())
    else:
        update(x, value)


def batch_set_value(tuples: Iterable[tuple[Any, Any]]) -> None:
    for x, value in tuples:
        set_value(x, value)


eval = get_value
