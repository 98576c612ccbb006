"""Checkpoints, summaries, files and graph files."""

import os
import tempfile

import numpy as np

from tests.tf1.cases.kit import raised, started, wave


def _path(*names):
    return os.path.join(tempfile.mkdtemp(dir=os.environ.get("PYTEST_CURRENT_TEST") and "."), *names)


def _error(tf, function, *args):
    """TensorFlow's class for what a call raises."""
    try:
        function(*args)
    except Exception as error:
        names = "NotFoundError", "OutOfRangeError", "DataLossError", "InvalidArgumentError"
        return next((name for name in names if isinstance(error, getattr(tf.errors, name))), type(error).__name__)


def saver_keeps_the_latest(tf):
    w, step = tf.Variable(wave(2, 3), name="w"), tf.Variable(0, name="step")
    advance, folder = [w.assign(w * 2), step.assign_add(1)], _path()
    saver, session = tf.train.Saver(max_to_keep=2), started(tf)
    saved = []
    for _ in range(4):
        session.run(advance)
        saved.append(saver.save(session, folder + "/m", global_step=step))
    saved.append(saver.save(session, folder + "/m", global_step=4, write_meta_graph=False))
    state, other = tf.train.get_checkpoint_state(folder), tf.Session()
    saver.restore(other, saved[2])
    paths = [*saved, *saver.last_checkpoints, *state.all_model_checkpoint_paths, tf.train.latest_checkpoint(folder)]
    exist = [tf.train.checkpoint_exists(x) for x in saved]
    return [os.path.basename(x) for x in paths], sorted(os.listdir(folder)), exist, other.run([w, step])


def saver_renames_and_reshapes(tf):
    a, b, path = tf.Variable(wave(2, 3), name="a"), tf.Variable(tf.zeros([6]), name="b"), _path("m")
    session = started(tf)
    tf.train.Saver(var_list={"x/y": a}).save(session, path, latest_filename="list")
    tf.train.Saver({"x/y": b}, reshape=True).restore(session, path)
    reader = tf.train.NewCheckpointReader(path)
    tf.train.update_checkpoint_state(os.path.dirname(path), path)
    listed = tf.train.list_variables(os.path.dirname(path))
    return session.run(b), reader.get_variable_to_shape_map(), reader.get_tensor("x/y"), listed


def saver_refuses(tf):
    found = [raised(tf.train.Saver)]
    a, b, c, path = tf.Variable(wave(50)), tf.Variable([1.0]), tf.Variable(np.arange(50)), _path("m")
    saver, session = tf.train.Saver({"a": a}), started(tf)
    saver.save(session, path)
    found += [raised(saver.restore, session, x) for x in (None, path + "x")]
    found += [
        raised(saver.save, None, path),
        raised(tf.train.Saver, [a + 1]),
        raised(saver.save, tf.Session(), path),
    ]
    found += [_error(tf, tf.train.Saver(x).restore, session, path) for x in ({"b": b}, {"a": b}, {"a": c})]
    for suffix in ".data-00000-of-00001", ".index":
        os.truncate(path + suffix, 60)
        found.append(_error(tf, saver.restore, session, path))
    return found


def variables_start_from_a_checkpoint(tf):
    with tf.Graph().as_default():
        tf.Variable(wave(2), name="old/a"), tf.Variable(wave(3), name="b")
        path = tf.train.Saver().save(started(tf), _path("m"))
    made = [tf.get_variable(name, [size]) for name, size in (("new/a", 2), ("c", 3), ("d", 3))]
    tf.train.init_from_checkpoint(path, {"old/": "new/", "b": made[1]})
    tf.train.init_from_checkpoint(os.path.dirname(path), {"b": "d"})
    wrong = [raised(tf.train.init_from_checkpoint, path, x) for x in ({"z": "c"}, {"old/a": "c"})]
    return started(tf).run(made), wrong


def summaries(tf):
    import io

    from PIL import Image

    x = tf.placeholder(tf.float32, [None, 2, 2, 1])
    nothing = tf.summary.merge_all()
    with tf.name_scope("a"):
        made = [tf.summary.scalar("my loss", tf.reduce_mean(x)), tf.summary.scalar("my loss", 2, family="f")]
        tf.summary.scalar("my loss", 3), tf.summary.scalar("apart", 3, collections=["other"])
    tf.summary.histogram("h", x), tf.summary.image("i", x, 2), tf.summary.image("j", abs(x), max_outputs=1)
    tf.summary.text("t", tf.constant("hi")), tf.summary.audio("s", x[:, :, 0, 0], 8000, 1)
    merged, apart, session = tf.summary.merge_all(), tf.summary.merge_all(key="other"), tf.Session()
    values = tf.Summary.FromString(session.run(merged, {x: wave(3, 2, 2, 1)})).value
    histo = values[3].histo
    return {
        "names": [nothing, merged.name, apart.name, *(y.name for y in made)],
        "values": [(y.tag, y.simple_value) for y in values],
        "histogram": [
            histo.min,
            histo.max,
            histo.num,
            histo.sum,
            list(histo.bucket),
            list(histo.bucket_limit)[:-1],
        ],
        "images": [np.array(Image.open(io.BytesIO(y.image.encoded_image_string))) for y in values[4:7]],
        "text": [values[7].metadata.plugin_data.plugin_name, tf.make_ndarray(values[7].tensor)],
        "audio": [values[8].audio.length_frames, values[8].audio.sample_rate],
        "nan": raised(session.run, merged, {x: wave(1, 2, 2, 1) * np.nan}),
    }


