"""A whole search over sets: its workers and its first task."""

import os
from functools import partial
from pathlib import Path

import numpy as np

from cpmine.backends import Means
from cpmine.backends.native.search import NativeSearch
from cpmine.backends.native.sets import state
from cpmine.backends.native.sets.setting import setting_of
from cpmine.backends.native.sets.worker import Children, Room, SetWorker
from cpmine.data.item_lines import read_item_lines
from cpmine.languages.covariation.space import CovariationSpace
from cpmine.languages.sets.network_space import NetworkSpace
from cpmine.planning.drivers import tabulate_least_edges
from cpmine.planning.plan import Plan


class SetSearch(NativeSearch[Children]):
    task_type = Children

    def __init__(self, plan: Plan, means: Means) -> None:
        setting = setting_of(plan)
        self._roots, self._side_bits = setting.roots, int(setting.rules["side_bits"][0])
        self._children = int(
            np.count_nonzero(setting.elements["allowed_sides"][setting.fitting.leading])
        )
        new_worker = partial(SetWorker, plan, setting, Room())
        super().__init__(plan, means, new_worker, int(self._roots["support"].max(initial=0)))

    def first_tasks(self, floor: int) -> list[Children]:
        roots, nothing = self._roots[self._roots["support"] >= floor], np.zeros(0, np.int64)
        return [
            Children(nothing, nothing, roots, 0, min(len(roots), self._children) << self._side_bits)
        ]

    def rehearse(self) -> None:
        super().rehearse()
        if isinstance(self.plan.space, NetworkSpace):
            tabulate_least_edges(self.plan.program.for_one_thread(), 0, 0, state.NONE)
        elif isinstance(self.plan.space, CovariationSpace):
            self.plan.space.members(np.zeros(1, np.int64), "cover")
        elif {"baskets", "spmf"} & set(self.plan.query.language.formats):
            read_item_lines(Path(os.devnull))
