"""Keras: layers, models and the training loop, in each of its dialects."""

from typing import TYPE_CHECKING

from levada import runtime as _runtime
from levada.core import lazy
from levada.keras import dialects as _dialects

if TYPE_CHECKING:
    from levada.keras import (
        activations as activations,
        applications as applications,
        backend as backend,
        callbacks as callbacks,
        config as config,
        constraints as constraints,
        datasets as datasets,
        engine as engine,
        export as export,
        initializers as initializers,
        layers as layers,
        losses as losses,
        metrics as metrics,
        mixed_precision as mixed_precision,
        models as models,
        ops as ops,
        optimizers as optimizers,
        preprocessing as preprocessing,
        random,  # `import *` must not hide Python's own from a program of Keras 2.
        regularizers as regularizers,
        saving as saving,
        tree as tree,
        utils as utils,
        wrappers,  # Not for `import *`, since it needs scikit-learn.
    )
    from levada.keras._private import src  # Not for `import *`.
    from levada.keras.backend._state import name_scope as name_scope
    from levada.keras.engine.input_layer import Input as Input
    from levada.keras.engine.input_spec import InputSpec as InputSpec
    from levada.keras.engine.layer import Layer as Layer
    from levada.keras.engine.model import Functional as Functional, Model as Model
    from levada.keras.engine.policy import DTypePolicy as DTypePolicy
    from levada.keras.engine.sequential import Sequential as Sequential
    from levada.keras.engine.symbolic import KerasTensor as KerasTensor
    from levada.keras.engine.weights import Variable as Variable
    from levada.keras.initializers import Initializer as Initializer
    from levada.keras.losses import Loss as Loss
    from levada.keras.metrics import Metric as Metric
    from levada.keras.optimizers import Optimizer as Optimizer
    from levada.keras.regularizers import Regularizer as Regularizer

    __version__: str


def version() -> str:
    """The release of Keras whose behaviour this program gets."""
    return _dialects.current().version


def _by_dialect(name: str) -> str:
    if name != "__version__":
        raise AttributeError(name)
    return version()


lazy.attach(__name__, fallback=_by_dialect)
