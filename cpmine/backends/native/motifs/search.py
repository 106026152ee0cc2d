"""A whole search in one large graph."""

from collections.abc import Callable, Generator

import numpy as np

from cpmine.backends.native.motifs.host import build_host
from cpmine.backends.native.motifs.worker import MotifWorker, measures_of
from cpmine.backends.native.subgraphs.search import SubgraphSearch, allowed_types
from cpmine.backends.native.subgraphs.worker import Room, SubgraphWorker
from cpmine.errors import UndecidedError
from cpmine.jit import Array
from cpmine.languages.subgraph.motif_space import MotifSpace
from cpmine.patterns.batch import Batch
from cpmine.planning.plan import Plan


class MotifSearch(SubgraphSearch):
    def equip(self, plan: Plan, jobs: int) -> tuple[list[SubgraphWorker], Array]:
        space = plan.space
        assert isinstance(space, MotifSpace)
        types, measures = space.kinds.of_edge >> 1, measures_of(plan, space)
        counts = np.bincount(types, minlength=len(space.kinds) // 2) * allowed_types(plan, space)
        # A symmetric edge gives its vertex two images.
        most_supports = np.where(measures["is_mni"][:, None], 2 * counts, counts)
        usable = (most_supports >= measures["floor"][:, None]).all(axis=0)
        host = build_host(space.database, space.kinds, usable[types])
        self._motif_workers = [MotifWorker(plan, host, Room()) for _ in range(jobs)]
        return [*self._motif_workers], most_supports[0] * usable

    def batches(self, should_stop: Callable[[], bool]) -> Generator[Batch]:
        yield from super().batches(should_stop)
        while put_off := [each for worker in self._motif_workers for each in worker.put_off]:
            for worker in self._motif_workers:
                worker.put_off.clear()
            for ceiling in sorted({demands.ceiling for demands, _ in put_off}, reverse=True):
                if should_stop():
                    return
                passes, tasks = zip(*(e for e in put_off if e[0].ceiling == ceiling), strict=True)
                yield from self.make_pass(tasks, min(p.floor for p in passes), ceiling, should_stop)
        if undecided := sorted({text for each in self._motif_workers for text in each.undecided}):
            others = f" So are {len(undecided) - 1:,} more." * (len(undecided) > 1)
            raise UndecidedError(
                f"{undecided[0]}, so it is left out.{others} Patterns that contain one may be "
                "missing too. A measure that is not in `show` seldom needs the solver."
            )
