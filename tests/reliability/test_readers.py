"""Hostile files: what the fuzzer and reading the code have found, and a slice of the fuzzer."""

import gzip
import io
import json
import pickle
import struct
import tracemalloc
import zipfile
from pathlib import Path

import h5py
import numpy as np
import onnx
import pytest
from hypothesis import given, settings, strategies as st
from onnx import TensorProto, helper

import levada
from levada import caffe, keras, mx, ops, tf
from levada.core import dtypes
from levada.core.errors import InvalidArgumentError, ShapeError
from levada.core.rewriting import replay, trace
from levada.core.shapes import TensorType
from levada.formats import (
    bundle,
    graph_messages,
    graphs,
    hdf5,
    idx,
    limits,
    params,
    pickles,
    table,
    tensors,
    text,
    tfrecord,
)
from levada.formats.caffe.errors import DefinitionError
from levada.formats.errors import DataLossError, LimitError, UnimplementedError
from levada.runtime import Function
from tests.reliability import files, mutations
from tests.reliability.readers import READERS


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def file(name, content):
    Path(name).write_bytes(content)
    return name


def refused(read, match, kind=DataLossError):
    """It raises, and has not made room for what the file claims."""
    with pytest.raises(kind, match=match):
        read()  # The first time may import modules.
    tracemalloc.start()
    try:
        with pytest.raises(kind):
            read()
        assert tracemalloc.get_traced_memory()[1] < 20 << 20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("name", READERS)
def test_damaged_files_give_a_result_or_a_clear_error(name):
    count = 3 if name.startswith(("keras", "saved", "meta", "frozen")) else 15
    assert {files.verdict(name, *files.damaged(name, case)) for case in range(count)} <= set(files.FINE)


def test_the_fuzzer_tells_a_finding(monkeypatch):
    def verdict(read):
        monkeypatch.setitem(READERS, "idx_gzip", READERS["idx_gzip"]._replace(read=read))
        return files.verdict("idx_gzip", 0, files.seeds("idx_gzip")[0])

    assert verdict(idx.read) == "result"
    assert verdict(lambda path: idx.read(path) + 1) == "a wrong result"
    assert verdict(lambda path: {}[path]).startswith("a bare KeyError")
    assert verdict(lambda path: np.empty(2**50)).startswith("no limit stopped")


@pytest.mark.parametrize(
    ("content", "read"),
    [
        (b"\0\0\x08\x02" + b"\x7f\xff\xff\xff" * 2, idx.read),
        (gzip.compress(b"\0\0\x08\x01\x40\0\0\0"), idx.read),
        (mutations.as_record(struct.pack("<Q", 2**40)), lambda path: list(tfrecord.read(path))),
        (b'{"nodes": ' + b"[" * 10**5, mx.sym.load),
        (b"a {" * 10**4, lambda path: graph_messages.read(path, "GraphDef")),
        (b"a {" * 10**4, lambda path: caffe.Net(path, caffe.TEST)),
    ],
    ids=["idx", "gzipped idx", "tfrecord", "symbol", "pbtxt", "prototxt"],
)
def test_a_claim_past_a_limit_is_refused_by_name(content, read):
    refused(lambda: read(file("hostile", content)), "hostile", LimitError)


def test_brackets_in_strings_and_comments_are_not_nesting():
    limits.check_brackets("[" * 100 + f""" "{"[" * 200}\\"[" '{"{" * 200}' # {"<" * 200}""")
    with pytest.raises(LimitError, match="100 deep"):
        limits.check_brackets('"\\\\" ' + "[" * 101)


def test_a_compressed_line_has_a_limit(monkeypatch):
    monkeypatch.setattr(limits, "FREE_BYTES", 1000)
    lines = text.byte_lines(file("long.gz", gzip.compress(b"short\n" + b"x" * 10**6)), "GZIP")
    assert next(lines) == b"short"
    with pytest.raises(LimitError, match=r"long\.gz has a line"):
        next(lines)


def test_an_empty_array_cannot_have_sizes_that_numpy_lacks():
    content = struct.pack("<3QI2i2q3iQ", 0x112, 0, 1, 0xF993FAC9, 0, 2, 0, 2**62, 1, 0, 0, 0)
    refused(lambda: params.read(file("a.params", content)), r"a\.params.*the shape \(0, ")


