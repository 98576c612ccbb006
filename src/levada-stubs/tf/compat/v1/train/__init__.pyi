# Written by `make stubs`. Do not edit.
"""`tf.train`."""
from levada.tf.compat.v1.io import write_graph as write_graph
from levada.tf.compat.v1.train import queue_runner as queue_runner
from levada.tf.compat.v1.train._averages import ExponentialMovingAverage as ExponentialMovingAverage
from levada.tf.compat.v1.train._cluster import ClusterSpec as ClusterSpec
from levada.tf.compat.v1.train._cluster import Server as Server
from levada.tf.compat.v1.train._hooks import FeedFnHook as FeedFnHook
from levada.tf.compat.v1.train._hooks import FinalOpsHook as FinalOpsHook
from levada.tf.compat.v1.train._hooks import GlobalStepWaiterHook as GlobalStepWaiterHook
from levada.tf.compat.v1.train._hooks import LoggingTensorHook as LoggingTensorHook
from levada.tf.compat.v1.train._hooks import NanLossDuringTrainingError as NanLossDuringTrainingError
from levada.tf.compat.v1.train._hooks import NanTensorHook as NanTensorHook
from levada.tf.compat.v1.train._hooks import SecondOrStepTimer as SecondOrStepTimer
from levada.tf.compat.v1.train._hooks import SessionRunArgs as SessionRunArgs
from levada.tf.compat.v1.train._hooks import SessionRunContext as SessionRunContext
from levada.tf.compat.v1.train._hooks import SessionRunHook as SessionRunHook
from levada.tf.compat.v1.train._hooks import SessionRunValues as SessionRunValues
from levada.tf.compat.v1.train._hooks import StepCounterHook as StepCounterHook
from levada.tf.compat.v1.train._hooks import StopAtStepHook as StopAtStepHook
from levada.tf.compat.v1.train._monitored import MonitoredSession as MonitoredSession
from levada.tf.compat.v1.train._monitored import SingularMonitoredSession as SingularMonitoredSession
from levada.tf.compat.v1.train._optimizer import Optimizer as Optimizer
from levada.tf.compat.v1.train._optimizers import AdadeltaOptimizer as AdadeltaOptimizer
from levada.tf.compat.v1.train._optimizers import AdagradOptimizer as AdagradOptimizer
from levada.tf.compat.v1.train._optimizers import AdamOptimizer as AdamOptimizer
from levada.tf.compat.v1.train._optimizers import FtrlOptimizer as FtrlOptimizer
from levada.tf.compat.v1.train._optimizers import GradientDescentOptimizer as GradientDescentOptimizer
from levada.tf.compat.v1.train._optimizers import MomentumOptimizer as MomentumOptimizer
from levada.tf.compat.v1.train._optimizers import ProximalAdagradOptimizer as ProximalAdagradOptimizer
from levada.tf.compat.v1.train._optimizers import ProximalGradientDescentOptimizer as ProximalGradientDescentOptimizer
from levada.tf.compat.v1.train._optimizers import RMSPropOptimizer as RMSPropOptimizer
from levada.tf.compat.v1.train._preparing import ChiefSessionCreator as ChiefSessionCreator
from levada.tf.compat.v1.train._preparing import Scaffold as Scaffold
from levada.tf.compat.v1.train._preparing import SessionCreator as SessionCreator
from levada.tf.compat.v1.train._preparing import SessionManager as SessionManager
from levada.tf.compat.v1.train._preparing import WorkerSessionCreator as WorkerSessionCreator
from levada.tf.compat.v1.train._runners import Coordinator as Coordinator
from levada.tf.compat.v1.train._runners import LooperThread as LooperThread
from levada.tf.compat.v1.train._runners import QueueRunner as QueueRunner
from levada.tf.compat.v1.train._saver import Saver as Saver
from levada.tf.compat.v1.train._saving_hooks import CheckpointSaverHook as CheckpointSaverHook
from levada.tf.compat.v1.train._saving_hooks import CheckpointSaverListener as CheckpointSaverListener
from levada.tf.compat.v1.train._saving_hooks import SummarySaverHook as SummarySaverHook
from levada.tf.compat.v1.train._supervisor import Supervisor as Supervisor
from levada.tf.compat.v1.train._synchronous import SyncReplicasOptimizer as SyncReplicasOptimizer
from levada.tf.train._checkpoint import Checkpoint as Checkpoint
from levada.tf.train._checkpoint import CheckpointManager as CheckpointManager
from typing import Any as _Any
BytesList: _Any
Example: _Any
Feature: _Any
FeatureList: _Any
FeatureLists: _Any
Features: _Any
FloatList: _Any
Int64List: _Any
def MonitoredTrainingSession(master='', is_chief=True, checkpoint_dir=None, scaffold=None, hooks=None, chief_only_hooks=None, save_checkpoint_secs=..., save_summaries_steps=..., save_summaries_secs=..., config=None, stop_grace_period_secs=120, log_step_count_steps=100, max_wait_secs=7200, save_checkpoint_steps=..., summary_dir=None) -> _Any: ...
def NewCheckpointReader(filepattern) -> _Any: ...
SaverDef: _Any
SequenceExample: _Any
def add_queue_runner(qr, collection='queue_runners') -> None: ...
def batch(tensors, batch_size, num_threads=1, capacity=32, enqueue_many=False, shapes=None, dynamic_pad=False, allow_smaller_final_batch=False, shared_name=None, name=None) -> _Any: ...
def batch_join(tensors_list, batch_size, capacity=32, enqueue_many=False, shapes=None, dynamic_pad=False, allow_smaller_final_batch=False, shared_name=None, name=None) -> _Any: ...
def checkpoint_exists(checkpoint_prefix) -> _Any:
    """As in TensorFlow, any file or folder that the prefix matches counts too."""
