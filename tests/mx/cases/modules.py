"""Symbols that unroll, modules, and the iterators over files."""

import gzip
import random
import zlib
from pathlib import Path

from kit import Fixed, gluon, idx_files, image, mxnet, nd, onp, photo, picture, r, rnn, steps, sym, values

mx = mxnet


def _run(outputs, data=steps):
    symbol = sym.Group(outputs)
    module = mx.mod.Module(symbol, label_names=None)
    module.bind([("data", data.shape)])
    module.init_params(Fixed())
    module.forward(mx.io.DataBatch([data]))
    return sorted(symbol.list_arguments()), module.get_outputs(), module.get_params()[0]


def cells_of_symbols():
    stack = mx.rnn.SequentialRNNCell()
    stack.add(mx.rnn.ResidualCell(mx.rnn.GRUCell(3)))
    stack.add(mx.rnn.DropoutCell(0))
    stack.add(mx.rnn.BidirectionalCell(mx.rnn.LSTMCell(2), mx.rnn.RNNCell(4, "relu")))
    outputs, _ = stack.unroll(2, sym.var("data"), merge_outputs=True)
    cell = rnn.LSTMCell(2, prefix="a_", i2h_bias_initializer=None, h2h_bias_initializer=None)
    own, states = cell.unroll(2, sym.var("data"))
    return _run([outputs])[:2], sym.Group(own).list_outputs(), _run([*own, *states])[1]


def fused_cell():
    cell = mx.rnn.FusedRNNCell(2, 2, bidirectional=True, get_next_state=True)
    outputs, states = cell.unroll(2, sym.var("data"), merge_outputs=True)
    _, results, weights = _run([outputs, *states])
    unpacked = cell.unpack_weights(weights)
    return results, weights, sorted(cell.unfuse().pack_weights(unpacked)), cell.pack_weights(unpacked)


def buckets():
    random.seed(0)
    onp.random.seed(0)
    sentences, words = mx.rnn.encode_sentences(["abc", "ba", "cabd", "dd", "abcdabc", "c"], None, 0, start_label=1)
    batches = mx.rnn.BucketSentenceIter(sentences, 2, [2, 4], 0, layout="TN")
    cell = mx.rnn.GRUCell(3)

    def network(length):
        embedded = sym.Embedding(sym.var("data"), input_dim=5, output_dim=3)
        outputs, _ = cell.unroll(length, embedded, layout="TNC", merge_outputs=True)
        scores = sym.FullyConnected(outputs.reshape((-1, 3)), num_hidden=5)
        return sym.SoftmaxOutput(scores, sym.var("softmax_label").reshape((-1,))), ["data"], ["softmax_label"]

    module = mx.mod.BucketingModule(network, batches.default_bucket_key)
    module.fit(batches, initializer=Fixed(), optimizer_params={"learning_rate": 0.5, "momentum": 0.9}, num_epoch=2)
    return words, module.get_params()[0], module.score(batches, mx.metric.Perplexity(0))


def _classifier(name="data"):
    return sym.SoftmaxOutput(sym.FullyConnected(sym.var(name), num_hidden=2, name="last"), name="softmax")


def feed_forward():
    data, labels = values(6, 3), onp.arange(6) % 2
    batches = mx.io.NDArrayIter(data, labels, 3)
    model = mx.model.FeedForward.create(_classifier(), batches, num_epoch=2, initializer=Fixed(), learning_rate=0.5)
    model.save("old")
    return model.predict(data), mx.model.FeedForward.load("old", 2).score(batches)


def modules_in_a_chain_with_a_monitor():
    first = mx.mod.Module(sym.FullyConnected(sym.var("data"), num_hidden=4, name="first"), label_names=None)
    chain = (
        mx.mod.SequentialModule().add(first).add(mx.mod.Module(_classifier()), take_labels=True, auto_wiring=True)
    )
    batches = mx.io.NDArrayIter(values(4, 3), onp.arange(4) % 2, 2)
    chain.fit(batches, initializer=Fixed(), num_epoch=1)
    chain.install_monitor(monitor := mx.mon.Monitor(1, pattern="first_(output|weight)", sort=True))
    monitor.tic()
    chain.forward_backward(next(batches))
    return [(name, float(value)) for _, name, value in monitor.toc()], chain.predict(batches)


