"""What a ready-made estimator does with its logits: its predictions, its loss and its metrics."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from levada import ops
from levada.core.conversion import as_array
from levada.core.errors import InvalidArgumentError
from levada.data import columns
from levada.tf._conventions import op
from levada.tf.compat import v1 as tf
from levada.tf.compat.v1.estimator._specs import EstimatorSpec, ModeKeys
from levada.tf.compat.v1.estimator.export import ClassificationOutput, PredictOutput, RegressionOutput


@dataclass
class Head:
    weight_column: Any
    loss_reduction: str
    width: int
    """The number of logits."""

    def _predictions(self, logits: Any) -> dict[str, Any]:
        raise NotImplementedError

    def _served(self, predictions: dict[str, Any]) -> dict[str, PredictOutput]:
        """The signatures that take serialized examples."""
        raise NotImplementedError

    def _targets(self, labels: Any) -> Any:
        raise NotImplementedError

    def _losses(self, targets: Any, logits: Any) -> Any:
        raise NotImplementedError

    def _metrics(self, targets: Any, predictions: dict[str, Any], weights: Any) -> dict[str, Any]:
        raise NotImplementedError

    def spec(self, features: Any, labels: Any, mode: str, logits: Any, minimize: Callable[[Any], Any]) -> Any:
        predictions = self._predictions(logits)
        if mode == ModeKeys.PREDICT:
            outputs = self._served(predictions) | {"predict": PredictOutput(predictions)}
            return EstimatorSpec(mode, predictions, export_outputs=outputs)
        if labels is None:
            raise ValueError("Training and evaluating need labels, but input_fn returns only features.")
        column = self.weight_column
        column = tf.feature_column.numeric_column(column) if isinstance(column, str) else column
        weights = 1.0 if column is None else tf.feature_column.input_layer(features, [column])
        losses = self._losses(targets := self._targets(labels), logits)
        loss = tf.losses.compute_weighted_loss(losses, weights, reduction=self.loss_reduction)
        if mode == ModeKeys.TRAIN:
            if self.loss_reduction == tf.losses.Reduction.SUM:
                tf.summary.scalar("average_loss", loss / tf.reduce_sum(weights * tf.ones_like(losses)))
            step = tf.group(minimize(loss), *tf.get_collection(tf.GraphKeys.UPDATE_OPS))
            return EstimatorSpec(mode, predictions, loss, step)
        metrics = {"average_loss": tf.metrics.mean(losses, weights), **self._metrics(targets, predictions, weights)}
        return EstimatorSpec(mode, predictions, loss, eval_metric_ops=metrics)


@op
def _with_width(labels: Any, width: int, name: str | None = None) -> Any:
    labels = ops.cast(labels, "float32")
    return ops.ensure_shape(
        ops.reshape(labels, [ops.shape(labels)[0], -1]) if labels.shape.rank != 2 else labels, (None, width)
    )


class Regression(Head):
    def _predictions(self, logits: Any) -> dict[str, Any]:
        return {"predictions": logits}

    def _served(self, predictions: dict[str, Any]) -> dict[str, PredictOutput]:
        return dict.fromkeys(("serving_default", "regression"), RegressionOutput(predictions["predictions"]))

    def _targets(self, labels: Any) -> Any:
        return _with_width(labels, self.width)

    def _losses(self, targets: Any, logits: Any) -> Any:
        return tf.squared_difference(targets, logits)

    def _metrics(self, targets: Any, predictions: dict[str, Any], weights: Any) -> dict[str, Any]:
        means = {"label/mean": targets, "prediction/mean": predictions["predictions"]}
        return {name: tf.metrics.mean(x, weights) for name, x in means.items()}


@op
def _class_ids(labels: Any, names: Sequence[bytes], by_name: bool, name: str | None = None) -> Any:
    """Two classes may also be told apart by a probability."""
    if (labels.dtype.kind == "S") != by_name:
        raise ValueError(
            f"Labels are strings if, and only if, there is a label_vocabulary. These are {labels.type}."
        )
    ids = columns.vocabulary("labels", names, labels.dtype, -1, 0).ids({"labels": labels}) if by_name else labels

    def checked(ids: Any, labels: Any) -> Any:
        if (wrong := (ids < 0) | (ids > len(names) - 1)).any():
            raise InvalidArgumentError(
                f"The label {labels.flat[wrong.argmax()]} is not one of the {len(names)} classes."
            )

    ops.host_call(checked, [ids, labels], [])
    return ops.cast(ops.reshape(ids, [-1, 1]), "float32" if len(names) == 2 else "int64")


class Classification(Head):
    """Two classes have one logit."""

    def __init__(self, weight_column: Any, loss_reduction: str, classes: int, vocabulary: Any) -> None:
        if classes < 2 or len(vocabulary or range(classes)) != classes:
            raise ValueError(f"n_classes, {classes}, must be at least 2, and the length of any label_vocabulary.")
        super().__init__(weight_column, loss_reduction, 1 if classes == 2 else classes)
        self._names = as_array(list(vocabulary or map(str, range(classes)))).tolist()
        self._has_vocabulary = vocabulary is not None

    def _predictions(self, logits: Any) -> dict[str, Any]:
        every = logits if self.width > 1 else tf.concat([tf.zeros_like(logits), logits], 1)
        ids, rows = tf.expand_dims(tf.argmax(every, 1), 1), [tf.shape(logits)[0], 1]
        return {
            "logits": logits,
            **({} if self.width > 1 else {"logistic": tf.sigmoid(logits)}),
            "probabilities": tf.nn.softmax(every),
            "class_ids": ids,
            "classes": tf.gather(self._names, ids),
            "all_class_ids": tf.tile([list(range(len(self._names)))], rows),
            "all_classes": tf.tile([self._names], rows),
        }

    def _served(self, predictions: dict[str, Any]) -> dict[str, PredictOutput]:
        classes = ClassificationOutput(predictions["probabilities"], predictions["all_classes"])
        served: dict[str, PredictOutput] = {"serving_default": classes, "classification": classes}
        return served | ({"regression": RegressionOutput(predictions["logistic"])} if self.width == 1 else {})

    def _targets(self, labels: Any) -> Any:
        return _class_ids(labels, self._names, self._has_vocabulary)

    def _losses(self, targets: Any, logits: Any) -> Any:
        if self.width == 1:
            return tf.nn.sigmoid_cross_entropy_with_logits(labels=targets, logits=logits)
        return tf.expand_dims(
            tf.nn.sparse_softmax_cross_entropy_with_logits(labels=targets[:, 0], logits=logits), 1
        )

    def _metrics(self, targets: Any, predictions: dict[str, Any], weights: Any) -> dict[str, Any]:
        ids = tf.cast(predictions["class_ids"], targets.dtype)
        found = {"accuracy": tf.metrics.accuracy(targets, ids, weights)}
        if self.width > 1:
            return found
        chance, share = predictions["logistic"], tf.metrics.mean(targets, weights)
        return found | {
            "accuracy_baseline": (tf.maximum(share[0], 1 - share[0]), share[1]),
            "auc": tf.metrics.auc(targets, chance, weights),
            "auc_precision_recall": tf.metrics.auc(targets, chance, weights, curve="PR"),
            "label/mean": share,
            "precision": tf.metrics.precision(targets, ids, weights),
            "prediction/mean": tf.metrics.mean(chance, weights),
            "recall": tf.metrics.recall(targets, ids, weights),
        }