def cosine_decay(learning_rate, global_step, decay_steps, alpha=0.0) -> _Any: ...
def cosine_decay_restarts(learning_rate, global_step, first_decay_steps, t_mul=2.0, m_mul=1.0, alpha=0.0) -> _Any: ...
def create_global_step(graph=None) -> _Any: ...
def exponential_decay(learning_rate, global_step, decay_steps, decay_rate, staircase=False) -> _Any: ...
def export_meta_graph(filename=None, meta_info_def=None, graph_def=None, saver_def=None, collection_list=None, as_text=False, graph=None, export_scope=None, clear_devices=False, clear_extraneous_savers=False, strip_default_attrs=False) -> _Any:
    """Levada's graph files hold no devices, savers' ops or default attributes, so there are none to clear."""
def get_checkpoint_mtimes(checkpoint_prefixes) -> _Any: ...
def get_checkpoint_state(checkpoint_dir, latest_filename=None) -> _Any: ...
def get_global_step(graph=None) -> _Any:
    """The one in its collection, or else a variable of that name; None if there is neither."""
def get_or_create_global_step(graph=None) -> _Any: ...
def global_step(sess, global_step_tensor) -> _Any: ...
def import_meta_graph(meta_graph_or_file, clear_devices=False, import_scope=None, input_map=None, graph=None) -> _Any:
    """As in TensorFlow, where the graph has a name already, collections and the saver get what had it first."""
def init_from_checkpoint(ckpt_dir_or_file, assignment_map) -> None:
    """Replace variables' initializers. The map goes from a key to a variable, or from a scope to a scope."""
def input_producer(input_tensor, element_shape=None, num_epochs=None, shuffle=True, seed=None, capacity=32, shared_name=None, summary_name=None, name=None, cancel_op=None) -> _Any: ...
def inverse_time_decay(learning_rate, global_step, decay_steps, decay_rate, staircase=False) -> _Any: ...
def latest_checkpoint(checkpoint_dir, latest_filename=None) -> _Any: ...
def limit_epochs(tensor, num_epochs=None, name=None) -> _Any: ...
def list_variables(ckpt_dir_or_file) -> _Any: ...
def load_checkpoint(ckpt_dir_or_file) -> _Any:
    """A folder stands for its latest checkpoint."""
def load_variable(ckpt_dir_or_file, name) -> _Any: ...
def match_filenames_once(pattern, name=None) -> _Any: ...
def natural_exp_decay(learning_rate, global_step, decay_steps, decay_rate, staircase=False) -> _Any: ...
def piecewise_constant(x, boundaries, values) -> _Any: ...
piecewise_constant_decay = piecewise_constant
def polynomial_decay(learning_rate, global_step, decay_steps, end_learning_rate=0.0001, power=1.0, cycle=False) -> _Any: ...
def range_input_producer(limit, num_epochs=None, shuffle=True, seed=None, capacity=32, shared_name=None, name=None) -> _Any: ...
def remove_checkpoint(checkpoint_prefix, checkpoint_format_version=2, meta_graph_suffix='meta') -> None: ...
def replica_device_setter(ps_tasks=0, ps_device='/job:ps', worker_device='/job:worker', merge_devices=True, cluster=None, ps_ops=None, ps_strategy=None) -> _Any:
    """A function that deals variables out to the parameter servers in turn, and puts all else on the worker."""
def shuffle_batch(tensors, batch_size, capacity, min_after_dequeue, num_threads=1, seed=None, enqueue_many=False, shapes=None, allow_smaller_final_batch=False, shared_name=None, name=None) -> _Any: ...
def shuffle_batch_join(tensors_list, batch_size, capacity, min_after_dequeue, seed=None, enqueue_many=False, shapes=None, allow_smaller_final_batch=False, shared_name=None, name=None) -> _Any: ...
def slice_input_producer(tensor_list, num_epochs=None, shuffle=True, seed=None, capacity=32, shared_name=None, name=None) -> _Any: ...
def start_queue_runners(sess=None, coord=None, daemon=True, start=True, collection='queue_runners') -> _Any:
    """A monitored session has started its own."""
def string_input_producer(string_tensor, num_epochs=None, shuffle=True, seed=None, capacity=32, shared_name=None, name=None, cancel_op=None) -> _Any: ...
def summary_iterator(path) -> _Any: ...
def update_checkpoint_state(save_dir, model_checkpoint_path, all_model_checkpoint_paths=None, latest_filename=None, all_model_checkpoint_timestamps=None, last_preserved_timestamp=None) -> None: ...
