"""Programs that run alike on real Caffe, which has Python 3.6, and on Levada. Each returns arrays by name."""

import os
import sys
import types
from pathlib import Path

import numpy as np

CASES = {}

BODY = """
layer { name: "conv" type: "Convolution" bottom: "data" top: "conv" param { lr_mult: 1 } param { lr_mult: 2 }
        convolution_param { num_output: 4 kernel_size: 3 pad: 1 } }
layer { name: "relu" type: "ReLU" bottom: "conv" top: "conv" }
layer { name: "left" type: "Pooling" bottom: "conv" top: "left" pooling_param { kernel_size: 3 stride: 2 } }
layer { name: "right" type: "Pooling" bottom: "conv" top: "right"
        pooling_param { pool: AVE kernel_size: 3 stride: 2 } }
layer { name: "both" type: "Concat" bottom: "left" bottom: "right" top: "both" }
layer { name: "score" type: "InnerProduct" bottom: "both" top: "score" inner_product_param { num_output: 3 } }
"""
DEPLOY = 'force_backward: true input: "data" input_shape { dim: 2 dim: 3 dim: 6 dim: 6 }' + BODY
MEMORY = """layer { name: "data" type: "MemoryData" top: "data" top: "label"
        memory_data_param { batch_size: 2 channels: 3 height: 6 width: 6 } }"""
LOSS = 'layer { name: "loss" type: "SoftmaxWithLoss" bottom: "score" bottom: "label" top: "loss" }'
SOLVER = """net: "net.prototxt" solver_mode: CPU base_lr: 0.05 momentum: 0.9 weight_decay: 0.01 max_iter: 6
lr_policy: "multistep" gamma: 0.5 stepvalue: 2 stepvalue: 4 snapshot_prefix: "run" """
SNAPSHOTS = {
    "sgd": ("", ""),
    "adam": ('type: "Adam"', ""),
    "nesterov_h5": ('type: "Nesterov" snapshot_format: HDF5', ".h5"),
    "adadelta_h5": ('type: "AdaDelta" snapshot_format: HDF5', ".h5"),
}


def case(function):
    CASES[function.__name__] = function
    return function


def write(name, text):
    Path(name).write_text(text)
    return name


def noise(*shape):
    return np.random.RandomState(sum(shape)).uniform(-0.5, 0.5, shape).astype(np.float32)


ARRAYS = noise(6, 3, 6, 6), np.arange(6, dtype=np.float32) % 3  # Real Caffe does not keep them alive.


def filled(net):
    for blobs in net.params.values():
        for blob in blobs:
            blob.data[...] = noise(*blob.data.shape)
    return net


def weights(net, field="data"):
    pairs = [(f"{name}/{n}", blob) for name, blobs in net.params.items() for n, blob in enumerate(blobs)]
    return {f"{field}/{key}": getattr(blob, field).copy() for key, blob in pairs}


def everything(net):
    blobs = {f"{field}/{n}": getattr(b, field).copy() for n, b in net.blobs.items() for field in ("data", "diff")}
    return {**blobs, **weights(net, "diff")}


def deployed(caffe, text=DEPLOY):
    return filled(caffe.Net(write("net.prototxt", text), caffe.TEST))


def solver_of(caffe, settings="", net=MEMORY + BODY + LOSS):
    write("net.prototxt", net)
    solver = caffe.get_solver(write("solver.prototxt", SOLVER + settings))
    solver.net.set_input_arrays(*ARRAYS)
    filled(solver.net)
    return solver


@case
def names(caffe):
    net = deployed(caffe)
    lists = [net.blobs, net._layer_names, net.params, net.inputs, net.outputs, [layer.type for layer in net.layers]]
    return {"names": np.array([" ".join(names) for names in (*lists, *net.bottom_names.values())])}


@case
def two_backward_passes(caffe):
    net = deployed(caffe)
    net.forward(data=noise(2, 3, 6, 6))
    for _ in range(2):
        net.backward(score=noise(2, 3))
    return everything(net)


@case
def dreaming(caffe):
    net = deployed(caffe)
    image, layer = net.blobs["data"], net.blobs["both"]
    image.reshape(1, 3, 6, 6)
    image.data[0] = noise(3, 6, 6)
    for _ in range(3):
        net.forward(end="both")
        layer.diff[:] = layer.data
        net.backward(start="both")
        image.data[:] += 0.1 * image.diff
    return {"image": image.data, "both": layer.data}


