"""Every kind of file that Levada writes, as a small model's save and a way to read it back.

`prepare(seed)` gives a function that saves into a folder, and `read(folder)` gives numbers that depend on each
file of that save. The stored fixtures are read by these too, so a kind keeps its name, its paths and its reader.
"""

import contextlib
import io
import logging
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import numpy as np
import typer

import levada
from levada import caffe, keras, mx, tf

v1 = tf.compat.v1
IMAGES = np.sin(np.arange(2 * 6 * 6, dtype=np.float32)).reshape(2, 6, 6, 1)
ROWS, LABELS = IMAGES.reshape(2, 36), np.float32([0, 1])


class Kind(NamedTuple):
    prepare: Callable
    read: Callable
    only_new: str = ""
    """The name of what it writes, if it never replaces an earlier save."""


def _network(seed):
    keras.utils.set_random_seed(seed)
    layers = keras.layers
    hidden = [layers.Conv2D(2, 3, name="conv"), layers.BatchNormalization(name="norm"), layers.Flatten(name="flat")]
    model = keras.Sequential([keras.Input((6, 6, 1), name="x"), *hidden, layers.Dense(2, "softmax", name="out")])
    model.compile("adam", "sparse_categorical_crossentropy")
    model.optimizer.build(model.trainable_variables)
    return model


def _trained(seed):
    (model := _network(seed)).train_on_batch(IMAGES, LABELS)
    return model


def _state(model):
    return [model(IMAGES), *model.optimizer.variables]


def _whole(name, **options):
    def prepare(seed):
        model = _trained(seed)
        return lambda folder: model.save(folder / name, **options)

    return Kind(prepare, lambda folder: _state(keras.models.load_model(folder / name)))


def _weights(name):
    def prepare(seed):
        model = _trained(seed)
        return lambda folder: model.save_weights(folder / name)

    def read(folder):
        (model := _network(0)).load_weights(folder / name)
        return _state(model)

    return Kind(prepare, read)


def _save_text_model(seed):
    keras.utils.set_random_seed(seed)
    words = keras.layers.TextVectorization(vocabulary=["café", "noir"][:: (-1) ** seed], output_sequence_length=3)
    model = keras.Sequential(
        [keras.Input((), dtype="string"), words, keras.layers.Embedding(4, 2), keras.layers.LSTM(2)]
    )
    return lambda folder: model.save(folder / "model.keras")


def _read_text_model(folder):
    return [keras.models.load_model(folder / "model.keras")(tf.constant(["café noir", "thé"]))]


def _checkpoint(seed):
    return tf.train.Checkpoint(model=_trained(seed), words=tf.Variable(["é", "x" * seed]))


def _write_checkpoint(seed):
    checkpoint = _checkpoint(seed)
    return lambda folder: checkpoint.write(folder / "ckpt")


def _restored(prefix):
    checkpoint = tf.train.Checkpoint(model=_network(0), words=tf.Variable(["", ""]))
    checkpoint.read(prefix).assert_existing_objects_matched()
    return [*_state(checkpoint.model), tf.strings.length(checkpoint.words)]


def _manage(seed):
    checkpoint = _checkpoint(seed)
    return lambda folder: tf.train.CheckpointManager(checkpoint, folder, 1).save(seed)


def _back_up(seed):
    model = _trained(seed)
    weights = model.get_weights()

    def save(folder):
        backup = keras.callbacks.BackupAndRestore(folder, delete_checkpoint=False)
        backup.set_model(model)
        backup.on_train_begin()
        model.set_weights(weights)
        backup.on_epoch_end(0)

    return save


def _resumed(folder):
    backup = keras.callbacks.BackupAndRestore(folder, delete_checkpoint=False)
    (model := _network(0)).fit(IMAGES, LABELS, epochs=1, verbose=0, callbacks=[backup])
    return _state(model)


def _session(seed):
    """A graph with a branch, a loop and a training step, whose constants and variables both follow the seed."""
    with tf.Graph().as_default():
        x = v1.placeholder(tf.float32, [None, 6, 6, 1], "x")
        filters = v1.Variable(IMAGES[0, :3, :3, :, None] * seed, name="filters")
        pooled = v1.nn.max_pool(tf.nn.relu(v1.nn.conv2d(x, filters, [1] * 4, "SAME")), 2, 2, "VALID")
        rows = tf.reshape(pooled, [tf.shape(x)[0], 9])
        _, rows = v1.while_loop(lambda n, _: n < 3, lambda n, y: (n + 1, tf.tanh(y) * seed), (0, rows))
        rows = v1.cond(tf.reduce_sum(rows) > 0, lambda: rows[:, ::2], lambda: -rows[:, :5])
        y = tf.identity(tf.nn.softmax(rows), "y")
        v1.train.AdamOptimizer().minimize(tf.reduce_mean(tf.square(pooled)), name="step")
        (session := v1.Session()).run(v1.global_variables_initializer())
        return session, v1.train.Saver(max_to_keep=1), x, y


