"""Finding finished patterns: in the graphs of the database, and in one another."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from cpmine.data.graphs import GraphDatabase
from cpmine.jit import Array, int64, kernel
from cpmine.languages.subgraph.kinds import Kinds
from cpmine.languages.subgraph.matching import new_match, next_match, start_match
from cpmine.languages.subgraph.shape import Shape, link_arc, new_shape, pop_step, push_step
from cpmine.languages.subgraph.steps import is_forward, unpack
from cpmine.results.ragged import Ragged

# Between calls Python handles Ctrl-C.
_GRAPHS_PER_CALL = 20_000
_PATTERNS_PER_CALL = 500


class Host:
    """The whole database as one shape, in which arcs 2e and 2e + 1 belong to its edge e."""

    def __init__(self, database: GraphDatabase, kinds: Kinds) -> None:
        self._starts = database.vertex_starts
        self._shape = new_shape(len(database.sources), len(database.vertex_labels))
        _link_edges(self._shape, kinds.table, database.sources, database.targets, kinds.of_edge)

    def cover(self, code: Array) -> Array:
        match, holds = new_match(len(code)), np.zeros(len(self._starts) - 1, bool)
        for first in range(0, len(holds), _GRAPHS_PER_CALL):
            part = holds[first : first + _GRAPHS_PER_CALL]
            _mark_holders(self._shape, self._starts[first:], match, code, part)
        return np.flatnonzero(holds)

    def embeddings(self, code: Array, graph: int) -> Iterator[list[int]]:
        """The vertices of each different subgraph that matches the code."""
        match, seen = new_match(len(code)), set()
        vertex_count = 1 + np.count_nonzero(is_forward(code))
        first, end = self._starts[graph : graph + 2].tolist()
        fresh = True
        while _advance(self._shape, match, code, first, end, fresh):
            fresh = False
            if (edges := frozenset((match["arc"][: len(code)] >> 1).tolist())) not in seen:
                seen.add(edges)
                yield match["image"][:vertex_count].tolist()


class _Rivals(NamedTuple):
    """Patterns by group, and within a group from those that can dominate to those that cannot."""

    order: Array
    groups: Array
    supports: Array
    starts: Array
    steps: Array
    signatures: Array
    """A pattern has every bit that a pattern inside it has."""
    dominated: Array
    compared: Array
    """The patterns of the current group that later ones are compared with, and their count."""
    compared_signatures: Array
    compared_count: Array


def contains(code: Array, core: Array, kinds: Kinds) -> bool:
    shape = new_shape(len(code))
    sources, targets, edge_kinds = np.array(
        [unpack(step) for step in code.tolist()], np.int32
    ).T.copy()
    _link_edges(shape, kinds.table, sources, targets, edge_kinds)
    return _advance(shape, new_match(len(core)), core, 0, len(shape.vertices), True)


def find_dominated(
    codes: Ragged, kinds: Kinds, groups: Array, supports: Array, by_larger: bool, by_one: bool
) -> Array:
    sizes = codes.lengths
    count, longest = len(codes), int(sizes.max(initial=0))
    rivals = _Rivals(
        np.lexsort((-sizes if by_larger else sizes, groups)),
        groups,
        supports,
        codes.starts,
        codes.items,
        np.zeros(count, np.int64),
        np.zeros(count, bool),
        np.empty(count, np.int64),
        np.empty(count, np.int64),
        np.zeros(1, np.int64),
    )
    _sign(rivals, np.zeros(len(kinds), np.int64))
    shape, match = new_shape(longest), new_match(longest)
    for first in range(0, count, _PATTERNS_PER_CALL):
        end = min(count, first + _PATTERNS_PER_CALL)
        _compare(rivals, kinds.table, shape, match, first, end, by_larger, by_one)
    return rivals.dominated


@kernel
def _link_edges(shape: Shape, table: Array, sources: Array, targets: Array, kinds: Array) -> None:
    for edge in range(len(kinds) - 1, -1, -1):
        source, target, kind = int64(sources[edge]), int64(targets[edge]), kinds[edge]
        link_arc(shape, 2 * edge, source, target, int64(kind))
        if source != target:
            link_arc(shape, 2 * edge + 1, target, source, int64(table[kind].reverse))


@kernel
def _mark_holders(host: Shape, starts: Array, match: Array, code: Array, holds: Array) -> None:
    start = int64(0)
    start_match(match, code, start, len(code))
    for graph in range(len(holds)):
        match[0].image = -1
        first, end = int64(starts[graph]), int64(starts[graph + 1])
        holds[graph] = next_match(match, code, start, len(code), host, first, end)


@kernel
def _advance(host: Shape, match: Array, code: Array, first: int, end: int, fresh: bool) -> bool:
    start = int64(0)
    if fresh:
        start_match(match, code, start, len(code))
    return next_match(match, code, start, len(code), host, first, end)


@kernel
def _sign(rivals: _Rivals, seen: Array) -> None:
    """Set one bit for the first edge of each type, another for the second, and so on."""
    for pattern in range(len(rivals.signatures)):
        for position in range(rivals.starts[pattern], rivals.starts[pattern + 1]):
            edge_type = unpack(rivals.steps[position])[2] >> 1
            seen[edge_type] += 1
            rivals.signatures[pattern] |= 1 << ((edge_type * 11 + seen[edge_type]) & 63)
        for position in range(rivals.starts[pattern], rivals.starts[pattern + 1]):
            seen[unpack(rivals.steps[position])[2] >> 1] = 0


@kernel
def _compare(
    rivals: _Rivals,
    kinds: Array,
    shape: Shape,
    match: Array,
    first: int,
    end: int,
    by_larger: bool,
    by_one: bool,
) -> None:
    starts, count = rivals.starts, rivals.compared_count
    for position in range(first, end):
        pattern = rivals.order[position]
        if position and rivals.groups[pattern] != rivals.groups[rivals.order[position - 1]]:
            count[0] = 0
        signature = rivals.signatures[pattern] if by_larger else ~rivals.signatures[pattern]
        for entry in range(count[0] - 1, -1, -1):
            if signature & ~rivals.compared_signatures[entry]:
                continue
            other = rivals.compared[entry]
            small, large = (pattern, other) if by_larger else (other, pattern)
            small_size, size = starts[small + 1] - starts[small], starts[large + 1] - starts[large]
            if by_one and size > small_size + 1:
                break
            if size == small_size or rivals.supports[large] > rivals.supports[small]:
                continue
            for edge in range(size):
                push_step(shape, kinds, edge, rivals.steps[starts[large] + edge])
            start_match(match, rivals.steps, starts[small], small_size)
            found = next_match(
                match, rivals.steps, starts[small], small_size, shape, int64(0), size + 1
            )
            for edge in range(size - 1, -1, -1):
                pop_step(shape, edge)
            if found:
                rivals.dominated[pattern] = True
                break
        # Containment is transitive, so a dominated pattern adds nothing, unless size matters.
        if by_one or not rivals.dominated[pattern]:
            rivals.compared[count[0]], rivals.compared_signatures[count[0]] = pattern, signature
            count[0] += 1
