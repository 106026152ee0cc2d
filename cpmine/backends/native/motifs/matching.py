"""Finding one embedding through a given vertex, by backjumping, with the leaves placed last."""

from cpmine.backends.native.control import RUNNING
from cpmine.backends.native.motifs.domains import Matcher, domain_of, has
from cpmine.backends.native.motifs.host import arc_between, arcs_of
from cpmine.jit import Record, inlined, int64, record, subroutine
from cpmine.jit.intrinsics import lowest_bit
from cpmine.languages.subgraph.shape import NONE

FOUND, ABSENT, GAVE_UP = range(3)
TAKEN = 1 << 30
"""The owner of a vertex that no embedding may use."""

# Vertices are matched in the order of their places. A place tries the arcs from `arc` to `end`,
# which stand for the pattern's arc `anchor`. `conflicts` has a bit for each earlier place that
# ruled one out. The image of a leaf may be `wanted_by` another leaf.
PLACE = record(
    vertex="i8",
    base="i8",
    neighbours="i8",
    anchor="i8",
    arc="i8",
    end="i8",
    conflicts="i8",
    wanted_by="i8",
    queued="i8",
    visit="i8",
    closes_cycle="?",
)


@inlined
def _bit(place: int) -> int:
    """Late places share a bit, which only makes jumps shorter."""
    return 1 << min(place, 62)


@subroutine
def choose_order(matcher: Matcher, root: int, leaves_last: bool) -> None:
    """Next is the vertex with the most edges to those before it, then with the smallest domain."""
    facts, slots, shape = matcher.facts[0], matcher.slots, matcher.shape
    for vertex in range(facts.vertex_count):
        slots[vertex].place = NONE
    facts.core_count = 0
    for position in range(facts.vertex_count):
        place, best = matcher.places[position], int64(-1)
        for vertex in range(facts.vertex_count):
            if slots[vertex].place == NONE:
                links, neighbours, anchor = 0, 0, int64(NONE)
                number = shape.vertices[vertex].first_arc
                while number != NONE:
                    earlier = slots[shape.arcs[number].target].place
                    if earlier != NONE:
                        links, neighbours, anchor = links + 1, neighbours | _bit(earlier), number
                    number = shape.arcs[number].next
                rank = links + int64(shape.vertices[vertex].degree > 1)
                merit = (rank << 40) - domain_of(matcher, vertex).size
                if (position == 0 and vertex == root) or (links > 0 and merit > best):
                    place.vertex, place.neighbours, place.anchor = vertex, neighbours, anchor
                    place.closes_cycle, best = links > 1, merit
        slots[place.vertex].place = position
        place.base = domain_of(matcher, int64(place.vertex)).base
        if position == 0 or not leaves_last or shape.vertices[place.vertex].degree > 1:
            facts.core_count = position + 1


@inlined
def _arcs_for(matcher: Matcher, number: int) -> tuple[int, int]:
    """The arcs of the graph to the images that an arc of the pattern allows its start."""
    back = matcher.shape.arcs[number ^ 1]
    image = matcher.slots[matcher.shape.arcs[number].target].image
    return arcs_of(matcher.host, image, int64(back.kind))


@subroutine
def confine(matcher: Matcher, root_image: int) -> None:
    """Let each place use only what walks from this image reach, along the pattern's shortest paths.

    That keeps the search for a long cycle from straying too far to return.
    """
    facts, places, slots, shape = matcher.facts[0], matcher.places, matcher.slots, matcher.shape
    words, offset = matcher.words, 2 * facts.width
    for position in range(facts.vertex_count):
        slot = slots[places[position].vertex]
        places[position].base, places[position].visit = slot.base + offset, NONE
        for word in range(slot.first_word, slot.end_word):
            words[slot.base + offset + word] = 0
    words[places[0].base + (root_image >> 6)] = 1 << (root_image & 63)
    places[0].queued, places[0].visit, count = 0, 0, 1
    for done in range(facts.vertex_count):
        near = places[places[done].queued]
        number = shape.vertices[near.vertex].first_arc
        while number != NONE:
            arc = shape.arcs[number]
            far = places[slots[arc.target].place]
            if far.visit == NONE:
                places[count].queued, far.visit, count = slots[arc.target].place, 0, count + 1
                _walk_on(matcher, near, int64(arc.kind), far)
            number = arc.next


@inlined
def _walk_on(matcher: Matcher, near: Record, kind: int, far: Record) -> None:
    words, slot, domain = matcher.words, matcher.slots[near.vertex], domain_of(matcher, far.vertex)
    for word in range(slot.first_word, slot.end_word):
        bits = words[near.base + word]
        while bits:
            first, end = arcs_of(matcher.host, (word << 6) + lowest_bit(bits), kind)
            matcher.facts[0].effort -= end - first
            for arc in range(first, end):
                image = int64(matcher.host.targets[arc])
                bit = words[domain.base + (image >> 6)] & 1 << (image & 63)
                words[far.base + (image >> 6)] |= bit
            bits &= bits - 1


@inlined
def _is_earlier(matcher: Matcher, number: int, position: int) -> bool:
    return bool(matcher.slots[matcher.shape.arcs[number].target].place < position)


