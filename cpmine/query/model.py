"""A query after it has been read and checked."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from cpmine.errors import Place
from cpmine.languages.vocabulary import Language
from cpmine.query.expressions import Attribute, Element, Expression, walk

DATA_ROW = Element("dataset", 0)
"""The row that `data.where` speaks of."""


@dataclass(frozen=True)
class Clause:
    """An expression with the text and place that the user knows it by."""

    text: str
    place: Place
    expression: Expression


@dataclass(frozen=True)
class Extremal:
    """A `keep` step that compares patterns by containment, such as `closed`."""

    name: str
    place: Place
    measures: tuple[Clause, ...] = ()

    @property
    def text(self) -> str:
        return self.name


@dataclass(frozen=True)
class Best:
    """The `count` patterns with the highest value, or with `lowest` the lowest."""

    count: int
    by: Clause
    lowest: bool
    ties: bool

    @property
    def measures(self) -> tuple[Clause, ...]:
        return (self.by,)

    @property
    def text(self) -> str:
        return f"{'bottom' if self.lowest else 'top'} {self.count} by {self.by.text}"


KeepStep = Clause | Extremal | Best


@dataclass(frozen=True)
class FileSpec:
    path: Path | None
    place: Place
    columns: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """From a role or a usable name to the columns that play it."""
    delimiter: str | None = None
    decimal: str = "."


@dataclass(frozen=True)
class DataSpec:
    file: FileSpec
    format: str | None = None
    directed: bool | None = None
    atoms: tuple[str, ...] | None = None
    bonds: tuple[str, ...] | None = None
    where: tuple[Clause, ...] = ()
    tables: Mapping[str, FileSpec] = field(default_factory=dict)


@dataclass(frozen=True)
class Query:
    language: Language
    data: DataSpec
    where: tuple[Clause, ...]
    keep: tuple[KeepStep, ...]
    show: tuple[Clause, ...]
    sources: tuple[Path, ...]
    """The query's own file and those that it uses."""
    hidden_attributes: tuple[Attribute, ...]
    """Names that mean a param or definition, and would be ambiguous if they were columns too."""

    def files(self) -> list[Path]:
        """Everything that the query reads."""
        data = (each.path for each in (self.data.file, *self.data.tables.values()))
        return [*self.sources, *filter(None, data)]

    def parts(self) -> Iterator[Expression]:
        """Every part of every expression."""
        clauses = [*self.data.where, *self.where, *self.show]
        for step in self.keep:
            clauses += step.measures if not isinstance(step, Clause) else [step]
        return (part for clause in clauses for part in walk(clause.expression))
