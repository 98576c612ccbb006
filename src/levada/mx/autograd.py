"""Recording ops, and differentiating what was recorded."""

from contextlib import AbstractContextManager
from typing import Any

from levada import ops
from levada.core.dispatch import using
from levada.core.tensor import Tensor
from levada.mx._arrays import Array, invoke, seeded
from levada.mx._history import Leaf, Origin, accumulate, differentiate
from levada.mx._stores import Store
from levada.mx.base import StateError, as_list, choose, in_modes, modes


def record(train_mode: bool = True) -> AbstractContextManager[None]:
    """A block whose ops are recorded, so that `backward` can differentiate them."""
    return in_modes(True, train_mode)


def pause(train_mode: bool = False) -> AbstractContextManager[None]:
    return in_modes(False, train_mode)


def train_mode() -> AbstractContextManager[None]:
    return in_modes(training=True)


def predict_mode() -> AbstractContextManager[None]:
    return in_modes(training=False)


def is_recording() -> bool:
    return modes.recording


def is_training() -> bool:
    return modes.training


def set_recording(is_recording: bool) -> bool:
    before, modes.recording = modes.recording, bool(is_recording)
    return before


def set_training(train_mode: bool) -> bool:
    before, modes.training = modes.training, bool(train_mode)
    return before


def mark_variables(variables: Any, gradients: Any, grad_reqs: Any = "write") -> None:
    """Make `gradients` the arrays that receive the gradients of `variables`."""
    variables = as_list(variables)
    requests = [grad_reqs] * len(variables) if isinstance(grad_reqs, str) else grad_reqs
    for variable, gradient, request in zip(variables, as_list(gradients), requests, strict=True):
        is_wanted = choose("grad_reqs", request, ("write", "add", "null")) != "null"
        variable._origin = Leaf(gradient._store, request) if is_wanted else None


def _start(heads: Any, head_grads: Any) -> tuple[Any, Any]:
    return seeded(as_list(heads), as_list(head_grads) or [None] * len(as_list(heads)))


def backward(heads: Any, head_grads: Any = None, retain_graph: bool = False, train_mode: bool = True) -> None:
    """Give their gradients to the arrays that `heads` were computed from."""
    accumulate(*_start(heads, head_grads), retain_graph, train_mode)


def grad(
    heads: Any,
    variables: Any,
    head_grads: Any = None,
    retain_graph: bool | None = None,
    create_graph: bool = False,
    train_mode: bool = True,
) -> list[Any]:
    """A list of new arrays, even for one variable. With `create_graph` they can be differentiated again."""
    (step, seeds), wanted = _start(heads, head_grads), as_list(variables)
    leaves = [variable._origin for variable in wanted]
    found = differentiate(step, seeds, leaves, create_graph or bool(retain_graph), create_graph, train_mode)
    for number, leaf in enumerate(leaves):
        if leaf not in found:
            raise StateError(
                f"grad: the heads were not computed from variable {number}.",
                remedy="Call attach_grad() on it before recording, and use it under autograd.record().",
            )
    return [
        type(x)(Store(found[leaf]), x.context, Origin(step, found[leaf]) if create_graph else None)
        for x, leaf in zip(wanted, leaves, strict=True)
    ]


class Function:
    """An op with a gradient of its own. A subclass writes `forward` and `backward` on arrays."""

    saved_tensors: tuple[Any, ...] = ()

    def save_for_backward(self, *args: Any) -> None:
        self.saved_tensors = args

    def forward(self, *inputs: Any) -> Any:
        raise NotImplementedError(f"{type(self).__name__} must define forward.")

    def backward(self, *output_grads: Any) -> Any:
        raise NotImplementedError(f"{type(self).__name__} must define backward.")

    def __call__(self, *inputs: Array) -> Any:
        def on_arrays(method: Any, tensors: Any) -> Any:
            with using(tapes=()), in_modes(recording=False):
                return method(*(type(inputs[0])._of(x, inputs[0].context) for x in tensors))

        def gradients(*upstreams: Tensor) -> list[Tensor]:
            return [x._store.read() for x in as_list(on_arrays(self.backward, upstreams))]

        def function(*sources: Tensor) -> Any:
            given = on_arrays(self.forward, sources)
            results = ops.with_gradient([y._store.read() for y in as_list(given)], sources, gradients)
            return results[0] if isinstance(given, Array) else tuple(results)

        return invoke(function, inputs)
