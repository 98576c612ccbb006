"""Keras models as scikit-learn estimators. Importing this needs scikit-learn."""

import inspect
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, TransformerMixin
from sklearn.metrics import accuracy_score
from sklearn.utils.validation import check_is_fitted

from levada.core import lazy
from levada.keras.engine.model import Model
from levada.keras.models import clone_model

if TYPE_CHECKING:
    from levada.keras import wrappers as scikit_learn  # noqa: F401


class _Estimator(BaseEstimator):
    model_: Model

    def _targets(self, y: Any) -> Any:
        return y

    def _outputs(self, x: Any, **kwargs: Any) -> np.ndarray:
        check_is_fitted(self, "model_")
        return self.model_.predict(x, verbose=kwargs.pop("verbose", 0), **kwargs)


class _Classifier(ClassifierMixin, _Estimator):
    def _targets(self, y: Any) -> np.ndarray:
        """The number of each label's class. Targets that are one-hot already stay so."""
        y = np.asarray(y)
        if y.ndim == 2 and y.shape[1] > 1:
            self.classes_ = np.arange(y.shape[1])
            return y
        self.classes_, numbers = np.unique(y.ravel(), return_inverse=True)
        return numbers

    def predict_proba(self, x: Any, **kwargs: Any) -> np.ndarray:
        scores = self._outputs(x, **kwargs)
        return np.hstack([1 - scores, scores]) if scores.shape[1] == 1 else scores

    def predict(self, x: Any, **kwargs: Any) -> np.ndarray:
        best = self.predict_proba(x, **kwargs).argmax(-1)
        return self.classes_[best]

    def score(self, x: Any, y: Any, sample_weight: Any = None, **kwargs: Any) -> float:
        y = np.asarray(y)
        labels = y.argmax(-1) if y.ndim == 2 and y.shape[1] > 1 else y
        return accuracy_score(labels, self.predict(x, **kwargs), sample_weight=sample_weight)


class _Regressor(RegressorMixin, _Estimator):
    def predict(self, x: Any, **kwargs: Any) -> np.ndarray:
        values = self._outputs(x, **kwargs)
        return values[:, 0] if values.shape[1:] == (1,) else values


def _for_loss(model: Model, targets: np.ndarray) -> np.ndarray:
    """Numbers of classes, one-hot if the model's loss needs them so."""
    loss = (
        model.loss
        if isinstance(model.loss, str)
        else getattr(model.loss, "name", getattr(model.loss, "__name__", ""))
    )
    needs_one_hot = loss.lower().startswith("categorical") and np.ndim(targets) == 1
    return np.eye(targets.max() + 1, dtype=np.float32)[targets] if needs_one_hot else targets


class _Wrapper(_Estimator):
    """`model` is a compiled model, or a function that makes one from `X`, `y` and `model_kwargs`."""

    def __init__(
        self, model: Any, warm_start: bool = False, model_kwargs: Any = None, fit_kwargs: Any = None
    ) -> None:
        self.model, self.warm_start, self.model_kwargs, self.fit_kwargs = (
            model,
            warm_start,
            model_kwargs,
            fit_kwargs,
        )

    def __sklearn_clone__(self) -> Self:
        return type(self)(**self.get_params(deep=False))

    def fit(self, X: Any, y: Any, **kwargs: Any) -> Self:
        y = self._targets(y)
        if not (self.warm_start and hasattr(self, "model_")):
            self.model_ = self._new_model(X, y)
        self.history_ = self.model_.fit(X, y, **(self.fit_kwargs or {}) | kwargs)
        return self

    def _new_model(self, X: Any, y: Any) -> Model:
        if not isinstance(self.model, Model):
            return self.model(X=X, y=y, **self.model_kwargs or {})
        if self.warm_start:
            return self.model
        if (config := self.model.get_compile_config()) is None:
            raise RuntimeError("The model must be compiled before it is wrapped.")
        copy = clone_model(self.model)
        copy.compile_from_config(config)
        return copy


class SKLearnClassifier(_Classifier, _Wrapper):
    """The model is given one-hot targets, or for two classes, one column."""

    def _targets(self, y: Any) -> np.ndarray:
        targets = super()._targets(y)
        if targets.ndim == 2:
            return targets
        return (
            targets[:, None] if len(self.classes_) == 2 else np.eye(len(self.classes_), dtype=np.float32)[targets]
        )


class SKLearnRegressor(_Regressor, _Wrapper):
    def _targets(self, y: Any) -> np.ndarray:
        return np.asarray(y).reshape(len(y), -1)


class SKLearnTransformer(TransformerMixin, _Wrapper):
    def transform(self, X: Any) -> np.ndarray:
        return self._outputs(X)


class _OldWrapper(_Estimator):
    """Keras 2's wrapper. Each parameter goes to `build_fn` or to `fit`, whichever names it.

    Without a `build_fn`, a subclass's `__call__` builds the model.
    """

    def __init__(self, build_fn: Callable[..., Model] | None = None, **sk_params: Any) -> None:
        self.build_fn, self.sk_params = build_fn, dict[str, Any]()
        self.set_params(**sk_params)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {**self.sk_params, "build_fn": self.build_fn}

    def set_params(self, **params: Any) -> Self:
        self.build_fn = params.pop("build_fn", self.build_fn)
        self.sk_params |= params
        if (
            unused := self.sk_params.keys()
            - self._taken_by(self.build_fn or self)
            - self._taken_by(Model.fit).keys()
        ):
            raise ValueError(f"Neither `build_fn` nor `fit` takes {sorted(unused)}.")
        return self

    def _taken_by(self, function: Callable[..., Any]) -> dict[str, Any]:
        names = inspect.signature(function).parameters
        return {name: value for name, value in self.sk_params.items() if name in names}

    def fit(self, x: Any, y: Any, **kwargs: Any) -> Self:
        build = self.build_fn or self
        self.model = self.model_ = build(**self._taken_by(build))
        self.history = self.model.fit(
            x, _for_loss(self.model, self._targets(y)), **self._taken_by(Model.fit) | kwargs
        ).history
        return self


class KerasClassifier(_Classifier, _OldWrapper): ...


class KerasRegressor(_Regressor, _OldWrapper):
    def score(self, x: Any, y: Any, sample_weight: Any = None, **kwargs: Any) -> float:
        """The negative of the loss."""
        kwargs.setdefault("verbose", 0)
        return -self.model.evaluate(x, y, sample_weight=sample_weight, return_dict=True, **kwargs)["loss"]


lazy.attach(__name__)
