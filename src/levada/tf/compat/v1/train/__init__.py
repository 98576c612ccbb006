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
        "train._optimizer": "Optimizer",
        "train._optimizers": """
            AdadeltaOptimizer AdagradOptimizer AdamOptimizer FtrlOptimizer GradientDescentOptimizer
            MomentumOptimizer ProximalAdagradOptimizer ProximalGradientDescentOptimizer RMSPropOptimizer
        """,
        "train._steps": "create_global_step get_global_step get_or_create_global_step global_step",
    },
    inherits="levada.tf.train",
)
