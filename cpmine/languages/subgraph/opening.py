"""Reading the data of a subgraph query."""

from collections.abc import Iterable
from typing import Any

from cpmine.data.checks import check_attributes, warn_of_absent_values
from cpmine.data.graph_sources import load_graphs
from cpmine.data.graphs import GraphDatabase
from cpmine.data.table import Table
from cpmine.errors import QueryError
from cpmine.languages.subgraph.motif_space import MotifSpace
from cpmine.languages.subgraph.space import SubgraphSpace
from cpmine.query.expressions import Aggregate, Expression, Listing, Primitive, walk
from cpmine.query.model import Clause, Query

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


def open_space(query: Query, data: Any) -> SubgraphSpace:
    def check(database: GraphDatabase) -> None:
        tables = tables_of(database)
        check_attributes(query, tables, _ADVICE)
        warn_of_absent_values(query, tables)

    driver = _driving_measure(query)
    database = load_graphs(query.data, data, check, is_one_graph=driver is not None)
    for column in query.show:
        if column.expression == Listing("smarts") and not database.labelling:
            raise QueryError("only molecules have SMARTS, and this data is graphs.", column.place)
    if driver:
        return MotifSpace(database, tables_of(database), query.data, driver)
    return SubgraphSpace(database, tables_of(database), query.data)


def _driving_measure(query: Query) -> str | None:
    """On one graph, the measure that says what is closed, or else the one that ranks."""
    names = query.language.other_supports

    def named_in(parts: Iterable[Expression]) -> list[str]:
        return [each.name for each in parts if isinstance(each, Primitive) and each.name in names]

    if not query.is_on_one_graph:
        return None
    used = named_in(query.parts())
    for clause in query.clauses():
        if clause.expression == Listing("cover") or any(map(_reads_cover, walk(clause.expression))):
            cause = f"`support` and `cover` count the graphs of a database, but {used[0]} is for "
            raise QueryError(cause + "one graph. Use one kind or the other.", clause.place)
    steps = [each for each in query.keep if not isinstance(each, Clause)]
    ranked = [part for step in steps[:1] for by in step.measures for part in walk(by.expression)]
    has_evidence = any(step.text in ("closed", "generators") for step in steps)
    return (used if has_evidence else [*named_in(ranked), *used])[0]


def _reads_cover(part: Expression) -> bool:
    return isinstance(part, Aggregate) and part.element.set_name == "cover"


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
