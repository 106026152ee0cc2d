"""A whole subgraph search: what it may use of the data, and its first tasks."""

from collections.abc import Callable
from functools import partial

import numpy as np

from cpmine.backends import Means
from cpmine.backends.native.search import NativeSearch
from cpmine.backends.native.subgraphs import database as _hooks_of_database  # noqa: F401
from cpmine.backends.native.subgraphs.index import build_index
from cpmine.backends.native.subgraphs.worker import Extent, Room, SubgraphWorker, Subtrees
from cpmine.data.graphs import count_graphs
from cpmine.jit import Array
from cpmine.languages.subgraph.space import SubgraphSpace
from cpmine.languages.subgraph.steps import backward_step, forward_step
from cpmine.planning.plan import Plan
lazy from cpmine.languages.subgraph.rehearsal import rehearse


class SubgraphSearch(NativeSearch[Subtrees]):
    task_type = Subtrees

    def __init__(self, plan: Plan, means: Means) -> None:
        assert isinstance(plan.space, SubgraphSpace)
        self._kinds = plan.space.kinds
        new_worker, self._type_supports = self.equip(plan)
        super().__init__(plan, means, new_worker, int(self._type_supports.max(initial=0)))

    def equip(self, plan: Plan) -> tuple[Callable[[], SubgraphWorker], Array]:
        """What makes a worker, and the most support that each type of edge can have."""
        assert isinstance(plan.space, SubgraphSpace)
        usable, supports = _usable_edges(plan, plan.space)
        index = build_index(plan.space.database, self._kinds, usable)
        count, largest = len(index.graphs), int(index.graphs["vertex_count"].max(initial=0))
        extent = Extent(count, largest, count, index.arcs.dtype["target"])
        return partial(SubgraphWorker, plan, index, Room(), extent), supports

    def rehearse(self) -> None:
        rehearse()

    def first_tasks(self, floor: int) -> list[Subtrees]:
        steps = (
            backward_step(0, 0, kind)
            if self._kinds.table["loop"][kind]
            else forward_step(0, 1, kind)
            for kind in (2 * np.flatnonzero(self._type_supports >= floor)).tolist()
        )
        return [Subtrees((), step, step) for step in steps]


def allowed_types(plan: Plan, space: SubgraphSpace) -> Array:
    table, limits = space.kinds.table[::2], plan.limits
    vertices, edges = limits.allowed["vertices"], limits.allowed["edges"][::2]
    allowed = vertices[table["source_label"]] & vertices[table["target_label"]]
    return allowed & edges[table["edge_label"]] & (limits.refuted_by is None)


def _usable_edges(plan: Plan, space: SubgraphSpace) -> tuple[Array, Array]:
    """Which edges a solution can map to, and the support of each type of edge among them."""
    database, limits, allowed = space.database, plan.limits, allowed_types(plan, space)
    # Only a graph that holds a required core can hold a solution.
    graphs = np.ones(len(database.graph_ids), bool)
    for core in plan.required:
        graphs &= np.isin(np.arange(len(graphs)), space.host.cover(np.array(core.argument)))
    types = space.kinds.of_edge >> 1
    usable = allowed[types] & graphs[database.edge_graphs]
    supports = count_graphs(types[usable], database.edge_graphs[usable], len(allowed))
    return usable & (supports >= limits.floor)[types], supports
