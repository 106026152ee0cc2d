"""Machine operations that Numba does not offer. `lowering.py` has their bodies."""

from typing import Any

ONLY_KERNELS = "only kernels call this"
HASH_FACTOR = 0x2545F4914F6CDD1D
"""Multiplying by it spreads a word's bits."""


def popcount(word: int) -> int:
    raise TypeError(ONLY_KERNELS)


def lowest_bit(word: int) -> int:
    """The position of the lowest bit of a word that is not 0."""
    raise TypeError(ONLY_KERNELS)


def call_back(address: int, question: int) -> float:
    """Call the C function `double f(int64_t)` at an address."""
    raise TypeError(ONLY_KERNELS)


def copy_items(target: Any, at: int, source: Any, start: int, count: int) -> None:
    """`target[at:at + count] = source[start:start + count]`, with no overlap."""
    raise TypeError(ONLY_KERNELS)


def prefetch(array: Any, index: int) -> None:
    """Start to load an entry into the cache. It need not exist."""
    raise TypeError(ONLY_KERNELS)
