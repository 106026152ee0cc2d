"""What a file probably holds, going by its extension and the names of its columns."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from cpmine.data.formats import table_in
from cpmine.data.table import Table
from cpmine.data.table_files import TABLE_SUFFIXES, RegionError, read_grid, read_table
from cpmine.data.times import read_times
from cpmine.errors import DataError, Place
from cpmine.query.model import FileSpec, TimeSpec
from cpmine.starter.windows import window_for
from cpmine.text_files import suffix_of

# Earlier names win.
_NAMES = {
    "smiles": (".*smiles.*", "structure"),
    "source": ("source.*", "from", "src", "(node|vertex|id)[1a]", "sender", "u", "i"),
    "target": ("target.*", "to", "dst", "(node|vertex|id)[2b]", "re(ceiver|cipient)", "v", "j"),
    "time": ("time", "timestamp", "t", ".*(date|time).*", "day|week|month|year"),
    "id": (
        "id",
        "(invoice|order|receipt|basket|transaction|ticket|bill|session|visit|case|sequence)(id|no|nr|num|number)?",
        "(customer|user|patient|member)(id|no|number)?",
    ),
    "item": (
        "item",
        "(item|product|article)(name|description)",
        "description",
        "(item|product|article|sku|stock)(id|code|no|number)?",
        "event|activity|page",
    ),
}
_OF_SUFFIX = {
    **dict.fromkeys(
        (".gspan", ".lg", ".graphml", ".smi", ".smiles", ".sdf", ".sd", ".mol"), "subgraph"
    ),
    **dict.fromkeys((".edges", ".edgelist"), "vertex_set"),
    ".dat": "itemset",
    ".spmf": "sequence",
}
_BINS = 3
_OVER_TIME = ("trigger", "trend_subgraph")


@dataclass
class Guess:
    find: str
    keys: dict[str, Any] = field(default_factory=dict)
    """Of `data`."""
    tables: list[Table] = field(default_factory=list)
    is_network: bool = False
    per_time: bool = False
    unused: list[str] = field(default_factory=list)
    """The columns of the first table that may be attributes of its records."""


def guess(file: FileSpec, times: TimeSpec, find: str | None, form: str | None) -> Guess:
    """`find` and `form` are the language and the format, if the user gave them."""
    path = file.path
    assert path is not None
    if path.is_dir():
        edges, nodes = (table_in(path, name) for name in ("edges", "nodes"))
        if not edges.exists():
            return Guess(find or "subgraph")
        tables = [
            read_table(replace(file, path=each, columns={}))
            for each in (edges, nodes)
            if each.exists()
        ]
        return _network(Guess(find or "vertex_set", {}, tables), file, times)
    if not path.exists():
        raise DataError("there is no such file or folder.", Place(str(path)))
    if suffix_of(path) not in TABLE_SUFFIXES and form not in ("long", "wide", "relation"):
        of_format = {"baskets": "itemset", "spmf": "sequence", "edges": "vertex_set"}
        if not (
            find := find
            or _OF_SUFFIX.get(suffix_of(path))
            or (form and of_format.get(form, "subgraph"))
        ):
            cause = "its extension does not say what it holds. Add, say, `--with format=baskets`."
            raise DataError(cause, Place(str(path)))
        return Guess(find)
    if form == "baskets" or (
        find in (None, "itemset", "rule") and not form and _has_no_header(file)
    ):
        return Guess(find or "itemset", {"format": "baskets"})
    return _from_table(file, times, find, form)


def _has_no_header(file: FileSpec) -> bool:
    """The names of a header seldom come again, but the items of a first basket do."""
    if (
        file.columns
        or file.region.header_row
        or not file.path
        or suffix_of(file.path) == ".parquet"
    ):
        return False
    grid = read_grid(file)
    first = list(filter(None, grid.row(0))) if len(grid.lines) else []
    below = set(grid.cells.take(slice(grid.starts[1], None)).compacted().names) if first else set()
    return 2 * sum(cell in below for cell in first) >= len(first) > 0


def _from_table(file: FileSpec, times: TimeSpec, find: str | None, form: str | None) -> Guess:
    region: dict[str, Any] = {}
    while True:
        try:
            table = read_table(replace(file, columns={}, region=replace(file.region, **region)))
            break
        except RegionError as failure:
            if failure.key in region or getattr(file.region, failure.key):
                raise
            region[failure.key] = failure.value
    if not table.length:
        raise DataError("it has no row below its header.", Place(table.source))
    found = _from_columns(Guess(find or "", region, [table]), file, times, form)
    found.find = found.find or "itemset"
    return found


def _from_columns(found: Guess, file: FileSpec, times: TimeSpec, form: str | None) -> Guess:
    (table,), find = found.tables, found.find
    roles = {} if form == "wide" else _roles(table, file)
    has_ends = roles.keys() >= {"source", "target"}
    if find == "nset":
        return found
    if "smiles" in roles and find in ("", "subgraph"):
        found.find, found.keys["bonds"] = "subgraph", ["order", "ring"]
        keys = (name for name in table.columns if re.search(r"(\b|_)id$", name, re.IGNORECASE))
        named = dict(zip(["id"], keys, strict=False)) | {"smiles": roles["smiles"]}
        return _with_roles(found, named, ["smiles", "id"])
    if find in ("vertex_set", "subgraph", *_OVER_TIME) or (
        has_ends and find in ("", "covariation")
    ):
        found.find = find or "vertex_set"
        return _network(found, file, times)
    if find in ("sequence", "episode"):
        return _with_roles(found, roles, ["id", "time", "item"])
    if find == "covariation":
        found.keys["format"] = "wide"
    elif all(
        re.fullmatch(r"(item|product)[ _]?\d+", name, re.IGNORECASE) for name in table.columns
    ):
        found.keys |= {"format": "baskets", "header_row": found.keys.get("header_row", 1) + 1}
    elif (lines := {} if form == "wide" else _roles_of_lines(table, roles)) or form == "long":
        found.keys["format"] = "long"
        return _with_roles(found, lines, ["id", "item"])
    else:
        # A column with another text in each row names the rows, and would give useless items.
        names = [name for name in table.columns if name.casefold() != "id" and _is_key(table, name)]
        found.keys |= {"format": "wide", "bins": _BINS} | ({"metadata": names} if names else {})
    return found


def _roles_of_lines(table: Table, roles: dict[str, str]) -> dict[str, str]:
    """The id and the item, if each row is a line of a basket, which then has several."""
    names = [name for name in table.columns if name != roles.get("item")]
    item = roles.get("item") or (names.pop() if len(names) == 2 else None)
    ids = [*filter(None, [roles.get("id")]), *_named("id", names), *names[:1] * ("id" not in roles)]
    repeating = (name for name in ids if len(set(table[name].texts())) < table.length)
    return {"id": key, "item": item} if item and (key := next(repeating, None)) else {}


def _named(role: str, names: Iterable[str]) -> list[str]:
    plain = {name: re.sub(r"[^a-z0-9]", "", name.casefold()) for name in names}
    return [name for form in _NAMES[role] for name in plain if re.fullmatch(form, plain[name])]


def _is_key(table: Table, name: str) -> bool:
    texts = table[name].texts()
    return len(set(texts)) == table.length > 2 and not any(
        re.fullmatch(r"[-+.,\deE]+", t) for t in texts
    )


def _roles(table: Table, file: FileSpec) -> dict[str, str]:
    given = {role: table.find(names[0]) for role, names in file.columns.items() if names}
    roles = {role: name for role, name in given.items() if name}
    for role in _NAMES:
        for name in [each for each in _named(role, table.columns) if each not in roles.values()][
            :1
        ]:
            roles.setdefault(role, name)
    return roles


def _with_roles(found: Guess, roles: dict[str, str], wanted: Iterable[str]) -> Guess:
    used = {role: roles[role] for role in wanted if role in roles}
    if renamed := {role: name for role, name in used.items() if name.casefold() != role}:
        found.keys["columns"] = renamed
    found.unused = [name for name in found.tables[0].columns if name not in used.values()]
    return found


def _network(found: Guess, file: FileSpec, times: TimeSpec) -> Guess:
    roles = _roles(found.tables[0], file)
    if not found.tables[0].length:
        raise DataError("it has no row below its header.", Place(found.tables[0].source))
    is_timed = "time" in roles and found.find in ("vertex_set", *_OVER_TIME)
    _with_roles(found, roles, ["source", "target", *["time"] * is_timed]).unused.clear()
    if found.find in ("trigger", "covariation") or (
        found.find in _OVER_TIME and not found.tables[1:]
    ):
        found.keys["topology"] = ["degree", *["clustering"] * (not found.tables[1:])]
    found.is_network, found.per_time = True, is_timed and found.find == "vertex_set"
    if is_timed and not times.window:
        columns = (
            table[name] for table in found.tables for name in [roles["time"]] if table.find(name)
        )
        found.keys |= window_for(*(read_times([column], times) for column in columns))
    return found
