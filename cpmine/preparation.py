"""From a query to its plan. Imports are lazy, so that a mistake is reported early."""

from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, NamedTuple

from cpmine.backends import check_back_end
from cpmine.errors import DataError, QueryError
from cpmine.options import Options, Prepared
from cpmine.parsing.load import load_query
from cpmine.query.expressions import Listing
from cpmine.query.model import Clause, Query, Significance
from cpmine.stopwatch import Stopwatch
lazy from cpmine.backends.choice import choose_back_end
lazy from cpmine.claims import with_claims_tested
lazy from cpmine.data.networks import numbered_network
lazy from cpmine.execution import Execution
lazy from cpmine.nesting import patterns_as_items, sets_over_time
lazy from cpmine.per_time import prepare_per_time
lazy from cpmine.planning.planner import make_plan
lazy from cpmine.planning.prospects import check_support_makes_sense
lazy from cpmine.significance.checks import check_null

if TYPE_CHECKING:
    from cpmine.languages.space import Space
    from cpmine.planning.plan import Plan


def with_data_path(query: Query, path: Path) -> Query:
    """Replace the path of the innermost query."""
    data = query.data
    if data.query:
        return replace(query, data=replace(data, query=with_data_path(data.query, path)))
    return replace(query, data=replace(data, file=replace(data.file, path=path)))


def prepare(query: Query, data: Any, options: Options) -> Prepared:
    """`data` is an object in memory that stands in for the innermost path, or None."""
    if query.settings.per_time:
        return prepare_per_time(query, data, options, _prepare_once)
    return _prepare_once(query, data, options)


def _prepare_once(query: Query, data: Any, options: Options) -> Prepared:
    plan, options, stopwatch, stopped_by = plan_query(query, data, options)
    plan = with_claims_tested(plan)
    back_end = choose_back_end(plan, options.backend)
    stopwatch.lap("plan")
    return Prepared(plan, options, back_end, stopwatch.seconds, stopped_by)


class Planned(NamedTuple):
    plan: Plan
    options: Options
    """With the time that a nested query has left."""
    stopwatch: Stopwatch
    stopped_by: str | None


def plan_query(query: Query, data: Any, options: Options) -> Planned:
    check_back_end(query.language, options.backend)
    stopwatch, stopped_by = Stopwatch(), None
    if query.data.query:
        backend = "native" if options.checkpoint or options.client else "auto"
        inner_options = options.for_a_part("inner", backend=backend, limit=None)
        inner = prepare(_as_source_of(query, query.data.query), data, inner_options)
        if query.language.search == "events":
            data, stopped_by = sets_over_time(inner)
        else:
            data, stopped_by = patterns_as_items(inner, query.data.save, in_memory=data is not None)
        if options.timeout:
            left = options.timeout - (stopwatch.lap("nested query") - sum(inner.seconds.values()))
            options = replace(options, timeout=max(left, min(options.timeout / 10, 0.3)))
        stopwatch.lap("nested query")
    query, space = open_space(query, data)
    stopwatch.lap("read")
    for step in query.keep:
        if isinstance(step, Significance):
            check_null(query, space, step)
    check_support_makes_sense(plan := make_plan(query, space, options.push))
    return Planned(plan, options, stopwatch, stopped_by)


def open_space(query: Query, data: Any) -> tuple[Query, Space]:
    """Read the data. The query comes back with what only the data can say of its language."""
    attributes = replace(query.data.attributes, find_quasi_cliques=_find_quasi_cliques)
    query = replace(query, data=replace(query.data, attributes=attributes))
    space = resolve_name(query.language.opener)(query, data)
    return replace(query, language=space.language) if query.language.column_set else query, space


def _find_quasi_cliques(
    count: int, edges: Any, gamma: Fraction, least: Fraction
) -> list[list[int]]:
    where = [f"quasi_clique({gamma})", f"size >= {least}"]
    query = load_query({"find": "vertex_set", "where": where, "keep": "maximal"})
    execution = Execution(prepare(query, numbered_network(count, edges), Options("native")))
    found = execution.gather()
    if execution.stopped_by:
        raise DataError(f"the quasi-cliques of this graph are too many. {execution.summary()}")
    return found.codes.tolist()


def plan_in_full(query: Query, data: Any, options: Options) -> Plan:
    """For a proof or a model, which a partial nested query would make wrong."""
    planned = plan_query(query, data, replace(options, timeout=None))
    if planned.stopped_by:
        cause = f"the nested query did not finish. It gave {planned.plan.space.description}"
        raise QueryError(cause, query.data.file.place)
    return planned.plan


def _as_source_of(outer: Query, query: Query) -> Query:
    place = query.data.file.place
    if outer.language.search == "events":
        if query.language.name != "vertex_set" or not query.settings.per_time:
            cause = "`find: evolution` reads a query with `find: vertex_set` and `per: time`."
            raise QueryError(cause, outer.data.file.place)
        return replace(query, show=())
    if not query.language.stores_cover:
        raise QueryError(f"a {query.language.name} has no cover, so it cannot be an item.", place)
    measures = (each for each in query.show if not isinstance(each.expression, Listing))
    return replace(query, show=(*measures, Clause("cover", place, Listing("cover"))))