def summary_files(tf):
    folder, loss = _path(), tf.summary.merge([tf.summary.scalar("loss", tf.constant(0.5))])
    summary_writer = tf.summary.FileWriter(folder, graph=tf.get_default_graph())
    summary_writer.add_summary(tf.Session().run(loss), global_step=np.int64(3))
    summary_writer.add_summary(tf.Summary(value=[tf.Summary.Value(tag="own", simple_value=2)]), 4)
    summary_writer.add_run_metadata(tf.RunMetadata(), "step4")
    summary_writer.add_session_log(tf.SessionLog(status=tf.SessionLog.START), 5)
    summary_writer.flush()
    summary_writer.close()
    events = tf.train.summary_iterator(tf.gfile.Glob(folder + "/events*")[0])
    found = [(x.WhichOneof("what"), x.step, [(y.tag, y.simple_value) for y in x.summary.value]) for x in events]
    return [x for x in found if x[0] != "meta_graph_def"]


def gfile(tf):
    folder = _path("a", "b")
    tf.gfile.MakeDirs(folder)
    with tf.gfile.GFile(folder + "/x", "w") as file:
        file.write("one\ntwo\n")
    tf.gfile.Copy(folder + "/x", folder + "/y")
    tf.gfile.Rename(folder + "/y", folder + "/z")
    found = [sorted(tf.gfile.ListDirectory(folder)), tf.gfile.FastGFile(folder + "/z", "rb").read()]
    found += [tf.gfile.IsDirectory(folder), tf.Session().run(tf.read_file(folder + "/x"))]
    tf.gfile.DeleteRecursively(folder)
    return found, tf.gfile.Exists(folder)


def records(tf):
    path, options = _path("r"), tf.python_io.TFRecordOptions(tf.python_io.TFRecordCompressionType.GZIP)
    feature = {
        "raw": tf.train.Feature(bytes_list=tf.train.BytesList(value=[b"\1\2\3"])),
        "n": tf.train.Feature(int64_list=tf.train.Int64List(value=[7])),
    }
    with tf.python_io.TFRecordWriter(path, options) as writer:
        writer.write(tf.train.Example(features=tf.train.Features(feature=feature)).SerializeToString())
    (record,), text = tf.python_io.tf_record_iterator(path, options), tf.placeholder(tf.string, [])
    kinds = {"raw": tf.FixedLenFeature([], tf.string), "n": tf.io.FixedLenFeature([], tf.int64)}
    parsed, many = tf.parse_single_example(text, features=kinds), tf.parse_example([text, text], kinds)
    columns = tf.decode_csv(tf.constant(["1,,a", "2,3.5,b"]), record_defaults=[[0], [9.0], [""]])
    return tf.Session().run(
        [tf.decode_raw(parsed["raw"], tf.uint8), parsed["n"], many["n"], columns], {text: record}
    )


def tensor_protos(tf):
    given = [(wave(2, 2),), (3, tf.float16, [2]), ([1, 2], None, [2, 2]), (["a", "b"],), (True,)]
    arrays = [tf.make_ndarray(tf.make_tensor_proto(*x)) for x in given]
    return [(x, str(x.dtype)) for x in arrays]


def _model(tf):
    x, keep = tf.placeholder(tf.float32, [None, 4, 4, 1], "x"), tf.placeholder_with_default(1.0, [], "keep")
    with tf.name_scope("net"):
        filters, w = tf.Variable(wave(3, 3, 1, 2), name="filters"), tf.Variable(wave(8, 3), name="w")
        hidden = tf.nn.relu(tf.nn.conv2d(x, filters, [1, 1, 1, 1], "SAME"))
        hidden = tf.reshape(tf.nn.max_pool(hidden, [1, 2, 2, 1], [1, 2, 2, 1], "VALID"), [-1, 8])
        logits = tf.matmul(tf.nn.dropout(hidden, keep), w, name="logits")
    losses = tf.nn.sparse_softmax_cross_entropy_with_logits(labels=[0, 2], logits=logits[..., :3])
    return x, tf.nn.softmax(logits, name="y"), tf.reduce_mean(losses, name="loss")


