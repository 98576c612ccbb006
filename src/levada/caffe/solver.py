"""The loop that trains a net, tests it and takes snapshots."""

from __future__ import annotations

import logging
import os
import signal
import time
from collections import deque
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from levada import ops
from levada.caffe import reports, rules, saving, signals, solver_nets
from levada.caffe.devices import ranks
from levada.caffe.layer import TEST, TRAIN
from levada.caffe.logs import logger
from levada.caffe.stretches import accumulate, not_kept
from levada.caffe.together import Solvers
from levada.core.errors import Location
from levada.core.tensor import Tensor
from levada.formats import atomic, journal
from levada.formats.caffe import prototxt, weights
from levada.formats.caffe.errors import DefinitionError
from levada.formats.caffe.schema import messages
from levada.formats.caffe.strings import as_path, decoded
from levada.formats.caffe.weights import File
from levada.formats.errors import NotFoundError
from levada.runtime import Function


class Solver:
    """Built from a solver file. A subclass uses its own rule, whatever the file's `type` says.

    In an MPI job the ranks' solvers train together, and the first alone tests, logs and takes snapshots.
    """

    _type: str | None = None

    def __init__(self, solver_file: File) -> None:
        self._build(solver_file, *prototxt.read_solver(solver_file))

    @classmethod
    def _of(cls, path: File, param: Any, places: Mapping[str, Location]) -> Solver:
        """From the SolverParameter of that file, with changes."""
        solver = cls.__new__(cls)
        solver._build(path, param, places)
        return solver

    def _build(self, path: File, param: Any, places: Mapping[str, Location]) -> None:
        param.type = self._type or param.type
        # Without a prefix, or with a folder, snapshots are named after the solver's file.
        if not param.snapshot_prefix or os.path.isdir(as_path(param.snapshot_prefix)):
            param.snapshot_prefix = decoded(
                os.fsencode(os.path.join(as_path(param.snapshot_prefix) or Path(path).parent, Path(path).stem))
            )
        try:
            rules.check(param)
            train, *tests = solver_nets.sources(param)
        except DefinitionError as error:
            error.message = f"{path}: {error.message}"
            raise
        if param.random_seed >= 0:
            ops.random.set_seed(param.random_seed)
        self.param, self.iter, self._current_step = param, 0, 0
        self._team = Solvers(ranks(), param)
        if not self._team.is_chief:
            logger.setLevel(max(logger.level, logging.WARNING))
        with self._team.dividing_data():
            self.net = solver_nets.build(train, places, TRAIN, param.train_state)
        states = param.test_state or [messages.NetState()] * len(tests)
        self.test_nets = [
            solver_nets.build(source, places, TEST, state) for source, state in zip(tests, states, strict=True)
        ]
        for net in self.test_nets:
            net.share_with(self.net)
        if files := [as_path(name.strip()) for names in param.weights for name in names.split(",")]:
            logger.info(f"Finetuning from {', '.join(files)}")
            saving.load(self.net._wiring, files)
        self.net._keeps_diffs = param.snapshot_diff or param.debug_info
        self.net._keeps_blobs = param.debug_info
        self._updater = rules.Updater(param, self.net._wiring.weights, self._team.mean)
        blobs = [weight.blob for weight in self.net._wiring.weights]
        self._team.part_streams()
        self._compiled_update = Function(
            lambda finish, clock: finish({b: b._diff.tensor() for b in reversed(blobs)}, clock)
        )
        self._callbacks: list[tuple[Callable[[], Any], Callable[[], Any]]] = []
        self._requests: set[str] = set()
        self._signalled = self._requests if self._team.size == 1 else set()
        self._losses: deque[float] = deque()
        self._snapshot_at: int | None = None
        logger.info("Solver scaffolding done.")

    def step(self, iters: int) -> None:
        """Take this many steps, with the tests, the messages and the snapshots that fall among them."""
        param, stop = self.param, self.iter + iters
        self._team.synchronize(weight.blob._data.variable for weight in self.net._wiring.weights)
        self._losses = deque(maxlen=param.average_loss)
        since = (self.iter, time.perf_counter())
        while self.iter < stop and "stop" not in self._requests:
            if _is_due(self.iter, param.test_interval) and (self.iter or param.test_initialization):
                self._test_all()
            shows, snapshots = _is_due(self.iter, param.display), _is_due(self.iter + 1, param.snapshot)
            is_seen = self.iter + 1 == stop or snapshots or (shows and param.debug_info) or bool(self._callbacks)
            self._pass_stepvalues()
            loss = self._iterate(is_seen)
            self._losses.append(
                loss if self._team.size == 1 else self._team.conclude(loss, self._signalled, self._requests)
            )
            if shows:
                count, seconds = self.iter - since[0], time.perf_counter() - since[1]
                speed = f"{count / seconds:g} iter/s, {seconds:g}s/{param.display} iters"
                logger.info(f"Iteration {self.iter} ({speed}), loss = {np.mean(self._losses):g}")
                reports.log_outputs(self.net, "    Train net output #{number}: {name}", reports.outputs(self.net))
                if param.debug_info:
                    reports.log_sizes(self.net)
                logger.info(f"Iteration {self.iter}, lr = {float(rules.rate(param, self._clock())):g}")
                since = (self.iter, time.perf_counter())
            self.iter += 1
            if snapshots or "snapshot" in self._requests:
                self._requests.discard("snapshot")
                self.snapshot()

    def solve(self, resume_file: File | None = None) -> None:
        """Train until `max_iter`. Ctrl-C ends the step, takes a snapshot, and then raises KeyboardInterrupt."""
        if not self._solve(resume_file, {signal.SIGINT: "stop"}):
            raise KeyboardInterrupt

    def _solve(self, resume_file: File | None, effects: Mapping[int, str]) -> bool:
        """Whether it came to the end. A signal's effect is stop, snapshot or none."""
        param = self.param
        logger.info(f"Solving {self.net.name}")
        logger.info(f"Learning Rate Policy: {param.lr_policy}")
        if resume_file is not None:
            self.restore(resume_file)
        if self._team.is_chief and (param.snapshot or param.snapshot_after_train):
            _check_writable(Path(as_path(param.snapshot_prefix)).parent)
        with signals.requesting(effects, self._signalled):
            self.step(param.max_iter - self.iter)
            is_stopped = "stop" in self._requests
            if (is_stopped or param.snapshot_after_train) and self._snapshot_at != self.iter:
                self.snapshot()
        self._team.world.barrier()  # The other ranks may go on to read the snapshot.
        if is_stopped:
            logger.info("Optimization stopped early.")
            return False
        if _is_due(self.iter, param.display):
            self._losses.append(self.net._forward())
            logger.info(f"Iteration {self.iter}, loss = {np.mean(self._losses):g}")
        if _is_due(self.iter, param.test_interval):
            self._test_all()
        logger.info("Optimization Done.")
        return True

    def apply_update(self) -> None:
        """Update the weights by the diffs that they hold, and count an iteration."""
        self._pass_stepvalues()
        self._update_by_diffs()
        self.iter += 1

    def add_callback(self, on_start: Callable[[], Any], on_gradients_ready: Callable[[], Any]) -> None:
        self._callbacks.append((on_start, on_gradients_ready))

    def snapshot(self) -> None:
        if not self._team.is_chief:
            return
        param, wiring = self.param, self.net._wiring
        as_hdf5 = param.snapshot_format == param.HDF5
        kind, ending = ("HDF5", ".h5") if as_hdf5 else ("binary proto", "")
        model, state = (
            f"{as_path(param.snapshot_prefix)}_iter_{self.iter}.{x}{ending}" for x in ("caffemodel", "solverstate")
        )
        diffs = param.snapshot_diff and not any(weight.blob._diff.missing for weight in wiring.weights)
        passed = (
            (self.iter - 1) // param.stepsize if param.lr_policy == "step" and self.iter else self._current_step
        )
        with atomic.together(Path(model).parent):
            logger.info(f"Snapshotting to {kind} file {model}")
            if as_hdf5:
                saving.save_hdf5(wiring, model, diffs)
            else:
                saving.save(wiring, self.net.name, model, diffs)
            logger.info(f"Snapshotting solver state to {kind} file {state}")
            weights.write_state(state, weights.State(self.iter, model, self._updater.history(), passed), as_hdf5)
        self._snapshot_at = self.iter

    def restore(self, state_file: File) -> None:
        """Go on from a .solverstate. Its weights are where it says, or else beside it."""
        logger.info(f"Restoring previous solver status from {state_file}")
        journal.settle(state_file)
        state = weights.read_state(state_file)
        self._updater.check_history(state.history, state_file)
        if state.model:
            places = [Path(state.model), Path(state_file).with_name(Path(state.model).name)]
            if (model := next(filter(Path.is_file, places), None)) is None:
                raise NotFoundError(
                    f"{state_file} needs the weights {state.model}, which are not beside it either."
                )
            self.net.copy_from(model)
        self._updater.set_history(state.history)
        self.iter, self._current_step, self._snapshot_at = state.iteration, state.current_step, None

    def _clock(self) -> Tensor:
        return Tensor.of(np.array([self.iter, self._current_step, self.param.base_lr], np.float64))

    def _pass_stepvalues(self) -> None:
        values = self.param.stepvalue if self.param.lr_policy == "multistep" else ()
        if self._current_step < len(values) and self.iter >= values[self._current_step]:
            self._current_step += 1
            logger.info(f"MultiStep Status: Iteration {self.iter}, step = {self._current_step}")

    def _iterate(self, is_seen: bool) -> float:
        """One step, and its loss. Unless the program can see the blobs after it, none but the outputs is stored."""
        net, count = self.net, self.param.iter_size
        keep = is_seen and net._keeps_blobs
        if count == 1 and not self._callbacks and net._trains_at_once():
            shows = is_seen and net._keeps_diffs
            loss = net._train(keep, self._updater.finish(shows), self._clock())
            for weight in net._wiring.weights:
                weight.blob._gradient.missing = None if shows else not_kept
            return loss
        net.clear_param_diffs()
        for on_start, _ in self._callbacks:
            on_start()
        loss = sum(net._train(keep, accumulate) for _ in range(count)) / count
        for _, on_gradients_ready in self._callbacks:
            on_gradients_ready()
        self._update_by_diffs()
        return loss

    def _update_by_diffs(self) -> None:
        if any(weight.blob._diff.missing for weight in self.net._wiring.weights):
            not_kept()
        self._compiled_update(self._updater.finish(True), self._clock())

    def _test_all(self) -> None:
        if not self._team.is_chief:
            return
        for number, (net, count) in enumerate(zip(self.test_nets, self.param.test_iter, strict=True)):
            logger.info(f"Iteration {self.iter}, Testing net (#{number})")
            loss, totals = 0.0, dict[str, Any]()
            for _ in range(count):
                if "stop" in self._requests:
                    logger.info("Test interrupted.")
                    return
                loss += net._forward(recoverable=False)
                totals = {name: totals.get(name, 0) + x for name, x in reports.outputs(net).items()}
            if self.param.test_compute_loss:
                logger.info(f"Test loss: {loss / max(count, 1):g}")
            means = {name: total / count for name, total in totals.items()}
            reports.log_outputs(net, "    Test net output #{number}: {name}", means)


def _is_due(iteration: int, interval: int) -> bool:
    return interval > 0 and iteration % interval == 0


def _check_writable(folder: Path) -> None:
    """Before the training, rather than after it."""
    folder.mkdir(parents=True, exist_ok=True)
    if not os.access(folder, os.W_OK):
        raise PermissionError(f"Snapshots cannot be written in {folder}. Change the solver's snapshot_prefix.")


class SGDSolver(Solver):
    """Gradient descent with momentum."""

    _type = "SGD"


class NesterovSolver(Solver):
    _type = "Nesterov"


class AdaGradSolver(Solver):
    _type = "AdaGrad"


class RMSPropSolver(Solver):
    _type = "RMSProp"


class AdaDeltaSolver(Solver):
    _type = "AdaDelta"


class AdamSolver(Solver):
    _type = "Adam"


def get_solver(solver_file: File) -> Solver:
    """The solver of the file's own `type`."""
    return Solver(solver_file)
