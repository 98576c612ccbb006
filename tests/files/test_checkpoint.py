import os
import shutil

import numpy as np
import pytest

from levada import keras, tf
from levada.core import nest
from tests.files import checkpoint_cases, models

VALUE = "/.ATTRIBUTES/VARIABLE_VALUE"


def values(objects):
    return [v.numpy().tolist() for v in (*objects["module"].variables, *nest.flatten(objects["typed"]))]


def test_tensorflows_checkpoint_is_restored(recorded):
    objects = checkpoint_cases.objects(tf, filled=False)
    checkpoint = tf.train.Checkpoint(**objects)
    checkpoint.restore(tf.train.latest_checkpoint(recorded / "tf")).assert_consumed()
    assert values(objects) == values(checkpoint_cases.objects(tf, filled=True))
    assert checkpoint.save_counter.numpy() == 1


def test_what_is_written_has_tensorflows_keys_and_values(recorded, tmp_path):
    tf.train.Checkpoint(**checkpoint_cases.objects(tf, filled=True)).save(tmp_path / "模型")
    assert tf.train.list_variables(tmp_path) == tf.train.list_variables(recorded / "tf")
    ours, theirs = map(tf.train.load_checkpoint, (tmp_path, recorded / "tf"))
    assert ours.get_variable_to_dtype_map() == theirs.get_variable_to_dtype_map()
    for key, _ in tf.train.list_variables(tmp_path)[1:]:
        np.testing.assert_array_equal(ours.get_tensor(key), theirs.get_tensor(key))
    assert tf.train.load_variable(tmp_path, f"module/parts/1/a.Sb..c{VALUE}") == 6


# Keras 3 leaves a list of layers out of a checkpoint.
@pytest.mark.parametrize(("release", "name"), [x for x in models.RECORDED if x != ("keras3", "subclassed")])
def test_training_goes_on_from_a_checkpoint_of_keras(recorded, release, name):
    folder = recorded / release / name
    model, x, y = models.build(keras, release, name)
    model.run_eagerly = True
    status = tf.train.Checkpoint(model=model, optimizer=model.optimizer).read(folder / "training")
    models.train(model, x, y)
    status.assert_consumed()
    np.testing.assert_allclose(
        models.predictions(model, x), np.load(folder / "predictions.npz")["later"], atol=1e-4
    )


def test_variables_that_are_made_later_are_restored_even_if_the_files_are_gone(tmp_path):
    class Late(tf.Module):
        @tf.function
        def __call__(self, x):
            if not hasattr(self, "factor"):
                self.factor = tf.Variable(tf.random.normal([]))
                self.net = keras.Sequential([keras.layers.Flatten(), keras.layers.Dense(2)])
            return self.net(x) * self.factor

    first, second, x = Late(), Late(), tf.ones((1, 3))
    expected = first(x)
    status = tf.train.Checkpoint(second).restore(tf.train.Checkpoint(first).save(tmp_path / "gone" / "c"))
    shutil.rmtree(tmp_path / "gone")
    with pytest.raises(AssertionError, match="factor"):
        status.assert_consumed()
    np.testing.assert_array_equal(second(x), expected)
    status.assert_consumed()


def test_a_manager_keeps_the_last_few_and_carries_on_after_a_move(tmp_path):
    def manager(folder):
        return tf.train.CheckpointManager(
            tf.train.Checkpoint(step=tf.Variable(0)), tmp_path / folder, max_to_keep=2
        )

    first = manager("a")
    assert first.restore_or_initialize() is None
    for _ in range(3):
        first.checkpoint.step.assign_add(5)
        first.save()
    (tmp_path / "a").rename(tmp_path / "新[b]")
    second = manager("新[b]")
    second.restore_or_initialize()
    assert second.checkpoint.step.numpy() == 15
    assert second.save() == tf.train.latest_checkpoint(second.directory)
    assert [os.path.basename(prefix) for prefix in second.checkpoints] == ["ckpt-3", "ckpt-4"]
    assert {path.stem for path in second.directory.iterdir()} == {"checkpoint", "ckpt-3", "ckpt-4"}


def test_a_manager_keeps_its_interval(tmp_path):
    step = tf.Variable(0)
    manager = tf.train.CheckpointManager(
        tf.train.Checkpoint(step=step), tmp_path, None, step_counter=step, checkpoint_interval=3
    )
    for _ in range(7):
        manager.save(step.assign_add(1))
    assert [os.path.basename(prefix) for prefix in manager.checkpoints] == ["ckpt-1", "ckpt-4", "ckpt-7"]


@pytest.mark.parametrize("suffix", [".index", ".data-00000-of-00001"])
def test_any_damage_is_named_and_changes_nothing(tmp_path, suffix):
    variable = tf.Variable([1.0, 2.0])
    checkpoint = tf.train.Checkpoint(v=variable)
    path = tmp_path / f"c{suffix}"
    prefix = checkpoint.write(tmp_path / "c")
    variable.assign([0.0, 0.0])
    whole = path.read_bytes()
    cuts = [whole[:length] for length in range(0, len(whole), 7)]
    flips = [whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :] for at in range(0, min(len(whole), 90), 7)]
    for damaged in cuts + flips:
        path.write_bytes(damaged)
        with pytest.raises(tf.errors.DataLossError, match=f"c{suffix} is cut short or damaged"):
            checkpoint.read(prefix)
    assert variable.numpy().tolist() == [0, 0]


def test_mistakes_are_named(tmp_path):
    prefix = tf.train.Checkpoint(v=tf.Variable([1.0])).write(tmp_path / "c")
    with pytest.raises(ValueError, match=r"at v/\.ATTRIBUTES.*variable 'w:0'"):
        tf.train.Checkpoint(v=tf.Variable([1.0, 2.0], name="w")).read(prefix)
    with pytest.raises(AssertionError, match="other"):
        tf.train.Checkpoint(v=tf.Variable([0.0]), other=tf.Variable(0)).read(
            prefix
        ).assert_existing_objects_matched()
    with pytest.raises(tf.errors.NotFoundError, match="absent"):
        tf.train.Checkpoint().restore(tmp_path / "absent")
    with pytest.raises(ValueError, match="`epoch`, which is a int"):
        tf.train.Checkpoint(epoch=3)
