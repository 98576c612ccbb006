"""Synchronous updates on parameter servers: workers hand in gradients, and the chief applies their mean."""

import atexit
import threading
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from levada import tf
from levada.core.conversion import convert
from levada.tf.compat.v1._placing import colocate_with
from levada.tf.compat.v1._resources import Resource
from levada.tf.compat.v1._variables import global_variables, report_uninitialized_variables
from levada.tf.compat.v1.train._hooks import SessionRunHook
from levada.tf.compat.v1.train._optimizer import Optimizer, in_graph_of
from levada.tf.compat.v1.train._runners import QueueRunner
from levada.tf.errors import OutOfRangeError


class Rounds:
    """The gradients for the next update. It lives in the task that has the global step."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._waiting: list[Sequence[np.ndarray]] = []
        self._number, self._is_taking, self._is_closed = 0, True, False

    def number(self) -> int:
        return self._number

    def hand_in(self, number: int, gradients: Sequence[np.ndarray], spare: int) -> int:
        """Wait for the update, unless these are among the first `spare`. Those of a past round are dropped."""
        with self._changed:
            if number == self._number and self._is_taking:
                self._waiting.append(gradients)
                self._changed.notify_all()
            self._wait(lambda: number < self._number or 0 < len(self._waiting) <= spare)
            return self._number

    def mean(self, count: int) -> tuple[np.ndarray, ...]:
        with self._changed:
            self._wait(lambda: len(self._waiting) >= count)
            taken, self._waiting, self._is_taking = self._waiting, [], False
        return tuple(np.mean(each, axis=0) for each in zip(*taken, strict=True))

    def _wait(self, condition: Callable[[], bool]) -> None:
        self._changed.wait_for(lambda: condition() or self._is_closed)
        if not condition():
            raise OutOfRangeError("The other replicas have stopped training.")

    def advance(self) -> None:
        with self._changed:
            self._number, self._is_taking = self._number + 1, True
            self._changed.notify_all()

    def close(self, is_closed: bool = True) -> None:
        with self._changed:
            self._is_closed = is_closed
            self._changed.notify_all()

    def expect_input(self) -> None:
        """The chief's runner has started."""
        self.close(False)


class _SharedRounds(Resource):
    def _portable(self) -> Callable[[], Any]:
        return Rounds


class SyncReplicasOptimizer(Optimizer):
    """A worker's step hands in its gradients and waits for the update, so there are no tokens to count."""

    def __init__(
        self,
        opt: Optimizer,
        replicas_to_aggregate: int,
        total_num_replicas: int | None = None,
        variable_averages: Any = None,
        variables_to_average: Any = None,
        use_locking: bool = False,
        name: str = "sync_replicas",
    ) -> None:
        super().__init__(use_locking, name)
        self._inner, self._needed = opt, replicas_to_aggregate
        self._spare = replicas_to_aggregate - (total_num_replicas or replicas_to_aggregate)
        """How many gradients a round needs beyond one of each worker's. With backup workers it is negative."""
        self._averages, self._averaged = variable_averages, variables_to_average
        self._runner: QueueRunner | None = None
        self._round = 0
        """The one that this worker's next gradients are for."""

    def compute_gradients(self, *args: Any, **kwargs: Any) -> list[tuple[Any, Any]]:
        return self._inner.compute_gradients(*args, **kwargs)

    def get_slot(self, var: Any, name: str) -> Any:
        return self._inner.get_slot(var, name)

    def get_slot_names(self) -> list[str]:
        return self._inner.get_slot_names()

    def variables(self) -> list[Any]:
        return self._inner.variables()

    def apply_gradients(
        self, grads_and_vars: Iterable[Any], global_step: Any = None, name: str | None = None
    ) -> Any:
        pairs = [(gradient, weight) for gradient, weight in grads_and_vars if gradient is not None]
        if global_step is None or not pairs:
            raise ValueError("Synchronous replicas need gradients, and a `global_step`.")
        with in_graph_of([global_step]), tf.name_scope(name or self._name):
            with global_step.graph.control_dependencies(None):
                with colocate_with(global_step):
                    rounds = _SharedRounds("rounds", Rounds, self._name)
                self._runner = self._updating(rounds, [weight for _, weight in pairs], global_step)
                self.local_step_init_op = rounds._call("NoOp", lambda state: self._join(state, self._spare >= 0))
                self.chief_init_op = rounds._call("NoOp", lambda state: self._join(state, True))
                self.ready_for_local_init_op = report_uninitialized_variables(global_variables())
            dense = global_step.graph.apply("identity", lambda xs: list(map(convert, xs)), [[x for x, _ in pairs]])
            return rounds._call("AccumulatorApplyGradient", self._hand_in, dense)

    def _updating(self, rounds: Resource, weights: Sequence[Any], global_step: Any) -> QueueRunner:
        means = rounds._call(
            "AccumulatorTakeGradient", lambda x: x.mean(self._needed), (), [x.type for x in weights]
        )
        update = self._inner.apply_gradients(zip(means, weights, strict=True), global_step)
        with tf.control_dependencies([update]):
            averaging = [] if self._averages is None else [self._averages.apply(self._averaged)]
            with tf.control_dependencies(averaging):
                release = rounds._call("NoOp", lambda state: state.advance())
        stop = rounds._call("NoOp", lambda state: state.close())
        return QueueRunner(rounds, [release], stop, stop)

    def _join(self, rounds: Any, is_needed: bool) -> None:
        """When a worker without which no round can end exits, the others stop rather than wait."""
        self._round = rounds.number()
        if is_needed:
            atexit.register(rounds.close)

    def _hand_in(self, rounds: Any, *gradients: np.ndarray) -> None:
        self._round = rounds.hand_in(self._round, [x.copy() for x in gradients], self._spare)

    def get_chief_queue_runner(self) -> QueueRunner:
        if self._runner is None:
            raise ValueError("Call `apply_gradients` or `minimize` first.")
        return self._runner

    def get_init_tokens_op(self, num_tokens: int = -1) -> Any:
        return tf.no_op()

    def make_session_run_hook(self, is_chief: bool, num_tokens: int = -1) -> SessionRunHook:
        return _Starting(self, is_chief)


class _Starting(SessionRunHook):
    def __init__(self, optimizer: SyncReplicasOptimizer, is_chief: bool) -> None:
        self._optimizer, self._is_chief = optimizer, is_chief

    def after_create_session(self, session: Any, coord: Any) -> None:
        optimizer = self._optimizer
        session.run(optimizer.chief_init_op if self._is_chief else optimizer.local_step_init_op)
        if self._is_chief:
            optimizer.get_chief_queue_runner().create_threads(session, coord, daemon=True, start=True)
