"""How the attributes of vertices move from each snapshot to the next."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cpmine.data.attributes import SIGNS, Attributes, Signed
from cpmine.data.coded import Integers
from cpmine.data.numbers import MISSING, Numbers
from cpmine.errors import QueryError, unknown

_DOUBT = 1e-12


class Changes(NamedTuple):
    kinds: Sequence[Signed]
    """By attribute, then sign, then level."""
    vertices: Integers
    times: Integers
    """The earlier of the two snapshots."""
    kind_numbers: Integers


def find_changes(attributes: Attributes, vertex_count: int) -> Changes:
    spec, cells, numbers = attributes.spec, [], []
    kinds: list[Signed] = []
    for named in spec.own_levels:
        if named.text not in attributes.numbers:
            raise QueryError(unknown("attribute", named.text, attributes.numbers), named.place)
    own = {named.text: levels for named, levels in spec.own_levels.items()}
    for name, values in attributes.numbers.items():
        ranks, steps = values.ranks(), own.get(name, spec.levels)
        old, new = ranks[:-vertex_count], ranks[vertex_count:]
        moved = np.flatnonzero((old != new) & (old != MISSING) & (new != MISSING))
        pairs = values.codes[moved], values.codes[moved + vertex_count]
        levels = np.sum([_reach(values, *pairs, step, spec.relative) for step in steps], axis=0)
        falls = new[moved] < old[moved]
        cells.append(moved[levels > 0])
        numbers.append((len(kinds) + falls * len(steps) + levels - 1)[levels > 0])
        kinds += [Signed(name, sign, level + 1) for sign in SIGNS for level in range(len(steps))]
    times, vertices = np.divmod(np.concatenate(cells), vertex_count)
    return Changes(kinds, vertices, times, np.concatenate(numbers))


def _reach(
    values: Numbers, old: Integers, new: Integers, step: Fraction, is_relative: bool
) -> NDArray[np.bool_]:
    """Which moves are at least a step. Floats decide all but the close calls."""
    if not step:
        return np.ones(len(old), bool)
    before, after = values.floats[old], values.floats[new]
    with np.errstate(invalid="ignore", over="ignore"):
        needed = float(step) * (np.abs(before) if is_relative else 1)
        excess = np.abs(after - before) - needed
        close = ~(np.abs(excess) > _DOUBT * (np.abs(before) + np.abs(after) + needed))
    pairs, pair_of_move = np.unique(
        old[close].astype(np.int64) * len(values.values) + new[close], return_inverse=True
    )
    exact = (map(values.exact, divmod(pair, len(values.values))) for pair in pairs.tolist())
    verdicts = [abs(b - a) >= step * (abs(a) if is_relative else 1) for a, b in exact]
    reaches: NDArray[np.bool_] = excess > 0
    reaches[close] = np.array(verdicts, bool)[pair_of_move]
    return reaches
