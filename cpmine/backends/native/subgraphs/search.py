"""A whole subgraph search: what it may use of the data, its tasks, and its passes."""

from collections.abc import Callable, Generator
from dataclasses import replace

import numpy as np

from cpmine.backends.native.scheduler import Scheduler
from cpmine.backends.native.subgraphs.index import build_index
from cpmine.backends.native.subgraphs.worker import Demands, Room, SubgraphWorker, Subtrees
from cpmine.data.graphs import count_graphs
from cpmine.jit import Array, has_compiled
from cpmine.languages.subgraph.space import SubgraphSpace
from cpmine.languages.subgraph.steps import backward_step, forward_step
from cpmine.patterns.batch import Batch
from cpmine.planning.plan import Plan, floor_under_bar
from cpmine.planning.statistics import Statistics
from cpmine.query.values import Number


class SubgraphSearch:
    def __init__(self, plan: Plan, jobs: int, room: Room | None = None) -> None:
        assert isinstance(plan.space, SubgraphSpace)
        self._plan, self._kinds = plan, plan.space.kinds
        usable, self._type_supports = _usable_edges(plan, plan.space)
        index = build_index(plan.space.database, self._kinds, usable)
        self._floor = plan.limits.floor
        self._demands = Demands(self._floor, len(index.graphs) + 1)
        self._workers = [
            SubgraphWorker(plan, index, self._demands, room or Room()) for _ in range(jobs)
        ]
        # Compiling here rather than in a thread keeps Ctrl-C working meanwhile.
        self._workers[0].load_kernel()
        if has_compiled():
            from cpmine.languages.subgraph.rehearsal import rehearse

            rehearse()

    @property
    def visited(self) -> int:
        return sum(worker.visited for worker in self._workers)

    def batches(self, should_stop: Callable[[], bool]) -> Generator[Batch]:
        """Each batch is a run of codes in order, and no other batch of its pass falls inside it.

        A ranked search makes passes over ever lower supports. Rare edges come first in a pass, so
        one pass alone would get lost among rare patterns before it had a bar worth the name.
        """
        ranking = self._plan.ranking
        ceiling = int(self._type_supports.max(initial=0)) + 1
        while ceiling > self._floor and not should_stop():
            halves = ranking is not None and ranking.falls and ceiling >= 4 * self._floor
            floor = ceiling // 2 if halves else self._floor
            self._demand(replace(self._demands, floor=floor, ceiling=ceiling))
            yield from Scheduler(self._workers, self._first_steps(floor)).batches(should_stop)
            ceiling = floor

    def raise_bar(self, bar: Number, code: Array | None) -> None:
        if bar != self._demands.bar:
            self._floor = max(self._floor, floor_under_bar(self._plan, bar))
        floor = max(self._demands.floor, self._floor)
        self._demand(replace(self._demands, floor=floor, bar=bar, bar_code=code))

    def statistics(self) -> Statistics:
        workers = self._workers
        counts = (
            sum(each.checks[name] for each in workers) for name in ("met", "met_so_far", "pruned")
        )
        return Statistics(
            self.visited,
            sum(each.redundant for each in workers),
            *(np.asarray(each).tolist() for each in counts),
        )

    def _demand(self, demands: Demands) -> None:
        self._demands = demands
        for worker in self._workers:
            worker.demands = demands

    def _first_steps(self, floor: int) -> list[Subtrees]:
        steps = (
            backward_step(0, 0, kind)
            if self._kinds.table["loop"][kind]
            else forward_step(0, 1, kind)
            for kind in (2 * np.flatnonzero(self._type_supports >= floor)).tolist()
        )
        return [Subtrees((), step, step) for step in steps]


def _usable_edges(plan: Plan, space: SubgraphSpace) -> tuple[Array, Array]:
    """Which edges a solution can map to, and the support of each type of edge among them."""
    database, table, limits = space.database, space.kinds.table[::2], plan.limits
    vertices, edges = limits.allowed["vertices"], limits.allowed["edges"][::2]
    allowed = vertices[table["source_label"]] & vertices[table["target_label"]]
    allowed &= edges[table["edge_label"]] & (limits.refuted_by is None)
    # Only a graph that holds a required core can hold a solution.
    graphs = np.ones(len(database.graph_ids), bool)
    for core in plan.required:
        graphs &= np.isin(np.arange(len(graphs)), space.host.cover(np.array(core.argument)))
    types = space.kinds.of_edge >> 1
    usable = allowed[types] & graphs[database.edge_graphs]
    supports = count_graphs(types[usable], database.edge_graphs[usable], len(table))
    return usable & (supports >= limits.floor)[types], supports