def test_a_tensor_is_filled_in_within_a_limit():
    def filled(*values):
        return tensors.array_of(tensors.SCHEMA.TensorProto(dtype=1, tensor_shape=shape, float_val=values))

    shape = {"dim": [{"size": 10**12}]}
    assert filled(7)[10**11] == 7 and filled()[-1] == 0
    refused(lambda: filled(1, 2), "4,000,000,000,000 bytes")
    refused(lambda: tensors.array_of(tensors.SCHEMA.TensorProto(dtype=4, int_val=[300])), "not uint8")


@pytest.mark.parametrize(
    ("change", "match"),
    [
        (lambda entry: setattr(entry, "offset", 0), "overlaps"),
        (lambda entry: setattr(entry.shape.dim[0], "size", -1), "impossible size"),
    ],
)
def test_a_checkpoints_entries_are_checked(change, match):
    bundle.write("c", {"a": np.ones(2), "b": np.ones(2)})
    entries = table.decode(Path("c.index").read_bytes())
    change(entry := bundle.SCHEMA.Entry.FromString(entries[b"b"]))
    file("c.index", table.encode(entries | {b"b": entry.SerializeToString()}))
    refused(lambda: bundle.Bundle("c"), rf"c\.index.*{match}")


def test_a_footer_that_points_to_another_block_does_not_empty_a_checkpoint():
    bundle.write("c", {"a": np.ones(2)})
    index = Path("c.index").read_bytes()
    file("c.index", index[:-46] + index[-48:-46] + index[-44:])
    refused(lambda: bundle.Bundle("c"), "no header")


def test_a_manager_deletes_no_checkpoint_outside_its_folder():
    checkpoint = tf.train.Checkpoint(x=tf.Variable(1))
    precious = checkpoint.write("elsewhere/precious")
    Path("run").mkdir()
    listed = 'model_checkpoint_path: "P" all_model_checkpoint_paths: "P" all_model_checkpoint_timestamps: 2'
    file("run/checkpoint", f"{listed} last_preserved_timestamp: 1".replace("P", f"../{precious}").encode())
    manager = tf.train.CheckpointManager(checkpoint, "run", max_to_keep=1)
    first, second = manager.save(), manager.save()
    assert [bundle.exists(x) for x in (precious, first, second)] == [True, False, True]


def _doubling(times):
    shared = [0]
    for _ in range(times):
        shared = [shared, shared]
    return shared


@pytest.mark.parametrize(
    ("content", "match"),
    [
        (b"\x80\x04\x8e" + struct.pack("<Q", 2**40), "expected 1099511627776 bytes"),
        (b"\x80\x02})" + b"\x85" * 1000 + b"Ns.", "a key is neither"),
        (b"\x80\x02]q\0h\0a.", "nested more than"),
        (pickle.dumps(_doubling(60)), "that it repeats"),
        (b"\x80\x02cnumpy\ndtype\n}b.", "damaged"),
    ],
    ids=["length", "deep key", "cycle", "doubling", "state of a function"],
)
def test_a_hostile_pickle_is_refused(content, match, monkeypatch):
    monkeypatch.setattr(limits, "FREE_BYTES", 1 << 20)
    refused(lambda: pickles.load(io.BytesIO(content), "batch"), f"batch.*{match}")


def test_a_pickles_memo_takes_no_room_for_its_gaps():
    assert pickles.load(io.BytesIO(b"\x80\x02K\x07r\xff\xff\xff\xff."), "batch") == 7


_LEAVES = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text("aé\n") | st.binary()


@settings(max_examples=20, deadline=None, derandomize=True, database=None)
@given(
    st.recursive(_LEAVES, lambda x: st.lists(x) | st.tuples(x, x) | st.dictionaries(st.text("ab"), x)),
    st.integers(2, 5),
)
def test_plain_data_unpickles_as_in_python(value, protocol):
    assert pickles.load(io.BytesIO(pickle.dumps(value, protocol)), "batch") == value


@pytest.mark.parametrize("protocol", [2, 4, 5])
def test_arrays_unpickle_as_in_python(protocol):
    arrays = [np.arange(6, dtype=">i2").reshape(2, 3).T, np.array(["ab", "c"]), np.zeros((0, 2)), np.float32(2)]
    found = pickles.load(io.BytesIO(pickle.dumps([*arrays, arrays[0]], protocol)), "batch")
    for x, y in zip(found, [*arrays, arrays[0]], strict=True):
        np.testing.assert_array_equal(x, y, strict=True)