@case
def edit_in_the_middle(caffe):
    net = deployed(caffe)
    net.forward(data=noise(2, 3, 6, 6))
    net.blobs["left"].data[:, 0] = 1
    net.forward(start="both")
    net.blobs["score"].diff[...] = noise(2, 3)
    return {**net.backward(end="both"), **everything(net)}


@case
def held_views(caffe):
    net = deployed(caffe)
    data, kernel, conv = net.blobs["data"].data, net.params["conv"][0].data, net.blobs["conv"].data
    found = {}
    for turn in range(3):
        data += noise(2, 3, 6, 6)
        kernel.flat[turn] = 2
        found[f"score{turn}"], found[f"conv{turn}"] = net.forward()["score"].copy(), conv.copy()
    return found


@case
def all_at_once(caffe):
    return deployed(caffe).forward_all(blobs=["left"], data=noise(5, 3, 6, 6))


@case
def after_steps(caffe):
    solver = solver_of(caffe)
    held = solver.net.blobs["score"].data
    solver.step(3)
    return {**everything(solver.net), **weights(solver.net), "held": held.copy()}


@case
def python_layers(caffe):
    class Gain(caffe.Layer):
        def setup(self, bottom, top):
            self.blobs.add_blob(1)
            self.offset = float(self.param_str)

        def reshape(self, bottom, top):
            top[0].reshape(*bottom[0].shape)

        def forward(self, bottom, top):
            top[0].data[...] = bottom[0].data * self.blobs[0].data + self.offset

        def backward(self, top, propagate_down, bottom):
            self.blobs[0].diff[...] += np.sum(top[0].diff * bottom[0].data)
            bottom[0].diff[...] = top[0].diff * self.blobs[0].data

    class Miss(caffe.Layer):
        def setup(self, bottom, top):
            pass

        def reshape(self, bottom, top):
            top[0].reshape(1)

        def forward(self, bottom, top):
            self.error = bottom[0].data - bottom[1].data.reshape(-1, 1)
            top[0].data[...] = np.sum(self.error**2) / 2

        def backward(self, top, propagate_down, bottom):
            assert list(propagate_down) == [True, False]
            bottom[0].diff[...] = self.error * top[0].diff

    sys.modules["own_layers"] = types.SimpleNamespace(Gain=Gain, Miss=Miss)
    ending = """
    layer { name: "tanh" type: "TanH" bottom: "score" top: "score" }
    layer { name: "gain" type: "Python" bottom: "score" top: "gain"
            python_param { module: "own_layers" layer: "Gain" param_str: "0.25" } }
    layer { name: "sigmoid" type: "Sigmoid" bottom: "gain" top: "gain" }
    layer { name: "loss" type: "Python" bottom: "gain" bottom: "label" top: "loss" loss_weight: 0.5
            python_param { module: "own_layers" layer: "Miss" } }"""
    solver = solver_of(caffe, "iter_size: 2", MEMORY + BODY + ending)
    solver.step(3)
    return {**weights(solver.net), "loss": solver.net.blobs["loss"].data}


@case
def net_spec(caffe):
    layers, params, n = caffe.layers, caffe.params, caffe.NetSpec()
    n.data, n.label = layers.Data(
        batch_size=4, backend=params.Data.LMDB, transform_param={"mean_value": [1, 2]}, ntop=2
    )
    n.conv = layers.Convolution(n.data, kernel_size=5, weight_filler={"type": "xavier"}, param=[{"lr_mult": 2}])
    n.relu = layers.ReLU(n.conv, in_place=True)
    n["a/b"] = layers.Pooling(
        layers.TanH(layers.TanH(n.relu)), pool=params.Pooling.AVE, include={"phase": caffe.TEST}
    )
    n.up = layers.Deconvolution(n["a/b"], convolution_param={"num_output": 2}, name="other")
    n.quiet = layers.Silence(n.label, ntop=0)
    unnamed = caffe.to_proto(layers.Softmax(layers.Input(shape={"dim": [1, 2]})))
    return {"text": np.array([str(net).replace(".0\n", "\n") for net in (n.to_proto(), unnamed)])}


