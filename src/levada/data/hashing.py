"""The two 64-bit hashes that TensorFlow puts strings in buckets by. Trained weights depend on their values."""

import functools
from collections.abc import Sequence

import numpy as np

_MASK = 2**64 - 1
_K0, _K1, _K2 = 0xC3A5C85C97CB3127, 0xB492B66FBE98F273, 0x9AE16A3B2F90404F


def _right(word: int, count: int) -> int:
    word &= _MASK
    return (word >> count | word << 64 - count) & _MASK


def _fold(word: int) -> int:
    word &= _MASK
    return word ^ word >> 47


def _join(first: int, second: int, factor: int) -> int:
    return _fold((second ^ _fold((first ^ second) * factor)) * factor) * factor & _MASK


def _word(text: bytes, at: int, size: int = 8) -> int:
    return int.from_bytes(text[at:][:size] if at < 0 else text[at : at + size], "little")


@functools.lru_cache(maxsize=1 << 16)
def fingerprint(text: bytes) -> int:
    """FarmHash's Fingerprint64."""
    length = len(text)
    factor = _K2 + 2 * length
    if length > 64:
        return _long_fingerprint(text)
    if length > 16:
        a, b = _word(text, 0) * (_K2 if length > 32 else _K1), _word(text, 8)
        c, d = _word(text, -8) * factor, _word(text, -16) * _K2
        y = _right(a + b, 43) + _right(c, 30) + d
        z = _join(y, a + _right(b + _K2, 18) + c, factor)
        if length <= 32:
            return z
        e, f = _word(text, 16) * factor, _word(text, 24)
        g, h = (y + _word(text, -32)) * factor, (z + _word(text, -24)) * factor
        return _join(_right(e + f, 43) + _right(g, 30) + h, e + _right(f + a, 18) + g, factor)
    if length >= 8:
        a, b = _word(text, 0) + _K2, _word(text, -8)
        return _join(_right(b, 37) * factor + a, (_right(a, 25) + b) * factor, factor)
    if length >= 4:
        return _join(length + (_word(text, 0, 4) << 3), _word(text, -4, 4), factor)
    if length:
        return _fold((text[0] + (text[length // 2] << 8)) * _K2 ^ (length + (text[-1] << 2)) * _K0) * _K2 & _MASK
    return _K2


def _weak_pair(block: bytes, a: int, b: int) -> tuple[int, int]:
    w, x, y, z = (_word(block, at) for at in range(0, 32, 8))
    return a + w + x + y + z & _MASK, _right(b + a + w + z, 21) + _right(a + w + x + y, 44) + a + w & _MASK


def _long_fingerprint(text: bytes) -> int:
    x, y = 81 * _K2 + _word(text, 0), 81 * _K1 + 113
    z, v, w, factor, weight = _fold(y * _K2 + 113) * _K2, (0, 0), (0, 0), _K1, 1
    for start in range(0, len(text), 64):
        block = text[start : start + 64]
        if start + 64 >= len(text):  # The last block overlaps the one before it, and is mixed with other constants.
            block, factor, weight = text[-64:], _K1 + ((z & 0xFF) << 1), 9
            w = w[0] + (len(text) - 1) % 64, w[1]
            v = v[0] + w[0], v[1]
            w = w[0] + v[0], w[1]
        x = _right(x + y + v[0] + _word(block, 8), 37) * factor ^ w[1] * weight
        y = _right(y + v[1] + _word(block, 48), 42) * factor + v[0] * weight + _word(block, 40)
        z = _right(z + w[0], 33) * factor
        v, w = _weak_pair(block, v[1] * factor, x + w[0]), _weak_pair(block[32:], z + w[1], y + _word(block, 16))
        x, z = z, x
    return _join(_join(v[0], w[0], factor) + _fold(y) * _K0 + z, _join(v[1], w[1], factor) + x, factor)


def siphash(text: bytes, key: Sequence[int]) -> int:
    """SipHash-2-4, under a key of two words."""
    constants = (int.from_bytes(word) for word in (b"somepseu", b"dorandom", b"lygenera", b"tedbytes"))
    a, b, c, d = (constant ^ key[at % 2] & _MASK for at, constant in enumerate(constants))

    def rounds(count: int) -> None:
        nonlocal a, b, c, d
        for _ in range(count):
            a, c = a + b & _MASK, c + d & _MASK
            a, b, d = _right(a, 32), _right(b, 51) ^ a, _right(d, 48) ^ c
            a, c = a + d & _MASK, c + b & _MASK
            b, c, d = _right(b, 47) ^ c, _right(c, 32), _right(d, 43) ^ a

    padded = text + bytes(7 - len(text) % 8) + bytes([len(text) % 256])
    for word in (_word(padded, at) for at in range(0, len(padded), 8)):
        d ^= word
        rounds(2)
        a ^= word
    c ^= 0xFF
    rounds(4)
    return a ^ b ^ c ^ d


def chained(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The fingerprint of a pair, from its parts' fingerprints as arrays of uint64."""

    def fold(words: np.ndarray) -> np.ndarray:
        return words ^ words >> 47

    factor = np.uint64(0xC6A4A7935BD1E995)
    return fold(fold((first ^ factor ^ fold(second * factor) * factor) * factor) * factor)


def bucket(value: bytes | int, count: int, key: Sequence[int] | None = None) -> int:
    """One of `count` numbers. An integer is hashed as its digits."""
    text = value if isinstance(value, bytes) else b"%d" % value
    return (fingerprint(text) if key is None else siphash(text, key)) % count
