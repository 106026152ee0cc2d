"""The blocks of a relation. The elements of all its columns are numbered in one run."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import pairwise, product
from typing import Any

import numpy as np

from cpmine.data.coded import row_order
from cpmine.data.table import Table
from cpmine.jit import Array
from cpmine.languages.names import read_groups, write_name
from cpmine.languages.sets.space import Implication, SetSpace
from cpmine.languages.space import Domain, picked, rows_by_name, rows_named
from cpmine.patterns.ragged import Pieces, Ragged, Text
from cpmine.query.vocabulary import COLUMN_MARK, Language


class BlockSpace(SetSpace):
    """A pattern takes some elements of each column."""

    has_holes = False
    """Whether a pattern's block may have tuples that the relation lacks."""

    def __init__(
        self,
        language: Language,
        columns: Sequence[tuple[Table, Sequence[Any]]],
        tuples: Array,
        other_domains: Mapping[str, Domain],
        description: str,
    ) -> None:
        """A column is a table with the user's id for each row. `tuples` are rows of those."""
        self.starts = np.cumsum([0, *(table.length for table, _ in columns)])
        self.tuples = (tuples + self.starts[:-1]).astype(np.int32)
        self._ids = [each for _, ids in columns for each in ids]
        elements = Table("the elements", len(self._ids)).with_column(
            "name", lambda: [name for table, _ in columns for name in table["name"].values]
        )

        def domain(table: Table, least: int, bans: bool) -> Domain:
            return Domain(table, least, lambda support: table.length, bans=bans)

        domains = {language.member_set or "": domain(elements, len(columns), False)}
        for name, (table, _) in zip(language.parts, columns, strict=True):
            domains[name] = domain(table, 1, True)
        super().__init__(language, domains | dict(other_domains), "")
        self.description = description

    def implications(self) -> Iterator[Implication]:
        return (((), rows) for rows in self._columns)

    def part_of(self, row: int) -> str:
        part = int(np.searchsorted(self.starts, row, side="right")) - 1
        return self.language.parts[part].removeprefix(COLUMN_MARK)

    def holes(self) -> Iterator[Implication]:
        """What a pattern without holes obeys."""
        present = set(map(tuple, self.tuples.tolist()))
        return ((rows, ()) for rows in product(*self._columns) if rows not in present)

    @property
    def _columns(self) -> list[range]:
        return [range(*ends) for ends in pairwise(self.starts.tolist())]

    @cached_property
    def lines(self) -> list[tuple[Array, Array]]:
        """For each column, the tuples in runs that differ only in it, and where each run starts.

        The runs rise by the other columns.
        """
        return list(map(self._lines_along, range(len(self.language.parts))))

    def _lines_along(self, part: int) -> tuple[Array, Array]:
        others = np.delete(self.tuples, part, axis=1)
        order = row_order(np.c_[others, self.tuples[:, part]]).astype(np.int32)
        is_first = np.ones(len(order) + 1, bool)
        is_first[1:-1] = False
        for column in others.T:
            is_first[1:-1] |= np.diff(column[order]) != 0
        return order, np.flatnonzero(is_first)

    @property
    def longest_line(self) -> int:
        return max(int(np.diff(starts).max(initial=0)) for _, starts in self.lines)

    def structure(self) -> Sequence[Array]:
        return self.starts, self.tuples

    def members(self, code: Array, set_name: str) -> Sequence[int]:
        if set_name == self.language.member_set:
            return list(code.tolist())
        if set_name not in self.language.parts:
            return range(self.domains[set_name].table.length)
        first, end = self.starts[self.language.parts.index(set_name) :][:2]
        return list((code[(first <= code) & (code < end)] - first).tolist())

    def listing(self, code: Array, name: str) -> list[Any]:
        self._require_set(name)
        parts = self.language.parts
        first = self.starts[parts.index(name)] if name in parts else 0
        return picked(self._ids, (first + row for row in self.members(code, name)))

    def occurrences(self, code: Array) -> Iterator[Any]:
        return product(*(self.listing(code, name) for name in self.language.parts))

    def outside_hits(self, code: Array, part: int) -> Array:
        """For each other element of a column, its tuples with members of all the other columns."""
        inside = np.isin(self.tuples, code)
        hits = self.tuples[~inside[:, part] & (inside.sum(axis=1) == inside.shape[1] - 1), part]
        return np.bincount(hits, minlength=1)

    @cached_property
    def _pieces(self) -> Pieces:
        names = list(map(write_name, self.member_domain.table["name"].texts()))
        openings = ["{"] * self.starts[1] + ["} x {"] * (len(names) - self.starts[1])
        return Pieces(
            [", " + name for name in names] + list(map(str.__add__, openings, names, strict=True))
        )

    @cached_property
    def _rows_of_parts(self) -> list[dict[str, int]]:
        firsts = zip(self.language.parts, self.starts.tolist(), strict=False)
        return [rows_by_name(self.domains[name].table, first) for name, first in firsts]

    def code_of(self, text: str) -> Array:
        return np.concatenate(
            list(map(rows_named, read_groups(text), self._rows_of_parts, strict=True))
        )

    def text(self, codes: Ragged) -> list[Text]:
        parts = np.searchsorted(self.starts, codes.items, side="right")
        opens = np.diff(parts, prepend=0) != 0
        opens[codes.starts[:-1]] = True
        numbers = codes.items + len(self._ids) * opens
        pieces = Text(Ragged(codes.starts, numbers.astype(np.int32)), self._pieces)
        return [pieces, Text.repeated("}", len(codes))]
