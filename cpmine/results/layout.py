"""What the columns of a result are, and where in its batches and space their values lie."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Literal, NamedTuple

from cpmine.languages.space import Space
from cpmine.patterns.batch import Batch
from cpmine.planning.plan import Plan
from cpmine.query.expressions import Listing, is_condition, is_whole
from cpmine.query.model import Best, Clause, Skyline
from cpmine.query.vocabulary import Language
from cpmine.results.origin import Origin, origin_of
from cpmine.results.summary import Summary


class Shown(NamedTuple):
    name: str
    kind: Literal["whole", "number", "truth", "label", "listing", "cover"]
    """A label is a listing of one value. A cover is a listing that the batch holds."""
    measure: int = 0
    listing: Listing | None = None


@dataclass(frozen=True)
class Layout:
    space: Space
    columns: tuple[Shown, ...]
    measure_count: int
    order: Literal["first", "most frequent", "largest"]
    """Which patterns to show where there is no room for all."""
    skyline: tuple[str, ...]
    """The measures of its last skyline."""
    inputs: tuple[Path, ...]
    """Files not to write over."""
    origin: Callable[[], Origin]


class Delivery(NamedTuple):
    """A result on its way to a writer."""

    layout: Layout
    batches: Iterable[Batch]
    summary: Callable[[], Summary]
    """To be called once the batches are used up."""
    folder: Path = Path()
    """Where the file will be."""


def layout_of(plan: Plan, in_memory: bool = False) -> Layout:
    language, steps = plan.query.language, plan.afterwards
    skylines = [()] + [step.measures for step in steps if isinstance(step, Skyline)]
    is_ranked = any(isinstance(step, Best) for step in steps)
    return Layout(
        plan.space,
        tuple(
            shown_of(plan.space.language, column, list(plan.measures)) for column in plan.query.show
        ),
        len(plan.measures),
        "first" if is_ranked else "most frequent" if "cover" in language.sets else "largest",
        tuple(measure.text for measure in skylines[-1]),
        tuple(plan.query.files()),
        cache(partial(origin_of, plan.query, plan.space.learnt, Path.cwd(), in_memory)),
    )


def shown_of(language: Language, column: Clause, measures: Sequence[Clause] = ()) -> Shown:
    shown = column.expression
    if not isinstance(shown, Listing):
        measure = measures.index(column) if measures else 0
        if is_condition(shown):
            return Shown(column.text, "truth", measure)
        return Shown(column.text, "whole" if is_whole(shown) else "number", measure)
    if shown.name == "cover" and language.stores_cover:
        return Shown(column.text, "cover", listing=shown)
    is_single = shown.name in language.sets and language.sets[shown.name].is_single
    is_label = is_single or shown.name in language.text_listings
    return Shown(column.text, "label" if is_label else "listing", listing=shown)
