"""Reading a whole query."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from cpmine.errors import Place, QueryError, unknown
from cpmine.languages import LANGUAGES
from cpmine.parsing.clauses import ClauseReader
from cpmine.parsing.data_section import read_data_section
from cpmine.parsing.definitions import (
    Definition,
    built_in_definitions,
    check_name,
    check_version,
    read_definition_file,
    read_definitions,
)
from cpmine.parsing.network_keys import read_duration
from cpmine.parsing.resolve import Resolver
from cpmine.query.document import Node, from_object, read_yaml
from cpmine.query.expressions import Constant
from cpmine.query.model import Query, Settings
from cpmine.query.vocabulary import Language, PrimitiveInfo


class Written(NamedTuple):
    """A query that is parsed already."""

    document: Node
    folder: Path


QuerySource = str | os.PathLike[str] | Mapping[str, Any] | Written

MOST_NESTED_QUERIES = 8
_KEYS = ("version", "data", "find", "use", "params", "define", "where", "keep", "show")
OWN_KEYS = tuple(dict.fromkeys(key for each in LANGUAGES.values() for key in each.keys))


def load_query(
    source: QuerySource,
    settings: Mapping[str, Node] | None = None,
    plug_ins: Mapping[str, PrimitiveInfo] | None = None,
) -> Query:
    """Read a query from a path or a dict. `settings` replace values of its `params`."""
    loader = _Loader(settings or {}, plug_ins or {})
    if isinstance(source, Written):
        query = loader.read(source.document, source.folder, (), {}, 0)
    elif isinstance(source, Mapping):
        query = loader.read(from_object(source, "query"), Path(), (), {}, 0)
    else:
        query = loader.read_file(Path(source), {}, 0)
    for name, setting in loader.settings.items():
        place = Place(setting.place.source)
        if name not in loader.declared:
            raise QueryError(unknown("param", name, loader.declared), place)
        if name not in loader.used:
            raise QueryError(f"the query never uses {name}, so setting it changes nothing.", place)
    return query


@dataclass
class _Loader:
    """Reads a query and those nested in it. The outermost value of a param wins."""

    settings: Mapping[str, Node]
    plug_ins: Mapping[str, PrimitiveInfo]
    declared: set[str] = field(default_factory=set)
    used: set[str] = field(default_factory=set)

    def read_file(self, path: Path, outer: Mapping[str, Constant], depth: int) -> Query:
        return self.read(read_yaml(path), path.parent, (path,), outer, depth)

    def read(
        self,
        document: Node,
        folder: Path,
        sources: tuple[Path, ...],
        outer: Mapping[str, Constant],
        depth: int,
    ) -> Query:
        whole = Place(document.place.source)
        given = document.mapping("query", (*_KEYS, *OWN_KEYS))
        keys = dict.fromkeys(_KEYS, Node(None, whole)) | given
        check_version(given.get("version"))
        if "find" not in given:
            raise QueryError(f"a query needs `find`, one of: {', '.join(LANGUAGES)}.", whole)
        language = LANGUAGES[keys["find"].choice("pattern language", LANGUAGES)]
        if language.member_set:
            language = replace(language, plug_ins=self.plug_ins)
        params = {**self._params(keys["params"]), **outer}
        definitions = _gather_definitions(keys["use"], keys["define"], folder, params)
        resolver = Resolver(language, definitions, params)

        def read_nested(node: Node) -> Query:
            if depth == MOST_NESTED_QUERIES:
                raise node.error(f"queries are nested over {depth} deep. Does one read itself?")
            if isinstance(node.content, dict):
                return self.read(node, folder, (), params, depth + 1)
            return self.read_file(folder / node.text("query"), params, depth + 1)

        data = read_data_section(keys["data"], folder, language, resolver, read_nested)
        settings = _read_settings(given, language, resolver)
        reader = ClauseReader(language, resolver, definitions, settings.per_time)
        where = tuple(map(reader.condition, keys["where"].items()))
        keep = tuple(map(reader.keep_step, keys["keep"].items()))
        show = reader.columns(given.get("show"), whole)
        self.used |= resolver.used_params
        hidden = tuple(resolver.hidden_attributes)
        # A definition that nothing uses yet may still hold a mistake.
        for each in read_definitions(keys["define"]):
            if (
                not each.parameters
                and each.is_for(language.name)
                and each.name not in resolver.expanded
            ):
                resolver.meaning(each)
        used = (folder / entry.written for entry in keys["use"].items())
        inlined = {
            "params": {
                k: self.settings.get(k, v) for k, v in keys["params"].mapping("params").items()
            },
            "define": {each.signature: each.written for each in definitions.values()},
        }
        stated = {k: v for k, v in keys.items() if k in given and k != "use"}
        stated |= {key: Node(entries, whole) for key, entries in inlined.items() if entries}
        files = *sources, *used
        names = frozenset(built_in_definitions(language.name))
        return Query(
            language, data, where, keep, show, files, hidden, settings, stated, folder, names
        )

    def _params(self, node: Node) -> dict[str, Constant]:
        declared = node.mapping("params")
        self.declared |= declared.keys()
        for name, entry in declared.items():
            check_name(name, entry.key_place)
        return {
            name: _param_value(name, self.settings.get(name, e)) for name, e in declared.items()
        }


def _read_settings(given: Mapping[str, Node], language: Language, resolver: Resolver) -> Settings:
    for key in given.keys() & set(OWN_KEYS) - set(language.keys):
        owners = " and ".join(name for name, each in LANGUAGES.items() if key in each.keys)
        cause = f"`{key}` is not for `find: {language.name}`, but for {owners}."
        raise QueryError(cause, given[key].key_place)
    gap, span = (given.get(key) for key in ("max_gap", "max_span"))
    return Settings(
        "per" in given and bool(given["per"].choice("value of per", ("time",))),
        "mirrors" in given and given["mirrors"].flag("mirrors"),
        read_duration(gap, resolver) if gap else None,
        read_duration(span, resolver) if span else None,
    )


def _param_value(name: str, node: Node) -> Constant:
    values = []
    for entry in node.items() if isinstance(node.content, list) else [node]:
        if entry.content is None or isinstance(entry.content, list | dict):
            raise entry.error(f"{name} must be a number, text, true, false or a list of those.")
        values.append(entry.content)
    return Constant(tuple(values) if isinstance(node.content, list) else values[0])


def _gather_definitions(
    use: Node, define: Node, folder: Path, params: Mapping[str, Constant]
) -> dict[str, Definition]:
    found: list[Definition] = []
    for entry in use.items():
        path = folder / entry.text("a file to use")
        if not path.is_file():
            raise entry.error(f"there is no file {path}.")
        found += read_definition_file(read_yaml(path))
    definitions: dict[str, Definition] = {}
    for each in [*found, *read_definitions(define)]:
        if each.name in params:
            raise QueryError(f"{each.name} is both a param and a definition.", each.place)
        if earlier := definitions.get(each.name):
            raise QueryError(f"{each.name} is already defined at {earlier.place}.", each.place)
        definitions[each.name] = each
    return definitions
