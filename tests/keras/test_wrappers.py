"""Models as scikit-learn estimators."""

import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from levada import keras
from levada.keras.wrappers import KerasClassifier, SKLearnClassifier, SKLearnRegressor

POINTS = np.random.RandomState(0).normal(50, 10, (60, 3))
NAMES = np.array(["ant", "bee", "cat"])[POINTS.argmax(1)]
FIT = {"epochs": 10, "verbose": 0}


def linear(units=3, activation="softmax", loss="categorical_crossentropy", rate=1.0, X=None, y=None):
    model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(units, activation, kernel_initializer="zeros")])
    model.compile(keras.optimizers.SGD(rate), loss, run_eagerly=True)
    return model


@pytest.mark.parametrize(
    ("estimator", "parameter", "values"),
    [
        (SKLearnClassifier(linear, fit_kwargs=FIT), "model_kwargs", [{"rate": 0.0}, {"rate": 1.0}]),
        (KerasClassifier(linear, **FIT), "rate", [0.0, 1.0]),
    ],
)
def test_a_search_over_a_pipeline_finds_the_rate_that_learns(estimator, parameter, values):
    key = f"{type(estimator).__name__.lower()}__{parameter}"
    search = GridSearchCV(make_pipeline(StandardScaler(), estimator), {key: values}, cv=2).fit(POINTS, NAMES)
    assert search.best_params_ == {key: values[1]}
    assert (search.predict(POINTS) == NAMES).mean() > 0.85


def test_a_wrapped_model_is_cloned_and_not_trained():
    model, sums = linear(1, None, "mse", 0.2), POINTS.sum(1)
    assert (
        make_pipeline(StandardScaler(), SKLearnRegressor(model, fit_kwargs=FIT))
        .fit(POINTS, sums)
        .score(POINTS, sums)
        > 0.99
    )
    assert not model.get_weights()[0].any()
