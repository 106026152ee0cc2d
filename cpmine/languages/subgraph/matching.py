"""Subgraph isomorphism: finding one code, the needle, in a shape, the host."""

import numpy as np

from cpmine.jit import Array, inlined, record, subroutine
from cpmine.languages.subgraph.shape import NONE, Shape
from cpmine.languages.subgraph.steps import is_forward, unpack

# Entry i describes step i of the needle (`arc`, `twin`) and its vertex i (`image`, `degree`).
MATCH = record(arc="i4", image="i4", degree="i4", twin="?")


def new_match(most_edges: int) -> Array:
    return np.zeros(most_edges + 1, MATCH)


@subroutine
def start_match(match: Array, needles: Array, start: int, size: int) -> None:
    """Prepare to look for the `size` steps of `needles` from `start` on."""
    for vertex in range(size + 1):
        match[vertex].degree = 0
    for position in range(size):
        source, target, _ = unpack(needles[start + position])
        match[source].degree += 1
        match[target].degree += source != target
        match[position].twin = False
    # Like leaves of one vertex are interchangeable, so they take their arcs in one order only.
    for position in range(1, size):
        step, earlier = needles[start + position], needles[start + position - 1]
        source, target, kind = unpack(step)
        earlier_source, earlier_target, earlier_kind = unpack(earlier)
        if is_forward(min(step, earlier)) and source == earlier_source and kind == earlier_kind:
            match[position].twin = match[target].degree + match[earlier_target].degree == 2
    match[0].image = NONE


@inlined
def _fits(match: Array, host: Shape, step: int, vertex: int) -> bool:
    _, target, _ = unpack(step)
    if not is_forward(step):
        return bool(match[target].image == vertex)
    for earlier in range(target):
        if match[earlier].image == vertex:
            return False
    return bool(host.vertices[vertex].degree >= match[target].degree)


@subroutine
def next_match(
    match: Array, needles: Array, start: int, size: int, host: Shape, first: int, end: int
) -> bool:
    """Advance to the next embedding among host vertices `first` to `end`, if there is one."""
    position, arc = 0, NONE
    if match[0].image == NONE:
        match[0].image = first - 1
    else:
        position = size - 1
        arc = host.arcs[match[position].arc].next
    while True:
        step = needles[start + position]
        _, target, kind = unpack(step)
        while arc != NONE:
            if host.arcs[arc].kind == kind and _fits(match, host, step, host.arcs[arc].target):
                break
            arc = host.arcs[arc].next
        if arc != NONE:
            match[position].arc = arc
            match[target].image = host.arcs[arc].target
            position += 1
            if position == size:
                return True
            if match[position].twin:
                arc = host.arcs[arc].next
            else:
                source, _, _ = unpack(needles[start + position])
                arc = host.vertices[match[source].image].first_arc
        elif position > 0:
            position -= 1
            arc = host.arcs[match[position].arc].next
        elif match[0].image + 1 < end:
            match[0].image += 1
            arc = host.vertices[match[0].image].first_arc
        else:
            match[0].image = NONE
            return False
