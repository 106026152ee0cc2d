"""The sets and primitives of each language, as gates over the elements that a pattern has."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cpmine.backends.cpsat.linear import ZERO, Linear
from cpmine.backends.cpsat.model import Model
from cpmine.backends.cpsat.numbers import Ratio
from cpmine.backends.gates import FALSE, TRUE, Literal
from cpmine.backends.members import Members
from cpmine.jit import Array
from cpmine.languages.sets.network_space import NetworkSpace
from cpmine.languages.sets.transaction_space import TransactionSpace
from cpmine.languages.space import Space
from cpmine.patterns.ragged import Ragged
from cpmine.query.expressions import Primitive

# Rows that agree on a block of items share its gate, which makes a model several times smaller.
_BLOCK = 16


class NotEncodableError(Exception):
    """A part of an expression that has to be checked on each solution instead."""


class Encoded(ABC):
    """One pattern in a model. `sides` are the sets that the solver chooses; the rest follows."""

    def __init__(self, model: Model, space: Space, sides: Mapping[str, Members]) -> None:
        self.model, self.space, self.sides = model, space, sides
        self._sets = dict(sides)
        self.sizes: dict[str, Linear] = {}
        """For some sets, one variable that is their size."""

    @cached_property
    def members(self) -> Members:
        rows = sorted({row for side in self.sides.values() for row in side})
        sides = self.sides.values()
        return {row: self.model.any_of(side.get(row, FALSE) for side in sides) for row in rows}

    def set(self, name: str) -> Members:
        if name == self.space.language.member_set:
            return self.members
        if name not in self._sets:
            length = self.space.domains[name].table.length
            found = dict.fromkeys(range(length), TRUE) if name == "dataset" else self._derive(name)
            self._sets[name] = {row: each for row, each in found.items() if each != FALSE}
        return self._sets[name]

    def size(self, name: str) -> Linear:
        return self.sizes[name] if name in self.sizes else Linear.count(*self.set(name).values())

    def keeping(self, kept: Members, known: int | None = None) -> Encoded:
        """The pattern with only some of its members, for use where it has the `known` one."""
        sides = {
            name: {r: self.model.all_of((has, kept[r])) for r, has in side.items() if r in kept}
            for name, side in self.sides.items()
        }
        if known is not None and len(sides) == 1:
            sides = {name: {**side, known: TRUE} for name, side in sides.items()}
        self.model.spend(len(kept))
        return type(self)(self.model, self.space, sides)

    def primitive(self, primitive: Primitive) -> Ratio:
        raise NotEncodableError(f"the plug-in {primitive.name}")

    @abstractmethod
    def _derive(self, name: str) -> Members: ...


class EncodedItems(Encoded):
    space: TransactionSpace

    def _derive(self, name: str) -> Members:
        if name == "entries":
            entries, cover = self.space.data.entries, self.set("cover")
            pairs = zip(entries.transactions.tolist(), entries.items.codes.tolist(), strict=True)
            return {
                row: self.model.all_of((cover.get(owner, FALSE), self.members.get(item, FALSE)))
                for row, (owner, item) in enumerate(pairs)
            }
        if name == "reach":
            return self._reach()
        side = name.partition("_")[0]
        return self._cover(self.members if side == "cover" else self.sides[side])

    def _reach(self) -> Members:
        held: dict[int, list[Literal]] = {}
        for item, literal in self.members.items():
            self.model.spend(len(rows := self.space.data.holders[item].tolist()) // 8)
            for row in rows:
                held.setdefault(row, []).append(literal)
        # Sorting makes the model the same for any order of the rows.
        gates = {key: self.model.any_of(key) for key in sorted(set(map(tuple, held.values())))}
        return {row: gates[tuple(literals)] for row, literals in held.items()}

    def _cover(self, chosen: Members) -> Members:
        data, items = self.space.data, list(chosen.items())
        blocks = [items[first : first + _BLOCK] for first in range(0, len(items), _BLOCK)]
        self.model.spend(len(blocks) * len(data.ids))
        gates = np.full((len(data.ids), len(blocks) + 1), TRUE)
        for column, block in enumerate(blocks):
            held = np.zeros(len(data.ids), int)
            for bit, (item, _) in enumerate(block):
                held[data.holders[item]] |= 1 << bit
            masks, mask_of_row = np.unique(held, return_inverse=True)
            lacks_none = [
                self.model.all_of(~has for bit, (_, has) in enumerate(block) if ~mask >> bit & 1)
                for mask in masks.tolist()
            ]
            gates[:, column] = np.array(lacks_none)[mask_of_row]
        kinds, kind_of_row = np.unique(gates, axis=0, return_inverse=True)
        literals = np.array(list(map(self.model.all_of, kinds.tolist())))
        return dict(enumerate(literals[kind_of_row.ravel()].tolist()))

    @cached_property
    def _kinds_of_rows(self) -> tuple[Array, Array]:
        """The different literals of the cover, and which of them each row has."""
        cover = self.set("cover")
        literals = [cover.get(row, FALSE) for row in range(len(self.space.data.ids))]
        return np.unique(literals, return_inverse=True)

    def support_with(self, item: int) -> Linear:
        literals, kind_of_row = self._kinds_of_rows
        kinds, counts = np.unique(kind_of_row[self.space.data.holders[item]], return_counts=True)
        return Linear.weighted(zip(literals[kinds].tolist(), counts.tolist(), strict=True))

    def is_in_every_row(self, item: int) -> Literal:
        literals, kind_of_row = self._kinds_of_rows
        lacking = np.unique(np.delete(kind_of_row, self.space.data.holders[item]))
        return ~self.model.any_of(literals[lacking].tolist())


class EncodedVertices(Encoded):
    space: NetworkSpace

    def _derive(self, name: str) -> Members:
        members, arcs = self.members, self.space.data.neighbours
        edge_of_arc = type(arcs)(arcs.starts, self.space.data.edge_of_arc)
        return {
            edge: self.model.all_of((has, members[other]))
            for vertex, has in members.items()
            for other, edge in zip(arcs[vertex].tolist(), edge_of_arc[vertex].tolist(), strict=True)
            if other > vertex and other in members
        }

    def primitive(self, primitive: Primitive) -> Ratio:
        model, members, apart = self.model, self.members, len(self.members)
        graph = InducedGraph(model, self.space.data.neighbours, members)
        if primitive.name == "min_degree":
            degrees = {v: Linear.count(*map(members.__getitem__, graph.near(v))) for v in members}
            negated = [model.choose(members[v], -d, ZERO - apart) for v, d in degrees.items()]
            least = -model.maximum([ZERO - apart, *negated])
            return Ratio(model.choose(model.any_of(members.values()), least, ZERO))
        if primitive.name not in ("connected", "diameter"):
            return super().primitive(primitive)
        connected = Linear.count(graph.connected())
        if primitive.name == "connected":
            return Ratio(connected)
        return Ratio(graph.longest(), connected, TRUE, True)


@dataclass(frozen=True)
class InducedGraph:
    model: Model
    neighbours: Ragged
    members: Members

    def connected(self) -> Literal:
        farthest = self._farthest(is_first(self.model, self.members, list(self.members)))
        return self.model.is_negative(farthest - max(len(self.members), 1))

    def longest(self, graphs: int = 1) -> Linear:
        """The diameter, if it is connected. The model must have room for so many `graphs`."""
        count = len(self.members)
        if (
            graphs * count * (count + len(self.neighbours.items) // 2)
            > self.model.most_terms // 100
        ):
            raise NotEncodableError("the diameter, in a graph of this size")
        return self.model.maximum(
            [ZERO, *(self._farthest({v: has}) for v, has in self.members.items())]
        )

    def near(self, vertex: int) -> list[int]:
        return [v for v in self.neighbours[vertex].tolist() if v in self.members]

    def _farthest(self, sources: Members) -> Linear:
        """The longest way from the source to a member, or the number of rows if one has none."""
        model, members, apart = self.model, self.members, len(self.members)
        distances = {vertex: Linear({model.variable(0, apart): 1}) for vertex in members}
        for vertex, distance in distances.items():
            step = -model.maximum([ZERO - apart, *(-distances[v] - 1 for v in self.near(vertex))])
            reached = model.choose(sources.get(vertex, FALSE), ZERO, step)
            model.equate(distance, model.choose(members[vertex], reached, ZERO + apart))
        own = (model.choose(members[vertex], each, ZERO) for vertex, each in distances.items())
        return model.choose(model.any_of(sources.values()), model.maximum([ZERO, *own]), ZERO)


def is_first(model: Model, members: Members, order: Sequence[int]) -> Members:
    """For each row, whether it is the first member in an order."""
    firsts, earlier = {}, FALSE
    for row in order:
        firsts[row] = model.all_of((members[row], ~earlier))
        earlier = model.any_of((members[row], earlier))
    return firsts
