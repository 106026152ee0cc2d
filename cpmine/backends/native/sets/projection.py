"""A small copy of the transactions for one subtree: its cover's rows, and its frequent items.

In sparse data a cover is a few bits spread over many words, and most items in its rows are rare.
Renumbered, the same rows fill a few words, and every deeper node is counted by popcounts. In dense
data the gain is smaller, and worth a copy only for a large subtree.
"""

import numpy as np

from cpmine.backends.native.sets.row_sets import Items, has_words, row_with_next_fetched
from cpmine.backends.native.sets.state import NONE, State
from cpmine.jit import Array, Record, inlined, subroutine

_MOST_WORDS = 1 << 20
_MOST_ENTRIES = 1 << 22
# Of walking through a row and each of its entries, in words of a bitset.
ROW_COST, ENTRY_COST = 10, 4


def new_projection(table: Items) -> Items:
    return table._replace(
        items=table.items.copy(),
        live=np.zeros(len(table.live), np.int64),
        words=np.empty(_MOST_WORDS, np.int64),
        row_starts=np.zeros(len(table.row_starts), np.int64),
        row_ranks=np.empty(_MOST_ENTRIES + 1, np.int32),
    )


@inlined
def table_of(table: Items, projection: Items, state: State, level: Record) -> Items:
    """The table in whose rows a level's cover is written."""
    if not level.is_projected:
        return table
    control = state.control[0]
    return Items(
        projection.items,
        projection.by_rank,
        projection.live,
        projection.positions,
        projection.words,
        projection.row_starts,
        projection.row_ranks,
        control.projected_width,
        control.projected_items,
    )


@inlined
def may_fit(level: Record) -> bool:
    """Judged by the usual length of a row, before the items are counted."""
    return bool(level.support * level.row_cost < _MOST_ENTRIES * ENTRY_COST)


@subroutine
def project(
    table: Items, projection: Items, rows: Array, starts: Array, state: State, level: Record
) -> bool:
    """Copy the first `projected_items` of the live items, if there is room.

    `rows` lists the cover. `starts` is by rank, and all NONE before and after.
    """
    control, width = state.control[0], (level.support + 63) >> 6
    count, last, entries = control.projected_items, 0, 0
    if count * width > len(projection.words) or control.projected_entries >= len(
        projection.row_ranks
    ):
        return False
    if not has_words(state, level.end_word + width):
        return False
    for number in range(count):
        item = projection.items[projection.live[number]]
        item.start, item.length, item.is_full = number * width, width, True
        starts[item.rank], last = number * width, max(last, item.rank)
    for slot in range(count * width):
        projection.words[slot] = 0
    copied = 0
    for position in range(level.support):
        row = row_with_next_fetched(table, rows, position, level.support)
        for entry in range(table.row_starts[row], table.row_starts[row + 1]):
            rank = table.row_ranks[entry]
            if rank > last:
                break
            projection.row_ranks[entries] = rank
            entries += starts[rank] != NONE
        for entry in range(projection.row_starts[copied], entries):
            projection.words[starts[projection.row_ranks[entry]] + (copied >> 6)] |= 1 << (
                copied & 63
            )
        copied += 1
        projection.row_starts[copied] = entries
    for number in range(count):
        starts[projection.items[projection.live[number]].rank] = NONE
    for offset in range(width):
        state.words[level.end_word + offset] = -1
    if copied & 63:
        state.words[level.end_word + width - 1] = (1 << (copied & 63)) - 1
    level.cover_start, level.cover_length, level.is_projected = level.end_word, width, True
    level.end_word += width
    control.projected_width = width
    level.row_cost = ROW_COST + ENTRY_COST * entries / copied
    return True
