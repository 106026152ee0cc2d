"""Narrowing a node of a search over transactions: which items still have enough support.

Supports are counted by column, with a popcount for each candidate, or by row, by walking through
the transactions of the cover, whichever is cheaper at the node.
"""

from typing import Any, NamedTuple

from cpmine.backends.native.sets.projection import may_fit, project
from cpmine.backends.native.sets.row_sets import (
    Items,
    add_row,
    count_common,
    ensure_cover,
    has_words,
    intersect,
    is_in_every_row,
    list_rows,
    position_in,
    row_with_next_fetched,
)
from cpmine.backends.native.sets.state import (
    IN_BODY,
    KEEP_ALL,
    KEEP_MAXIMAL,
    NONE,
    OUT,
    State,
    has_room,
    is_inherited,
    mark_inherited,
    push,
    write_candidate,
)
from cpmine.backends.native.sorting import sort_by_key
from cpmine.jit import Array, Record, inlined, int64, spliced, subroutine
from cpmine.jit.intrinsics import lowest_bit

# In words of a bitset, like all costs here.
_NODE_COST = 32


class RowCounter(NamedTuple):
    """By rank. Between uses `counts` is all 0 and `slots` all NONE."""

    counts: Array
    touched: Array
    slots: Array
    gaps: Array
    """The word of a cover in which the item was last found to lack a row."""
    rows: Array
    """Not by rank: the rows of the cover that was last counted."""


@subroutine
def _count_by_row(index: Items, counter: RowCounter, state: State, level: Record, last: int) -> int:
    """Count the ranks up to `last` in the cover. Return how many were touched."""
    counts, touched, ranks = counter.counts, 0, index.row_ranks
    count = list_rows(index, state, level, counter.rows)
    for position in range(count):
        row = row_with_next_fetched(index, counter.rows, position, count)
        for entry in range(index.row_starts[row], index.row_starts[row + 1]):
            rank = ranks[entry]
            if rank > last:
                break
            counter.touched[touched] = rank
            touched += counts[rank] == 0
            counts[rank] += 1
    return touched


@inlined
def _deliver_covers(index: Items, counter: RowCounter, state: State, level: Record) -> None:
    """Build the covers of all the candidates in one more walk."""
    candidates, last = state.candidates, 0
    for slot in range(level.first_candidate, level.end_candidate):
        candidate = candidates[slot]
        candidate.cover_start, candidate.cover_length = level.end_word, 0
        level.end_word += min(candidate.support, index.width)
        counter.slots[index.items[candidate.element].rank] = slot
        last = max(last, index.items[candidate.element].rank)
    for position in range(level.support if has_words(state, level.end_word) else 0):
        row = counter.rows[position]
        for entry in range(index.row_starts[row], index.row_starts[row + 1]):
            if index.row_ranks[entry] > last:
                break
            slot = counter.slots[index.row_ranks[entry]]
            if slot != NONE:
                start, length = candidates[slot].cover_start, candidates[slot].cover_length
                candidates[slot].cover_length = add_row(
                    state.positions, state.words, start, length, row
                )
    for slot in range(level.first_candidate, level.end_candidate):
        counter.slots[index.items[candidates[slot].element].rank] = NONE


@inlined
def _column_cost(index: Items, level: Record) -> int:
    """Of counting one item in a level's cover."""
    return int((1 if level.cover_length == index.width else 3) * level.cover_length + 8)


@inlined
def _prefers_rows(index: Items, level: Record, candidates: int) -> bool:
    return bool(level.support * level.row_cost < (candidates + 4) * _column_cost(index, level))


