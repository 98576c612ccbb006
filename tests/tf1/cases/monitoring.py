"""Monitored sessions, their hooks, and the supervisor."""

import glob
import os

import numpy as np

from tests.tf1.cases.kit import raised


def _model(tf):
    weight = tf.Variable(1.0, name="w")
    loss = tf.square(weight - 3)
    tf.summary.scalar("loss", loss)
    return loss, tf.train.GradientDescentOptimizer(0.1).minimize(loss, tf.train.get_or_create_global_step())


def _checkpoints(tf, folder):
    return [os.path.basename(x) for x in tf.train.get_checkpoint_state(folder).all_model_checkpoint_paths]


def training_resumes(tf):
    losses = []
    for last in 3, 5:
        with tf.Graph().as_default():
            loss, step = _model(tf)
            hooks = [tf.train.StopAtStepHook(last_step=last), tf.train.NanTensorHook(loss)]
            hooks += [tf.train.LoggingTensorHook({"loss": loss}, every_n_iter=2)]
            with tf.train.MonitoredTrainingSession(
                master="", is_chief=True, checkpoint_dir="resumed", hooks=hooks, config=tf.ConfigProto(),
                save_checkpoint_secs=60, save_summaries_steps=2, stop_grace_period_secs=5,
            ) as session:  # fmt: skip
                while not session.should_stop():
                    losses.append(session.run([loss, step])[0])
                refused = raised(session.run, loss), raised(tf.constant, 1)
    events = [x for path in sorted(glob.glob("resumed/events*")) for x in tf.train.summary_iterator(path)]
    summarized = [x.step for x in events for value in x.summary.value if value.tag == "loss"]
    return losses, _checkpoints(tf, "resumed"), refused, summarized[:2]


def hooks_and_scaffolds(tf):
    calls, x = [], tf.placeholder(tf.float32, [])
    total = tf.Variable(x)
    element = tf.data.Dataset.from_tensor_slices([1.0, 2.0]).make_one_shot_iterator().get_next()
    add = tf.assign_add(total, element * x)

    class Hook(tf.train.SessionRunHook):
        def begin(self):
            calls.append("begin")

        def before_run(self, run_context):
            return tf.train.SessionRunArgs({"element": element})

        def after_run(self, run_context, run_values):
            calls.append(run_values.results)

        def end(self, session):
            calls.append("end")

    scaffold = tf.train.Scaffold(
        init_op=tf.global_variables_initializer(),
        init_feed_dict={x: 5},
        init_fn=lambda scaffold, session: calls.append(session.run(total)),
        local_init_op=tf.local_variables_initializer(),
        ready_for_local_init_op=tf.report_uninitialized_variables(),
    )
    final = tf.train.FinalOpsHook(total)
    hooks = [Hook(), tf.train.FeedFnHook(lambda: {x: 10}), final]
    with tf.train.MonitoredTrainingSession(scaffold=scaffold, hooks=hooks) as session:
        while not session.should_stop():
            session.run(add)
    return calls, final.final_ops_values


def sessions_that_fail(tf):
    tf.Variable(1.0)
    loss = tf.constant(np.nan)

    def diverge():
        with tf.train.SingularMonitoredSession([tf.train.NanTensorHook(loss)]) as session:
            session.run(loss)

    unready = tf.train.ChiefSessionCreator(tf.train.Scaffold(init_op=tf.no_op()))
    stepless = raised(tf.train.MonitoredSession, hooks=[tf.train.StopAtStepHook(1)])
    return stepless, raised(diverge), raised(tf.train.MonitoredSession, unready)


def supervised_training(tf):
    loss, step = _model(tf)
    counter, start = tf.train.get_global_step(), tf.global_variables_initializer()
    supervisor = tf.train.Supervisor(
        is_chief=True, logdir="supervised", init_op=start, global_step=counter, save_model_secs=0
    )
    with supervisor.managed_session() as session:
        session.run(step)
        supervisor.saver.save(session, supervisor.save_path, global_step=counter)
    session = supervisor.prepare_or_wait_for_session()
    found = session.run([loss, counter]), supervisor.should_stop()
    supervisor.stop()
    return found, supervisor.should_stop(), _checkpoints(tf, "supervised")
