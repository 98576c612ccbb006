"""Files as users really have them, and damaged ones."""

import collections
import functools
import gzip
import struct

import numpy as np
import pytest
from PIL import Image

from levada import keras, tf
from levada.formats import idx
from tests.data.cases import plain
from tests.data.samples import TABLE, pixels, smooth

SAVINGS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "no last break": str.rstrip,
}
TABLE_READERS = [
    lambda path: tf.data.experimental.make_csv_dataset(path, 9, num_epochs=1, shuffle=False),
    lambda path: tf.data.experimental.CsvDataset(path, [0, "", 0.0, 0], header=True),
    lambda path: tf.data.TextLineDataset(path),
    lambda path: keras.layers.StringLookup(vocabulary=path).get_vocabulary(),
]


@pytest.mark.parametrize("read", TABLE_READERS)
@pytest.mark.parametrize("saving", SAVINGS)
def test_a_table_reads_as_its_clean_version(read, saving, tmp_path):
    (clean := tmp_path / "clean.csv").write_bytes(TABLE.encode())
    (saved := tmp_path / "数据.CSV").write_bytes(SAVINGS[saving](TABLE).encode())
    assert plain(read(str(saved))) == plain(read(str(clean)))


def listed(dataset):
    return list(dataset.as_numpy_iterator())


@pytest.mark.parametrize(
    ("content", "lines"),
    [
        (b"one\rmore\ntwo\x0cpage\xe2\x80\xa8end\r\nthree", [b"onemore", b"two\x0cpage\xe2\x80\xa8end", b"three"]),
        (b"\xef\xbb\xbfa\r\n\r\n,\n\xff\n\r", [b"\xef\xbb\xbfa", b"", b",", b"\xff"]),
        ("a\nb\n".encode("utf-16-le"), [b"a\0", b"\0b\0", b"\0"]),
    ],
)
def test_text_is_its_bytes(content, lines, tmp_path):
    for name in "a.txt", "a.csv":
        (path := tmp_path / name).write_bytes(content)
        assert listed(tf.data.TextLineDataset(path)) == lines
    assert [line.removesuffix(b"\n") for line in tf.io.gfile.GFile(path, "rb")] == lines
    read = functools.partial(keras.utils.text_dataset_from_directory, tmp_path, None, batch_size=None)
    assert listed(read()) == [content] and listed(read(max_length=2)) == [content[:2]]


@pytest.mark.parametrize(
    ("content", "defaults", "rows"),
    [
        (b"1,2\n,\n5,6\n,", [-1, -1], [(1, 2), (-1, -1), (5, 6), (-1, -1)]),
        (b"a\r\n\r\nc", ["-"], [(b"a",), (b"-",), (b"c",)]),
        (
            b'"two\r\nlines",1\r"say ""hi""",2\r\n"",3',
            ["-", 0],
            [(b"two\r\nlines", 1), (b'say "hi"', 2), (b"-", 3)],
        ),
        (b"\xef\xbb\xbfa, \n\xff\x85,\0\n", ["", ""], [(b"\xef\xbb\xbfa", b" "), (b"\xff\x85", b"\0")]),
    ],
)
def test_every_row_of_a_table_is_read_with_its_bytes(content, defaults, rows, tmp_path):
    (path := tmp_path / "t.csv").write_bytes(content)
    assert listed(tf.data.experimental.CsvDataset(path, defaults)) == rows


def test_a_column_gets_the_narrowest_type_that_holds_it(tmp_path):
    (path := tmp_path / "t.csv").write_bytes(
        "small,big,tiny,huge,名, zip\n1,3000000000,3e-5,1e300,nan,012\n".encode("gbk")
    )
    (batch,) = tf.data.experimental.make_csv_dataset(path, 2, num_epochs=1, encoding="gbk")
    assert type(batch) is collections.OrderedDict and list(batch)[-2:] == ["名", " zip"]
    assert [x.dtype.name for x in batch.values()] == ["int32", "int64", "float32", "float64", "string", "int32"]
    assert batch["huge"].numpy() == 1e300


def test_each_line_of_a_vocabulary_keeps_its_number(tmp_path):
    (path := tmp_path / "words.txt").write_bytes(b"\xef\xbb\xbfa\r\n\n\xff\nc\rd")
    words = tf.constant([b"\xef\xbb\xbfa", b"", b"\xff", b"c\rd"])
    table = tf.lookup.StaticHashTable(tf.lookup.TextFileInitializer(path, tf.string, -2, tf.int64, -1), -1)
    assert table.lookup(words).numpy().tolist() == [0, 1, 2, 3]
    assert keras.layers.StringLookup(vocabulary=path)(words).numpy().tolist() == [1, 2, 3, 4]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("x,a,1,0", "line 6, field 1: 'x' is not a valid int32"),
        ("1,a", "line 6 has 2 fields"),
        ("", "line 6 has 1 "),
        ('1,"a', "line 6"),
    ],
)
def test_a_bad_row_names_its_line(row, message, tmp_path):
    (path := tmp_path / "t.csv").write_bytes(f"{TABLE}{row}\n".encode())
    with pytest.raises(tf.errors.InvalidArgumentError, match=rf"t\.csv, {message}"):
        list(TABLE_READERS[1](path))
    assert len(list(TABLE_READERS[1](path).ignore_errors())) == 4


