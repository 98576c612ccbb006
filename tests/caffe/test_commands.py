"""`levada caffe`, called in this process unless the test is of the process itself."""

import logging
import re
import signal
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from levada import caffe
from levada.caffe import layer as registry, pictures
from levada.caffe.logs import logger
from levada.cli.caffe import caffe as main
from levada.formats.caffe import database, prototxt, weights
from tests.caffe import cases

ROOT = Path(__file__).parents[2]


DATA = """layer { name: "data" type: "Data" top: "data" top: "label"
        data_param { source: "db" backend: LMDB batch_size: 3 }
        transform_param { mean_file: "mean" crop_size: 6 mirror: true scale: 0.01 } }"""
ACCURACY = (
    'layer { name: "acc" type: "Accuracy" bottom: "score" bottom: "label" top: "acc" include { phase: TEST } }'
)
NET = (
    DATA
    + cases.BODY.replace("num_output: 4", 'num_output: 4 weight_filler { type: "xavier" }')
    + cases.LOSS
    + ACCURACY
)
SOLVER = cases.SOLVER.replace(
    "max_iter: 6", "max_iter: 20 display: 10 test_iter: 2 test_interval: 10 random_seed: 1"
)


@pytest.fixture
def command(write, capsys, monkeypatch):
    """Returns the log without its prefixes, or raises SystemExit."""
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr("levada.interop.old_numpy.restore", lambda: None)
    monkeypatch.setattr(registry.PythonLayers, "allowed", True)
    monkeypatch.setattr(registry, "_types", dict(registry._types))
    logger.setLevel(logging.INFO)

    def run(line):
        capsys.readouterr()
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("always")
                main(line.split())
        except SystemExit as exit:
            if exit.code:
                raise
        return re.sub(r"(?m)^[IW]\d{4} \d\d:\d\d:\d\d\.\d{6} +\d+ \S+:\d+\] ", "", capsys.readouterr().err)

    yield run
    sys.modules.pop("caffe", None)


@pytest.fixture
def project(command, write):
    """Red, green and blue images, which their class names, and a net for them."""
    for number in range(6):
        Image.new("RGB", (10 + number, 9), tuple(200 * (number % 3 == np.arange(3)))).save(f"{number}.png")
    write("list", "".join(f"{number}.png {number % 3}\n" for number in range(6)))
    command("convert_imageset --shuffle=false -resize_height 8 -resize_width=8 ./ list db")
    command("compute_image_mean db mean")
    write("net.prototxt", NET), write("solver.prototxt", SOLVER)


def test_train_resume_fine_tune_and_test(project, command, write, op_by_op):
    log = command("train -solver solver.prototxt")
    for line in (
        r"Solving ",
        r"Iteration 0, Testing net \(#0\)",
        r"Iteration 0 \(0 iter/s, \S+s/10 iters\), loss = 1.09861",
        r"    Train net output #0: loss = 1.09861 \(\* 1 = 1.09861 loss\)",
        r"Iteration 10, lr = 0.0125",
        r"    Test net output #0: acc = 1",
        r"Snapshotting to binary proto file run_iter_20.caffemodel",
        r"Optimization Done.",
    ):
        assert re.search(f"(?m)^{line}$", log), line
    assert "\nacc = 1\n" in command("-iterations 2 test --model=net.prototxt -weights=run_iter_20.caffemodel")
    Path("moved").mkdir()
    for file in Path().glob("run_iter_20.*"):
        file.rename("moved" / file)
    write("solver.prototxt", SOLVER.replace("max_iter: 20", "max_iter: 21"))
    log = command("train --solver solver.prototxt -snapshot moved/run_iter_20.solverstate")
    assert "Iteration 20, lr = 0.0125" in log and "Iteration 0" not in log and "acc = 1\n" in log
    write("net.prototxt", NET.replace('name: "score"', 'name: "fresh"'))
    with pytest.raises(SystemExit, match="no device /device:GPU:9"):
        command("train -solver solver.prototxt -gpu 9")
    write("solver.prototxt", SOLVER.replace("CPU", "GPU") + " device_id: 9")
    log = command("train -solver solver.prototxt -weights run_iter_21.caffemodel")
    assert "which keep theirs: fresh" in log and "Ignoring source layer score" in log and "Its ops run on" in log


def test_time_lists_the_layers(project, command):
    log = command("time -model net.prototxt -iterations 2")
    assert re.search(r"conv\tforward: (?!0 )\S+ ms.", log) and re.search(r"Average Forward-Backward: \S+ ms.", log)


def test_ctrl_c_takes_a_snapshot(project, write):
    write("solver.prototxt", SOLVER.replace("max_iter: 20", "max_iter: 99999999 snapshot_after_train: false"))
    line = [sys.executable, "-m", "levada", "caffe", "train", "-solver", "solver.prototxt"]
    with subprocess.Popen(line, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if "Iteration 10, lr" in line)
        process.send_signal(signal.SIGINT)
        assert "Optimization stopped early." in process.communicate(timeout=60)[1] and process.returncode == 0
    (state,) = Path().glob("run_iter_*.solverstate")
    assert weights.read_state(state).iteration > 10


def test_ctrl_c_in_a_program_takes_a_snapshot_and_is_then_raised(write, op_by_op):
    solver = cases.solver_of(caffe)
    solver.add_callback(lambda: solver.iter == 2 and signal.raise_signal(signal.SIGINT), lambda: None)
    with pytest.raises(KeyboardInterrupt):
        solver.solve()
    assert weights.read_state("run_iter_3.solverstate").iteration == 3


