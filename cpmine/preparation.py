"""From a query to its plan. Each stage imports what it needs, so a mistake is reported early."""

from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from cpmine.backends import choose_back_end
from cpmine.errors import QueryError
from cpmine.options import Options, Prepared
from cpmine.query.expressions import Listing
from cpmine.query.model import Clause, Query
from cpmine.stopwatch import Stopwatch


def with_data_path(query: Query, path: Path) -> Query:
    """Replace the path of the innermost query."""
    data = query.data
    if data.query:
        return replace(query, data=replace(data, query=with_data_path(data.query, path)))
    return replace(query, data=replace(data, file=replace(data.file, path=path)))


def prepare(query: Query, data: Any, options: Options) -> Prepared:
    """`data` is an object in memory that stands in for the innermost path, or None."""
    back_end = choose_back_end(query.language, options.backend)
    stopwatch, stopped_by = Stopwatch(), None
    if query.data.query:
        inner = prepare(_showing_cover(query.data.query), data, replace(options, limit=None))
        from cpmine.nesting import patterns_as_items

        data, stopped_by = patterns_as_items(inner, query.data.save, in_memory=data is not None)
        if options.timeout:
            left = options.timeout - (stopwatch.lap("nested query") - sum(inner.seconds.values()))
            options = replace(options, timeout=max(left, options.timeout / 10))
        stopwatch.lap("nested query")
    space = resolve_name(query.language.opener)(query, data)
    from cpmine.claims import try_claims
    from cpmine.planning.planner import make_plan

    stopwatch.lap("read")
    plan = make_plan(query, space, options.push)
    try_claims(plan)
    stopwatch.lap("plan")
    return Prepared(plan, options, back_end, stopwatch.seconds, stopped_by)


def _showing_cover(query: Query) -> Query:
    place = query.data.file.place
    if "cover" not in query.language.sets:
        raise QueryError(f"a {query.language.name} has no cover, so it cannot be an item.", place)
    measures = (each for each in query.show if not isinstance(each.expression, Listing))
    return replace(query, show=(*measures, Clause("cover", place, Listing("cover"))))
