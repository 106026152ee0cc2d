"""The most pairs that share no member: Edmonds' maximum matching.

It is the packing of embeddings that claim two things each, on which linear bounds are weak.
"""

from typing import NamedTuple

import numpy as np

from cpmine.backends.native.control import RUNNING
from cpmine.jit import Array, inlined, int64, kernel, record, subroutine
from cpmine.languages.subgraph.shape import NONE
from cpmine.patterns.ragged import Ragged

# `tree` is the root of the search that last reached the vertex, whose other fields are then valid.
# `group` leads to the base of its blossom. `came_from` continues an alternating path to the root.
_VERTEX = record(mate="i8", tree="i8", group="i8", came_from="i8", mark="i8", is_outer="?")


class _Forest(NamedTuple):
    starts: Array
    neighbours: Array
    vertices: Array
    queue: Array
    counters: Array
    """The length of the queue, and the latest mark."""


def most_pairs(pairs: Array, control: Array) -> int:
    """If the search is stopped meanwhile, the answer may be too low."""
    ends = np.unique(pairs, return_inverse=True)[1].reshape(-1, 2)
    arcs = Ragged.grouping(ends.ravel(), int(ends.max()) + 1, ends[:, ::-1].ravel())
    vertices = np.full(len(arcs), NONE, _VERTEX)
    queue, counters = np.zeros(len(vertices), np.int64), np.zeros(2, np.int64)
    forest = _Forest(arcs.starts, arcs.items, vertices, queue, counters)
    return _match(forest, control)


@inlined
def _reach(forest: _Forest, vertex: int, root: int) -> None:
    own = forest.vertices[vertex]
    own.tree, own.group, own.is_outer = root, vertex, False


@inlined
def _make_outer(forest: _Forest, vertex: int) -> None:
    forest.vertices[vertex].is_outer, forest.queue[forest.counters[0]] = True, vertex
    forest.counters[0] += 1


@subroutine
def _base(vertices: Array, vertex: int) -> int:
    while vertices[vertex].group != vertex:
        vertices[vertex].group = vertices[vertices[vertex].group].group
        vertex = vertices[vertex].group
    return vertex


@inlined
def _common_base(forest: _Forest, first: int, second: int) -> int:
    vertices = forest.vertices
    forest.counters[1] += 1
    while True:
        if first != NONE:
            first = _base(vertices, first)
            if vertices[first].mark == forest.counters[1]:
                return first
            vertices[first].mark, mate = forest.counters[1], vertices[first].mate
            first = vertices[mate].came_from if mate != NONE else mate
        first, second = second, first


@subroutine
def _shrink(forest: _Forest, vertex: int, other: int, base: int) -> None:
    """Add one side of an odd cycle to the blossom at its base."""
    vertices = forest.vertices
    while _base(vertices, vertex) != base:
        vertices[vertex].came_from, other = other, vertices[vertex].mate
        if not vertices[other].is_outer:
            _make_outer(forest, other)
        for each in (vertex, other):
            if vertices[each].group == each:
                vertices[each].group = base
        vertex = vertices[other].came_from


@inlined
def _augments(forest: _Forest, root: int) -> bool:
    vertices, done, forest.counters[0] = forest.vertices, 0, 0
    _reach(forest, root, root)
    _make_outer(forest, root)
    while done < forest.counters[0]:
        vertex, done = forest.queue[done], done + 1
        for arc in range(forest.starts[vertex], forest.starts[vertex + 1]):
            other = forest.neighbours[arc]
            tree = vertices[other].tree
            if tree == root:
                if vertices[other].is_outer and _base(vertices, vertex) != _base(vertices, other):
                    base = _common_base(forest, vertex, other)
                    _shrink(forest, vertex, other, base)
                    _shrink(forest, other, vertex, base)
            # A tree whose root stayed single holds no part of any later path.
            elif tree == NONE or vertices[tree].mate != NONE:
                _reach(forest, other, root)
                vertices[other].came_from = vertex
                if vertices[other].mate == NONE:
                    while other != NONE:
                        vertex = vertices[other].came_from
                        freed = vertices[vertex].mate
                        vertices[other].mate, vertices[vertex].mate, other = vertex, other, freed
                    return True
                _reach(forest, vertices[other].mate, root)
                _make_outer(forest, vertices[other].mate)
    return False


@kernel
def _match(forest: _Forest, control: Array) -> int:
    count = 0
    for root in range(len(forest.vertices)):
        if forest.vertices[root].mate == NONE and control[0].status == RUNNING:
            count += _augments(forest, int64(root))
    return count
