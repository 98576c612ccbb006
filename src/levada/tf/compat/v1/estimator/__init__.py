"""`tf.estimator`."""

from typing import TYPE_CHECKING

from levada.core import lazy

if TYPE_CHECKING:
    from levada.tf.compat.v1.estimator import export as export, inputs as inputs
    from levada.tf.compat.v1.estimator._canned import (
        DNNClassifier as DNNClassifier,
        DNNLinearCombinedClassifier as DNNLinearCombinedClassifier,
        DNNLinearCombinedRegressor as DNNLinearCombinedRegressor,
        DNNRegressor as DNNRegressor,
        LinearClassifier as LinearClassifier,
        LinearRegressor as LinearRegressor,
    )
    from levada.tf.compat.v1.estimator._estimator import Estimator as Estimator
    from levada.tf.compat.v1.estimator._specs import (
        EstimatorSpec as EstimatorSpec,
        ModeKeys as ModeKeys,
        RunConfig as RunConfig,
        WarmStartSettings as WarmStartSettings,
    )
    from levada.tf.compat.v1.estimator._training import (
        EvalSpec as EvalSpec,
        FinalExporter as FinalExporter,
        LatestExporter as LatestExporter,
        TrainSpec as TrainSpec,
        train_and_evaluate as train_and_evaluate,
    )
    from levada.tf.compat.v1.train import (
        CheckpointSaverHook as CheckpointSaverHook,
        CheckpointSaverListener as CheckpointSaverListener,
        FeedFnHook as FeedFnHook,
        FinalOpsHook as FinalOpsHook,
        GlobalStepWaiterHook as GlobalStepWaiterHook,
        LoggingTensorHook as LoggingTensorHook,
        NanLossDuringTrainingError as NanLossDuringTrainingError,
        NanTensorHook as NanTensorHook,
        SecondOrStepTimer as SecondOrStepTimer,
        SessionRunArgs as SessionRunArgs,
        SessionRunContext as SessionRunContext,
        SessionRunHook as SessionRunHook,
        SessionRunValues as SessionRunValues,
        StepCounterHook as StepCounterHook,
        StopAtStepHook as StopAtStepHook,
        SummarySaverHook as SummarySaverHook,
    )

lazy.attach(__name__, "tf.estimator")
