"""What a pattern language offers to queries. Reading it needs no data and no NumPy."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import Flag
from typing import Any

from cpmine.errors import Place


class Trend(Flag):
    """How a set or a value may change as a pattern grows."""

    FIXED = 0
    RISES = 1
    FALLS = 2
    EITHER = 3

    def flipped(self) -> "Trend":
        return self if self in (Trend.FIXED, Trend.EITHER) else ~self


@dataclass(frozen=True)
class SetInfo:
    doc: str
    trend: Trend
    key: str
    """The attribute that names an element, for `"name" in set` and for `show`."""


@dataclass(frozen=True)
class PrimitiveInfo:
    """A number or a condition that is no aggregate. It is never undefined."""

    doc: str
    trend: Trend
    is_condition: bool = False
    read_argument: Callable[[Any, Place], Any] | None = None
    may_be_infinite: bool = False
    function: Callable[..., Any] | None = None
    """A plug-in, which may give any finite number. The others give whole numbers from 0 up."""

    def signature(self, name: str) -> str:
        return f"{name}(pattern)" if self.read_argument else name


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
    output_formats: tuple[str, ...] = ("csv", "jsonl")
    plug_ins: Mapping[str, PrimitiveInfo] = field(default_factory=dict)
    """The user's own measures, which hide built-ins from the user's expressions only."""

    @property
    def names(self) -> set[str]:
        return {*self.sets, *self.primitives, *self.listings, *self.plug_ins}

    @property
    def measures(self) -> set[str]:
        plain = (name for name, info in self.primitives.items() if not info.read_argument)
        return {*plain, *self.plug_ins}
