"""`tf.train`."""

from typing import TYPE_CHECKING

from levada.core import lazy

if TYPE_CHECKING:
    from levada.formats.graph_messages import SaverDef as SaverDef
    from levada.tf.compat.v1._meta_graphs import (
        export_meta_graph as export_meta_graph,
        import_meta_graph as import_meta_graph,
        write_graph as write_graph,
    )
    from levada.tf.compat.v1.summary import summary_iterator as summary_iterator
    from levada.tf.compat.v1.train import queue_runner as queue_runner
    from levada.tf.compat.v1.train._averages import ExponentialMovingAverage as ExponentialMovingAverage
    from levada.tf.compat.v1.train._checkpoints import (
        NewCheckpointReader as NewCheckpointReader,
        checkpoint_exists as checkpoint_exists,
        get_checkpoint_mtimes as get_checkpoint_mtimes,
        init_from_checkpoint as init_from_checkpoint,
        remove_checkpoint as remove_checkpoint,
        update_checkpoint_state as update_checkpoint_state,
    )
    from levada.tf.compat.v1.train._cluster import (
        ClusterSpec as ClusterSpec,
        Server as Server,
        replica_device_setter as replica_device_setter,
    )
    from levada.tf.compat.v1.train._decays import (
        cosine_decay as cosine_decay,
        cosine_decay_restarts as cosine_decay_restarts,
        exponential_decay as exponential_decay,
        inverse_time_decay as inverse_time_decay,
        natural_exp_decay as natural_exp_decay,
        piecewise_constant as piecewise_constant,
        polynomial_decay as polynomial_decay,
    )
    from levada.tf.compat.v1.train._hooks import (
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
    )
    from levada.tf.compat.v1.train._monitored import (
        MonitoredSession as MonitoredSession,
        MonitoredTrainingSession as MonitoredTrainingSession,
        SingularMonitoredSession as SingularMonitoredSession,
    )
    from levada.tf.compat.v1.train._optimizer import Optimizer as Optimizer
    from levada.tf.compat.v1.train._optimizers import (
        AdadeltaOptimizer as AdadeltaOptimizer,
        AdagradOptimizer as AdagradOptimizer,
        AdamOptimizer as AdamOptimizer,
        FtrlOptimizer as FtrlOptimizer,
        GradientDescentOptimizer as GradientDescentOptimizer,
        MomentumOptimizer as MomentumOptimizer,
        ProximalAdagradOptimizer as ProximalAdagradOptimizer,
        ProximalGradientDescentOptimizer as ProximalGradientDescentOptimizer,
        RMSPropOptimizer as RMSPropOptimizer,
    )
    from levada.tf.compat.v1.train._preparing import (
        ChiefSessionCreator as ChiefSessionCreator,
        Scaffold as Scaffold,
        SessionCreator as SessionCreator,
        SessionManager as SessionManager,
        WorkerSessionCreator as WorkerSessionCreator,
    )
    from levada.tf.compat.v1.train._producers import (
        batch as batch,
        batch_join as batch_join,
        input_producer as input_producer,
        limit_epochs as limit_epochs,
        match_filenames_once as match_filenames_once,
        range_input_producer as range_input_producer,
        shuffle_batch as shuffle_batch,
        shuffle_batch_join as shuffle_batch_join,
        slice_input_producer as slice_input_producer,
        string_input_producer as string_input_producer,
    )
    from levada.tf.compat.v1.train._runners import (
        Coordinator as Coordinator,
        LooperThread as LooperThread,
        QueueRunner as QueueRunner,
        add_queue_runner as add_queue_runner,
        start_queue_runners as start_queue_runners,
    )
    from levada.tf.compat.v1.train._saver import Saver as Saver
    from levada.tf.compat.v1.train._saving_hooks import (
        CheckpointSaverHook as CheckpointSaverHook,
        CheckpointSaverListener as CheckpointSaverListener,
        SummarySaverHook as SummarySaverHook,
    )
    from levada.tf.compat.v1.train._steps import (
        create_global_step as create_global_step,
        get_global_step as get_global_step,
        get_or_create_global_step as get_or_create_global_step,
        global_step as global_step,
    )
    from levada.tf.compat.v1.train._supervisor import Supervisor as Supervisor
    from levada.tf.compat.v1.train._synchronous import SyncReplicasOptimizer as SyncReplicasOptimizer
    from levada.tf.train import *

    piecewise_constant_decay = piecewise_constant

lazy.attach(__name__, "tf.train")
