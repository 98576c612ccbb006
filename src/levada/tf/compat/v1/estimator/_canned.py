"""The ready-made estimators. A model is the sum of a linear part and a deep part, or one of them alone.

Variables are never split among servers, so the partitioners are moot.
"""

import copy
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from levada.tf.compat import v1 as tf
from levada.tf.compat.v1.estimator._estimator import Estimator
from levada.tf.compat.v1.estimator._heads import Classification, Head, Regression
from levada.tf.compat.v1.estimator._specs import ModeKeys

_OPTIMIZERS = {"Adagrad": "Adagrad", "Adam": "Adam", "Ftrl": "Ftrl", "RMSProp": "RMSProp", "SGD": "GradientDescent"}
_SUM = tf.losses.Reduction.SUM


@dataclass
class _Part:
    scope: str
    columns: Sequence[Any]
    logits: Callable[[Any, int, bool], Any]
    optimizer: Any
    learning_rate: float
    slot_scope: str = ""
    """TensorFlow partitions the variables of a model of one part, which shows in their slots' names."""

    def minimize(self, loss: Any, step: Any) -> Any:
        if isinstance(chosen := self.optimizer, str):
            if chosen not in _OPTIMIZERS:
                raise ValueError(f"Unsupported optimizer name: {chosen}. Supported names are: {list(_OPTIMIZERS)}")
            chosen = getattr(tf.train, f"{_OPTIMIZERS[chosen]}Optimizer")(self.learning_rate)
        if not isinstance(optimizer := copy.copy(chosen() if callable(chosen) else chosen), tf.train.Optimizer):
            raise ValueError(f"The optimizer must be a name, or one of `tf.compat.v1.train`, not {chosen!r}.")
        optimizer._name, optimizer._made = self.slot_scope + optimizer.get_name(), {}
        return optimizer.minimize(loss, step, tf.trainable_variables(f"{self.scope}/"))


def _summarized(x: Any, tag: str) -> Any:
    tf.summary.scalar(f"{tag}/fraction_of_zero_values", tf.nn.zero_fraction(x))
    tf.summary.histogram(f"{tag}/activation", x)
    return x


def _linear(columns: Any, optimizer: Any, combiner: str, highest_rate: float, slot_scope: str = "") -> _Part:
    def logits(features: Any, width: int, training: bool) -> Any:
        variables: dict[Any, Any] = {}
        y = tf.feature_column.linear_model(features, columns, width, combiner, cols_to_vars=variables)
        (bias,), weights = variables.pop("bias"), [tf.reshape(x, [-1]) for own in variables.values() for x in own]
        if width > 1:
            tf.summary.histogram("bias", bias)
        else:
            tf.summary.scalar("bias", bias[0])
        tf.summary.scalar("fraction_of_zero_weights", tf.nn.zero_fraction(tf.concat(weights, 0)))
        return y if slot_scope else _summarized(y, "linear")

    columns = list(columns or ())
    return _Part(
        "linear", columns, logits, optimizer, min(highest_rate, 1 / math.sqrt(len(columns) or 1)), slot_scope
    )


def _deep(
    columns: Any, optimizer: Any, layers: Any, activation: Any, dropout: Any, batch_norm: bool, *rest: Any
) -> _Part:
    def logits(features: Any, width: int, training: bool) -> Any:
        with tf.variable_scope("input_from_feature_columns"):
            x = tf.feature_column.input_layer(features, columns)
        for number, units in enumerate(layers):
            x = tf.layers.dense(x, units, activation, name=(name := f"hiddenlayer_{number}"))
            if dropout and training:
                x = tf.layers.dropout(x, dropout, training=True)
            if batch_norm:
                x = tf.layers.batch_normalization(
                    x, momentum=0.999, training=training, name=f"{name}/batchnorm_{number}"
                )
            _summarized(x, f"dnn/{name}")
        return _summarized(tf.layers.dense(x, width, name="logits"), "dnn/logits")

    if (columns := list(columns or ())) and layers is None:
        raise ValueError("With dnn_feature_columns, give dnn_hidden_units.")
    return _Part("dnn", columns, logits, optimizer, *rest)


class _Canned(Estimator):
    def __init__(
        self, head: Head, given: Sequence[_Part], model_dir: Any, config: Any, warm_start_from: Any
    ) -> None:
        def model_fn(features: Any, labels: Any, mode: str) -> Any:
            def minimize(loss: Any) -> Any:
                steps = [tf.train.get_global_step(), None]
                return tf.group(*map(lambda part, step: part.minimize(loss, step), parts, steps))

            if not isinstance(features, dict):
                raise ValueError(f"The features must be a dictionary of tensors, not {features!r}.")
            terms = []
            for part in parts:
                with tf.variable_scope(part.scope):
                    terms.append(part.logits(features, head.width, mode == ModeKeys.TRAIN))
            return head.spec(features, labels, mode, tf.add_n(terms), minimize)

        if not (parts := [part for part in given if part.columns]):
            raise ValueError("The estimator needs at least one feature column.")
        super().__init__(model_fn, model_dir, config, None, warm_start_from)


