"""Connected sets, which grow along their edges."""

from cpmine.backends.native.sets.network_data import NetworkData
from cpmine.backends.native.sets.state import (
    NONE,
    OUT,
    State,
    is_inherited,
    write_candidate,
)
from cpmine.jit import Record, inlined, int64, subroutine


@subroutine
def spread(data: NetworkData, state: State, first: int, source: int, radius: int) -> int:
    """Queue what a member, or with NONE any member, reaches through members and inherited vertices.

    With `first` NONE, only through members. Return the length of the queue.
    """
    facts, vertices, queued, done = data.facts[0], data.vertices, 0, 0
    facts.stamp += 1
    for position in range(state.control[0].size):
        if source in (NONE, position):
            data.queue[queued] = member = state.members[position]
            vertices[member].stamp, vertices[member].distance = facts.stamp, 0
            queued += 1
    while done < queued and vertices[data.queue[done]].distance < radius:
        vertex = data.queue[done]
        done += 1
        for arc in range(data.starts[vertex], data.starts[vertex + 1]):
            other = int64(data.neighbours[arc])
            if vertices[other].stamp != facts.stamp and (
                state.elements[other].side != OUT
                or (first != NONE and is_inherited(state, other, first))
            ):
                vertices[other].stamp = facts.stamp
                vertices[other].distance = vertices[vertex].distance + 1
                data.queue[queued] = other
                queued += 1
    return queued


@inlined
def list_close_vertices(data: NetworkData, state: State, level: Record, first: int) -> None:
    """Candidates are within the radius of every member. Only those next to one are children."""
    size, radius, vertices = state.control[0].size, data.facts[0].radius, data.vertices
    room = state.rules[0].most_members - size
    voters = size if radius < size + room - 1 else 0
    for voter in range(voters):
        for position in range(spread(data, state, first, voter, radius)):
            vertex = vertices[data.queue[position]]
            vertex.votes = 1 if voter == 0 else vertex.votes + 1
            vertex.first_vote = data.facts[0].stamp if voter == 0 else vertex.first_vote
    first_vote = data.facts[0].stamp - voters + 1
    for position in range(spread(data, state, first, int64(NONE), min(room, radius))):
        vertex = vertices[data.queue[position]]
        if voters == 0 or (vertex.first_vote == first_vote and vertex.votes == voters):
            if position >= size:
                write_candidate(state, level.end_candidate, int64(data.queue[position]), int64(0))
                level.end_candidate += 1
                level.end_child += vertex.distance == 1
        elif position < size:
            return
