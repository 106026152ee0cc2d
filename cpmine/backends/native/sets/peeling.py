"""Dense sets by reverse peeling.

A set's parent lacks its vertex of least degree, the first by number among equals. So each vertex
that joins has at most one more neighbour than the one before it, and a table tells how many edges
a set needs if it is to grow into a solution.
"""

import numpy as np

from cpmine.backends.native.sets.network_data import NetworkData, are_adjacent
from cpmine.backends.native.sets.state import (
    OUT,
    State,
    has_room,
    write_candidate,
)
from cpmine.backends.native.sorting import sort_by_key
from cpmine.jit import Array, Record, inlined, int64, subroutine
from cpmine.planning.drivers import IMPOSSIBLE


def needed_edges(least: Array, degeneracy: int) -> Array:
    table = np.full((len(least), degeneracy + 1), IMPOSSIBLE)
    degrees, peeled = np.arange(degeneracy + 1), IMPOSSIBLE
    for size in range(len(least) - 2, 0, -1):
        # Peeling takes at most the average degree, and growing adds at most one more each time.
        peeled = min(least[size], peeled - 2 * peeled // (size + 1) * (peeled < IMPOSSIBLE))
        gained = np.minimum(degrees + 1, min(size, degeneracy))
        table[size] = np.maximum(peeled, np.minimum(least[size], table[size + 1, gained] - gained))
    return table.ravel()


@inlined
def _would_be_peeled_first(data: NetworkData, state: State, vertex: int) -> bool:
    degree = data.vertices[vertex].inside
    for position in range(state.control[0].size):
        member = state.members[position]
        lacking = degree + (member < vertex) - data.vertices[member].inside
        if lacking > 1 or (lacking == 1 and not are_adjacent(data, vertex, member)):
            return False
    return True


@subroutine
def list_by_degree(data: NetworkData, state: State, end: int, least: int, most: int) -> int:
    """List from `end` on the allowed vertices with so many neighbours among the members."""
    count = data.facts[0].near_count if least > 0 else len(data.vertices)
    for position in range(count if has_room(state, end + count) else 0):
        vertex = int64(data.near[position] if least > 0 else position)
        if least <= data.vertices[vertex].inside <= most:
            marks = state.elements[vertex]
            if marks.side == OUT and marks.allowed_sides:
                write_candidate(state, end, vertex, int64(0))
                end += 1
    return end


@inlined
def list_peeling_children(data: NetworkData, state: State, level: Record) -> None:
    facts, size = data.facts[0], state.control[0].size
    most = min(data.vertices[state.members[size - 1]].inside + 1, facts.degeneracy)
    least, row = 0, (size + 1) * (facts.degeneracy + 1)
    while least <= most and facts.edges + least < data.needed_edges[row + least]:
        least += 1
    if least <= most:
        for slot in range(
            level.first_candidate, list_by_degree(data, state, level.first_candidate, least, most)
        ):
            if _would_be_peeled_first(data, state, state.candidates[slot].element):
                state.candidates[level.end_candidate] = state.candidates[slot]
                level.end_candidate += 1
        sort_by_key(state.candidates, level.first_candidate, level.end_candidate)
