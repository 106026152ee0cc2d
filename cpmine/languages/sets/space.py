"""What the languages over sets share.

A code lists the rows of a pattern's members in rising order. Those of a rule's head come last,
with the bit HEAD set.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from cpmine.data.names import lookalikes
from cpmine.jit import Array, implements
from cpmine.languages import dominance
from cpmine.languages.dominance import Containment
from cpmine.languages.names import read_groups, write_name
from cpmine.languages.space import MEMBER_BITS, Domain, PlainSpace, rows_by_name, rows_named
from cpmine.patterns.ragged import Pieces, Ragged, Text
from cpmine.query.vocabulary import Language

HEAD = MEMBER_BITS + 1
_LEADS = (", ", "{", "} => {")


Implication = tuple[Sequence[int], Sequence[int]]
"""A pattern that has all of the first rows has one of the second."""


class SetSpace(PlainSpace):
    def __init__(self, language: Language, domains: Mapping[str, Domain], description: str) -> None:
        self.language, self.domains = language, domains
        notes = dict.fromkeys(note for domain in domains.values() for note in domain.table.notes)
        self.member_domain = domains[language.member_set or ""]
        alike = lookalikes(self.member_domain.table["name"].texts())
        self.description = "; ".join((description, *notes, *alike))

    def implications(self) -> Iterator[Implication]:
        """For the solvers: what makes a set of members a pattern."""
        return iter(())

    def part_of(self, row: int) -> str | None:
        """The user's name for the one set that a member can be in, if it has its own."""
        return None

    def as_listed(self, codes: Ragged) -> Ragged:
        """Where several sets are one pattern, the one that stands for it."""
        return codes

    @cached_property
    def _pieces(self) -> Pieces:
        names = list(map(write_name, self.member_domain.table["name"].texts()))
        leads = _LEADS[: 3 if "head" in self.domains else 2]
        return Pieces([lead + name for lead in leads for name in names])

    def text(self, codes: Ragged) -> list[Text]:
        numbers, count = codes.items.astype(np.int32), self.member_domain.table.length
        if "head" in self.domains:
            numbers[1:][np.diff(codes.items >> 32) > 0] += 2 * count
        numbers[codes.starts[:-1]] += count
        return [Text(Ragged(codes.starts, numbers), self._pieces), Text.repeated("}", len(codes))]

    @cached_property
    def _rows(self) -> dict[str, int]:
        return rows_by_name(self.member_domain.table)

    def code_of(self, text: str) -> Array:
        sides = enumerate(rows_named(names, self._rows) for names in read_groups(text))
        return np.array([side * HEAD + row for side, rows in sides for row in rows])

    def containment(self, codes: Ragged) -> Containment:
        return containment_of_sets(codes)


def containment_of_sets(codes: Ragged, up_to_mirror: bool = False) -> Containment:
    """For codes in rising order. A mirror image has the lowest bit of each entry flipped."""
    signatures = dominance.signatures_of(codes.starts, codes.items >> up_to_mirror)
    return Containment(_Judge(int(up_to_mirror)), signatures)


class _Judge(NamedTuple):
    most_flip: int


@implements(dominance.is_inside, _Judge)
def _is_subset(
    judge: _Judge, codes: Array, small: int, small_size: int, large: int, size: int
) -> bool:
    for flip in range(judge.most_flip + 1):
        matched = 0
        for position in range(large, large + size):
            matched += matched < small_size and codes[position] == codes[small + matched] ^ flip
        if matched == small_size:
            return True
    return False
