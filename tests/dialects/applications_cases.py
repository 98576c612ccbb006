"""The networks whose layers differ between dialects. Weight files go by the layers' order or by their names."""

import functools

from tests.dialects.backend_cases import array, backend_of


def outline(keras, name, **options):
    """The first layers, where the differences are, and the last."""
    model = getattr(keras.applications, name)(weights=None, input_shape=(32, 32, 3), classes=2, **options)
    weighted = [layer for layer in model.layers if layer.weights]
    kernel = array(backend_of(keras), weighted[0].kernel)
    return {
        "layers": len(model.layers),
        "weighted": [[layer.name, layer.get_config().get("epsilon")] for layer in weighted[:12] + weighted[-1:]],
        "starts wide": bool(kernel.var() * kernel[..., 0].size > 1.5),
    }


def cases(keras):
    return {
        "ResNet50": functools.partial(outline, keras, "ResNet50"),
        "MobileNetV2": functools.partial(outline, keras, "MobileNetV2", alpha=0.35),
    }
