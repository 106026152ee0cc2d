"""The shortest window around a position that has all the items of a set."""

from typing import NamedTuple

import numpy as np

from cpmine.jit import Array, boolean, inlined, kernel, record, subroutine
from cpmine.jit.intrinsics import lowest_bit
from cpmine.patterns.ragged import Ragged

_WINDOW = record(first="i4", last="i4")


class Events(NamedTuple):
    """One sequence. Its entries are in the order of their positions."""

    items: Array
    positions: Array
    item_starts: Array
    entries_by_item: Array
    length: int


class Windows(NamedTuple):
    """Room to work in."""

    bits: Array
    entries: Array
    counts: Array
    minimal: Array
    """The windows that have all the items and none to spare. Both their ends rise."""
    queue: Array
    positions: Array
    """Those that hold one of the items."""
    lengths: Array
    """By position."""


def index_events(items: Array, positions: Array, item_count: int) -> Events:
    by_item = Ragged.grouping(items, item_count)
    return Events(items, positions, by_item.starts, by_item.items, int(positions[-1]) + 1)


def new_windows(events: Events) -> Windows:
    entries, length = len(events.items), events.length
    return Windows(
        np.zeros(entries // 64 + 1, np.int64),
        np.empty(entries, np.int32),
        np.zeros(len(events.item_starts), np.int32),
        np.empty(entries, _WINDOW),
        np.empty(entries, np.int32),
        np.empty(length + 1, np.int32),
        np.empty(length, np.int32),
    )


@inlined
def _list_entries(events: Events, room: Windows, members: Array, size: int) -> int:
    for member in range(size):
        item = members[member]
        for slot in range(events.item_starts[item], events.item_starts[item + 1]):
            entry = events.entries_by_item[slot]
            room.bits[entry >> 6] |= 1 << (entry & 63)
    count = 0
    for word in range(len(room.bits)):
        while room.bits[word]:
            room.entries[count] = (word << 6) + lowest_bit(room.bits[word])
            room.bits[word] &= room.bits[word] - 1
            count += 1
    return count


@subroutine
def find_windows(events: Events, room: Windows, members: Array, size: int) -> tuple[int, int]:
    """Fill `positions` and `minimal`, and return how many each has."""
    count, reached, found, first, held = _list_entries(events, room, members, size), 0, 0, 0, 0
    for last in range(count):
        position = events.positions[room.entries[last]]
        room.positions[reached] = position
        reached += reached == 0 or room.positions[reached - 1] != position
        held += room.counts[events.items[room.entries[last]]] == 0
        room.counts[events.items[room.entries[last]]] += 1
        while held == size:
            oldest = events.items[room.entries[first]]
            room.counts[oldest] -= 1
            if room.counts[oldest] == 0:
                window, held = room.minimal[found], held - 1
                window.first, window.last = events.positions[room.entries[first]], position
                found += 1
            first += 1
    for member in range(size):
        room.counts[members[member]] = 0
    return reached, found


@inlined
def _length(room: Windows, number: int) -> int:
    return int(room.minimal[number].last - room.minimal[number].first + 1)


@subroutine
def measure_windows(room: Windows, found: int, count: int, everywhere: bool) -> int:
    """Fill `lengths` at the first `positions`, or at every position. Return their sum.

    The best window holds a minimal one that has the position, or the nearest on either side.
    """
    minimal, queue, total = room.minimal, room.queue, 0
    begun = ended = head = tail = 0
    for number in range(count):
        position = number if everywhere else room.positions[number]
        # The queue has the windows around the position that no later and shorter one outlasts.
        while begun < found and minimal[begun].first <= position:
            while tail > head and _length(room, queue[tail - 1]) >= _length(room, begun):
                tail -= 1
            queue[tail], tail, begun = begun, tail + 1, begun + 1
        while ended < found and minimal[ended].last < position:
            ended += 1
        while head < tail and queue[head] < ended:
            head += 1
        best = _length(room, queue[head]) if head < tail else 1 << 40
        if ended:
            best = min(best, position - minimal[ended - 1].first + 1)
        if begun < found:
            best = min(best, minimal[begun].last - position + 1)
        room.lengths[position] = best
        total += best
    return total


@kernel
def reach_and_total(events: Events, room: Windows, members: Array) -> tuple[int, int]:
    """How many positions hold one of the items, and the sum of their windows."""
    reached, found = find_windows(events, room, members, len(members))
    return reached, measure_windows(room, found, reached, boolean(False))