@pytest.mark.parametrize(("delimiter", "shown"), [(";", "';'"), ("\t", r"'\\t'")])
def test_another_delimiter_is_named(delimiter, shown, tmp_path):
    (path := tmp_path / "t.csv").write_text("a,b\n1,2\n".replace(",", delimiter))
    with pytest.warns(UserWarning, match=rf"t\.csv, line 1 .* field_delim={shown}"):
        TABLE_READERS[0](str(path))


@pytest.mark.parametrize("number", ["1,520.5", "1520,5", "-1.520,5"])
def test_numbers_with_commas_do_not_become_text_unnoticed(number, tmp_path):
    (path := tmp_path / "t.csv").write_text(f'price\n"{number}"\n"{number}"\n7\n')
    with pytest.warns(UserWarning, match=f"'price' is read as text.*'{number}'"):
        (batch,) = TABLE_READERS[0](str(path))
    assert batch["price"][0] == number


def test_spaces_after_a_vocabularys_words_are_pointed_out(tmp_path):
    (path := tmp_path / "words.txt").write_text("the \n \ncat\n")
    with pytest.warns(UserWarning, match=r"words\.txt has lines that end in a space.*\['the '\]"):
        assert TABLE_READERS[3](str(path)) == ["[UNK]", "the ", " ", "cat"]


def test_an_error_on_a_background_thread_names_no_line_of_pythons_own(tmp_path):
    (path := tmp_path / "t.csv").write_text("a,b\n1,2,3\n")
    with pytest.raises(tf.errors.InvalidArgumentError, match="line 2 has 3 fields") as raised:
        list(TABLE_READERS[0](str(path)))
    assert "threading" not in str(raised.value)


def mapped(folder):
    paths = tf.data.Dataset.list_files(f"{folder}/*/*")
    return next(iter(paths.map(lambda path: tf.io.decode_jpeg(tf.io.read_file(path), 3), 2).prefetch(1)))


IMAGE_READERS = [
    mapped,
    lambda folder: next(iter(keras.utils.image_dataset_from_directory(folder, image_size=(32, 48))))[0][0],
    lambda folder: next(keras.preprocessing.image.ImageDataGenerator().flow_from_directory(folder, (32, 48)))[0][0],
]


@pytest.mark.parametrize("read", IMAGE_READERS)
@pytest.mark.parametrize(
    ("name", "mode"), [("a.JPG", "CMYK"), ("图.PNG", "P"), ("a.png", "RGBA"), ("a.Bmp", "RGB"), ("a.jpeg", "L")]
)
def test_an_image_in_any_mode_reads_as_rgb(read, name, mode, tmp_path):
    (folder := tmp_path / "猫").mkdir()
    (folder / "._a.jpg").write_bytes(b"what macOS leaves behind") if read is not mapped else None
    image = Image.fromarray(smooth(32, 48)).convert(mode)
    image.save(folder / name, quality=100)
    np.testing.assert_allclose(read(tmp_path), np.asarray(image.convert("RGB"), float), atol=6)


@pytest.mark.parametrize("read", IMAGE_READERS)
@pytest.mark.parametrize("kept", [0, 40, 900])
def test_a_corrupt_image_names_its_file(read, kept, tmp_path):
    (path := tmp_path / "猫" / "坏.jpg").parent.mkdir()
    path.write_bytes(tf.io.encode_jpeg(pixels(32, 48, 3)).numpy()[:kept])
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"猫/坏\.jpg"):
        read(tmp_path)


@pytest.mark.parametrize(
    "read", [TABLE_READERS[1], lambda path: tf.lookup.TextFileInitializer(path, tf.string, -2, tf.int64, -1)]
)
def test_an_empty_file_is_named(read, tmp_path):
    (path := tmp_path / "failed.csv").touch()
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"failed\.csv is empty"):
        list(read(path))


@pytest.mark.parametrize("seed", [None, 5])
def test_a_folder_is_shuffled_once_and_then_within_eight_batches(seed, tmp_path):
    for number in range(40):
        Image.new("L", (1, 1), number).save(tmp_path / f"{number:02}.png")
    read = functools.partial(keras.utils.image_dataset_from_directory, tmp_path, None, batch_size=1, seed=seed)
    images, masks = read(image_size=(1, 1)), read(image_size=(1, 1))
    first = [int(path[-6:-4]) for path in images.file_paths]
    epochs = [[int(x[0, 0, 0, 0]) for x in dataset] for dataset in (images, images, masks, masks)]
    assert first != sorted(first) and epochs[0] != epochs[1] and (epochs[:2] == epochs[2:]) == (seed is not None)
    assert all(first.index(number) < place + 8 for epoch in epochs[:2] for place, number in enumerate(epoch))
    with pytest.warns(UserWarning, match="the parts overlap"):
        images.take(30), images.skip(30)


