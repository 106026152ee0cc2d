"""Building the index of the sequences for one plan."""

import numpy as np

from cpmine.backends.native.sequences.state import NONE, Index
from cpmine.jit import Array
from cpmine.languages.sequence.space import SequenceSpace
from cpmine.languages.sequence.triggers import TriggerSpace
from cpmine.planning.plan import Plan


def usable_supports(plan: Plan, name: str) -> Array:
    """The support of each element of a set, or 0 if no solution has it."""
    count_supports, limits = plan.space.domains[name].supports, plan.limits
    assert count_supports is not None
    supports = count_supports()
    return supports * (
        limits.allowed[name] & (supports >= limits.floor) & (limits.refuted_by is None)
    )


def build_index(plan: Plan, space: SequenceSpace) -> Index:
    steps, count = space.steps, len(space.record_ids())
    kept = (usable_supports(plan, space.item_set) > 0)[steps.items]
    before = np.append(0, np.cumsum(kept))[steps.starts]
    # Each sequence so far, this one included, adds its blank entry.
    step_starts, step_ends = before[:-1] + steps.owners + 1, before[1:] + steps.owners + 1
    blanks = before[np.searchsorted(steps.owners, np.arange(count + 1))] + np.arange(count + 1)
    step_of_entry, is_item = steps.step_of_entry[kept], np.ones(blanks[-1], bool)
    is_item[blanks[:-1]] = False

    def by_entry(values: Array, for_blanks: Array, dtype: type = np.int32) -> Array:
        column: Array = np.empty(len(is_item), dtype)
        column[is_item], column[blanks[:-1]] = values, for_blanks
        return column

    nothing = np.zeros(0, np.int32)
    deadlines, supports, near = [nothing], np.zeros(0, np.int64), (np.zeros(0, np.int64), nothing)
    if isinstance(space, TriggerSpace):
        supports, starts = usable_supports(plan, "effect"), np.append(step_starts, NONE)
        deadlines += (starts[space.last_steps(effect)] for effect in range(len(supports)))
        if plan.program.wanted[list(space.language.sets).index("reach")]:
            near = space.neighbours.starts, space.neighbours.items
    return Index(
        by_entry(steps.items[kept], 0),
        by_entry(step_starts[step_of_entry], blanks[:-1]),
        by_entry(step_ends[step_of_entry], blanks[:-1] + 1),
        by_entry(steps.times[step_of_entry], 0, np.int64) if space.limits_matches else 0 * supports,
        blanks.astype(np.int32),
        np.concatenate(deadlines).astype(np.int32),
        supports,
        *near,
    )
