"""A training step for a model from any front end, by one of Keras's losses and optimizers."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from levada import ops
from levada.core import dtypes
from levada.core.dispatch import eagerly
from levada.core.primitive import Alias
from levada.core.shapes import TensorType
from levada.core.tape import Tape
from levada.core.tensor import Tensor
from levada.deploy.adapting import OptionError
from levada.deploy.model import Model, TrainingStep
from levada.keras import losses, optimizers
from levada.ops.activations import Softmax
from levada.ops.shaping import Reshape, Transpose


def with_step(
    model: Model, types: Sequence[TensorType], loss: Any, optimizer: Any, learning_rate: float | None
) -> Model:
    """The loss is of the first output. Without one, that output must be a scalar, and is the loss itself."""
    output, weights = model.graph(types).outputs[0], model.trainable_variables
    if not weights:
        raise OptionError(f"{model.name} has no weights to train.")
    if loss is None and output.type.size != 1:
        advice = (
            "Give `optimizer` and `learning_rate` together with `loss`" if model.step else "Name one of Keras's"
        )
        raise OptionError(f"Training {model.name} needs a `loss`.", remedy=f"{advice}, such as mean_squared_error.")
    try:
        measure, descent = loss and losses.get(loss), optimizers.get(optimizer or "adam")
    except ValueError as error:
        raise OptionError(str(error)) from error
    settings = (
        {"from_logits": not _is_probability(output)}
        if isinstance(loss, str) and "crossentropy" in _formula_name(measure)
        else {}
    )
    target = target_type(measure, output.type)
    with eagerly():
        if learning_rate is not None:
            descent.learning_rate = learning_rate
        if not descent.built:
            descent.build(weights)

    def step(*tensors: Tensor) -> Tensor:
        with Tape() as tape:
            y = model.function(*tensors[: len(types)])[0]
            value = ops.reduce_mean(measure(tensors[-1], y, **settings) if measure else y)
        pairs = zip(tape.gradients([(value, ops.ones_like(value))], weights), weights, strict=True)
        descent.apply_gradients([pair for pair in pairs if pair[0] is not None])
        return value

    return replace(model, step=TrainingStep(step, {f"{model.outputs[0]}_target": target} if measure else {}))


def target_type(loss: Any, output: TensorType) -> TensorType:
    """That of the output, but class numbers for a sparse loss."""
    return TensorType(dtypes.int32, output.dims[:-1]) if _formula_name(loss).startswith("sparse_") else output


def _formula_name(loss: Any) -> str:
    """That of the function which a loss is or wraps, whatever the user has named the loss."""
    return getattr(getattr(loss, "fn", loss), "__name__", None) or getattr(loss, "name", "")


def _is_probability(y: Tensor) -> bool:
    while y.node is not None and (isinstance(y.node.primitive, Alias | Reshape | Transpose)):
        y = y.node.inputs[0]
    return y.node is not None and (isinstance(y.node.primitive, Softmax) or y.node.primitive is ops.sigmoid)
