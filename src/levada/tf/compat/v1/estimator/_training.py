"""Training that is evaluated, and perhaps exported, as its checkpoints are written."""

import os
import shutil
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from levada.core import nest
from levada.tf.compat.v1.estimator._estimator import Estimator
from levada.tf.compat.v1.train._saving_hooks import CheckpointSaverListener


class TrainSpec(NamedTuple):
    input_fn: Callable[..., Any]
    max_steps: int | None = None
    hooks: Any = None


class EvalSpec(NamedTuple):
    """`start_delay_secs` is for an evaluator in another process, so it is moot."""

    input_fn: Callable[..., Any]
    steps: int | None = 100
    name: str | None = None
    hooks: Any = None
    exporters: Any = None
    start_delay_secs: float = 120
    throttle_secs: float = 600


@dataclass
class FinalExporter:
    name: str
    serving_input_receiver_fn: Callable[[], Any]
    assets_extra: Any = None
    as_text: bool = False

    def export(
        self,
        estimator: Estimator,
        export_path: str,
        checkpoint_path: Any,
        eval_result: Any,
        is_the_final_export: bool,
    ) -> bytes | None:
        options = self.serving_input_receiver_fn, self.assets_extra, self.as_text, checkpoint_path
        return estimator.export_saved_model(export_path, *options) if is_the_final_export else None


@dataclass
class LatestExporter(FinalExporter):
    exports_to_keep: int | None = 5

    def export(
        self,
        estimator: Estimator,
        export_path: str,
        checkpoint_path: Any,
        eval_result: Any,
        is_the_final_export: bool,
    ) -> bytes | None:
        made = super().export(estimator, export_path, checkpoint_path, eval_result, True)
        versions = sorted(filter(str.isdecimal, os.listdir(export_path)), key=int)
        for version in versions[: -(self.exports_to_keep or len(versions))]:
            shutil.rmtree(os.path.join(export_path, version))
        return made


class _Evaluating(CheckpointSaverListener):
    def __init__(self, estimator: Estimator, spec: EvalSpec, last_step: int | None) -> None:
        self._estimator, self._spec, self._last_step = estimator, spec, last_step
        self._evaluated: int | None = None
        self._due: float | None = None
        self.results: tuple[Any, Any] = None, None

    def after_save(self, session: Any, global_step_value: int) -> None:
        if self._due is None:  # The first checkpoint is from before any training.
            self._due = 0.0
        elif time.time() >= self._due:
            self._evaluate(global_step_value, self._last_step is not None and global_step_value >= self._last_step)

    def end(self, session: Any, global_step_value: int) -> None:
        if global_step_value != self._evaluated:
            self._evaluate(global_step_value, is_final=True)

    def _evaluate(self, step: int, is_final: bool) -> None:
        estimator, spec, prefix = self._estimator, self._spec, self._estimator.latest_checkpoint()
        self._evaluated, self._due = step, time.time() + spec.throttle_secs
        found = estimator.evaluate(spec.input_fn, spec.steps, spec.hooks, prefix, spec.name)
        exports = [
            exporter.export(
                estimator, os.path.join(estimator.model_dir, "export", exporter.name), prefix, found, is_final
            )
            for exporter in nest.flatten(spec.exporters or ())
        ]
        self.results = found, exports


def train_and_evaluate(estimator: Estimator, train_spec: TrainSpec, eval_spec: EvalSpec) -> tuple[Any, Any]:
    """The last evaluation's metrics and exports."""
    listener = _Evaluating(estimator, eval_spec, train_spec.max_steps)
    estimator.train(train_spec.input_fn, train_spec.hooks, None, train_spec.max_steps, [listener])
    return listener.results
