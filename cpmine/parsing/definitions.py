"""Named measures and constraints. They have one form in queries, users' files and models/."""

import keyword
import re
from dataclasses import dataclass, field
from functools import cache
from importlib import resources

from cpmine.errors import Place, QueryError, quoted
from cpmine.languages import LANGUAGES
from cpmine.parsing.source import Source, parse_expression
from cpmine.query.document import Node, parse_yaml

FORMAT_VERSION = 1
LOOSE_PROPERTY, SORTED_PROPERTY = "loose-anti-monotone", "sorted-closure"


@dataclass(frozen=True)
class Definition:
    name: str
    parameters: tuple[str, ...]
    body: Source
    doc: str
    languages: tuple[str, ...]
    """Empty when it is for every language."""
    place: Place | None
    built_in: bool
    written: Node = field(compare=False)
    property_name: str | None = None
    order: Source | None = None
    """A sort key of one element, which `last`, `prefix` and sorted closure follow."""
    trust: bool = False

    @property
    def signature(self) -> str:
        return f"{self.name}({', '.join(self.parameters)})" if self.parameters else self.name

    def is_for(self, language: str) -> bool:
        return not self.languages or language in self.languages


def check_version(node: Node | None) -> None:
    if node is not None and node.text("version") != str(FORMAT_VERSION):
        raise node.error(
            f"this cpmine reads version {FORMAT_VERSION}, not {quoted(node.written)}. "
            "A later version needs a newer cpmine."
        )


def check_name(name: str, place: Place | None) -> None:
    if not name.isidentifier() or keyword.iskeyword(name):
        cause = f"{quoted(name)} cannot be a name. Use letters, digits and _, and no keyword."
        raise QueryError(cause, place)


def read_definitions(node: Node | None, built_in: bool = False) -> list[Definition]:
    entries = node.mapping("define") if node else {}
    return [_read_definition(key, entry, built_in) for key, entry in entries.items()]


def read_definition_file(document: Node, built_in: bool = False) -> list[Definition]:
    keys = document.mapping("definitions file", ("version", "define"))
    check_version(keys.get("version"))
    return read_definitions(keys.get("define"), built_in)


@cache
def built_in_definitions(language: str) -> dict[str, Definition]:
    found = []
    for name in LANGUAGES[language].models:
        text = resources.files("cpmine.models").joinpath(name).read_text(encoding="utf-8")
        found += read_definition_file(parse_yaml(text, f"models/{name}"), built_in=True)
    return {each.name: each for each in found if each.is_for(language)}


def _read_definition(key: str, entry: Node, built_in: bool) -> Definition:
    call = re.fullmatch(r"(.*?)\s*\((.*)\)", key)
    name, listed = call.groups() if call else (key, "")
    parameters = tuple(each.strip() for each in listed.split(",")) if listed.strip() else ()
    for each in (name, *parameters):
        check_name(each, entry.key_place)
    if len(set(parameters)) < len(parameters):
        raise QueryError("a parameter is named twice.", entry.key_place)
    keys = {"is": entry}
    if isinstance(entry.content, dict):
        keys = entry.mapping("definition", ("is", "doc", "for", "property", "order", "trust"))
    if "is" not in keys:
        raise QueryError(f"{name} needs `is`, the expression that it stands for.", entry.key_place)
    if "property" in keys and keys["property"].written in (
        "monotone",
        "anti-monotone",
        "convertible",
        "piecewise",
    ):
        raise keys["property"].error("this class is derived, not declared. Remove `property`.")
    declared = (
        keys["property"].choice("property", (LOOSE_PROPERTY, SORTED_PROPERTY))
        if "property" in keys
        else None
    )
    if declared == SORTED_PROPERTY and "order" not in keys:
        raise keys["property"].error("sorted closure needs an `order`, such as -support.")
    if "trust" in keys and declared != LOOSE_PROPERTY:
        raise keys["trust"].error(f"`trust` goes with `property: {LOOSE_PROPERTY}`.")
    languages = keys["for"].items() if "for" in keys else []
    return Definition(
        name,
        parameters,
        parse_expression(keys["is"], f"the definition of {name}"),
        keys["doc"].text("doc") if "doc" in keys else "",
        tuple(each.choice("pattern language", LANGUAGES) for each in languages),
        entry.key_place,
        built_in,
        entry,
        declared,
        parse_expression(keys["order"]) if "order" in keys else None,
        built_in or ("trust" in keys and keys["trust"].flag("trust")),
    )
