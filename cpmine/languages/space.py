"""A pattern language bound to data: all that the planner and the results need to know of it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from cpmine.data.rows import Rows
from cpmine.data.table import Table
from cpmine.errors import CpmineError
from cpmine.jit import Array
from cpmine.languages.dominance import Containment
from cpmine.languages.plug_in_calls import call_plug_in
from cpmine.patterns.ragged import Ragged, Text, strings
from cpmine.query.expressions import Expression, Primitive
from cpmine.query.values import Value
from cpmine.query.vocabulary import Language

MEMBER_BITS = (1 << 32) - 1
"""In a language over sets, these bits of each entry of a code are the row of a member."""


@dataclass(frozen=True)
class Domain:
    """What one set of a pattern is drawn from."""

    table: Table
    least: int
    most: Callable[[int], int]
    """The largest size that the set can have in a pattern with at least this support."""
    supports: Callable[[], Array] | None = None
    """How many records have each element."""
    caps: bool = False
    """Whether the search obeys a cap on the set's size."""
    bans: bool = False
    """Whether it obeys a ban on some of the set's elements."""
    repeats: bool = False
    """Whether rows are labels, which a set may have more than once."""
    variants: int = 1
    """How many rows stand for one label. As a pattern grows, an element may move to a later one."""
    stands_for: str | None = None
    """The measure that the set's size is, if it has no elements. A pattern's cover lists these."""


class Space(Protocol):
    """A pattern is a code, a row of integers. A smaller code comes first in every result."""

    language: Language
    domains: Mapping[str, Domain]
    description: str
    learnt: Mapping[str, Any]
    """What it takes besides the query to read the text of its patterns, as JSON values."""

    def bind(self, primitive: Primitive) -> Expression:
        """The primitive with its argument in terms of the data, or something simpler and equal."""

    def members(self, code: Array, set_name: str) -> Sequence[int]:
        """The rows that make up one set of a pattern."""

    def members_of_each(self, codes: Ragged, set_name: str) -> Ragged: ...

    def structure(self) -> Sequence[Array]:
        """Whole numbers that, with the tables of its domains, tell its data from any other."""

    def code_of(self, text: str) -> Array:
        """The pattern with this text. Raises KeyError if the data lacks one of its elements."""

    def primitive(self, code: Array, primitive: Primitive) -> Value: ...

    def listing(self, code: Array, name: str) -> list[Any]:
        """A set in the user's own ids, or another of the language's listings."""

    def listing_of_each(self, codes: Ragged, name: str) -> tuple[Ragged, Sequence[Any]] | None:
        """As rows and the id of each row, if that is faster than one pattern at a time."""

    def record_ids(self) -> Sequence[Any]:
        """The user's id for each row of `cover`."""

    def occurrences(self, code: Array) -> Iterator[Any]: ...

    def text(self, codes: Ragged) -> list[Text]:
        """The parts of each pattern's text."""

    def consistent(self, sizes: dict[str, tuple[int, int]]) -> dict[str, tuple[int, int]]:
        """Ranges of the sets' sizes, narrowed by what one says of another."""

    def export(self, codes: Ragged, supports: Array, first: int) -> Iterator[Text]:
        """Patterns, numbered from `first`, in the language's own file format."""

    def to_networkx(self, code: Array) -> Any: ...

    def containment(self, codes: Ragged) -> Containment:
        """For a step such as `closed`."""


class PlainSpace:
    """What most spaces have in common."""

    language: Language
    learnt: Mapping[str, Any] = {}

    def bind(self, primitive: Primitive) -> Expression:
        return primitive

    def members(self, code: Array, set_name: str) -> Sequence[int]:
        raise NotImplementedError

    def members_of_each(self, codes: Ragged, set_name: str) -> Ragged:
        return Ragged.of_rows([self.members(codes[row], set_name) for row in range(len(codes))])

    def code_of(self, text: str) -> Array:
        raise NotImplementedError

    def structure(self) -> Sequence[Array]:
        raise NotImplementedError

    def primitive(self, code: Array, primitive: Primitive) -> Value:
        raise TypeError(f"{primitive.name} is no primitive of {self.language.name}")

    def listing_of_each(self, codes: Ragged, name: str) -> tuple[Ragged, Sequence[Any]] | None:
        return None

    def record_ids(self) -> Sequence[Any]:
        return ()

    def occurrences(self, code: Array) -> Iterator[Any]:
        raise CpmineError(f"`find: {self.language.name}` has no occurrences. List its sets.")

    def consistent(self, sizes: dict[str, tuple[int, int]]) -> dict[str, tuple[int, int]]:
        return sizes

    def export(self, codes: Ragged, supports: Array, first: int) -> Iterator[Text]:
        raise CpmineError("this result has no format of its own.")

    def to_networkx(self, code: Array) -> Any:
        raise CpmineError(f"a {self.language.name} is not a graph.")

    def _require_set(self, name: str) -> None:
        if name not in self.language.sets:
            raise AttributeError(f"a {self.language.name} has no {name}")


def tables_by_set(space: Space) -> dict[str, Table]:
    return {name: domain.table for name, domain in space.domains.items()}


def fixed_domain(table: Table) -> Domain:
    """For a set that has every row."""
    return Domain(table, table.length, lambda support: table.length)


def rows_by_name(table: Table, first: int = 0) -> dict[str, int]:
    return {name: row for row, name in enumerate(table["name"].texts(), first)}


def rows_named(names: Iterable[str], rows: Mapping[str, int]) -> list[int]:
    """In rising order. Raises KeyError for a name that has no row."""
    return sorted(rows[name] for name in names)


def picked(ids: Sequence[Any], rows: Iterable[int]) -> list[Any]:
    return [ids[row] for row in rows]


def counted_sets(space: Space) -> list[str]:
    """The sets that only stand for a measure."""
    return [name for name, domain in space.domains.items() if domain.stands_for]


def short_text(space: Space, code: Array) -> str:
    """A pattern for a message."""
    return strings(space.text(Ragged.of_lengths([len(code)], code)))[0][:400]


class PatternRows(Rows):
    """One pattern as the subject of an expression."""

    def __init__(self, space: Space, code: Array, cover: Sequence[int] | None = None) -> None:
        super().__init__(tables_by_set(space))
        self._space, self._code = space, code
        self._members: dict[str, Sequence[int]] = {} if cover is None else {"cover": cover}
        if counted := counted_sets(space):
            self._members = dict(zip(counted, map(range, cover or ()), strict=True))

    def elements(self, set_name: str) -> Sequence[int]:
        if set_name not in self._members:
            self._members[set_name] = self._space.members(self._code, set_name)
        return self._members[set_name]

    def primitive(self, primitive: Primitive) -> Value:
        if primitive.info.function is None:
            return self._space.primitive(self._code, primitive)
        name = self._space.language.member_set or ""
        return call_plug_in(primitive, self.tables[name], self.elements(name))

    def with_members(self, rows: list[int]) -> PatternRows:
        return PatternRows(self._space, self._code[np.isin(self._code & MEMBER_BITS, rows)])
