"""Datasets, iterators, lookup tables, queues and readers."""

from pathlib import Path

import numpy as np

from tests.tf1.cases.kit import raised, started, wave


def _drained(tf, session, element, feed_dict=None):
    found = []
    while True:
        try:
            found.append(session.run(element, feed_dict))
        except tf.errors.OutOfRangeError:
            return found


def _read(tf, dataset, feed_dict=None):
    iterator = tf.data.make_initializable_iterator(dataset)
    session = started(tf)
    session.run(iterator.initializer, feed_dict)
    return _drained(tf, session, iterator.get_next())


def one_shot_iterators(tf):
    dataset = tf.data.Dataset.from_tensor_slices(({"x": tf.constant(wave(5, 2)) * 2.0}, np.arange(5)))
    dataset = dataset.skip(1).repeat(2).batch(batch_size=3).prefetch(buffer_size=1)
    iterator = dataset.make_one_shot_iterator()
    features, labels = element = iterator.get_next()
    described = (
        features["x"].shape.as_list(),
        labels.name,
        str(dataset.output_shapes[1]),
        iterator.output_types[1].name,
    )
    return described, [_drained(tf, tf.Session(), element) for _ in range(2)], raised(lambda: iterator.initializer)


def fed_datasets(tf):
    rows, size = tf.placeholder(tf.float32, [None, 2]), tf.placeholder(tf.int64, [])
    dataset = tf.data.Dataset.from_tensor_slices(rows).batch(size).take(size)
    iterator = dataset.make_initializable_iterator()
    total, session = tf.reduce_sum(iterator.get_next(), 0), tf.Session()
    found = [raised(session.run, total), raised(session.run, iterator.initializer)]
    for count in 2, 3:
        session.run(iterator.initializer, {rows: wave(count + 3, 2), size: count})
        found.append(_drained(tf, session, total))
    return found, dataset.output_shapes.as_list()


def functions_that_capture(tf):
    scale, shift, limit = (
        tf.placeholder(tf.float32, []),
        tf.Variable(3.0, use_resource=True),
        tf.placeholder(tf.int64, []),
    )
    dataset = tf.data.Dataset.range(6).filter(lambda n: tf.not_equal(n, limit))
    dataset = dataset.map(lambda n: (tf.to_float(n) * scale + shift, n), num_parallel_calls=2)
    dataset = dataset.map(lambda x, n: {"x": tf.cond(n > 3, lambda: -x, lambda: x), "n": [n, n]})
    nested = tf.data.Dataset.range(3).flat_map(lambda n: tf.data.Dataset.range(limit).map(lambda k: n * 10 + k))
    windows = tf.data.Dataset.range(7).window(3).flat_map(lambda window: window.batch(limit))
    return [_read(tf, x, {scale: 0.5, limit: 2}) for x in (dataset.prefetch(1), nested, windows)]


def transformations(tf):
    Dataset, experimental = tf.data.Dataset, tf.data.experimental
    numbers = Dataset.range(1, 5)
    made = [
        Dataset.zip((numbers, numbers.skip(1))),
        numbers.concatenate(numbers.take(1)).cache(),
        numbers.shard(2, 1),
    ]
    made += [
        numbers.map(lambda n: tf.fill([n], n)).padded_batch(2, tf.TensorShape([None])),
        Dataset.from_tensors([1, 2]),
    ]
    made += [numbers.interleave(lambda n: Dataset.from_tensors(n).repeat(2), cycle_length=2)]
    made += [numbers.apply(experimental.map_and_batch(lambda n: n * n, 3, drop_remainder=True))]
    made += [numbers.batch(3).apply(experimental.unbatch())]
    made += [numbers.apply(experimental.scan(np.int64(0), lambda total, n: (total + n, total)))]
    made += [numbers.apply(experimental.group_by_window(lambda n: n % 2, lambda key, x: x.batch(2), 2))]
    made += [numbers.map(lambda n: tf.py_func(lambda k: k + 1, [n], tf.int64))]
    made += [
        Dataset.from_generator(
            lambda: ((n, [n] * 2) for n in range(2)), output_types=(tf.int32, tf.float32), output_shapes=([], [2])
        )
    ]
    total = numbers.reduce(np.int64(1), lambda product, n: product * n)
    return [_read(tf, x) for x in made], tf.Session().run(total)


def shuffling_and_random_maps(tf):
    dataset = tf.data.Dataset.range(20).shuffle(buffer_size=20, seed=3).batch(20)
    iterator, unseeded = dataset.make_initializable_iterator(), tf.data.Dataset.range(20).shuffle(20)
    element, session, orders = iterator.get_next(), tf.Session(), []
    for _ in range(2):
        session.run(iterator.initializer)
        orders.append(session.run(element).tolist())
    draws = _read(tf, tf.data.Dataset.range(4).map(lambda n: tf.random_uniform([])))
    return orders[0] == orders[1], sorted(orders[0]), _read(tf, unseeded) == _read(tf, unseeded), len(set(draws))


