"""LevelDB's sorted table, uncompressed, which is the index of a TensorFlow checkpoint.

A table is blocks of entries, then a block that maps the last key of each to its place, then a footer.
"""

import io
import struct
from collections.abc import Iterator, Mapping, Sequence
from typing import BinaryIO

from levada.formats.limits import Allowance
from levada.formats.tfrecord import masked_crc

_MAGIC = (0xDB4775248B80FB57).to_bytes(8, "little")
_FOOTER = 48
_UNCOMPRESSED = b"\0"


def varints(*numbers: int) -> bytes:
    encoded = bytearray()
    for number in numbers:
        while number > 0x7F:
            encoded.append(number & 0x7F | 0x80)
            number >>= 7
        encoded.append(number)
    return bytes(encoded)


def read_varint(stream: BinaryIO) -> int:
    number = 0
    for shift in range(0, 64, 7):
        if not (byte := stream.read(1)):
            break
        number |= (byte[0] & 0x7F) << shift
        if byte[0] < 0x80:
            return number
    raise ValueError("a number does not end")


def encode(entries: Mapping[bytes, bytes]) -> bytes:
    table = bytearray()

    def add_block(items: Sequence[tuple[bytes, bytes]]) -> bytes:
        block, starts = bytearray(), []
        for key, value in items:  # No key shares a prefix with the one before, so a search may start at any.
            starts.append(len(block))
            block += varints(0, len(key), len(value)) + key + value
        starts = starts or [0]
        block += struct.pack(f"<{len(starts) + 1}I", *starts, len(starts))
        place = varints(len(table), len(block))
        block += _UNCOMPRESSED
        table.extend(block + struct.pack("<I", masked_crc(bytes(block))))
        return place

    data = add_block(sorted(entries.items()))
    footer = add_block([]) + add_block([(max(entries), data)])
    return bytes(table) + footer.ljust(_FOOTER - len(_MAGIC), b"\0") + _MAGIC


def decode(table: bytes) -> dict[bytes, bytes]:
    """The entries. A ValueError says what is wrong with the table."""
    if not table.endswith(_MAGIC):
        raise ValueError("it does not end as a checkpoint's index does")
    footer = io.BytesIO(table[-_FOOTER:])
    read_varint(footer), read_varint(footer)  # The place of the filters, which checkpoints do not use.
    allowance, entries, reached = Allowance(len(table)), dict[bytes, bytes](), 0
    for _, place in _block(table, *_span(footer), allowance):
        start, end = _span(io.BytesIO(place))
        if start < reached:
            raise ValueError("its blocks overlap")
        entries.update(_block(table, start, reached := end, allowance))
    return entries


def _span(place: io.BytesIO) -> tuple[int, int]:
    return (start := read_varint(place)), start + read_varint(place)


def _block(table: bytes, start: int, end: int, allowance: Allowance) -> Iterator[tuple[bytes, bytes]]:
    if table[end : end + 5] != _UNCOMPRESSED + struct.pack("<I", masked_crc(table[start : end + 1])):
        raise ValueError("a block is compressed, or its checksum does not match")
    restarts = int.from_bytes(table[end - 4 : end], "little")
    if 4 * (restarts + 1) > end - start:
        raise ValueError("a block is shorter than its own index")
    entries = table[start : end - 4 * (restarts + 1)]
    stream, key = io.BytesIO(entries), b""
    while stream.tell() < len(entries):
        shared, own, size = (read_varint(stream) for _ in range(3))
        if shared > len(key) or own + size > len(entries) - stream.tell():
            raise ValueError("an entry does not fit its block")
        allowance.take(shared, "a key")  # Each may repeat all of the one before.
        key = key[:shared] + stream.read(own)
        yield key, stream.read(size)
