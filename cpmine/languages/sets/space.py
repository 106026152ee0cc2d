"""What the languages over sets share.

A code lists the rows of a pattern's members in rising order. Those of a rule's head come last,
with the bit HEAD set.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from cpmine.errors import CpmineError
from cpmine.jit import Array, implements
from cpmine.languages import dominance
from cpmine.languages.names import lookalikes, write_name
from cpmine.languages.space import MEMBER_BITS, Domain
from cpmine.languages.vocabulary import Language
from cpmine.patterns.batch import Batch
from cpmine.patterns.ragged import Pieces, Ragged, Text
from cpmine.query.expressions import Expression, Primitive

HEAD = MEMBER_BITS + 1
_LEADS = (", ", "{", "} => {")


class SetSpace:
    def __init__(self, language: Language, domains: Mapping[str, Domain], description: str) -> None:
        self.language, self.domains = language, domains
        notes = dict.fromkeys(note for domain in domains.values() for note in domain.table.notes)
        self.member_domain = domains[language.member_set or ""]
        alike = lookalikes(self.member_domain.table["name"].texts())
        self.description = "; ".join((description, *notes, *alike))

    def bind(self, primitive: Primitive) -> Expression:
        return primitive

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

    def export(self, codes: Ragged, supports: Array, first: int) -> Iterator[Text]:
        raise CpmineError(f"a {self.language.name} can be written as csv or jsonl.")

    def to_networkx(self, code: Array) -> Any:
        raise CpmineError(f"a {self.language.name} is not a graph.")

    def find_dominated(self, batch: Batch, step: str) -> Array:
        items = batch.codes.items
        bits = np.append(1 << ((items ^ items >> 29) * 0x2545F4914F6CDD1D >> 40 & 63), 0)
        signatures = np.bitwise_or.reduceat(bits, batch.codes.starts)[:-1]
        return dominance.find_dominated(batch, step, _Judge(0), signatures)

    @staticmethod
    def _picked(ids: Sequence[Any], rows: Sequence[int]) -> list[Any]:
        return [ids[row] for row in rows]


class _Judge(NamedTuple):
    unused: int


@implements(dominance.is_inside, _Judge)
def _is_subset(
    judge: _Judge, codes: Array, small: int, small_size: int, large: int, size: int
) -> bool:
    matched = 0
    for position in range(large, large + size):
        matched += matched < small_size and codes[position] == codes[small + matched]
    return matched == small_size
