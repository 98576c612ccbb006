# Written by `make stubs`. Do not edit.
"""Metrics: figures that are gathered over many batches."""
from levada.keras.engine.serialization import serialize as serialize
from levada.keras.losses import sparse_categorical_crossentropy as sparse_categorical_crossentropy
from levada.keras.losses.functions import binary_crossentropy as binary_crossentropy
from levada.keras.losses.functions import binary_focal_crossentropy as binary_focal_crossentropy
from levada.keras.losses.functions import categorical_crossentropy as categorical_crossentropy
from levada.keras.losses.functions import categorical_focal_crossentropy as categorical_focal_crossentropy
from levada.keras.losses.functions import categorical_hinge as categorical_hinge
from levada.keras.losses.functions import hinge as hinge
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
from levada.keras.metrics.base import Mean as Mean
from levada.keras.metrics.base import MeanMetricWrapper as MeanMetricWrapper
from levada.keras.metrics.base import Metric as Metric
from levada.keras.metrics.base import Sum as Sum
from levada.keras.metrics.confusion import AUC as AUC
from levada.keras.metrics.confusion import F1Score as F1Score
from levada.keras.metrics.confusion import FBetaScore as FBetaScore
from levada.keras.metrics.confusion import FalseNegatives as FalseNegatives
from levada.keras.metrics.confusion import FalsePositives as FalsePositives
from levada.keras.metrics.confusion import Precision as Precision
from levada.keras.metrics.confusion import PrecisionAtRecall as PrecisionAtRecall
from levada.keras.metrics.confusion import Recall as Recall
from levada.keras.metrics.confusion import RecallAtPrecision as RecallAtPrecision
from levada.keras.metrics.confusion import SensitivityAtSpecificity as SensitivityAtSpecificity
from levada.keras.metrics.confusion import SpecificityAtSensitivity as SpecificityAtSensitivity
from levada.keras.metrics.confusion import TrueNegatives as TrueNegatives
from levada.keras.metrics.confusion import TruePositives as TruePositives
from levada.keras.metrics.functions import accuracy as accuracy
from levada.keras.metrics.functions import binary_accuracy as binary_accuracy
from levada.keras.metrics.functions import categorical_accuracy as categorical_accuracy
from levada.keras.metrics.functions import concordance_correlation as concordance_correlation
from levada.keras.metrics.functions import cosine_similarity as _cosine_similarity
from levada.keras.metrics.functions import cosine_similarity as cosine_similarity
from levada.keras.metrics.functions import pearson_correlation as pearson_correlation
from levada.keras.metrics.functions import sparse_categorical_accuracy as sparse_categorical_accuracy
from levada.keras.metrics.functions import sparse_top_k_categorical_accuracy as sparse_top_k_categorical_accuracy
from levada.keras.metrics.functions import top_k_categorical_accuracy as top_k_categorical_accuracy
from levada.keras.metrics.iou import BinaryIoU as BinaryIoU
from levada.keras.metrics.iou import IoU as IoU
from levada.keras.metrics.iou import MeanIoU as MeanIoU
from levada.keras.metrics.iou import OneHotIoU as OneHotIoU
from levada.keras.metrics.iou import OneHotMeanIoU as OneHotMeanIoU
from levada.keras.metrics.means import Accuracy as Accuracy
from levada.keras.metrics.means import BinaryAccuracy as BinaryAccuracy
from levada.keras.metrics.means import BinaryCrossentropy as BinaryCrossentropy
from levada.keras.metrics.means import CategoricalAccuracy as CategoricalAccuracy
from levada.keras.metrics.means import CategoricalCrossentropy as CategoricalCrossentropy
from levada.keras.metrics.means import CategoricalHinge as CategoricalHinge
from levada.keras.metrics.means import ConcordanceCorrelation as ConcordanceCorrelation
from levada.keras.metrics.means import CosineSimilarity as CosineSimilarity
from levada.keras.metrics.means import Hinge as Hinge
from levada.keras.metrics.means import KLDivergence as KLDivergence
from levada.keras.metrics.means import LogCoshError as LogCoshError
from levada.keras.metrics.means import MeanAbsoluteError as MeanAbsoluteError
from levada.keras.metrics.means import MeanAbsolutePercentageError as MeanAbsolutePercentageError
from levada.keras.metrics.means import MeanSquaredError as MeanSquaredError
from levada.keras.metrics.means import MeanSquaredLogarithmicError as MeanSquaredLogarithmicError
from levada.keras.metrics.means import PearsonCorrelation as PearsonCorrelation
from levada.keras.metrics.means import Poisson as Poisson
from levada.keras.metrics.means import R2Score as R2Score
from levada.keras.metrics.means import RootMeanSquaredError as RootMeanSquaredError
from levada.keras.metrics.means import SparseCategoricalAccuracy as SparseCategoricalAccuracy
from levada.keras.metrics.means import SparseCategoricalCrossentropy as SparseCategoricalCrossentropy
from levada.keras.metrics.means import SparseTopKCategoricalAccuracy as SparseTopKCategoricalAccuracy
from levada.keras.metrics.means import SquaredHinge as SquaredHinge
from levada.keras.metrics.means import TopKCategoricalAccuracy as TopKCategoricalAccuracy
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
    """A metric or a function, for a name, a config, a class or itself."""
kld = _kl_divergence
kullback_leibler_divergence = _kl_divergence
logcosh = _log_cosh
mae = _mean_absolute_error
mape = _mean_absolute_percentage_error
mse = _mean_squared_error
msle = _mean_squared_logarithmic_error
