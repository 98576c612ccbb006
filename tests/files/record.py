"""Writes recorded.tar.xz. Run from the repository's root, with a Python that has TensorFlow, Keras 3 and tf_keras:

python -m tests.files.record
"""

import shutil
import tempfile
from pathlib import Path

import keras as keras3
import numpy as np
import tensorflow as tf
import tf_keras as keras2

from tests.files import checkpoint_cases, models


def record_model(release, name, folder):
    """Save in mid-training, in every format, and note the predictions then and after more training."""
    folder.mkdir(parents=True)
    keras = keras3 if release == "keras3" else keras2
    keras.utils.set_random_seed(0)
    model, x, y = models.build(keras, release, name)
    models.train(model, x, y)
    model.save(str(folder / "model.keras"))
    model.save_weights(str(folder / "model.weights.h5"))
    tf.train.Checkpoint(model=model, optimizer=model.optimizer).write(str(folder / "training"))
    if name != "subclassed":
        model.save(str(folder / "model.h5"))
    if keras is keras2:
        model.save_weights(str(folder / "weights.h5"))
        model.save_weights(str(folder / "weights"))
    saved = models.predictions(model, x)
    models.train(model, x, y)
    np.savez(folder / "predictions.npz", saved=saved, later=models.predictions(model, x))


with tempfile.TemporaryDirectory() as scratch:
    root = Path(scratch)
    for release, name in models.RECORDED:
        record_model(release, name, root / release / name)
    tf.train.Checkpoint(**checkpoint_cases.objects(tf, filled=True)).save(str(root / "tf" / "objects"))
    shutil.make_archive(str(Path(__file__).with_name("recorded")), "xztar", root, owner="root", group="root")
