"""A round length of window that suits some times."""

from itertools import pairwise
from typing import Any

from cpmine.data.times import Times
from cpmine.parsing.network_keys import SECONDS

_ROUND_SECONDS = (1, 10, 60, 600, 3600, 4 * 3600, 86_400, *(604_800 << n for n in range(30)))
_ROUND_NUMBERS = tuple(
    float(f"{digit}e{power}") for power in range(-20, 300) for digit in (1, 2, 5)
)
_MOST_SNAPSHOTS = 60


def window_for(edges: Times, nodes: Times | None = None) -> dict[str, Any]:
    """That of the attributes if they have times, and else one that makes few snapshots."""
    in_seconds = not edges.are_numbers or 10**9 <= edges.moments[0] < 10**10
    if nodes and nodes.moments[1:]:
        if set(edges.moments) <= set(nodes.moments):
            return {}
        size: Any = min(later - earlier for earlier, later in pairwise(nodes.moments))
    elif len(edges.moments) <= _MOST_SNAPSHOTS:
        return {}
    else:
        least = (edges.moments[-1] - edges.moments[0]) / _MOST_SNAPSHOTS
        sizes = _ROUND_SECONDS if in_seconds else _ROUND_NUMBERS
        size = next(each for each in sizes if each >= least)
    if not in_seconds:
        return {"window": float(size)}
    unit = next((name for name, seconds in reversed(SECONDS.items()) if size % seconds == 0), "s")
    return {"window": f"{float(size / SECONDS[unit]):g}{unit}"}
