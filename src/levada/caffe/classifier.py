"""A net with the preparation of its images."""

from collections.abc import Sequence

import numpy as np

from levada.caffe import io
from levada.caffe.layer import TEST
from levada.caffe.net import Net
from levada.formats.caffe.weights import File


class Classifier(Net):
    """Images are resized to `image_dims`, and then cropped to the net's input. The rest is `io.Transformer`'s."""

    def __init__(
        self,
        model_file: File,
        pretrained_file: File,
        image_dims: Sequence[int] | None = None,
        mean: np.ndarray | None = None,
        input_scale: float | None = None,
        raw_scale: float | None = None,
        channel_swap: Sequence[int] | None = None,
    ) -> None:
        super().__init__(model_file, pretrained_file, TEST)
        name = self.inputs[0]
        shape = self._wiring.blobs[name].shape
        self.transformer = io.Transformer({name: shape})
        self.transformer.set_transpose(name, (2, 0, 1))
        settings = {"mean": mean, "input_scale": input_scale, "raw_scale": raw_scale, "channel_swap": channel_swap}
        for setting, value in settings.items():
            if value is not None:
                getattr(self.transformer, f"set_{setting}")(name, value)
        self.crop_dims = np.array(shape[2:])
        self.image_dims = self.crop_dims if image_dims is None else image_dims

    def predict(self, inputs: Sequence[np.ndarray], oversample: bool = True) -> np.ndarray:
        """The first output for each image: its mean over ten crops, or without `oversample`, that of the centre."""
        crops = io.oversample([io.resize_image(x, list(self.image_dims)) for x in inputs], self.crop_dims.tolist())
        batch = np.array(
            [self.transformer.preprocess(self.inputs[0], x) for x in (crops if oversample else crops[4::10])]
        )
        scores = self.forward_all(None, **{self.inputs[0]: batch})[self.outputs[0]]
        return scores.reshape(len(inputs), 10, -1).mean(1) if oversample else scores
