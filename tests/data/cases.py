"""Expressions that mean the same in TensorFlow with Keras and in Levada. record.py keeps the originals' answers."""

# ruff: noqa: E501

import itertools
import re
import string

import numpy as np
import pandas as pd

from tests.data.samples import TEXTS, floats, pixels

PIPELINES = """
D.from_tensor_slices(({"b": floats(5, 2), "a": TEXTS}, np.arange(5))).batch(2)
D.from_tensor_slices(pd.DataFrame({"x": [1.5, 2], "y": [3, 4]})).batch(2, drop_remainder=True).batch(1)
D.from_tensor_slices(dict(pd.DataFrame({"x": [1.5, 2], "y": ["a", "猫"]})))
D.from_tensor_slices([[1, 2], [3, 4]]).repeat(2).skip(1).batch(2).unbatch()
D.from_tensor_slices(tf.ragged.constant([[1], [], [2, 3]])).batch(2)
D.from_tensor_slices(([pixels(2), pixels(2)], [np.arange(2)] * 2, list(np.arange(2))))
D.from_tensors(([1, 2], "a")).repeat(2)
D.range(2, 20, 3, output_type=tf.int32).shard(2, 1).enumerate(5)
D.range(3).repeat().take(7).batch(3, drop_remainder=True).unbatch()
D.range(0).repeat()
D.range(5).skip(-1).concatenate(D.range(2).take(-1))
D.zip((D.range(3), {"k": D.from_tensor_slices(TEXTS)}))
D.zip(D.range(3), D.counter(4, 2))
D.range(9).filter(lambda x: x % 3 > 0).map(lambda x: [x, {"half": x / 2, "one": 1}], num_parallel_calls=2)
D.range(9).take_while(lambda x: x < 4).cache().prefetch(tf.data.AUTOTUNE)
D.range(5).map(lambda x: tf.range(x)).padded_batch(2)
D.range(1, 5).map(lambda x: (tf.fill([x], "a"), x)).padded_batch(3, ([5], []), ("-", np.int64(0)), True)
D.range(4).map(lambda x: tf.range(x)).ragged_batch(3)
D.range(7).window(3, shift=2).flat_map(lambda w: w.batch(3))
D.range(9).window(3, 1, 2, drop_remainder=True).flat_map(lambda w: w.batch(3)).map(lambda w: (w[:-1], w[-1]))
D.range(8).window(2, 3).map(lambda w: w.batch(2)).flat_map(lambda w: w)
D.from_tensor_slices((floats(4), TEXTS[:4])).window(2).flat_map(lambda a, b: D.zip((a, b)).batch(2))
D.range(1, 6).interleave(lambda x: D.from_tensors(x).repeat(x), cycle_length=2, block_length=2)
D.range(5).interleave(lambda x: D.range(x), cycle_length=3, num_parallel_calls=2)
D.from_tensor_slices(floats(2, 3)).flat_map(D.from_tensor_slices)
D.range(5).scan(np.int64(0), lambda total, x: (total + x, total))
D.range(5).reduce((np.int64(0), 0.0), lambda state, x: (state[0] + x, state[1] + 1))
D.range(10).group_by_window(lambda x: x % 3, lambda key, window: window.batch(2), 2).batch(1)
list(D.range(1, 7).map(lambda x: tf.range(x)).bucket_by_sequence_length(lambda x: tf.size(x), [3], [2, 3]))
D.from_tensor_slices([1, 2, 1, 3]).unique()
D.choose_from_datasets([D.range(2), D.range(5, 9)], D.from_tensor_slices(np.array([1, 0, 0, 1, 0, 1])))
D.from_generator(lambda n: ((i, [1.5] * i) for i in range(n)), (tf.int32, tf.float32), args=[3])
D.from_generator(lambda: [{"a": "猫"}], output_signature={"a": tf.TensorSpec((), tf.string)})
D.from_tensor_slices(["1", "x", "3"]).map(tf.strings.to_number).ignore_errors()
[list(d.ignore_errors()) for d in (FAILING.enumerate(), FAILING.batch(2), FAILING.take(3), FAILING.skip(2), FAILING.shard(2, 0), FAILING.cache())]
[list(d.ignore_errors()) for d in (FAILING.filter(lambda x: x > 1), FAILING.scan(0.0, lambda a, x: (a + x, a)), FAILING.window(2).flat_map(lambda w: w.batch(2)))]
list(D.range(4).map(lambda n: tf.range(n // 3 + 1)).batch(2).ignore_errors())
list(D.range(3).map(lambda n: tf.numpy_function(lambda n: np.int64(4 // (int(n) - 1)), [n], tf.int64)).ignore_errors())
[attempts(d) for d in (FAILING, FAILING.batch(2), FAILING.prefetch(1), FAILING.take(4), FAILING.repeat(2), D.range(2).flat_map(lambda _: FAILING))]
D.range(2).repeat(-5).take(3).concatenate(D.range(3).skip(-5))
list(D.range(1, 6).map(tf.range).bucket_by_sequence_length(tf.size, [3, 7], [2, 2, 2], pad_to_bucket_boundary=True))
list(D.range(3).bucket_by_sequence_length(tf.size, [3], [2, 2], no_padding=True))
list(D.from_tensor_slices(tf.ragged.constant([[1, 2, 3], [], [4], [5, 6]])).map(lambda x: x).padded_batch(3, padding_values=-1))
list(D.from_tensor_slices(tf.sparse.from_dense([[0, 1], [0, 0], [2, 3]])).batch(2))
[list(d) for v in [tf.Variable(0, dtype=tf.int64)] for d in [D.range(3).map(lambda x: x + v.assign_add(10))] * 2]
[list(d) for d in [D.range(2).map(lambda x: {"x": x}).cache().map(lambda row: row.update(x=row["x"] * 10) or row)] * 2]
list(D.range(3).batch(2).as_numpy_iterator())
[int(d.cardinality()) for d in (D.range(3).repeat(), D.range(3).filter(lambda x: True), D.range(7).window(2))]
str(D.from_tensor_slices((floats(3, 2), TEXTS[:3])).batch(2).element_spec)
tf.data.TextLineDataset(D.list_files("lines*.txt", shuffle=False))
tf.data.TextLineDataset(["lines0.txt", "lines2.txt", "lines1.txt"], num_parallel_reads=2)
tf.data.FixedLengthRecordDataset("lines2.txt", 3, header_bytes=2, footer_bytes=2)
tf.data.TextLineDataset("table.csv").skip(1).map(lambda line: tf.io.decode_csv(line, [[0], ["?"], 0.5, tf.constant([], tf.int64)]))
tf.io.decode_csv(["1;NA;c", "4;5;d"], [0.0, -1], field_delim=";", na_value="NA", select_cols=[0, 1])
tf.data.experimental.CsvDataset("table.csv", [0, tf.int64], header=True, select_cols=[0, 3])
list(tf.data.experimental.make_csv_dataset("table.csv", 3, label_name="label", num_epochs=1, shuffle=False))
list(tf.data.experimental.make_csv_dataset("table.csv", 3, select_columns=["名字", 0], shuffle=False).take(2))
"""

