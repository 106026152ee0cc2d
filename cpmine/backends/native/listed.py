"""For a language whose patterns need no search, since its space lists them."""

from collections.abc import Callable, Generator

import numpy as np

from cpmine.backends import PlainSearch
from cpmine.languages.snapshots.evolution import EvolutionSpace
from cpmine.patterns.batch import MEASURE, Batch
from cpmine.patterns.ragged import Ragged
from cpmine.planning.plan import Plan


class ListedSearch(PlainSearch):
    def __init__(self, plan: Plan) -> None:
        super().__init__(len(plan.checked))
        self._plan = plan

    def batches(self, should_stop: Callable[[], bool]) -> Generator[Batch]:
        """Each pattern is marked as unsure, which has it evaluated exactly."""
        plan = self._plan
        assert isinstance(plan.space, EvolutionSpace)
        for codes in plan.space.list_codes() if plan.limits.refuted_by is None else ():
            if should_stop():
                return
            self.visited += len(codes)
            zeros = np.zeros(len(codes), np.int64)
            covers = Ragged.of_lengths(zeros, np.zeros(0, np.int32))
            measures = np.zeros((len(codes), len(plan.measures)), MEASURE)
            unsure = np.full(len(codes), bool(plan.checked or plan.measures))
            yield Batch(codes, covers, zeros, zeros, measures, unsure, (self.visited,))