@inlined
def _enter(matcher: Matcher, place: Record, position: int) -> None:
    """Start on the arcs from the neighbour that has the fewest."""
    place.arc, place.end = _arcs_for(matcher, place.anchor)
    place.conflicts = place.neighbours
    number = matcher.shape.vertices[place.vertex].first_arc if place.closes_cycle else NONE
    while number != NONE:
        if _is_earlier(matcher, int64(number), position):
            first, end = _arcs_for(matcher, int64(number))
            if end - first < place.end - place.arc:
                place.arc, place.end, place.anchor = first, end, number
        number = matcher.shape.arcs[number].next


@inlined
def _is_free(matcher: Matcher, arc: int) -> bool:
    return not (matcher.facts[0].avoids_edges and matcher.taken_edges[matcher.host.edges[arc]])


@inlined
def _has_other_edges(matcher: Matcher, place: Record, position: int, image: int) -> bool:
    """The domain has seen to the loops, unless their edges may be taken."""
    shape, avoids = matcher.shape, matcher.facts[0].avoids_edges
    number = shape.vertices[place.vertex].first_arc if place.closes_cycle or avoids else NONE
    while number != NONE:
        other = matcher.slots[shape.arcs[number].target]
        if number != place.anchor and other.place <= position:
            end = image if other.place == position else other.image
            arc = arc_between(matcher.host, image, int64(shape.arcs[number].kind), end)
            if arc == NONE or not _is_free(matcher, arc):
                return False
        number = shape.arcs[number].next
    return True


@inlined
def _assign(matcher: Matcher, position: int, image: int) -> None:
    matcher.slots[matcher.places[position].vertex].image, matcher.owners[image] = image, position


@inlined
def release(matcher: Matcher, first: int, end: int) -> None:
    for position in range(first, end):
        matcher.owners[matcher.slots[matcher.places[position].vertex].image] = NONE


@inlined
def _place_leaf(matcher: Matcher, leaf: int) -> int:
    """Give a leaf an image, moving other leaves if need be. Return 0, or else the conflicts."""
    facts, places, host = matcher.facts[0], matcher.places, matcher.host
    facts.clock += 1
    places[0].queued, places[leaf].visit = leaf, facts.clock
    done, count, conflicts = 0, 1, 0
    while done < count:
        position = places[done].queued
        done, conflicts = done + 1, conflicts | places[position].neighbours
        first, end = _arcs_for(matcher, places[position].anchor)
        facts.effort -= 1
        for arc in range(first, end):
            image = int64(host.targets[arc])
            if not has(matcher.words, places[position].base, image) or not _is_free(matcher, arc):
                continue
            owner = int64(matcher.owners[image])
            if owner == NONE:
                while position != leaf:
                    given_up = matcher.slots[places[position].vertex].image
                    _assign(matcher, position, image)
                    position, image = places[position].wanted_by, given_up
                _assign(matcher, leaf, image)
                return 0
            if owner < facts.core_count:
                conflicts |= _bit(owner)
            elif owner != TAKEN and places[owner].visit != facts.clock:
                places[owner].visit, places[owner].wanted_by = facts.clock, position
                places[count].queued, count = owner, count + 1
    return conflicts


@inlined
def _place_leaves(matcher: Matcher) -> int:
    facts = matcher.facts[0]
    for leaf in range(facts.core_count, facts.vertex_count):
        conflicts = _place_leaf(matcher, leaf)
        if conflicts:
            release(matcher, facts.core_count, leaf)
            return conflicts
    return 0


@inlined
def _advance(matcher: Matcher, place: Record, position: int) -> bool:
    """Give a place its next possible image."""
    first = place.arc
    for arc in range(first, place.end):
        image = int64(matcher.host.targets[arc])
        if has(matcher.words, place.base, image):
            owner = matcher.owners[image]
            if owner != NONE:
                place.conflicts |= _bit(int64(owner)) if owner != TAKEN else 0
            elif _is_free(matcher, arc) and _has_other_edges(matcher, place, position, image):
                place.arc = arc + 1
                matcher.facts[0].effort -= 4 + arc - first
                _assign(matcher, position, image)
                return True
    matcher.facts[0].effort -= 4 + place.end - first
    return False


@subroutine
def embed(matcher: Matcher, root_image: int, effort: int, resumes: bool) -> int:
    """Seek an embedding with this image for the first place. One that is FOUND must be released.

    It `resumes` after the last one found, if no leaves are placed apart.
    """
    facts, places = matcher.facts[0], matcher.places
    position, conflicts, last_effort = facts.core_count, int64(-1), facts.effort - effort
    if not resumes:
        if not _has_other_edges(matcher, places[0], int64(0), root_image):
            return ABSENT
        _assign(matcher, int64(0), root_image)
        position, conflicts = 1, 0
    while True:
        if conflicts:
            back = position - 1
            while back > 0 and not conflicts & _bit(back):
                back -= 1
            if back == 0 or facts.effort < last_effort or matcher.control[0].status != RUNNING:
                release(matcher, int64(0), position)
                return ABSENT if back == 0 else GAVE_UP
            release(matcher, back, position)
            position = back
            places[position].conflicts |= conflicts
        elif position < facts.core_count:
            _enter(matcher, places[position], position)
        else:
            conflicts = _place_leaves(matcher)
            if conflicts == 0:
                return FOUND
            continue
        if _advance(matcher, places[position], position):
            position, conflicts = position + 1, 0
        else:
            conflicts = places[position].conflicts
