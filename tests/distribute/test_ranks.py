"""Data parallelism, in real MPI processes."""

import re

import numpy as np
import pytest

from tests.distribute.jobs import PROGRAMS, fails, succeeds


def trained(folder, *options, arguments=()):
    succeeds("run", "--tf", 2, *options, PROGRAMS / "train.py", *arguments, folder=folder)
    return [dict(np.load(path)) for path in sorted(folder.glob("rank-*.npz"))]


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("alone"))[0]


@pytest.mark.parametrize("ranks", [2, 4])
def test_ranks_end_with_the_weights_of_one_process(ranks, alone, tmp_path):
    first, *others = trained(tmp_path, "-n", ranks)
    assert len(others) == ranks - 1
    for way, values in alone.items():
        np.testing.assert_allclose(first[way], values, rtol=0, atol=1e-5, err_msg=way)
        for other in others:
            np.testing.assert_array_equal(other[way], first[way], way)
    assert [path.name for path in tmp_path.glob("log-*")] == ["log-0.csv"]
    assert len(list(tmp_path.glob("estimator/events.*"))) == 1


def test_so_do_the_devices_of_one_process(alone, tmp_path):
    (shared,) = trained(tmp_path, arguments=["--devices"])
    for way, values in alone.items():
        np.testing.assert_allclose(shared[way], values, rtol=0, atol=1e-5, err_msg=way)


@pytest.mark.parametrize(
    ("mishap", "report"),
    [
        ("raises", "Rank 1 of 2 has failed.*ZeroDivisionError: rank 1's own fault"),
        ("exits", "Rank 1 of 2 has exited with 3"),
        ("leaves", "Rank 1 has ended while rank 0 still waits"),
        ("differs", r"different models.*rank 0 has a variable of float32\(5, 8\), but rank 1 has .*\(5, 9\)"),
    ],
)
def test_a_mishap_in_one_rank_ends_the_job(mishap, report, tmp_path):
    assert re.search(report, fails("run", "-n", 2, PROGRAMS / "mishaps.py", mishap, folder=tmp_path), re.DOTALL)


def test_a_job_that_is_killed_in_mid_epoch_goes_on_as_if_it_was_not(tmp_path):
    command = "run", "-n", 2, PROGRAMS / "mishaps.py"
    succeeds(*command, "nothing", folder=tmp_path)
    undisturbed = np.load(tmp_path / "rank-0.npy")
    fails(*command, "killed", folder=tmp_path)
    assert succeeds(*command, "nothing", folder=tmp_path).stdout.count("[1, 2]") == 2
    for rank in range(2):
        np.testing.assert_array_equal(np.load(tmp_path / f"rank-{rank}.npy"), undisturbed)


def test_a_flag_makes_an_unchanged_program_train_on_all_ranks(tmp_path):
    (tmp_path / "plain.py").write_text(
        "import keras, numpy as np\n"
        "model = keras.Sequential([keras.layers.Dense(1)])\n"
        "model.compile('sgd', 'mse')\n"
        "model.fit(np.random.rand(8, 2), np.random.rand(8), epochs=2)\n"
        "np.save(str(np.random.rand()), model.get_weights()[0])\n"
    )
    done = succeeds("run", "-n", 2, "--mirrored", "plain.py", folder=tmp_path)
    np.testing.assert_array_equal(*map(np.load, tmp_path.glob("*.npy")))
    assert done.stdout.count("Epoch 2/2") == 1


def test_caffe_s_command_divides_the_records_and_snapshots_once(tmp_path):
    import h5py

    from levada import caffe

    with h5py.File(tmp_path / "data.h5", "w") as file:
        file["x"], file["y"] = np.random.default_rng(0).normal(size=(2, 24, 3))
    (tmp_path / "list.txt").write_text(str(tmp_path / "data.h5"))
    weights = []
    for ranks in 1, 2:
        (net := tmp_path / "net.prototxt").write_text(f"""
            layer {{ name: "in" type: "HDF5Data" top: "x" top: "y"
                     hdf5_data_param {{ source: "{tmp_path}/list.txt" batch_size: {8 // ranks} }} }}
            layer {{ name: "fc" type: "InnerProduct" bottom: "x" top: "z"
                     inner_product_param {{ num_output: 3 weight_filler {{ type: "xavier" }} }} }}
            layer {{ name: "loss" type: "EuclideanLoss" bottom: "z" bottom: "y" top: "loss" }}""")
        (tmp_path / "solver.prototxt").write_text(
            'net: "net.prototxt" base_lr: 0.1 lr_policy: "fixed" max_iter: 20 iter_size: 2 random_seed: 1'
        )
        done = succeeds("caffe", "train", "-solver", "solver.prototxt", "-ranks", ranks, folder=tmp_path)
        assert done.stderr.count("Snapshotting to") == 1
        weights.append(caffe.Net(net, tmp_path / "solver_iter_20.caffemodel", caffe.TEST).params["fc"][0].data)
    np.testing.assert_allclose(*weights, rtol=0, atol=1e-5)


def test_workers_that_were_started_one_by_one_are_told_how_to_start(tmp_path):
    cluster = '{"cluster": {"worker": ["a:1", "b:1"]}, "task": {"type": "worker", "index": 0}}'
    assert "levada run -n 2" in fails("run", PROGRAMS / "mishaps.py", "nothing", folder=tmp_path, TF_CONFIG=cluster)
