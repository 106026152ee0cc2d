"""A subgraph as a DFS code: one integer, a step, for each edge.

A step joins `source` to `target` by an edge of some kind. A forward step introduces its target
as the next vertex; a backward step closes a cycle. After a common prefix, steps compare as
integers in DFS order: backward before forward, then earlier targets or later sources, then kinds.
"""

from cpmine.jit import Array, inlined

KIND_BITS = 25
VERTEX_BITS = 18
MOST_KINDS = 1 << KIND_BITS
_LAST_VERTEX = (1 << VERTEX_BITS) - 1
_MAJOR_SHIFT = KIND_BITS + VERTEX_BITS
_FORWARD = 1 << (_MAJOR_SHIFT + VERTEX_BITS)
FIRST_STEP = 2 * _FORWARD
"""A spare bit. In text, it marks the step that also introduces vertex 0."""


@inlined
def forward_step(source: int, target: int, kind: int) -> int:
    return _FORWARD | (_LAST_VERTEX - source) << _MAJOR_SHIFT | target << KIND_BITS | kind


@inlined
def backward_step(source: int, target: int, kind: int) -> int:
    return target << _MAJOR_SHIFT | source << KIND_BITS | kind


@inlined
def is_forward(step: int) -> bool:
    return step >= _FORWARD


@inlined
def unpack(step: int) -> tuple[int, int, int]:
    """The source, target and kind of a step."""
    major = step >> _MAJOR_SHIFT & _LAST_VERTEX
    minor = step >> KIND_BITS & _LAST_VERTEX
    kind = step & (MOST_KINDS - 1)
    if step >= _FORWARD:
        return _LAST_VERTEX - major, minor, kind
    return minor, major, kind


@inlined
def comes_after(steps: Array, size: int, other: Array, other_size: int) -> bool:
    """Whether a code is later than another in DFS order. So, then, is every code it starts."""
    for position in range(min(size, other_size)):
        if steps[position] != other[position]:
            return bool(steps[position] > other[position])
    return size > other_size