RECORDS = """
example(0).SerializeToString(deterministic=True)
tf.io.parse_single_example(RECORDS[1], FEATURES)
tf.io.parse_example(RECORDS, FEATURES)
D.from_tensor_slices(RECORDS).map(lambda r: tf.io.parse_single_example(r, FEATURES)).batch(2).map(lambda f: tf.sparse.to_dense(f["ids"]))
list(D.from_tensor_slices(RECORDS).batch(2).map(lambda r: tf.io.parse_example(r, FEATURES)))
tf.io.parse_example(RECORDS, {"ids": tf.io.FixedLenSequenceFeature([], tf.int64, True, -1)})
tf.io.parse_example(RECORDS, {"ids": tf.io.RaggedFeature(tf.int64)})
tf.io.parse_single_sequence_example(sequence_example(), FEATURES, {"steps": tf.io.VarLenFeature(tf.int64)})
written("plain", None), written("gzip", "GZIP"), written("zlib", "ZLIB"), tf.io.read_file("plain.tfrecord")
[tf.io.serialize_tensor(x) for x in (floats(2, 2), TEXTS, 3)]
tf.io.parse_tensor(tf.io.serialize_tensor(pixels(2, 3)), tf.uint8)
tf.io.serialize_sparse(SPARSE)
tf.io.decode_raw([b"\\0\\1\\0\\0", b"abcd"], tf.int16), tf.io.decode_raw(b"abc", tf.int16, False, 4)
tf.io.encode_base64(TEXTS), tf.io.decode_base64(tf.io.encode_base64(TEXTS, pad=True))
sorted(tf.io.gfile.glob("classes/*/1.*")), tf.io.gfile.GFile("words.txt").readlines()
"""

