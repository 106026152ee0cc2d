"""The four measures of the current pattern in one graph, each a range until its value is needed."""

from typing import Any, NamedTuple

from cpmine.backends.native.control import RUNNING
from cpmine.backends.native.motifs.domains import (
    UNLIMITED,
    Matcher,
    lay_out,
    share_in_orbits,
    spread_in_orbits,
)
from cpmine.backends.native.motifs.images import count_images, known_range
from cpmine.backends.native.output import add_to_cover
from cpmine.backends.native.subgraphs import hooks
from cpmine.backends.native.subgraphs.state import (
    TOO_HARD,
    Store,
)
from cpmine.jit import Array, Record, boolean, implements, inlined, int64, record, subroutine
from cpmine.jit.intrinsics import call_back
from cpmine.languages.subgraph.steps import unpack
from cpmine.planning.intervals import assign
from cpmine.planning.program import FOR_CHECKS, FOR_OUTPUTS, Program, may_be_kept

# The first measure is the one that the search knows as support. `low` and `high` are of the
# current pattern. One that is `by_images` is at most the minimum image support.
MEASURE = record(register="i8", floor="i8", low="i8", high="i8", is_mni="?", by_images="?")
# `ask` is the address of the function that packs embeddings in Python.
SETTINGS = record(effort="i8", ask="i8", needs_exact_support="?")


class MotifData(NamedTuple):
    kinds: Array
    matcher: Matcher
    measures: Array
    settings: Array


@inlined
def floor_of(data: MotifData, number: int) -> int:
    return int(data.measures[number].floor if number else data.matcher.control[0].floor)


@inlined
def least_images(data: MotifData) -> int:
    floor = 1
    for number in range(len(data.measures)):
        floor = max(floor, floor_of(data, number) if data.measures[number].by_images else 1)
    return floor


@inlined
def most_edge_disjoint(data: MotifData, size: int) -> int:
    """The edges of the newest type, shared out."""
    steps, uses = data.matcher.shape.steps, 0
    edge_type = unpack(steps[size - 1])[2] >> 1
    for edge in range(size):
        uses += unpack(steps[edge])[2] >> 1 == edge_type
    return int(data.matcher.host.edge_counts[edge_type] // uses)


@subroutine
def _refine(data: MotifData, level: Record, number: int, is_exact: bool) -> bool:
    """Narrow the range of a measure to a value, or to one side of its floor. Is it above that?"""
    matcher, measure, floor = data.matcher, data.measures[number], floor_of(data, number)
    if measure.is_mni:
        is_done = count_images(matcher, least_images(data), is_exact)
        spread_in_orbits(matcher)
        measure.low, measure.high = known_range(matcher)
        floor = least_images(data)
        for other in range(len(data.measures)):
            if data.measures[other].by_images:
                data.measures[other].high = min(data.measures[other].high, measure.high)
    else:
        is_done = measure.high < floor or measure.low >= (measure.high if is_exact else floor)
        is_done = is_done or call_back(data.settings[0].ask, 2 * number + is_exact) > 0
    if not is_done and matcher.control[0].status == RUNNING:
        matcher.control[0].status = TOO_HARD
    level.least_support, level.support = data.measures[0].low, data.measures[0].high
    return bool(is_done and measure.high >= floor)


@implements(hooks.reaches_floors, MotifData)
def _reaches_floors(data: MotifData, store: Store) -> bool:
    matcher, depth = data.matcher, store.control[0].depth
    level, measures = store.levels[depth], data.measures
    lay_out(matcher, depth, level.vertex_count, level.frame)
    share_in_orbits(matcher)
    matcher.facts[0].effort = data.settings[0].effort
    for number in range(len(measures)):
        most = most_edge_disjoint(data, depth) if number else level.support
        measures[number].low, measures[number].high = (
            1,
            UNLIMITED if number and measures[number].by_images else most,
        )
    for by_solver in (False, True):
        for number in range(len(measures)):
            if measures[number].is_mni != by_solver and not _refine(
                data, level, number, boolean(False)
            ):
                return False
    return True


@implements(hooks.sharpen, MotifData)
def _sharpen(data: MotifData, store: Store, program: Program) -> bool:
    wanted, level = int64(FOR_OUTPUTS), store.levels[store.control[0].depth]
    for number in range(len(program.checks)):
        truth = program.registers[program.checks[number].register]
        if truth.high == 0:
            return False
        wanted |= FOR_CHECKS * (truth.low == 0)
    for number in range(len(data.measures) if may_be_kept(program, False) else 0):
        measure = data.measures[number]
        is_needed = number == 0 and data.settings[0].needs_exact_support
        if measure.low < measure.high and (is_needed or program.wanted[measure.register] & wanted):
            if not _refine(data, level, number, boolean(True)):
                level.support = 0
            return bool(level.support > 0)
    return False


@implements(hooks.gauge_support, MotifData)
def _gauge_support(data: MotifData, store: Store, program: Program, growing: bool) -> None:
    for number in range(len(data.measures)):
        measure = data.measures[number]
        low = min(floor_of(data, number), measure.high) if growing else measure.low
        assign(program.registers[measure.register], float(low), float(measure.high), 1.0, False)


@implements(hooks.describe, MotifData)
def _describe(data: MotifData, store: Store, output: Any, with_cover: bool) -> int:
    """The measures stand in for the cover. A support that is not exact is not reported."""
    for number in range(len(data.measures)):
        add_to_cover(output, data.measures[number].low)
    return int(data.measures[0].low * data.settings[0].needs_exact_support)
