"""Reading the data of a subgraph query. Mistakes are found before Numba is imported."""

from typing import TYPE_CHECKING, Any

from cpmine.data.checks import check_attributes, warn_of_absent_values
from cpmine.data.graph_sources import load_graphs
from cpmine.data.graphs import GraphDatabase
from cpmine.data.table import Table
from cpmine.query.model import Query

if TYPE_CHECKING:
    from cpmine.languages.subgraph.space import SubgraphSpace

_ADVICE = {
    **{
        (name, feature): f"For molecules, put it in the labels: `{key}: [{first}, {feature}]`."
        for name, key, first, features in (
            ("vertices", "atoms", "element", ("charge", "aromatic", "ring")),
            ("edges", "bonds", "order", ("ring",)),
        )
        for feature in features
    },
}


def open_space(query: Query, data: Any) -> "SubgraphSpace":
    def check(database: GraphDatabase) -> None:
        tables = tables_of(database)
        check_attributes(query, tables, _ADVICE)
        warn_of_absent_values(query, tables)

    database = load_graphs(query.data, data, check)
    from cpmine.languages.subgraph.space import SubgraphSpace

    return SubgraphSpace(database, tables_of(database), query.data)


def tables_of(database: GraphDatabase) -> dict[str, Table]:
    """Row 2l of `edges` is label l off every cycle of the pattern; row 2l + 1 is on one."""
    rows = range(2 * database.edge_table.length)
    edges = database.edge_table.take([row // 2 for row in rows])
    return {
        "vertices": database.vertex_table,
        "edges": edges.with_column("on_cycle", lambda: [row % 2 == 1 for row in rows]),
        "cover": database.graphs,
        "dataset": database.graphs,
    }