def _run(load, trains=True):
    with tf.Graph().as_default(), v1.Session() as session:
        load(session)
        if trains:
            session.run("step", {"x:0": IMAGES})
        return [session.run("y:0", {"x:0": IMAGES})]


def _saver(numbered):
    def prepare(seed):
        session, saver, _, _ = _session(seed)

        def save(folder):
            state = v1.train.get_checkpoint_state(folder)
            saver.recover_last_checkpoints(state.all_model_checkpoint_paths if state else [])
            saver.save(session, folder / "model", seed if numbered else None)

        return save

    def read(folder):
        prefix = v1.train.latest_checkpoint(folder)
        return _run(lambda session: v1.train.import_meta_graph(f"{prefix}.meta").restore(session, prefix))

    return Kind(prepare, read)


def _graph_file(name):
    def prepare(seed):
        session = _session(seed)[0]
        frozen = v1.graph_util.convert_variables_to_constants(session, session.graph_def, ["y"])
        return lambda folder: v1.train.write_graph(frozen, str(folder), name, as_text=name.endswith("txt"))

    def read(folder):
        from google.protobuf import text_format

        content, graph = (folder / name).read_bytes(), v1.GraphDef()
        text_format.Parse(content, graph) if name.endswith("txt") else graph.ParseFromString(content)
        return _run(lambda _: tf.import_graph_def(graph, name=""), trains=False)

    return Kind(prepare, read)


def _simple_save(seed):
    session, _, x, y = _session(seed)
    return lambda folder: v1.saved_model.simple_save(session, str(folder / "served"), {"x": x}, {"y": y})


def _estimator(folder, seed=0):
    def model_fn(features, labels, mode):
        weights = v1.get_variable("weights", initializer=ROWS.T * seed)
        loss = tf.reduce_mean(tf.square(y := features["x"] @ weights))
        step = v1.train.AdamOptimizer().minimize(loss, v1.train.get_global_step())
        return v1.estimator.EstimatorSpec(mode, {"y": y}, loss, step)

    return v1.estimator.Estimator(model_fn, str(folder))


def _train_estimator(seed):
    return lambda folder: _estimator(folder, seed).train(lambda: {"x": tf.constant(ROWS)}, steps=1)


def _export_estimator(seed):
    (estimator := _estimator(Path.cwd() / f"estimator{seed}", seed)).train(
        lambda: {"x": tf.constant(ROWS)}, steps=1
    )

    def receiver():
        inputs = {"x": v1.placeholder(tf.float32, [None, 36])}
        return v1.estimator.export.ServingInputReceiver(inputs, inputs)

    return lambda folder: estimator.export_saved_model(str(folder), receiver)


def _read_export(folder):
    latest = max(x for x in folder.iterdir() if x.name.isdecimal())
    return _run_signature(latest, x=ROWS)


def _run_signature(folder, **inputs):
    with tf.Graph().as_default(), v1.Session() as session:
        signature = v1.saved_model.load(session, ["serve"], str(folder)).signature_def["serving_default"]
        feeds = {signature.inputs[name].name: x for name, x in inputs.items()}
        return [session.run(signature.outputs["y"].name, feeds)]


def _save_module(seed):
    module = tf.Module()
    module.scale = tf.Variable(ROWS[0] * seed)
    module.serve = tf.function(lambda x: x * module.scale + seed, [tf.TensorSpec([None, 36])])
    return lambda folder: tf.saved_model.save(module, folder / "served")


_NET = """
layer { name: "x" type: "Input" top: "x" input_param { shape { dim: 2 dim: 36 } } }
layer { name: "out" type: "InnerProduct" bottom: "x" top: "y" inner_product_param { num_output: WIDTH } }
layer { name: "loss" type: "Reduction" bottom: "y" top: "loss" loss_weight: 1 reduction_param { operation: SUMSQ } }
"""


def solver(form="BINARYPROTO", width=2):
    settings = f"type: 'Adam' base_lr: 0.01 lr_policy: 'fixed' snapshot_prefix: 'net' snapshot_format: {form}"
    Path("solver.prototxt").write_text(f"{settings} net_param {{ {_NET.replace('WIDTH', str(width))} }}")
    made = caffe.get_solver("solver.prototxt")
    made.net.blobs["x"].data[...] = ROWS
    return made


