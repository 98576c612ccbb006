"""Callbacks: objects that `fit`, `evaluate` and `predict` tell of their progress."""

from typing import TYPE_CHECKING

from levada.core import lazy

if TYPE_CHECKING:
    from levada.keras.callbacks.averaging import SwapEMAWeights as SwapEMAWeights
    from levada.keras.callbacks.backup import BackupAndRestore as BackupAndRestore
    from levada.keras.callbacks.base import (
        Callback as Callback,
        CallbackList as CallbackList,
        History as History,
        LambdaCallback as LambdaCallback,
        ProgbarLogger as ProgbarLogger,
    )
    from levada.keras.callbacks.monitoring import (
        EarlyStopping as EarlyStopping,
        ModelCheckpoint as ModelCheckpoint,
        ReduceLROnPlateau as ReduceLROnPlateau,
    )
    from levada.keras.callbacks.recording import (
        CSVLogger as CSVLogger,
        LearningRateScheduler as LearningRateScheduler,
        TerminateOnNaN as TerminateOnNaN,
    )
    from levada.keras.callbacks.tensorboard import TensorBoard as TensorBoard

lazy.attach(__name__)
