"""What a pattern language offers to queries. Reading it needs no data and no NumPy."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import Flag
from typing import Any, Literal

from cpmine.errors import Place

COLUMN_MARK = "column "
NULLS = {
    "swap": "It is higher than in data with the same basket sizes and item supports.",
    "shuffle": "It is higher than when the attributes of the records are shuffled.",
    "rewire": "It is higher than in graphs with the same degrees.",
}


class Trend(Flag):
    """How a set or a value may change as a pattern grows."""

    FIXED = 0
    RISES = 1
    FALLS = 2
    EITHER = 3

    def flipped(self) -> Trend:
        return self if self in (Trend.FIXED, Trend.EITHER) else ~self


@dataclass(frozen=True)
class SetInfo:
    doc: str
    trend: Trend
    key: str
    """The attribute that names an element, for `"name" in set` and for `show`."""
    is_single: bool = False
    """Whether it has exactly one element, which the set's name then stands for."""
    is_stored: bool = True
    """Whether its elements are rows of a table. Otherwise it is too large, and only counted."""


@dataclass(frozen=True)
class PrimitiveInfo:
    """A number or a condition that is no aggregate. It is never undefined."""

    doc: str
    trend: Trend
    is_condition: bool = False
    read_argument: Callable[[Any, Place], Any] | None = None
    may_be_infinite: bool = False
    function: Callable[..., Any] | None = None
    """A plug-in, which may give any finite number. The others give numbers from 0 up."""
    is_whole: bool = True
    product_of: tuple[str, ...] = ()
    """Primitives whose product it is, and bounds better than their own bounds do."""
    argument_name: str = "pattern"

    def signature(self, name: str) -> str:
        return f"{name}({self.argument_name})" if self.read_argument else name


@dataclass(frozen=True)
class Language:
    name: str
    doc: str
    sets: Mapping[str, SetInfo]
    primitives: Mapping[str, PrimitiveInfo]
    literals: Mapping[str, Callable[[str, Place], Any]]
    listings: Mapping[str, str]
    """Columns for `show` that are neither sets nor measures, with their docs."""
    models: tuple[str, ...]
    default_columns: tuple[str, ...]
    formats: tuple[str, ...]
    tables: tuple[str, ...]
    data_keys: tuple[str, ...]
    opener: str
    """`module:function` that gives the `Space` of a query and its data; imported on use."""
    member_set: str | None = None
    """In a language over sets, the set that has all the elements of a pattern."""
    other_supports: tuple[str, ...] = ()
    """Primitives that take the place of `support` in a query that uses one."""
    takes_queries: bool = False
    """Whether its data may be the result of another query."""
    own_formats: tuple[str, ...] = ()
    """Output formats that its space writes."""
    plug_ins: Mapping[str, PrimitiveInfo] = field(default_factory=dict)
    """The user's own measures, which hide built-ins from the user's expressions only."""
    search: Literal["sets", "subgraphs", "sequences", "events"] = "sets"
    """Which native search finds its patterns. Events are listed from a `per: time` result."""
    keys: tuple[str, ...] = ()
    """Its own keys beside `find`."""
    parts: tuple[str, ...] = ()
    """The sets that the members are divided among, none of which is empty."""
    column_set: SetInfo | None = None
    """If each column of the data is one more set, what those are. Only the data can name them."""
    label_columns: tuple[str, ...] = ()
    """Single sets that tell patterns with the same text apart, so every output has them."""
    text_listings: tuple[str, ...] = ()
    """The listings that are one text."""
    nulls: tuple[str, ...] = ()
    """The ways in which its data can be randomised."""
    is_graph: bool = False
    """Whether its patterns can be NetworkX graphs."""

    @property
    def output_formats(self) -> tuple[str, ...]:
        return ("csv", "jsonl", "parquet", "html", *["graphml"] * self.is_graph, *self.own_formats)

    @property
    def is_one_set(self) -> bool:
        """Whether a pattern is one plain set, so that orders and claims can drive its search."""
        return self.member_set is not None and not self.parts

    @property
    def stores_cover(self) -> bool:
        return "cover" in self.sets and self.sets["cover"].is_stored

    @property
    def names(self) -> set[str]:
        return {*self.sets, *self.primitives, *self.listings, *self.plug_ins}

    @property
    def measures(self) -> set[str]:
        plain = (name for name, info in self.primitives.items() if not info.read_argument)
        return {*plain, *self.plug_ins}


def set_of_column(name: str) -> str:
    """Its key among the sets, which differs from those that the planner knows, such as `cover`."""
    return f"{COLUMN_MARK}{name.casefold()}"