@case
def images(caffe):
    image, transformer = noise(6, 6, 3) + 0.5, caffe.io.Transformer({"data": (2, 3, 6, 6)})
    settings = {"mean": np.array([10.0, 20, 30]), "raw_scale": 255, "input_scale": 0.01, "channel_swap": (2, 0, 1)}
    for name, value in {"transpose": (2, 0, 1), **settings}.items():
        getattr(transformer, f"set_{name}")("data", value)
    deployed(caffe).save("net.caffemodel")
    classifier = caffe.Classifier("net.prototxt", "net.caffemodel", image_dims=(8, 10), **settings)
    larger = [noise(8, 10, 3) + 0.5, noise(8, 10, 3)[::-1] + 0.5]
    datum, blob = (
        caffe.io.array_to_datum(noise(1, 2, 3), 7),
        caffe.io.array_to_blobproto(noise(2, 3), noise(3, 2).T),
    )
    return {
        "prepared": transformer.preprocess("data", image),
        "restored": transformer.deprocess("data", transformer.preprocess("data", image)),
        "crops": caffe.io.oversample(larger, (5, 5)),
        "centre": classifier.predict(larger, oversample=False),
        "bytes": np.frombuffer(datum.SerializeToString() + blob.SerializeToString(), np.uint8),
        "datum": caffe.io.datum_to_array(datum),
        "diff": caffe.io.blobproto_to_array(blob, return_diff=True),
    }


def one_to_one(kind, bottom, top):
    kind, _, settings = kind.partition(" ")
    return f'layer {{ name: "{kind}_{bottom}" type: "{kind}" bottom: "{bottom}" top: "{top}" {settings} }}\n'


def gradient_of(caffe, layers):
    head = 'force_backward: true input: "x" input_shape { dim: 1 dim: 3 dim: 2 dim: 2 }\n'
    net = deployed(caffe, head + layers)
    net.forward(x=noise(1, 3, 2, 2) * 3)
    return net.backward(**{net.outputs[0]: noise(12).reshape(1, 3, 2, 2)})["x"].copy()


@case
def overwritten_blobs(caffe):
    """Each layer in place, and then with its top overwritten by the next."""
    kinds = [
        *"BNLL ELU Sigmoid TanH Softmax".split(),
        "ReLU relu_param { negative_slope: -0.5 }",
        "Exp exp_param { base: 2 scale: 0.5 }",
        "Log log_param { shift: 9 scale: 2 }",
        "Power power_param { scale: 3 }",
        "Power power_param { power: 2 scale: 0.5 shift: 1 }",
        "Power power_param { power: 3 shift: 2 }",
    ]
    apart = ["MVN mvn_param { eps: 0.5 }", "LRN lrn_param { local_size: 3 }", "PReLU", "AbsVal"]
    after = one_to_one("Bias", "y", "y")
    return {
        "in_place": [gradient_of(caffe, one_to_one(kind, "x", "x")) for kind in kinds],
        "stacked": [gradient_of(caffe, one_to_one(k, "x", "x") + one_to_one("Bias", "x", "x")) for k in kinds],
        "apart": [gradient_of(caffe, one_to_one(kind, "x", "y") + after) for kind in kinds + apart],
        "mvn": gradient_of(caffe, one_to_one(apart[0], "x", "y")),
    }


@case
def training_through_overwritten_blobs(caffe):
    body = BODY.replace(
        'layer { name: "left"',
        one_to_one("TanH", "conv", "conv").replace("TanH_", "a")
        + one_to_one("Bias", "conv", "conv")
        + 'layer { name: "left"',
    )
    solver = solver_of(caffe, net=MEMORY + body + LOSS)
    solver.step(2)
    return weights(solver.net)


@case
def exposed_states(caffe):
    net = deployed(
        caffe,
        """layer { name: "in" type: "Input" top: "x" top: "cont" top: "seed" input_param {
                shape { dim: 2 dim: 1 dim: 3 } shape { dim: 2 dim: 1 } shape { dim: 1 dim: 1 dim: 2 } } }
        layer { name: "first" type: "Scale" bottom: "seed" top: "first" }
        layer { name: "rnn" type: "RNN" bottom: "x" bottom: "cont" bottom: "first" top: "y" top: "last"
                recurrent_param { num_output: 2 expose_hidden: true } }
        layer { name: "a" type: "Reduction" bottom: "y" top: "a" loss_weight: 1 }
        layer { name: "b" type: "Reduction" bottom: "last" top: "b" loss_weight: 1 }""",
    )
    net.forward(x=noise(2, 1, 3), cont=np.ones((2, 1)), seed=noise(1, 1, 2))
    net.backward()
    return weights(net, "diff")


