"""A whole search over sequences: its rules, its workers and its first task."""

import os
from functools import partial
from pathlib import Path

import numpy as np

from cpmine.backends import Means
from cpmine.backends.native.search import NativeSearch
from cpmine.backends.native.sequences import state
from cpmine.backends.native.sequences.index import build_index, usable_supports
from cpmine.backends.native.sequences.worker import Continuations, Room, SequenceWorker
from cpmine.data.item_lines import read_item_lines
from cpmine.jit import Array
from cpmine.languages.sequence import TRIGGER
from cpmine.languages.sequence.space import SequenceSpace
from cpmine.planning.compiler import registers_by_name
from cpmine.planning.plan import Plan

_KEEP = {None: state.KEEP_ALL, "closed": state.KEEP_CLOSED, "maximal": state.KEEP_MAXIMAL}


class SequenceSearch(NativeSearch[Continuations]):
    task_type = Continuations

    def __init__(self, plan: Plan, means: Means) -> None:
        space = plan.space
        assert isinstance(space, SequenceSpace)
        index, rules = build_index(plan, space), _rules(plan, space)
        new_worker = partial(SequenceWorker, plan, index, rules, Room())
        super().__init__(
            plan, means, new_worker, int(usable_supports(plan, space.item_set).max(initial=0))
        )

    def first_tasks(self, floor: int) -> list[Continuations]:
        return [Continuations()]

    def rehearse(self) -> None:
        super().rehearse()
        read_item_lines(Path(os.devnull))


def _rules(plan: Plan, space: SequenceSpace) -> Array:
    rules, sizes = np.zeros(1, state.RULES), plan.limits.sizes
    rules["lead"], rules["keep"] = space.lead, _KEEP[plan.extremal]
    rules["most_items"], rules["most_steps"] = sizes[space.item_set][1], sizes["steps"][1]
    rules["max_gap"], rules["max_span"] = space.max_gap, space.max_span
    rules["has_limits"], rules["has_wide_steps"] = space.limits_matches, space.widest_step > 1
    rules["projects"] = not (space.limits_matches or space.widest_step > 1 or space.lead)
    # Under a cap, a pattern is closed merely because it may not grow.
    rules["skips_redundant"] = plan.extremal is not None and not plan.limits.capped
    bounded = any(each.kind.name != "unclassified" for each in plan.checked)
    rules["prunes"] = plan.pushed and (bounded or plan.ranking is not None)
    rules["reports_covers"], rules["hashes_covers"] = plan.shows_cover, plan.compares_covers
    registers = registers_by_name(plan.primitives)
    for name in TRIGGER.primitives:
        rules[name] = registers.get(name, state.NONE)
    return rules
