"""The forerunner of the monitored session, which saves checkpoints and summaries from threads of its own."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from levada.tf.compat.v1._defaults import get_default_graph
from levada.tf.compat.v1._graph import GraphKeys
from levada.tf.compat.v1._session import Session
from levada.tf.compat.v1.summary import FileWriter
from levada.tf.compat.v1.train._preparing import SessionManager, default_part
from levada.tf.compat.v1.train._runners import Coordinator, LooperThread
from levada.tf.compat.v1.train._steps import get_global_step


class Supervisor:
    USE_DEFAULT = 0

    def __init__(
        self,
        graph: Any = None,
        ready_op: Any = USE_DEFAULT,
        ready_for_local_init_op: Any = USE_DEFAULT,
        is_chief: bool = True,
        init_op: Any = USE_DEFAULT,
        init_feed_dict: Any = None,
        local_init_op: Any = USE_DEFAULT,
        logdir: Any = None,
        summary_op: Any = USE_DEFAULT,
        saver: Any = USE_DEFAULT,
        global_step: Any = USE_DEFAULT,
        save_summaries_secs: float = 120,
        save_model_secs: float = 600,
        recovery_wait_secs: float = 30,
        stop_grace_secs: float = 120,
        checkpoint_basename: str = "model.ckpt",
        session_manager: SessionManager | None = None,
        summary_writer: Any = USE_DEFAULT,
        init_fn: Callable[[Session], Any] | None = None,
        local_init_run_options: Any = None,
    ) -> None:
        def chosen(given: Any, name: str) -> Any:
            return default_part(name) if given is self.USE_DEFAULT else given

        self.graph, self.is_chief, self.coord = graph or get_default_graph(), is_chief, Coordinator()
        with self.graph.as_default():
            self.ready_op, self.init_op = chosen(ready_op, "ready_op"), chosen(init_op, "init_op")
            self.ready_for_local_init_op = ready_for_local_init_op if ready_for_local_init_op != 0 else None
            self.saver, self.summary_op = chosen(saver, "saver"), chosen(summary_op, "summary_op")
            self.global_step = get_global_step() if global_step is self.USE_DEFAULT else global_step
            checks = chosen(local_init_op, "local_init_op"), self.ready_op, self.ready_for_local_init_op
        self.session_manager = session_manager or SessionManager(*checks, self.graph, recovery_wait_secs)
        self.init_feed_dict, self._init_fn, self._grace = init_feed_dict, init_fn, stop_grace_secs
        self.save_summaries_secs, self.save_model_secs = save_summaries_secs, save_model_secs
        self._logdir = logdir if is_chief else None
        self.save_path = self._logdir and os.path.join(self._logdir, checkpoint_basename)
        if summary_writer is self.USE_DEFAULT:
            summary_writer = FileWriter(self._logdir, self.graph) if self._logdir else None
        self.summary_writer = summary_writer if is_chief else None
        self.request_stop, self.should_stop = self.coord.request_stop, self.coord.should_stop
        self.stop_on_exception, self.wait_for_stop = self.coord.stop_on_exception, self.coord.wait_for_stop
        self.graph.finalize()

    def prepare_or_wait_for_session(
        self,
        master: Any = "",
        config: Any = None,
        wait_for_checkpoint: bool = False,
        max_wait_secs: float = 7200,
        start_standard_services: bool = True,
    ) -> Session:
        self.coord.clear_stop()
        if self.is_chief:
            options = None, wait_for_checkpoint, max_wait_secs, config, self.init_feed_dict, self._init_fn
            session = self.session_manager.prepare_session(master, self.init_op, self.saver, self._logdir, *options)
        else:
            session = self.session_manager.wait_for_session(master, config, max_wait_secs)
        if start_standard_services:
            if self.is_chief:
                self.start_standard_services(session)
            self.start_queue_runners(session)
        return session

    def start_standard_services(self, sess: Session) -> list[LooperThread]:
        if not self.is_chief:
            raise RuntimeError("Only a chief supervisor can start standard services.")

        def save() -> None:
            self.saver.save(sess, self.save_path, global_step=self.global_step)

        def summarize() -> None:
            self.summary_computed(sess, sess.run(self.summary_op))

        services = [
            (self.summary_writer and self.summary_op is not None and self.save_summaries_secs, summarize),
            (self.saver and self.save_model_secs, save),
        ]
        return [self.loop(seconds, service) for seconds, service in services if seconds and self._logdir]

    def start_queue_runners(self, sess: Session, queue_runners: Any = None) -> list[Any]:
        runners = self.graph.get_collection(GraphKeys.QUEUE_RUNNERS) if queue_runners is None else queue_runners
        return [x for runner in runners for x in runner.create_threads(sess, self.coord, daemon=True, start=True)]

    def loop(self, timer_interval_secs: Any, target: Any, args: Any = None, kwargs: Any = None) -> LooperThread:
        return LooperThread.loop(self.coord, timer_interval_secs, target, args, kwargs)

    def summary_computed(self, sess: Session, summary: Any, global_step: Any = None) -> None:
        if not self.summary_writer:
            raise RuntimeError("Writing a summary requires a summary writer.")
        if global_step is None and self.global_step is not None:
            global_step = sess.run(self.global_step)
        self.summary_writer.add_summary(summary, global_step)

    def stop(
        self, threads: Any = None, close_summary_writer: bool = True, ignore_live_threads: bool = False
    ) -> None:
        self.coord.request_stop()
        try:
            self.coord.join(threads, self._grace, ignore_live_threads)
        finally:
            if close_summary_writer and self.summary_writer:
                self.summary_writer.close()

    @contextmanager
    def managed_session(
        self,
        master: Any = "",
        config: Any = None,
        start_standard_services: bool = True,
        close_summary_writer: bool = True,
    ) -> Iterator[Session]:
        session = self.prepare_or_wait_for_session(master, config, start_standard_services=start_standard_services)
        try:
            yield session
        except Exception as error:
            self.request_stop(error)
        finally:
            try:
                self.stop(close_summary_writer=close_summary_writer)
            finally:
                session.close()
