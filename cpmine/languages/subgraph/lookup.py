"""Finding finished patterns in the graphs of the database."""

from collections.abc import Iterator

import numpy as np

from cpmine.data.graphs import GraphDatabase
from cpmine.jit import Array, int64, kernel
from cpmine.languages.subgraph.kinds import Kinds
from cpmine.languages.subgraph.matching import new_match, next_match, start_match
from cpmine.languages.subgraph.shape import Shape, link_arc, new_shape
from cpmine.languages.subgraph.steps import is_forward, unpack

# Between calls Python handles Ctrl-C.
_GRAPHS_PER_CALL = 20_000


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


def contains(code: Array, core: Array, kinds: Kinds) -> bool:
    shape = new_shape(len(code))
    sources, targets, edge_kinds = np.array(
        [unpack(step) for step in code.tolist()], np.int32
    ).T.copy()
    _link_edges(shape, kinds.table, sources, targets, edge_kinds)
    return _advance(shape, new_match(len(core)), core, 0, len(shape.vertices), True)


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
