"""Opening and tuning a starter query, and putting it into words."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from cpmine.errors import Place, quoted
from cpmine.options import Options
from cpmine.parsing.clauses import EXTREMAL_STEPS
from cpmine.parsing.data_section import FILE_KEYS
from cpmine.parsing.definitions import FORMAT_VERSION
from cpmine.parsing.load import Written, load_query
from cpmine.parsing.restating import restated
from cpmine.planning.plan import Plan
from cpmine.preparation import prepare
from cpmine.query.document import Node, from_object, to_yaml
from cpmine.query.model import Query
from cpmine.starter.describing import contrast_on, describe_table
from cpmine.starter.guessing import Guess, guess
from cpmine.starter.templates import TEMPLATES, Template
from cpmine.starter.tuning import Trial, tune


class Starter(NamedTuple):
    description: str
    query: str


_OTHER_FORMATS = {
    "long": "a row for each id and item; or wide, baskets",
    "wide": "a row for each transaction; or long, with `columns: {id: ..., item: ...}`",
    "baskets": "a basket a line, with no header; or long, wide",
}


def starter_for(path: Path, find: str | None, keys: Mapping[str, Node], folder: Path) -> Starter:
    """`keys` are those of `data` that the user gave. The query is for a file in `folder`."""
    given = {"path": from_object(path, "DATA"), **keys}
    spec = _stated(given).data
    found = guess(spec.file, spec.times, find, keys["format"].written if "format" in keys else None)
    contrast = _contrast(found)
    data = _merged(from_object(found.keys, "the guess").mapping("data"), given)
    template, plan = _opened(found, data, may_change=find is None)
    highest = template.highest or plan.space.domains["dataset"].table.length
    reusable = None if found.per_time else plan.space
    trial = tune(partial(_query, found, data, template), reusable, highest)
    lines = [line for table in found.tables for line in describe_table(table)]
    lines.append(f"It is read as {plan.space.description}.")
    comments = "".join(f"# {line if line.isprintable() else quoted(line)}\n" for line in lines)
    section = restated(plan.query, folder, in_memory=False).mapping("query")["data"]
    return Starter(
        "\n".join([*lines, f"{template.param} {trial.threshold} {trial.outcome}."]),
        comments + _text(found, section, template, trial, contrast),
    )


def _contrast(found: Guess) -> str | None:
    """A test that parts molecules into two classes. Its column gets a usable name."""
    if found.find != "subgraph" or not found.tables:
        return None
    if (contrast := contrast_on(found.tables[0], found.unused)) is None:
        return None
    column, name, test = contrast
    if column.casefold() != name:
        found.keys.setdefault("columns", {})[name] = column
    return f"{name} {test}"


def _merged(guessed: Mapping[str, Node], given: Mapping[str, Node]) -> dict[str, Node]:
    data = {"path": given["path"], **guessed, **given}
    columns = {**_columns(guessed), **_columns(given)}
    return data | {"columns": Node(columns, Place("columns"))} if columns else data


def _opened(found: Guess, data: Mapping[str, Node], may_change: bool) -> tuple[Template, Plan]:
    """Only the data itself shows that it is one graph, or one sequence."""

    def plan_of(template: Template) -> Plan:
        return prepare(_query(found, data, template, 1), None, Options("native")).plan

    template = TEMPLATES["motif" if found.is_network and found.find == "subgraph" else found.find]
    plan = plan_of(template)
    if "labelling" in plan.space.learnt:
        idea = "whole_rings" if "bonds" in data else template.idea
        return template._replace(show=("size", "support", "smarts"), idea=idea), plan
    is_one = not template.highest and plan.space.domains["dataset"].table.length == 1
    if is_one and found.find == "subgraph":
        return TEMPLATES["motif"], plan_of(TEMPLATES["motif"])
    if is_one and found.find == "sequence" and may_change:
        found.find = "episode"
        return TEMPLATES["episode"], plan_of(TEMPLATES["episode"])
    return template, plan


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


def _text(found: Guess, data: Node, template: Template, trial: Trial, contrast: str | None) -> str:
    def commented(line: str, comment: str) -> str:
        return f"{line:36}  # {comment}" if comment else line

    section = to_yaml(Node({"data": data}, data.place)).splitlines()
    lines = [
        f"version: {FORMAT_VERSION}",
        *(
            commented(line, _OTHER_FORMATS.get(line.removeprefix("  format: "), ""))
            for line in section
        ),
        commented(f"find: {found.find}", f"`cpmine list {found.find}` lists its measures"),
        *[commented("per: time", "mine each snapshot")] * found.per_time,
        "params:",
        commented(
            f"  {template.param}: {trial.threshold}",
            f"{trial.outcome}; try --set {template.param}=N",
        ),
        commented("where:", "all must hold"),
        *(commented(f"  - {condition}", comment) for condition, comment in template.where.items()),
        f"  # - {template.idea}",
        *[f"  # - growth_rate({contrast}) >= 2"] * bool(contrast),
        commented(f"keep: {template.keep}", EXTREMAL_STEPS[template.keep]) if template.keep else "",
        f"show: [{', '.join(template.show)}]" if template.show else "",
    ]
    return "\n".join(filter(None, lines)) + "\n"
