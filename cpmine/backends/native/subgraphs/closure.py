"""Tests that let the search itself keep closed or maximal patterns."""

from typing import NamedTuple

import numpy as np

from cpmine.backends.native.subgraphs import hooks
from cpmine.backends.native.subgraphs.embeddings import (
    END,
    START,
    arcs_of,
    next_arc,
    next_row,
    preimage,
)
from cpmine.backends.native.subgraphs.extensions import count, reserve_hits
from cpmine.backends.native.subgraphs.growth import position_of
from cpmine.backends.native.subgraphs.hooks import discover
from cpmine.backends.native.subgraphs.index import Index
from cpmine.backends.native.subgraphs.state import Frontier, Store
from cpmine.jit import Array, Record, implements, inlined, int64
from cpmine.languages.subgraph.shape import NONE, Shape, has_edge
from cpmine.languages.subgraph.steps import backward_step, forward_step, is_forward, unpack

# A flood that grows past this many vertices gives up and counts as reaching the pattern.
_LONGEST_FLOOD = 128


class Flood(NamedTuple):
    stamps: Array
    queue: Array


def new_flood(most_vertices: int) -> Flood:
    return Flood(np.zeros(most_vertices, np.int64), np.zeros(_LONGEST_FLOOD, np.int64))


@implements(hooks.has_extension, Index)
def _has_extension(
    index: Index, store: Store, frontier: Frontier, shape: Shape, floor: int, may_add_vertex: bool
) -> bool:
    level = store.levels[store.control[0].depth]
    first = level.end_candidate
    for slot in range(level.first_candidate, first):
        if frontier.candidates[slot].support >= floor:
            return True
    for source in range(level.vertex_count):
        end = discover(index, store, frontier, shape, source, int64(0), floor, first)
        for slot in range(first, end):
            candidate = frontier.candidates[slot]
            if is_forward(candidate.step) and not may_add_vertex:
                continue
            if not reserve_hits(store, frontier, level, candidate):
                return False
            if count(index, store, frontier, candidate, floor - 1, floor):
                return True
    return False


@inlined
def _is_candidate(frontier: Frontier, level: Record, step: int) -> bool:
    end = level.end_candidate
    return bool(position_of(frontier.candidates, level.first_candidate, end, step) < end)


@inlined
def _is_out_of_reach(
    index: Index, store: Store, frontier: Frontier, flood: Flood, base: int, row: int, vertex: int
) -> bool:
    """Whether no descendant can use a free vertex: no free path joins it to a candidate's arc."""
    control = store.control[0]
    level = store.levels[control.depth]
    control.stamp += 1
    flood.stamps[vertex], flood.queue[0] = control.stamp, vertex
    done, queued = 0, 1
    while done < queued:
        entry = base + flood.queue[done]
        done += 1
        for number in range(index.vertices[entry].first_arc, index.vertices[entry + 1].first_arc):
            kind, target = index.arcs[number].kind, int64(index.arcs[number].target)
            if kind < control.root_kind or flood.stamps[target] == control.stamp:
                continue
            seen = preimage(store, row, level.vertex_count, target)
            if seen != NONE:
                way_in = forward_step(seen, level.vertex_count, int64(index.kinds[kind].reverse))
                if _is_candidate(frontier, level, way_in):
                    return False
            elif queued == len(flood.queue):
                return False
            else:
                flood.stamps[target], flood.queue[queued] = control.stamp, target
                queued += 1
    return True


@inlined
def _always_stays_open(
    index: Index, store: Store, frontier: Frontier, flood: Flood, step: int, far_end_too: bool
) -> bool:
    """Whether every embedding can take a step, if `far_end_too` to a vertex out of reach."""
    depth = store.control[0].depth
    source, _, _ = unpack(step)
    for number in range(store.levels[depth].first_stream, store.levels[depth].end_stream):
        stream = store.streams[number]
        row = int64(START)
        while True:
            row = next_row(index, store, depth, stream, row)
            if row <= END:
                break
            arc, end = arcs_of(index, store, stream, row, source)
            while True:
                arc = next_arc(index, store, stream, row, step, arc, end)
                if arc == end:
                    return False
                target = int64(index.arcs[arc].target)
                if not far_end_too or _is_out_of_reach(
                    index, store, frontier, flood, int64(stream.base), row, target
                ):
                    break
                arc += 1
    return True


@implements(hooks.no_descendant_is_closed, Index)
def _no_descendant_is_closed(
    index: Index, store: Store, frontier: Frontier, shape: Shape, flood: Flood
) -> bool:
    """Whether one edge extends every embedding of the pattern and of all its descendants.

    It is not enough that the edge extends every embedding of the pattern: a descendant might
    reach its far end by another way, around a ring, and do so in only some of the graphs.
    """
    level = store.levels[store.control[0].depth]
    stream = store.streams[level.first_stream]
    row = int64(stream.head)
    if row <= END:
        return False
    for source in range(level.vertex_count):
        arc, end = arcs_of(index, store, stream, row, source)
        if end - arc == shape.vertices[source].degree:
            continue
        for number in range(arc, end):
            kind = int64(index.arcs[number].kind)
            seen = preimage(store, row, level.vertex_count, int64(index.arcs[number].target))
            step = forward_step(source, level.vertex_count, kind)
            if seen != NONE:
                if seen > source or has_edge(shape, source, seen, kind):
                    continue
                step = backward_step(source, seen, kind)
            if _is_candidate(frontier, level, step):
                continue
            # The cheap pass comes first, because most steps fail it.
            passes = 2 if seen == NONE else 1
            while passes and _always_stays_open(
                index, store, frontier, flood, step, seen == NONE and passes == 1
            ):
                passes -= 1
            if passes == 0:
                return True
    return False
