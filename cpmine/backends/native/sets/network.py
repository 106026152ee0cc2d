"""A graph as the data of the search over sets.

Dense sets are found by reverse peeling: a set's parent lacks its vertex of least degree, the
first by number among equals. So each vertex that joins has at most one more neighbour than the
one before it, and a table tells how many edges a set needs if it is to grow into a solution.
Connected sets grow along their edges. Any others take the plain partition.
"""

from typing import Any, NamedTuple

import numpy as np

from cpmine.backends.native.sets import state as hooks
from cpmine.backends.native.sets.state import (
    NONE,
    OUT,
    State,
    has_room,
    is_inherited,
    mark_inherited,
    write_candidate,
)
from cpmine.backends.native.sorting import sort_by_key
from cpmine.jit import Array, Record, implements, inlined, int64, record, subroutine
from cpmine.languages.sets.network_space import NetworkSpace
from cpmine.planning import tallies
from cpmine.planning.drivers import IMPOSSIBLE
from cpmine.planning.intervals import INFINITY, assign
from cpmine.planning.plan import Plan
from cpmine.planning.program import FOR_CHECKS, Program

_EDGES = 1
# The first three are registers, or NONE. Solutions have at most the diameter `radius`, if set.
_FACTS = record(
    min_degree="i8",
    diameter="i8",
    connected="i8",
    radius="i8",
    degeneracy="i8",
    edges="i8",
    open_edges="i8",
    near_count="i8",
    stamp="i8",
)
# `inside` counts a vertex's neighbours among the members, and `open` among the open candidates.
_VERTEX = record(inside="i4", open="i4", distance="i4", votes="i4", first_vote="i8", stamp="i8")


class NetworkData(NamedTuple):
    starts: Array
    neighbours: Array
    edge_of_arc: Array
    least_edges: Array
    needed_edges: Array
    """By size and least degree, the fewest edges of a set from which a solution can grow."""
    facts: Array
    vertices: Array
    near: Array
    """The vertices with a neighbour among the members, and where each stands in this list."""
    near_place: Array
    queue: Array


