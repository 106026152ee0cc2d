"""Sets of transactions as bitsets that leave out their empty words.

A set has `length` words, each at some position among the `width` that all transactions need.
A set of full length has them all in order, and its positions are not stored. An item is stored
that way only if many of its words are used, so memory follows the number of entries.
"""

from typing import NamedTuple

import numpy as np

from cpmine.backends.native.control import RUNNING
from cpmine.backends.native.sets.state import NONE, WORDS_FULL, State
from cpmine.jit import Array, Record, inlined, int64, kernel, record, subroutine
from cpmine.jit.intrinsics import lowest_bit, popcount, prefetch
from cpmine.patterns.ragged import Ragged

# `rank` counts from the most frequent item, and is NONE for one that the search leaves out.
ITEM = record(start="i8", length="i4", support="i4", rank="i4", is_full="?")
_FULL_FROM_SHARE = 4
_STRIDE, _ROWS_AHEAD = 16, 8


class Items(NamedTuple):
    """The items by column, and again by row, where each row lists their ranks in rising order."""

    items: Array
    by_rank: Array
    live: Array
    """The `live_count` items that the table has."""
    positions: Array
    words: Array
    row_starts: Array
    row_ranks: Array
    width: int
    live_count: int


def index_items(baskets: Ragged, supports: Array, usable: Array) -> Items:
    width = (len(baskets) + 63) // 64
    by_rank = np.flatnonzero(usable)[np.argsort(-supports[usable], kind="stable")]
    items = np.zeros(len(supports), ITEM)
    items["support"], items["rank"] = supports, NONE
    items["rank"][by_rank] = np.arange(len(by_rank))
    items["is_full"] = usable & (supports * _FULL_FROM_SHARE >= width)
    room = np.where(items["is_full"], width, supports * usable)
    items["start"], items["length"] = np.cumsum(room) - room, items["is_full"] * width
    index = Items(
        items,
        by_rank,
        by_rank,
        np.empty(room.sum(), np.int32),
        np.zeros(room.sum(), np.int64),
        np.zeros(len(baskets) + 2, np.int64),
        np.empty(supports[usable].sum(), np.int32),
        width,
        len(by_rank),
    )
    _fill(index, baskets.starts, baskets.items)
    return index


@inlined
def add_row(positions: Array, words: Array, start: int, length: int, row: int) -> int:
    """Add a row after all those of a set that is not of full length. Return its new length."""
    is_new = length == 0 or positions[start + length - 1] != row >> 6
    last = start + length - 1 + is_new
    words[last] = (0 if is_new else words[last]) | 1 << (row & 63)
    positions[last] = row >> 6
    return length + is_new


@kernel
def _fill(index: Items, starts: Array, baskets: Array) -> None:
    # A counting sort: row r is counted in entry r + 2 and filled through entry r + 1.
    for row in range(len(starts) - 1):
        end = index.row_starts[row + 1]
        for entry in range(starts[row], starts[row + 1]):
            item = index.items[baskets[entry]]
            end += item.rank != NONE
            if item.is_full:
                index.words[item.start + (row >> 6)] |= 1 << (row & 63)
            elif item.rank != NONE:
                item.length = add_row(index.positions, index.words, item.start, item.length, row)
        index.row_starts[row + 2] = end
    for rank in range(len(index.by_rank)):
        item = index.items[index.by_rank[rank]]
        for offset in range(item.length):
            word = index.words[item.start + offset]
            first_row = (offset if item.is_full else index.positions[item.start + offset]) << 6
            while word:
                row = first_row + lowest_bit(word)
                index.row_ranks[index.row_starts[row + 1]] = rank
                index.row_starts[row + 1] += 1
                word &= word - 1


@inlined
def position_in(index: Items, state: State, level: Record, offset: int) -> int:
    is_full = level.cover_length == index.width
    return offset if is_full else int(state.positions[level.cover_start + offset])


@inlined
def list_rows(index: Items, state: State, level: Record, rows: Array) -> int:
    """Write out the rows of a level's cover, and return how many there are."""
    count = 0
    for offset in range(level.cover_length):
        word = state.words[level.cover_start + offset]
        first_row = position_in(index, state, level, offset) << 6
        while word:
            rows[count] = first_row + lowest_bit(word)
            word &= word - 1
            count += 1
    return count


