"""All the arcs of a vertex in one word, for graphs that are as small and sparse as molecules.

The search waits for memory more than it computes. Such a graph fills a few cache lines, which can
be fetched ahead, and it is read without the branches that no processor could predict.
"""

from cpmine.jit import Array, inlined, int64
from cpmine.jit.intrinsics import prefetch

# From its low end, a lane has a target, whether that is a leaf, and a code. An empty one is 0.
LANES, _LANE_BITS, _LEAF, _CODE_SHIFT = 4, 16, 64, 7
_EVERY_LANE = 0x0001_0001_0001_0001
MOST_VERTICES, MOST_CODES = 64, 256


@inlined
def code_of(kinds: Array, kind: int) -> int:
    """Frequent kinds come last, and get low codes. This also turns a code back into its kind."""
    return len(kinds) - kind


@inlined
def as_lane(position: int, code: int, target: int, is_leaf: bool) -> int:
    return (code << _CODE_SHIFT | _LEAF * is_leaf | target) << _LANE_BITS * position


@inlined
def read_lane(word: int, position: int) -> tuple[int, int]:
    """Its code and its target."""
    lane = word >> _LANE_BITS * position & (1 << _LANE_BITS) - 1
    return lane >> _CODE_SHIFT, lane & _LEAF - 1


@inlined
def targets_by_code(word: int, code: int, only_leaves: bool) -> int:
    """A mask of the vertices that the arcs with a code lead to."""
    # No lane has the code MOST_CODES, and a higher one would run into the next lane.
    differences = word ^ (min(code, MOST_CODES) << _CODE_SHIFT | _LEAF * only_leaves) * _EVERY_LANE
    targets = 0
    for position in range(LANES):
        lane = differences >> _LANE_BITS * position & (1 << _LANE_BITS) - 1
        targets |= int64(lane < (_LEAF if only_leaves else 2 * _LEAF)) << (lane & _LEAF - 1)
    return targets


@inlined
def fetch_graph(words: Array, base: int) -> None:
    """The first 32 vertices."""
    for offset in range(0, 40, 8):
        prefetch(words, base + offset)
