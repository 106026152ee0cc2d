"""The patterns of every snapshot as one result. A code is a time, then a code of that snapshot."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from cpmine.data.coded import encode
from cpmine.data.timelines import Timeline
from cpmine.jit import Array
from cpmine.languages.dominance import Containment
from cpmine.languages.snapshots import TIME
from cpmine.languages.space import Domain, PlainSpace, Space
from cpmine.patterns.ragged import Ragged, Text, strings
from cpmine.query.vocabulary import Language


class TimedSpace(PlainSpace):
    """It only shows patterns. Each snapshot's own space has judged them."""

    def __init__(self, language: Language, timeline: Timeline, notes: Sequence[str]) -> None:
        sets = {**language.sets, "time": TIME}
        self.language = replace(language, sets=sets, member_set=None, label_columns=("time",))
        self.timeline, self.description = timeline, timeline.describe(*notes)
        self.domains: Mapping[str, Domain] = {}
        self.spaces: dict[int, Space] = {}
        """Of the snapshots that have patterns."""
        self.vertices: dict[int, Array] = {}
        """For those, which vertex of the timeline each of their own is."""
        self.finished = 0
        """So many snapshots have been mined to the end."""

    def members(self, code: Array, set_name: str) -> Sequence[int]:
        return self.spaces[code[0]].members(code[1:], set_name)

    def listing(self, code: Array, name: str) -> list[Any]:
        if name == "time":
            return [self.timeline.times[code[0]]]
        return self.spaces[code[0]].listing(code[1:], name)

    def listing_of_each(self, codes: Ragged, name: str) -> tuple[Ragged, Sequence[Any]] | None:
        return (codes.firsts(), self.timeline.times) if name == "time" else None

    def occurrences(self, code: Array) -> Iterator[Any]:
        return self.spaces[code[0]].occurrences(code[1:])

    def to_networkx(self, code: Array) -> Any:
        return self.spaces[code[0]].to_networkx(code[1:])

    def text(self, codes: Ragged) -> list[Text]:
        (times, own), texts = codes.split_first(), np.empty(len(codes), object)
        spaces = encode([self.spaces[time] for time in times.tolist()])
        for number, space in enumerate(spaces.names):
            rows = np.flatnonzero(spaces.codes == number)
            texts[rows] = strings(space.text(own.take(rows)))
        return [Text.one_each(texts.tolist())]

    def containment(self, codes: Ragged) -> Containment:
        raise TypeError("`keep` is applied within each snapshot")
