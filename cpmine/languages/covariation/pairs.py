"""Counting the pairs of vertices that follow some variations, in memory linear in the vertices.

The first variation leads. The lower ends of pairs are taken in blocks, in its order. Each vertex
then has one row of bits, for the vertices of the block that are below it on every variation.
Walking up another variation's order with a running mask narrows all the rows.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cpmine.data.numbers import MISSING
from cpmine.jit import Array, boolean, inlined, kernel, subroutine
from cpmine.jit.intrinsics import popcount

_WORDS = 32
BLOCK = 64 * _WORDS


class Orders(NamedTuple):
    """The first three have `length` entries for each variation."""

    vertices: Array
    """From the lowest up, and then those with no value."""
    below: Array
    """For each of those, how many are strictly below it."""
    places: Array
    """For each vertex, where it stands."""
    valued: Array
    supports: Array
    length: int


class Rows(NamedTuple):
    words: Array
    """By place in the order of the leading variation."""
    running: Array
    walks: Array
    """For each variation in its order, the rows that are not below the block; and how many."""
    walk_lengths: Array
    cursors: Array


def order_vertices(attributes: Sequence[Array]) -> Orders:
    """From the ranks of each attribute, the orders of its variations + and -."""
    length = len(attributes[0])
    vertices, below, places = (np.empty((2 * len(attributes), length), np.int32) for _ in range(3))
    valued = np.repeat([np.count_nonzero(ranks != MISSING) for ranks in attributes], 2)
    for variation, count in enumerate(valued):
        ranks = attributes[variation >> 1]
        keys = np.where(ranks == MISSING, 1 << 62, -ranks if variation & 1 else ranks)
        vertices[variation] = order = np.argsort(keys)
        below[variation] = np.searchsorted(keys[order], keys[order]) * (np.arange(length) < count)
        places[variation, order] = np.arange(length)
    supports = below.sum(axis=1, dtype=np.int64)
    return Orders(vertices.ravel(), below.ravel(), places.ravel(), valued, supports, length)


def new_rows(orders: Orders) -> Rows:
    words = np.empty(orders.length * _WORDS + 8, np.int64)
    # A row that starts a cache line spans one fewer.
    aligned, running = words[-words.ctypes.data % 64 // 8 :], np.empty(_WORDS, np.int64)
    walks, cursors = np.empty_like(orders.vertices), np.empty(orders.length, np.int32)
    return Rows(aligned, running, walks, np.empty_like(orders.valued), cursors)


@subroutine
def _start_walk(orders: Orders, rows: Rows, lead: int, variation: int) -> None:
    """Among ties, higher rows come first: the lead has masked them out of the later ones."""
    own, valued = variation * orders.length, orders.valued[variation]
    for place in range(valued):
        rows.cursors[place] = place
    for row in range(orders.length - 1, -1, -1):
        place = orders.places[own + orders.vertices[lead * orders.length + row]]
        if place < valued:
            rows.walks[own + rows.cursors[orders.below[own + place]]] = row
            rows.cursors[orders.below[own + place]] += 1
    rows.walk_lengths[variation] = valued


@inlined
def _sweep(orders: Orders, rows: Rows, lead: int, first: int, variation: int, narrows: bool) -> int:
    """Count the block's pairs that also follow a variation, and perhaps keep only those."""
    words, running, own = rows.words, rows.running, variation * orders.length
    if first == 0:
        _start_walk(orders, rows, lead, variation)
    for word in range(_WORDS):
        running[word] = 0
    kept, total = own, 0
    for step in range(own, own + rows.walk_lengths[variation]):
        row = rows.walks[step]
        # A constant length would be unrolled, and then not vectorised.
        for word in range(len(running)):
            both = words[row * _WORDS + word] & running[word]
            if narrows:
                words[row * _WORDS + word] = both
            total += popcount(both)
        if row < first + BLOCK:
            running[(row - first) >> 6] |= 1 << ((row - first) & 63)
        else:
            rows.walks[kept] = row
            kept += 1
    rows.walk_lengths[variation] = kept - own
    return total


@subroutine
def count_in_block(orders: Orders, rows: Rows, lead: int, first: int, variation: int) -> int:
    return _sweep(orders, rows, lead, first, variation, boolean(False))


@subroutine
def fill_block(orders: Orders, rows: Rows, members: Array, size: int, first: int) -> int:
    """Write the rows for the block at place `first`, and return how many pairs they hold.

    Blocks must come in order, and each variation only once in each.
    """
    lead, total = members[0], 0
    for row in range(first, orders.length):
        bits = min(max(orders.below[lead * orders.length + row] - first, 0), BLOCK)
        total += bits
        for word in range(_WORDS):
            left = min(max(bits - 64 * word, 0), 64)
            rows.words[row * _WORDS + word] = -1 if left == 64 else (1 << left) - 1
    for position in range(1, size):
        own = members[position] * orders.length
        for place in range(own + orders.valued[members[position]], own + orders.length):
            row = orders.places[lead * orders.length + orders.vertices[place]]
            for word in range(_WORDS):
                rows.words[row * _WORDS + word] = 0
        total = _sweep(orders, rows, lead, first, members[position], boolean(True))
    return total


@kernel
def count_below(orders: Orders, rows: Rows, members: Array, counts: Array) -> None:
    """Add, for each vertex, how many are below it on all these variations."""
    for first in range(0, orders.length, BLOCK):
        fill_block(orders, rows, members, len(members), first)
        for row in range(first + 1, orders.length):
            vertex = orders.vertices[members[0] * orders.length + row]
            for word in range(_WORDS):
                counts[vertex] += popcount(rows.words[row * _WORDS + word])


@subroutine
def count_edges(orders: Orders, ends: Array, members: Array, size: int) -> int:
    """The edges, given as pairs of entries, that follow the variations one way or the other."""
    total = 0
    for edge in range(0, len(ends), 2):
        rises = falls = True
        for position in range(size):
            own = members[position] * orders.length
            tail, head = orders.places[own + ends[edge]], orders.places[own + ends[edge + 1]]
            rises &= tail < orders.below[own + head]
            falls &= head < orders.below[own + tail]
        total += rises | falls
    return total


@kernel
def supporting_edges(orders: Orders, ends: Array, members: Array) -> int:
    return count_edges(orders, ends, members, len(members))
