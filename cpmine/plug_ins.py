"""Measures written in Python. Only the command line, the API or an entry point loads one."""

import os
import runpy
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, partial
from importlib.metadata import EntryPoint, entry_points
from typing import Any

from cpmine.errors import CpmineError, Place, unknown
from cpmine.query.vocabulary import PrimitiveInfo, Trend

_DIRECTIONS = {"rises": Trend.RISES, "falls": Trend.FALLS, "either": Trend.EITHER}


@dataclass(frozen=True)
class Measure:
    function: Callable[[list[Any]], Any]
    direction: str

    def __call__(self, elements: list[Any]) -> Any:
        return self.function(elements)


PlugIn = Measure | str | os.PathLike[str]


def measure(direction: str) -> Callable[[Callable[[list[Any]], Any]], Measure]:
    """Make a function of a pattern's items or vertices into a measure of the same name.

    `direction` says what the value does as a pattern grows: it never falls (`rises`), it never
    rises (`falls`), or it may do `either`, which prunes nothing.
    """
    if callable(direction):
        raise CpmineError('give a direction, as in @cpmine.measure("rises").')
    if direction not in _DIRECTIONS:
        raise CpmineError(unknown("direction", str(direction), _DIRECTIONS))
    return lambda function: Measure(function, direction)


@cache
def _installed() -> tuple[EntryPoint, ...]:
    """Looking through every package takes longer than a small query does."""
    return tuple(entry_points(group="cpmine.measures"))


def load_plug_ins(sources: Iterable[PlugIn]) -> dict[str, PrimitiveInfo]:
    """The installed measures, those given, and those in the Python files given."""
    found: dict[str, Measure] = {}
    for point in _installed():
        found |= _measures_in(point.value, partial(_load_entry_point, point))
    for source in sources:
        if isinstance(source, Measure):
            found[source.function.__name__] = source
        else:
            found |= _measures_in(str(source), partial(runpy.run_path, str(source)))
    return {
        name: PrimitiveInfo(each.function.__doc__ or "", _DIRECTIONS[each.direction], function=each)
        for name, each in found.items()
    }


def _load_entry_point(point: EntryPoint) -> dict[str, Any]:
    return {point.name: point.load()}


def _measures_in(source: str, load: Callable[[], dict[str, Any]]) -> dict[str, Measure]:
    try:
        found = {name: value for name, value in load().items() if isinstance(value, Measure)}
    except Exception as failure:
        raise CpmineError(f"the plug-in failed to load: {failure!r}", Place(source)) from failure
    if not found:
        raise CpmineError("it has no function marked with @cpmine.measure(...).", Place(source))
    return found