@inlined
def row_with_next_fetched(index: Items, rows: Array, position: int, count: int) -> int:
    """A walk through the rows of a large table would wait for memory at each one."""
    prefetch(index.row_starts, rows[min(position + 2 * _ROWS_AHEAD, count - 1)])
    prefetch(index.row_ranks, index.row_starts[rows[min(position + _ROWS_AHEAD, count - 1)]])
    return int(rows[position])


@inlined
def word_of(index: Items, item: Record, position: int) -> int:
    if item.is_full:
        return int(index.words[item.start + position])
    low, length = item.start, item.length
    while length > 1:
        half = length >> 1
        low += half if index.positions[low + half] <= position else 0
        length -= half
    return int(index.words[low]) if index.positions[low] == position else 0


@inlined
def count_common(index: Items, state: State, level: Record, item: Record) -> int:
    """How many rows of a level's cover have an item."""
    start, count = level.cover_start, 0
    if level.cover_length < index.width and item.is_full:
        first = item.start
        for slot in range(start, start + level.cover_length):
            count += popcount(state.words[slot] & index.words[first + state.positions[slot]])
    elif level.cover_length < index.width:
        for slot in range(start, start + level.cover_length):
            count += popcount(state.words[slot] & word_of(index, item, state.positions[slot]))
    elif item.is_full:
        first = item.start
        for offset in range(index.width):
            count += popcount(state.words[start + offset] & index.words[first + offset])
    else:
        for slot in range(item.start, item.start + item.length):
            count += popcount(state.words[start + index.positions[slot]] & index.words[slot])
    return count


@inlined
def _lacking(index: Items, state: State, level: Record, item: Record, offset: int) -> int:
    word = word_of(index, item, position_in(index, state, level, offset))
    return int(state.words[level.cover_start + offset] & ~word)


@inlined
def is_in_every_row(index: Items, state: State, level: Record, item: Record, gaps: Array) -> bool:
    length = level.cover_length
    # Two words refute most items, without a branch that is hard to predict.
    at_last_gap = _lacking(index, state, level, item, min(int64(gaps[item.rank]), length - 1))
    if at_last_gap | _lacking(index, state, level, item, length >> 1):
        return False
    # Like rows often stand together, so the words are taken in strides.
    for phase in range(min(length, _STRIDE)):
        for offset in range(phase, length, _STRIDE):
            if _lacking(index, state, level, item, offset):
                gaps[item.rank] = offset
                return False
    return True


@subroutine
def intersect(index: Items, state: State, level: Record, item: Record, target: int) -> None:
    """Narrow a level's cover to the rows with an item, writing it at `target`, which may be it."""
    words, positions, width = state.words, state.positions, index.width
    start, length, support = level.cover_start, 0, 0
    if level.cover_length < width:
        for slot in range(start, start + level.cover_length):
            position = positions[slot]
            word = words[slot] & word_of(index, item, position)
            words[target + length], positions[target + length] = word, position
            support += popcount(word)
            length += word != 0
    elif item.is_full:
        first = item.start
        for offset in range(width):
            word = words[start + offset] & index.words[first + offset]
            words[target + offset] = word
            support += popcount(word)
            length += word != 0
        if 3 * length > width:
            length = width
        else:
            length = 0
            for offset in range(width):
                word = words[target + offset]
                words[target + length], positions[target + length] = word, offset
                length += word != 0
    else:
        for slot in range(item.start, item.start + item.length):
            word = words[start + index.positions[slot]] & index.words[slot]
            words[target + length], positions[target + length] = word, index.positions[slot]
            support += popcount(word)
            length += word != 0
    level.cover_start, level.cover_length, level.support = target, length, support


@inlined
def has_words(state: State, end: int) -> bool:
    if end > len(state.words):
        state.control[0].status = WORDS_FULL
    return bool(state.control[0].status == RUNNING)


@subroutine
def ensure_cover(index: Items, state: State, level: Record) -> None:
    if level.cover_length != NONE:
        return
    base = state.levels[level.base]
    if base.cover_length == NONE:
        base = state.levels[len(state.levels) - 1]
    level.cover_start, level.cover_length, level.support = 0, 0, 0
    if has_words(state, level.end_word + index.width):
        level.cover_start, level.cover_length = base.cover_start, base.cover_length
        level.support = base.support
        for position in range(base.size, level.size):
            intersect(index, state, level, index.items[state.members[position]], level.end_word)
        level.end_word += level.cover_length
