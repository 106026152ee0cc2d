"""Which steps extend a pattern in enough graphs.

A step that leaves an older vertex is inherited from the parent pattern, with the graphs where it
may still occur. A step that leaves the newest vertex is discovered: if `slack` graphs may lack it,
it must show in one of the first `slack + 1`. Either kind is dropped at the miss that rules it out.
"""

from cpmine.backends.native.control import RUNNING
from cpmine.backends.native.sorting import sort_by_key
from cpmine.backends.native.subgraphs.canonical import BEATEN_FOR_GOOD, CANONICAL, judge_step
from cpmine.backends.native.subgraphs.embeddings import (
    END,
    START,
    arcs_of,
    find_witness,
    image,
    next_row,
    preimage,
)
from cpmine.backends.native.subgraphs.index import Index
from cpmine.backends.native.subgraphs.state import (
    CANDIDATES_FULL,
    HITS_FULL,
    Frontier,
    Store,
)
from cpmine.jit import Array, Record, inlined, int64, subroutine
from cpmine.languages.subgraph.shape import NONE, Shape, has_edge
from cpmine.languages.subgraph.steps import backward_step, forward_step, is_forward, unpack

# With this many misses to spare, counting a step costs more than judging its code.
_MISSES_WORTH_JUDGING_FIRST = 6
_UNJUDGED = -1


@inlined
def _add_candidate(store: Store, frontier: Frontier, end: int, step: int, inherited: int) -> int:
    """Write a candidate at `end`, and return the new end."""
    if end == len(frontier.candidates):
        store.control[0].status = CANDIDATES_FULL
        return end
    candidate = frontier.candidates[end]
    candidate.step, candidate.key, candidate.inherited = step, step, inherited
    candidate.support, candidate.sighting = 0, NONE
    return end + 1


@inlined
def position_of(candidates: Array, first: int, end: int, step: int) -> int:
    """Where a step stands among some candidates, or `end`."""
    while first < end and candidates[first].step != step:
        first += 1
    return first


@subroutine
def discover(
    index: Index,
    store: Store,
    frontier: Frontier,
    shape: Shape,
    source: int,
    least_kind: int,
    floor: int,
    first: int,
) -> int:
    """List, from candidate `first` on, the steps from a vertex that may reach `floor` graphs."""
    control = store.control[0]
    depth = control.depth
    level, candidates = store.levels[depth], frontier.candidates
    parent, parent_kind = source, NONE
    if source > 0:
        parent = int64(shape.vertices[source].parent)
        parent_kind = shape.arcs[2 * shape.vertices[source].edge + 1].kind
    end, sighting_count = first, 0
    for number in range(level.first_stream, level.end_stream - floor + 1):
        stream = store.streams[number]
        first_sighting = sighting_count
        before = int64(START)
        row = next_row(index, store, depth, stream, before)
        while row > END and control.status == RUNNING:
            arc, end_arc = arcs_of(index, store, stream, row, source)
            parent_image = image(store, row, parent)
            for position in range(arc, end_arc):
                kind, target = int64(index.arcs[position].kind), int64(index.arcs[position].target)
                if (kind < least_kind) | (target == parent_image) & (kind == parent_kind):
                    continue
                seen = preimage(store, row, level.vertex_count, target)
                if seen == NONE:
                    step = forward_step(source, level.vertex_count, kind)
                    slot = int64(frontier.candidate_of_kind[kind])
                    if slot == NONE:
                        slot = frontier.candidate_of_kind[kind] = end
                else:
                    step = backward_step(source, seen, kind)
                    slot = position_of(candidates, first, end, step)
                if slot == end:
                    end = _add_candidate(store, frontier, end, step, int64(NONE))
                    if slot == end:
                        return first
                candidate = candidates[slot]
                if candidate.sighting < first_sighting:
                    if sighting_count == len(frontier.sightings):
                        control.status = HITS_FULL
                        return first
                    sighting = frontier.sightings[sighting_count]
                    sighting.stream, sighting.before = number, before
                    sighting.earlier, candidate.sighting = candidate.sighting, sighting_count
                    candidate.support += 1
                    sighting_count += 1
            before = row
            row = next_row(index, store, depth, stream, before)
    kept = first
    for slot in range(first, end):
        _, target, kind = unpack(candidates[slot].step)
        frontier.candidate_of_kind[kind] = NONE
        if not has_edge(shape, source, target, kind):
            candidates[kept] = candidates[slot]
            kept += 1
    return kept


@inlined
def reserve_hits(store: Store, frontier: Frontier, level: Record, candidate: Record) -> bool:
    candidate.first_hit = level.end_hit
    if level.end_hit + level.end_stream - level.first_stream >= len(frontier.hits):
        store.control[0].status = HITS_FULL
    return bool(store.control[0].status == RUNNING)


