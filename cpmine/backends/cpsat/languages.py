"""Which encoding a space has, and those of the languages with structure of their own."""

from collections import Counter
from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import cached_property, reduce

import numpy as np

from cpmine.backends.cpsat.encodings import (
    Encoded,
    EncodedItems,
    EncodedVertices,
    InducedGraph,
    NotEncodableError,
)
from cpmine.backends.cpsat.linear import ONE, ZERO, Linear
from cpmine.backends.cpsat.model import Model
from cpmine.backends.cpsat.numbers import Ratio
from cpmine.backends.gates import FALSE, TRUE, Literal
from cpmine.backends.members import Members
from cpmine.data.networks import adjacency
from cpmine.jit import Array
from cpmine.languages.blocks.nsets import NsetSpace
from cpmine.languages.blocks.space import BlockSpace
from cpmine.languages.blocks.trends import HITS, TrendSpace
from cpmine.languages.covariation.space import CovariationSpace
from cpmine.languages.episode.space import EpisodeSpace
from cpmine.languages.sets.network_space import NetworkSpace
from cpmine.languages.sets.transaction_space import TransactionSpace
from cpmine.languages.space import Space
from cpmine.query.expressions import Primitive

# Comparing this many pairs of vertices takes about as long as adding one term to a model.
_PAIRS_PER_TERM = 10


class _EncodedVariations(Encoded):
    """Pairs of vertices that follow the same variations share a gate."""

    space: CovariationSpace

    def size(self, name: str) -> Linear:
        if name == "cover" and name not in self.sizes:
            return self._support(self._kinds_of_pairs.items())
        return super().size(name)

    def primitive(self, primitive: Primitive) -> Ratio:
        if primitive.name == "supporting_edges":
            ends = self.space.ends.reshape(-1, 2).T
            ways = (map(self._follows, self._kinds(*pair)) for pair in (ends, ends[::-1]))
            return Ratio(Linear.count(*map(self.model.any_of, zip(*ways, strict=True))))
        if primitive.info.function:
            return super().primitive(primitive)
        kinds = self._kinds_of_pairs.items()
        return Ratio(self._support(each for each in kinds if each[0][primitive.argument]))

    def _derive(self, name: str) -> Members:
        raise NotEncodableError("each pair of vertices")

    def _kinds(self, lower: Array, upper: Array) -> list[bytes]:
        """For each pair, a byte for each variation, which says whether it follows that."""
        places, below = self._ranks
        follows = np.ascontiguousarray((places[:, lower] < below[:, upper]).T)
        return list(follows.view(f"V{len(places)}").ravel().tolist())

    @cached_property
    def _ranks(self) -> tuple[Array, Array]:
        return self.space.ranks(np.arange(len(self.space.orders.supports)))

    @cached_property
    def _kinds_of_pairs(self) -> Counter[bytes]:
        vertices, kinds = np.arange(self.space.orders.length), Counter[bytes]()
        self.model.spend(len(vertices) ** 2 // _PAIRS_PER_TERM)
        for vertex in vertices:
            before = len(kinds)
            kinds.update(self._kinds(np.array([vertex]), np.delete(vertices, vertex)))
            self.model.spend((len(kinds) - before) * len(self.members))
        return kinds

    def _follows(self, kind: bytes) -> Literal:
        return self.model.all_of(~has for row, has in self.members.items() if not kind[row])

    def _support(self, kinds: Iterable[tuple[bytes, int]]) -> Linear:
        return Linear.weighted((self._follows(kind), count) for kind, count in sorted(kinds))


class _EncodedBlock(Encoded):
    space: BlockSpace

    def _derive(self, name: str) -> Members:
        first, end = self.space.starts[self.space.language.parts.index(name) :][:2].tolist()
        return {row - first: has for row, has in self.members.items() if first <= row < end}


class _EncodedNset(_EncodedBlock):
    def primitive(self, primitive: Primitive) -> Ratio:
        if primitive.info.function:
            return super().primitive(primitive)
        model, parts = self.model, self.space.language.parts
        held: dict[int, list[Literal]] = {row: [] for row in self.members}
        for rows in self.space.tuples.tolist():
            if all(row in held for row in rows):
                for row in rows:
                    held[row].append(model.all_of(self.members[each] for each in rows))

        def volume(without: str | None) -> Linear:
            return reduce(
                model.product, (self.size(name) for name in parts if name != without), ONE
            )

        if primitive.name == "holes":
            first = (has for row, own in held.items() if row < self.space.starts[1] for has in own)
            return Ratio(volume(None) - Linear.count(*first))
        holes = [ZERO]
        for name, start in zip(parts, self.space.starts.tolist(), strict=False):
            whole = volume(name)
            for row, has in self.set(name).items():
                holes.append(model.choose(has, whole - Linear.count(*held[start + row]), ZERO))
        return Ratio(model.maximum(holes))


class _EncodedEpisode(Encoded):
    space: EpisodeSpace

    def _derive(self, name: str) -> Members:
        raise TypeError("an episode has no other set")

    def primitive(self, primitive: Primitive) -> Ratio:
        if primitive.name != "coverage":
            raise NotEncodableError(
                "a plug-in" if primitive.info.function else "the windows of cohesion"
            )
        events = self.space.events
        steps = np.split(events.items, np.flatnonzero(np.diff(events.positions)) + 1)
        reached = (self.model.any_of(self.members.get(i, FALSE) for i in s.tolist()) for s in steps)
        return Ratio(Linear.count(*reached) * Fraction(1, events.length))


class _EncodedTrends(_EncodedBlock):
    space: TrendSpace

    def primitive(self, primitive: Primitive) -> Ratio:
        if primitive.info.function:
            return super().primitive(primitive)
        if primitive.name in HITS:
            return Ratio(self._hits(HITS.index(primitive.name)))
        model, timeline, graphs = self.model, self.space.timeline, []
        for time, has in self.set("times").items():
            ends = timeline.simple_edges[1:, timeline.simple_edges[0] == time]
            neighbours, _ = adjacency(len(timeline.ids), *ends)
            graphs.append((has, InducedGraph(model, neighbours, self.set("vertices"))))
        connected = Linear.count(
            model.all_of(model.any_of((~has, g.connected())) for has, g in graphs)
        )
        if primitive.name == "connected":
            return Ratio(connected)
        lengths = [model.choose(has, graph.longest(len(graphs)), ZERO) for has, graph in graphs]
        return Ratio(model.maximum([ZERO, *lengths]), connected, TRUE, True)

    def _hits(self, part: int) -> Linear:
        hits: dict[int, list[Literal]] = {}
        for rows in self.space.tuples.tolist():
            literals = [self.members.get(row, FALSE) for row in rows]
            literals[part] = ~literals[part]
            hits.setdefault(rows[part], []).append(self.model.all_of(literals))
        counts = [Linear.count(*each) for each in hits.values()]
        return self.model.maximum([ZERO, *counts]) if part else sum(counts, ZERO)


_ENCODINGS: dict[type, type[Encoded]] = {
    TransactionSpace: EncodedItems,
    NetworkSpace: EncodedVertices,
    CovariationSpace: _EncodedVariations,
    TrendSpace: _EncodedTrends,
    NsetSpace: _EncodedNset,
    EpisodeSpace: _EncodedEpisode,
}


def encode(model: Model, space: Space, sides: Mapping[str, Members]) -> Encoded:
    return _ENCODINGS[type(space)](model, space, sides)
