import io
import wave

import numpy as np
import pytest
from PIL import Image
from tensorboard.plugins.audio import metadata as audio_metadata

from levada import tf
from tests.files.reading import accumulated, series


@pytest.fixture
def writer(tmp_path):
    with tf.summary.create_file_writer(tmp_path).as_default() as writer:
        yield writer


def test_scalars_take_their_step_and_scope(writer, tmp_path):
    tf.summary.scalar("损失", 0.5, step=1, description="mean")
    with writer.as_default(step=2):
        tf.summary.scalar("损失", tf.constant(2))
        with tf.name_scope("inner"):
            assert tf.summary.scalar("rate", np.float64(0.25))
    assert series(tmp_path, "scalars") == {"损失": {1: 0.5, 2: 2.0}, "inner/rate": {2: 0.25}}
    assert accumulated(tmp_path).SummaryMetadata("损失").summary_description == "mean"


def test_a_compiled_function_writes_each_time_that_its_condition_holds(writer, tmp_path):
    step = tf.Variable(0, dtype=tf.int64)

    @tf.function
    def train(x):
        step.assign_add(1)
        with tf.summary.record_if(lambda: step % 2 == 0):
            return tf.summary.scalar("square", x * x, step=step)

    assert [bool(train(tf.constant(float(x)))) for x in range(4)] == [False, True, False, True]
    assert series(tmp_path, "scalars") == {"square": {2: 1.0, 4: 9.0}}
    assert train.experimental_get_tracing_count() == 1


@pytest.mark.parametrize(
    ("values", "rows"),
    [
        ([0.0, 1.0, 3.0, 4.0, 4.0, np.nan], [[0, 2, 2], [2, 4, 3]]),
        ([5, 5], [[5, 5, 0], [5, 5, 2]]),
        ([], [[0, 0, 0], [0, 0, 0]]),
    ],
)
def test_histograms(writer, tmp_path, values, rows):
    tf.summary.histogram("h", values, step=0, buckets=2)
    assert series(tmp_path, "histograms")["h"][0].tolist() == rows


def test_images_and_text(writer, tmp_path):
    tf.summary.image("i", np.tile([-1, 0.5, 2], (4, 1, 1))[..., None], step=0, max_outputs=2)
    tf.summary.text("t", [["你好", "b"]], step=0)
    width, height, *images = series(tmp_path, "images")["i"][0]
    assert (width, height) == (b"3", b"1")
    assert [np.array(Image.open(io.BytesIO(png))).tolist() for png in images] == [[[0, 127, 255]]] * 2
    assert series(tmp_path, "text")["t"][0].tolist() == [["你好".encode(), b"b"]]


def test_audio(writer, tmp_path):
    tf.summary.audio("a", np.full((1, 5, 1), 0.5), 8000, step=0)
    (clip,) = series(tmp_path, "audio")["a"][0]
    with wave.open(io.BytesIO(clip)) as sound:
        assert (sound.getframerate(), sound.readframes(9)) == (8000, b"\0\x40" * 5)
    content = accumulated(tmp_path).SummaryMetadata("a").plugin_data.content
    assert audio_metadata.parse_plugin_metadata(content).encoding == audio_metadata.Encoding.WAV


def test_the_graph_of_a_traced_call(writer, tmp_path):
    tf.summary.trace_on()
    tf.function(lambda x: tf.tanh(x) * x)(tf.ones((2, 3)))
    tf.summary.trace_export("call", step=0)
    source, tanh, product = accumulated(tmp_path).Graph().node
    assert (source.op, tanh.op, list(product.input)) == ("Placeholder", "tanh", [tanh.name, source.name])
    assert [dim.size for dim in product.attr["_output_shapes"].list.shape[0].dim] == [2, 3]


def test_nothing_is_written_without_a_writer():
    assert not tf.summary.scalar("x", 1.0)


def test_bad_summaries_are_named(writer):
    with pytest.raises(ValueError, match="'x' has no step"):
        tf.summary.scalar("x", 1.0)
    with pytest.raises(ValueError, match=r"'x' was given shape \(2,\)"):
        tf.summary.scalar("x", [1.0, 2.0], step=0)
    with pytest.raises(ValueError, match=r"'x' was given shape \(2, 2\)"):
        tf.summary.image("x", np.ones((2, 2)), step=0)
