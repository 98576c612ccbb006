"""Graphs over the tasks of a cluster, in real MPI processes."""

import pytest

from levada import tf
from levada.distribute import launching
from tests.distribute.jobs import PROGRAMS, fails, succeeds

SERVERS = PROGRAMS / "servers.py"


@pytest.mark.parametrize(("mode", "updates"), [("asynchronous", 100), ("synchronous", 50)])
def test_no_update_of_a_parameter_server_is_lost(mode, updates, tmp_path):
    flags = "--job_name={job}", "--task_index", "{task}", "--mode", mode
    done = succeeds("run", "--tasks", "ps=2,worker=2", SERVERS, *flags, folder=tmp_path)
    devices = "/job:ps/task:1 /job:ps/task:0 /job:ps/task:1"
    assert done.stdout.strip() == f"{updates} {-updates:.1f} {-updates:.1f} {devices}"
    assert tf.train.load_variable(tmp_path / "checkpoints", "table")[2, 1] == -updates


def test_two_branches_on_two_workers(tmp_path):
    said = succeeds("run", "--tasks", "worker=2", PROGRAMS / "branches.py", "{task}", folder=tmp_path).stdout
    assert "values 6.0 2.0 5.0" in said
    assert "add_1: (Add): /job:worker/replica:0/task:1/device:CPU:0" in said
    assert "index 2" in said
    assert "There is no task /job:worker/task:2" in said


@pytest.mark.parametrize("job", ["ps", "worker"])
def test_a_server_outside_mpi_prints_the_command_that_starts_all_tasks(job, tmp_path):
    said = fails("run", SERVERS, f"--job_name={job}", "--task_index", 1, "--mode", 1, folder=tmp_path)
    assert (
        f"levada run --tasks ps=2,worker=2 {SERVERS} '--job_name={{job}}' --task_index '{{task}}' --mode 1" in said
    )


@pytest.mark.parametrize("text", ["ps", "ps=0", "ps=1,ps=2", "ps=1;worker=2", "=3"])
def test_malformed_tasks_are_refused(text):
    with pytest.raises(launching.JobError, match="like ps=1,worker=2"):
        launching.parse_tasks(text)


def test_a_list_of_hosts(tmp_path):
    (path := tmp_path / "hosts").write_bytes("\ufeffnode1:2 \r\n\r\n# spare\r\n10.0.0.2  # second\r\n".encode())
    assert launching.read_hosts(path) == ["node1:2", "10.0.0.2"]
    path.write_text("node1\n-oProxyCommand=x\n")
    with pytest.raises(launching.JobError, match=r"hosts:2: .* is not a machine"):
        launching.read_hosts(path)
