"""A graph that grows and shrinks by one edge at a time, as kernels hold a pattern."""

from typing import NamedTuple

import numpy as np

from cpmine.jit import Array, inlined, int64, record
from cpmine.languages.subgraph.steps import is_forward, unpack

NONE = -1

# `parent` is the vertex whose forward step, number `edge`, introduced this one.
VERTEX = record(first_arc="i4", degree="i4", parent="i4", edge="i4")
# Edge e has arcs 2e and 2e + 1, one from each end. A loop uses only the first.
ARC = record(target="i4", kind="i4", next="i4")


class Shape(NamedTuple):
    steps: Array
    vertices: Array
    arcs: Array


def new_shape(most_edges: int, most_vertices: int | None = None) -> Shape:
    vertices = np.zeros(most_vertices or most_edges + 1, VERTEX)
    shape = Shape(np.zeros(most_edges, np.int64), vertices, np.zeros(2 * most_edges, ARC))
    reset_shape(shape)
    return shape


def reset_shape(shape: Shape, vertices: int | None = None) -> None:
    shape.vertices[:vertices] = (NONE, 0, NONE, NONE)


@inlined
def link_arc(shape: Shape, number: int, source: int, target: int, kind: int) -> None:
    arc, vertex = shape.arcs[number], shape.vertices[source]
    arc.target, arc.kind, arc.next = target, kind, vertex.first_arc
    vertex.first_arc = number
    vertex.degree += 1


@inlined
def push_step(shape: Shape, kinds: Array, edge: int, step: int) -> None:
    source, target, kind = unpack(step)
    shape.steps[edge] = step
    if is_forward(step):
        shape.vertices[target].parent = source
        shape.vertices[target].edge = edge
    link_arc(shape, 2 * edge, source, target, kind)
    if source != target:
        link_arc(shape, 2 * edge + 1, target, source, int64(kinds[kind].reverse))


@inlined
def pop_step(shape: Shape, edge: int) -> None:
    source, target, _ = unpack(shape.steps[edge])
    for end in range(1 if source == target else 2):
        vertex = shape.vertices[target if end else source]
        vertex.first_arc = shape.arcs[2 * edge + end].next
        vertex.degree -= 1


@inlined
def has_edge(shape: Shape, source: int, target: int, kind: int) -> bool:
    number = shape.vertices[source].first_arc
    while number != NONE:
        arc = shape.arcs[number]
        if arc.target == target and arc.kind == kind:
            return True
        number = arc.next
    return False
