"""Metrics: figures that are gathered over many batches."""

from levada.keras.engine.lazy import lazy_names as _lazy_names
from levada.keras.engine.serialization import serialize
from levada.keras.losses.functions import *
from levada.keras.metrics.base import Mean, MeanMetricWrapper, Metric, Sum
from levada.keras.metrics.functions import *
from levada.keras.metrics.identifiers import deserialize, get
from levada.keras.metrics.means import *

__getattr__ = _lazy_names(
    __name__,
    {
        "metrics.confusion": "AUC F1Score FBetaScore FalseNegatives FalsePositives Precision PrecisionAtRecall "
        "Recall RecallAtPrecision SensitivityAtSpecificity SpecificityAtSensitivity "
        "TrueNegatives TruePositives",
        "metrics.iou": "BinaryIoU IoU MeanIoU OneHotIoU OneHotMeanIoU",
    },
)
