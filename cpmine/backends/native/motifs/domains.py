"""The domain of a pattern vertex: the vertices of the graph that it may still map to.

A pattern's frame is a run of words with all its domains, then the part of each that an embedding
has confirmed, then the part within reach of one vertex. Vertices that a symmetry exchanges, an
orbit, share one domain.
"""

from typing import NamedTuple

from cpmine.backends.native.motifs.host import Host, arcs_of
from cpmine.jit import Array, Record, inlined, int64, record, subroutine
from cpmine.jit.intrinsics import lowest_bit, popcount
from cpmine.languages.subgraph.matching import next_match, start_match
from cpmine.languages.subgraph.shape import NONE, Shape
from cpmine.languages.subgraph.steps import unpack

# Any part of the symmetries is of use, and some patterns have very many.
_MOST_SYMMETRIES = 64
UNLIMITED = 1 << 40

FACTS = record(
    size="i8",
    vertex_count="i8",
    width="i8",  # the words of all the domains
    clock="i8",
    effort="i8",  # the steps that matching may still take
    core_count="i8",  # the places before the leaves
    avoids_edges="?",
)
# Vertex v is in the domain if it is in word `base + (v >> 6)`. `orbit` is its orbit's first vertex,
# which keeps the counts. `changed` and `revised` are times of the clock.
SLOT = record(
    base="i8",
    first_word="i8",
    end_word="i8",
    orbit="i8",
    size="i8",
    inherited_size="i8",
    confirmed="i8",
    changed="i8",
    revised="i8",
    turn="i8",
    place="i8",
    image="i8",
)


class Matcher(NamedTuple):
    host: Host
    control: Array
    words: Array
    shape: Shape
    facts: Array
    slots: Array
    symmetry: Array
    places: Array
    owners: Array
    """For each vertex of the graph, the place that has it as its image, or NONE."""
    taken_edges: Array


@inlined
def has(words: Array, base: int, vertex: int) -> bool:
    return bool(words[base + (vertex >> 6)] >> (vertex & 63) & 1)


@inlined
def domain_of(matcher: Matcher, vertex: int) -> Record:
    return matcher.slots[matcher.slots[vertex].orbit]


@inlined
def label_of(matcher: Matcher, vertex: int) -> int:
    shape, kinds = matcher.shape, matcher.host.kinds
    return int64(kinds[shape.arcs[shape.vertices[vertex].first_arc].kind].source_label)


@subroutine
def lay_out(matcher: Matcher, size: int, vertex_count: int, frame: int) -> int:
    """Point the slots at a frame for the first steps of the shape. Return where the frame ends."""
    facts, width = matcher.facts[0], 0
    for vertex in range(vertex_count):
        slot, label = matcher.slots[vertex], label_of(matcher, vertex)
        slot.first_word = matcher.host.label_words[label]
        slot.end_word = matcher.host.label_words[label + 1]
        slot.base, slot.orbit = frame + width - slot.first_word, vertex
        width += slot.end_word - slot.first_word
    facts.size, facts.vertex_count, facts.width = size, vertex_count, width
    return frame + 3 * width


@subroutine
def narrow(matcher: Matcher, slot: Record, words: Array, base: int) -> int:
    """Keep in a domain only what another set has, and return how much that is."""
    size = 0
    for word in range(slot.first_word, slot.end_word):
        matcher.words[slot.base + word] &= words[base + word]
        size += popcount(matcher.words[slot.base + word])
    slot.size = size
    return size


@inlined
def _unite(slots: Array, vertex_count: int, first: int, second: int) -> None:
    low = min(slots[first].orbit, slots[second].orbit)
    high = max(slots[first].orbit, slots[second].orbit)
    for vertex in range(high, vertex_count if low < high else high):
        if slots[vertex].orbit == high:
            slots[vertex].orbit = low