STRINGS = """
S.lower(["ÀB", "Cd"]), S.lower("ÀB", "utf-8"), S.upper("àb"), S.strip(" a b\\n")
S.length(TEXTS), S.length(TEXTS, unit="UTF8_CHAR")
S.substr(TEXTS[:3], 2, 4), S.substr("猫坐在", -2, 1, unit="UTF8_CHAR"), S.substr("abc", [0, 1], [2, 9])
S.regex_replace(TEXTS, f"[{re.escape(string.punctuation)}]", "")
S.regex_replace(TEXTS, r"(\\w+) (\\w+)", r"\\2_\\1 \\0", replace_global=False)
[S.regex_replace(TEXTS, p, "#") for p in (b"[^a-zA-Z']", "[[:punct:]]", "[^[:alpha:] ]", r"\\p{Han}+", r"[^\\pL]", "^|$")]
[S.regex_replace(b"baac \\v\\xc3\\x89\\xff-1.", p, "#") for p in ("a*", r"\\s", r"[\\S]", r"\\W", "(?i)é", ".", "[^-a]", "a{,2}", "[[:^alpha:]]", r"\\Q1.\\E", r"\\b")]
S.split("a b", maxsplit=0), S.length([b"\\xe7\\x8c", b"\\x80a"], unit="UTF8_CHAR"), S.as_string("a", width=3), S.unicode_transcode(b"\\0a", "UTF-16", "UTF-8")
[tf.ragged.constant([[1, 2], [3, 4]]) == x for x in (1, tf.constant([[1, 0], [3, 4]]), tf.ragged.constant([[1, 2], [0, 4]]))], tf.ragged.constant([[1], []]) != 1
tf.SparseTensor([[0]], [7], [2]) / 2, tf.random.categorical([[np.inf, 0, np.nan], [-np.inf] * 3], 2)
S.regex_full_match(TEXTS, ".*cat.*")
S.split(TEXTS), S.split("a,,b", ","), S.split([["a b c"], ["d e"]], maxsplit=1), S.split(TEXTS).to_tensor("<pad>")
S.split(TEXTS)[1:, :2], S.split(TEXTS)[0], S.split("a/b/c", "/")[-2], S.bytes_split(["ab", ""])
D.from_tensor_slices(TEXTS).batch(3).map(lambda x: S.split(S.lower(x))).map(lambda x: x.to_tensor(shape=[None, 4]))
S.join([TEXTS, "end"], " "), S.reduce_join(S.split(TEXTS), -1, separator="_")
[S.reduce_join([["a", "b"], ["c", "d"]], axis, keepdims=axis == 0) for axis in (None, 0, 1, [0, 1])]
S.ngrams(S.split(TEXTS), (1, 2)), S.ngrams(["a", "b", "c"], 2, "+")
S.to_number(["1.5", " 2 ", "-inf"]), S.to_number("12", tf.int64)
tf.as_string([1.5, 2]), S.as_string([3], width=3, fill="0"), S.as_string(True), S.as_string(0.126, precision=2)
S.format("x={} y={}", (tf.range(10), tf.constant(1.5)))
S.to_hash_bucket_fast(["xyz猫"[n % 4] + string.printable[:n] * 2 for n in range(70)] + ["", "abc"], 2**62)
S.to_hash_bucket_strong([string.printable[:n] for n in range(20)], 2**62, [3, 2**40])
S.unicode_decode(TEXTS, "UTF-8"), S.unicode_decode(b"a\\xff", "UTF-8"), S.unicode_split(TEXTS[2:4], "UTF-8")
S.unicode_encode([29483, 97], "UTF-8"), S.unicode_encode(S.unicode_decode(TEXTS, "UTF-8"), "UTF-16-BE")
tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(["the", "cat"], [1.5, 2.5]), -1).lookup(S.split(TEXTS))
tf.lookup.StaticVocabularyTable(tf.lookup.TextFileInitializer("words.txt", tf.string, -2, tf.int64, -1), 5)[tf.constant(["狗", "a", "b"])]
tf.ragged.constant([[[1, 2], []], [[3]]]).to_tensor(), tf.ragged.constant([[[1, 2]], []], ragged_rank=1).shape.as_list()
tf.RaggedTensor.from_tensor([[1, 0, 2, 0], [0, 0, 0, 0]], padding=0), tf.RaggedTensor.from_sparse(tf.sparse.reorder(SPARSE))
tf.ragged.range([2, 0, 3]).to_sparse(), tf.ragged.stack([[1], [2, 3]]), str(tf.ragged.constant([["a"], []]))
tf.sparse.to_dense(tf.sparse.reorder(SPARSE) * 2.0, default_value=-1), tf.sparse.from_dense([[0, 3], [4, 0]])
tf.sparse.sparse_dense_matmul(SPARSE, floats(4, 2)), tf.sparse.sparse_dense_matmul(SPARSE, floats(2, 3), True, True)
[f([[1, 5, 9], [2, 2, 7]], [[5, 6], [3, 4]]) for f in (tf.sets.union, tf.sets.intersection, tf.sets.difference)]
"""

