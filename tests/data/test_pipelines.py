"""Order, randomness, threads and memory."""

import gc
import itertools
import threading
import tracemalloc
import weakref

import numpy as np
import pytest

from levada import keras, tf
from levada.runtime.function import EagerFallbackWarning
from tests.data.samples import floats

Dataset = tf.data.Dataset


def listed(dataset):
    return [np.asarray(x).tolist() for x in dataset]


def workers():
    return [thread for thread in threading.enumerate() if thread.name.startswith(("levada-map", "levada-prefetch"))]


def all_stop():
    gc.collect()
    for thread in workers():
        thread.join(10)
    return not workers()


def through_python(function):
    return lambda x: tf.numpy_function(function, [x], tf.int64)


@pytest.mark.parametrize("source", [Dataset.range(50), Dataset.from_tensor_slices(np.arange(50))])
def test_a_shuffle_is_a_new_permutation_that_stays_within_its_buffer(source):
    shuffled = source.shuffle(5)
    first, second = listed(shuffled), listed(shuffled.take(50))
    assert first != second and sorted(first) == sorted(second) == list(range(50))
    assert all(value < place + 5 for place, value in enumerate(first))
    twice = listed(shuffled.repeat(2))
    assert twice[:50] != twice[50:]
    for frozen in source.shuffle(50, reshuffle_each_iteration=False), source.shuffle(50).cache():
        assert listed(frozen) == listed(frozen) != listed(source)


def test_every_order_is_equally_likely():
    orders = listed(Dataset.range(3).shuffle(3, seed=0).batch(3).repeat(600))
    assert all(70 < orders.count(list(order)) < 130 for order in itertools.permutations(range(3)))


def test_datasets_with_one_seed_stay_aligned():
    pairs = Dataset.zip(*(Dataset.range(20).shuffle(20, seed=1) for _ in range(2)))
    assert all(a == b for _ in range(2) for a, b in pairs)


def noisy():
    def add_noise(x):
        return tf.cond(x > 1, lambda: tf.random.uniform(()), lambda: 0.0) + tf.cast(
            through_python(int)(x), "float32"
        )

    inner = Dataset.range(3).flat_map(lambda _: Dataset.range(8).shuffle(8))
    return inner.shuffle(4).map(add_noise, 3).prefetch(2)


def test_a_seeded_run_repeats_whatever_else_draws_meanwhile():
    def run(interruptions):
        tf.random.set_seed(3)
        dataset = noisy()
        return [
            (float(x), [tf.random.normal(()) for _ in range(interruptions)])[0] for _ in range(2) for x in dataset
        ]

    values = run(0)
    assert values == run(2)
    assert len(set(values[:24])) == 3 * 6 + 2


def test_the_random_state_resumes_a_dataset():
    tf.random.set_seed(None)
    first, second = noisy(), noisy()
    next(iter(first))
    second.random_state = first.random_state
    assert listed(first) == listed(second)


def test_a_function_is_traced_once_and_sees_variables_change():
    calls, scale = [], tf.Variable(1.0)
    dataset = Dataset.from_tensor_slices([1.0, 2.0]).map(lambda x: calls.append(x) or x * scale)
    assert listed(dataset) == [1, 2]
    scale.assign(3.0)
    assert listed(dataset) == [3, 6] and len(calls) == 1


def test_a_function_that_needs_values_runs_eagerly():
    with pytest.warns(EagerFallbackWarning):
        dataset = Dataset.range(4).map(lambda x: tf.range(x) if x.numpy() % 2 else tf.stack([-x]))
    assert listed(dataset.map(lambda x: x + 1)) == [[1], [1], [-1], [1, 2, 3]]


def test_compiled_functions_read_datasets_and_iterators():
    iterator = iter(Dataset.range(2))
    take = tf.function(lambda: next(iterator) * 2)
    assert [take(), take()] == [0, 2]
    with pytest.raises(tf.errors.OutOfRangeError):
        take()
    with pytest.warns(EagerFallbackWarning):
        assert tf.function(lambda dataset: sum(x for x in dataset))(Dataset.range(4)) == 6


def test_parallel_calls_overlap_and_keep_their_order():
    barrier = threading.Barrier(3, timeout=20)
    assert listed(Dataset.range(6).map(through_python(lambda x: (barrier.wait(), x)[1]), 3)) == list(range(6))


def test_prefetching_reads_ahead_on_another_thread_and_no_further():
    seen, ahead = [], threading.Event()

    def numbers():
        for number in itertools.count():
            seen.append(threading.current_thread())
            if number == 2:
                ahead.set()
            yield number

    iterator = iter(Dataset.from_generator(numbers, tf.int32).prefetch(2))
    assert next(iterator) == 0 and ahead.wait(20)
    iterator.close()
    assert len(seen) == 3 and threading.current_thread() not in seen


