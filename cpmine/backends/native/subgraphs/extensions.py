"""Which steps extend a pattern in enough graphs of a database.

An inherited step comes with the graphs where it may still occur. If `slack` graphs may lack a step
that is discovered, it must show in one of the first `slack + 1`. Either kind is dropped at the miss
that rules it out.
"""

from cpmine.backends.native.control import RUNNING
from cpmine.backends.native.subgraphs import hooks, packed
from cpmine.backends.native.subgraphs.embeddings import (
    END,
    START,
    arcs_of,
    find_witness,
    image,
    next_row,
    preimage,
)
from cpmine.backends.native.subgraphs.growth import position_of
from cpmine.backends.native.subgraphs.index import Index
from cpmine.backends.native.subgraphs.state import (
    FROM_TASK,
    HITS_FULL,
    Frontier,
    Store,
    add_candidate,
)
from cpmine.jit import Record, implements, inlined, int64, subroutine
from cpmine.languages.subgraph.shape import NONE, Shape, has_edge
from cpmine.languages.subgraph.steps import backward_step, forward_step, unpack

_GRAPHS_AHEAD = 4


@inlined
def _survey(index: Index, word: int, used: int) -> tuple[int, int, int]:
    """Of a packed vertex: the bits of the kinds that reach a free vertex; its arcs; those used."""
    free_bits = arcs = used_arcs = 0
    for position in range(packed.LANES):
        code, target = packed.read_lane(word, position)
        is_used = used >> target & 1
        free_bits |= index.kind_bits[packed.code_of(index.kinds, code)] & is_used - 1
        arcs, used_arcs = arcs + (code != 0), used_arcs + (is_used & (code != 0))
    return free_bits, arcs, used_arcs


@implements(hooks.discover, Index)
def _discover(
    index: Index,
    store: Store,
    frontier: Frontier,
    shape: Shape,
    source: int,
    least_kind: int,
    floor: int,
    first: int,
) -> int:
    control = store.control[0]
    depth = control.depth
    level, candidates = store.levels[depth], frontier.candidates
    parent, parent_kind = source, NONE
    if source > 0:
        parent = int64(shape.vertices[source].parent)
        parent_kind = shape.arcs[2 * shape.vertices[source].edge + 1].kind
        if index.onward_arcs[shape.arcs[2 * shape.vertices[source].edge].kind] < floor:
            return first
    end, sighting_count, degree = first, 0, shape.vertices[source].degree
    for number in range(level.first_stream, level.end_stream - floor + 1):
        stream = store.streams[number]
        first_sighting = sighting_count
        before, sighted_bits = int64(START), 0
        ahead = store.streams[min(number + _GRAPHS_AHEAD, level.end_stream - 1)]
        packed.fetch_graph(index.packed, int64(ahead.base))
        row = next_row(index, store, depth, stream, before)
        while row > END and control.status == RUNNING:
            word = 0
            if stream.is_packed:
                word = index.packed[stream.base + image(store, row, source)]
                free_bits, arcs, used_arcs = _survey(index, word, store.words[row])
                # Most rows show nothing new.
                arc, end_arc = 0, arcs * (free_bits & ~sighted_bits | used_arcs - degree != 0)
                sighted_bits |= free_bits
            else:
                arc, end_arc = arcs_of(index, store, stream, row, source)
            parent_image = image(store, row, parent)
            for position in range(arc, end_arc):
                if stream.is_packed:
                    code, target = packed.read_lane(word, position)
                    kind = packed.code_of(index.kinds, code)
                else:
                    kind = int64(index.arcs[position].kind)
                    target = int64(index.arcs[position].target)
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
                    end = add_candidate(store, frontier, end, step, int64(NONE))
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
    listed = candidate.inherited >= 0
    first = candidate.first_hit if listed else store.levels[depth].end_stream - untested
    spare = candidate.support + untested - floor
    end = candidate.first_hit + candidate.support
    for position in range(first, first + untested):
        number = hits[position].stream if listed else position
        ahead = min(position + _GRAPHS_AHEAD, first + untested - 1)
        packed.fetch_graph(
            index.packed, int64(store.streams[hits[ahead].stream if listed else ahead].base)
        )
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


@implements(hooks.misses_to_spare, Index)
def _misses_to_spare(data: Index, store: Store, frontier: Frontier, candidate: Record) -> int:
    level, floor = store.levels[store.control[0].depth], store.control[0].floor
    untested = floor - 1
    if candidate.inherited == FROM_TASK:
        untested = level.end_stream - level.first_stream
    if reserve_hits(store, frontier, level, candidate) and candidate.inherited >= 0:
        untested = _list_shared_graphs(store, frontier, level, candidate)
    return int(candidate.support + untested - floor)


@implements(hooks.count, Index)
def _count(
    data: Index,
    store: Store,
    frontier: Frontier,
    shape: Shape,
    candidate: Record,
    spare: int,
    verdict: int,
) -> int:
    floor = store.control[0].floor
    untested = spare + floor - candidate.support
    return int64(
        candidate.support if count(data, store, frontier, candidate, untested, floor) else NONE
    )