def _snapshot(form, ending):
    def prepare(seed):
        (made := solver(form)).net.params["out"][0].data[...] = ROWS * seed
        made.step(1)

        def save(folder):
            with contextlib.chdir(folder):
                made.snapshot()

        return save

    def read(folder):
        (made := solver(form)).restore(folder / f"net_iter_1.solverstate{ending}")
        made.step(1)
        return [made.iter, made.net.params["out"][0].data]

    return Kind(prepare, read)


def _caffe_tool(*arguments):
    from levada.cli.caffe import app

    app(list(map(str, arguments)), standalone_mode=False)


def _convert_mnist(seed):
    paths = [Path.cwd() / f"{name}{seed}" for name in ("images", "labels")]
    paths[0].write_bytes(np.array([0x803, 2, 6, 6], ">u4").tobytes() + bytes(range(seed, seed + 72)))
    paths[1].write_bytes(np.array([0x801, 2], ">u4").tobytes() + bytes([seed, 0]))
    return lambda folder: _caffe_tool("convert_mnist_data", *paths, folder / "lmdb")


def _read_lmdb(folder):
    source = f"data_param {{ source: '{folder / 'lmdb'}' backend: LMDB batch_size: 2 }}"
    Path("data.prototxt").write_text(f"layer {{ name: 'data' type: 'Data' top: 'x' top: 'y' {source} }}")
    return list(caffe.Net("data.prototxt", caffe.TEST).forward().values())


def _compute_mean(seed):
    _convert_mnist(seed)(source := Path.cwd() / f"source{seed}")
    return lambda folder: _caffe_tool("compute_image_mean", source / "lmdb", folder / "mean.binaryproto")


def _read_mean(folder):
    blob = caffe.proto.caffe_pb2.BlobProto.FromString((folder / "mean.binaryproto").read_bytes())
    return [caffe.io.blobproto_to_array(blob)]


def block(seed, activation="tanh"):
    net = mx.gluon.nn.HybridSequential(prefix="net_")
    with net.name_scope():
        net.add(mx.gluon.nn.Dense(3, activation, in_units=36), mx.gluon.nn.Dense(2, in_units=3))
    net.initialize()
    for parameter in net.collect_params().values():
        parameter.set_data(mx.nd.array(np.resize(ROWS + seed, parameter.shape) / 30))
    net.hybridize()
    return net, mx.gluon.Trainer(net.collect_params(), "adam")


def step(net, trainer, scale=1):
    with mx.autograd.record():
        loss = net(mx.nd.array(ROWS * scale)).square()
    loss.backward()
    trainer.step(2)
    return [net(mx.nd.array(ROWS)).asnumpy()]


def _gluon(save, read):
    def prepare(seed):
        step(*(pair := block(seed, "tanh" if seed % 2 else "sigmoid")))
        return lambda folder: save(*pair, str(folder / "net"))

    return Kind(prepare, lambda folder: read(*block(0), str(folder / "net")))


def _load_parameters(net, trainer, prefix):
    net.load_parameters(f"{prefix}.params")
    return step(net, trainer)


def _load_states(net, trainer, prefix):
    trainer.load_states(f"{prefix}.states")
    return step(net, trainer)


def _import_symbol(net, trainer, prefix):
    imported = mx.gluon.SymbolBlock.imports(f"{prefix}-symbol.json", ["data"], f"{prefix}-0000.params")
    return [imported(mx.nd.array(ROWS)).asnumpy()]


def _onnx(most_inline):
    def prepare(seed):
        from levada.deploy.onnx.writing import saving

        keras.utils.set_random_seed(seed)
        model = keras.Sequential([keras.Input((36,)), keras.layers.Dense(2, "tanh" if seed % 2 else "sigmoid")])

        def save(folder):
            with mock.patch.object(saving, "MOST_INLINE", most_inline):
                levada.export(model, folder / "model.onnx")

        return save

    return Kind(prepare, lambda folder: list(levada.load(folder / "model.onnx").predict(ROWS).values()))


def _cached(folder, rows):
    return [list(tf.data.Dataset.from_tensor_slices(rows).cache(str(folder / "cache")).as_numpy_iterator())]


def _write_records(seed):
    def save(folder):
        with tf.io.TFRecordWriter(str(folder / "rows.tfrecord")) as writer:
            writer.write(tf.io.serialize_tensor(ROWS * seed).numpy())

    return save


def _read_records(folder):
    return [tf.io.parse_tensor(x, tf.float32) for x in tf.data.TFRecordDataset(str(folder / "rows.tfrecord"))]


def _write_events(seed):
    def save(folder):
        with tf.summary.create_file_writer(str(folder)).as_default():
            tf.summary.scalar("loss", seed / 4, step=7)

    return save


