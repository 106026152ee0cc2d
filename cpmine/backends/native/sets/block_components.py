"""The connected components of a scope at its times. Every solution lies in one at each."""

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
from cpmine.backends.native.sets.block_distances import first_node, forget_dead_edges
from cpmine.backends.native.sets.state import NONE
from cpmine.jit import inlined, int64, subroutine


@subroutine
def drop_the_unreached(data: BlockData) -> None:
    """Keep what the first member reaches at the first time, before any work on a large scope."""
    vertices, base, queue, queued = data.parts[VERTICES], first_node(data, 0), data.outsiders, 1
    for position in range(vertices.size):
        data.elements[data.scope[position]].hits = NONE
    queue[0], data.elements[data.scope[0]].hits, done = data.scope[0], 0, 0
    while done < queued and data.elements[queue[done]].hits < data.facts[0].radius:
        vertex = queue[done]
        for arc in range(data.edge_starts[base + vertex], data.edge_starts[base + vertex + 1]):
            other = data.neighbours[arc]
            if data.standings[other] != OUTSIDE and data.elements[other].hits == NONE:
                queue[queued], data.elements[other].hits = other, data.elements[vertex].hits + 1
                queued += 1
        done += 1
    for position in range(vertices.members, vertices.size):
        if data.elements[data.scope[position]].hits == NONE:
            data.standings[data.scope[position]] = OUTSIDE


@inlined
def _root(data: BlockData, node: int) -> int:
    while data.nodes[node].reached != node:
        parent = data.nodes[data.nodes[node].reached].reached
        data.nodes[node].reached, node = parent, parent
    return node


@inlined
def _join(data: BlockData, times: int) -> None:
    for time in range(times):
        for position in range(data.parts[VERTICES].size):
            node = first_node(data, time) + data.scope[position]
            data.nodes[node].reached, data.nodes[node].reaching = node, 1
    for number in range(data.facts[0].live_edges):
        edge = data.live_edges[number]
        low, high = (
            _root(data, int64(edge.base + edge.low)),
            _root(data, int64(edge.base + edge.high)),
        )
        if low != high:
            data.nodes[high].reached = low
            data.nodes[low].reaching += data.nodes[high].reaching


@subroutine
def examine_components(data: BlockData, times: int, branches: bool) -> int:
    """Put outside what is apart from the members, or in too small a component, at the first times.

    Failing that, if it `branches`, name an open time at which the scope falls apart, or branch on
    all the vertices outside a largest component.
    """
    vertices, outcome, largest_base, largest = data.parts[VERTICES], NO_CONFLICT, 0, NONE
    forget_dead_edges(data)
    _join(data, times)
    for time in range(times):
        base, row = first_node(data, time), data.scope[data.parts[TIMES].first + time]
        home = best = _root(data, base + data.scope[0])
        for position in range(vertices.size):
            root, is_member = _root(data, base + data.scope[position]), position < vertices.members
            size = data.nodes[root].reaching
            best = root if size > data.nodes[best].reaching else best
            is_apart = size < vertices.least or (vertices.members > 0 and root != home)
            if time >= data.parts[TIMES].members:
                if is_apart and is_member:
                    data.standings[row], outcome = OUTSIDE, DROPPED
                elif root != home and outcome != DROPPED:
                    outcome = row
            elif is_apart:
                if is_member:
                    return HOPELESS
                data.standings[data.scope[position]], outcome = OUTSIDE, DROPPED
        if data.nodes[best].reaching < vertices.size:
            largest_base, largest = base, best
    if outcome != NO_CONFLICT or largest == NONE or not branches:
        return outcome
    for position in range(vertices.size):
        if _root(data, largest_base + data.scope[position]) != largest:
            data.standings[data.scope[position]] = OUTSIDE
    return BRANCHES
