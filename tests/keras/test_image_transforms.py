"""Keras 2's random transforms of one image. The means are Keras 2.3.1's, after `np.random.seed(1)`."""

import numpy as np
import pytest

from levada.keras import dialects
from levada.keras.preprocessing import image

CHANNELS_FIRST = np.arange(3 * 6 * 7, dtype="f").reshape(3, 6, 7) ** 1.3


@pytest.mark.parametrize(
    ("name", "amount", "first", "last"),
    [("rotation", 40, 229.89, 229.34), ("shear", 30, 230.61, 229.54), ("zoom", (0.6, 1.4), 230.16, 232.88)],
)
def test_the_centre_is_that_of_the_first_two_axes(name, amount, first, last):
    def mean(x, *axes):
        np.random.seed(1)
        return getattr(image, f"random_{name}")(x, amount, *axes).mean()

    with dialects.speaking(dialects.KERAS_2):
        found = mean(CHANNELS_FIRST), mean(CHANNELS_FIRST.transpose(1, 2, 0), 0, 1, 2)
    assert found == pytest.approx((first, last), abs=0.01)
