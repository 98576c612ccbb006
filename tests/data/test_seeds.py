"""Which random draws are equal. Each expected pattern is TensorFlow 2.22's: equal letters stand for equal draws."""

import warnings

import numpy as np
import pytest

from levada import keras, tf

Dataset = tf.data.Dataset
IMAGES = np.arange(64 * 4, dtype="float32").reshape(64, 2, 2, 1)

pytestmark = pytest.mark.filterwarnings("ignore::levada.runtime.function.EagerFallbackWarning")


@pytest.fixture(autouse=True)
def no_global_seed():
    tf.random.set_seed(None)
    yield
    tf.random.set_seed(None)


def pattern(draws):
    seen = {}
    return "".join(seen.setdefault(repr(np.asarray(x).tolist()), chr(ord("a") + len(seen))) for x in draws)


def uniform(seed=None):
    return tf.random.uniform([3], seed=seed)


def shuffled(seed=None, **options):
    return Dataset.range(30).shuffle(30, seed, **options).batch(30)


def mapped(function):
    return Dataset.range(2).map(lambda _: function())


def passes(*datasets):
    return [x for dataset in datasets for x in dataset]


def twice(function):
    function = tf.function(function)
    return [*function(), *function()]


def test_eager_ops_share_a_stream_for_each_seed_kind_and_type():
    numbers = tf.range(20)
    draws = [tf.random.shuffle(x, seed=1) for x in (numbers, numbers, tf.cast(numbers, "float32"))]
    assert pattern(tf.cast(x, "int32") for x in draws) == "aba"


@pytest.mark.parametrize(("seed", "expected"), [(None, "abcabd"), (5, "abcabc")])
def test_setting_the_global_seed_restarts_eager_ops(seed, expected):
    def draws():
        tf.random.set_seed(seed)
        return [uniform(1), uniform(1), uniform()]

    assert pattern(draws() + draws()) == expected


@pytest.mark.parametrize(
    "draw",
    [
        lambda: uniform(1),
        lambda: uniform(0),
        lambda: tf.random.shuffle(tf.range(30), seed=1),
        lambda: tf.random.categorical(tf.zeros([1, 9]), 20, seed=1),
        lambda: tf.nn.dropout(tf.ones(60), 0.5, seed=1),
        lambda: tf.image.random_flip_up_down(IMAGES, seed=np.int64(1)),
        lambda: tf.image.random_crop(tf.range(10_000), [2], seed=1),
    ],
)
def test_ops_of_a_function_with_one_seed_draw_alike(draw):
    assert pattern(twice(lambda: (draw(), draw()))) == "aabb"


def test_a_function_keeps_the_global_seed_that_it_was_traced_with():
    draw = tf.function(lambda: uniform(1))
    first = [draw(), draw()]
    tf.random.set_seed(77)
    assert pattern([*first, draw(), tf.function(lambda: uniform(1))()]) == "abac"


@pytest.mark.parametrize(("seed", "expected"), [(None, "abcdefgh"), (5, "abcdabcd")])
def test_under_a_global_seed_functions_seed_their_ops_by_order(seed, expected):
    tf.random.set_seed(seed)
    assert pattern(twice(lambda: (uniform(), uniform())) + twice(lambda: (uniform(), uniform()))) == expected


def test_shuffles_with_one_seed_go_through_the_same_orders():
    first = shuffled(1)
    assert pattern(passes(first, first, first, first, *[shuffled(1).repeat(2)] * 2)) == "abcdabcd"
    assert pattern(passes(*[shuffled(1, reshuffle_each_iteration=False).repeat(2)] * 2)) == "aaaa"


def test_the_global_seed_changes_a_seeded_shuffle():
    before = shuffled(1)
    tf.random.set_seed(9)
    assert pattern(passes(before, shuffled(1), shuffled(1))) == "abb"


def test_shuffles_of_different_sources_stay_paired(tmp_path):
    (path := tmp_path / "n.txt").write_text("".join(f"{n}\n" for n in range(40)))
    lines = tf.data.TextLineDataset(path).map(lambda x: tf.strings.to_number(x, tf.int64))
    pairs = Dataset.zip(*(x.shuffle(100, seed=2) for x in (lines, Dataset.from_tensor_slices(np.arange(40)))))
    assert all(a == b for a, b in passes(pairs, pairs))


def test_a_shuffle_that_is_zipped_with_itself_is_read_twice():
    moving, fixed = shuffled(), shuffled(reshuffle_each_iteration=False)
    assert pattern(*Dataset.zip(moving, moving)) == "ab" and pattern(*Dataset.zip(fixed, fixed)) == "aa"


