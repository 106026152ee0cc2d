"""Minimum image support: confirming or dropping each vertex of the domains, as far as needed."""

from cpmine.backends.native.control import RUNNING
from cpmine.backends.native.motifs.domains import (
    Matcher,
    domain_of,
    has,
    make_consistent,
    note_change,
)
from cpmine.backends.native.motifs.matching import (
    ABSENT,
    FOUND,
    choose_order,
    confine,
    embed,
    release,
)
from cpmine.jit import Record, boolean, inlined, int64, subroutine
from cpmine.jit.intrinsics import lowest_bit
from cpmine.languages.subgraph.shape import NONE

# Hard vertices wait, since easy ones often settle the matter.
_FIRST_EFFORT, _EFFORT_GROWTH = 2000, 8


@inlined
def _confirm(matcher: Matcher) -> None:
    facts = matcher.facts[0]
    for vertex in range(facts.vertex_count):
        slot, image = domain_of(matcher, vertex), matcher.slots[vertex].image
        slot.confirmed += not has(matcher.words, slot.base + facts.width, image)
        matcher.words[slot.base + facts.width + (image >> 6)] |= 1 << (image & 63)
    release(matcher, int64(0), facts.vertex_count)


@inlined
def known_range(matcher: Matcher) -> tuple[int, int]:
    low = high = matcher.slots[0].size
    for vertex in range(matcher.facts[0].vertex_count):
        slot = domain_of(matcher, vertex)
        low, high = min(low, slot.confirmed), min(high, slot.size)
    return low, high


@inlined
def _smallest_waiting(matcher: Matcher, turn: int, enough: int) -> int:
    best = int64(NONE)
    for vertex in range(matcher.facts[0].vertex_count):
        slot = matcher.slots[vertex]
        waits = slot.orbit == vertex and slot.turn != turn and slot.confirmed < enough
        if waits and (best == NONE or slot.size < matcher.slots[best].size):
            best = vertex
    return best


@inlined
def _test_domain(matcher: Matcher, slot: Record, floor: int, enough: int, effort: int) -> None:
    """Go from high degrees down: their embeddings are found soonest."""
    words, facts = matcher.words, matcher.facts[0]
    for word in range(slot.end_word - 1, slot.first_word - 1, -1):
        bits = words[slot.base + word] & ~words[slot.base + facts.width + word]
        while bits:
            if slot.confirmed >= enough or slot.size < floor or facts.effort < 0:
                return
            image = (word << 6) + lowest_bit(bits)
            if effort > _FIRST_EFFORT and facts.size >= facts.vertex_count:
                confine(matcher, image)
            outcome = embed(matcher, image, effort, boolean(False))
            if outcome == FOUND:
                _confirm(matcher)
            elif outcome == ABSENT:
                words[slot.base + word] ^= bits & -bits
                slot.size -= 1
            bits &= (bits - 1) & ~words[slot.base + facts.width + word]


@subroutine
def count_images(matcher: Matcher, floor: int, is_exact: bool) -> bool:
    """Find the support, or only whether it reaches the floor. False if the effort runs out."""
    facts, effort = matcher.facts[0], _FIRST_EFFORT
    facts.clock += 1
    turn = facts.clock
    while True:
        low, high = known_range(matcher)
        enough = high if is_exact else floor
        if high < floor or low >= enough:
            return True
        if facts.effort < 0 or matcher.control[0].status != RUNNING:
            return False
        vertex = _smallest_waiting(matcher, turn, enough)
        if vertex == NONE:
            facts.clock += 1
            turn, effort = facts.clock, min(_EFFORT_GROWTH * effort, 1 << 56)
            continue
        slot = matcher.slots[vertex]
        slot.turn, before = turn, slot.size
        choose_order(matcher, vertex, boolean(True))
        _test_domain(matcher, slot, floor, enough, effort)
        if floor <= slot.size < before:
            note_change(matcher, slot)
            make_consistent(matcher, floor)