def test_an_empty_folder_is_named(tmp_path):
    with pytest.raises(ValueError, match=tmp_path.name):
        keras.utils.image_dataset_from_directory(tmp_path)


def test_a_saved_image_loads_again(tmp_path):
    keras.utils.save_img(tmp_path / "图.png", pixels(3, 4, 3), scale=False)
    np.testing.assert_array_equal(keras.utils.load_img(tmp_path / "图.png"), pixels(3, 4, 3))


def test_a_cut_sound_names_its_file(tmp_path):
    (path := tmp_path / "cut.wav").write_bytes(tf.audio.encode_wav(np.zeros((9, 1), "float32"), 8000).numpy()[:-4])
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"cut\.wav is cut short"):
        tf.audio.decode_wav(tf.io.read_file(path))


@pytest.mark.parametrize("compression", ["", "GZIP", "ZLIB"])
def test_every_cut_or_changed_record_file_is_noticed(compression, tmp_path):
    with tf.io.TFRecordWriter(path := tmp_path / "r.tfrecord", compression) as writer:
        writer.write(b"record\0")
    whole, dataset = path.read_bytes(), tf.data.TFRecordDataset(path, compression)
    path.write_bytes(whole * 2)
    assert list(dataset.as_numpy_iterator()) == [b"record\0"] * 2
    for damaged in [*(whole[:size] for size in range(1, len(whole))), whole[:-6] + b"?" + whole[-5:]]:
        path.write_bytes(damaged)
        with pytest.raises(tf.errors.DataLossError, match=r"r\.tfrecord"):
            list(dataset)


@pytest.mark.parametrize(
    ("feature", "message"),
    [
        ({"b": tf.io.FixedLenFeature([], tf.int64)}, "lacks feature 'b'"),
        ({"a": tf.io.FixedLenFeature([3], tf.int64)}, "'a' has 2 values"),
        ({"a": tf.io.VarLenFeature(tf.float32)}, "'a' holds a int64_list"),
    ],
)
def test_a_feature_that_does_not_fit_is_named(feature, message):
    record = tf.train.Example(features={"feature": {"a": {"int64_list": {"value": [1, 2]}}}}).SerializeToString()
    with pytest.raises(tf.errors.InvalidArgumentError, match=message):
        tf.io.parse_single_example(record, feature)


IDX = b"\0\0\x0b\2" + struct.pack(">2I2h", 1, 2, -5, 300)


@pytest.mark.parametrize("packed", [bytes, gzip.compress])
def test_idx_files(packed, tmp_path):
    (path := tmp_path / "numbers").write_bytes(packed(IDX))
    assert idx.read(path).tolist() == [[-5, 300]]
    for content, message in (
        (packed(IDX)[:-1], "cut short"),
        (packed(IDX[:6]), "header"),
        (packed(b"<html>"), "not an"),
    ):
        path.write_bytes(content)
        with pytest.raises(ValueError, match=f"numbers .*{message}"):
            idx.read(path)


def test_gfile(tmp_path):
    gfile, path = tf.io.gfile, tmp_path / "a" / "文.txt"
    gfile.makedirs(path.parent)
    with gfile.GFile(path, "w") as file:
        file.write("猫\n")
    gfile.copy(path, tmp_path / "b")
    with pytest.raises(tf.errors.AlreadyExistsError):
        gfile.rename(path, tmp_path / "b")
    gfile.rmtree(path.parent)
    assert gfile.listdir(tmp_path) == ["b"] and tf.io.read_file(tmp_path / "b") == "猫\n"
    with pytest.raises(tf.errors.NotFoundError, match="文"):
        tf.io.read_file(path)
    with pytest.raises(NotImplementedError, match="only local"):
        gfile.exists("gs://bucket/file")


def test_a_column_of_numbers_with_a_stray_word_is_reported(tmp_path):
    (path := tmp_path / "t.csv").write_text("a, b\n1,2\n3,n/a\n5,6\n")
    with pytest.warns(UserWarning, match="' b' is read as text.*'n/a'"):
        TABLE_READERS[0](path)


@pytest.mark.parametrize("method", ["bilinear", "nearest", "area"])
def test_a_photograph_is_resized_as_it_is_in_a_batch(method, tmp_path):
    def load(path):
        image = tf.image.resize(tf.io.decode_png(tf.io.read_file(path), 3), (20, 30), method)
        return tf.image.per_image_standardization(image), path

    images = [pixels(100, 130, 3), pixels(110, 150, 3)]
    for number, image in enumerate(images):
        tf.io.write_file(tmp_path / f"{number}.png", tf.io.encode_png(image))
    for (found, _), image in zip(tf.data.Dataset.list_files(tmp_path / "*", False).map(load), images, strict=True):
        expected = tf.image.per_image_standardization(tf.image.resize(image[None], (20, 30), method))[0]
        np.testing.assert_allclose(found, expected, atol=1e-5)
