"""`tf.estimator`."""

from levada.tf.compat.v1._spelling import namespace

__getattr__ = namespace(
    __name__,
    {
        "estimator._canned": """
            DNNClassifier DNNLinearCombinedClassifier DNNLinearCombinedRegressor DNNRegressor LinearClassifier
            LinearRegressor
        """,
        "estimator._estimator": "Estimator",
        "estimator._specs": "EstimatorSpec ModeKeys RunConfig WarmStartSettings",
        "estimator._training": "EvalSpec FinalExporter LatestExporter TrainSpec train_and_evaluate",
        "train": """
            CheckpointSaverHook CheckpointSaverListener FeedFnHook FinalOpsHook GlobalStepWaiterHook
            LoggingTensorHook NanLossDuringTrainingError NanTensorHook SecondOrStepTimer SessionRunArgs
            SessionRunContext SessionRunHook SessionRunValues StepCounterHook StopAtStepHook SummarySaverHook
        """,
    },
)