def test_an_npz_header_cannot_claim_more_than_its_member():
    header = {"descr": "<f8", "fortran_order": False, "shape": (10**9,)}
    np.lib.format.write_array_header_1_0(member := io.BytesIO(), header)
    path = file("d.npz", mutations.zipped({"x.npy": member.getvalue()}))
    refused(lambda: pickles.load_npz(path, "x"), r"d\.npz.*has 0 bytes")


def _with_text():
    hdf5.write(content := io.BytesIO(), hdf5.Contents(groups={"": {"note": "text"}}))
    return bytearray(content.getvalue())


def test_a_broken_heap_does_not_hang_hdf5():
    content = _with_text()
    struct.pack_into("<Q", content, content.index(b"GCOL") + 24, 64)  # Its next object is now all zeros.
    refused(lambda: hdf5.read(io.BytesIO(content), "m.h5"), r"m\.h5.*heap of strings")


def test_a_string_of_no_known_kind_does_not_crash_hdf5():
    content = _with_text()
    content[content.index(b"\x19\x01\x01\0") + 1] = 5
    assert hdf5.read(io.BytesIO(content), "m.h5").groups == {"": {}}


def test_a_chunk_counts_whole():
    with h5py.File(content := io.BytesIO(), "w") as root:
        root.create_dataset("x", (1,), "f4", maxshape=(None,), chunks=(2**29,))
    refused(lambda: hdf5.read(content, "m.h5"), "2,147,483,648 bytes")


def _edited(layer, dtype="float32", **changes):
    """A .keras file of one layer, with other settings in its config."""
    keras.Sequential([keras.Input((2,), dtype=dtype), layer]).save("m.keras")
    return _with_config(lambda config: config["config"]["layers"][1]["config"].update(changes))


def _with_config(change):
    members = mutations.unzipped(Path("m.keras").read_bytes())
    change(config := json.loads(members["config.json"]))
    return file("m.keras", mutations.zipped(members | {"config.json": json.dumps(config)}))


@pytest.mark.parametrize("units", [10**8, 10**12])
def test_a_config_cannot_ask_for_weights_that_the_file_lacks(units):
    path = _edited(keras.layers.Dense(3), units=units)
    refused(lambda: keras.models.load_model(path), r"m\.keras: the weight 'kernel' of shape", LimitError)


def test_the_users_own_layer_is_neither_limited_nor_blamed_on_the_file(monkeypatch):
    class Own(keras.layers.Dense):
        def build(self, shape):
            keras.Variable("zeros", (10**6,))
            super().build(shape)
            {3: None}[self.units]

    monkeypatch.setattr(limits, "FREE_BYTES", 0)
    assert keras.models.load_model(_edited(Own(3)), {"Own": Own}).output_shape == (None, 3)
    with pytest.raises(KeyError, match="4"):
        keras.models.load_model(_edited(Own(3), units=4), {"Own": Own})


def test_an_unforeseen_fault_names_the_file_and_keeps_its_cause():
    _edited(keras.layers.Dense(3))
    with pytest.raises(DataLossError, match=r"m\.keras.*lacks 'layers'") as caught:
        keras.models.load_model(_with_config(lambda config: config["config"].pop("layers")))
    assert isinstance(caught.value.__cause__, KeyError)


def test_a_config_reads_another_file_only_without_safe_mode():
    path = _edited(keras.layers.StringLookup(), "string", vocabulary=file("private", b"secret\n"))
    for load in keras.models.load_model, levada.load:
        refused(lambda load=load: load(path), "'private', which lies outside it")
    path = file(
        path,
        mutations.zipped(
            {k: x for k, x in mutations.unzipped(Path(path).read_bytes()).items() if "assets" not in k}
        ),
    )
    assert keras.models.load_model(path, safe_mode=False).layers[0].get_vocabulary() == ["[UNK]", "secret"]