@pytest.mark.parametrize("parallel", [None, 2])
def test_an_error_in_a_worker_comes_after_the_elements_before_it(parallel):
    dataset = Dataset.range(99).map(through_python(lambda x: 6 // (3 - int(x))), parallel).prefetch(2)
    iterator = iter(dataset.map(through_python(int), parallel).prefetch(1))
    assert listed(itertools.islice(iterator, 3)) == [2, 3, 6]
    with pytest.raises(Exception, match="by zero"):
        next(iterator)
    assert all_stop()


def test_an_abandoned_iterator_stops_its_threads():
    endless = Dataset.range(2).interleave(lambda x: Dataset.counter(x), 2, num_parallel_calls=2)
    iterator = iter(endless.map(through_python(int), 2).prefetch(2).batch(2).prefetch(2))
    next(iterator)
    assert workers()
    del iterator
    assert all_stop()


def test_a_stream_ten_times_longer_takes_no_more_memory():
    def peak(length):
        dataset = Dataset.from_generator(lambda: (np.ones(5000) for _ in range(length)), tf.float64)
        tracemalloc.start()
        try:
            assert sum(len(batch) for batch in dataset.shuffle(50).batch(4).prefetch(2)) == length
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(1000) < 1.3 * peak(100)


def test_a_dropped_dataset_is_freed_without_the_collector():
    dataset = Dataset.from_tensor_slices(floats(4)).shuffle(2).batch(2)
    column = weakref.ref(dataset.columns[0])
    assert len(listed(dataset)) == 2
    del dataset
    assert column() is None


@pytest.mark.parametrize("in_file", [False, True])
def test_only_a_whole_pass_is_cached(in_file, tmp_path):
    calls, name = [], str(tmp_path / "缓存") if in_file else ""
    dataset = (
        Dataset.range(3).map(through_python(lambda x: calls.append(x) or x)).map(lambda x: (x, "a")).cache(name)
    )
    next(iter(dataset))
    assert list(dataset.as_numpy_iterator()) == list(dataset.as_numpy_iterator()) == [(n, b"a") for n in range(3)]
    assert len(calls) == 4
    if in_file:
        with pytest.raises(tf.errors.DataLossError, match="缓存"):
            list(Dataset.range(3).cache(name))


def test_sampling_follows_the_weights():
    sources = [Dataset.from_tensors(n).repeat() for n in range(3)]
    counts = np.bincount(listed(Dataset.sample_from_datasets(sources, [0.8, 0, 0.2], seed=0).take(1000)))
    assert counts[1] == 0 and 750 < counts[0] < 850


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Dataset.from_tensor_slices((floats(3, 2), floats(4))), r"\[3, 2\].*\[4\]"),
        (lambda: Dataset.from_tensor_slices(1), "scalar"),
        (lambda: Dataset.range(3).batch(0), "batch_size must be at least 1"),
        (lambda: Dataset.range(3).shuffle(0), "buffer_size"),
        (lambda: Dataset.range(3).filter(lambda x: x), "bool"),
        (lambda: Dataset.range(3).flat_map(lambda x: x), "must return a dataset"),
        (lambda: Dataset.range(3).map(tf.range).batch(2), "padded_batch"),
        (lambda: Dataset.range(4).map(tf.range).padded_batch(4, [2]), r"reach \(3,\)"),
        (lambda: Dataset.range(3).concatenate(Dataset.from_tensors("a")), "one dataset"),
        (lambda: Dataset.from_generator(lambda: [[1, 2]], tf.int32, [3]), r"shape \(2,\)"),
        (lambda: Dataset.list_files("no/such/*.jpg"), r"no/such/\*.jpg"),
    ],
)
def test_mistakes_are_named(make, message):
    with pytest.raises((tf.errors.InvalidArgumentError, TypeError), match=message):
        list(make())


def test_fit_learns_from_a_dataset():
    keras.utils.set_random_seed(0)
    x = floats(64, 2)
    model = keras.Sequential([keras.layers.Dense(1)])
    model.compile(keras.optimizers.SGD(0.3), "mse")
    dataset = Dataset.from_tensor_slices((x, x[:, :1])).shuffle(64).batch(16).prefetch(tf.data.AUTOTUNE)
    assert model.fit(dataset, epochs=30, verbose=0).history["loss"][-1] < 1e-3


def test_a_cache_leaves_a_record_file_of_its_name_alone(tmp_path):
    (records := tmp_path / "train.tfrecord").write_bytes(b"the user's")
    dataset = Dataset.range(3).cache(str(tmp_path / "train"))
    assert listed(dataset) == listed(dataset) == [0, 1, 2] and records.read_bytes() == b"the user's"


@pytest.mark.filterwarnings("ignore::levada.runtime.function.EagerFallbackWarning")
def test_a_function_keeps_the_values_that_its_names_had_when_the_stage_was_built():
    scaled = Dataset.range(3)
    for gain in 2, 10:
        scaled = scaled.map(lambda x: x * gain if x > 0 else x)  # noqa: B023
    assert listed(scaled) == [0, 20, 40]
    folds = [Dataset.range(6).filter(lambda x: x >= low and x < low + 2) for low in (0, 2, 4)]  # noqa: B023
    assert list(map(listed, folds)) == [[0, 1], [2, 3], [4, 5]]
    script = {"Dataset": Dataset}
    exec("size = 2; windows = Dataset.range(4).window(2).flat_map(lambda w: w.batch(size)); size = 1", script)
    assert listed(script["windows"]) == [[0, 1], [2, 3]]
    groups = [
        Dataset.range(2).group_by_window(tf.zeros_like, lambda _, w: w.batch(9), window_size_func=lambda _: n)  # noqa: B023
        for n in (1, 2)
    ]
    assert list(map(listed, groups)) == [[[0], [1]], [[0, 1]]]


def test_the_files_of_several_patterns_are_sorted_together(tmp_path):
    for name in "1.b", "2.a":
        (tmp_path / name).touch()
    files = Dataset.list_files([f"{tmp_path}/*.a", f"{tmp_path}/*.b"], shuffle=False)
    assert [path[-3:] for path in files.as_numpy_iterator()] == [b"1.b", b"2.a"]
