"""What a net keeps, layers and fillers that have no recorded answers, and new types of layer."""

import gc
import threading
from pathlib import Path

import h5py
import lmdb
import numpy as np
import pytest

from levada import caffe
from levada.caffe import layer as registry
from levada.caffe.blob import NotKeptError
from levada.core.dispatch import using
from levada.formats.caffe.schema import messages
from tests.caffe import cases
from tests.caffe.cases import noise
from tests.support import Watched

pytestmark = pytest.mark.usefixtures("op_by_op", "write")

DROPOUT = 'layer { name: "drop" type: "Dropout" bottom: "score" top: "out" }'


def one_layer(settings, shape):
    dims = " ".join(f"dim: {size}" for size in shape)
    return f"""force_backward: true input: "x" input_shape {{ {dims} }}
        layer {{ name: "l" bottom: "x" top: "y" {settings} }}"""


def test_a_blob_that_was_not_kept_is_what_it_was_whatever_has_changed_since():
    keeping, net, x = cases.deployed(caffe), cases.deployed(caffe), noise(2, 3, 6, 6)
    expected = keeping.forward(["conv", "both"], data=x)
    net.forward(data=x)
    assert net._wiring.blobs["conv"]._data.missing
    net.params["conv"][0].data[...] = 0
    net.blobs["data"].data[...] = 0
    for name in "conv", "both":
        np.testing.assert_array_equal(net.blobs[name].data, expected[name])
    net.forward()
    assert not net.blobs["conv"]._data.missing


def test_recomputing_repeats_the_random_numbers_and_changes_no_statistics(net_of):
    more = """layer { name: "norm" type: "BatchNorm" bottom: "out" top: "norm" }
              layer { name: "last" type: "Power" bottom: "out" top: "last" }"""
    net = cases.filled(net_of(cases.DEPLOY + DROPOUT + more))
    last, count = net.forward(data=noise(2, 3, 6, 6))["last"].copy(), net.params["norm"][2].data.copy()
    np.testing.assert_array_equal(net.blobs["out"].data, last)
    net.backward()
    assert net.params["norm"][2].data == count


def test_a_blob_that_a_solver_did_not_keep_raises_until_a_step_keeps_it():
    solver = cases.solver_of(caffe)
    solver.step(1)
    assert solver.net.blobs["loss"].data > 0 and solver.net.blobs["conv"].shape == (2, 4, 6, 6)
    for field in "data", "diff":
        with pytest.raises(NotKeptError, match=r"Read `net.blobs` once before the step"):
            getattr(solver.net.blobs["conv"], field)
    solver.step(2)
    assert solver.net.blobs["conv"].data.any() and solver.net.blobs["conv"].diff.any()


def test_a_step_is_one_call_that_stores_only_the_loss_and_turns_no_image_between_layers():
    with using(device=(device := Watched())):
        solver = cases.solver_of(caffe)
        solver.net._keeps_diffs, device.executables[:] = False, []
        solver.step(2)
    (executable,) = device.executables
    assert [shape for _, _, shape, _ in executable.binding.results] == [(), ()]
    stored = {y.dims for task in executable.plan.tasks() for y in task.writes}
    assert (2, 4, 6, 6) not in stored and (2, 4, 3, 3) not in stored


def test_settings_can_change_between_steps():
    solver = cases.solver_of(caffe)
    solver.step(1)
    for settings in {"base_lr": 0, "momentum": 0}, {"base_lr": 0.1}:
        for name, value in settings.items():
            setattr(solver.param, name, value)
        before = solver.net.params["conv"][0].data.copy()
        solver.step(1)
        assert (solver.net.params["conv"][0].data != before).any() == bool(solver.param.base_lr)


def test_a_database_that_the_program_wrote_is_read_once_it_is_closed(net_of):
    text = 'layer { type: "Data" top: "x" data_param { source: "db" backend: LMDB batch_size: 1 } }'
    with lmdb.open("db") as environment:
        with environment.begin(write=True) as transaction:
            transaction.put(b"0", caffe.io.array_to_datum(noise(1, 2, 3), 1).SerializeToString())
        with pytest.raises(ValueError, match="Close it before the net is built"):
            net_of(text)
    for net in net_of(text), net_of(text):
        np.testing.assert_array_equal(net.forward()["x"][0], noise(1, 2, 3))


