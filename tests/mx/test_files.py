"""Files that MXNet wrote, and files that are damaged or for another network."""

import json
import struct
from pathlib import Path

import numpy as np
import pytest

from levada import mx
from levada.formats.errors import DataLossError
from levada.interop.checking import check_program
from levada.mx import autograd, gluon, model, nd, npx, sym
from levada.mx.base import MXNetError
from tests.programs import levada_run

HERE = Path(__file__).absolute().parent
SAVED = HERE / "saved"
pytestmark = pytest.mark.usefixtures("by_reference")


def test_mxnets_parameters_export_and_checkpoint_give_its_results(tmp_path):
    assert levada_run(HERE / "exchange.py", "read", SAVED, folder=tmp_path) == "The same.\n"


@pytest.mark.parametrize("name", ["net.params", "module-0001.params", "answers.nd"])
def test_saving_gives_the_bytes_that_mxnet_wrote(name, tmp_path):
    nd.save(tmp_path / name, nd.load(SAVED / name))
    assert (tmp_path / name).read_bytes() == (SAVED / name).read_bytes()


def test_a_symbol_survives_its_own_file_and_one_that_an_editor_saved(tmp_path):
    original = sym.load(SAVED / "net-symbol.json")
    (tmp_path / "a.json").write_text(original.tojson(), encoding="utf-8-sig", newline="\r\n")
    assert sym.load(tmp_path / "a.json").tojson() == original.tojson()


def test_numpy_scalars_keep_their_rank(tmp_path):
    npx.save(tmp_path / "a", [nd.ones(3).as_np_ndarray().sum()])
    assert [(x.shape, x.item()) for x in npx.load(tmp_path / "a")] == [((), 3)]


def test_the_oldest_files(tmp_path):
    (tmp_path / "a").write_bytes(struct.pack("<3Q2I3i2fQ", 0x112, 0, 1, 1, 2, 1, 0, 0, 4, 5, 0))
    assert nd.load(tmp_path / "a")[0].asnumpy().tolist() == [4, 5]
    inputs = [{"op": "null", "name": name, "inputs": []} for name in ("x", "gamma", "beta")]
    norm = {"op": "BatchNorm", "name": "bn", "param": {"axis": "1L"}, "inputs": [[0, 0], [1, 0], [2, 0]]}
    old = sym.load_json(json.dumps({"nodes": [*inputs, norm], "heads": [[3, 0]]}))
    assert old.list_auxiliary_states() == ["bn_moving_mean", "bn_moving_var"]


def test_a_file_that_is_cut_anywhere_is_named(tmp_path):
    content = (SAVED / "answers.nd").read_bytes()
    for length in range(len(content)):
        (tmp_path / "cut.params").write_bytes(content[:length])
        with pytest.raises(DataLossError, match=r"(?s)cut\.params.*cut short.*again"):
            nd.load(tmp_path / "cut.params")


def test_files_of_other_kinds(tmp_path, dense):
    with pytest.raises(DataLossError, match=r"net-symbol\.json: it is not a file of MXNet arrays"):
        dense(2).load_parameters(SAVED / "net-symbol.json")
    with pytest.raises(DataLossError, match=r"net\.params: it is not a whole symbol file"):
        sym.load(SAVED / "net.params")
    nd.save(tmp_path / "a-0001.params", [nd.ones(1)])
    with pytest.raises(DataLossError, match="without names"):
        dense(2).load_parameters(tmp_path / "a-0001.params")
    with pytest.raises(DataLossError, match="not a checkpoint"):
        model.load_params(tmp_path / "a", 1)
    with pytest.raises(MXNetError, match="lacks the op Correlation, which 'pooling0' is"):
        sym.load_json((SAVED / "module-symbol.json").read_text().replace('"Pooling"', '"Correlation"'))


@pytest.mark.parametrize(
    ("widths", "message"),
    [
        ((4, 5), r"'net_dense1_weight' has shape \(5, 4\), but is given shape \(2, 4\) by .*a\.params.*Build"),
        ((4, 2, 1), r"a\.params has no value for parameter '2\.weight', '2\.bias'.*allow_missing=True"),
        ((4,), r"a\.params has '1\.weight', '1\.bias', which the network lacks.*ignore_extra=True"),
    ],
)
def test_a_file_for_another_network_changes_nothing(tmp_path, dense, widths, message):
    saved, net = dense(4, 2), dense(*widths)
    saved.initialize("ones")
    saved.save_parameters(tmp_path / "a.params")
    net.initialize("zeros")
    with pytest.raises(MXNetError, match=f"(?s){message}"):
        net.load_parameters(tmp_path / "a.params")
    assert not net[0].weight.data().asnumpy().any()


def test_a_trainer_resumes_from_its_states(tmp_path, dense):
    def stepped(net, trainer):
        with autograd.record():
            loss = net(nd.ones((1, 3))) ** 2
        loss.backward()
        trainer.step(1)
        return net[0].weight.data().asnumpy()

    first, second = dense(2), dense(2)
    first.initialize()
    one, other = (gluon.Trainer(net.collect_params(), "adam", {"learning_rate": 0.1}) for net in (first, second))
    stepped(first, one)
    first.save_parameters(tmp_path / "a.params")
    one.save_states(tmp_path / "a.states")
    second.load_parameters(tmp_path / "a.params")
    other.load_states(tmp_path / "a.states")
    np.testing.assert_array_equal(stepped(first, one), stepped(second, other))
    with pytest.raises(MXNetError, match="another optimizer"):
        gluon.Trainer(second.collect_params(), "sgd").load_states(tmp_path / "a.states")
    (tmp_path / "b.states").write_bytes(b"\x80\x04" + bytes(40))
    with pytest.raises(DataLossError, match="pickles"):
        other.load_states(tmp_path / "b.states")


def test_check_knows_mxnet(tmp_path):
    (program := tmp_path / "a.py").write_text(
        "import mxnet as mx\nfrom mxnet.gluon import nn\nmx.nd.sparse, nn.Dense"
    )
    assert list(check_program(program)) == [f"{program}:3: Levada lacks `mxnet.nd.sparse`."]


def test_word_vectors_in_another_encoding(tmp_path):
    (path := tmp_path / "vectors.txt").write_bytes("é 1 2\r\n".encode("latin-1"))
    read = mx.contrib.text.embedding.CustomEmbedding
    assert read(path, encoding="latin-1").get_vecs_by_tokens("é").asnumpy().tolist() == [1, 2]
    with pytest.raises(mx.MXNetError, match=r"vectors\.txt is not utf8"):
        read(path)