@subroutine
def share_in_orbits(matcher: Matcher) -> None:
    """Find the orbits, give each the intersection of its domains, and count what they have."""
    facts, slots, shape, match = matcher.facts[0], matcher.slots, matcher.shape, matcher.symmetry
    count, start = facts.vertex_count, int64(0)
    start_match(match, shape.steps, start, facts.size)
    for edge in range(1, facts.size):
        if match[edge].twin:
            _unite(slots, count, unpack(shape.steps[edge - 1])[1], unpack(shape.steps[edge])[1])
    for _ in range(_MOST_SYMMETRIES):
        if not next_match(match, shape.steps, start, facts.size, shape, start, count):
            break
        for vertex in range(count):
            _unite(slots, count, vertex, int64(match[vertex].image))
    for vertex in range(count):
        slot = slots[vertex]
        narrow(matcher, domain_of(matcher, vertex), matcher.words, slot.base)
        slot.confirmed, slot.changed, slot.revised = 0, facts.clock, facts.clock
        for word in range(slot.first_word, slot.end_word):
            slot.confirmed += popcount(matcher.words[slot.base + facts.width + word])


@subroutine
def spread_in_orbits(matcher: Matcher) -> None:
    """Leave each vertex's own domain in the frame, for the patterns that grow from this one."""
    for vertex in range(matcher.facts[0].vertex_count):
        if matcher.slots[vertex].orbit != vertex:
            narrow(matcher, matcher.slots[vertex], matcher.words, domain_of(matcher, vertex).base)


@inlined
def has_shrunk(before: int, size: int) -> bool:
    """Passing on a smaller change costs more than matching a few vertices in vain."""
    return 16 * (before - size) > before


@inlined
def note_change(matcher: Matcher, slot: Record) -> None:
    matcher.facts[0].clock += 1
    slot.changed = matcher.facts[0].clock


@inlined
def _revise(matcher: Matcher, slot: Record, kind: int, base: int, needed: int, arcs: int) -> None:
    """Keep the vertices with so many `arcs` of a kind, of which `needed` end in another domain."""
    host, words = matcher.host, matcher.words
    for word in range(slot.first_word, slot.end_word):
        bits = words[slot.base + word] & ~words[slot.base + matcher.facts[0].width + word]
        while bits:
            vertex = (word << 6) + lowest_bit(bits)
            arc, end = arcs_of(host, vertex, kind)
            lacking, end = needed, end if arc + arcs <= end else arc
            while lacking and arc < end:
                lacking -= has(words, base, int64(host.targets[arc]))
                arc += 1
            words[slot.base + word] ^= bits & -bits if lacking else 0
            slot.size -= lacking > 0
            bits &= bits - 1


@inlined
def _revise_vertex(matcher: Matcher, vertex: int) -> None:
    shape, slots, slot = matcher.shape, matcher.slots, matcher.slots[vertex]
    number = shape.vertices[vertex].first_arc
    while number != NONE:
        arc = shape.arcs[number]
        other, needed, arcs, is_first = domain_of(matcher, int64(arc.target)), 0, 0, True
        alike = shape.vertices[vertex].first_arc
        while alike != NONE:
            is_twin = shape.arcs[alike].kind == arc.kind
            arcs += is_twin
            is_twin &= slots[shape.arcs[alike].target].orbit == other.orbit
            needed, is_first = needed + is_twin, is_first and not (is_twin and alike < number)
            alike = shape.arcs[alike].next
        if is_first and other.changed > slot.revised:
            _revise(matcher, slot, int64(arc.kind), other.base, needed, arcs)
        number = arc.next


@subroutine
def make_consistent(matcher: Matcher, floor: int) -> int:
    """Drop what lacks the neighbours that its vertex needs. Return the least size of a domain."""
    facts, goes_on, least = matcher.facts[0], True, int64(UNLIMITED)
    while goes_on:
        goes_on = False
        for vertex in range(facts.vertex_count - 1, -1, -1):
            slot = matcher.slots[vertex]
            if slot.orbit == vertex:
                before = slot.size
                _revise_vertex(matcher, vertex)
                slot.revised, least = facts.clock, min(least, slot.size)
                if least < floor:
                    return least
                if has_shrunk(before, slot.size):
                    note_change(matcher, slot)
                    goes_on = True
    return least
