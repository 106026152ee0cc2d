"""A query after it has been read and checked."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import Any

from cpmine.errors import Place
from cpmine.query.document import Node
from cpmine.query.expressions import Attribute, Constant, Element, Expression, Primitive, walk
from cpmine.query.vocabulary import Language

DATA_ROW = Element("dataset", 0)
"""The row that `data.where` speaks of."""


@dataclass(frozen=True)
class Clause:
    """An expression with the text and place that the user knows it by."""

    text: str
    place: Place = field(repr=False)
    expression: Expression


@dataclass(frozen=True)
class Extremal:
    """A `keep` step that compares patterns by containment, such as `closed`."""

    name: str
    place: Place = field(repr=False)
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


@dataclass(frozen=True)
class Skyline:
    """The patterns that no other matches on every measure and beats on one."""

    measures: tuple[Clause, ...]

    @property
    def text(self) -> str:
        return f"skyline of {', '.join(each.text for each in self.measures)}"


@dataclass(frozen=True)
class Significance:
    """The patterns that are higher on a measure than those of randomised data."""

    level: Fraction
    by: Clause
    against: str
    runs: int
    seed: int
    place: Place = field(repr=False)

    @property
    def measures(self) -> tuple[Clause, ...]:
        return (self.by,)

    @property
    def text(self) -> str:
        return f"significant at {float(self.level):g} by {self.by.text}"


P_VALUE = Constant(None)
"""The expression of the column `p_value`, which is undefined until a `Significance` fills it."""

KeepStep = Clause | Extremal | Best | Skyline | Significance
Bins = int | tuple[Fraction, ...]
"""How many bins of equal frequency, or where to cut."""
Coding = str | list[str]
"""How a column gives items: as a `flag`, as `text`, as a `number`, or cut at these fractions."""


@dataclass(frozen=True)
class Region:
    """The part of a file that is the table. Rows count from 1."""

    sheet: str | None = None
    header_row: int | None = None
    totals: str | None = None
    """Whether to `skip` or `keep` a last row that starts with Total."""


@dataclass(frozen=True)
class FileSpec:
    path: Path | None = field(repr=False)
    place: Place = field(repr=False)
    columns: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """From a role or a usable name to the columns that play it."""
    delimiter: str | None = None
    decimal: str = "."
    is_decimal_stated: bool = field(default=False, repr=False)
    region: Region = field(default=Region(), repr=False)
    is_lenient: bool = field(default=False, repr=False)
    """Whether it may lack columns that the query names, as data for a match may."""


@dataclass(frozen=True)
class Named:
    """Text from the query that only the data can judge."""

    text: str
    place: Place = field(compare=False, repr=False)


@dataclass(frozen=True)
class Duration:
    amount: Fraction
    has_unit: bool
    """If so the amount is in seconds."""
    place: Place = field(compare=False, repr=False)


@dataclass(frozen=True)
class TimeSpec:
    format: Named | None = None
    window: Duration | None = None
    origin: Named | None = None


@dataclass(frozen=True)
class AttributeSpec:
    names: tuple[Named, ...] | None = None
    """The columns to mine; None for all that hold numbers."""
    topology: Mapping[str, Mapping[str, Fraction]] = field(default_factory=dict)
    levels: tuple[Fraction, ...] = (Fraction(0),)
    """How far a value must move for each level of change, unless it has `own_levels`."""
    own_levels: Mapping[Named, tuple[Fraction, ...]] = field(default_factory=dict)
    relative: bool = False
    find_quasi_cliques: Callable[..., list[list[int]]] | None = field(
        default=None, repr=False, compare=False
    )
    """Some topology is itself mined. Whatever opens the data lends it the means."""


@dataclass(frozen=True)
class Settings:
    """The keys beside `find` that only some languages have."""

    per_time: bool = False
    mirrors: bool = False
    max_gap: Duration | None = None
    max_span: Duration | None = None


@dataclass(frozen=True)
class DataSpec:
    file: FileSpec
    format: str | None = None
    directed: bool | None = None
    atoms: tuple[str, ...] | None = None
    bonds: tuple[str, ...] | None = None
    where: tuple[Clause, ...] = ()
    tables: Mapping[str, FileSpec] = field(default_factory=dict)
    metadata: tuple[str, ...] = ()
    bins: Mapping[str | None, Bins] = field(default_factory=dict)
    """By column; None stands for every column of numbers."""
    query: Query | None = None
    """The query whose patterns are the items, and where to `save` them."""
    save: Path | None = None
    times: TimeSpec = field(default=TimeSpec(), repr=False)
    attributes: AttributeSpec = field(default_factory=AttributeSpec, repr=False)
    codings: Mapping[str, Coding] | None = field(default=None, repr=False)
    """The columns of a wide table or a relation, as they were read for an earlier result."""
    targets: Mapping[str, Sequence[Any]] = field(default_factory=dict, repr=False)
    """More attributes, each with a value for every record in turn."""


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
    settings: Settings
    keys: Mapping[str, Node]
    """As written, but with the params that were set and the definitions that it uses."""
    folder: Path
    """What its paths are relative to."""
    built_in_names: frozenset[str]
    """Of the built-in definitions of its language."""

    def files(self) -> list[Path]:
        """Everything that the query reads."""
        data = (each.path for each in (self.data.file, *self.data.tables.values()))
        inner = self.data.query.files() if self.data.query else []
        return [*self.sources, *filter(None, (*data, self.data.save)), *inner]

    @property
    def is_on_one_graph(self) -> bool:
        others = self.language.other_supports
        return any(isinstance(part, Primitive) and part.name in others for part in self.parts())

    def clauses(self) -> Iterator[Clause]:
        """All that speak of patterns."""
        yield from self.where
        for step in self.keep:
            yield from step.measures if not isinstance(step, Clause) else [step]
        yield from self.show

    def parts(self) -> Iterator[Expression]:
        return (part for clause in self.clauses() for part in walk(clause.expression))