IMAGES = """
[tf.io.decode_image(tf.io.read_file(f)) for f in ("palette.png", "alpha.png", "deep.png", "moving.gif", "plain.bmp")]
tf.io.decode_png(tf.io.read_file("alpha.png"), 3), tf.io.decode_png(tf.io.read_file("deep.png"), dtype=tf.uint16)
tf.io.decode_image(tf.io.read_file("moving.gif"), dtype=tf.float32, expand_animations=False)
[I.decode_jpeg(tf.io.read_file("photo.jpg"), c, dct_method="INTEGER_ACCURATE")[::3, ::3] for c in (0, 1)]
[I.decode_jpeg(tf.io.read_file(f"noise{n}.jpg")) for n in range(4)], I.decode_jpeg(tf.io.read_file("noise2.jpg"), fancy_upscaling=False)
tf.io.decode_image(tf.io.read_file("noise2.jpg"), 1, tf.uint16)
I.decode_png(I.encode_png(pixels(3, 4, 2))), I.decode_jpeg(I.encode_jpeg(pixels(3, 4, 3))).shape.as_list()
D.from_tensors("alpha.png").map(lambda path: I.resize(I.decode_png(tf.io.read_file(path), 3), [2, 3]))
I.resize(pixels(5, 9, 1), (4, 4), preserve_aspect_ratio=True), I.resize_with_pad(floats(5, 9, 1), 6, 7)
I.resize_with_crop_or_pad(pixels(5, 4, 1), 2, 7), I.central_crop(pixels(7, 8, 1), 0.5)
I.crop_to_bounding_box(pixels(2, 5, 4, 1), 1, 2, 3, 2), I.pad_to_bounding_box(pixels(2, 2, 1), 1, 0, 4, 3)
[f(pixels(2, 3, 1)) for f in (I.flip_left_right, I.flip_up_down, I.transpose)], [I.rot90(pixels(2, 3, 1), k) for k in range(4)]
I.extract_patches(floats(1, 4, 4, 2), [1, 2, 2, 1], [1, 2, 2, 1], [1, 1, 1, 1], "VALID")
[I.convert_image_dtype(pixels(2, 2, 1), t) for t in (tf.float32, tf.uint16, tf.int8)], I.convert_image_dtype(floats(2, 2, 1), tf.uint8)
[f(x, 0.3) for f in (I.adjust_brightness, I.adjust_contrast, I.adjust_saturation, I.adjust_hue, I.adjust_gamma) for x in (floats(3, 2, 3), pixels(3, 2, 3))]
[f(floats(2, 3, 3)) for f in (I.rgb_to_hsv, I.hsv_to_rgb, I.rgb_to_grayscale, I.rgb_to_yuv, I.yuv_to_rgb, I.per_image_standardization)]
I.grayscale_to_rgb(tf.constant(pixels(2, 2, 1))), I.total_variation(tf.constant(floats(2, 3, 3, 2))), I.image_gradients(tf.constant(floats(1, 2, 3, 1)))
I.psnr(floats(2, 4, 4, 3), floats(2, 4, 4, 3, seed=1), 1.0), I.ssim(pixels(12, 13, 3), pixels(12, 13, 3) // 2, 255)
[I.crop_and_resize(floats(2, 5, 6, 1), [[0, 0.13, 0.97, 0.72], [0.9, -0.2, 0.2, 1]], [1, 0], (3, 4), m, 9.0) for m in ("bilinear", "nearest")]
I.adjust_hue(tf.constant([[[1, 2, 3], [4, 5, 6]]]), 0.2), I.adjust_hue(floats(3, 3, 3) - 0.8, -0.3)
I.convert_image_dtype([1.0, -2.0], tf.int32, True), I.convert_image_dtype(np.int16([-300, 300]), tf.uint8, True), I.convert_image_dtype([0.002, 0.5, 0.999], tf.uint8)
[tf.reduce_sum(I.resize(tf.range(n)[None, :, None], [1, m], "nearest")) for n in (6, 14, 26, 300) for m in (21, 41, 47, 224)]
I.non_max_suppression(floats(30, 4), floats(30, seed=1), 12, 0.2, 0.1)
tf.audio.decode_wav(tf.io.read_file("classes/cats/2.wav"), 2, 8), tf.audio.encode_wav(floats(5, 2) * 3 - 1.5, 16000)
tf.signal.stft(floats(2, 30), 7, 5), tf.abs(tf.signal.stft(floats(20), 8, 6, 12, tf.signal.hamming_window, True))
tf.signal.frame(floats(7, 2), 3, 2, axis=0), tf.signal.mfccs_from_log_mel_spectrograms(floats(2, 6))
tf.signal.linear_to_mel_weight_matrix(5, 17, 16000, 80.0, 7600.0)
"""