@case
def bilinear_filler(caffe):
    text = """input: "x" input_shape { dim: 1 dim: 1 dim: 8 dim: 8 }
    layer { name: "up" type: "Deconvolution" bottom: "x" top: "y"
            convolution_param { num_output: 1 kernel_size: %d weight_filler { type: "bilinear" } } }"""
    nets = {size: caffe.Net(write("net.prototxt", text % size), caffe.TEST) for size in (2, 3, 4, 5)}
    return {str(size): net.params["up"][0].data.copy() for size, net in nets.items()}


@case
def resized_by_pycaffe(caffe):
    return {
        f"{channels} {order} {size}": caffe.io.resize_image(noise(11, 8, channels), size, order)
        for channels, order in ((3, 0), (3, 1), (1, 3), (2, 0), (2, 1))
        for size in ((4, 3), (13, 5))
    }


@case
def resized_by_a_layer(caffe):
    from PIL import Image

    Image.fromarray((noise(11, 8, 3) * 255 + 128).astype(np.uint8)).save("a.bmp")
    Path("list.txt").write_bytes(b"\xb3\xd8.bmp 1\r\n")
    os.replace(b"a.bmp", b"\xb3\xd8.bmp")
    text = """layer { name: "in" type: "ImageData" top: "x" top: "y"
                      image_data_param { source: "list.txt" new_height: %d new_width: %d } }"""
    nets = {size: caffe.Net(write("net.prototxt", text % size), caffe.TEST) for size in ((4, 3), (13, 9))}
    return {str(size): net.forward()["x"].copy() for size, net in nets.items()}


def trained_with_snapshot(caffe, kind):
    """The weights after six steps. A snapshot of the third, after which the data starts over, stays on disk."""
    solver = solver_of(caffe, SNAPSHOTS[kind][0])
    solver.step(3)
    solver.snapshot()
    solver.step(3)
    return weights(solver.net)


def resumed(caffe, kind):
    settings, ending = SNAPSHOTS[kind]
    solver = solver_of(caffe, settings)
    solver.restore(f"run_iter_3.solverstate{ending}")
    solver.step(3)
    return weights(solver.net)


DETECTOR = """
input: "data" input_shape { dim: 1 dim: 34 dim: 4 dim: 5 }
input: "image" input_shape { dim: 1 dim: 3 dim: 40 dim: 60 }
layer { name: "norm" type: "Normalize" bottom: "data" top: "norm"
        norm_param { across_spatial: false channel_shared: false } }
layer { name: "l" type: "Convolution" bottom: "norm" top: "l" convolution_param { num_output: 32 kernel_size: 1 } }
layer { name: "c" type: "Convolution" bottom: "norm" top: "c" convolution_param { num_output: 24 kernel_size: 1 } }
layer { name: "lp" type: "Permute" bottom: "l" top: "lp" permute_param { order: 0 order: 2 order: 3 order: 1 } }
layer { name: "cp" type: "Permute" bottom: "c" top: "cp" permute_param { order: 0 order: 2 order: 3 order: 1 } }
layer { name: "offsets" type: "Flatten" bottom: "lp" top: "offsets" }
layer { name: "scores" type: "Flatten" bottom: "cp" top: "scores" }
layer { name: "priors" type: "PriorBox" bottom: "norm" bottom: "image" top: "priors"
        prior_box_param { min_size: 10 min_size: 20 max_size: 15 max_size: 30 aspect_ratio: 2 flip: true clip: true
                          variance: 0.1 variance: 0.1 variance: 0.2 variance: 0.2 offset: 0.5 } }
layer { name: "found" type: "DetectionOutput" bottom: "offsets" bottom: "scores" bottom: "priors" top: "found"
        detection_output_param { num_classes: 3 share_location: true background_label_id: 0 code_type: CENTER_SIZE
            nms_param { nms_threshold: 0.3 top_k: 60 } keep_top_k: 25 confidence_threshold: 0.1 } }
"""
DETECTOR_INPUTS = {"data": noise(1, 34, 4, 5), "image": noise(1, 3, 40, 60)}