def _read_events(folder):
    (event,) = (x for x in v1.train.summary_iterator(str(next(folder.glob("events.*")))) if x.summary.value)
    return [event.step, tf.make_ndarray(event.summary.value[0].tensor)]


def _vocabulary(seed):
    processor = v1.contrib.learn.preprocessing.VocabularyProcessor(3).fit(["x " * seed + "y z"[: 2 * seed - 1]])
    return lambda folder: processor.save(str(folder / "words"))


def _read_vocabulary(folder):
    processor = v1.contrib.learn.preprocessing.VocabularyProcessor.restore(str(folder / "words"))
    return list(processor.transform(["z y x"]))


def _predict(seed):
    from levada.cli.predict import predict

    _trained(seed).save(model := Path.cwd() / f"model{seed}.keras")
    np.save(images := Path.cwd() / "images.npy", IMAGES)

    def save(folder):
        try:
            predict(model, [str(images)], out=folder / "out.npz")
        except typer.Exit as stop:  # It has printed the error.
            raise stop.__context__ from None

    return save


def _library(seed):
    """The linker runs once. Each save copies what it made, which leaves the writing of the folder to be tried."""
    from levada.deploy.library import linking

    keras.utils.set_random_seed(seed)
    model, link, made = keras.Sequential([keras.Input((36,)), keras.layers.Dense(2)]), linking.link, {}

    def link_once(library, folder):
        made.update(made or {path.name: path.read_bytes() for path in link(library, folder)})
        for name, content in made.items():
            (folder / name).write_bytes(content)
        return [folder / name for name in made]

    def save(folder):
        with mock.patch.object(linking, "link", link_once):
            levada.export(model, folder / "library", "wasm", name="model")

    return save


def _read_library(folder):
    assert (folder / "library/model.model.mjs").stat().st_size
    return [np.frombuffer((folder / "library/model.wasm").read_bytes(), np.uint8)]


KINDS = {
    "keras": _whole("model.keras"),
    "keras with assets": Kind(_save_text_model, _read_text_model),
    "h5": _whole("model.h5"),
    "keras without a suffix": _whole("model"),
    "weights.h5": _weights("model.weights.h5"),
    "weights by layer": _weights("weights.h5"),
    "weights as a checkpoint": _weights("weights"),
    "backup": Kind(_back_up, _resumed),
    "checkpoint": Kind(_write_checkpoint, lambda folder: _restored(folder / "ckpt")),
    "checkpoint manager": Kind(_manage, lambda folder: _restored(tf.train.latest_checkpoint(folder))),
    "saver": _saver(numbered=False),
    "saver with steps": _saver(numbered=True),
    "graph": _graph_file("graph.pb"),
    "graph as text": _graph_file("graph.pbtxt"),
    "saved model": Kind(_save_module, lambda folder: [tf.saved_model.load(folder / "served").serve(ROWS)]),
    "saved model of version 1": Kind(_simple_save, lambda x: _run_signature(x / "served", x=IMAGES), "served"),
    "estimator": Kind(_train_estimator, lambda folder: [_estimator(folder).get_variable_value("weights")]),
    "estimator export": Kind(_export_estimator, _read_export),
    "caffe snapshot": _snapshot("BINARYPROTO", ""),
    "caffe snapshot in hdf5": _snapshot("HDF5", ".h5"),
    "lmdb": Kind(_convert_mnist, _read_lmdb, "lmdb"),
    "mean image": Kind(_compute_mean, _read_mean),
    "params": _gluon(lambda net, _, prefix: net.save_parameters(f"{prefix}.params"), _load_parameters),
    "trainer states": _gluon(lambda _, trainer, prefix: trainer.save_states(f"{prefix}.states"), _load_states),
    "gluon export": _gluon(lambda net, _, prefix: net.export(prefix), _import_symbol),
    "onnx": _onnx(1 << 30),
    "onnx with external data": _onnx(0),
    "library": Kind(_library, _read_library),
    "dataset cache": Kind(
        lambda seed: lambda folder: _cached(folder, ROWS * seed),
        lambda x: _cached(x, ROWS * 0),
        "cache.levada-cache",
    ),
    "vocabulary": Kind(_vocabulary, _read_vocabulary),
    "predictions": Kind(_predict, lambda folder: list(np.load(folder / "out.npz").values())),
}
STREAMS = {"tfrecord": Kind(_write_records, _read_records), "events": Kind(_write_events, _read_events)}
"""These are appended to record by record, as TensorFlow's are, and so are not replaced in one step."""


def contents(kind, folder):
    return np.concatenate([np.asarray(x, np.float64).ravel() for x in kind.read(folder)])


@contextlib.contextmanager
def quiet():
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        logging.disable()
        try:
            yield
        finally:
            logging.disable(logging.NOTSET)