@inlined
def _repays_projection(index: Items, state: State, level: Record) -> bool:
    """Whether a subtree that is counted by column looks large enough to get rows of its own."""
    floor, rules, column_cost = state.control[0].floor, state.rules[0], _column_cost(index, level)
    # A subtree gets only one projection, so it waits for one that halves the cost.
    if 2 * ((level.support >> 6) + _NODE_COST) > column_cost or not may_fit(level):
        return False
    if not rules.counts or floor <= 0 or level.support <= floor:
        return False
    # An item doubles the subtree if it costs no support, and adds nothing if it costs all to spare.
    children, nodes = 0, 1.0
    for slot in range(level.first_candidate, level.end_candidate):
        loss = level.support - state.candidates[slot].support
        if loss > 0:
            children += 1
            nodes *= 2 - loss / (level.support - floor)
    columns = children * children / 2 + 2 * nodes * (children > 0)
    if rules.keep == KEEP_MAXIMAL:
        columns += children * index.live_count
    return bool(2 * level.support * level.row_cost < columns * column_cost)


@inlined
def _has_outside_closure(
    index: Items, counter: RowCounter, state: State, level: Record, first: int
) -> bool:
    """Whether an item that was left out is in every row, so that nothing below is closed."""
    if level.support == 0:
        # Only the set of all items is closed, and it is reached along the first children.
        inside = state.control[0].size
        for rank in range(len(index.by_rank)):
            inside += is_inherited(state, index.by_rank[rank], first)
        return bool(inside < len(index.by_rank))
    offset = 0
    while state.words[level.cover_start + offset] == 0:
        offset += 1
    row = position_in(index, state, level, offset) << 6
    row += lowest_bit(state.words[level.cover_start + offset])
    suspects = 0
    for entry in range(index.row_starts[row], index.row_starts[row + 1]):
        element = index.by_rank[index.row_ranks[entry]]
        counter.touched[suspects] = element
        suspects += (state.elements[element].side == OUT) & (
            not is_inherited(state, element, first)
        )
    while suspects:
        suspects -= 1
        item = index.items[counter.touched[suspects]]
        if is_in_every_row(index, state, level, item, counter.gaps):
            return True
    return False


@inlined
def _list_by_column(index: Items, state: State, level: Record, first: int, end: int) -> None:
    control, counts = state.control[0], state.rules[0].counts
    # An item in all the parent's rows is in all of these, and as a member it changes no support.
    # A task's level 0 may have NONE, which equals no support that is counted.
    whole = state.levels[control.depth - 1].support
    for slot in range(first, end):
        element, support = int64(state.candidates[slot].element), state.candidates[slot].support
        if state.elements[element].side == OUT:
            if counts and support == whole:
                support = level.support
            elif counts and level.support != whole:
                support = count_common(index, state, level, index.items[element])
            write_candidate(state, level.end_candidate, element, support)
            level.end_candidate += support >= control.floor


@inlined
def _list_by_row(
    index: Items, counter: RowCounter, state: State, level: Record, first: int, live: Array
) -> bool:
    """Also note the items that a projection would need, unless one is in use."""
    control, rules = state.control[0], state.rules[0]
    last, looks_outside = len(index.by_rank), rules.keep != KEEP_ALL
    if not looks_outside and not rules.fixed_order and rules.loose_check == NONE:
        last = state.levels[control.depth - 1].rarest_rank
        if control.depth == 1 and state.levels[0].size == 0:
            last = index.items[state.members[0]].rank
    least = max(rules.solution_floor, 1) if looks_outside else control.floor
    useful, live_count, entries, level.end_candidate = True, 0, 0, level.first_candidate
    for position in range(_count_by_row(index, counter, state, level, last)):
        rank = counter.touched[position]
        support, counter.counts[rank] = counter.counts[rank], 0
        element = index.by_rank[rank]
        if support >= least and state.elements[element].side == OUT:
            inherited = is_inherited(state, element, first)
            if inherited:
                write_candidate(state, level.end_candidate, element, int64(support))
                level.end_candidate += 1
            elif rules.jumps and support == level.support:
                useful = False
            if not level.is_projected and (inherited or looks_outside):
                live[live_count] = element
                live_count, entries = live_count + 1, entries + support
    if not level.is_projected:
        control.projected_items, control.projected_entries = live_count, entries
    return useful


