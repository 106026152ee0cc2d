"""Attributes of vertices that follow from the edges."""

import hashlib
import io
import random
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from functools import cached_property
from typing import Any

import click
import numpy as np
from numpy.typing import NDArray
lazy import igraph

from cpmine.caches import cache_folder, store
from cpmine.data.coded import Integers
from cpmine.query.model import AttributeSpec

Floats = NDArray[np.float64]
_CACHE = "topology-1"
# Vertices times edges. From here on all shortest paths take about a tenth of a second.
_SLOW = 10**7
_STEPS_PER_UPDATE = 3 * 10**7
_DAMPING = 0.85


class Topology:
    """Each method gives one attribute for every vertex of a simple graph."""

    def __init__(self, count: int, low: Integers, high: Integers, spec: AttributeSpec) -> None:
        self._parameters, self._find_quasi_cliques = spec.topology, spec.find_quasi_cliques
        self._count, self._edges = count, np.c_[low, high].astype(np.int64)
        self._quasi_cliques: dict[tuple[Fraction, Fraction], list[list[int]]] = {}

    def compute(self, name: str) -> Floats:
        """Rounded to 12 digits, so that vertices which are alike stay tied."""
        parameters = self._parameters[name]

        def fresh() -> Floats:
            values = getattr(self, name)(**parameters) if self._count else ()
            return np.array([float(f"{value:.12g}") for value in values])

        is_slow = self._count * len(self._edges) >= _SLOW
        if not is_slow or not (parameters or name in ("betweenness", "closeness")):
            return fresh()
        key = repr((name, sorted(parameters.items()), self._count)).encode() + self._edges.tobytes()
        return _cached(hashlib.sha256(key).hexdigest(), fresh)

    @cached_property
    def _graph(self) -> Any:
        return igraph.Graph(n=self._count, edges=self._edges.tolist())

    def degree(self) -> Any:
        return np.bincount(self._edges.ravel(), minlength=self._count).tolist()

    def clustering(self) -> Any:
        return self._graph.transitivity_local_undirected(mode="zero")

    def coreness(self) -> Any:
        return self._graph.coreness()

    def pagerank(self) -> Any:
        return self._graph.pagerank(damping=_DAMPING)

    def betweenness(self) -> Any:
        parts = (self._graph.betweenness(sources=some) for some in self._in_parts("betweenness"))
        return sum(map(np.array, parts))

    def closeness(self) -> Any:
        inverse = np.concatenate([self._graph.closeness(s) for s in self._in_parts("closeness")])
        reached = _group_sizes(self._graph.connected_components()) - 1
        return np.nan_to_num(inverse) * reached / max(1, self._count - 1)

    def eigenvector(self) -> Any:
        """Components are taken one by one, since rounding would leave noise in place of zeros."""
        components, degrees = self._graph.connected_components(), np.array(self.degree())
        scores, best = np.zeros(self._count), 0.0
        for members in sorted(components, key=lambda each: -degrees[each].max()):
            # No eigenvalue is above the highest degree.
            if degrees[members].max() < max(best, 1):
                break
            with _seeded():
                vector, value = self._graph.subgraph(members).eigenvector_centrality(
                    return_eigenvalue=True
                )
            if (value := round(value, 9)) > best:
                scores[:], best = 0, value
            scores[members] = np.array(vector) * (value == best)
        # One more product gives vertices with the same neighbours the very same score.
        near, far = np.r_[self._edges, self._edges[:, ::-1]].T
        sums = np.bincount(near, scores[far], self._count)
        return sums / sums.max() if best else sums

    def community_size(self) -> Any:
        with _seeded():
            return _group_sizes(self._graph.community_leiden("modularity", n_iterations=4))

    def quasi_cliques(self, gamma: Fraction, min_size: Fraction) -> Any:
        members = [vertex for each in self._mined(gamma, min_size) for vertex in each]
        return np.bincount(np.array(members, int), minlength=self._count)

    def largest_quasi_clique(self, gamma: Fraction, min_size: Fraction) -> Any:
        largest = np.zeros(self._count)
        for members in sorted(self._mined(gamma, min_size), key=len):
            largest[members] = len(members)
        return largest

    def _mined(self, gamma: Fraction, min_size: Fraction) -> list[list[int]]:
        if (gamma, min_size) not in self._quasi_cliques:
            assert self._find_quasi_cliques is not None
            found = self._find_quasi_cliques(self._count, self._edges, gamma, min_size)
            self._quasi_cliques[gamma, min_size] = found
        return self._quasi_cliques[gamma, min_size]

    def _in_parts(self, name: str) -> Iterator[list[int]]:
        """The vertices, a few at a time, so that progress shows and Ctrl-C works."""
        step = max(16, _STEPS_PER_UPDATE // (self._count + len(self._edges)))
        label = f"Computing the {name} of {self._count:,} vertices, once"
        firsts = range(0, self._count, step)
        with click.progressbar(firsts, label=label, file=sys.stderr, hidden=len(firsts) < 4) as bar:
            yield from (list(range(first, min(first + step, self._count))) for first in bar)


def _group_sizes(clustering: Any) -> Any:
    return np.array(clustering.sizes())[clustering.membership]


@contextmanager
def _seeded() -> Iterator[None]:
    igraph.set_random_number_generator(random.Random(0))
    try:
        yield
    finally:
        igraph.set_random_number_generator(random)


def _cached(key: str, compute: Callable[[], Floats]) -> Floats:
    if (folder := cache_folder(_CACHE)) is None:
        return compute()
    with suppress(OSError, ValueError, EOFError):
        stored: Floats = np.load(folder / f"{key}.npy")
        return stored
    np.save(content := io.BytesIO(), values := compute())
    store(folder / f"{key}.npy", content.getvalue())
    return values