def iterators_that_switch(tf):
    first, second = tf.data.Dataset.range(2), tf.data.Dataset.range(5, 8)
    iterator = tf.data.Iterator.from_structure(first.output_types, first.output_shapes)
    element, session = iterator.get_next(), tf.Session()
    found = [
        raised(iterator.make_initializer, first.map(tf.to_float)),
        raised(iterator.make_initializer, first.batch(2)),
    ]
    for dataset in first, second:
        session.run(iterator.make_initializer(dataset))
        found.append(_drained(tf, session, element))
    handle = tf.placeholder(tf.string, [])
    chosen = tf.data.Iterator.from_string_handle(handle, tf.int64, []).get_next()
    handles = [session.run(x.make_one_shot_iterator().string_handle()) for x in (first, second)]
    return found, [session.run(chosen, {handle: handles[which]}) for which in (0, 1, 1, 0)]


def files_and_tables(tf):
    Path("rows.txt").write_text("word,n\nb,1\nz,2\na c,3\n")
    Path("words.txt").write_text("a\nb\nc\n")
    table = tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(["a", "b"], [1, 2]), -1)
    source = tf.lookup.TextFileInitializer("words.txt", tf.string, -2, tf.int64, -1)
    words, name = tf.lookup.StaticVocabularyTable(source, 5), tf.placeholder(tf.string, [None])
    rows = tf.data.TextLineDataset(name).skip(1).map(lambda line: tf.decode_csv(line, record_defaults=[[""], [0]]))
    found = table.lookup(tf.constant([["b", "q"]]))
    early = raised(tf.Session().run, found)
    ids = rows.map(lambda word, n: (table.lookup(word), words.lookup(tf.string_split([word]).values))).prefetch(1)
    sparse = rows.map(lambda word, n: tf.string_split([word])).batch(3)
    listed = tf.data.Dataset.list_files(name, shuffle=False).map(tf.read_file)
    read = [_read(tf, x, {name: ["rows.txt"]}) for x in (ids, sparse, listed)]
    return early, started(tf).run([found, table.size(), words.size()]), read


def queues(tf):
    queue = tf.FIFOQueue(5, [tf.int32, tf.string], shapes=[[], []])
    session = tf.Session()
    session.run(queue.enqueue_many([[1, 2, 3], ["a", "b", "c"]]))
    session.run(queue.enqueue([4, "d"]))
    found = [session.run(x) for x in (queue.size(), queue.dequeue(), queue.dequeue_many(2), queue.close())]
    found += [raised(session.run, queue.enqueue([5, "e"])), raised(session.run, queue.dequeue_many(2))]
    found += [
        session.run(queue.dequeue_up_to(2)),
        raised(session.run, queue.dequeue()),
        tf.Session().run(queue.size()),
    ]
    padded = tf.PaddingFIFOQueue(3, [tf.int32], [[None]], names=["x"])
    mixed = tf.RandomShuffleQueue(20, 2, tf.int32, shapes=[()], seed=1)
    for op in (
        padded.enqueue({"x": [1]}),
        padded.enqueue({"x": [2, 3]}),
        mixed.enqueue_many([list(range(20))]),
        mixed.close(),
    ):
        session.run(op)
    order = session.run(mixed.dequeue_many(20)).tolist()
    return found, session.run(padded.dequeue_many(2)), sorted(order), order == sorted(order)


def _run_dry(tf, element):
    with started(tf) as session:
        coordinator = tf.train.Coordinator()
        threads = tf.train.start_queue_runners(sess=session, coord=coordinator)
        found = _drained(tf, session, element)
        coordinator.request_stop()
        coordinator.join(threads)
    return found


def text_pipeline(tf):
    for name in "ab":
        Path(name + ".csv").write_text("x,y\n1.5,1\n2.5,2\n,3\n")
    names = tf.train.string_input_producer(["a.csv", "b.csv"], num_epochs=2, shuffle=False, name="names")
    key, line = tf.TextLineReader(skip_header_lines=1).read(names)
    row = tf.decode_csv(line, record_defaults=[[0.0], [0.0]])
    return _run_dry(tf, tf.train.batch([key, row[:-1], row[-1]], batch_size=5, capacity=4, num_threads=1))


def other_readers(tf):
    Path("fixed").write_bytes(b"Haabbcc")
    with tf.python_io.TFRecordWriter("records") as writer:
        writer.write(b"one")
        writer.write(b"two")
    found = []
    for name, make in [
        ("fixed", lambda: tf.FixedLengthRecordReader(2, 1)),
        ("fixed", tf.WholeFileReader),
        ("records", tf.TFRecordReader),
    ]:
        with tf.Graph().as_default():
            found.append(_run_dry(tf, make().read(tf.train.string_input_producer([name], 1))))
    return found


def shuffled_slices(tf):
    x, n = tf.train.slice_input_producer([wave(7, 2), np.arange(7)], num_epochs=2)
    batch = tf.train.shuffle_batch({"x": x, "n": n}, 4, 10, 3, num_threads=2, allow_smaller_final_batch=True)
    counted = tf.train.range_input_producer(3, shuffle=False).dequeue()
    found = _run_dry(tf, [batch, counted])
    rows = sorted((n, x.tolist()) for part, _ in found for n, x in zip(part["n"], part["x"]))
    return rows, [(len(part["n"]), count) for part, count in found], batch["x"].shape.as_list()


def a_runner_that_fails(tf):
    line = tf.TextLineReader().read(tf.train.string_input_producer(["absent"]))[1]
    return raised(_run_dry, tf, tf.train.batch([line], 2))
