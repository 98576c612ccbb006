"""The published networks, described layer by layer. The same text runs on Keras and on Levada."""

CASES = {
    "VGG16": {},
    "VGG19": {"include_top": False, "pooling": "max"},
    "ResNet50": {},
    "ResNet50V2": {"include_top": False},
    "MobileNet": {"alpha": 0.5, "classes": 7},
    "MobileNetV2": {},
    "MobileNetV2 narrow": {"alpha": 0.35, "input_shape": (97, 64, 3), "include_top": False},
    "EfficientNetB1": {"input_shape": (65, 64, 3)},
    "Xception": {"include_top": False},
    "InceptionV3": {"classes": 7},
    "DenseNet121": {"include_top": False, "input_shape": (32, 32, 1), "pooling": "avg"},
}
_SETTINGS = ("activation", "epsilon", "max_value", "momentum", "padding", "pool_size", "strides")


def outline(keras, name):
    """Weight files are matched by the layers' order, and programs find layers by name."""
    keras.backend.clear_session(free_memory=False)
    model = getattr(keras.applications, name.split()[0])(weights=None, **CASES[name])
    rows = [model.name]
    for layer in model.layers:
        config, shapes = layer.get_config(), [tuple(x.shape) for x in (layer.output, *layer.weights)]
        label = "" if layer is model.layers[-1] and "pooling" in CASES[name] else layer.name
        rows.append(f"{type(layer).__name__} {label} {shapes} {[config.get(key) for key in _SETTINGS]}")
    return rows
