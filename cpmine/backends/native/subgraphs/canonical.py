"""Is a code the least of all DFS codes of its pattern? Only that one is grown."""

import numpy as np

from cpmine.backends.native.control import RUNNING
from cpmine.jit import Array, Record, inlined, int64, record, subroutine
from cpmine.languages.subgraph.shape import NONE, Shape, pop_step, push_step
from cpmine.languages.subgraph.steps import backward_step, forward_step, is_forward, unpack

# A code that is beaten before its last step stays beaten whatever is added, in whichever order.
CANONICAL, BEATEN_AT_LAST_STEP, BEATEN_FOR_GOOD = range(3)

# A second walk over the pattern that has matched the code so far. Entry i describes step i
# (`arc`, `took_leaf`), vertex i (`image`, `preimage`) and edge i (`walked`).
WALK = record(arc="i4", image="i4", preimage="i4", took_leaf="?", walked="?")


def new_walk(most_edges: int) -> Array:
    return np.zeros(most_edges + 2, WALK)


@inlined
def _leaves_edges_behind(shape: Shape, walk: Array, last: int, source: int) -> bool:
    """Whether the walk could go on from a deeper vertex, where the code returns to `source`."""
    while last > source:
        if shape.vertices[walk[last].image].degree > shape.vertices[last].degree:
            return True
        last = shape.vertices[last].parent
    return False


@inlined
def _beaten_position(shape: Shape, walk: Array, control: Record, size: int, root: int) -> int:
    """Try every walk from a vertex. Return a position where one beats the code, or NONE."""
    walk[0].image, walk[root].preimage = root, 0
    position, last = 0, 0
    number = shape.vertices[root].first_arc
    walk[0].took_leaf = False
    while control.status == RUNNING:
        wanted = shape.steps[position]
        source, _, _ = unpack(wanted)
        while number != NONE:
            arc = shape.arcs[number]
            if not walk[number >> 1].walked:
                seen = int64(walk[arc.target].preimage)
                step = forward_step(source, last + 1, int64(arc.kind))
                if seen != NONE:
                    step = backward_step(source, seen, int64(arc.kind))
                if step < wanted:
                    return position
                if step == wanted and position + 1 < size:
                    # Like leaves of one vertex lead to the same codes.
                    leaf = shape.vertices[arc.target].degree == 1
                    if not (leaf and walk[position].took_leaf):
                        walk[position].took_leaf |= leaf
                        break
            number = arc.next
        if number != NONE:
            walk[position].arc = number
            walk[number >> 1].walked = True
            if is_forward(wanted):
                last += 1
                walk[last].image = shape.arcs[number].target
                walk[shape.arcs[number].target].preimage = last
            position += 1
            source, _, _ = unpack(shape.steps[position])
            if _leaves_edges_behind(shape, walk, last, source):
                return position
            walk[position].took_leaf = False
            number = shape.vertices[walk[source].image].first_arc
        elif position > 0:
            position -= 1
            number = walk[position].arc
            walk[number >> 1].walked = False
            if is_forward(shape.steps[position]):
                walk[walk[last].image].preimage = NONE
                last -= 1
            number = shape.arcs[number].next
        else:
            break
    walk[root].preimage = NONE
    return NONE


@subroutine
def judge_step(
    shape: Shape, kinds: Array, walk: Array, control: Record, size: int, step: int
) -> int:
    """Judge the code of `size` steps with one more. No kind may be less than its first."""
    push_step(shape, kinds, size, step)
    for entry in range(size + 2):
        walk[entry].preimage, walk[entry].walked = NONE, False
    _, _, first_kind = unpack(shape.steps[0])
    beaten_at = NONE
    # The newest edges come first: a code that was canonical without them is beaten near them.
    edge, tried_root = size, NONE
    while edge >= 0 and beaten_at == NONE:
        source, target, kind = unpack(shape.steps[edge])
        if kind >> 1 == first_kind >> 1:
            for end in range(2):
                root = source if end else target
                seen_kind = kind if end else kinds[kind].reverse
                if seen_kind == first_kind and root != tried_root and beaten_at == NONE:
                    tried_root = root
                    beaten_at = _beaten_position(shape, walk, control, size + 1, root)
        edge -= 1
    pop_step(shape, size)
    if beaten_at == NONE:
        return CANONICAL
    return BEATEN_AT_LAST_STEP if beaten_at == size else BEATEN_FOR_GOOD
