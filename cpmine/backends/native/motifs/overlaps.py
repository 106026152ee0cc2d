"""What two embeddings may not share, under each measure."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from cpmine.jit import Array

Ends = Sequence[tuple[int, int]]


def claims_of(measure: str, images: Array, edges: Array, ends: Ends) -> Array:
    """Rows of numbers, such that two embeddings overlap just if their rows share one."""
    if measure != "harmful_overlap":
        return np.unique(np.sort(edges if measure == "mis_edge" else images, axis=1), axis=0)
    parts = [images[:, [vertex]] for vertex in range(images.shape[1])]
    parts += [np.sort(edges[:, part], axis=1) for part in _parts_that_can_turn(ends)]
    numbers = (np.unique(part, axis=0, return_inverse=True)[1].ravel() for part in parts)
    return np.column_stack([each + column * len(images) for column, each in enumerate(numbers)])


def _parts_that_can_turn(ends: Ends) -> Iterator[list[int]]:
    """Connected parts that may map onto one subgraph in two ways that agree on no vertex.

    Where two such maps differ by a symmetry, they also agree on the part without its leaves. So
    only single edges, and parts with no leaf, matter.
    """
    import networkx as nx

    yield from ([edge] for edge in range(len(ends)))
    bridges = set(map(frozenset, nx.bridges(whole := nx.MultiGraph(ends))))
    core = {vertex for pair in ends if frozenset(pair) not in bridges for vertex in pair}
    while leaves := [
        vertex for vertex, degree in whole.degree if degree < 2 and vertex not in core
    ]:
        whole.remove_nodes_from(leaves)
    inner = [edge for edge, pair in enumerate(ends) if all(end in whole for end in pair)]
    for size in range(2, len(inner) + 1):
        for part in combinations(inner, size):
            graph = nx.MultiGraph([ends[edge] for edge in part])
            if min(degree for _, degree in graph.degree) > 1 and nx.is_connected(graph):
                yield list(part)
