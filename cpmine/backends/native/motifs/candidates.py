"""Growing patterns in one graph. A candidate's hits are its frame, and its support is a bound."""

from typing import Any

from cpmine.backends.native.motifs.domains import (
    UNLIMITED,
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
from cpmine.backends.native.motifs.support import MotifData, least_images, most_edge_disjoint
from cpmine.backends.native.subgraphs import hooks
from cpmine.backends.native.subgraphs.canonical import CANONICAL
from cpmine.backends.native.subgraphs.state import (
    ROWS_FULL,
    Frontier,
    Store,
    add_candidate,
)
from cpmine.jit import Record, boolean, implements, inlined, int64
from cpmine.jit.intrinsics import popcount
from cpmine.languages.subgraph.shape import NONE, Shape, has_edge, pop_step, push_step
from cpmine.languages.subgraph.steps import backward_step, forward_step, is_forward, unpack

_EFFORT_FOR_CANDIDATE = 300_000


@implements(hooks.start_root, MotifData)
def _start_root(data: MotifData, store: Store) -> None:
    level = store.levels[0]
    level.vertex_count, level.support, level.opened = 1, UNLIMITED, False


@implements(hooks.start_level, MotifData)
def _start_level(
    data: MotifData, store: Store, frontier: Frontier, depth: int, candidate: Record
) -> None:
    level = store.levels[depth]
    level.vertex_count = store.levels[depth - 1].vertex_count + is_forward(candidate.step)
    level.step, level.frame, level.opened = candidate.step, candidate.first_hit, False
    level.least_support, level.support = 0, candidate.support


@inlined
def _having_kind(matcher: Matcher, slot: Record, kind: int) -> int:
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
        if depth and _having_kind(matcher, matcher.slots[source], kind) < least_images(data):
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
    return UNLIMITED


@inlined
def _fill_frame(data: MotifData, store: Store, frontier: Frontier, candidate: Record) -> int:
    """Start from what the parent, the parent's sibling and the new edge allow."""
    matcher, depth, least = data.matcher, store.control[0].depth, int64(UNLIMITED)
    level, words, slots, host = store.levels[depth], matcher.words, matcher.slots, matcher.host
    source, target, kind = unpack(candidate.step)
    older = store.levels[max(depth - 1, 0)].vertex_count
    for vertex in range(matcher.facts[0].vertex_count):
        slot = slots[vertex]
        is_old, offset = depth > 0 and vertex < level.vertex_count, slot.base - candidate.first_hit
        for word in range(slot.first_word, slot.end_word):
            words[slot.base + word] = words[level.frame + offset + word] if is_old else -1
            words[slot.base + matcher.facts[0].width + word] = 0
        slot.inherited_size = narrow(matcher, slot, words, slot.base) if is_old else UNLIMITED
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
    matcher, control, floor = data.matcher, store.control[0], least_images(data)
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
    candidate.support = most if data.measures[0].by_images else most_edge_disjoint(data, depth + 1)
    candidate.support = min(candidate.support, level.support)
    pop_step(shape, depth)
    is_frequent = most >= floor and candidate.support >= control.floor
    return int(end - level.end_hit) if is_frequent else int64(NONE)


@implements(hooks.no_descendant_is_closed, MotifData)
def _no_descendant_is_closed(
    data: MotifData, store: Store, frontier: Frontier, shape: Shape, flood: Any
) -> bool:
    """Here `closed` and `maximal` run after the search, so this and the next are never called."""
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
