"""Distances among the vertices of a scope, at all its times and from 64 sources at once.

Vertices only leave a scope, so a distance in it is a lower bound for every pattern within.
"""

from cpmine.backends.native.control import RUNNING
from cpmine.backends.native.sets.block_data import (
    BRANCHES,
    DROPPED,
    HOPELESS,
    NO_CONFLICT,
    OUTSIDE,
    TIMES,
    VERTICES,
    BlockData,
)
from cpmine.backends.native.sets.state import State
from cpmine.jit import inlined, int64, subroutine
from cpmine.jit.intrinsics import popcount
from cpmine.planning.intervals import INFINITY

_MANY_VERTICES = 512


@inlined
def first_node(data: BlockData, position: int) -> int:
    """Of the time at this position of the scope."""
    vertex_count = data.parts[TIMES].first
    return int((data.scope[vertex_count + position] - vertex_count) * vertex_count)


@inlined
def _low_bits(count: int) -> int:
    return -1 if count >= 64 else (1 << max(count, 0)) - 1


@subroutine
def gather_edges(data: BlockData, times: int) -> None:
    """Of the first so many times of the scope."""
    count = 0
    for time in range(times):
        base = first_node(data, time)
        for position in range(data.parts[VERTICES].size):
            vertex = data.scope[position]
            for arc in range(data.edge_starts[base + vertex], data.edge_starts[base + vertex + 1]):
                edge = data.live_edges[count]
                edge.time = data.scope[data.parts[TIMES].first + time]
                edge.base, edge.low, edge.high = base, vertex, data.neighbours[arc]
                count += (data.standings[edge.high] != OUTSIDE) & (vertex < edge.high)
    data.facts[0].live_edges = count


@subroutine
def forget_dead_edges(data: BlockData) -> None:
    kept, standings = 0, data.standings
    for number in range(data.facts[0].live_edges):
        edge = data.live_edges[number]
        is_live = min(standings[edge.time], standings[edge.low], standings[edge.high]) != OUTSIDE
        data.live_edges[kept] = edge
        kept += is_live
    data.facts[0].live_edges = kept


@subroutine
def _start(data: BlockData, first_source: int, sources: int) -> None:
    for time in range(data.parts[TIMES].size):
        base = first_node(data, time)
        for position in range(data.parts[VERTICES].size):
            node, bit = data.nodes[base + data.scope[position]], position - first_source
            node.reached = node.reaching = 1 << bit if 0 <= bit < sources else 0


@subroutine
def _step(data: BlockData) -> bool:
    """Go one edge further. Did that reach anything new?"""
    for number in range(data.facts[0].live_edges):
        edge = data.live_edges[number]
        low, high = data.nodes[edge.base + edge.low], data.nodes[edge.base + edge.high]
        low.reaching |= high.reached
        high.reaching |= low.reached
    news = 0
    for time in range(data.parts[TIMES].size):
        base = first_node(data, time)
        for position in range(data.parts[VERTICES].size):
            node = data.nodes[base + data.scope[position]]
            news |= node.reaching ^ node.reached
            node.reached = node.reaching
    return news != 0


@inlined
def _members_are_reached(data: BlockData, sources: int) -> bool:
    reached = _low_bits(sources)
    for time in range(data.parts[TIMES].members):
        base = first_node(data, time)
        for position in range(data.parts[VERTICES].members):
            reached &= data.nodes[base + data.scope[position]].reached
    return reached == _low_bits(sources)


@subroutine
def diameter_of_members(data: BlockData, end_source: int) -> float:
    """The farthest that any of the first members is from another, by way of the scope."""
    longest = 0
    gather_edges(data, data.parts[TIMES].members)
    for first in range(0, end_source, 64):
        sources, length = min(end_source - first, 64), 0
        _start(data, first, sources)
        while not _members_are_reached(data, sources):
            if not _step(data):
                return INFINITY
            length += 1
        longest = max(longest, length)
    return float(longest)


@inlined
def _judge_reach(data: BlockData, first_source: int, sources: int) -> int:
    vertices, times, outcome, most = data.parts[VERTICES], data.parts[TIMES], NO_CONFLICT, 0
    of_members = _low_bits(min(vertices.members - first_source, sources))
    for position in range(vertices.size):
        vertex, far_from = data.scope[position], 0
        for time in range(times.size):
            far = _low_bits(sources) & ~data.nodes[first_node(data, time) + vertex].reached
            if time < times.members:
                far_from |= far
            elif far & of_members and position < vertices.members:
                data.standings[data.scope[times.first + time]], outcome = OUTSIDE, DROPPED
            elif far and outcome != DROPPED:
                # Distances say nothing for sure until the times are settled.
                outcome, most = data.scope[times.first + time], 65
        if far_from & of_members:
            if position < vertices.members:
                return HOPELESS
            data.standings[vertex], outcome = OUTSIDE, DROPPED
        elif popcount(far_from) > most and outcome != DROPPED and position >= vertices.members:
            outcome, most = vertex, popcount(far_from)
    return outcome


@inlined
def _branch_on_the_far(data: BlockData, first_source: int) -> int:
    """Leaving out one vertex at a time would take time in the square of a large scope."""
    sources = _low_bits(data.parts[VERTICES].size - first_source)
    for time in range(data.parts[TIMES].members):
        for position in range(data.parts[VERTICES].size):
            if sources & ~data.nodes[first_node(data, time) + data.scope[position]].reached:
                data.standings[data.scope[position]] = OUTSIDE
    return BRANCHES


@subroutine
def examine_distances(data: BlockData, state: State) -> int:
    """In a connected scope, put outside what is too far from a member, or name what is at odds."""
    vertices, radius, outcome = data.parts[VERTICES], data.facts[0].radius, NO_CONFLICT
    end_source = vertices.size if radius < vertices.size - 1 else 0
    for first in range(0, end_source, 64):
        if (outcome != NO_CONFLICT and first >= vertices.members) or outcome in (DROPPED, HOPELESS):
            break
        if state.control[0].status != RUNNING:
            return HOPELESS
        sources = min(end_source - first, 64)
        _start(data, int64(first), sources)
        for _ in range(radius):
            if not _step(data):
                break
        found = _judge_reach(data, first, sources)
        if found >= 0 and vertices.size > _MANY_VERTICES and not vertices.members:
            return _branch_on_the_far(data, first) if found < data.parts[TIMES].first else found
        outcome = outcome if found == NO_CONFLICT else found
    return outcome
