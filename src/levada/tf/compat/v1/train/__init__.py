"""`tf.train`."""

from levada.tf.compat.v1._spelling import namespace

__getattr__ = namespace(
    __name__,
    {
        "train._averages": "ExponentialMovingAverage",
        "train._cluster": "ClusterSpec Server replica_device_setter",
        "train._decays": """
            cosine_decay cosine_decay_restarts exponential_decay inverse_time_decay natural_exp_decay
            piecewise_constant piecewise_constant_decay=piecewise_constant polynomial_decay
        """,
        "train._hooks": """
            FeedFnHook FinalOpsHook GlobalStepWaiterHook
            LoggingTensorHook NanLossDuringTrainingError NanTensorHook SecondOrStepTimer SessionRunArgs
            SessionRunContext SessionRunHook SessionRunValues StepCounterHook StopAtStepHook
        """,
        "train._monitored": "MonitoredSession MonitoredTrainingSession SingularMonitoredSession",
        "train._preparing": "ChiefSessionCreator Scaffold SessionCreator SessionManager WorkerSessionCreator",
        "train._producers": """
            batch batch_join input_producer limit_epochs match_filenames_once range_input_producer shuffle_batch
            shuffle_batch_join slice_input_producer string_input_producer
        """,
        "train._runners": "Coordinator LooperThread QueueRunner add_queue_runner start_queue_runners",
        "train._saving_hooks": "CheckpointSaverHook CheckpointSaverListener SummarySaverHook",
        "train._synchronous": "SyncReplicasOptimizer",
        "train._supervisor": "Supervisor",
        "train._optimizer": "Optimizer",
        "train._optimizers": """
            AdadeltaOptimizer AdagradOptimizer AdamOptimizer FtrlOptimizer GradientDescentOptimizer
            MomentumOptimizer ProximalAdagradOptimizer ProximalGradientDescentOptimizer RMSPropOptimizer
        """,
        "train._saver": "Saver",
        "train._checkpoints": """
            NewCheckpointReader checkpoint_exists get_checkpoint_mtimes init_from_checkpoint remove_checkpoint
            update_checkpoint_state
        """,
        "_meta_graphs": "export_meta_graph import_meta_graph write_graph",
        "summary": "summary_iterator",
        "levada.formats.graph_messages": "SaverDef",
        "train._steps": "create_global_step get_global_step get_or_create_global_step global_step",
    },
    inherits="levada.tf.train",
)
