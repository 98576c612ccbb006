"""Callbacks: objects that `fit`, `evaluate` and `predict` tell of their progress."""

from levada.keras.engine.lazy import lazy_names as _lazy_names

__getattr__ = _lazy_names(
    __name__,
    {
        "callbacks.backup": "BackupAndRestore",
        "callbacks.base": "Callback CallbackList History LambdaCallback ProgbarLogger",
        "callbacks.monitoring": "EarlyStopping ModelCheckpoint ReduceLROnPlateau",
        "callbacks.recording": "CSVLogger LearningRateScheduler TerminateOnNaN",
        "callbacks.tensorboard": "TensorBoard",
    },
)
