"""Listing the embeddings of the current pattern: all of them, or some that do not overlap."""

from cpmine.backends.native.control import RUNNING
from cpmine.backends.native.motifs.domains import Matcher, has
from cpmine.backends.native.motifs.host import arc_between
from cpmine.backends.native.motifs.matching import (
    ABSENT,
    FOUND,
    TAKEN,
    choose_order,
    embed,
    release,
)
from cpmine.jit import Array, inlined, int64, kernel
from cpmine.languages.subgraph.steps import unpack

ALL, VERTEX_DISJOINT, EDGE_DISJOINT = range(3)
OUT_OF_EFFORT = -1
_EFFORT_FOR_GREED = 20_000


@inlined
def _write_row(matcher: Matcher, rows: Array, row: int, which: int) -> None:
    facts, slots = matcher.facts[0], matcher.slots
    start = row * (facts.vertex_count + facts.size)
    for vertex in range(facts.vertex_count):
        rows[start + vertex] = slots[vertex].image
    for edge in range(facts.size):
        source, target, kind = unpack(matcher.shape.steps[edge])
        arc = arc_between(matcher.host, slots[source].image, kind, slots[target].image)
        rows[start + facts.vertex_count + edge] = matcher.host.edges[arc]
        matcher.taken_edges[matcher.host.edges[arc]] = which == EDGE_DISJOINT


@inlined
def _give_back(matcher: Matcher, rows: Array, count: int) -> None:
    facts = matcher.facts[0]
    width = facts.vertex_count + facts.size
    for entry in range(count * width):
        if entry % width < facts.vertex_count:
            matcher.owners[rows[entry]] = -1
        else:
            matcher.taken_edges[rows[entry]] = False
    facts.avoids_edges = False


@kernel
def list_embeddings(matcher: Matcher, root: int, which: int, rows: Array) -> int:
    """Fill rows with the images of the vertices and then of the edges. Return their number."""
    facts, slot, count, is_cut = matcher.facts[0], matcher.slots[root], 0, False
    most = len(rows) // max(1, facts.vertex_count + facts.size)
    facts.avoids_edges = which == EDGE_DISJOINT
    choose_order(matcher, root, which != ALL)
    for image in range(slot.first_word << 6, slot.end_word << 6):
        outcome, resumes = int64(FOUND if has(matcher.words, slot.base, image) else ABSENT), False
        while outcome == FOUND and count < most and (resumes or matcher.owners[image] != TAKEN):
            effort = facts.effort if which == ALL else _EFFORT_FOR_GREED
            outcome = embed(matcher, image, effort, resumes)
            is_cut |= which == ALL and outcome not in (FOUND, ABSENT)
            if outcome == FOUND:
                _write_row(matcher, rows, count, which)
                count, resumes = count + 1, which == ALL
                if which == EDGE_DISJOINT:
                    release(matcher, int64(0), facts.vertex_count)
                for vertex in range(facts.vertex_count if which == VERTEX_DISJOINT else 0):
                    matcher.owners[matcher.slots[vertex].image] = TAKEN
        if is_cut or count == most or matcher.control[0].status != RUNNING:
            is_cut |= matcher.control[0].status != RUNNING
            break
    _give_back(matcher, rows, count)
    return OUT_OF_EFFORT if is_cut else count