class LinearClassifier(_Canned):
    def __init__(
        self,
        feature_columns: Any,
        model_dir: Any = None,
        n_classes: int = 2,
        weight_column: Any = None,
        label_vocabulary: Any = None,
        optimizer: Any = "Ftrl",
        config: Any = None,
        partitioner: Any = None,
        warm_start_from: Any = None,
        loss_reduction: str = _SUM,
        sparse_combiner: str = "sum",
    ) -> None:
        head = Classification(weight_column, loss_reduction, n_classes, label_vocabulary)
        part = _linear(feature_columns, optimizer, sparse_combiner, 0.2, "part_0/")
        super().__init__(head, [part], model_dir, config, warm_start_from)


class LinearRegressor(_Canned):
    def __init__(
        self,
        feature_columns: Any,
        model_dir: Any = None,
        label_dimension: int = 1,
        weight_column: Any = None,
        optimizer: Any = "Ftrl",
        config: Any = None,
        partitioner: Any = None,
        warm_start_from: Any = None,
        loss_reduction: str = _SUM,
        sparse_combiner: str = "sum",
    ) -> None:
        head = Regression(weight_column, loss_reduction, label_dimension)
        part = _linear(feature_columns, optimizer, sparse_combiner, 0.2, "part_0/")
        super().__init__(head, [part], model_dir, config, warm_start_from)


class DNNClassifier(_Canned):
    def __init__(
        self,
        hidden_units: Sequence[int],
        feature_columns: Any,
        model_dir: Any = None,
        n_classes: int = 2,
        weight_column: Any = None,
        label_vocabulary: Any = None,
        optimizer: Any = "Adagrad",
        activation_fn: Any = tf.nn.relu,
        dropout: float | None = None,
        input_layer_partitioner: Any = None,
        config: Any = None,
        warm_start_from: Any = None,
        loss_reduction: str = _SUM,
        batch_norm: bool = False,
    ) -> None:
        head = Classification(weight_column, loss_reduction, n_classes, label_vocabulary)
        part = _deep(feature_columns, optimizer, hidden_units, activation_fn, dropout, batch_norm, 0.05, "t_0/")
        super().__init__(head, [part], model_dir, config, warm_start_from)


class DNNRegressor(_Canned):
    def __init__(
        self,
        hidden_units: Sequence[int],
        feature_columns: Any,
        model_dir: Any = None,
        label_dimension: int = 1,
        weight_column: Any = None,
        optimizer: Any = "Adagrad",
        activation_fn: Any = tf.nn.relu,
        dropout: float | None = None,
        input_layer_partitioner: Any = None,
        config: Any = None,
        warm_start_from: Any = None,
        loss_reduction: str = _SUM,
        batch_norm: bool = False,
    ) -> None:
        head = Regression(weight_column, loss_reduction, label_dimension)
        part = _deep(feature_columns, optimizer, hidden_units, activation_fn, dropout, batch_norm, 0.05, "t_0/")
        super().__init__(head, [part], model_dir, config, warm_start_from)


class DNNLinearCombinedClassifier(_Canned):
    def __init__(
        self,
        model_dir: Any = None,
        linear_feature_columns: Any = None,
        linear_optimizer: Any = "Ftrl",
        dnn_feature_columns: Any = None,
        dnn_optimizer: Any = "Adagrad",
        dnn_hidden_units: Sequence[int] | None = None,
        dnn_activation_fn: Any = tf.nn.relu,
        dnn_dropout: float | None = None,
        n_classes: int = 2,
        weight_column: Any = None,
        label_vocabulary: Any = None,
        input_layer_partitioner: Any = None,
        config: Any = None,
        warm_start_from: Any = None,
        loss_reduction: str = _SUM,
        batch_norm: bool = False,
        linear_sparse_combiner: str = "sum",
    ) -> None:
        head = Classification(weight_column, loss_reduction, n_classes, label_vocabulary)
        deep = _deep(
            dnn_feature_columns, dnn_optimizer, dnn_hidden_units, dnn_activation_fn, dnn_dropout, batch_norm, 0.001
        )
        linear = _linear(linear_feature_columns, linear_optimizer, linear_sparse_combiner, 0.005)
        super().__init__(head, [deep, linear], model_dir, config, warm_start_from)


class DNNLinearCombinedRegressor(_Canned):
    def __init__(
        self,
        model_dir: Any = None,
        linear_feature_columns: Any = None,
        linear_optimizer: Any = "Ftrl",
        dnn_feature_columns: Any = None,
        dnn_optimizer: Any = "Adagrad",
        dnn_hidden_units: Sequence[int] | None = None,
        dnn_activation_fn: Any = tf.nn.relu,
        dnn_dropout: float | None = None,
        label_dimension: int = 1,
        weight_column: Any = None,
        input_layer_partitioner: Any = None,
        config: Any = None,
        warm_start_from: Any = None,
        loss_reduction: str = _SUM,
        batch_norm: bool = False,
        linear_sparse_combiner: str = "sum",
    ) -> None:
        head = Regression(weight_column, loss_reduction, label_dimension)
        deep = _deep(
            dnn_feature_columns, dnn_optimizer, dnn_hidden_units, dnn_activation_fn, dnn_dropout, batch_norm, 0.001
        )
        linear = _linear(linear_feature_columns, linear_optimizer, linear_sparse_combiner, 0.005)
        super().__init__(head, [deep, linear], model_dir, config, warm_start_from)
