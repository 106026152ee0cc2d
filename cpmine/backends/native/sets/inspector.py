"""Judging the sets that a solver proposes, with the native search's own test of a pattern."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cpmine.backends.native import output
from cpmine.backends.native.sets.setting import Setting
from cpmine.backends.native.sets.state import IN_BODY, NONE
from cpmine.backends.native.sets.worker import Children, Room, SetWorker
from cpmine.backends.native.worker import Demands
from cpmine.planning.plan import Plan


def without_search(plan: Plan, setting: Setting) -> Setting:
    """The setting for looking at given sets, which need not be reached in any special way."""
    rules = setting.rules.copy()
    rules[["jumps", "peels", "looks_ahead", "projects", "prunes", "propagates"]] = False
    rules["loose_check"], rules["counts"] = NONE, "cover" in plan.limits.sizes
    new_data = setting.fitting.new_data_for_any_set or setting.fitting.new_data
    return replace(setting, rules=rules, fitting=setting.fitting._replace(new_data=new_data))


class Inspector(SetWorker):
    def __init__(self, plan: Plan, setting: Setting) -> None:
        super().__init__(plan, without_search(plan, setting), Room())
        self._roots, self._side_bits = setting.roots.copy(), int(setting.rules["side_bits"][0])
        self._elements = self._roots["element"].astype(np.int64)
        # Supports are worked out on the way, and the solver has seen to the floor.
        self._roots["support"], self.demands = NONE, Demands(floor=NONE)
        self.load_kernel()

    @property
    def is_full(self) -> bool:
        return output.is_full(self.output)

    def inspect(self, choices: Sequence[int]) -> None:
        """Add a set within the plan's limits to the output, if it may meet the constraints.

        Its `choices` rise, and are numbered as the children of the empty set are.
        """
        places, sides = np.divmod(choices, 1 << self._side_bits)
        last, side = self._roots[places[-1] :][:1], int(sides[-1])
        tasks = [Children(self._elements[places[:-1]], sides[:-1] + IN_BODY, last, side, side + 1)]
        while tasks:
            self.start(tasks.pop())
            tasks += self.advance() or []
