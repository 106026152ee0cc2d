"""The covariations of one graph or table. Attribute a has the variations 2a (+) and 2a + 1 (-)."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from cpmine.data.attributes import SIGNS, Attributes, Signed, signed_table
from cpmine.data.networks import Network
from cpmine.data.numbers import Numbers
from cpmine.data.table import Table
from cpmine.errors import CpmineError, counted
from cpmine.jit import Array
from cpmine.languages.covariation import pairs
from cpmine.languages.dominance import Containment
from cpmine.languages.sets.space import Implication, SetSpace, containment_of_sets
from cpmine.languages.space import Domain, fixed_domain, picked
from cpmine.patterns.ragged import Ragged
from cpmine.query.expressions import Expression, Primitive, number
from cpmine.query.model import Query
from cpmine.query.values import Value

MOST_LISTED_PAIRS = 5_000_000


class CovariationSpace(SetSpace):
    def __init__(
        self, query: Query, network: Network, attributes: Attributes, others: Mapping[str, Numbers]
    ) -> None:
        """`others` are the attributes that only a measure reads."""
        self.data, self.mirrors, self._ids = network, query.settings.mirrors, network.ids
        ranked, mined, count = {**attributes.numbers, **others}, attributes.numbers, len(self._ids)
        self._attribute_numbers = {name: position for position, name in enumerate(ranked)}
        self.orders = pairs.order_vertices([each.ranks() for each in ranked.values()])
        self.ends = np.column_stack(network.ends).ravel()
        supports = self.orders.supports[: 2 * len(mined)]
        table = signed_table([Signed(a, sign) for a in mined for sign in SIGNS], attributes.spec)
        table = table.with_column("support", lambda: list(map(Fraction, supports.tolist())))
        notes = (*network.edge_table.notes, *attributes.notes)
        domains = {
            "variations": Domain(
                replace(table, notes=notes),
                1,
                lambda support: len(mined),
                lambda: supports,
                caps=True,
                bans=True,
            ),
            "cover": Domain(Table("the pairs", 0), 0, lambda support: math.comb(count, 2)),
            "dataset": fixed_domain(network.vertex_table),
        }
        edges = len(self.ends) // 2
        what = (
            f"a graph of {count:,} vertices, {counted(edges, 'edge')}"
            if edges
            else f"{count:,} rows"
        )
        super().__init__(query.language, domains, f"{what}, {len(mined):,} attributes")

    def bind(self, primitive: Primitive) -> Expression:
        if primitive.name == "all_edges":
            return number(len(self.ends) // 2)
        if isinstance(primitive.argument, str):
            falls = primitive.name == "falling_support"
            return replace(
                primitive, argument=2 * self._attribute_numbers[primitive.argument] + falls
            )
        return primitive

    def implications(self) -> Iterator[Implication]:
        for rising in range(0, self.member_domain.table.length, 2):
            yield (rising, rising + 1), ()
            if not self.mirrors:
                yield (rising + 1,), range(rising)

    def as_listed(self, codes: Ragged) -> Ragged:
        flips = codes.items[codes.starts[:-1]] & (not self.mirrors)
        return Ragged(codes.starts, codes.items ^ np.repeat(flips, codes.lengths))

    def containment(self, codes: Ragged) -> Containment:
        return containment_of_sets(codes, up_to_mirror=not self.mirrors)

    def size_of_a_frequent_set(self, support: int, allowed: Array) -> int:
        """Found greedily, so there may be larger ones."""
        chosen: list[int] = []
        for variation in np.flatnonzero(allowed).tolist():
            larger = np.array([*chosen, variation])
            if variation ^ 1 not in chosen and self._below(larger).sum() >= support:
                chosen.append(variation)
        return len(chosen)

    def structure(self) -> Sequence[Array]:
        return self.ends, self.orders.valued, self.orders.places, self.orders.below

    def members(self, code: Array, set_name: str) -> Sequence[int]:
        if set_name == "variations":
            return list(code.tolist())
        return range(int(self._below(code).sum()) if set_name == "cover" else len(self._ids))

    def primitive(self, code: Array, primitive: Primitive) -> Value:
        if primitive.name == "supporting_edges":
            return Fraction(pairs.supporting_edges(self.orders, self.ends, code))
        return Fraction(int(self._below(np.union1d(code, primitive.argument)).sum()))

    def listing(self, code: Array, name: str) -> list[Any]:
        if name == "representatives":
            counts = self._below(code)
            ranked = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
            return picked(self._ids, ranked.tolist())
        self._require_set(name)
        if name == "cover":
            if (support := len(self.members(code, name))) > MOST_LISTED_PAIRS:
                raise CpmineError(
                    f"a pattern has {support:,} pairs. At most {MOST_LISTED_PAIRS:,} are listed."
                )
            return list(self.occurrences(code))
        names = self._ids if name == "dataset" else self.member_domain.table["name"].texts()
        return picked(names, self.members(code, name))

    def occurrences(self, code: Array) -> Iterator[tuple[Any, Any]]:
        """The pairs, lower end first."""
        places, below = self.ranks(code)
        for lower, own in zip(self._ids, places.T, strict=True):
            above = np.flatnonzero((own[:, None] < below).all(axis=0)).tolist()
            yield from ((lower, self._ids[upper]) for upper in above)

    def ranks(self, variations: Array) -> tuple[Array, Array]:
        """By variation and vertex. u is below v if u's first is less than v's second."""
        places, below = (
            each.reshape(-1, len(self._ids))[variations]
            for each in (self.orders.places, self.orders.below)
        )
        return places, np.take_along_axis(below, places, axis=1)

    def _below(self, code: Array) -> Array:
        counts = np.full(len(self._ids), 0 if len(code) else len(self._ids) - 1)
        if len(code):
            pairs.count_below(self.orders, pairs.new_rows(self.orders), code, counts)
        return counts
