import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from levada import caffe
from levada.extend import MATLAB
from tests.caffe.published import TRAINED, needs_published
from tests.support import normal

pytestmark = pytest.mark.skipif(not shutil.which("octave-cli"), reason="Octave is not installed.")

ROOT = Path(__file__).parents[2]

HELPERS = """
1;
function x = given(name, varargin)
  file = fopen(name); x = reshape(fread(file, Inf, '*single'), varargin{:}); fclose(file);
end
function show(name, x)
  fprintf('%s: %s\\n', name, sprintf('%.9g ', x));
end
function fails(name, mistake)
  try
    mistake();
  catch problem
    fprintf('%s: %s %s\\n', name, problem.identifier, strrep(problem.message, "\\n", ' '));
  end
end
"""

NET = """
force_backward: true
layer { name: "x" type: "Input" top: "x" input_param { shape { dim: 1 dim: 2 dim: 4 dim: 5 } } }
layer { name: "größe" type: "Convolution" bottom: "x" top: "y"
        convolution_param { num_output: 3 kernel_h: 2 kernel_w: 3 } }
"""

SOLVER = """
net_param { layer { name: "x" type: "DummyData" top: "x" dummy_data_param { shape { dim: 2 } } loss_weight: 1 } }
base_lr: 1 lr_policy: "fixed" display: 1000000000
"""


