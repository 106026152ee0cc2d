"""The support of each side of a rule, from the covers of the prefixes that it had last time."""

from typing import NamedTuple

import numpy as np

from cpmine.backends.native.sets.row_sets import Items, word_of
from cpmine.backends.native.sets.state import IN_BODY, NONE, State
from cpmine.jit import Array, Record, inlined, record, subroutine
from cpmine.jit.intrinsics import popcount

# Longer prefixes share the last slot.
_SLOTS = 24
# The cover of the items up to `last`, without its empty words. NONE ends the valid ones.
_PREFIX = record(last="i8", length="i8", support="i8")


class Sides(NamedTuple):
    prefixes: Array
    positions: Array
    words: Array


def new_sides(width: int) -> Sides:
    room = 2 * _SLOTS * width + 1
    return Sides(
        np.full(2 * _SLOTS, NONE, _PREFIX), np.empty(room, np.int32), np.empty(room, np.int64)
    )


@inlined
def _narrow(index: Items, sides: Sides, source: int, target: int, item: Record) -> None:
    """With no `source`, the cover is the item's own."""
    start, first, length, support = target * index.width, source * index.width, 0, 0
    for offset in range(item.length if source == NONE else sides.prefixes[source].length):
        if source == NONE:
            position = offset if item.is_full else index.positions[item.start + offset]
            word = index.words[item.start + offset]
        else:
            position = sides.positions[first + offset]
            word = sides.words[first + offset] & word_of(index, item, position)
        sides.positions[start + length], sides.words[start + length] = position, word
        length, support = length + (word != 0), support + popcount(word)
    sides.prefixes[target].length, sides.prefixes[target].support = length, support


@subroutine
def support_of_side(index: Items, sides: Sides, state: State, side: int) -> int:
    """The side must have a member."""
    source, first = NONE, (side - IN_BODY) * _SLOTS
    for position in range(state.control[0].size):
        element = state.members[position]
        if state.elements[element].side == side:
            target = first if source == NONE else min(source + 1, first + _SLOTS - 1)
            if sides.prefixes[target].last != element:
                _narrow(index, sides, source, target, index.items[element])
                sides.prefixes[target].last = element
                sides.prefixes[min(target + 1, first + _SLOTS - 1)].last = NONE
            source = target
    return int(sides.prefixes[source].support)
