"""The subgraphs of one large graph, whose support is one of four measures.

The planner knows each measure as the size of a set that shrinks, so it derives floors for them as
it does for `cover`. The measure that drives the search takes the place of that set.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from cpmine.data.graphs import GraphDatabase
from cpmine.data.names import lookalikes
from cpmine.data.table import Table
from cpmine.errors import CpmineError
from cpmine.jit import Array
from cpmine.languages.space import Domain, short_text, tables_by_set
from cpmine.languages.subgraph import SUBGRAPH
from cpmine.languages.subgraph.least_code import least_code
from cpmine.languages.subgraph.notation import Sketch
from cpmine.languages.subgraph.space import SubgraphSpace
from cpmine.languages.subgraph.steps import VERTEX_BITS
from cpmine.query.expressions import Expression, Primitive, apply, size_of
from cpmine.query.model import DataSpec
from cpmine.query.values import Value

MOST_LISTED = 200_000


class MotifSpace(SubgraphSpace):
    def __init__(
        self, database: GraphDatabase, tables: Mapping[str, Table], spec: DataSpec, driver: str
    ) -> None:
        supports = {
            "vertices": np.bincount(database.vertex_labels),
            "edges": np.repeat(np.bincount(database.edge_labels), 2),
        }
        recounted = {
            name: tables[name].with_column("support", partial(_as_values, counts))
            for name, counts in supports.items()
        }
        super().__init__(database, {**tables, **recounted}, spec)
        others = {name: name for name in SUBGRAPH.other_supports if name != driver}
        self.measures = {"cover": driver, **others}
        """By the set that stands for it."""
        sets = {**SUBGRAPH.sets, **dict.fromkeys(others, SUBGRAPH.sets["cover"])}
        self.language = replace(SUBGRAPH, sets=sets)
        edges = min(len(database.sources), (1 << VERTEX_BITS) - 2)
        vertices = min(len(database.vertex_labels), edges + 1)
        self.domains = {
            **self.domains,
            "vertices": replace(self.domains["vertices"], most=lambda _: vertices, supports=None),
            "edges": replace(self.domains["edges"], most=lambda _: edges, supports=None),
            **{
                name: Domain(Table(measure, 0), 1, partial(self._most, measure), stands_for=measure)
                for name, measure in self.measures.items()
            },
        }
        counted = {
            "self-loops": np.count_nonzero(database.sources == database.targets),
            "repeated edges left out": database.repeated_edges,
        }
        self.description += "".join(f"; {what}: {n:,}" for what, n in counted.items() if n)
        for names in (database.vertex_names, database.edge_names):
            self.description += "".join(f"; {note}" for note in lookalikes(names))

    def with_database(self, database: GraphDatabase) -> MotifSpace:
        """The same labels on other edges."""
        tables = {**tables_by_set(self), "cover": database.graphs}
        return MotifSpace(database, tables, self._spec, self.measures["cover"])

    def _most(self, measure: str, support: int) -> int:
        return len(self.database.sources if measure == "mis_edge" else self.database.vertex_labels)

    def listing(self, code: Array, name: str) -> list[Any]:
        if name != "occurrences":
            return super().listing(code, name)
        if len(found := list(islice(self.occurrences(code), MOST_LISTED + 1))) > MOST_LISTED:
            raise CpmineError(
                f"{short_text(self, code)} has over {MOST_LISTED:,} occurrences, too many for "
                "`show`. In Python, `pattern.occurrences()` gives them one at a time."
            )
        return found

    def steps_of(self, sketch: Sketch) -> Sequence[int]:
        return least_code(sketch, self.kind_of)

    def bind(self, primitive: Primitive) -> Expression:
        for name, measure in self.measures.items():
            if primitive.name == measure:
                # `abs` keeps the planner from merging it into a sum over the elements.
                return apply("abs", size_of(name))
        return super().bind(primitive)

    def members(self, code: Array, set_name: str) -> Sequence[int]:
        return super().members(code, "dataset" if set_name == "cover" else set_name)


def _as_values(counts: Array) -> list[Value]:
    return list(map(Fraction, counts.tolist()))
