"""Cliques: candidates are the common neighbours of the members.

The other members come later in the order than the first. Few of its neighbours do, so each of its
neighbours has a short row of bits for those, and no hub's whole list is read at any deeper node.
"""

from cpmine.backends.native.sets.network_data import NetworkData, are_adjacent
from cpmine.backends.native.sets.state import NONE, State, is_inherited, write_candidate
from cpmine.backends.native.sorting import sort_by_key
from cpmine.jit import Record, inlined, int64, subroutine
from cpmine.jit.intrinsics import popcount

# Seeking a vertex in a list takes as long as reading this many of its entries.
_ENTRIES_A_SEARCH = 12


@inlined
def _set_bit(data: NetworkData, row: int, column: int) -> None:
    data.rows[row + (column >> 6)] |= 1 << (column & 63)


@inlined
def _fill_rows(data: NetworkData, state: State, root: int) -> int:
    """List the first member's neighbours, and return how many they are."""
    facts, vertices, count, columns = data.facts[0], data.vertices, 0, 0
    facts.root_stamp += 1
    for arc in range(data.starts[root], data.starts[root + 1]):
        vertex = data.neighbours[arc]
        if state.elements[vertex].allowed_sides:
            is_later = state.elements[vertex].order > state.elements[root].order
            vertices[vertex].column = columns if is_later else NONE
            vertices[vertex].root_stamp, data.common[count] = facts.root_stamp, vertex
            count, columns = count + 1, columns + is_later
    facts.width = (columns + 63) >> 6
    for word in range((count + 1) * facts.width):
        data.rows[word] = 0
    # Row 0 is for the open candidates.
    for position in range(count):
        vertices[data.common[position]].row = (position + 1) * facts.width
    for position in range(count):
        vertex = int64(data.common[position])
        column, first, end = vertices[vertex].column, data.starts[vertex], data.starts[vertex + 1]
        seeks = end - first > _ENTRIES_A_SEARCH * count
        for entry in range(0 if column == NONE else count if seeks else end - first):
            other = int64(data.common[entry] if seeks else data.neighbours[first + entry])
            is_near = vertices[other].root_stamp == facts.root_stamp
            if is_near and (not seeks or are_adjacent(data, vertex, other)):
                _set_bit(data, vertices[other].row, int64(column))
    return count


@subroutine
def count_common(data: NetworkData, state: State) -> int:
    """The first so many of `data.common` are next to every member."""
    size, prefixes, shared = state.control[0].size, data.prefixes, 0
    while (
        shared < min(size, data.facts[0].known) and prefixes[shared].last == state.members[shared]
    ):
        shared += 1
    for position in range(shared, size):
        member, kept = state.members[position], 0
        if position == 0:
            kept = _fill_rows(data, state, member)
        column = data.vertices[member].column
        for entry in range(prefixes[position - 1].common if position else 0):
            vertex = data.common[entry]
            data.common[entry], data.common[kept] = data.common[kept], vertex
            kept += data.rows[data.vertices[vertex].row + (column >> 6)] >> (column & 63) & 1
        prefixes[position].last, prefixes[position].common = member, kept
    data.facts[0].known = size
    return int(prefixes[size - 1].common)


@inlined
def _best_pivot(data: NetworkData, level: Record, state: State, count: int) -> int:
    """The common neighbour with the most open neighbours; among equals, always the same one."""
    width, best = data.facts[0].width, -1
    for word in range(width):
        data.rows[word] = 0
    for slot in range(level.first_candidate, level.end_candidate):
        _set_bit(data, int64(0), int64(data.vertices[state.candidates[slot].element].column))
    for position in range(count):
        vertex, near = data.common[position], 0
        for word in range(width):
            near += popcount(data.rows[word] & data.rows[data.vertices[vertex].row + word])
        best = max(best, near << 32 | vertex)
    return best & 0xFFFFFFFF


@subroutine
def list_common_neighbours(data: NetworkData, state: State, level: Record, first: int) -> None:
    """A maximal clique has a non-neighbour of the pivot, so only those need be children."""
    count = count_common(data, state)
    for position in range(count):
        if is_inherited(state, int64(data.common[position]), first):
            write_candidate(state, level.end_candidate, int64(data.common[position]), int64(0))
            level.end_candidate += 1
    level.end_child = level.end_candidate
    if data.facts[0].pivots and level.end_candidate > level.first_candidate:
        row = data.vertices[_best_pivot(data, level, state, count)].row
        for slot in range(level.first_candidate, level.end_candidate):
            column = data.vertices[state.candidates[slot].element].column
            is_near = data.rows[row + (column >> 6)] >> (column & 63) & 1
            state.candidates[slot].key |= is_near << 32
            level.end_child -= is_near
    sort_by_key(state.candidates, level.first_candidate, level.end_candidate)
