"""One large graph as the data of the subgraph search.

A candidate's hits are its frame. Its support is an upper bound until it becomes a level.
"""

from typing import Any, NamedTuple

from cpmine.backends.native.control import RUNNING
from cpmine.backends.native.motifs.domains import (
    Matcher,
    domain_of,
    has_shrunk,
    label_of,
    lay_out,
    make_consistent,
    narrow,
    note_change,
    share_in_orbits,
    spread_in_orbits,
)
from cpmine.backends.native.motifs.images import count_images, known_range
from cpmine.backends.native.output import add_to_cover
from cpmine.backends.native.subgraphs import hooks
from cpmine.backends.native.subgraphs.canonical import CANONICAL
from cpmine.backends.native.subgraphs.state import (
    ROWS_FULL,
    TOO_HARD,
    Frontier,
    Store,
    add_candidate,
)
from cpmine.jit import Array, Record, boolean, implements, inlined, int64, record, subroutine
from cpmine.jit.intrinsics import call_back, popcount
from cpmine.languages.subgraph.shape import NONE, Shape, has_edge, pop_step, push_step
from cpmine.languages.subgraph.steps import backward_step, forward_step, is_forward, unpack
from cpmine.planning.intervals import assign
from cpmine.planning.program import FOR_CHECKS, FOR_OUTPUTS, Program, may_be_kept

# The first measure is the one that the search knows as support. `low` and `high` are of the
# current pattern. One that is `by_images` is at most the minimum image support.
MEASURE = record(register="i8", floor="i8", low="i8", high="i8", is_mni="?", by_images="?")
# `ask` is the address of the function that packs embeddings in Python.
SETTINGS = record(effort="i8", ask="i8", needs_exact_support="?")
_EFFORT_FOR_CANDIDATE = 300_000
_PLENTY = 1 << 40


class MotifData(NamedTuple):
    kinds: Array
    matcher: Matcher
    measures: Array
    settings: Array


@inlined
def _floor_of(data: MotifData, number: int) -> int:
    return int(data.measures[number].floor if number else data.matcher.control[0].floor)


@inlined
def _least_images(data: MotifData) -> int:
    floor = 1
    for number in range(len(data.measures)):
        floor = max(floor, _floor_of(data, number) if data.measures[number].by_images else 1)
    return floor


@implements(hooks.start_root, MotifData)
def _start_root(data: MotifData, store: Store) -> None:
    level = store.levels[0]
    level.vertex_count, level.support, level.opened = 1, _PLENTY, False


@implements(hooks.start_level, MotifData)
def _start_level(
    data: MotifData, store: Store, frontier: Frontier, depth: int, candidate: Record
) -> None:
    level = store.levels[depth]
    level.vertex_count = store.levels[depth - 1].vertex_count + is_forward(candidate.step)
    level.step, level.frame, level.opened = candidate.step, candidate.first_hit, False
    level.least_support, level.support = 0, candidate.support


@inlined
def _common(matcher: Matcher, slot: Record, kind: int) -> int:
    """How many vertices of a domain have an arc of a kind."""
    base, count = matcher.host.source_bases[kind], 0
    for word in range(slot.first_word, slot.end_word):
        count += popcount(matcher.words[slot.base + word] & matcher.host.source_words[base + word])
    return count


@implements(hooks.discover, MotifData)
def _discover(
    data: MotifData,
    store: Store,
    frontier: Frontier,
    shape: Shape,
    source: int,
    least_kind: int,
    floor: int,
    first: int,
) -> int:
    matcher, host, depth = data.matcher, data.matcher.host, store.control[0].depth
    level, label, end = store.levels[depth], int64(data.kinds[least_kind].source_label), first
    if depth:
        lay_out(matcher, depth, level.vertex_count, level.frame)
        label = label_of(matcher, source)
    for position in range(host.label_starts[label], host.label_starts[label + 1]):
        kind = int64(host.label_kinds[position])
        if kind < least_kind:
            continue
        if depth and _common(matcher, matcher.slots[source], kind) < _least_images(data):
            continue
        for target in range(source + 2):
            step = forward_step(source, target, kind)
            fits = data.kinds[kind].loop == (target == source)
            if target <= source:
                step = backward_step(source, target, kind)
                fits &= (
                    target == source or label_of(matcher, target) == data.kinds[kind].target_label
                )
            if fits and not has_edge(shape, source, target, kind):
                end = add_candidate(store, frontier, end, step, int64(NONE))
    return end


@implements(hooks.misses_to_spare, MotifData)
def _misses_to_spare(data: MotifData, store: Store, frontier: Frontier, candidate: Record) -> int:
    """Judging a code always costs less than matching it."""
    return _PLENTY