def test_models_within_models_cannot_double_for_ever():
    config = {"class_name": "ReLU", "config": {}}
    for _ in range(25):
        inner = config | {"inbound_nodes": [{"args": []}] * 2}
        config = {"class_name": "Functional", "config": {"layers": [inner]}}
    refused(lambda: keras.models.model_from_json(json.dumps(config)), "its calls make", LimitError)


def test_a_caffe_weight_has_caffes_limit():
    net = b"""input: "x" input_shape { dim: 1 dim: 1000000 }
        layer { name: "f" type: "InnerProduct" bottom: "x" top: "f" inner_product_param { num_output: 1000000 } }"""
    refused(lambda: caffe.Net(file("n.prototxt", net), caffe.TEST), "2,147,483,647 elements", DefinitionError)


def _onnx(nodes, functions=(), **fields):
    x, y = (helper.make_tensor_value_info(name, TensorProto.FLOAT, [1]) for name in "xy")
    model = helper.make_model(helper.make_graph(nodes, "g", [x], [y], **fields), functions=functions)
    model.opset_import[0].version = 17
    return file("m.onnx", model.SerializeToString())


def test_onnx_functions_cannot_double_for_ever():
    def call(level, x, y):
        return helper.make_node(f"f{level}" if level else "Relu", [x], [y], domain="own" if level else "")

    bodies = ([call(level, "x", "t"), call(level, "t", "y")] for level in range(40))
    functions = [helper.make_function("own", f"f{n}", ["x"], ["y"], x, []) for n, x in enumerate(bodies, 1)]
    refused(lambda: levada.load(_onnx([call(40, "x", "y")], functions)), r"m\.onnx: its calls make", LimitError)


def test_a_sparse_initializer_is_made_dense_within_the_limit():
    parts = (
        helper.make_tensor("w", TensorProto.FLOAT, [1], [1]),
        helper.make_tensor("i", TensorProto.INT64, [1], [0]),
    )
    sparse = [helper.make_sparse_tensor(*parts, [10**8])]
    path = _onnx([helper.make_node("Add", ["x", "w"], ["y"])], sparse_initializer=sparse)
    refused(lambda: levada.load(path), "400,000,000 bytes", LimitError)


def test_an_onnx_output_needs_a_name():
    model = onnx.load(_onnx([helper.make_node("Relu", ["x"], ["y"])]))
    model.graph.output[0].name = ""
    refused(lambda: levada.load(file("m.onnx", model.SerializeToString())), "has no name")


def _frozen(*nodes, dtype=1, **fields):
    x = {"name": "x", "op": "Placeholder", "attr": {"dtype": {"type": dtype}}}
    return file("g.pb", graph_messages.GraphDef(node=[x, *nodes], **fields).SerializeToString())


def test_tensorflow_functions_cannot_double_for_ever():
    library = {
        "function": [{"signature": {"name": f"f{n}"}, "node_def": [{"op": f"f{n + 1}"}] * 2} for n in range(40)]
    }
    with pytest.raises(LimitError, match="its calls make"), tf.Graph().as_default():
        tf.import_graph_def(graph_messages.read(_frozen(library=library), "GraphDef"))


def test_a_constant_that_one_number_fills_takes_no_memory_until_it_is_needed():
    def filled(size):
        value = {"dtype": 1, "tensor_shape": {"dim": [{"size": size}]}, "float_val": [2]}
        constant = {"name": "c", "op": "Const", "attr": {"value": {"tensor": value}}}
        return levada.load(_frozen(constant, {"name": "y", "op": "Add", "input": ["x", "c"]}))

    assert filled(10**12).outputs == ["y"]
    assert filled(1000).predict(np.float32(1))["y"].tolist() == [3] * 1000


def test_a_pool_over_a_vast_blob_is_set_up_without_memory():
    net = b"""input: "x" input_shape { dim: 1 dim: 1 dim: 2 dim: 1000000000000 }
        layer { name: "p" type: "Pooling" bottom: "x" top: "p" pooling_param { kernel_size: 2 stride: 2 } }"""
    assert caffe.Net(file("n.prototxt", net), caffe.TEST).blobs["p"].shape == (1, 1, 1, 5 * 10**11)


def test_an_op_has_only_so_many_results():
    path = _frozen({"name": "y", "op": "Unpack", "input": ["x"], "attr": {"num": {"i": 10**9}}})
    refused(lambda: levada.load(path), r"g\.pb.*1,000,000,000 results")


