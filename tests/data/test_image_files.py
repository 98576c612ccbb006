"""Image files decode to TensorFlow's very values."""

import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from levada import tf
from tests.data.samples import pixels

PALETTE = b"PLTE" + bytes([9, 8, 7, 128, 0, 0, 10, 200, 90])


def wide(*values):
    return np.array(values, ">u2").tobytes()


def png(width, depth, kind, row, *more):
    chunks = (
        b"IHDR" + struct.pack(">2I5B", width, 1, depth, kind, 0, 0, 0),
        *more,
        b"IDAT" + zlib.compress(b"\0" + row),
    )
    framed = ((len(x) - 4).to_bytes(4) + x + zlib.crc32(x).to_bytes(4) for x in (*chunks, b"IEND"))
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def saved(image, format, **options):
    image.save(file := io.BytesIO(), format, **options)
    return file.getvalue()


@pytest.mark.parametrize(
    ("file", "channels", "dtype", "row"),
    [
        (png(2, 16, 0, wide(511, 15000)), 0, "uint8", [[1], [58]]),
        (png(1, 16, 0, wide(4097)), 3, "uint16", [[4097] * 3]),
        (png(1, 16, 2, wide(1, 4097, 15000)), 0, "uint16", [[1, 4097, 15000]]),
        (png(1, 16, 2, wide(1, 4097, 15000)), 1, "uint16", [[4116]]),
        (png(1, 16, 4, wide(4097, 300)), 0, "uint16", [[4097, 300]]),
        (png(1, 16, 6, wide(511, 32768, 9, 777)), 0, "uint16", [[511, 32768, 9, 777]]),
        (png(1, 8, 4, b"\1\2"), 4, "uint16", [[257, 257, 257, 514]]),
        (png(3, 8, 2, bytes([128, 0, 0, 0, 128, 0, 7, 7, 7])), 1, "uint8", [[38], [75], [7]]),
        (png(3, 8, 3, b"\0\1\2", b"gAMA" + (45455).to_bytes(4), PALETTE), 1, "uint8", [[0], [74], [159]]),
        (png(1, 8, 3, b"\1", PALETTE), 4, "uint8", [[128, 0, 0, 255]]),
        (png(2, 8, 3, b"\1\2", PALETTE, b"tRNS\0\x4d"), 0, "uint8", [[128, 0, 0, 77], [10, 200, 90, 255]]),
        (png(2, 8, 0, b"\1\x80", b"tRNS" + wide(128)), 0, "uint8", [[1], [128]]),
        (png(2, 4, 0, b"\x17", b"tRNS" + wide(7)), 4, "uint8", [[17, 17, 17, 255], [119, 119, 119, 0]]),
        (png(2, 1, 0, b"\x80", b"tRNS" + wide(1)), 4, "uint8", [[255, 255, 255, 0], [0, 0, 0, 255]]),
        (png(1, 8, 2, b"\1\2\3", b"tRNS" + wide(1, 2, 3)), 0, "uint8", [[1, 2, 3]]),
        (png(2, 16, 2, wide(1, 2, 3, 1, 2, 4), b"tRNS" + wide(1, 2, 3)), 4, "uint8", [[0] * 4, [0, 0, 0, 255]]),
    ],
    ids=lambda x: x if isinstance(x, str | int) else "",
)
def test_png(file, channels, dtype, row):
    np.testing.assert_array_equal(tf.io.decode_png(file, channels, dtype), np.array([row], dtype), strict=True)


def test_floats_keep_the_16_bits_of_a_png():
    found = tf.io.decode_image(png(1, 16, 2, wide(100, 4097, 15000)), dtype=tf.float32)
    np.testing.assert_allclose(found, [[[0.001525902, 0.06251621, 0.2288853]]], rtol=1e-6)


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_a_batch_of_16_bit_images_survives_encoding(channels):
    images = pixels(2, 3, 2, channels).astype(np.uint16) * 251
    np.testing.assert_array_equal([tf.io.decode_png(x, dtype=tf.uint16) for x in tf.io.encode_png(images)], images)


@pytest.mark.parametrize("disposal", range(4))
def test_a_gif_shows_earlier_frames_or_black_where_it_is_transparent(disposal):
    file = b"GIF89a" + struct.pack("<2H3B", 3, 1, 0xF6, 0, 0) + bytes(x for x in range(10, 138) for _ in "rgb")
    for left, indices, clear in (0, [0, 1, 2], 1), (1, [3, 2], 2), (0, [0, 0, 4], 0):
        file += b"!\xf9\4" + struct.pack("<BHBx", disposal << 2 | 1, 0, clear)
        file += (
            b","
            + struct.pack("<4HB", left, 0, len(indices), 1, 0)
            + bytes([7, len(indices) + 2, 128, *indices, 129, 0])
        )
    assert tf.io.decode_gif(file + b";")[:, 0, :, 0].numpy().tolist() == [[10, 0, 12], [10, 13, 12], [10, 13, 14]]


def test_a_bitmap_gives_its_stored_bytes():
    colours = Image.new("RGBA", (1, 1), (1, 2, 3, 4))
    (indices := Image.new("P", (1, 1), 1)).putpalette([9, 8, 7, 128, 0, 0])
    assert [tf.io.decode_bmp(saved(x, "BMP")).numpy().tolist() for x in (colours, indices)] == [
        [[[1, 2, 3, 4]]],
        [[[1]]],
    ]


def test_a_jpeg_has_the_shape_that_it_is_stored_in():
    (exif := Image.Exif())[0x0112] = 6
    file = saved(Image.new("RGB", (16, 8)), "JPEG", exif=exif)
    assert tf.io.decode_jpeg(file).shape == tf.io.extract_jpeg_shape(file).numpy().tolist() == [8, 16, 3]


def test_each_decoder_reads_other_formats():
    red = Image.new("RGB", (1, 1), (255, 0, 0))
    assert tf.io.decode_jpeg(saved(red, "PNG")).numpy().tolist() == [[[255, 0, 0]]]
    assert tf.io.decode_png(saved(red, "GIF"), dtype=tf.uint16).numpy().tolist() == [[[65280, 0, 0]]]


def test_a_saved_function_decodes_as_it_did(tmp_path):
    module, file = tf.Module(), saved(Image.fromarray(pixels(6, 7, 3)), "JPEG")
    signature = [tf.TensorSpec((), tf.string)]
    module.read = tf.function(lambda x: (tf.io.decode_jpeg(x), tf.io.extract_jpeg_shape(x)), signature)
    tf.saved_model.save(module, tmp_path)
    for found, expected in zip(
        tf.saved_model.load(tmp_path).read(tf.constant(file)), module.read(file), strict=True
    ):
        np.testing.assert_array_equal(found, expected)
