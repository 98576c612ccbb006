"""Keras 3's rarer layers, ops and optimizers. Each case takes `keras`, and gives arrays.

To record Keras's answers: `python -m tests.keras.recent_cases`.
"""

import gzip
import json
from pathlib import Path

import numpy as np

from tests.keras.older_cases import predicted, values

ANSWERS = Path(__file__).with_name("recent_answers.json.gz")
IMAGES = np.round(values(2, 4, 5, 3) * 100 + 120)


def colours(keras):
    """Each factor's range is one number."""
    layers = keras.layers
    made = [
        layers.AutoContrast(),
        layers.Equalization(bins=16),
        layers.RandomColorDegeneration((0.3, 0.3)),
        layers.RandomColorJitter(brightness_factor=(0.1, 0.1), saturation_factor=(0.3, 0.3)),
        layers.RandomErasing((1, 1), (1, 1), fill_value=7),
        layers.RandomGaussianBlur((1, 1), sigma=(0.8, 0.8)),
        layers.RandomGrayscale(1.0),
        layers.RandomHue((1, 1)),
        layers.RandomInvert((1, 1)),
        layers.RandomPosterization((3, 3)),
        layers.RandomSaturation((0.7, 0.7)),
        layers.RandomSharpness((0.9, 0.9)),
        layers.Pipeline([layers.Solarization(), layers.Rescaling(0.5)]),
    ]
    return [layer(IMAGES) / 255 for layer in made]


def images_with_masks(keras):
    layers, masks = keras.layers, (IMAGES[..., :1] // 50).astype("uint8")
    made = [layers.Resizing(2, 3), layers.CenterCrop(2, 3), layers.RandomTranslation((0.3, 0.3), (-0.2, -0.2))]
    results = [layer({"images": IMAGES / 255, "segmentation_masks": masks}) for layer in made]
    return [result[name] for result in results for name in ("images", "segmentation_masks")]


def other_layers(keras):
    layers = keras.layers
    return [
        predicted(keras, layers.AdaptiveAveragePooling2D((3, 2)), 1, 7, 5, 2),
        predicted(keras, layers.AdaptiveMaxPooling1D(3), 1, 8, 2),
        predicted(keras, layers.Dense(3, lora_rank=2, lora_alpha=3), 2, 4),
        predicted(keras, layers.Conv1D(3, 2, lora_rank=2), 1, 4, 2),
        layers.MelSpectrogram(32, 16, num_mel_bins=4)(values(1, 64)) / 80,
        layers.HashedCrossing(50)((np.array([1, -1, 7]), np.array(["a", "", "bc"]))),
    ]


def table_space(keras):
    table = {
        "age": values(9),
        "size": values(9) ** 2,
        "kind": np.array(list("aaaabbbcc")),
        "code": np.arange(9) % 2,
    }
    kinds = "float_normalized", "float_discretized", "string_categorical", "integer_hashed"
    space = keras.utils.FeatureSpace(dict(zip(table, kinds, strict=True)), "concat", [("kind", "code")], 4, 3, 3)
    space.adapt(table, verbose=0)
    return space, table


def feature_space(keras):
    space, table = table_space(keras)
    return [space(table), space({"age": 0.5, "size": 0.1, "kind": "z", "code": 1})]


def functions(keras):
    ops, x, pair = keras.ops, values(2, 3, 4, 5), (values(3, 5), values(5, 3).T)
    holes, square = np.where(values(3, 5) > 0.7, np.nan, values(3, 5)), [[0, 0], [4, 0], [4, 3], [0, 3]]
    return [
        ops.nanquantile(holes, [0.3, 0.5], 1),
        ops.nanstd(holes, 1),
        ops.rearrange(x, "b c (h g) w -> (g b) w (c h)", g=2),
        ops.fold(ops.unfold(x, 2, padding=1, stride=2), (4, 5), 2, padding=1, stride=2),
        *ops.ifft2(pair),
        *ops.fft(pair),
        ops.istft(pair, 6, 2, 8),
        ops.correlate(values(6), values(3), "same"),
        ops.lcm(np.array([4, -6, 0]), 10),
        *ops.histogram(values(20), 4),
        *ops.unique(np.array([3, 1, 3, 2]), True, True, True, True),
        ops.ctc_loss(np.array([[1, 1], [2, 0]]), values(2, 5, 3), np.array([2, 1]), np.array([5, 3])),
        *ops.ctc_decode(values(2, 5, 3), np.array([5, 3]), "beam_search", 3, 2),
        ops.image.gaussian_blur(IMAGES / 255, sigma=(0.5, 2)),
        ops.image.sobel_edges(IMAGES / 255),
        ops.image.perspective_transform(IMAGES / 255, square, [[0.5, 0], [4, 1], [3, 3], [0, 2.5]]),
        ops.image.map_coordinates(values(3, 5), values(2, 7) * 6, 1, "reflect"),
    ]


def optimizers(keras):
    results = []
    for optimizer in (
        keras.optimizers.Muon(0.1, weight_decay=0.1),
        keras.optimizers.ScheduleFreeAdamW(0.1, warmup_steps=2),
    ):
        weights = [keras.Variable(values(4, 3)), keras.Variable(values(3))]
        for step in range(3):
            optimizer.apply([keras.ops.cos(weight * 3 + step) for weight in weights], weights)
        results += [weight.numpy() for weight in weights]
    return results


CASES = [colours, images_with_masks, other_layers, feature_space, functions, optimizers]

if __name__ == "__main__":
    import keras

    answers = {case.__name__: [np.array(x, float).round(6).tolist() for x in case(keras)] for case in CASES}
    ANSWERS.write_bytes(gzip.compress(json.dumps(answers).encode(), mtime=0))