KERAS = """
U.to_categorical([[1], [0]], 3).astype("float32"), U.to_categorical(2).astype("float32"), U.normalize(floats(2, 3))
[U.pad_sequences([[1, 2, 3], [], [4]], *how) for how in ((), (2,), (2, "float32", "post", "post", -1))]
U.timeseries_dataset_from_array(floats(12, 2), np.arange(9), 3, 2, 2, batch_size=3, start_index=1).unbatch().batch(9).take(1).get_single_element()
list(U.timeseries_dataset_from_array(np.arange(7), None, 3, batch_size=None, end_index=6))
[list(part) for part in U.split_dataset(D.range(5), 0.6)]
[U.img_to_array(U.load_img("photo.jpg", *how)) for how in (("grayscale", (3, 4)), ("rgb", (3, 3), "bicubic", True))]
np.asarray(U.array_to_img(floats(2, 3, 3) - 1)), np.asarray(U.array_to_img(pixels(2, 3, 1), scale=False))
U.image_dataset_from_directory("classes", image_size=(3, 4), batch_size=6, shuffle=False)
U.image_dataset_from_directory("classes", "inferred", "categorical", ["狗", "cats"], "rgba", None, (2, 2), False, crop_to_aspect_ratio=True)
U.image_dataset_from_directory("classes", label_mode=None, image_size=(4, 4), shuffle=False, pad_to_aspect_ratio=True, interpolation="nearest")
[(d.file_paths, d.class_names) for d in U.image_dataset_from_directory("classes", seed=3, validation_split=0.3, subset="both")]
U.text_dataset_from_directory("classes", label_mode="binary", shuffle=False, max_length=10, validation_split=0.2, subset="training")
list(U.audio_dataset_from_directory("classes", batch_size=4, shuffle=False))
K.datasets.mnist.load_data(), K.datasets.boston_housing.load_data(test_split=0.3), K.datasets.california_housing.load_data("small")
K.datasets.imdb.load_data(num_words=150, skip_top=50), K.datasets.imdb.load_data(maxlen=6, oov_char=None, start_char=None)
K.datasets.reuters.load_data(num_words=200, test_split=0.25)
[(x[:, ::16, ::16], y) for x, y in K.datasets.cifar100.load_data("coarse")]
[tokenized(**how) for how in ({}, {"num_words": 4, "oov_token": "<?>"}, {"char_level": True, "lower": False, "num_words": 6})]
P.text.hashing_trick(TEXTS[0], 9, "md5"), P.text.text_to_word_sequence(TEXTS[1], "!", False), P.sequence.make_sampling_table(4)
P.sequence.skipgrams([1, 0, 2, 3], 5, 2, 0, shuffle=False, categorical=True)
[batch for batch in map(P.sequence.TimeseriesGenerator(floats(9, 1), np.arange(9), 4, 2, 2, reverse=True, batch_size=2).__getitem__, (0, 1))]
flowed(rescale=1 / 255, horizontal_flip=True, vertical_flip=True, channel_shift_range=30.0, samplewise_std_normalization=True)
flowed(brightness_range=(0.5, 1.5), width_shift_range=2, height_shift_range=[-1, 1], featurewise_std_normalization=True)
flowed(zca_whitening=True, zca_epsilon=100.0)
first(P.image.ImageDataGenerator(validation_split=0.4).flow_from_directory("classes", (2, 3), seed=1, subset="training", batch_size=4))
first(P.image.ImageDataGenerator(zoom_range=0.2).flow_from_directory("classes", (3, 3), "grayscale", class_mode="binary", seed=2))
[first(P.image.ImageDataGenerator().flow_from_dataframe(FRAME, "classes", "file", y, target_size=(2, 2), class_mode=m, seed=1), 1) for y, m in (("kind", "sparse"), ("tags", "categorical"), ("size", "raw"))]
"""

