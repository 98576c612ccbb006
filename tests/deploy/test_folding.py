"""What is folded into weights for inference leaves the results as they were."""

import numpy as np
import pytest

import levada
from levada import tf

WIDENED = {
    "channels": lambda y: y * tf.ones((1, 5)),
    "a broadcast scalar": lambda y: y + tf.broadcast_to(2.0, (2, 5)),
    "a new axis": lambda y: y / tf.fill((3, 2, 1), 2.0),
    "after a transpose": lambda y: tf.transpose(y) - tf.ones((5, 1)),
}


@pytest.mark.parametrize("name", WIDENED)
def test_an_operand_that_broadcasts_a_product_is_not_folded_away(name, tmp_path):
    module, x = tf.Module(), np.arange(8, dtype="float32").reshape(2, 4)
    module.w = tf.Variable(np.ones((4, 1), "float32"))
    module.f = tf.function(lambda x: WIDENED[name](x @ module.w), input_signature=[tf.TensorSpec((2, 4))])
    tf.saved_model.save(module, tmp_path / "saved", signatures=module.f)
    levada.export(tmp_path / "saved", tmp_path / "model.onnx")
    for path in "saved", "model.onnx":
        np.testing.assert_array_equal(levada.load(tmp_path / path)(x).numpy(), module.f(x).numpy(), strict=True)