def test_code_runs_only_when_a_flag_allows_it(project, command, write, op_by_op):
    write("own_relu.py", "import caffe\nopen('ran', 'w').close()\nclass Same(caffe.Layer): pass")
    write("plugin.py", "import caffe\ncaffe.register_layer('Twice')(lambda layer, x: 2 * x)")
    python = '"Python" python_param { module: "own_relu" layer: "Same" }'
    write("net.prototxt", NET.replace('"ReLU"', python).replace('"Concat" bottom: "left"', '"Twice"'))
    write("solver.prototxt", cases.SOLVER)
    with pytest.raises(SystemExit, match=r'(?s)Layer "relu".*own_relu.*-allow_python'):
        command("train -solver solver.prototxt -plugin plugin.py")
    assert not Path("ran").exists()
    assert "Optimization Done." in command("train -solver solver.prototxt -plugin plugin.py -allow_python")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train -solver absent", "Error: .*absent"),
        ("test -model net.prototxt -weights list", "Error: list is cut short, damaged or of another kind.$"),
        ("convert_imageset ./ list db", "db exists already"),
        ("convert_imageset -check_size ./ list other", r"list, line 2: ./1.png has the shape \(3, 9, 11\)"),
    ],
)
def test_an_error_is_a_message_and_leaves_nothing_behind(project, command, op_by_op, line, message):
    before = set(Path().iterdir())
    with pytest.raises(SystemExit, match=message):
        command(line)
    assert set(Path().iterdir()) == before


def test_draw_escapes_names(command, write):
    write("net.prototxt", NET.replace('name: "relu"', 'name: "<relu>"'))
    command("draw net.prototxt net.svg -phase TRAIN --rankdir TB")
    picture = Path("net.svg").read_text()
    assert "&lt;relu&gt; (ReLU)" in picture and "pool AVE" in picture and "Accuracy" not in picture


def test_upgrade(command, write):
    write("old", """input: "x" input_dim: 1 input_dim: 2 input_dim: 3 input_dim: 4
        layers { layer { name: "p" type: "padding" pad: 2 } bottom: "x" top: "p" }
        layers { layer { name: "c" type: "conv" kernelsize: 3 blobs_lr: 1 blobs_lr: 2 } bottom: "p" top: "c" }
        layers { name: "d" type: DATA data_param { crop_size: 5 } weight_decay: 0 param: "w" }""")  # fmt: skip
    write("new", """layer { name: "input" type: "Input" top: "x" input_param { shape { dim: [1, 2, 3, 4] } } }
        layer { name: "c" type: "Convolution" bottom: "x" top: "c" param { lr_mult: 1 } param { lr_mult: 2 }
                convolution_param { kernel_size: 3 pad: 2 } }
        layer { name: "d" type: "Data" data_param {} transform_param { crop_size: 5 }
                param { name: "w" decay_mult: 0 } }
        """)  # fmt: skip
    command("upgrade old old")
    assert prototxt.read_net("old")[0] == prototxt.read_net("new")[0] and "layers" not in Path("old").read_text()
    command(f"upgrade {write('solver', 'debug_info: false solver_type: ADAM')} solver")
    assert Path("solver").read_text() == 'debug_info: false\ntype: "Adam"\n'


def test_databases_and_means_are_those_that_caffe_made(command, bvlc_files):
    data = bvlc_files / "data"
    for flags, name in ("", "raw_lmdb"), ("-encode_type png", "png_lmdb"):
        command(f"convert_imageset {flags} {data}/images/ {data}/images.txt {name}")
        for (key, made), (their_key, theirs) in zip(*map(database.read, (name, str(data / name))), strict=True):
            np.testing.assert_array_equal(*(pictures.pixels_of(datum, name) for datum in (made, theirs)))
            assert (key, made.label, made.encoded) == (their_key, theirs.label, theirs.encoded)
        command(f"compute_image_mean {name} mean")
        np.testing.assert_allclose(weights.read_blob("mean"), weights.read_blob(data / "mean.binaryproto"), 1e-6)


def test_the_example_learns_and_its_images_convert(command, write):
    sample = ROOT / "src/levada/cli/fashion_mnist"
    command(f"convert_mnist_data {sample}/t10k-images-idx3-ubyte.gz {sample}/t10k-labels-idx1-ubyte.gz db")
    assert [datum.label for _, datum in database.read("db")][:4] == [9, 2, 1, 1]
    for name in "src", "examples":
        Path(name).symlink_to(ROOT / name)
    solver = prototxt.read_solver("examples/caffe/solver.prototxt")[0]
    solver.max_iter, solver.test_interval, solver.test_initialization, solver.snapshot_prefix = 60, 60, False, "run"
    prototxt.write("solver.prototxt", solver)
    assert float(re.search(r"accuracy = (\S+)", command("train -solver solver.prototxt"))[1]) > 0.7


def test_import_caffe_under_levada_run(write):
    imports = (
        "import caffe, caffe.io, caffe.draw; from caffe.proto.caffe_pb2 import *; from caffe import layers as L"
    )
    write("script.py", f"{imports}\nprint(caffe.__name__, NetState(phase=TEST), type(L.ReLU()).__name__)")
    done = subprocess.run([sys.executable, "-m", "levada", "run", "script.py"], capture_output=True, text=True)
    assert (done.stderr, done.stdout.split()) == ("", ["levada.caffe", "phase:", "TEST", "Top"])