LAYERS = """
L.Rescaling(1 / 127.5, -1)(pixels(2, 3)), L.Rescaling([1, 2, 3])(floats(1, 1, 1, 3))
[adapted(L.Normalization(axis), floats(6, 2, 3) + 100)(floats(1, 2, 3) + 100) / 100 for axis in (-1, None, (1, 2))]
adapted(L.Normalization(invert=True), D.from_tensor_slices(floats(7, 2)).batch(3))(floats(2, 2))
L.Normalization(mean=[1, 2], variance=[4, 0.25])(pixels(2, 2)), L.Normalization(mean=3.0, variance=2.0)(floats(1, 2))
[L.Resizing(3, 5, **how)(floats(1, 6, 4, 1)) for how in ({}, {"crop_to_aspect_ratio": True}, {"interpolation": "nearest"})]
[L.Resizing(*size, pad_to_aspect_ratio=True, fill_value=7.0)(floats(6, 4, 1)) for size in ((3, 5), (7, 3))]
L.CenterCrop(3, 2)(pixels(2, 6, 5, 1)), L.CenterCrop(6, 3)(floats(4, 5, 1)), L.CenterCrop(2, 2, data_format="channels_first")(floats(1, 4, 5))
L.RandomBrightness((0.2, 0.2))(floats(1, 2, 2, 3) * 255), L.RandomContrast((0, 0))(floats(2, 2, 3)), L.RandomFlip()(floats(2, 2, 1), training=False)
L.RandomZoom((0.3, 0.3), (-0.4, -0.4))(floats(1, 5, 6, 1)), L.RandomRotation((0.1, 0.1), interpolation="nearest")(floats(5, 6, 1))
[L.CategoryEncoding(4, mode)(x) for mode in ("one_hot", "multi_hot", "count") for x in (np.array([3, 0, 3]), np.array([[1], [2]]))]
L.CategoryEncoding(3, "count")(np.array([[0, 0], [1, 2]]), count_weights=floats(2, 2)), L.CategoryEncoding(3, "one_hot")(np.array([[0, 1], [2, 2]]))
L.Hashing(7)(TEXTS), L.Hashing(7, "", 5)(TEXTS), L.Hashing(5, salt=[1, 2])(np.array([[-3], [40]])), L.Hashing(3, output_mode="count")(TEXTS)
L.Discretization([0.0, 0.5, 1.0])(np.array([[-1, 0, 0.5], [0.7, 1, 2]])), L.Discretization([0.5], output_mode="one_hot")(floats(3, 1))
[adapted(L.Discretization(num_bins=4), x).bin_boundaries for x in (floats(20), floats(500, 3), D.from_tensor_slices(floats(900)).batch(200))]
L.StringLookup(vocabulary="words.txt", num_oov_indices=3, mask_token="")([["the", "", "a", "b", "狗"]])
L.StringLookup(vocabulary=["a", "猫"], invert=True, mask_token="")(np.array([0, 1, 2, 3, 9]))
adapted(L.StringLookup(max_tokens=4), list("abcbcdd")).get_vocabulary(), L.StringLookup(vocabulary=["cat"])(tf.strings.split(TEXTS))
[tf.cast(L.StringLookup(vocabulary=["a", "b"], output_mode=m, mask_token="")([["a", "", "z"], ["b", "b", "a"]]), "float32") for m in ("multi_hot", "count")]
tf.cast(L.StringLookup(5, vocabulary=["a", "b"], output_mode="one_hot", pad_to_max_tokens=True)(["b", "z"]), "float32")
L.StringLookup(vocabulary=["a", "b"], idf_weights=[0.5, 2], output_mode="tf_idf")([["a", "a", "z"]])
[int(x) for x in adapted(L.IntegerLookup(mask_token=0), np.array([[5, 0, 7], [7, 9, 3]])).get_vocabulary()]
L.IntegerLookup(vocabulary=[12, 36], num_oov_indices=2)(np.array([36, 5, -4])), L.IntegerLookup(vocabulary=[12], invert=True)(np.array([0, 1]))
vectorized(), vectorized(max_tokens=5, output_sequence_length=3), vectorized(ngrams=2, output_mode="count", max_tokens=9)
vectorized(output_mode="tf_idf"), vectorized(output_mode="multi_hot", max_tokens=20, pad_to_max_tokens=True)
vectorized(split="character", standardize="lower", output_sequence_length=6), vectorized(ragged=True, standardize=None)
vectorized(standardize=lambda x: S.regex_replace(S.lower(x), "[.,]", " "), split=lambda x: S.split(x, "a"))
vectorized(split=None), adapted(L.TextVectorization(output_sequence_length=4), TEXTS)("the cat")
D.from_tensor_slices(TEXTS).batch(3).map(adapted(L.TextVectorization(output_sequence_length=2), D.from_tensor_slices(TEXTS)))
"""

