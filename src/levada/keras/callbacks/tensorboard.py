"""The callback that writes training's progress for TensorBoard."""

import json
import os
import time
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from levada.formats import atomic
from levada.formats.events import EventFile, GraphNode
from levada.keras.callbacks.base import Callback
from levada.keras.saving.outline import outline

Logs = Mapping[str, Any] | None


class TensorBoard(Callback):
    """Writes the runs `train` and `validation` in `log_dir`. `batch_size` is from Keras 2, and changes nothing."""

    _is_for_chief = True

    def __init__(
        self,
        log_dir: str | os.PathLike[str] = "logs",
        histogram_freq: int = 0,
        write_graph: bool = True,
        write_images: bool = False,
        write_steps_per_second: bool = False,
        update_freq: str | int = "epoch",
        profile_batch: Any = 0,
        embeddings_freq: int = 0,
        embeddings_metadata: str | Mapping[str, str] | None = None,
        *,
        batch_size: int | None = None,
        write_grads: bool = False,
    ) -> None:
        super().__init__()
        if update_freq not in ("epoch", "batch") and not (isinstance(update_freq, int) and update_freq > 0):
            raise ValueError(f"`update_freq` must be 'epoch', 'batch' or a number of batches, not {update_freq!r}.")
        for name, value in {"profile_batch": profile_batch, "write_grads": write_grads}.items():
            if value:
                warnings.warn(f"Levada's TensorBoard callback writes nothing for `{name}`.", stacklevel=2)
        self.log_dir = os.fspath(log_dir)
        self.histogram_freq, self.write_graph, self.write_images = histogram_freq, write_graph, write_images
        self.write_steps_per_second = write_steps_per_second
        self.update_freq = 1 if update_freq == "batch" else update_freq
        self.embeddings_freq, self.embeddings_metadata = embeddings_freq, embeddings_metadata
        self._files: dict[str, EventFile] = {}
        self._steps = 0
        self._epoch_start = self._steps, time.perf_counter()

    def _file(self, run: str) -> EventFile:
        if run not in self._files:
            self._files[run] = EventFile(Path(self.log_dir, run))
            if run == "train" and self.write_graph:
                steps = outline(self.model, expand_nested=True)
                self._files[run].graph(
                    GraphNode(x.path, x.kind, x.sources, [y.type for y in x.outputs]) for x in steps
                )
        return self._files[run]

    def _write_logs(self, run: str, pattern: str, logs: Logs, step: int) -> None:
        for name, value in (logs or {}).items():
            if np.size(value) == 1:
                self._file(run).scalar(pattern.format(name), value, step)

    def on_epoch_begin(self, epoch: int, logs: Logs = None) -> None:
        self._epoch_start = self._steps, time.perf_counter()

    def on_train_batch_end(self, batch: int, logs: Logs = None) -> None:
        self._steps += 1
        if isinstance(self.update_freq, int) and self._steps % self.update_freq == 0:
            self._write_logs("train", "batch_{}", logs, self._steps)

    def on_test_end(self, logs: Logs = None) -> None:
        if self.model.optimizer is not None:
            step = int(self.model.optimizer.iterations)
            self._write_logs("validation", "evaluation_{}_vs_iterations", logs, step)

    def on_epoch_end(self, epoch: int, logs: Logs = None) -> None:
        logs = logs or {}
        training = {name: value for name, value in logs.items() if not name.startswith("val_")}
        validation = {name.removeprefix("val_"): value for name, value in logs.items() if name not in training}
        if self.model.optimizer is not None:
            training["learning_rate"] = float(self.model.optimizer.learning_rate)
        if self.write_steps_per_second:
            steps, start = self._epoch_start
            training["steps_per_second"] = (self._steps - steps) / (time.perf_counter() - start)
        self._write_logs("train", "epoch_{}", training, epoch)
        self._write_logs("validation", "epoch_{}", validation, epoch)
        if self.histogram_freq and epoch % self.histogram_freq == 0:
            self._write_weights(epoch)
        if self.embeddings_freq and epoch % self.embeddings_freq == 0:
            self._write_embeddings()

    def _write_weights(self, epoch: int) -> None:
        for weight in self.model.weights:
            name, values = getattr(weight, "path", weight.name), np.asarray(weight)
            self._file("train").histogram(f"{name}/histogram", values, epoch)
            if self.write_images and values.size:  # A column for each unit or filter, in grey.
                rows = np.atleast_2d(values).astype(np.float32)
                rows = (rows - rows.min()) / (np.ptp(rows) or 1)
                self._file("train").images(f"{name}/image", rows.reshape(1, -1, rows.shape[-1], 1), epoch)

    def _write_embeddings(self) -> None:
        """The tables, and the list of them that TensorBoard's projector reads."""
        entries, labels = [], self.embeddings_metadata
        for number, layer in enumerate(x for x in self.model._flatten_layers() if hasattr(x, "embeddings")):
            fields = {
                "tensor_name": layer.name,
                "tensor_path": f"embedding-{number}.tsv",
                "metadata_path": labels.get(layer.name, "")
                if isinstance(labels, Mapping)
                else os.fspath(labels or ""),
            }
            with atomic.replacing(Path(self.log_dir, fields["tensor_path"])) as draft:
                np.savetxt(draft, np.asarray(layer.embeddings), "%.9g", delimiter="\t")
            text = " ".join(f"{key}: {json.dumps(value, ensure_ascii=False)}" for key, value in fields.items())
            entries.append(f"embeddings {{ {text} }}\n")
        atomic.write(Path(self.log_dir, "projector_config.pbtxt"), "".join(entries).encode())
