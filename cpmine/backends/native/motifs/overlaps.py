"""What two embeddings may not share, under each measure."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, takewhile

import numpy as np
lazy import networkx as nx

from cpmine.jit import Array

Ends = Sequence[tuple[int, int]]
MOST_EDGES_WITH_A_CYCLE = 16
_MOST_CLAIMS = 30_000_000


class TooManyError(Exception):
    """A pattern is past what the solver can be given."""


def claims_of(
    measure: str, images: Array, edges: Array, ends: Ends, is_stopped: Callable[[], bool]
) -> Array:
    """Rows of numbers, such that two embeddings overlap just if their rows share one."""
    if measure != "harmful_overlap":
        return np.unique(np.sort(edges if measure == "mis_edge" else images, axis=1), axis=0)
    columns = list(images.T)
    for part in _parts_that_can_turn(ends, is_stopped):
        columns.append(np.unique(np.sort(edges[:, part]), axis=0, return_inverse=True)[1].ravel())
        if len(columns) * len(images) > _MOST_CLAIMS:
            raise TooManyError(f"over {_MOST_CLAIMS:,} parts in all its embeddings")
    offsets = np.cumsum([0, *(int(each.max()) + 1 for each in columns)])
    return np.column_stack(columns) + offsets[:-1]


def _parts_that_can_turn(ends: Ends, is_stopped: Callable[[], bool]) -> Iterator[list[int]]:
    """Connected parts that may map onto one subgraph in two ways that agree on no vertex.

    Where two such maps differ by a symmetry, they also agree on the part without its leaves. So
    only single edges, and parts with no leaf, matter.
    """
    yield from ([edge] for edge in range(len(ends)))
    whole = nx.MultiGraph(ends)
    while leaves := [vertex for vertex, degree in whole.degree if degree < 2]:
        whole.remove_nodes_from(leaves)
    inner = [edge for edge, pair in enumerate(ends) if all(end in whole for end in pair)]
    if len(inner) > MOST_EDGES_WITH_A_CYCLE:
        raise TooManyError(f"over {MOST_EDGES_WITH_A_CYCLE} edges on or between cycles")
    subsets = (part for size in range(2, len(inner) + 1) for part in combinations(inner, size))
    for part in takewhile(lambda _: not is_stopped(), subsets):
        graph = nx.MultiGraph([ends[edge] for edge in part])
        if min(degree for _, degree in graph.degree) > 1 and nx.is_connected(graph):
            yield list(part)
