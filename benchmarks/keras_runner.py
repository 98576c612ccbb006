"""One program for Levada and for TensorFlow."""

import importlib
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from benchmarks.workloads import Workload

_ON_GPU = ExitStack()


def _apply(layers: Any, layer: Any, x: Any) -> Any:
    match layer:
        case list(chain):
            for inner in chain:
                x = _apply(layers, inner, x)
            return x
        case "sum", body, shortcut:
            return _apply(layers, body, x) + _apply(layers, shortcut, x)
        case "conv_bn", filters, size, stride:
            return layers.BatchNormalization()(layers.Conv2D(filters, size, stride, "same", use_bias=False)(x))
        case "attention", heads:
            return layers.MultiHeadAttention(heads, x.shape[-1] // heads)(x, x)
        case [("relu" | "gelu") as name]:
            return layers.Activation(name)(x)
    kinds = {
        "dense": layers.Dense,
        "conv": layers.Conv2D,
        "max_pool": layers.MaxPooling2D,
        "flatten": layers.Flatten,
        "lstm": layers.LSTM,
        "layer_norm": layers.LayerNormalization,
        "mean": layers.GlobalAveragePooling2D if len(x.shape) == 4 else layers.GlobalAveragePooling1D,
    }
    return kinds[layer[0]](*layer[1:])(x)


def framework(name: str) -> Any:
    return importlib.import_module("levada.tf" if name == "levada" else name)


def build(tf: Any, workload: Workload) -> tuple[Any, Any]:
    """The model and its optimizer."""
    inputs, optimizers = tf.keras.Input(workload.input[1:]), tf.keras.optimizers
    model = tf.keras.Model(inputs, _apply(tf.keras.layers, workload.layers, inputs))
    return model, optimizers.Adam() if workload.optimizer == "adam" else optimizers.SGD(0.01, momentum=0.9)


def prepare(name: str, mode: str, workload: Workload) -> tuple[Callable[..., Any], Callable[..., Any]]:
    tf = framework(name)
    if mode == "cuda":
        tf.config.set_soft_device_placement(False)
        _ON_GPU.enter_context(tf.device("GPU:0"))
    model, optimizer = build(tf, workload)

    def step(x: Any, labels: Any) -> Any:
        with tf.GradientTape() as tape:
            loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(labels, model(x, training=True)))
        variables = model.trainable_variables
        optimizer.apply_gradients(zip(tape.gradient(loss, variables), variables, strict=True))
        return loss

    return step if mode == "eager" else tf.function(step, jit_compile=mode == "xla"), tf.constant
