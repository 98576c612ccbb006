"""What a program tells an estimator: its settings, and what its model does in each mode."""

import dataclasses
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from levada.core.tensor import Operand
from levada.distribute.world import World
from levada.tf.compat.v1._elements import Operation
from levada.tf.compat.v1.train._monitored import USE_DEFAULT


class ModeKeys:
    TRAIN, EVAL, PREDICT = "train", "eval", "infer"


@dataclass
class EstimatorSpec:
    mode: str
    predictions: Any = None
    loss: Any = None
    train_op: Any = None
    eval_metric_ops: Any = None
    export_outputs: Any = None
    training_chief_hooks: Any = None
    training_hooks: Any = None
    scaffold: Any = None
    evaluation_hooks: Any = None
    prediction_hooks: Any = None

    def __post_init__(self) -> None:
        needed = {
            ModeKeys.TRAIN: ("train_op", "loss"),
            ModeKeys.EVAL: ("loss",),
            ModeKeys.PREDICT: ("predictions",),
        }
        for name in needed.get(self.mode, ()):
            if getattr(self, name) is None:
                raise ValueError(f"Missing {name}, which the mode {self.mode!r} needs.")
        if not isinstance(self.train_op, Operation | Operand | None) or not isinstance(self.loss, Operand | None):
            raise TypeError(
                f"train_op and loss must belong to a graph, but are {self.train_op!r} and {self.loss!r}."
            )
        if self.loss is not None and self.loss.type.is_static and self.loss.type.size != 1:
            raise ValueError(f"Loss must be scalar, given: {self.loss}.")
        self.eval_metric_ops = self.eval_metric_ops or {}
        for name, pair in self.eval_metric_ops.items():
            if not isinstance(pair, tuple) or len(pair) != 2:
                raise TypeError(f"The metric {name!r} must be a (value, update_op) pair, as `tf.metrics` gives.")
        for name in "training_chief_hooks", "training_hooks", "evaluation_hooks", "prediction_hooks":
            setattr(self, name, tuple(getattr(self, name) or ()))

    def _replace(self, **changes: Any) -> Self:
        return dataclasses.replace(self, **changes)


@dataclass
class RunConfig:
    """Every rank evaluates all of the data, so `eval_distribute` changes no result. Nor does `protocol`."""

    model_dir: Any = None
    tf_random_seed: int | None = None
    save_summary_steps: int | None = 100
    save_checkpoints_steps: Any = USE_DEFAULT
    save_checkpoints_secs: Any = USE_DEFAULT
    session_config: Any = None
    keep_checkpoint_max: int | None = 5
    keep_checkpoint_every_n_hours: float = 10000
    log_step_count_steps: int | None = 100
    train_distribute: Any = None
    device_fn: Any = None
    protocol: Any = None
    eval_distribute: Any = None

    master, evaluation_master, task_type, num_ps_replicas = "", "", "worker", 0

    def __post_init__(self) -> None:
        ranks = World() if self.train_distribute is None else self.train_distribute.world
        self.task_id, self.num_worker_replicas, self.is_chief = ranks.rank, ranks.size, ranks.rank == 0
        if self.save_checkpoints_secs is USE_DEFAULT:
            self.save_checkpoints_secs = 600 if self.save_checkpoints_steps is USE_DEFAULT else None
        if self.save_checkpoints_steps is USE_DEFAULT:
            self.save_checkpoints_steps = None
        if None not in (self.save_checkpoints_steps, self.save_checkpoints_secs):
            raise ValueError("`save_checkpoints_steps` and `save_checkpoints_secs` cannot be both set.")

    def replace(self, **changes: Any) -> Self:
        """Setting one of the two periods for checkpoints clears the other."""
        periods: dict[str, Any] = dict.fromkeys(("save_checkpoints_steps", "save_checkpoints_secs"))
        is_changed = any(changes.get(name) is not None for name in periods)
        return dataclasses.replace(self, **(periods if is_changed else {}) | changes)


class WarmStartSettings(NamedTuple):
    ckpt_to_initialize_from: Any
    vars_to_warm_start: Any = ".*"
    var_name_to_vocab_info: Any = None
    var_name_to_prev_var_name: Any = None