@pytest.mark.parametrize(
    ("own", "shared", "expected"), [(1, None, "abcdabcdab"), (None, 5, "abcdabcdab"), (None, None, "abcdefghij")]
)
@pytest.mark.parametrize("branches", [False, True])
def test_a_seeded_op_in_a_map_starts_again_with_each_iterator(own, shared, expected, branches):
    def make():
        return Dataset.range(2).map(lambda x: uniform(own) if not branches or x >= 0 else tf.zeros(3))

    tf.random.set_seed(shared)
    assert pattern(passes(*[make().repeat(2)] * 2, make())) == expected


@pytest.mark.parametrize("branches", [False, True])
def test_an_image_and_its_mask_flip_together(branches):
    def flip(x):
        image = IMAGES if not branches or x >= 0 else 0 * IMAGES
        return tf.image.random_flip_left_right(image, seed=9), tf.image.random_flip_left_right(image, seed=9)

    assert pattern(x for pair in Dataset.range(2).map(flip, 2) for x in pair) == "aabb"


def test_a_seeded_op_in_a_loop_of_a_map_draws_anew():
    def retry(_):
        while (x := tf.random.uniform([], seed=1)) > 0.1:
            pass
        return x

    assert max(Dataset.range(5).map(retry)) <= 0.1


def test_two_filters_with_one_seed_partition_a_dataset():
    train = Dataset.range(100).filter(lambda _: tf.random.uniform([], seed=21) < 0.7)
    test = Dataset.range(100).filter(lambda _: tf.random.uniform([], seed=21) >= 0.7)
    assert 50 < len(list(train)) < 90 and sorted(map(int, passes(train, test))) == list(range(100))


def test_a_map_moves_on_the_generator_that_it_draws_from():
    used, twin = (tf.random.Generator.from_seed(1) for _ in range(2))
    draws = [*passes(*[mapped(lambda: used.uniform([3]))] * 2), used.uniform([3])]
    assert pattern(draws + [twin.uniform([3]) for _ in range(5)]) == "abcdeabcde"


def test_layers_with_one_seed_agree_in_maps_and_outside():
    first, second, third = (keras.layers.RandomFlip(seed=1) for _ in range(3))
    draws = passes(*[mapped(lambda: first(IMAGES))] * 2, *[mapped(lambda: second(IMAGES))] * 2)
    assert pattern([*draws, third(IMAGES)]) == "abcdabcda"


@pytest.mark.parametrize(
    ("own", "shared", "expected"), [(1, None, "aaaa"), (None, 5, "aaaa"), (None, None, "abcd")]
)
def test_shuffles_that_a_flat_map_makes(own, shared, expected):
    tf.random.set_seed(shared)
    assert pattern(passes(*[Dataset.range(2).flat_map(lambda _: shuffled(own))] * 2)) == expected


def test_maps_that_a_flat_map_makes_do_not_repeat_each_other():
    assert pattern(passes(*[Dataset.range(2).flat_map(lambda _: mapped(lambda: uniform(1)))] * 2)) == "abcdabcd"


@pytest.mark.parametrize(("anew", "expected"), [(None, "aa"), (True, "ab")])
def test_sampling_repeats_its_choices_unless_told_otherwise(anew, expected):
    sampled = Dataset.sample_from_datasets(
        [Dataset.range(30), Dataset.range(30, 60)], rerandomize_each_iteration=anew
    )
    assert pattern(passes(*[sampled.batch(60)] * 2)) == expected


def test_a_cache_freezes_only_what_is_before_it():
    for dataset, expected in (
        (mapped(uniform).cache(), "abab"),
        (Dataset.range(30).cache().shuffle(30).batch(30), "ab"),
    ):
        assert pattern(passes(dataset, dataset)) == expected


def test_splitting_a_dataset_that_reshuffles_is_pointed_out():
    moving = Dataset.range(9).shuffle(9).map(abs)
    moving.take(5)
    with pytest.warns(UserWarning, match="the parts overlap") as caught:
        moving.skip(5)
    assert caught[0].filename == __file__
    with warnings.catch_warnings(action="error"):
        for safe in Dataset.range(9), shuffled(reshuffle_each_iteration=False), shuffled().cache():
            safe.take(5), safe.skip(5)
        shuffled().skip(1).take(1)


def test_a_saved_function_keeps_its_ops_paired(tmp_path):
    module = tf.Module()
    module.draw = tf.function(lambda: (uniform(1), uniform(1)), input_signature=[])
    tf.saved_model.save(module, tmp_path)
    loaded = tf.saved_model.load(tmp_path)
    assert pattern([*loaded.draw(), *loaded.draw()]) == "aabb"


def test_building_a_branching_map_leaves_a_cached_shuffle_paired():
    branching = shuffled(1).repeat(2).cache().map(lambda x: x if x[0] >= 0 else -x)
    assert pattern(passes(branching, shuffled(1).repeat(2))) == "abab"
