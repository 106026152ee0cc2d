"""The Python interface."""

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from cpmine.checking import PROOF_SECONDS, Checked, check_query
from cpmine.exporting import Exported, export_model
from cpmine.options import Options
from cpmine.parsing.load import QuerySource, load_query
from cpmine.plug_ins import PlugIn, load_plug_ins
from cpmine.preparation import prepare, with_data_path
from cpmine.query.document import from_object
from cpmine.query.model import Query
from cpmine.resources import with_resources
from cpmine.text_files import read_bytes
lazy from cpmine.conflicts import summarise
lazy from cpmine.estimating import Estimate, estimate_query
lazy from cpmine.execution import Execution, Progress
lazy from cpmine.explaining import explain_query
lazy from cpmine.matching.columns import match_result
lazy from cpmine.result import Result, from_parquet
lazy from cpmine.results.layout import layout_of

ESTIMATE_SECONDS = 5.0


def mine(
    query: QuerySource,
    data: Any = None,
    params: Mapping[str, Any] | None = None,
    *,
    backend: str = "auto",
    jobs: int | None = None,
    limit: int | None = None,
    timeout: float | None = None,
    push: bool = True,
    plugins: Iterable[PlugIn] = (),
    memory: int | str | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    scheduler: Any = None,
    progress: Callable[[Progress], None] | None = None,
) -> Result:
    """Run a query, given as the path of a YAML file or as a dict.

    `data` replaces the query's data with a path or with objects in memory, and `params` replaces
    values of its params. `limit`, `timeout` and `memory` stop the search early; the result then
    is not `complete`. With `push=False` only the support floor prunes; the result is the same.
    `plugins` are functions marked with `measure`, or the paths of Python files that hold some.
    `checkpoint` is a folder from which a run resumes, and `scheduler` a Dask client or address.
    `progress` is called a few times a second.

    >>> query = {"find": "subgraph", "where": ["support >= 2"]}
    >>> [str(pattern) for pattern in mine(query, data=["CCO", "CO"])]
    ['(0 O)-[single]-(1 C)']
    """
    options = Options(backend, jobs, limit, timeout, push)
    loaded, objects = _load(query, data, params, plugins)
    with with_resources(loaded, options, memory, checkpoint, scheduler) as options:
        return mine_query(loaded, objects, options, progress)


def mine_query(
    query: Query, data: Any, options: Options, progress: Callable[[Progress], None] | None = None
) -> Result:
    prepared = prepare(query, data, options)
    execution = Execution(prepared, progress)
    found = execution.gather()
    return Result(layout_of(prepared.plan, data is not None), found, summarise(execution))


def estimate(
    query: QuerySource,
    data: Any = None,
    params: Mapping[str, Any] | None = None,
    *,
    jobs: int | None = None,
    timeout: float = ESTIMATE_SECONDS,
    plugins: Iterable[PlugIn] = (),
) -> Estimate:
    """Predict the count and the time of a native search, by sampling it for `timeout` seconds."""
    return estimate_query(*_load(query, data, params, plugins), Options(jobs=jobs, timeout=timeout))


def load(path: str | os.PathLike[str]) -> Result:
    """Read a result that was written as Parquet, with its query, versions and summary."""
    return from_parquet(read_bytes(Path(path)), Path(path))


def match(
    result: Result | str | os.PathLike[str],
    data: Any,
    keys: Mapping[str, Any] | None = None,
    *,
    plugins: Iterable[PlugIn] = (),
) -> Result:
    """Find the patterns of a result in other data, and work out their columns there.

    The data is read as that of the result was. `keys` replace keys of the query's `data`.
    """
    saved = load(result) if isinstance(result, str | os.PathLike) else result
    given = from_object(keys, "keys").mapping("keys")
    data = Path(data) if isinstance(data, str | os.PathLike) else data
    return match_result(saved, data, given, load_plug_ins(plugins))


def explain(
    query: QuerySource,
    data: Any = None,
    params: Mapping[str, Any] | None = None,
    *,
    backend: str = "auto",
    plugins: Iterable[PlugIn] = (),
) -> str:
    """Say what class each constraint has on this data, and how the search uses it."""
    return explain_query(*_load(query, data, params, plugins), backend)


def check(
    query: QuerySource,
    data: Any = None,
    params: Mapping[str, Any] | None = None,
    *,
    timeout: float = PROOF_SECONDS,
    plugins: Iterable[PlugIn] = (),
) -> Checked:
    """Validate a query and its data, and try to prove the properties that it declares.

    A counterexample raises `QueryError`. Each of the result's `claims` says whether it is `proved`.
    """
    return check_query(*_load(query, data, params, plugins), Options(timeout=timeout))


def export(
    query: QuerySource,
    data: Any = None,
    params: Mapping[str, Any] | None = None,
    *,
    to: str | os.PathLike[str],
    plugins: Iterable[PlugIn] = (),
) -> Exported:
    """Write the query's model as DIMACS (.cnf) or as a CP-SAT proto (.pb, .pbtxt), with a map."""
    return export_model(*_load(query, data, params, plugins), Path(to))


def _load(
    source: QuerySource, data: Any, params: Mapping[str, Any] | None, plugins: Iterable[PlugIn]
) -> tuple[Query, Any]:
    query = load_query(
        source, from_object(params, "params").mapping("params"), load_plug_ins(plugins)
    )
    if isinstance(data, str | os.PathLike):
        return with_data_path(query, Path(data)), None
    return query, data