@inlined
def _list_shared_graphs(store: Store, frontier: Frontier, level: Record, candidate: Record) -> int:
    """Write, as its hits, the streams whose parents hold an inherited step. Return how many."""
    original = frontier.candidates[candidate.inherited]
    end = int64(candidate.first_hit)
    for number in range(original.first_hit, original.first_hit + original.support):
        parent = frontier.hits[number].stream
        child = store.streams[parent].child
        frontier.hits[end].stream = child
        # `child` may be left over from an earlier pattern of this level.
        end += (child < level.end_stream) & (store.streams[child].parent == parent)
    return int(end - candidate.first_hit)


@subroutine
def count(
    index: Index, store: Store, frontier: Frontier, candidate: Record, untested: int, floor: int
) -> bool:
    """Complete a candidate's hits, unless it turns out to occur in fewer than `floor` graphs."""
    depth = store.control[0].depth
    hits = frontier.hits
    listed = candidate.inherited != NONE
    first = candidate.first_hit if listed else store.levels[depth].end_stream - untested
    spare = candidate.support + untested - floor
    end = candidate.first_hit + candidate.support
    for position in range(first, first + untested):
        number = hits[position].stream if listed else position
        before = find_witness(index, store, depth, store.streams[number], candidate.step)
        if before == NONE:
            spare -= 1
            if spare < 0:
                return False
        else:
            hits[end].stream, hits[end].before = number, before
            end += 1
    sighting = candidate.sighting
    for position in range(candidate.support):
        hit = hits[candidate.first_hit + candidate.support - 1 - position]
        seen = frontier.sightings[sighting]
        hit.stream, hit.before, sighting = seen.stream, seen.before, seen.earlier
    candidate.support = end - candidate.first_hit
    return True


@inlined
def _may_close_cycle(kinds: Array, candidates: Array, above: Record, step: int) -> bool:
    """A step back from the new vertex is, from its other end, a later step of the parent."""
    source, target, kind = unpack(step)
    if is_forward(step) or source == target:
        return True
    sibling = forward_step(target, source, int64(kinds[kind].reverse))
    end = above.end_candidate
    return bool(position_of(candidates, above.next_child + 1, end, sibling) < end)


@inlined
def _gather(
    index: Index, store: Store, frontier: Frontier, shape: Shape, floor: int, may_add_vertex: bool
) -> int:
    """List the level's untested candidates in DFS order, and return their end."""
    control, candidates = store.control[0], frontier.candidates
    level, above = store.levels[control.depth], store.levels[max(control.depth - 1, 0)]
    end = first = level.first_candidate
    if control.depth == 0 or is_forward(level.step):
        last = level.vertex_count - 1
        found = discover(index, store, frontier, shape, last, control.root_kind, floor, first)
        for slot in range(first, found):
            step = candidates[slot].step
            if _may_close_cycle(index.kinds, candidates, above, step):
                candidates[end] = candidates[slot]
                end += may_add_vertex or not is_forward(step)
        if _add_candidate(store, frontier, end, level.step, int64(NONE)) > end:
            sort_by_key(candidates, first, end)
    if control.depth > 0:
        # Steps before the one just taken would make a smaller code if they were taken later.
        for slot in range(above.next_child + (not is_forward(level.step)), above.end_candidate):
            step = candidates[slot].step
            if is_forward(step):
                if not may_add_vertex:
                    break
                source, _, kind = unpack(step)
                step = forward_step(source, level.vertex_count, kind)
            end = _add_candidate(store, frontier, end, step, slot)
    return int(end)


@subroutine
def find_children(
    index: Index, store: Store, frontier: Frontier, shape: Shape, walk: Array, may_add_vertex: bool
) -> None:
    """Leave in the level the steps that reach the floor and that some descendant may take."""
    control = store.control[0]
    depth, floor = control.depth, control.floor
    level = store.levels[depth]
    end = _gather(index, store, frontier, shape, floor, may_add_vertex)
    for slot in range(level.first_candidate, end):
        candidate = frontier.candidates[slot]
        if not reserve_hits(store, frontier, level, candidate):
            return
        untested = floor - 1
        if candidate.inherited != NONE:
            untested = _list_shared_graphs(store, frontier, level, candidate)
        spare = candidate.support + untested - floor
        if spare < 0:
            continue
        verdict = _UNJUDGED
        if depth == 0:
            verdict = CANONICAL
        elif spare >= _MISSES_WORTH_JUDGING_FIRST:
            verdict = judge_step(shape, index.kinds, walk, control, depth, candidate.step)
        if verdict == BEATEN_FOR_GOOD:
            continue
        if not count(index, store, frontier, candidate, untested, floor):
            continue
        if verdict == _UNJUDGED:
            verdict = judge_step(shape, index.kinds, walk, control, depth, candidate.step)
        if verdict != BEATEN_FOR_GOOD:
            candidate.canonical = verdict == CANONICAL
            level.end_hit += candidate.support
            frontier.candidates[level.end_candidate] = candidate
            level.end_candidate += 1