@inlined
def _fill_frame(data: MotifData, store: Store, frontier: Frontier, candidate: Record) -> int:
    """Start from what the parent, the parent's sibling and the new edge allow."""
    matcher, depth, least = data.matcher, store.control[0].depth, int64(_PLENTY)
    level, words, slots, host = store.levels[depth], matcher.words, matcher.slots, matcher.host
    source, target, kind = unpack(candidate.step)
    older = store.levels[max(depth - 1, 0)].vertex_count
    for vertex in range(matcher.facts[0].vertex_count):
        slot = slots[vertex]
        is_old, offset = depth > 0 and vertex < level.vertex_count, slot.base - candidate.first_hit
        for word in range(slot.first_word, slot.end_word):
            words[slot.base + word] = words[level.frame + offset + word] if is_old else -1
            words[slot.base + matcher.facts[0].width + word] = 0
        slot.inherited_size = narrow(matcher, slot, words, slot.base) if is_old else _PLENTY
        if candidate.inherited != NONE and (vertex < older or not is_old):
            if not is_old:
                offset = (
                    slots[older].base
                    + slots[older].first_word
                    - candidate.first_hit
                    - slot.first_word
                )
            sibling = frontier.candidates[candidate.inherited].first_hit
            least = min(least, narrow(matcher, slot, words, sibling + offset))
    for end in range(2):
        base = host.source_bases[data.kinds[kind].reverse if end else kind]
        least = min(
            least, narrow(matcher, slots[target if end else source], host.source_words, base)
        )
    return least


@inlined
def _most_edge_disjoint(data: MotifData, size: int) -> int:
    """The edges of the newest type, shared out."""
    steps, uses = data.matcher.shape.steps, 0
    edge_type = unpack(steps[size - 1])[2] >> 1
    for edge in range(size):
        uses += unpack(steps[edge])[2] >> 1 == edge_type
    return int(data.matcher.host.edge_counts[edge_type] // uses)


@implements(hooks.count, MotifData)
def _count(
    data: MotifData,
    store: Store,
    frontier: Frontier,
    shape: Shape,
    candidate: Record,
    spare: int,
    verdict: int,
) -> int:
    matcher, control, floor = data.matcher, store.control[0], _least_images(data)
    depth, level, most = control.depth, store.levels[control.depth], int64(0)
    push_step(shape, data.kinds, depth, candidate.step)
    candidate.first_hit, vertex_count = (
        level.end_hit,
        level.vertex_count + is_forward(candidate.step),
    )
    end = lay_out(matcher, depth + 1, vertex_count, level.end_hit)
    if end > len(matcher.words):
        control.status = ROWS_FULL
    elif _fill_frame(data, store, frontier, candidate) >= floor:
        share_in_orbits(matcher)
        for vertex in range(vertex_count if depth else 0):
            slot = domain_of(matcher, vertex)
            if vertex in unpack(candidate.step)[:2] or has_shrunk(
                matcher.slots[vertex].inherited_size, slot.size
            ):
                note_change(matcher, slot)
        if make_consistent(matcher, floor) >= floor:
            # Only a canonical code must be decided, but dropping another one spares its heirs.
            matcher.facts[0].effort = _EFFORT_FOR_CANDIDATE * (depth > 0 and verdict == CANONICAL)
            count_images(matcher, floor, boolean(False))
            spread_in_orbits(matcher)
            most = known_range(matcher)[1]
    candidate.support = most if data.measures[0].by_images else _most_edge_disjoint(data, depth + 1)
    candidate.support = min(candidate.support, level.support)
    pop_step(shape, depth)
    is_frequent = most >= floor and candidate.support >= control.floor
    return int(end - level.end_hit) if is_frequent else int64(NONE)


@subroutine
def _refine(data: MotifData, level: Record, number: int, is_exact: bool) -> bool:
    """Narrow the range of a measure to a value, or to one side of its floor. Is it above that?"""
    matcher, measure, floor = data.matcher, data.measures[number], _floor_of(data, number)
    if measure.is_mni:
        is_done = count_images(matcher, _least_images(data), is_exact)
        spread_in_orbits(matcher)
        measure.low, measure.high = known_range(matcher)
        floor = _least_images(data)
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
        most = _most_edge_disjoint(data, depth) if number else level.support
        measures[number].low, measures[number].high = (
            1,
            _PLENTY if number and measures[number].by_images else most,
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
        low = min(_floor_of(data, number), measure.high) if growing else measure.low
        assign(program.registers[measure.register], float(low), float(measure.high), 1.0, False)


@implements(hooks.describe, MotifData)
def _describe(data: MotifData, store: Store, output: Any, with_cover: bool) -> int:
    """The measures stand in for the cover. A support that is not exact is not reported."""
    for number in range(len(data.measures)):
        add_to_cover(output, data.measures[number].low)
    return int(data.measures[0].low * data.settings[0].needs_exact_support)


@implements(hooks.no_descendant_is_closed, MotifData)
def _no_descendant_is_closed(
    data: MotifData, store: Store, frontier: Frontier, shape: Shape, flood: Any
) -> bool:
    """Here `closed` and `maximal` run after the search."""
    return False


@implements(hooks.has_extension, MotifData)
def _has_extension(
    data: MotifData,
    store: Store,
    frontier: Frontier,
    shape: Shape,
    floor: int,
    may_add_vertex: bool,
) -> bool:
    return False