def needed_edges(least: Array, degeneracy: int) -> Array:
    table = np.full((len(least), degeneracy + 1), IMPOSSIBLE)
    degrees, peeled = np.arange(degeneracy + 1), IMPOSSIBLE
    for size in range(len(least) - 2, 0, -1):
        # Peeling takes at most the average degree, and growing adds at most one more each time.
        peeled = min(least[size], peeled - 2 * peeled // (size + 1) * (peeled < IMPOSSIBLE))
        gained = np.minimum(degrees + 1, min(size, degeneracy))
        table[size] = np.maximum(peeled, np.minimum(least[size], table[size + 1, gained] - gained))
    return table.ravel()


def for_one_thread(plan: Plan, space: NetworkSpace, needed: Array) -> NetworkData:
    arcs, driver, facts = space.data.neighbours, plan.driver, np.zeros(1, _FACTS)
    facts[["min_degree", "diameter", "connected"]] = NONE
    for register, primitive in plan.primitives.items():
        if primitive.info.function is None:
            facts[primitive.name] = register
    facts["radius"] = NONE if driver.radius is None else min(driver.radius, len(arcs))
    facts["degeneracy"] = space.degeneracy
    return NetworkData(
        arcs.starts,
        arcs.items,
        space.data.edge_of_arc,
        np.zeros(0, np.int64) if driver.least_edges is None else driver.least_edges,
        needed,
        facts,
        np.zeros(len(arcs), _VERTEX),
        *(np.zeros(len(arcs) + 1, np.int32) for _ in range(3)),
    )


@implements(hooks.joined, NetworkData)
def _joined(data: NetworkData, element: int, change: int) -> None:
    facts, vertices = data.facts[0], data.vertices
    facts.edges += change * vertices[element].inside
    count = facts.near_count
    for arc in range(data.starts[element], data.starts[element + 1]):
        neighbour = data.neighbours[arc]
        vertices[neighbour].inside += change
        if change > 0 and vertices[neighbour].inside == 1:
            data.near[count], data.near_place[neighbour] = neighbour, count
            count += 1
        elif vertices[neighbour].inside == 0:
            count -= 1
            moved, place = data.near[count], data.near_place[neighbour]
            data.near[place], data.near_place[moved] = moved, place
    facts.near_count = count


@inlined
def _are_adjacent(data: NetworkData, vertex: int, other: int) -> bool:
    low, length = data.starts[vertex], data.starts[vertex + 1] - data.starts[vertex]
    while length > 1:
        half = length >> 1
        low += half if data.neighbours[low + half] <= other else 0
        length -= half
    return bool(length and data.neighbours[low] == other)


@inlined
def _would_be_peeled_first(data: NetworkData, state: State, vertex: int) -> bool:
    degree = data.vertices[vertex].inside
    for position in range(state.control[0].size):
        member = state.members[position]
        lacking = degree + (member < vertex) - data.vertices[member].inside
        if lacking > 1 or (lacking == 1 and not _are_adjacent(data, vertex, member)):
            return False
    return True


@subroutine
def _list_by_degree(data: NetworkData, state: State, end: int, least: int, most: int) -> int:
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
def _list_peeling_children(data: NetworkData, state: State, level: Record) -> None:
    facts, size = data.facts[0], state.control[0].size
    most = min(data.vertices[state.members[size - 1]].inside + 1, facts.degeneracy)
    least, row = 0, (size + 1) * (facts.degeneracy + 1)
    while least <= most and facts.edges + least < data.needed_edges[row + least]:
        least += 1
    if least <= most:
        for slot in range(
            level.first_candidate, _list_by_degree(data, state, level.first_candidate, least, most)
        ):
            if _would_be_peeled_first(data, state, state.candidates[slot].element):
                state.candidates[level.end_candidate] = state.candidates[slot]
                level.end_candidate += 1
        sort_by_key(state.candidates, level.first_candidate, level.end_candidate)


@subroutine
def _spread(data: NetworkData, state: State, first: int, source: int, radius: int) -> int:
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
def _list_close_vertices(data: NetworkData, state: State, level: Record, first: int) -> None:
    """Candidates are within the radius of every member. Only those next to one are children."""
    size, radius, vertices = state.control[0].size, data.facts[0].radius, data.vertices
    room = state.rules[0].most_members - size
    voters = size if radius < size + room - 1 else 0
    for voter in range(voters):
        for position in range(_spread(data, state, first, voter, radius)):
            vertex = vertices[data.queue[position]]
            vertex.votes = 1 if voter == 0 else vertex.votes + 1
            vertex.first_vote = data.facts[0].stamp if voter == 0 else vertex.first_vote
    first_vote = data.facts[0].stamp - voters + 1
    for position in range(_spread(data, state, first, int64(NONE), min(room, radius))):
        vertex = vertices[data.queue[position]]
        if voters == 0 or (vertex.first_vote == first_vote and vertex.votes == voters):
            if position >= size:
                write_candidate(state, level.end_candidate, int64(data.queue[position]), int64(0))
                level.end_candidate += 1
                level.end_child += vertex.distance == 1
        elif position < size:
            return


@implements(hooks.narrow, NetworkData)
def _narrow(data: NetworkData, state: State, level: Record, first: int, end: int) -> bool:
    control, rules = state.control[0], state.rules[0]
    level.support, level.end_child = 0, level.first_candidate
    if rules.peels:
        level.may_be_solution = data.facts[0].edges >= data.least_edges[control.size]
        if control.size < rules.most_members:
            _list_peeling_children(data, state, level)
    elif not has_room(state, level.first_candidate + end - first):
        return False
    elif data.facts[0].radius != NONE:
        if first < end:
            mark_inherited(state, first, end)
            _list_close_vertices(data, state, level, first)
        return True
    else:
        for slot in range(first, end):
            state.candidates[level.end_candidate] = state.candidates[slot]
            level.end_candidate += state.elements[state.candidates[slot].element].side == OUT
    level.end_child = level.end_candidate
    return True


@implements(hooks.list_extensions, NetworkData)
def _list_extensions(
    data: NetworkData, state: State, level: Record, floor: int, one_will_do: bool
) -> int:
    size, least = state.control[0].size, int64(data.facts[0].radius != NONE)
    if state.rules[0].peels:
        least = data.least_edges[size + 1] - data.facts[0].edges
    return _list_by_degree(data, state, level.end_candidate, least, size)


@implements(hooks.survey, NetworkData)
def _survey(data: NetworkData, state: State, program: Program) -> None:
    """Open edges are those with an open end, whose other end is open or a member."""
    control, facts, vertices = state.control[0], data.facts[0], data.vertices
    if not program.wanted[_EDGES] & FOR_CHECKS and facts.min_degree == NONE:
        return
    facts.open_edges = 0
    for position in range(control.size):
        vertices[state.members[position]].open = 0
    for number in range(len(program.pools)):
        if program.pools[number].set == _EDGES:
            tallies.clear(program.pools[number])
    for slot in range(control.first_open, control.end_open):
        vertex = state.candidates[slot].element
        vertices[vertex].open = 0
        for arc in range(data.starts[vertex], data.starts[vertex + 1]):
            other = data.neighbours[arc]
            is_member = state.elements[other].side != OUT
            if is_member or state.elements[other].stamp == control.stamp:
                vertices[other if is_member else vertex].open += 1
                if is_member or other < vertex:
                    facts.open_edges += 1
                    for number in range(len(program.pools)):
                        pool = program.pools[number]
                        if pool.set == _EDGES:
                            value = program.values[pool.first_value + data.edge_of_arc[arc]]
                            tallies.add_open(pool, value, 1.0)


@inlined
def _tally_edges(data: NetworkData, state: State, program: Program, number: int, more: int) -> None:
    tally = program.tallies[number]
    tallies.clear(tally)
    for position in range(state.control[0].size):
        vertex = state.members[position]
        for arc in range(data.starts[vertex], data.starts[vertex + 1]):
            if data.neighbours[arc] < vertex and state.elements[data.neighbours[arc]].side != OUT:
                value = program.values[tally.first_value + data.edge_of_arc[arc]]
                tallies.add_sure(tally, program.stamps, value, 1.0)
    tallies.add_pool(tally, program.pools[number])
    tallies.choose(tally, 0.0, float(more))


@inlined
def _diameter(data: NetworkData, state: State, sources: int) -> float:
    """The farthest that any of the first members is from another."""
    size, longest = state.control[0].size, 0.0
    for source in range(sources):
        if _spread(data, state, int64(NONE), source, size) < size:
            return INFINITY
        longest = max(longest, float(data.vertices[data.queue[size - 1]].distance))
    return longest


@implements(hooks.gauge, NetworkData)
def _gauge(
    data: NetworkData, state: State, program: Program, level: Record, wanted: int, growing: bool
) -> None:
    facts, registers, peels = data.facts[0], program.registers, state.rules[0].peels
    size, largest = state.control[0].size, int64(registers[0].high)
    more = (largest * (largest - 1) - size * (size - 1)) // 2
    more = min(more, len(data.edge_of_arc) if peels else facts.open_edges) if growing else 0
    assign(registers[_EDGES], float(facts.edges), float(facts.edges + more), 1.0, False)
    for number in range(len(program.tallies)):
        if program.tallies[number].set == _EDGES:
            _tally_edges(data, state, program, number, more)
    degree = max(largest - 1, 0)
    for position in range(size):
        vertex = data.vertices[state.members[position]]
        gained = (largest - size if peels else min(vertex.open, largest - size)) if growing else 0
        degree = min(degree, vertex.inside + gained)
    if facts.min_degree != NONE:
        assign(
            registers[facts.min_degree],
            0.0 if growing else float(degree),
            float(degree),
            1.0,
            False,
        )
    if facts.connected != NONE:
        # Two members with so many neighbours have one in common.
        joined = growing or 2 * degree >= size - 1 or _diameter(data, state, int64(1)) < INFINITY
        assign(registers[facts.connected], 1.0 * (joined and not growing), 1.0 * joined, 1.0, False)
    if facts.diameter != NONE:
        longest = INFINITY if growing else _diameter(data, state, size)
        assign(registers[facts.diameter], 0.0 if growing else longest, longest, 1.0, False)


@implements(hooks.describe, NetworkData)
def _describe(data: NetworkData, state: State, level: Record, output: Any) -> int:
    return 0
