"""The text of a starter query."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from cpmine.errors import Place, counted, quoted
from cpmine.options import Options
from cpmine.preparation import prepare
from cpmine.query.clauses import EXTREMAL_STEPS
from cpmine.query.data_section import FILE_KEYS
from cpmine.query.definitions import FORMAT_VERSION
from cpmine.query.document import Node, from_object, to_yaml
from cpmine.query.load import Written, load_query
from cpmine.query.model import Query
from cpmine.query.restating import restated
from cpmine.starter.describing import contrast_on, describe_table
from cpmine.starter.guessing import Guess, guess
from cpmine.starter.templates import TEMPLATES, Template
from cpmine.starter.tuning import tune


class Starter(NamedTuple):
    description: str
    query: str


def starter_for(path: Path, find: str | None, keys: Mapping[str, Node], folder: Path) -> Starter:
    """`keys` are those of `data` that the user gave. The query is for a file in `folder`."""
    given = {"path": from_object(path, "DATA"), **keys}
    spec = _stated(given).data
    found = guess(spec.file, spec.times, find, keys["format"].written if "format" in keys else None)
    contrast = (
        contrast_on(found.tables[0], found.unused)
        if found.find == "subgraph" and found.tables
        else None
    )
    if contrast and contrast[0].casefold() != contrast[1]:
        found.keys.setdefault("columns", {})[contrast[1]] = contrast[0]
    data = from_object(found.keys, "the guess").mapping("data")
    columns = {**_columns(data), **_columns(given)}
    data = {"path": given["path"], **data, **given} | (
        {"columns": Node(columns, Place("columns"))} if columns else {}
    )
    template = TEMPLATES[found.find]
    is_network = found.find == "subgraph" and "source" in {
        *columns,
        *(n.casefold() for t in found.tables for n in t.columns),
    }
    prepared = (
        None
        if is_network
        else prepare(_query(found, data, template, 1), None, Options("native", timeout=1))
    )
    if found.find == "subgraph" and (
        not prepared or prepared.plan.space.domains["dataset"].table.length == 1
    ):
        template = TEMPLATES["motif"]
        prepared = prepare(_query(found, data, template, 1), None, Options("native", timeout=1))
    assert prepared is not None
    space = prepared.plan.space
    if "labelling" in space.learnt:
        template = template._replace(show=("size", "support", "smarts"))
        template = template._replace(idea="whole_rings") if "bonds" in data else template
    highest = template.highest or space.domains["dataset"].table.length
    trial = tune(
        lambda at: _query(found, data, template, at), None if found.per_time else space, highest
    )
    outcome = (
        f"gives {counted(trial.patterns, 'pattern')}"
        if trial.is_finished
        else "is too low to finish soon"
    )
    lines = [line for table in found.tables for line in describe_table(table)]
    lines.append(f"It is read as {space.description}.")
    written = restated(prepared.plan.query, folder, in_memory=False).mapping("query")["data"]
    query = _text(
        found,
        to_yaml(Node({"data": written}, written.place)),
        template,
        trial.threshold,
        outcome,
        contrast,
    )
    comments = "".join(f"# {line if line.isprintable() else quoted(line)}\n" for line in lines)
    return Starter(
        "\n".join([*lines, f"{template.param} {trial.threshold} {outcome}."]), comments + query
    )


def _columns(data: Mapping[str, Node]) -> dict[str, Node]:
    return data["columns"].mapping("columns") if "columns" in data else {}


def _stated(data: Mapping[str, Node]) -> Query:
    """The keys that say how to read the file, before its language is known."""
    readable = {
        key: node for key, node in data.items() if key in (*FILE_KEYS, "time_format", "window")
    }
    return _load({"find": "sequence"}, readable)


def _query(found: Guess, data: Mapping[str, Node], template: Template, threshold: int) -> Query:
    keys = {
        "find": found.find,
        "params": {template.param: threshold},
        "where": list(template.where),
    }
    return _load(
        keys | {"keep": template.keep or None} | ({"per": "time"} if found.per_time else {}), data
    )


def _load(keys: Mapping[str, Any], data: Mapping[str, Node]) -> Query:
    document = from_object(keys, "the starter")
    content = {**document.mapping("query"), "data": Node(dict(data), document.place)}
    return load_query(Written(replace(document, content=content), Path()))


def _text(
    found: Guess,
    data: str,
    template: Template,
    threshold: int,
    outcome: str,
    contrast: tuple[str, str, str] | None,
) -> str:
    def commented(line: str, comment: str) -> str:
        return f"{line:36}  # {comment}" if comment else line

    _, column, test = contrast or ("", "", "")
    lines = [
        f"version: {FORMAT_VERSION}",
        data.rstrip("\n"),
        commented(f"find: {found.find}", f"`cpmine list {found.find}` lists its measures"),
        *[commented("per: time", "mine each snapshot")] * found.per_time,
        "params:",
        commented(f"  {template.param}: {threshold}", f"{outcome}; try --set {template.param}=N"),
        commented("where:", "all must hold"),
        *(commented(f"  - {condition}", comment) for condition, comment in template.where.items()),
        f"  # - {template.idea}",
        *[f"  # - growth_rate({column} {test}) >= 2"] * bool(contrast),
        commented(f"keep: {template.keep}", EXTREMAL_STEPS[template.keep]) if template.keep else "",
        f"show: [{', '.join(template.show)}]" if template.show else "",
    ]
    return "\n".join(filter(None, lines)) + "\n"