def test_a_loop_that_needs_its_own_result_ends():
    graph = graph_messages.read(Path(__file__).parents[1] / "tf1/graph_files/recurrent.pb", "GraphDef")
    next(x for x in graph.node if x.name == "rnn/while/Merge_1").op = "Identity"
    with pytest.raises(UnimplementedError, match="needs its own result"):
        levada.load(file("g.pb", graph.SerializeToString()))


def test_an_opened_graph_reads_no_file_that_it_is_told_to():
    path = _frozen({"name": "y", "op": "ReadFile", "input": ["x"]}, dtype=7)
    with pytest.raises(UnimplementedError, match="whichever file"):
        levada.load(path)
    file("private", b"secret")
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        tf.import_graph_def(graph_messages.read(path, "GraphDef"), name="")
        assert session.run("y:0", {"x:0": "private"}) == b"secret"


def _with_assets():
    with zipfile.ZipFile(Path(__file__).parents[1] / "deploy/saved_models/assets.zip") as archive:
        archive.extractall("model")
    return graph_messages.read("model/saved_model.pb", "SavedModel")


def test_a_saved_table_cannot_be_made_out_of_itself():
    objects = (model := _with_assets()).meta_graphs[0].object_graph_def
    number = next(number for number, node in enumerate(objects.nodes) if node.HasField("resource"))
    for function in objects.concrete_functions.values():
        function.bound_inputs[:] = [number]
    graph_messages.write("model/saved_model.pb", model)
    with pytest.raises(DataLossError, match="made out of itself"):
        tf.saved_model.load("model")


def test_an_opened_saved_model_fills_its_tables_from_its_own_assets_only():
    model = _with_assets()
    for function in model.meta_graphs[0].graph_def.library.function:
        for node in [x for x in function.node_def if x.op == "InitializeTableFromTextFileV2"]:
            name = {"tensor": tensors.fields(np.array(file("private", b"secret\n").encode(), object))}
            function.node_def.add(name="private", op="Const", attr={"value": name})
            node.input[1] = "private:output:0"
    graph_messages.write("model/saved_model.pb", model)
    with pytest.raises(DataLossError, match="'private', which lies outside it"):
        levada.load("model")


def test_a_convolution_needs_a_spatial_axis():
    with pytest.raises(ShapeError, match="at least 3 axes"):
        tf.nn.convolution(tf.ones([2, 2]), tf.ones([2]))


def _rewritten(function, types, old, new):
    message = graphs.encode(trace(function, types))
    assert any(old in node.attr["json"].s for node in message.node)
    for node in message.node:
        node.attr["json"].s = node.attr["json"].s.replace(old, new)
    return graphs.decode(message)


def test_a_graph_file_cannot_leave_out_the_check_of_an_index():
    types = [TensorType(dtypes.float32, (3,)), TensorType(dtypes.int32, (1,))]
    graph = _rewritten(lambda x, at: [ops.gather(x, at)], types, b'"limit":3', b'"limit":2000000000')
    run = Function(lambda *inputs: replay(graph, inputs))
    assert run(tf.constant([1.0, 2, 3]), tf.constant([2]))[0].numpy() == [3]
    with pytest.raises(InvalidArgumentError, match=r"1000000000 is not in \[0, 3\)"):
        run(tf.zeros([3]), tf.constant([10**9]))


@pytest.mark.parametrize(
    ("function", "old", "new"),
    [
        (lambda x, w: [tf.nn.conv2d(x, w, 1, "VALID")], b"[3,3,2,4]", b"[3,3,1,4]"),
        (lambda x, w: [tf.nn.conv2d(x, w, 1, "VALID")], b'"dilations":[1,1]', b'"dilations":[-1,1]'),
        (lambda x, w: [tf.scan(lambda a, b: a + b, w)], b"[3,3,2,4]", b"[3,3,2,1]"),
        (lambda x, w: [tf.reduce_sum(x)], b'"sum"', b'"float32"'),
    ],
)
def test_a_graph_files_ops_must_fit_their_operands(function, old, new):
    types = [TensorType(dtypes.float32, shape) for shape in ((1, 5, 5, 2), (3, 3, 2, 4))]
    with pytest.raises(DataLossError, match="cannot take"):
        _rewritten(function, types, old, new)