def _records(name, label):
    writer = mx.recordio.MXIndexedRecordIO(f"{name}.idx", f"{name}.rec", "w")
    for number in range(5):
        content = Path(picture("plain.png")).read_bytes()
        writer.write_idx(number, mx.recordio.pack(mx.recordio.IRHeader(0, label(number), number, 0), content))
    writer.close()
    return f"{name}.rec"


def _passes(batches):
    found = []
    for _ in range(2):
        found += [(batch.data[0].copy(), batch.label[0].copy(), batch.pad) for batch in batches]
        batches.reset()
    return found


def record_files():
    magic = bytes.fromhex("0a23d7ce")
    writer = mx.recordio.MXRecordIO("plain.rec", "w")
    for record in b"abc", b"", magic + b"abcd" + magic + b"x" + magic:
        writer.write(record)
    writer.close()
    reader = mx.recordio.MXRecordIO("plain.rec", "r")
    dataset = gluon.data.vision.ImageRecordDataset(_records("two", lambda number: [number, 7]))
    return Path("plain.rec").read_bytes().hex(), [str(reader.read()) for _ in range(4)], dataset[3], len(dataset)


def image_iterators():
    path = _records("one", float)
    settings = {"path_imgrec": path, "data_shape": (3, 4, 4), "batch_size": 2}
    plain = mx.io.ImageRecordIter(**settings, mean_r=9, std_g=2, scale=0.5, pad=1, mirror=True)
    own = [image.ImageIter(**settings, mean=True, last_batch_handle=how) for how in ("pad", "discard", "roll_over")]
    path = _records("boxes", lambda number: [2, 5, *[number, 0.1, 0.2, 0.6, 0.9] * (1 + number % 2)])
    return _passes(plain), list(map(_passes, own)), _passes(image.ImageDetIter(3, (3, 8, 6), path))


def random_augmentation():
    """Only what no draw changes: the shapes, each label once, and boxes that stay in their images."""
    path = _records("one", float)
    shuffled = mxnet.io.ImageRecordIter(
        path_imgrec=path,
        path_imgidx="one.idx",
        batch_size=5,
        data_shape=(3, 4, 5),
        label_width=1,
        label_name="y",
        shuffle=True,
        seed=1,
        shuffle_chunk_seed=1,
        num_parts=1,
        part_index=0,
        preprocess_threads=2,
        verbose=False,
        device_id=-1,
        resize=9,
        rand_crop=False,
        rand_mirror=True,
        random_resized_crop=True,
        min_random_area=0.5,
        max_random_area=1,
        min_aspect_ratio=0.75,
        max_aspect_ratio=1.3,
        min_random_scale=1,
        max_random_scale=1,
        min_img_size=0,
        brightness=0.2,
        contrast=0.2,
        saturation=0.2,
        pca_noise=0.1,
        mean_r=1,
        mean_g=2,
        mean_b=3,
    )
    batch = shuffled.next()
    path = _records("boxes", lambda number: [2, 5, number, 0.1, 0.2, 0.6, 0.9])
    objects = mxnet.image.ImageDetIter(
        batch_size=5, data_shape=(3, 4, 5), path_imgrec=path, path_imgidx="boxes.idx", shuffle=True, mean=True,
        rand_crop=1, rand_pad=1, rand_mirror=True, min_object_covered=0.5, max_attempts=9,
    ).next().label[0]  # fmt: skip
    is_inside = (objects[:, 0, 1:] >= 0) * (objects[:, 0, 1:] <= 1), objects[:, 0, 3:] > objects[:, 0, 1:3]
    return batch.data[0].shape, batch.label[0].sort(), objects[:, 0, 0].sort(), is_inside


