"""A whole subgraph search: what it may use of the data, and its first tasks."""

import numpy as np

from cpmine.backends.native.search import NativeSearch
from cpmine.backends.native.subgraphs.index import build_index
from cpmine.backends.native.subgraphs.worker import Room, SubgraphWorker, Subtrees
from cpmine.data.graphs import count_graphs
from cpmine.jit import Array
from cpmine.languages.subgraph.space import SubgraphSpace
from cpmine.languages.subgraph.steps import backward_step, forward_step
from cpmine.planning.plan import Plan


class SubgraphSearch(NativeSearch[Subtrees]):
    def __init__(self, plan: Plan, jobs: int) -> None:
        assert isinstance(plan.space, SubgraphSpace)
        self._kinds = plan.space.kinds
        usable, self._type_supports = _usable_edges(plan, plan.space)
        index = build_index(plan.space.database, self._kinds, usable)
        workers = [SubgraphWorker(plan, index, Room()) for _ in range(jobs)]
        super().__init__(plan, workers, int(self._type_supports.max(initial=0)))

    def rehearse(self) -> None:
        from cpmine.languages.subgraph.rehearsal import rehearse

        rehearse()

    def first_tasks(self, floor: int) -> list[Subtrees]:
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
