"""No name, keyword, command or flag that a release's manual shows is ever taken away."""

from tests.surface import promises


def test_every_promise_is_kept():
    lines = promises.FILE.read_text("utf-8").splitlines()
    assert len(lines) > 600 and not promises.broken(lines)


def test_each_kind_of_loss_is_reported():
    kept = ["tf.nn.relu", "tf.nn.relu(features=)", "levada run", "levada caffe time --phase TEST"]
    lost = ["tf.nn.lost", "tf.nn.relu(lost=)", "levada lost", "levada run --lost", "levada caffe time --phase LOST"]
    assert promises.broken(kept + lost) == lost


def test_a_manual_promises_only_what_it_shows_and_what_works():
    manual = """
Call `load_model(path, compile=False)`, but not `tf.lost`. Run `levada demo` with `--epochs N`.

```python
manager.save(checkpoint_number=tf.abs(step))
```
"""
    assert promises.shown_in(manual) == {
        "keras.models.load_model",
        "keras.models.load_model(compile=)",
        "levada demo",
        "levada demo --epochs",
        "tf.abs",
        "tf.train.CheckpointManager.save",
        "tf.train.CheckpointManager.save(checkpoint_number=)",
    }