def digits():
    for name in Path(idx_files("digits")).glob("*.gz"):
        name.with_suffix("").write_bytes(gzip.decompress(name.read_bytes()))
    files = {"image": "digits/t10k-images-idx3-ubyte", "label": "digits/t10k-labels-idx1-ubyte"}
    return _passes(mx.io.MNISTIter(**files, batch_size=2, shuffle=False, flat=True, silent=True))


def augmenters():
    random.seed(0)
    onp.random.seed(0)
    colors = {"brightness": 0.3, "contrast": 0.3, "saturation": 0.3, "hue": 0.2, "pca_noise": 0.1, "rand_gray": 0.5}
    chain = image.SequentialAug(image.CreateAugmenter((3, 8, 9), 0, True, False, True, True, True, **colors))
    return [chain(photo) for _ in range(3)]


def tables():
    onp.savetxt("data.csv", values(5, 4), delimiter=",")
    onp.savetxt("labels.csv", onp.arange(5))
    batches = mx.io.CSVIter(data_csv="data.csv", data_shape=(2, 2), label_csv="labels.csv", batch_size=2)
    return _passes(batches), _passes(
        mx.io.PrefetchingIter(mx.io.ResizeIter(mx.io.NDArrayIter(r(4, 2), nd.arange(4), 2), 3))
    )


def model_zoo():
    """The names and the shapes that files of weights have."""
    found = []
    for name, size in (
        ("alexnet", 224),
        ("densenet121", 224),
        ("inceptionv3", 299),
        ("mobilenet0.25", 32),
        ("mobilenetv2_0.5", 32),
        ("squeezenet1.0", 224),
        ("squeezenet1.1", 224),
        ("vgg11_bn", 32),
    ):
        net = gluon.model_zoo.vision.get_model(name, prefix="net_")
        symbol = net(sym.var("data"))
        shapes = dict(zip(symbol.list_arguments(), symbol.infer_shape(data=(1, 3, size, size))[0]))  # noqa: B905
        paths = [(path, one.name, shapes.get(one.name)) for path, one in net._collect_params_with_prefix().items()]
        found.append(f"{name} {zlib.crc32(str(sorted(paths)).encode())}")
    return found


class _Scaled(mx.operator.CustomOp):
    def forward(self, is_train, req, in_data, out_data, aux):
        self.assign(out_data[0], req[0], in_data[0] * in_data[1])

    def backward(self, req, out_grad, in_data, out_data, in_grad, aux):
        self.assign(in_grad[0], req[0], out_grad[0] * out_data[0])
        self.assign(in_grad[1], req[1], (out_grad[0] * in_data[0]).sum(0))


@mx.operator.register("scaled")
class _ScaledProp(mx.operator.CustomOpProp):
    def list_arguments(self):
        return ["data", "weight"]

    def infer_shape(self, in_shape):
        return [in_shape[0], in_shape[0][1:]], [in_shape[0]], []

    def create_operator(self, ctx, in_shapes, in_dtypes):
        return _Scaled()


def custom_op_in_a_symbol_of_its_own():
    symbol = sym.load_json(sym.Custom(sym.var("data") * 2, op_type="scaled", name="top").tojson())
    executor = symbol.simple_bind(mx.cpu(), data=(2, 3))
    executor.forward(True, data=r(2, 3), top_weight=r(3))
    executor.backward(r(2, 3, seed=1))
    return executor.outputs, executor.grad_dict


def parameters_in_symbols():
    inner = gluon.nn.Dense(2, prefix="inner_", bias_initializer=mx.init.Constant(3))
    outputs = inner(sym.var("data"))
    block = gluon.SymbolBlock(outputs, sym.var("data"), inner.collect_params())
    return _run([outputs])[2], sorted(block._collect_params_with_prefix("block"))
