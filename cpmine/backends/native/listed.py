"""For a language whose patterns need no search, since its space lists them."""

from collections.abc import Callable, Generator
from dataclasses import replace

from cpmine.backends import PlainSearch
from cpmine.languages.snapshots.evolution import EvolutionSpace
from cpmine.patterns.batch import Batch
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
            batch = Batch.of_codes(codes, len(plan.measures))
            batch.unsure[:] = bool(plan.checked or plan.measures)
            yield replace(batch, position=(self.visited,))
