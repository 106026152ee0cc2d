"""Reading a whole query."""

import os
from collections.abc import Mapping
from fractions import Fraction
from pathlib import Path
from typing import Any

from cpmine.errors import Place, QueryError, quoted, unknown
from cpmine.languages import LANGUAGES
from cpmine.languages.vocabulary import Language
from cpmine.query.data_section import read_data_section
from cpmine.query.definitions import (
    Definition,
    check_name,
    check_version,
    read_definition_file,
    read_definitions,
)
from cpmine.query.document import Node, from_object, read_yaml
from cpmine.query.evaluate import constant_value
from cpmine.query.expressions import Constant
from cpmine.query.model import Best, Clause, Extremal, KeepStep, Query
from cpmine.query.resolve import Resolver
from cpmine.query.source import Source, parse_expression

QuerySource = str | os.PathLike[str] | Mapping[str, Any]

EXTREMAL_STEPS = {
    "closed": "No larger pattern has the same cover.",
    "generators": "No smaller pattern has the same cover.",
    "maximal": "No other pattern contains it.",
    "minimal": "It contains no other pattern.",
    "locally_maximal": "No pattern that is one element larger contains it.",
}
_KEYS = ("version", "data", "find", "use", "params", "define", "where", "keep", "show")


def load_query(source: QuerySource, settings: Mapping[str, Node] | None = None) -> Query:
    """Read a query from a path or a dict. `settings` replace values of its `params`."""
    if isinstance(source, Mapping):
        document, folder = from_object(source, "query"), Path()
    else:
        document, folder = read_yaml(Path(source)), Path(source).parent
    whole = Place(document.place.source)
    given = document.mapping("query", _KEYS)
    keys = dict.fromkeys(_KEYS, Node(None, whole)) | given
    check_version(given.get("version"))
    if "find" not in given:
        raise QueryError(f"a query needs `find`, one of: {', '.join(LANGUAGES)}.", whole)
    language = LANGUAGES[keys["find"].choice("pattern language", LANGUAGES)]
    settings = settings or {}
    params = _read_params(keys["params"], settings)
    definitions = _gather_definitions(keys["use"], keys["define"], folder, params)
    reader = _ClauseReader(language, Resolver(language, definitions, params), definitions)
    data = read_data_section(given.get("data"), whole, folder, language, reader.resolver)
    where = tuple(map(reader.condition, keys["where"].items()))
    keep = tuple(map(reader.keep_step, keys["keep"].items()))
    show = reader.columns(given.get("show"), whole)
    for name in settings.keys() - reader.resolver.used_params:
        cause = f"the query never uses {name}, so setting it would change nothing."
        raise QueryError(cause, Place(settings[name].place.source))
    hidden = tuple(reader.resolver.hidden_attributes)
    row_names = {each.name for each in hidden}
    # A definition that nothing uses yet may still hold a mistake.
    for each in read_definitions(keys["define"]):
        if not each.parameters and each.is_for(language.name) and each.name not in row_names:
            reader.resolver.anything(each.body)
    used = (folder / entry.written for entry in keys["use"].items())
    own = [] if isinstance(source, Mapping) else [Path(source)]
    return Query(language, data, where, keep, show, (*own, *used), hidden)


def _read_params(node: Node, settings: Mapping[str, Node]) -> dict[str, Constant]:
    declared = node.mapping("params")
    for name, entry in declared.items():
        check_name(name, entry.key_place)
    for name, setting in settings.items():
        if name not in declared:
            raise QueryError(unknown("param", name, declared), Place(setting.place.source))
    return {name: _param_value(name, entry) for name, entry in {**declared, **settings}.items()}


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


class _ClauseReader:
    """Reads `where`, `keep` and `show`, and remembers which measures they name."""

    def __init__(
        self, language: Language, resolver: Resolver, definitions: Mapping[str, Definition]
    ) -> None:
        self.resolver = resolver
        self._definitions = definitions
        self._named = list(language.default_columns)

    def _parse(self, node: Node) -> Source:
        source = parse_expression(node)
        self._named += self.resolver.measures_named(source)
        return source

    def condition(self, node: Node) -> Clause:
        source = self._parse(node)
        return Clause(source.text, node.place, self.resolver.condition(source))

    def keep_step(self, node: Node) -> KeepStep:
        if isinstance(node.content, dict):
            return self._best(node)
        word = node.text("a step")
        if word in EXTREMAL_STEPS and word not in self._definitions:
            return Extremal(word, node.place)
        if word in ("top", "bottom"):
            raise node.error(f"write it as {{{word}: 10, by: support}}.")
        if word.isidentifier() and not self.resolver.knows(word):
            raise node.error(unknown("step", word, [*EXTREMAL_STEPS, *self._definitions]))
        return self.condition(node)

    def _best(self, node: Node) -> Best:
        keys = node.mapping("step", ("top", "bottom", "by", "ties"))
        if ("top" in keys) == ("bottom" in keys) or "by" not in keys:
            raise node.error("write it as {top: 10, by: support}, or with bottom for top.")
        amount = keys.get("top") or keys["bottom"]
        count = constant_value(self.resolver.measure(parse_expression(amount)))
        if not isinstance(count, Fraction) or count.denominator != 1 or count < 1:
            raise amount.error("the number of patterns to keep must be a whole number above 0.")
        source = self._parse(keys["by"])
        by = Clause(source.text, keys["by"].place, self.resolver.measure(source))
        ties = "ties" in keys and keys["ties"].flag("ties")
        return Best(int(count), by, "bottom" in keys, ties)

    def columns(self, node: Node | None, whole: Place) -> tuple[Clause, ...]:
        default = [Node(name, whole, name) for name in dict.fromkeys(self._named)]
        shown: dict[str, Clause] = {}
        for entry in default if node is None else node.items():
            source = parse_expression(entry)
            if source.text in shown or source.text == "pattern":
                raise entry.error(f"the output already has a column {quoted(source.text)}.")
            shown[source.text] = Clause(source.text, entry.place, self.resolver.column(source))
        return tuple(shown.values())
