"""Telling that nothing below a pattern is closed.

If an item can be put into the pattern without moving the end of any match, it can be put into
every descendant too, at no cost in support.
"""

from cpmine.backends.native.sequences.state import NONE, Index, State
from cpmine.jit import Record, inlined, subroutine


@inlined
def _earliest(index: Index, state: State, sequence: int, end: int) -> tuple[int, int]:
    """Match the steps before position `end` of the code as early as possible.

    Return where the last one's search began, and the entry of its last item.
    """
    opening = wanted = state.rules[0].lead
    began = entry = index.sequence_starts[sequence] + 1
    while True:
        wanted = opening if index.step_starts[entry] == entry else wanted
        wanted += index.items[entry] == state.code[wanted] >> 1
        if wanted == end:
            return began, entry
        if wanted > opening and state.code[wanted] & 1:
            opening = wanted
            began = entry = index.step_ends[entry]
        else:
            entry += 1


@inlined
def _share_an_item(index: Index, state: State, level: Record, end: int, own: int) -> bool:
    """Whether every match has one more item in the step that ends at `end`, which has `own` items.

    With no `own` items, the item is to come in a step of its own, just before that one.
    """
    control, sequence = state.control[0], NONE
    is_open = own > 0 and end == control.depth
    for number in range(level.first_row, level.end_row):
        row = state.rows[number]
        if is_open:
            first, last = index.step_starts[row.entry], row.entry + 1
        elif row.sequence == sequence:
            continue
        else:
            first, entry = _earliest(index, state, row.sequence, end)
            last = index.step_starts[entry]
            if own:
                first, last = last, index.step_ends[entry]
        control.stamp, sequence, common = control.stamp + 1, row.sequence, 0
        for entry in range(first, last):
            item = index.items[entry]
            if number == level.first_row or state.marks[item] == control.stamp - 1:
                state.marks[item] = control.stamp
                common += 1
        if common <= own:
            return False
    return True


@subroutine
def is_redundant(index: Index, state: State, level: Record) -> bool:
    depth, opening = state.control[0].depth, state.rules[0].lead
    for end in range(opening + 1, depth + 1):
        if end == depth or state.code[end] & 1:
            for within in range(1 + state.rules[0].has_wide_steps):
                if _share_an_item(index, state, level, end, within * (end - opening)):
                    return True
            opening = end
    return False