def meta_graph_goes_on_training(tf):
    with tf.Graph().as_default():
        x, _, loss = _model(tf)
        train = tf.train.AdamOptimizer(0.1).minimize(loss, tf.train.get_or_create_global_step())
        tf.summary.scalar("cost", loss)
        for key, value in ("x", x), ("n", 3), ("text", "a"), ("rate", 0.5):
            tf.add_to_collection(key, value)
        session = started(tf)
        session.run(train, {x: wave(2, 4, 4, 1)})
        path = tf.train.Saver().save(session, _path("m"))
    saver, session = tf.train.import_meta_graph(path + ".meta"), tf.Session()
    saver.restore(session, path)
    graph, feed = tf.get_default_graph(), {tf.get_collection("x")[0]: wave(2, 4, 4, 1)}
    train, loss = tf.get_collection("train_op")[0], graph.get_tensor_by_name("loss:0")
    found = [session.run([loss, train], feed)[0] for _ in range(3)]
    found.append(tf.Summary.FromString(session.run(tf.summary.merge_all(), feed)).value[0].simple_value)
    found += [session.run(tf.train.get_global_step()), started(tf).run(loss, feed)]
    found.append(session.run(tf.gradients(loss, tf.trainable_variables()[1])[0], feed))
    return found, [x.name for x in tf.global_variables()], [tf.get_collection(key) for key in ("n", "text", "rate")]


def meta_graph_in_a_scope(tf):
    with tf.Graph().as_default():
        x = tf.placeholder(tf.float32, name="x")
        w = tf.Variable(2.0, name="w")
        _, power = tf.while_loop(lambda n, y: n < 3, lambda n, y: (n + 1, y * w), [0, x])
        sums = tf.scan(lambda total, item: total + item * w, tf.reshape(power, [-1]))
        tf.identity(tf.cond(tf.reduce_sum(x) > 0, lambda: sums, lambda: -sums), "y")
        saver = tf.train.Saver()
        path, meta = saver.save(started(tf), _path("m")), saver.export_meta_graph()
    session = tf.Session()
    tf.train.import_meta_graph(meta, import_scope="old").restore(session, path)
    return [session.run("old/y:0", {"old/x:0": x}) for x in ([1, 2], [-1, -2, 1])], tf.global_variables()[0].name


def frozen_graph(tf):
    with tf.Graph().as_default() as graph:
        _model(tf)
        frozen = tf.graph_util.convert_variables_to_constants(started(tf), graph.as_graph_def(), ["y"])
        path = tf.train.write_graph(frozen, _path(), "m.pb", as_text=False)
    graph_def = tf.GraphDef()
    graph_def.ParseFromString(tf.gfile.FastGFile(path, "rb").read())
    nodes = {node.name: node for node in graph_def.node}
    x, y = tf.import_graph_def(graph_def, return_elements=["x:0", "y:0"])
    (z,) = tf.import_graph_def(graph_def, {"x": x * 2}, ["net/logits"], name="")
    part = {node.name for node in tf.graph_util.extract_sub_graph(graph_def, ["net/Relu"]).node}
    return {
        "ops": [nodes[name].op for name in ("x", "net/w", "net/logits", "y")],
        "kept": ["loss" in nodes, "net/filters" in part, "net/w" in part],
        "weights": tf.make_ndarray(nodes["net/w"].attr["value"].tensor),
        "names": [x.name, y.name, z.name, y.shape.as_list()],
        "values": tf.Session().run([y, z.outputs[0]], {x: wave(2, 4, 4, 1)}),
        "wrong": [raised(tf.import_graph_def, graph_def, *x) for x in (({"no:0": y},), (None, ["no:0"]))],
    }


def saved_model(tf):
    first, second, serve = _path("a"), _path("b"), tf.saved_model.tag_constants.SERVING
    with tf.Graph().as_default():
        x, y, _ = _model(tf)
        session = started(tf)
        tf.saved_model.simple_save(session, first, {"images": x}, {"scores": y})
        builder = tf.saved_model.builder.SavedModelBuilder(second)
        signature = tf.saved_model.signature_def_utils.build_signature_def(
            {"images": tf.saved_model.utils.build_tensor_info(x)},
            {"scores": tf.saved_model.utils.build_tensor_info(y)},
            tf.saved_model.signature_constants.PREDICT_METHOD_NAME,
        )
        builder.add_meta_graph_and_variables(session, [serve], {"serving_default": signature})
        builder.save()
    found = [raised(tf.saved_model.loader.load, tf.Session(), ["train"], first)]
    for folder in first, second:
        with tf.Session(graph=tf.Graph()) as session:
            meta = tf.saved_model.loader.load(session, [serve], folder)
            signature = meta.signature_def[tf.saved_model.signature_constants.DEFAULT_SERVING_SIGNATURE_DEF_KEY]
            scores = session.run(
                signature.outputs["scores"].name, {signature.inputs["images"].name: wave(1, 4, 4, 1)}
            )
            found.append([signature.method_name, scores, sorted(os.listdir(folder))])
    return found