def test_reshaping_between_calls(net_of):
    net = net_of(one_layer('type: "Pooling" pooling_param { kernel_size: 2 stride: 2 }', (1, 1, 2, 2)))
    for size in 4, 6, 4:
        net.blobs["x"].reshape(2, 1, size, size)
        net.reshape()
        assert net.blobs["y"].shape == (2, 1, size // 2, size // 2)
        x = noise(2, 1, size, size)
        assert net.forward(x=x)["y"][1, 0, 0, 0] == x[1, 0, :2, :2].max()


def test_levels_and_stages_choose_layers(net_of):
    text = one_layer('type: "TanH" include { stage: "a" min_level: 1 max_level: 2 not_stage: "b" }', (1,))
    chosen = [(1, ["a"]), (2, ["a", "c"]), (0, ["a"]), (3, ["a"]), (1, []), (1, ["a", "b"])]
    outputs = [net_of(text, level=level, stages=stages).outputs for level, stages in chosen]
    assert outputs == [["y"]] * 2 + [["x"]] * 4


def test_weights_can_be_shared_in_another_shape(net_of):
    net = net_of("""
        layer { name: "a" type: "Parameter" top: "a" param { name: "w" } parameter_param { shape { dim: 6 } } }
        layer { name: "b" type: "Parameter" top: "b" param { name: "w" share_mode: PERMISSIVE } loss_weight: 2
                parameter_param { shape { dim: 2 dim: 3 } } }""")
    net.params["a"][0].data[...] = range(6)
    assert net.forward()["b"].tolist() == [[0, 1, 2], [3, 4, 5]]
    net.backward()
    assert net.params["a"][0].diff.tolist() == [2] * 6


@pytest.mark.parametrize(
    ("settings", "value", "slope"),
    [
        (
            'type: "Clip" clip_param { min: -0.2 max: 0.3 }',
            lambda x: x.clip(-0.2, 0.3),
            lambda x: abs(x - 0.05) < 0.25,
        ),
        (
            'type: "Swish" swish_param { beta: 2 }',
            lambda x: x / (1 + np.exp(-2 * x)),
            lambda x: (1 + np.tanh(x) + x / np.cosh(x) ** 2) / 2,
        ),
        ('type: "Normalize"', lambda x: x / np.linalg.norm(x, axis=(2, 3), keepdims=True), None),
        (
            'type: "Pooling" pooling_param { kernel_size: 2 stride: 2 round_mode: FLOOR }',
            lambda x: x[..., :2, :2].max((2, 3), keepdims=True),
            None,
        ),
    ],
)
def test_layers_that_came_after_the_recorded_version(net_of, settings, value, slope):
    net, x = net_of(one_layer(settings, (2, 1, 3, 3))), noise(2, 1, 3, 3)
    np.testing.assert_allclose(y := net.forward(x=x)["y"], value(x), 1e-5)
    if slope:
        np.testing.assert_allclose(net.backward(y=np.ones_like(y))["x"], slope(x), 1e-5)


@pytest.mark.parametrize("phase", [caffe.TRAIN, caffe.TEST])
def test_an_inner_product_with_more_outputs_than_rows(net_of, phase):
    net = cases.filled(
        net_of(one_layer('type: "InnerProduct" inner_product_param { num_output: 20 }', (12, 5)), phase)
    )
    x, upstream, (kernel, bias) = noise(12, 5), noise(12, 20), net.params["l"]
    np.testing.assert_allclose(net.forward(x=x)["y"], x @ kernel.data.T + bias.data, atol=1e-6)
    np.testing.assert_allclose(net.backward(y=upstream)["x"], upstream @ kernel.data, atol=1e-6)
    np.testing.assert_allclose(kernel.diff, upstream.T @ x, atol=1e-6)


def test_stochastic_pooling_draws_in_proportion(net_of):
    text = one_layer('type: "Pooling" pooling_param { pool: STOCHASTIC kernel_size: 2 }', (4000, 1, 2, 2))
    x = np.broadcast_to(np.arange(4.0).reshape(2, 2), (4000, 1, 2, 2))
    caffe.set_random_seed(0)
    drawn = net_of(text).forward(x=x)["y"].astype(int).ravel()
    np.testing.assert_allclose(np.bincount(drawn) / 4000, np.arange(4) / 6, atol=0.03)
    np.testing.assert_allclose(net_of(text, caffe.TEST).forward(x=x)["y"], 14 / 6, 1e-6)


@pytest.mark.parametrize(
    ("filler", "mean", "variance"),
    [
        ('type: "uniform" min: 1 max: 4', 2.5, 0.75),
        ('type: "gaussian" mean: 1 std: 2', 1, 4),
        ('type: "gaussian" sparse: 20', 0, 20 / 80),
        ('type: "positive_unitball"', 1 / 360, 1 / 3 / 360**2),
        ('type: "xavier"', 0, 1 / 360),
        ('type: "xavier" variance_norm: FAN_OUT', 0, 1 / 720),
        ('type: "msra" variance_norm: AVERAGE', 0, 2 / 540),
    ],
)
def test_filler(net_of, filler, mean, variance):
    settings = (
        f'type: "Convolution" convolution_param {{ num_output: 80 kernel_size: 3 weight_filler {{ {filler} }} }}'
    )
    draws = []
    for _ in range(2):
        caffe.set_random_seed(1)
        draws.append(net_of(one_layer(settings, (1, 40, 3, 3))).params["l"][0].data)
    np.testing.assert_array_equal(*draws)
    assert draws[0].mean() == pytest.approx(mean, abs=0.03 * variance**0.5)
    assert draws[0].var() == pytest.approx(variance, 0.06)


def test_dummy_data_draws_again_and_leaves_constants_to_the_user(net_of):
    net = net_of("""layer { name: "d" type: "DummyData" top: "a" top: "b"
        dummy_data_param { num: 2 channels: 1 height: 1 width: 3
                           data_filler { type: "gaussian" } data_filler {} } }""")
    net.blobs["b"].data[...] = 7
    first = net.forward()["a"].copy()
    assert (net.forward()["a"] != first).all() and net.blobs["b"].data.tolist() == [[[[7] * 3]]] * 2


def test_hdf5_rows_run_on_across_shuffled_files_and_out_again(net_of, write):
    for name, rows in ("a.h5", range(5)), ("b.h5", range(5, 9)):
        with h5py.File(name, "w") as file:
            file["x"], file["y"] = np.array(rows)[:, None], -np.array(rows, float)
    write("files.txt", "\ufeffa.h5\r\n\r\n b.h5")
    before = set(threading.enumerate())
    net = net_of("""layer { name: "in" type: "HDF5Data" top: "x" top: "y"
                            hdf5_data_param { source: "files.txt" batch_size: 3 shuffle: true } }
        layer { name: "out" type: "HDF5Output" bottom: "x" bottom: "y"
                hdf5_output_param { file_name: "out.h5" } }""")
    for _ in range(6):
        net.forward()
    with h5py.File("out.h5") as file:
        rounds = file["data"][:].reshape(2, 9)
        assert (np.sort(rounds) == range(9)).all() and (rounds.ravel() == -file["label"][:]).all()
    assert (rounds[0] != rounds[1]).any()
    del net
    gc.collect()
    assert set(threading.enumerate()) <= before


def test_a_classifier_averages_ten_crops():
    cases.deployed(caffe).save("net.caffemodel")
    classifier, image = caffe.Classifier("net.prototxt", "net.caffemodel", (8, 8)), noise(8, 8, 3)
    crops = caffe.io.oversample([image], (6, 6)).transpose(0, 3, 1, 2)
    expected = classifier.forward_all(data=crops)["score"].mean(0, keepdims=True)
    np.testing.assert_allclose(classifier.predict([image]), expected, 1e-5)


def test_the_guides_new_layer_has_a_gradient_and_its_own_settings(net_of, monkeypatch):
    monkeypatch.setattr(registry, "_types", dict(registry._types))
    monkeypatch.setattr(messages, "__dict__", dict(vars(messages)))
    guide = Path(__file__).parents[2].joinpath("docs/caffe.md").read_text(encoding="utf-8")
    (source,) = [
        block.partition("```")[0] for block in guide.split("```python") if "@caffe.register_layer" in block
    ]
    for _ in range(2):  # As in a notebook.
        exec(source, {})
    net, x = net_of(one_layer('type: "Snake" snake_param { frequency: 2 }', (2, 3))), noise(2, 3)
    np.testing.assert_allclose(net.forward(x=x)["y"], x + np.sin(2 * x) ** 2, 1e-5)
    np.testing.assert_allclose(net.backward(y=np.ones((2, 3)))["x"], 1 + 2 * np.sin(4 * x), 1e-5)
    np.testing.assert_allclose(net.params["l"][0].diff, (np.sin(2 * x) ** 2).sum(0), 1e-5)
    net.save("snake.caffemodel")
    assert caffe.Net("net.prototxt", "snake.caffemodel", caffe.TEST).params["l"][0].data.tolist() == [1] * 3
    assert "frequency: 3" in str(caffe.layers.Snake(frequency=3).to_proto())
