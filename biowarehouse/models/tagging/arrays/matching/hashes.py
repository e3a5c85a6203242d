"""Hashes of words and phrases, and a hash table of them, so that numba kernels compare integers and not strings."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

Ints = NDArray[np.int64]
Array = NDArray[Any]

# With 56 bits, neither the sum of a phrase's words nor `extend_hash` overflows.
_MASK = (1 << 56) - 1
_MULTIPLIER = 0x2545F4914F6CDD1D

kernel = njit(cache=True, nogil=True)


def hash_text(text: str) -> int:
    return xxh3_64_intdigest(text.encode()) & _MASK


@kernel
def extend_hash(before: int, word: int) -> int:
    """The hash of a sequence, from that of all but its last word. The empty sequence has 0."""
    return (before * 61 + word) & _MASK


def hash_rows(*columns: Array) -> Ints:
    """One hash for each row of these columns."""
    keys = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        keys += column
        keys *= _MULTIPLIER
        keys ^= keys >> 29
    return keys


def pack_names(names: Iterable[str]) -> Array:
    """Identifiers as NUL-terminated UTF-8 in one byte array, which can be saved without pickling."""
    return np.frombuffer("".join(f"{name}\0" for name in names).encode(), np.uint8)


def unpack_names(names: Array) -> list[str]:
    return names.tobytes().decode().split("\0")[:-1]


class HashIndex(NamedTuple):
    """A hash table with linear probing, which finds where a key first occurs among `keys`."""

    keys: Ints
    slots: NDArray[np.int32]
    bloom: NDArray[np.uint8]  # A Bloom filter. Most look-ups miss, and it answers those from the CPU's cache.

    @classmethod
    def of(cls, keys: Array) -> "HashIndex":
        size = 8 << (len(keys) // 4).bit_length()
        index = cls(np.array(keys, np.int64).ravel(), np.full(size, -1, np.int32), np.zeros(size, np.uint8))
        _fill(index)
        return index

    def find(self, keys: Array) -> Ints:
        """The first position of each key in the index, or -1 for a key that is absent."""
        return _find_all(self, np.array(keys, np.int64).ravel()).reshape(keys.shape)

    def has(self, keys: Array) -> NDArray[np.bool_]:
        return self.find(keys) >= 0


def group_numbers(*columns: Array) -> Ints:
    """For each row, the number of the first row that has the same values."""
    keys = hash_rows(*columns)
    return HashIndex.of(keys).find(keys)


@njit(cache=True, nogil=True, inline="always")
def find_key(keys: Ints, slots: Array, bloom: Array, key: int) -> int:
    """`HashIndex.find` for kernels."""
    row, mask = -1, len(slots) - 1
    if bloom[key >> 27 & mask] >> (key >> 24 & 7) & 1:
        slot = key & mask
        while slots[slot] >= 0 and keys[slots[slot]] != key:
            slot = (slot + 1) & mask
        row = slots[slot]
    return row


@kernel
def _fill(index: HashIndex) -> None:
    keys, slots, bloom = index
    mask = len(slots) - 1
    for i, key in enumerate(keys):
        slot = key & mask
        while slots[slot] >= 0 and keys[slots[slot]] != key:
            slot = (slot + 1) & mask
        if slots[slot] < 0:
            slots[slot] = i
            bloom[key >> 27 & mask] |= 1 << (key >> 24 & 7)


@kernel
def _find_all(index: HashIndex, wanted: Ints) -> Ints:
    keys, slots, bloom = index
    rows = np.empty(len(wanted), np.int64)
    for i in range(len(wanted)):
        rows[i] = find_key(keys, slots, bloom, wanted[i])
    return rows
