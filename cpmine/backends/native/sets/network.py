"""A graph as the data of the search over sets: which way sets grow, and their measures."""

from functools import partial
from typing import Any

import numpy as np

from cpmine.backends.native.sets import state as hooks
from cpmine.backends.native.sets.cliques import count_common, list_common_neighbours
from cpmine.backends.native.sets.connected import list_close_vertices, spread
from cpmine.backends.native.sets.network_data import FACTS, PREFIX, VERTEX, NetworkData
from cpmine.backends.native.sets.peeling import list_by_degree, list_peeling_children, needed_edges
from cpmine.backends.native.sets.state import (
    NONE,
    OUT,
    Fitting,
    State,
    has_room,
    inherit_candidates,
    list_all_others,
    mark_inherited,
)
from cpmine.jit import Array, Record, implements, inlined, int64
from cpmine.languages.sets.network_space import NetworkSpace
from cpmine.planning import tallies
from cpmine.planning.intervals import INFINITY, assign
from cpmine.planning.plan import Plan
from cpmine.planning.program import FOR_CHECKS, Program

_EDGES = 1


def fit(plan: Plan, space: NetworkSpace, elements: Array) -> Fitting:
    least = plan.driver.least_edges
    needed = np.zeros(0, np.int64) if least is None else needed_edges(least, space.degeneracy)
    new_data = partial(_for_one_thread, plan, space, needed)
    searching, inspecting = partial(new_data, plan.driver.radius == 1), partial(new_data, False)
    return Fitting(searching, space.data.neighbours.lengths, new_data_for_any_set=inspecting)


def _for_one_thread(plan: Plan, space: NetworkSpace, needed: Array, cliques: bool) -> NetworkData:
    arcs, driver, facts = space.data.neighbours, plan.driver, np.zeros(1, FACTS)
    facts[["min_degree", "diameter", "connected"]] = NONE
    for register, primitive in plan.primitives.items():
        if primitive.info.function is None:
            facts[primitive.name] = register
    facts["radius"] = NONE if driver.radius is None else min(driver.radius, len(arcs) + 1)
    facts["degeneracy"], facts["grows_cliques"] = space.degeneracy, cliques
    facts["pivots"] = driver.cliques_grow and plan.extremal == "maximal"
    near, near_place, queue, common = np.zeros((4, len(arcs) + 1), np.int32)
    return NetworkData(
        arcs.starts,
        arcs.items,
        space.data.edge_of_arc,
        np.zeros(0, np.int64) if driver.least_edges is None else driver.least_edges,
        needed,
        facts,
        np.zeros(len(arcs), VERTEX),
        near,
        near_place,
        queue,
        common,
        np.zeros(space.degeneracy + 2, PREFIX),
        # A vertex of degree d has at most 2m / d neighbours that come later.
        np.empty((len(arcs.items) // 32 + len(arcs) + 2) * cliques, np.int64),
    )


@implements(hooks.joined, NetworkData)
def _joined(data: NetworkData, element: int, change: int) -> None:
    facts, vertices = data.facts[0], data.vertices
    if facts.grows_cliques:
        facts.size += change
        facts.edges = facts.size * (facts.size - 1) // 2
        return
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


@implements(hooks.narrow, NetworkData)
def _narrow(
    data: NetworkData, state: State, program: Program, level: Record, first: int, end: int
) -> bool:
    control, rules = state.control[0], state.rules[0]
    level.support, level.end_child = 0, level.first_candidate
    if rules.peels:
        level.may_be_solution = data.facts[0].edges >= data.least_edges[control.size]
        if control.size < rules.most_members:
            list_peeling_children(data, state, level)
    elif not has_room(state, level.first_candidate + end - first):
        return False
    elif data.facts[0].radius != NONE:
        if first < end:
            mark_inherited(state, first, end)
            if data.facts[0].grows_cliques:
                list_common_neighbours(data, state, level, first)
            else:
                list_close_vertices(data, state, level, first)
        return True
    else:
        return inherit_candidates(state, level, first, end)
    level.end_child = level.end_candidate
    return True


@implements(hooks.list_extensions, NetworkData)
def _list_extensions(
    data: NetworkData, state: State, level: Record, floor: int, one_will_do: bool
) -> int:
    size, least = state.control[0].size, int64(data.facts[0].radius != NONE)
    if data.facts[0].grows_cliques:
        end = level.end_candidate
        for position in range(count_common(data, state)):
            end = list_all_others(
                state, end, int64(data.common[position]), data.common[position] + 1
            )
        return int(end)
    if data.facts[0].radius == 1:
        least = size
    elif state.rules[0].peels:
        least = data.least_edges[size + 1] - data.facts[0].edges
    return list_by_degree(data, state, level.end_candidate, least, size)


@implements(hooks.survey, NetworkData)
def _survey(data: NetworkData, state: State, program: Program) -> None:
    """Open edges are those with an open end, whose other end is open or a member."""
    control, facts, vertices = state.control[0], data.facts[0], data.vertices
    if not program.wanted[_EDGES] & FOR_CHECKS and facts.min_degree == NONE:
        return
    if facts.grows_cliques and not len(program.pools):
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
    if data.facts[0].grows_cliques:
        return 1.0 if size > 1 else 0.0
    for source in range(sources):
        if spread(data, state, int64(NONE), source, size) < size:
            return INFINITY
        longest = max(longest, float(data.vertices[data.queue[size - 1]].distance))
    return longest


@implements(hooks.gauge, NetworkData)
def _gauge(
    data: NetworkData, state: State, program: Program, level: Record, wanted: int, growing: bool
) -> None:
    facts, registers = data.facts[0], program.registers
    is_unsurveyed = state.rules[0].peels or facts.grows_cliques
    size, largest = state.control[0].size, int64(registers[0].high)
    more = (largest * (largest - 1) - size * (size - 1)) // 2
    more = min(more, len(data.edge_of_arc) if is_unsurveyed else facts.open_edges) if growing else 0
    assign(registers[_EDGES], float(facts.edges), float(facts.edges + more), 1.0, False)
    for number in range(len(program.tallies)):
        if program.tallies[number].set == _EDGES:
            _tally_edges(data, state, program, number, more)
    degree = max(largest - 1, 0)
    for position in range(size):
        vertex = data.vertices[state.members[position]]
        gained = largest - size if is_unsurveyed else min(vertex.open, largest - size)
        degree = min(
            degree, (size - 1 if facts.grows_cliques else vertex.inside) + gained * growing
        )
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
