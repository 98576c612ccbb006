"""Errors name their cause and their place, and files as people save them read as clean ones do."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from levada import caffe
from levada.caffe.saving import MissingWeightsWarning
from levada.core.errors import LevadaError
from levada.formats.caffe import database, prototxt
from tests.caffe import cases
from tests.caffe.cases import DEPLOY, noise

pytestmark = pytest.mark.usefixtures("op_by_op", "write")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("num_output: 4", "num_output 4", r'net.prototxt:3:40: Expected ":". In layer "conv"'),
        ("num_output: 3 } }", "num_output: 3 }", r'net.prototxt:\d+:\d+: Expected "}". In layer "score"'),
        ('top: "both"', 'top: "both" shuffle_param {}', r'(?s)"shuffle_param". In layer "both".*register_fields'),
        ("pool: AVE", "pool: MEDIAN", r'no value named MEDIAN. In layer "right"'),
        ('"ReLU"', '"Mish"', r'(?s)Layer "relu" \(Mish\).*net.prototxt:4.*register_layer\("Mish"\)'),
        ('"ReLU"', '"relu"', 'Did you mean "ReLU"'),
        (
            'bottom: "both"',
            'bottom: "bath"',
            r'Layer "score" \(InnerProduct\): no layer before it has the top "bath"',
        ),
        ('top: "right"', 'top: "left"', r'Layer "right".*its top "left" is also that of another layer'),
        ("pool: AVE kernel_size: 3", "pool: AVE kernel_size: 1", r'Layer "both".*\(2, 4, 3, 3\), \(2, 4, 4, 4\)'),
        ("kernel_size: 3 pad: 1", "kernel_size: 7", r'Layer "conv".*does not fit'),
        ("kernel_size: 3 pad: 1", "pad: 1", r'Layer "conv".*needs a kernel_size'),
        ("num_output: 4", "num_output: 4 group: 2", r'Layer "conv".*group of 2'),
        ("num_output: 3", "", r'(?s)Layer "score".*Is num_output set'),
        ("num_output: 3", 'num_output: 3 weight_filler { type: "he" }', r'Layer "score".*no filler "he"'),
        ('"ReLU" bottom: "conv"', '"ReLU"  bottom: "conv" bottom: "data"', r'Layer "relu".*cannot take 2 bottoms'),
        ('top: "score"', 'top: "score" top: "more"', r'Layer "score".*has 2 tops, but makes 1'),
        ('"ReLU"', '"Python" python_param { module: "absent_layers" }', r'Layer "relu".*no module "absent_layers"'),
        ('"ReLU"', '"WindowData"', "WindowData is not supported"),
        ('"ReLU"', '"Data"', "LevelDB, which is the default backend, is not supported"),
        ("input_shape { dim: 2 dim: 3 dim: 6 dim: 6 }", "input_dim: 2", "four input_dim"),
    ],
)
def test_a_wrong_net(net_of, old, new, message):
    assert old in DEPLOY
    with pytest.raises(LevadaError, match=message):
        net_of(DEPLOY.replace(old, new))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"multistep"', '"cosine"', 'solver.prototxt: .*lr_policy is "cosine", but must be one of fixed'),
        ('"multistep"', '"step"', "stepsize must be at least 1"),
        ("max_iter", 'type: "RMSProp" max_iter', "momentum, which RMSProp cannot use"),
        ("max_iter", 'train_net: "a" max_iter', "exactly one of net"),
        ("max_iter", "test_iter: 1 max_iter", "test_interval"),
        ("max_iter", 'test_net: "a" max_iter', "1 test nets, 0 of test_iter"),
    ],
)
def test_a_wrong_solver(write, old, new, message):
    with pytest.raises(LevadaError, match=message):
        caffe.get_solver(write("solver.prototxt", cases.SOLVER.replace(old, new)))


def test_a_label_out_of_range_names_the_layer_and_changes_no_weight():
    solver = cases.solver_of(caffe)
    before = cases.weights(solver.net)
    solver.net.set_input_arrays(noise(2, 3, 6, 6), np.array([0, 3]))
    with pytest.raises(LevadaError, match=r'Layer "loss" \(SoftmaxWithLoss\).*label 3 is not in \[0, 3\)'):
        solver.step(1)
    np.testing.assert_equal(cases.weights(solver.net), before)


def test_inputs_that_do_not_fit(net_of):
    net = net_of(DEPLOY)
    with pytest.raises(LevadaError, match=r'"data" has the shape \(2, 3, 6, 6\), but the array has \(1, 3, 6, 6\)'):
        net.forward(data=noise(1, 3, 6, 6))
    with pytest.raises(LevadaError, match="A weight of shape"):
        net.params["conv"][1].reshape(1)
    net.blobs["data"].reshape(2, 3, 8, 8)
    with pytest.raises(
        LevadaError, match=r'Layer "score".*has the shape \(3, 72\), but these bottoms need \(3, 128\)'
    ):
        net.forward()


@pytest.mark.parametrize("save", ["save", "save_hdf5"])
def test_weights_that_do_not_fit_name_the_layer_and_none_is_loaded(net_of, save):
    getattr(cases.deployed(caffe), save)("model")
    net = net_of(DEPLOY.replace("num_output: 3", "num_output: 5"))
    with pytest.raises(LevadaError, match=r'Layer "score".*\(5, 72\), but \(3, 72\) in model'):
        net.copy_from("model")
    assert not net.params["conv"][0].data.any()
    with pytest.warns(
        MissingWeightsWarning, match="model has no weights for these layers, which keep theirs: new$"
    ):
        net = net_of(DEPLOY.replace('name: "score"', 'name: "new"'), weights="model")
    np.testing.assert_array_equal(net.params["conv"][0].data, noise(4, 3, 3, 3))


def test_a_cut_model_names_the_layer():
    (net := cases.deployed(caffe)).save("model")
    whole = Path("model").read_bytes()
    for content, message in (
        (whole[:-100], 'ends inside layer "score"'),
        (whole[:300], 'ends inside layer "conv"'),
        (b"", "holds no layers"),
        (DEPLOY.encode(), "damaged or of another kind"),
    ):
        Path("model").write_bytes(content)
        with pytest.raises(LevadaError, match=message):
            net.copy_from("model")


def test_a_state_of_another_solver_is_refused():
    cases.solver_of(caffe).snapshot()
    with pytest.raises(LevadaError, match="has 4 arrays of history, but Adam on this net has 8"):
        cases.solver_of(caffe, 'type: "Adam"').restore("run_iter_0.solverstate")


def test_a_net_as_windows_saves_it(write):
    untidy = "\ufeff# réseau 网络 {\n\n" + DEPLOY.replace(" ", "\t").replace("\n", '  # "é"\n\n')
    clean, other = write("a", DEPLOY), write("b", untidy.replace("\n", "\r\n"))
    assert prototxt.read_net(other)[0] == prototxt.read_net(clean)[0]


IMAGES = (
    'layer { name: "in" type: "ImageData" top: "x" top: "y" image_data_param { source: "list" batch_size: 2 } }'
)


@pytest.fixture
def pictures(write):
    for name, size in ("a.png", 4), ("b é.png", 4), ("c.png", 5):
        Image.new("RGB", (size, size), (1, 2, len(name))).save(name)


def test_a_list_as_windows_saves_it(pictures, write, net_of):
    write("list", "\ufeffa.png\t3 \r\n\r\nb é.png  4\r\n")
    batch = net_of(IMAGES).forward()
    assert (batch["x"][:, :, 0, 0].tolist(), batch["y"].tolist()) == ([[5, 2, 1], [7, 2, 1]], [3, 4])


@pytest.mark.parametrize(
    ("listed", "message"),
    [
        ("a.png 1\na.png", "list, line 2 is not a file's name and a whole number"),
        ("a.png 1\na.png 1\nd.png 1", "list, line 3: cannot open d.png"),
        ("a.png 1\nc.png 1", r"c.png has the shape \(3, 5, 5\), but a.png has \(3, 4, 4\)"),
        ("list 1", "Cannot read list as an image"),
        ("\n", "list lists no images"),
    ],
)
def test_a_wrong_list(pictures, write, net_of, listed, message):
    write("list", listed)
    with pytest.raises(LevadaError, match=f'Layer "in" \\(ImageData\\): {message}'):
        net = net_of(IMAGES)
        for _ in range(2):
            net.forward()


def test_a_cut_database_is_refused(net_of):
    database.write("db", ((str(n), database.datum_of(np.zeros((1, 99, 99), np.uint8), 0)) for n in range(9)))
    with Path("db/data.mdb").open("r+b") as file:
        file.truncate(40_000)
    with pytest.raises(LevadaError, match=r'Layer "in" \(Data\): db/data.mdb is cut short'):
        net_of('layer { name: "in" type: "Data" top: "x" data_param { source: "db" backend: LMDB batch_size: 2 } }')