_RESIZINGS = itertools.product(
    ["bilinear", "nearest", "bicubic", "area", "lanczos3", "lanczos5", "gaussian", "mitchellcubic"], [False, True]
)
_FILLS = ["reflect", "wrap", "nearest", "constant"]
CASES = [
    *(
        line
        for group in (PIPELINES, RECORDS, STRINGS, IMAGES, KERAS, LAYERS)
        for line in group.strip().splitlines()
    ),
    *(f"I.resize(floats(2, 11, 3, 2), (4, 7), {method!r}, antialias={smooth})" for method, smooth in _RESIZINGS),
    *(f"L.RandomRotation((0.1, 0.1), {fill!r}, fill_value=2.0)(floats(1, 5, 8, 2))" for fill in _FILLS),
    *(f"L.RandomTranslation((0.7, 0.7), (-0.33, -0.33), {fill!r})(floats(5, 6, 1))" for fill in _FILLS),
    *(
        f"flowed(rotation_range=40, width_shift_range=0.3, height_shift_range=0.2, shear_range=9, zoom_range=0.3, "
        f"fill_mode={fill!r}, cval=3)"
        for fill in _FILLS
    ),
]


def namespace(tf, keras):
    """The names that the cases use."""
    train = tf.train

    def numbers(values):
        return train.Feature(int64_list=train.Int64List(value=values))

    def example(n):
        feature = {
            "ids": numbers(range(n)),
            "text": train.Feature(bytes_list=train.BytesList(value=[TEXTS[n].encode()])),
            "point": train.Feature(float_list=train.FloatList(value=floats(4, seed=n))),
        }
        return train.Example(features=train.Features(feature=feature))

    def sequence_example():
        steps = {"steps": train.FeatureList(feature=[numbers([1, 2]), numbers([3])])}
        lists = train.FeatureLists(feature_list=steps)
        return train.SequenceExample(context=example(2).features, feature_lists=lists).SerializeToString()

    def written(name, compression):
        with tf.io.TFRecordWriter(f"{name}.tfrecord", tf.io.TFRecordOptions(compression)) as writer:
            for text in TEXTS:
                writer.write(text.encode())
        return tf.data.TFRecordDataset([f"{name}.tfrecord"], compression_type=compression)

    def attempts(dataset):
        """What each call of `next` gives, with None for an error."""
        iterator, found = iter(dataset), []
        while True:
            try:
                found.append(next(iterator))
            except StopIteration:
                return found
            except tf.errors.InvalidArgumentError:
                found.append(None)

    def adapted(layer, data):
        layer.adapt(data)
        return layer

    def vectorized(**options):
        layer = adapted(keras.layers.TextVectorization(**options), TEXTS)
        result = layer([[text] for text in [*TEXTS, "the bird"]])
        return list(map(str, layer.get_vocabulary())), tf.cast(
            result, "float32"
        ) if "output_mode" in options else result

    def tokenized(**options):
        tokenizer = tf.keras.preprocessing.text.Tokenizer(**options)
        tokenizer.fit_on_texts(TEXTS)
        tokenizer = tf.keras.preprocessing.text.tokenizer_from_json(tokenizer.to_json())
        sequences = tokenizer.texts_to_sequences([*TEXTS, "the bird"])
        matrices = [tokenizer.texts_to_matrix(TEXTS[:2], mode) for mode in ("binary", "count", "freq", "tfidf")]
        return tokenizer.word_index, sequences, tokenizer.sequences_to_texts(sequences), matrices

    def first(iterator, count=2):
        return len(iterator), [next(iterator) for _ in range(count)]

    def flowed(**options):
        generator, images = tf.keras.preprocessing.image.ImageDataGenerator(**options), pixels(3, 4, 5, 3)
        generator.fit(images)
        return [(x / 255, y) for x, y in first(generator.flow(images, np.arange(3), batch_size=2, seed=5))[1]]

    return {
        **globals(),
        **locals(),
        "re": re,
        "string": string,
        "K": keras,
        "D": tf.data.Dataset,
        "I": tf.image,
        "L": keras.layers,
        "P": tf.keras.preprocessing,
        "S": tf.strings,
        "U": keras.utils,
        "FAILING": tf.data.Dataset.from_tensor_slices(list("1x234y5")).map(tf.strings.to_number),
        "SPARSE": tf.SparseTensor([[2, 0], [0, 1], [0, 0]], [1.0, 2.0, 3.0], [3, 4]),
        "RECORDS": [example(n).SerializeToString() for n in range(3)],
        "FEATURES": {
            "ids": tf.io.VarLenFeature(tf.int64),
            "text": tf.io.FixedLenFeature([], tf.string),
            "point": tf.io.FixedLenFeature([2, 2], tf.float32),
            "absent": tf.io.FixedLenFeature([], tf.int64, default_value=7),
        },
        "FRAME": pd.DataFrame(
            {"file": ["cats/0.png", "狗/1.png"], "kind": ["b", "a"], "tags": [["x", "y"], ["y"]], "size": [1.5, 2]}
        ),
    }


def plain(value):
    """A result as JSON's values, with its element types and shapes."""
    if hasattr(value, "element_spec"):
        specs = re.findall(r"(?<!Ragged)TensorSpec\(shape=(.*?), dtype=tf\.(\w+)", str(value.element_spec))
        return {"specs": plain(specs), "length": int(value.cardinality()), "elements": plain(list(value))}
    if hasattr(value, "row_splits"):
        return {"ragged": plain(value.to_list()), "dtype": value.dtype.name}
    if hasattr(value, "dense_shape"):
        return {"sparse": plain([value.indices, value.values, value.dense_shape])}
    if hasattr(value, "numpy") or isinstance(value, np.ndarray):
        array = value.numpy() if hasattr(value, "numpy") else value
        array = np.asarray(array, object if isinstance(array, bytes) else None)
        return {"dtype": array.dtype.name, "shape": list(array.shape), "values": plain(array.ravel().tolist())}
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(plain, value))
    if isinstance(value, complex):
        return plain([value.real, value.imag])
    if isinstance(value, float | np.floating):
        return float(f"{value:.7g}")
    return (
        value.decode("latin-1")
        if isinstance(value, bytes)
        else value.item()
        if isinstance(value, np.generic)
        else value
    )
