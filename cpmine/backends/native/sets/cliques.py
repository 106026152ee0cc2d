"""Cliques: candidates are the common neighbours of the members."""

from cpmine.backends.native.sets.network_data import NetworkData
from cpmine.backends.native.sets.state import (
    NONE,
    OUT,
    State,
    is_inherited,
    stamp_open,
    write_candidate,
)
from cpmine.jit import Record, inlined, int64, subroutine


@inlined
def _best_pivot(data: NetworkData, state: State, last: int) -> int:
    """The common neighbour of the members, open or not, that has the most open neighbours."""
    control, pivot, most = state.control[0], int64(NONE), -1
    for arc in range(data.starts[last], data.starts[last + 1]):
        vertex = int64(data.neighbours[arc])
        marks = state.elements[vertex]
        if (
            data.vertices[vertex].inside == control.size
            and marks.allowed_sides
            and marks.side == OUT
        ):
            count = 0
            for onward in range(data.starts[vertex], data.starts[vertex + 1]):
                count += state.elements[data.neighbours[onward]].stamp == control.stamp
            if count > most:
                pivot, most = vertex, count
    return pivot


@subroutine
def list_common_neighbours(data: NetworkData, state: State, level: Record, first: int) -> None:
    """A maximal clique has a non-neighbour of the pivot, so only those need be children."""
    control, candidates = state.control[0], state.candidates
    last = state.members[control.size - 1]
    for arc in range(data.starts[last], data.starts[last + 1]):
        if is_inherited(state, int64(data.neighbours[arc]), first):
            write_candidate(state, level.end_candidate, int64(data.neighbours[arc]), int64(0))
            level.end_candidate += 1
    level.end_child = level.end_candidate
    if not data.facts[0].pivots or level.end_candidate == level.first_candidate:
        return
    stamp_open(state, level.first_candidate, level.end_candidate)
    pivot = _best_pivot(data, state, last)
    control.stamp += 1
    for arc in range(data.starts[pivot], data.starts[pivot + 1]):
        state.elements[data.neighbours[arc]].stamp = control.stamp
    level.end_child = level.first_candidate
    for slot in range(level.first_candidate, level.end_candidate):
        element = candidates[slot].element
        if state.elements[element].stamp != control.stamp:
            candidates[slot].element = candidates[level.end_child].element
            candidates[level.end_child].element = element
            level.end_child += 1
