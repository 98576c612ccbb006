"""A checkpoint's values wait for variables that do not exist yet."""

import gc

import pytest

from levada import tf
from levada.core.variable import before_use
from tests.tf import late_variables


@pytest.mark.parametrize("way", late_variables.WAYS, ids=lambda way: way.__name__)
def test_a_late_variable_gets_its_value(way, tmp_path):
    assert late_variables.restored(tf, way, late_variables.save(tf, way, tmp_path / "late")) == 7


@pytest.fixture
def prefix(tmp_path):
    """Of a checkpoint whose list holds a 7."""
    return tf.train.Checkpoint(items=[tf.Variable(7.0)]).write(tmp_path / "seven")


def test_the_list_stays_the_user_s_own(prefix):
    items = []
    checkpoint = tf.train.Checkpoint(items=items)
    status = checkpoint.read(prefix)
    items.append(tf.Variable(0.0))
    assert checkpoint.items is items
    status.assert_consumed()


def test_a_late_variable_that_was_never_read_is_saved_with_its_value(prefix, tmp_path):
    checkpoint = tf.train.Checkpoint(items=[])
    checkpoint.read(prefix)
    checkpoint.items.append(tf.Variable(0.0))
    again = checkpoint.write(tmp_path / "again")
    assert tf.train.load_variable(again, "items/0/.ATTRIBUTES/VARIABLE_VALUE") == 7


def test_an_assignment_and_a_newer_checkpoint_win(prefix, tmp_path):
    assigned, reread = tf.train.Checkpoint(items=[]), tf.train.Checkpoint(items=[])
    statuses = assigned.read(prefix), reread.read(prefix)
    reread.read(tf.train.Checkpoint(items=[tf.Variable(9.0)]).write(tmp_path / "nine"))
    for checkpoint in assigned, reread:
        checkpoint.items.append(tf.Variable(0.0))
    assigned.items[0].assign(8.0)
    statuses[0].assert_consumed()
    assert [float(assigned.items[0]), float(reread.items[0])] == [8, 9]


def test_two_checkpoints_can_wait_on_one_module(tmp_path):
    checkpoint = tf.train.Checkpoint()
    checkpoint.read(tf.train.Checkpoint(encoder=tf.Variable(1.0)).write(tmp_path / "encoder"))
    checkpoint.read(tf.train.Checkpoint(decoder=tf.Variable(2.0)).write(tmp_path / "decoder"))
    checkpoint.encoder, checkpoint.decoder = tf.Variable(0.0), tf.Variable(0.0)
    assert [float(checkpoint.encoder), float(checkpoint.decoder)] == [1, 2]


def test_a_late_variable_of_another_shape_is_refused(prefix):
    checkpoint = tf.train.Checkpoint(items=[])
    checkpoint.read(prefix)
    checkpoint.items.append(tf.Variable([0.0, 0.0]))
    with pytest.raises(ValueError, match=r"has float32\(\) at items/0"):
        checkpoint.items[0].numpy()


def test_a_checkpoint_stops_listening_once_it_is_complete_or_dropped(prefix):
    gc.collect()
    others = len(before_use)
    complete, dropped = tf.train.Checkpoint(items=[]), tf.train.Checkpoint(items=[])
    complete.read(prefix)
    dropped.read(prefix)
    assert len(before_use) == others + 2
    complete.items.append(tf.Variable(0.0))
    complete.items[0].numpy()
    del dropped
    gc.collect()
    assert len(before_use) == others