@pytest.fixture
def start(tmp_path):
    """Starts a script in a folder whose name needs quoting, with each array in a file of its name."""
    (folder := tmp_path / "it's a $folder").mkdir()
    (folder / "net.prototxt").write_text(NET)
    (folder / "solver.prototxt").write_text(SOLVER)

    def started(script, settings=(), **arrays):
        for name, array in arrays.items():
            np.asarray(array, np.float32).tofile(folder / name)
        (folder / "script.m").write_text(HELPERS + script)
        environment = os.environ | {"LEVADA_PYTHON": sys.executable, "GLOG_minloglevel": "1", "TMPDIR": str(folder)}
        command = ["octave-cli", "--norc", "--no-history", "--path", MATLAB, "script.m"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen(command, cwd=folder, env=environment | dict(settings), process_group=0, **pipes)

    started.folder = folder
    return started


def lines_of(process, status=0):
    """The pipes close only once Levada's process has ended too."""
    try:
        printed, errors = process.communicate(timeout=120)
    except subprocess.TimeoutExpired:
        os.killpg(process.pid, signal.SIGKILL)
        raise
    assert status in (None, process.returncode), errors
    assert "Traceback" not in errors
    return dict(line.split(": ", 1) for line in printed.splitlines() if ": " in line)


def assert_shown(lines, expected):
    for name, values in expected.items():
        np.testing.assert_allclose(np.array(lines[name].split(), float), np.ravel(values), 1e-4, 1e-5, err_msg=name)


@needs_published
def test_lenet_gives_caffes_answers(start):
    answers, net, weights = TRAINED["lenet"]
    script = f"""
        levada.set_mode_cpu();
        net = levada.Net('{net}', '{weights}', 'test');
        results = net.forward({{given('images', 28, 28, 1, 64)}});
        show('size', size(results{{1}})); show('prob', results{{1}}); show('ip2', net.blobs('ip2').get_data());
    """
    lines, lenet = lines_of(start(script, images=np.random.RandomState(0).rand(64, 1, 28, 28))), np.load(answers)
    assert_shown(lines, {"size": [10, 64], "prob": lenet["out/prob"], "ip2": lenet["blob/ip2"]})


def test_a_solver_gives_caffes_answers(start, bvlc_files):
    adam = np.load(bvlc_files / "solvers/adam.npz")
    script = f"""
        data = given('data', 3, 3, 2, 16); labels = given('labels', 16, 1);
        initial = {{given('conv0', 2, 2, 2, 3), given('conv1', 3, 1), given('ip0', 12, 3), given('ip1', 3, 1)}};
        levada.set_mode_cpu();
        cd('{bvlc_files}');
        solver = levada.get_solver('solvers/adam.prototxt');
        solver.net.set_input_arrays(data, labels);
        for n = 1:2
          solver.net.params('conv', n).set_data(initial{{n}});
          solver.net.layers('ip').params(n).set_data(initial{{n + 2}});
        end
        solver.step(5);
        show('iter', solver.iter()); show('conv', solver.net.params('conv', 1).get_data());
        show('loss', solver.net.blobs('loss').get_data());
    """
    arrays = {f"{layer}{n}": adam[f"param/{layer}/{n}"] for layer in ("conv", "ip") for n in (0, 1)}
    lines = lines_of(start(script, data=adam["data"], labels=adam["label"], **arrays))
    assert_shown(lines, {"iter": 5, "conv": adam["steps/conv/0"][-1], "loss": adam["loss"][-1]})


def test_the_example_trains_lenet(start):
    process = start(f"cd('{ROOT}'); source('examples/matlab/lenet.m');")
    printed, errors = process.communicate(timeout=300)
    assert printed.startswith("After 94 steps, "), errors
    assert int(printed.split()[3]) > 750


def test_a_net_in_column_major_order(start):
    x, w, seed, mean = normal((2, 2, 4, 6), (3, 2, 2, 3), (2, 3, 3, 4), (3, 4, 5))
    pixels = np.arange(24, dtype=np.uint8).reshape(2, 4, 3)
    Image.fromarray(pixels).save(start.folder / "image.png")
    Image.fromarray(pixels).quantize().save(start.folder / "palette.png")
    Image.fromarray(pixels[..., 0]).save(start.folder / "grey.png")
    Image.fromarray(255 * (pixels[..., 0] % 2)).save(start.folder / "stark.png")
    script = """
        net = levada.Net('net.prototxt', 'test');
        fprintf('names: %s\\n', strjoin([net.layer_names; net.inputs; net.outputs; {net.layer_vec(2).type()}]'));
        show('index', [net.name2layer_index('größe'), net.name2blob_index('x'), numel(net.layer_vec(1).params)]);
        net.blobs('x').set_data(ones(5, 4, 2, 'uint8'));
        net.blobs('x').reshape([6 4 2 2]); net.reshape();
        show('shape', net.blob_vec(2).shape());
        weights = net.params('größe', 1);
        weights.set_data(double(given('w', 3, 2, 2, 3)));
        y = net.forward({given('x', 6, 4, 2, 2)}); dx = net.backward({given('seed', 4, 3, 3, 2)});
        show('y', y{1}); show('dx', dx{1}); show('dw', weights.get_diff());
        net.clear_param_diffs(); show('cleared', any(weights.get_diff()(:)));
        net.save('saved.caffemodel');
        clear net; show('kept', weights.get_data());
        other = levada.get_net('net.prototxt', 'train'); other.copy_from('saved.caffemodel');
        show('copied', other.params('größe', 1).get_data());
        levada.io.write_mean(given('average', 5, 4, 3), 'mean.binaryproto');
        show('mean', levada.io.read_mean('mean.binaryproto')(2, :, :));
        show('image', levada.io.load_image('image.png')); show('palette', levada.io.load_image('palette.png'));
        show('grey', levada.io.load_image('grey.png')); show('stark', levada.io.load_image('stark.png'));
    """
    lines = lines_of(start(script, x=x, w=w, seed=seed, average=mean))
    assert lines["names"] == "x größe x y Convolution"
    net = caffe.Net(start.folder / "net.prototxt", start.folder / "saved.caffemodel", caffe.TEST)
    net.blobs["x"].reshape(*x.shape)
    assert_shown(lines, {"y": net.forward(x=x)["y"], "dx": net.backward(y=seed)["x"], "shape": [4, 3, 3, 2]})
    assert_shown(
        lines, {"dw": net.params["größe"][0].diff, "cleared": 0, "kept": w, "copied": w, "index": [2, 1, 0]}
    )
    planes, indices = pixels.transpose(2, 0, 1)[::-1], np.array(Image.fromarray(pixels).quantize())
    assert_shown(lines, {"mean": mean[..., 1], "image": planes, "palette": indices})
    assert_shown(lines, {"grey": pixels[..., 0], "stark": 255 * (pixels[..., 0] % 2)})
    assert not list(start.folder.glob("oct-*"))


def test_mistakes_are_errors_and_the_net_goes_on(start):
    (start.folder / "typo.prototxt").write_text(NET.replace("num_output", "num_outputs"))
    (start.folder / "python.prototxt").write_text(
        'layer { name: "own" type: "Python" top: "y" python_param { module: "own" layer: "Own" } }'
    )
    (start.folder / "own.py").write_text(
        "import caffe\nclass Own(caffe.Layer):\n    def reshape(self, bottom, top): top[0].reshape(7)"
    )
    script = """
        net = levada.Net('net.prototxt', 'test');
        fails('size', @() net.forward({zeros(1, 2, 4, 5)}));
        fails('cell', @() net.forward(zeros(5, 4, 2)));
        fails('blob', @() net.blobs('%s'));
        fails('param', @() net.params('größe', 3));
        fails('data', @() net.blobs('x').set_data({1}));
        fails('fraction', @() net.blobs('x').reshape([2.5 1]));
        fails('phase', @() levada.Net('net.prototxt', 'weights.caffemodel'));
        fails('missing', @() net.copy_from('absent.caffemodel'));
        fails('typo', @() levada.Net('typo.prototxt', 'test'));
        fails('python', @() levada.Net('python.prototxt', 'test'));
        levada.allow_python(); show('allowed', levada.Net('python.prototxt', 'test').blobs('y').shape());
        show('afterwards', net.blobs('x').shape());
        levada.reset_all(); fails('reset', @() net.reshape());
        net = levada.Net('net.prototxt', 'test');
        fclose('all'); mine = [fopen('first', 'w'), fopen('second', 'w')];
        fails('closed', @() net.reshape()); show('untouched', arrayfun(@ftell, mine));
    """
    lines = lines_of(start(script))
    expected = {
        "size": 'levada:ShapeError The blob "x" is 5x4x2, but the array is 1x2x4x5.',
        "cell": "one array for each input: {x}",
        "blob": 'no blob "%s". It has x, y.',
        "param": "has 2 parameters, and no number 3",
        "data": "must be a real array, not a 1x1 cell",
        "fraction": "whole number that is not negative, not 2.5",
        "phase": "must be 'train' or 'test', not 'weights.caffemodel'",
        "missing": "absent.caffemodel",
        "typo": "typo.prototxt:5",
        "python": "levada.allow_python()",
        "reset": "levada:HandleError",
        "closed": "levada:HandleError",
    }
    assert {name: lines.get(name) for name, part in expected.items() if part not in lines.get(name, "")} == {}
    assert_shown(lines, {"allowed": 7, "afterwards": [5, 4, 2, 1], "untouched": [0, 0]})


def test_a_python_that_does_not_serve(start):
    script = f"""
        fails('start', @() levada.version());
        setenv('LEVADA_PYTHON', '{sys.executable}');
        fprintf('version: %s\\n', levada.version());
    """
    lines = lines_of(start(script, {"LEVADA_PYTHON": "/no/python"}))
    assert "Levada cannot run in /no/python" in lines["start"] and lines["version"][0].isdigit()


def training(start, afterwards):
    """A script that is in the middle of a call that would take hours."""
    script = f"""
        solver = levada.Solver('solver.prototxt');
        unwind_protect
          solver.step(1e9);
        unwind_protect_cleanup
          {afterwards}
        end_unwind_protect
    """
    process = start(script, {"GLOG_minloglevel": "0"})
    assert any("Iteration 0, lr" in line for line in process.stderr)
    time.sleep(0.1)
    return process


def test_ctrl_c_ends_a_call_and_keeps_the_solver(start):
    process = training(start, "before = solver.iter(); solver.step(2); show('more', solver.iter() - before);")
    os.killpg(process.pid, signal.SIGINT)
    assert_shown(lines_of(process, None), {"more": 2})


def test_training_ends_with_a_caller_that_is_killed(start):
    process = training(start, "")
    process.kill()
    assert lines_of(process, -signal.SIGKILL) == {}
