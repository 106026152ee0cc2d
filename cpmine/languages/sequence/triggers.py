"""Triggers: each vertex is the sequence of its changes. A code starts with its effect."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property

import numpy as np

from cpmine.data.attributes import Attributes, signed_table
from cpmine.data.changes import Changes
from cpmine.data.coded import distinct
from cpmine.data.networks import adjacency
from cpmine.data.sequences import Steps
from cpmine.data.timelines import Timeline
from cpmine.jit import Array
from cpmine.languages.names import read_groups
from cpmine.languages.sequence.space import SequenceSpace
from cpmine.languages.space import Domain, rows_by_name
from cpmine.patterns.ragged import Pieces, Ragged, Text
from cpmine.query.expressions import Primitive
from cpmine.query.values import Value
from cpmine.query.vocabulary import Language


class TriggerSpace(SequenceSpace):
    lead = 1

    def __init__(
        self, language: Language, timeline: Timeline, attributes: Attributes, changes: Changes
    ) -> None:
        # A change belongs to the snapshot at which it shows.
        steps = Steps.of(changes.vertices, changes.times + 1, changes.kind_numbers)
        kinds, vertices = signed_table(changes.kinds, attributes.spec), timeline.lasting
        super().__init__(language, steps, (vertices, timeline.ids), (kinds, kinds["name"].texts()))
        self._timeline, self.shown_times = timeline, lambda: dict(enumerate(timeline.times))
        self.description = timeline.describe(*attributes.notes)
        self.effect_kinds = np.flatnonzero(np.array(kinds["topological"].values))
        """For each effect, its row among the changes."""
        supports = self.domains["causes"].supports
        assert supports is not None
        effects, effect_supports = (
            kinds.take(self.effect_kinds.tolist()),
            supports()[self.effect_kinds],
        )
        own = {
            "reach": Domain(vertices, 1, lambda support: vertices.length),
            "effect": Domain(effects, 1, lambda support: 1, lambda: effect_supports, bans=True),
        }
        self.domains = {name: (own | dict(self.domains))[name] for name in language.sets}

    @cached_property
    def neighbours(self) -> Ragged:
        """At any time."""
        count, (_, low, high) = len(self._timeline.ids), self._timeline.simple_edges
        return adjacency(count, *np.divmod(distinct(low * count + high), count))[0]

    def last_steps(self, effect: int) -> Array:
        """For each vertex, the last step at which it shows an effect, or -1."""
        last, steps = np.full(len(self._timeline.ids), -1), self.holders[self.effect_kinds[effect]]
        np.maximum.at(last, self.steps.owners[steps], steps)
        return last

    def matches(self, code: Array) -> Array:
        """The effect is the last one of its vertex."""
        causes = super().matches(code)
        effects = self.last_steps(code[0])[self.steps.owners[causes[:, 0]]]
        return np.c_[causes, effects][causes[:, -1] < effects]

    def structure(self) -> Sequence[Array]:
        return *super().structure(), self._timeline.simple_edges

    def members(self, code: Array, set_name: str) -> Sequence[int]:
        if set_name == "effect":
            return [int(code[0])]
        if set_name != "reach":
            return super().members(code, set_name)
        cover = np.array(self.members(code, "cover"), int)
        return list(np.union1d(cover, self.neighbours.take(cover).items).tolist())

    def listing(self, code: Array, name: str) -> list[object]:
        if name == "effect":
            return [self.domains[name].table["name"].values[code[0]]]
        return super().listing(code, name)

    def primitive(self, code: Array, primitive: Primitive) -> Value:
        has_effect = self.last_steps(code[0]) >= 0
        if primitive.name != "effect_support":
            has_effect = has_effect[np.unique(self.steps.owners[super().matches(code)[:, 0]])]
        return Fraction(int(np.sum(has_effect != (primitive.name == "causes_without_effect"))))

    @cached_property
    def _effects(self) -> Pieces:
        return Pieces([f" => {self.written_names[kind]}" for kind in self.effect_kinds])

    def text(self, codes: Ragged) -> list[Text]:
        firsts, causes = codes.split_first()
        effects = Ragged(np.arange(len(codes) + 1), firsts.astype(np.int32))
        return [*super().text(causes), Text(effects, self._effects)]

    def code_of(self, text: str) -> Array:
        *causes, (effect,) = read_groups(text)
        return np.append(
            rows_by_name(self.domains["effect"].table)[effect], self._code_of_steps(causes)
        )
