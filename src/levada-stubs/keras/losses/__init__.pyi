# Written by `make stubs`. Do not edit.
"""Losses: what training makes small."""
from levada.core.tensor import Tensor as _Tensor
from levada.keras.engine.serialization import serialize as serialize
from levada.keras.losses.base import Loss as Loss
from levada.keras.losses.base import LossFunctionWrapper as LossFunctionWrapper
from levada.keras.losses.base import Reduction as Reduction
from levada.keras.losses.classes import BinaryCrossentropy as BinaryCrossentropy
from levada.keras.losses.classes import BinaryFocalCrossentropy as BinaryFocalCrossentropy
from levada.keras.losses.classes import CTC as CTC
from levada.keras.losses.classes import CategoricalCrossentropy as CategoricalCrossentropy
from levada.keras.losses.classes import CategoricalFocalCrossentropy as CategoricalFocalCrossentropy
from levada.keras.losses.classes import CategoricalGeneralizedCrossEntropy as CategoricalGeneralizedCrossEntropy
from levada.keras.losses.classes import CategoricalHinge as CategoricalHinge
from levada.keras.losses.classes import CosineSimilarity as CosineSimilarity
from levada.keras.losses.classes import Dice as Dice
from levada.keras.losses.classes import Hinge as Hinge
from levada.keras.losses.classes import Huber as Huber
from levada.keras.losses.classes import KLDivergence as KLDivergence
from levada.keras.losses.classes import LogCosh as LogCosh
from levada.keras.losses.classes import MeanAbsoluteError as MeanAbsoluteError
from levada.keras.losses.classes import MeanAbsolutePercentageError as MeanAbsolutePercentageError
from levada.keras.losses.classes import MeanSquaredError as MeanSquaredError
from levada.keras.losses.classes import MeanSquaredLogarithmicError as MeanSquaredLogarithmicError
from levada.keras.losses.classes import Poisson as Poisson
from levada.keras.losses.classes import SparseCategoricalCrossentropy as SparseCategoricalCrossentropy
from levada.keras.losses.classes import SquaredHinge as SquaredHinge
from levada.keras.losses.classes import Tversky as Tversky
from levada.keras.losses.functions import binary_crossentropy as binary_crossentropy
from levada.keras.losses.functions import binary_focal_crossentropy as binary_focal_crossentropy
from levada.keras.losses.functions import categorical_crossentropy as categorical_crossentropy
from levada.keras.losses.functions import categorical_focal_crossentropy as categorical_focal_crossentropy
from levada.keras.losses.functions import categorical_generalized_cross_entropy as categorical_generalized_cross_entropy
from levada.keras.losses.functions import categorical_hinge as categorical_hinge
from levada.keras.losses.functions import cosine_similarity as _cosine_similarity
from levada.keras.losses.functions import cosine_similarity as cosine_similarity
from levada.keras.losses.functions import ctc as ctc
from levada.keras.losses.functions import dice as dice
from levada.keras.losses.functions import hinge as hinge
from levada.keras.losses.functions import huber as _huber
from levada.keras.losses.functions import huber as huber
from levada.keras.losses.functions import kl_divergence as _kl_divergence
from levada.keras.losses.functions import kl_divergence as kl_divergence
from levada.keras.losses.functions import log_cosh as _log_cosh
from levada.keras.losses.functions import log_cosh as log_cosh
from levada.keras.losses.functions import mean_absolute_error as _mean_absolute_error
from levada.keras.losses.functions import mean_absolute_error as mean_absolute_error
from levada.keras.losses.functions import mean_absolute_percentage_error as _mean_absolute_percentage_error
from levada.keras.losses.functions import mean_absolute_percentage_error as mean_absolute_percentage_error
from levada.keras.losses.functions import mean_squared_error as _mean_squared_error
from levada.keras.losses.functions import mean_squared_error as mean_squared_error
from levada.keras.losses.functions import mean_squared_logarithmic_error as _mean_squared_logarithmic_error
from levada.keras.losses.functions import mean_squared_logarithmic_error as mean_squared_logarithmic_error
from levada.keras.losses.functions import poisson as poisson
from levada.keras.losses.functions import squared_hinge as squared_hinge
from levada.keras.losses.functions import tversky as tversky
from typing import Any as _Any
KLD = _kl_divergence
MAE = _mean_absolute_error
MAPE = _mean_absolute_percentage_error
MSE = _mean_squared_error
MSLE = _mean_squared_logarithmic_error
cosine = _cosine_similarity
cosine_proximity = _cosine_similarity
def deserialize(config, custom_objects=None) -> _Any: ...
def get(identifier) -> _Any:
    """An instance or a function, for a name, a config, a class or itself. None stays None."""
huber_loss = _huber
kld = _kl_divergence
kullback_leibler_divergence = _kl_divergence
logcosh = _log_cosh
mae = _mean_absolute_error
mape = _mean_absolute_percentage_error
mse = _mean_squared_error
msle = _mean_squared_logarithmic_error
def sparse_categorical_crossentropy(y_true, y_pred, from_logits=False, ignore_class=None, axis=-1, label_smoothing=0.0) -> _Tensor:
    """Each sample's cross-entropy against the number of its class."""
