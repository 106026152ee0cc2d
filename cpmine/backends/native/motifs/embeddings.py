"""Listing the embeddings of the current pattern: all of them, or some that do not overlap."""

from cpmine.backends.native.control import RUNNING
from cpmine.backends.native.motifs.domains import Matcher, domain_of, has
from cpmine.backends.native.motifs.host import arc_between, arcs_of
from cpmine.backends.native.motifs.matching import (
    ABSENT,
    FOUND,
    TAKEN,
    choose_order,
    embed,
    release,
)
from cpmine.jit import Array, inlined, int64, kernel
from cpmine.languages.subgraph.shape import NONE
from cpmine.languages.subgraph.steps import unpack

ALL, VERTEX_DISJOINT, EDGE_DISJOINT = range(3)
OUT_OF_EFFORT = -1
_EFFORT_FOR_GREED = 20_000


@inlined
def _write_row(matcher: Matcher, rows: Array, row: int, selection: int) -> None:
    facts, slots = matcher.facts[0], matcher.slots
    start = row * (facts.vertex_count + facts.size)
    for vertex in range(facts.vertex_count):
        rows[start + vertex] = slots[vertex].image
    for edge in range(facts.size):
        source, target, kind = unpack(matcher.shape.steps[edge])
        arc = arc_between(matcher.host, slots[source].image, kind, slots[target].image)
        rows[start + facts.vertex_count + edge] = matcher.host.edges[arc]
        matcher.taken_edges[matcher.host.edges[arc]] = selection == EDGE_DISJOINT


@inlined
def _give_back(matcher: Matcher, rows: Array, count: int) -> None:
    facts = matcher.facts[0]
    width = facts.vertex_count + facts.size
    for entry in range(count * width):
        if entry % width < facts.vertex_count:
            matcher.owners[rows[entry]] = NONE
        else:
            matcher.taken_edges[rows[entry]] = False
    facts.avoids_edges = False


@kernel
def list_embeddings(matcher: Matcher, root: int, selection: int, rows: Array) -> int:
    """Fill rows with the images of the vertices and then of the edges. Return their number."""
    facts, slot, count, is_cut = matcher.facts[0], matcher.slots[root], 0, False
    most = len(rows) // max(1, facts.vertex_count + facts.size)
    facts.avoids_edges = selection == EDGE_DISJOINT
    choose_order(matcher, root, selection != ALL)
    for image in range(slot.first_word << 6, slot.end_word << 6):
        outcome, resumes = int64(FOUND if has(matcher.words, slot.base, image) else ABSENT), False
        while outcome == FOUND and count < most and (resumes or matcher.owners[image] != TAKEN):
            effort = facts.effort if selection == ALL else _EFFORT_FOR_GREED
            outcome = embed(matcher, image, effort, resumes)
            is_cut |= selection == ALL and outcome not in (FOUND, ABSENT)
            if outcome == FOUND:
                _write_row(matcher, rows, count, selection)
                count, resumes = count + 1, selection == ALL
                if selection == EDGE_DISJOINT:
                    release(matcher, int64(0), facts.vertex_count)
                for vertex in range(facts.vertex_count if selection == VERTEX_DISJOINT else 0):
                    matcher.owners[matcher.slots[vertex].image] = TAKEN
        if is_cut or count == most or matcher.control[0].status != RUNNING:
            is_cut |= matcher.control[0].status != RUNNING
            break
    _give_back(matcher, rows, count)
    return OUT_OF_EFFORT if is_cut else count


@kernel
def share_out_arcs(matcher: Matcher) -> int:
    """Edge-disjoint embeddings through one image each use some of its arcs of a kind."""
    shape, most = matcher.shape, len(matcher.host.targets)
    for number in range(2 * matcher.facts[0].size):
        source, target, kind = unpack(shape.steps[number >> 1])
        if number & 1:
            source, kind = target, int64(matcher.host.kinds[kind].reverse)
        uses, arc, slot, total = 0, shape.vertices[source].first_arc, domain_of(matcher, source), 0
        while arc != NONE:
            uses, arc = uses + (shape.arcs[arc].kind == kind), shape.arcs[arc].next
        for image in range(slot.first_word << 6, slot.end_word << 6):
            if has(matcher.words, slot.base, image):
                first, end = arcs_of(matcher.host, image, kind)
                total += (end - first) // uses
        most = min(most, total)
    return most
