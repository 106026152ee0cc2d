"""The arrays through which the search over sets sees a relation.

The scope of a node is its members and its open candidates. Nothing outlasts a node: the tuples
and edges of its scope are gathered from an index.
"""

from typing import NamedTuple

from cpmine.backends.native.sets.state import State
from cpmine.jit import Array, Record, inlined, record, subroutine

OUTSIDE, OPEN, MEMBER = range(3)
VERTICES, TIMES = range(2)
# What narrowing a scope comes to, unless it is an element to branch on.
# With BRANCHES, what was put outside is not ruled out, but to be branched on.
NO_CONFLICT, DROPPED, HOPELESS, BRANCHES = -1, -2, -3, -4

# The first four are registers, or NONE. Solutions have at most the diameter `radius`, if set.
FACTS = record(
    diameter="i8",
    connected="i8",
    holes="i8",
    max_holes="i8",
    radius="i8",
    tolerance="f8",  # the most holes that an element of a solution has
    live_tuples="i8",
    live_edges="i8",
    outsiders="i8",
    grows_freely="?",  # a solution stays one in any larger block within the radius
)
# A column. Its scope is `size` entries from `first` on, of which the first are its members.
PART = record(first="i8", end="i8", least="i8", members="i8", size="i8", hits_register="i8")
# `hits` are the tuples of an element whose other elements are all members.
# `line_cost` is the length of all the lines through its tuples.
ELEMENT = record(part="i4", tuples="i4", hits="i4", listed="i4", line_cost="f8")
EDGE = record(time="i4", base="i4", low="i4", high="i4")
# A vertex at a time, with a bit for each of 64 sources that has reached it.
# While components are sought, the two are its parent and the size of its tree.
NODE = record(reached="i8", reaching="i8")


class BlockData(NamedTuple):
    facts: Array
    parts: Array
    elements: Array
    standings: Array
    scope: Array
    tuple_starts: Array
    tuples: Array
    """Those of each element. Each is its elements, then the start and end of its line."""
    lines: Array
    live_tuples: Array
    outsiders: Array
    edge_starts: Array
    neighbours: Array
    """By time and vertex."""
    live_edges: Array
    nodes: Array


@inlined
def add_to_scope(data: BlockData, element: int, standing: int) -> None:
    part = data.parts[data.elements[element].part]
    data.scope[part.first + part.size], data.standings[element] = element, standing
    part.size += 1
    part.members += standing == MEMBER


@subroutine
def set_scope(data: BlockData, state: State, first: int, end: int) -> None:
    """The members, and these candidates, among which propagation may leave repeats."""
    for number in range(len(data.parts)):
        part = data.parts[number]
        for position in range(part.first, part.first + part.size):
            data.standings[data.scope[position]] = OUTSIDE
        part.size = part.members = 0
    for position in range(state.control[0].size):
        add_to_scope(data, state.members[position], MEMBER)
    for slot in range(first, end):
        if data.standings[state.candidates[slot].element] == OUTSIDE:
            add_to_scope(data, state.candidates[slot].element, OPEN)


@inlined
def volume(data: BlockData, without: int, standing: int) -> float:
    """The tuples that the members, or the whole scope, would make in all columns but one."""
    product = 1.0
    for number in range(len(data.parts)):
        part = data.parts[number]
        product *= 1 if number == without else part.members if standing == MEMBER else part.size
    return product


@inlined
def first_open(part: Record) -> int:
    return int(part.first + part.members)
