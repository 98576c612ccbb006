"""Metrics: figures that are gathered over many batches."""

from levada.keras.engine.lazy import lazy_names as _lazy_names
from levada.keras.losses.functions import *
from levada.keras.metrics.base import Mean, MeanMetricWrapper, Metric, Sum
from levada.keras.metrics.functions import *
from levada.keras.metrics.identifiers import MetricFamily as _MetricFamily
from levada.keras.metrics.means import *

_family = _MetricFamily("metrics")
get, serialize, deserialize = _family.get, _family.serialize, _family.deserialize
__getattr__ = _lazy_names(
    __name__,
    {
        "metrics.confusion": "AUC F1Score FBetaScore FalseNegatives FalsePositives Precision PrecisionAtRecall "
        "Recall RecallAtPrecision SensitivityAtSpecificity SpecificityAtSensitivity "
        "TrueNegatives TruePositives",
        "metrics.iou": "BinaryIoU IoU MeanIoU OneHotIoU OneHotMeanIoU",
    },
)