@inlined
def _take_all_if_frequent(data: Any, index: Items, state: State, level: Record) -> None:
    """If the members and all the candidates are frequent together, nothing less is maximal."""
    control = state.control[0]
    start, length, support = level.cover_start, level.cover_length, level.support
    slot = level.first_candidate
    if not has_words(state, level.end_word + index.width):
        return
    while slot < level.end_candidate and level.support >= control.floor:
        intersect(index, state, level, index.items[state.candidates[slot].element], level.end_word)
        slot += 1
    if level.support < control.floor:
        level.cover_start, level.cover_length, level.support = start, length, support
        return
    for slot in range(level.first_candidate, level.end_candidate):
        push(data, state, int64(state.candidates[slot].element), int64(IN_BODY))
    level.end_word += level.cover_length
    level.end_candidate = level.first_candidate


@spliced
def list_candidates(
    data: Any, index: Items, counter: RowCounter, state: State, level: Record, first: int, end: int
) -> bool:
    control, rules, candidates = state.control[0], state.rules[0], state.candidates
    if not has_room(state, level.first_candidate + end - first):
        return False
    above = state.levels[control.depth - 1]
    # Where both supports are NONE, so is the cover that this shares.
    if level.support == above.support and level.cover_length == NONE:
        level.cover_start, level.cover_length = above.cover_start, above.cover_length
    if first < end or rules.jumps or (rules.counts and level.support == NONE):
        ensure_cover(index, state, level)
    if rules.counts and (first < end or rules.jumps):
        mark_inherited(state, first, end)
    by_row = rules.counts and control.floor > 0 and _prefers_rows(index, level, end - first)
    by_row &= (first < end and level.support != above.support) or rules.jumps
    may_project = rules.projects and not level.is_projected
    if not by_row:
        if rules.jumps and _has_outside_closure(index, counter, state, level, first):
            control.redundant += 1
            return False
        _list_by_column(index, state, level, first, end)
    # A projection needs the rows and the counts that a walk through them leaves.
    walks_rows = by_row or (may_project and _repays_projection(index, state, level))
    if walks_rows and not _list_by_row(index, counter, state, level, first, data.projection.live):
        control.redundant += 1
        return False
    kept, level.rarest_rank = level.first_candidate, 0
    for slot in range(level.first_candidate, level.end_candidate):
        candidate = candidates[slot]
        if rules.jumps and candidate.support == level.support:
            push(data, state, int64(candidate.element), int64(IN_BODY))
        elif candidate.support >= control.floor:
            level.rarest_rank = max(level.rarest_rank, index.items[candidate.element].rank)
            candidates[kept] = candidate
            kept += 1
    level.end_candidate = kept
    if rules.counts:
        sort_by_key(candidates, level.first_candidate, kept)
    if rules.jumps and rules.keep == KEEP_MAXIMAL and kept > level.first_candidate:
        _take_all_if_frequent(data, index, state, level)
    needs_covers = walks_rows and level.end_candidate > level.first_candidate
    if needs_covers and may_project:
        needs_covers = not project(
            index, data.projection, counter.rows, counter.slots, state, level
        )
    if needs_covers:
        _deliver_covers(index, counter, state, level)
    level.end_child = level.end_candidate << rules.side_bits
    return True


@spliced
def list_frequent_additions(
    index: Items, counter: RowCounter, state: State, level: Record, floor: int, one_will_do: bool
) -> int:
    end, count = level.end_candidate, index.live_count
    ensure_cover(index, state, level)
    if not has_room(state, end + count):
        return int(end)
    by_row = floor > 0 and _prefers_rows(index, level, count)
    for position in range(
        _count_by_row(index, counter, state, level, len(index.by_rank)) if by_row else count
    ):
        rank = counter.touched[position] if by_row else index.items[index.live[position]].rank
        element, support = index.by_rank[rank], counter.counts[rank]
        counter.counts[rank] = 0
        if state.elements[element].side == OUT:
            if not by_row:
                if one_will_do and end > level.end_candidate:
                    break
                support = count_common(index, state, level, index.items[element])
            state.candidates[end].element = element
            end += support >= floor
    return int(end)
