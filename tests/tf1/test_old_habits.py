"""Old programs get the NumPy that they were written for, and a clear refusal of what cannot be served."""

import subprocess
import sys

import pytest

from levada.tf.compat import v1 as tf

# This passes on NumPy 1.16.
OLD_PROGRAM = """
import numpy as np
table = np.array([[1, 7], [4, 2]], "<i2")
assert table.ptp(0).tolist() == [3, 5] and table.ptp() == 6 and table[0].tostring() == b"\\1\\0\\7\\0"
assert table.newbyteorder()[0, 0] == 256
table.itemset(1, 8), table.itemset((1, 0), 9), table.itemset(1, 1, 6)
assert table.tolist() == [[1, 8], [9, 6]]
lines = [[1, 2], [3]]
assert np.array(lines).dtype == object and np.asarray(lines).tolist() == lines
assert np.random.choice(lines) in lines and sorted(np.random.permutation(lines)) == lines
assert np.nan_to_num((table, table[0][:1]))[0] is table
np.save("lines.npy", lines)
assert np.load("lines.npy", allow_pickle=True).tolist() == lines
import tensorflow as tf
for refused in lambda: np.array(lines, "float32"), lambda: tf.Session().run(x, {x: lines}):
    x = tf.placeholder(tf.float32)
    try:
        refused()
    except ValueError:
        print("refused")
"""


def test_only_version_1_gets_numpys_old_behaviour(tmp_path):
    (tmp_path / "old.py").write_text(OLD_PROGRAM)
    command = [sys.executable, "-m", "levada", "run", "--tf"]
    old, new = (subprocess.run([*command, x, "old.py"], cwd=tmp_path, capture_output=True, text=True) for x in "12")
    assert old.stdout == "refused\nrefused\n", old.stderr
    assert "AttributeError" in new.stderr


def test_a_cluster_that_spans_processes_needs_mpi():
    server = tf.train.Server({"ps": ["localhost:42827"], "worker": ["localhost:42828"]}, "ps")
    with pytest.raises(RuntimeError, match=r"not started under MPI.*localhost:42828"):
        server.join()
    with pytest.raises(tf.errors.NotFoundError, match="all tasks at once"):
        tf.Session(server.target)
