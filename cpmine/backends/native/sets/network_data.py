"""The arrays through which the search over sets sees a graph."""

from typing import NamedTuple

from cpmine.jit import Array, inlined, record

# The first three are registers, or NONE. Solutions have at most the diameter `radius`, if set.
FACTS = record(
    min_degree="i8",
    diameter="i8",
    connected="i8",
    radius="i8",
    degeneracy="i8",
    edges="i8",
    open_edges="i8",
    near_count="i8",
    stamp="i8",
    size="i8",
    root_stamp="i8",
    width="i8",  # of a row, in words
    known="i8",  # how many of the prefixes are valid
    grows_cliques="?",  # every set is a clique, so `inside` and `near` are not kept
    pivots="?",
)
# `inside` counts a vertex's neighbours among the members, and `open` among the open candidates.
VERTEX = record(
    inside="i4",
    open="i4",
    distance="i4",
    votes="i4",
    first_vote="i8",
    stamp="i8",
    root_stamp="i8",
    row="i8",
    column="i8",
)
# The first members up to a `last`, and how many neighbours they have in common.
PREFIX = record(last="i8", common="i8")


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
    common: Array
    prefixes: Array
    rows: Array
    """These three are for cliques."""


@inlined
def are_adjacent(data: NetworkData, vertex: int, other: int) -> bool:
    low, length = data.starts[vertex], data.starts[vertex + 1] - data.starts[vertex]
    while length > 1:
        half = length >> 1
        low += half if data.neighbours[low + half] <= other else 0
        length -= half
    return bool(length and data.neighbours[low] == other)
