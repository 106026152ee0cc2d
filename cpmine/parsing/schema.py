"""A JSON Schema of queries, for editors. Only `cpmine check` can judge an expression."""

from typing import Any

from cpmine.languages import LANGUAGES
from cpmine.parsing.clauses import EXTREMAL_STEPS
from cpmine.parsing.data_section import ATOM_FEATURES, BOND_FEATURES, keys_beside_a_path
from cpmine.parsing.definitions import (
    FORMAT_VERSION,
    LOOSE_PROPERTY,
    SORTED_PROPERTY,
    built_in_definitions,
)
from cpmine.parsing.load import OWN_KEYS
from cpmine.parsing.network_keys import TOPOLOGY
from cpmine.query.vocabulary import NULLS, Language

Schema = dict[str, Any]

_TEXT: Schema = {"type": ["string", "number"]}
_EXPRESSION: Schema = {"type": ["string", "number", "boolean"]}
_FLAG: Schema = {"type": "boolean"}
_ROW: Schema = {"type": "integer", "minimum": 1}


def _either(*forms: Schema) -> Schema:
    return {"anyOf": list(forms)}


def _some(entry: Schema) -> Schema:
    return _either({"type": ["array", "null"], "items": entry}, entry)


def _named(entry: Schema) -> Schema:
    return {"type": ["object", "null"], "additionalProperties": entry}


def _keys(keys: dict[str, tuple[Schema, str]], *required: str) -> Schema:
    properties = {key: {"description": doc, **schema} for key, (schema, doc) in keys.items()}
    return {
        "type": "object",
        "properties": properties,
        "additionalProperties": False,
        "required": list(required),
    }


_FILE = {
    "path": (_TEXT, "A file or folder, relative to this query."),
    "columns": (_named(_some(_TEXT)), "From a role or a usable name to a column."),
    "delimiter": ({"type": "string", "examples": [",", ";", "tab", "|"]}, "What parts the cells."),
    "decimal": ({"enum": [".", ","]}, "The decimal mark."),
    "sheet": (_TEXT, "The sheet of a workbook."),
    "header_row": (_ROW, "The row of the header. Those above it are skipped."),
    "totals": ({"enum": ["skip", "keep"]}, "What to do with a last row that starts with Total."),
}
_WINDOW = _keys({"size": (_TEXT, "Its length."), "origin": (_TEXT, "When one starts.")}, "size")
_CHANGES = {
    "at_least": (_either(_some(_TEXT), _named(_some(_TEXT))), "How far a value must move."),
    "relative": (_FLAG, "Whether that is a share of the old value."),
}
_TOPOLOGY = _keys(
    {
        name: (
            _keys({key: (_TEXT, f"{float(value):g} if absent.") for key, value in own.items()}),
            "Its parameters.",
        )
        for name, own in TOPOLOGY.items()
    }
)
_DATA = _FILE | {
    "format": (
        {"enum": sorted({f for each in LANGUAGES.values() for f in each.formats})},
        "Needed only when the extension does not settle it.",
    ),
    "where": (_some(_EXPRESSION), "Conditions that drop rows before mining."),
    "tables": (_named(_either(_TEXT, _keys(_FILE, "path"))), "Side tables of attributes."),
    "query": (_either(_TEXT, {"$ref": "#"}), "Another query, whose patterns are the data."),
    "save": (_TEXT, "A file in which to keep the result of that query."),
    "directed": (_FLAG, "Whether edges are arcs."),
    "atoms": (_some({"enum": list(ATOM_FEATURES)}), "What goes into the label of an atom."),
    "bonds": (_some({"enum": list(BOND_FEATURES)}), "What goes into the label of a bond."),
    "metadata": (_some(_TEXT), "Columns of a wide table that are attributes, not items."),
    "bins": (_either(_some(_TEXT), _named(_some(_TEXT))), "How many bins, or where to cut."),
    "time_format": (_TEXT, "How dates are written, such as %d/%m/%Y."),
    "window": (_either(_TEXT, _WINDOW), "Groups times into snapshots, such as 1h."),
    "attributes": (_some(_TEXT), "The columns of the vertices to mine."),
    "topology": (_some(_either({"enum": list(TOPOLOGY)}, _TOPOLOGY)), "Attributes to compute."),
    "changes": (_keys(_CHANGES), "What counts as a change."),
}
_DEFINITION = {
    "is": (_EXPRESSION, "The expression that the name stands for."),
    "doc": (_TEXT, "What it means."),
    "for": (_some({"enum": list(LANGUAGES)}), "The languages that it is for."),
    "property": ({"enum": [LOOSE_PROPERTY, SORTED_PROPERTY]}, "A class that cannot be derived."),
    "order": (_EXPRESSION, "A sort key of one element."),
    "trust": (_FLAG, "Prune by the property without a proof."),
}
_BY = {"by": (_EXPRESSION, "The measure.")}
_TIES = {"ties": (_FLAG, "Keep all that tie for the last place.")}
_SIGNIFICANT = {
    "significant": (_TEXT, "The highest corrected p-value to keep."),
    "against": ({"enum": list(NULLS)}, "How the data is randomised."),
    "runs": (_TEXT, "How many random data sets."),
    "seed": (_TEXT, "The same seed gives the same p-values."),
}
_STEP = _either(
    *({"const": name, "description": doc} for name, doc in EXTREMAL_STEPS.items()),
    _keys({"top": (_TEXT, "Keep so many of the highest."), **_BY, **_TIES}, "top", "by"),
    _keys({"bottom": (_TEXT, "Keep so many of the lowest."), **_BY, **_TIES}, "bottom", "by"),
    _keys({"skyline": (_some(_EXPRESSION), "Keep what no other beats on these.")}, "skyline"),
    _keys(_SIGNIFICANT | _BY, "significant", "by", "against"),
    _EXPRESSION,
)
_QUERY = {
    "version": ({"const": FORMAT_VERSION}, "Of the query format."),
    "data": (_either(_TEXT, _keys(_DATA), {"type": "null"}), "What to mine."),
    "find": (
        _either(*({"const": k, "description": v.doc} for k, v in LANGUAGES.items())),
        "The pattern language.",
    ),
    "use": (_some(_TEXT), "Files of definitions."),
    "params": (_named(_some(_EXPRESSION)), "Values that --set can change."),
    "define": (_named(_either(_EXPRESSION, _keys(_DEFINITION, "is"))), "Your own measures."),
    "where": (_some(_EXPRESSION), "Constraints. All must hold."),
    "keep": (_some(_STEP), "Steps that each narrow what the one before left."),
    "show": (_some(_EXPRESSION), "The columns of the output."),
    "per": ({"const": "time"}, "Mine each snapshot."),
    "mirrors": (_FLAG, "List a covariation and its mirror image."),
    "max_gap": (_TEXT, "The longest time between two steps."),
    "max_span": (_TEXT, "The longest time from the first step to the last."),
}


def query_schema() -> Schema:
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "cpmine query",
        **_keys(_QUERY, "find"),
        "allOf": list(map(_narrowed, LANGUAGES.values())),
    }


def _narrowed(language: Language) -> Schema:
    """The keys that one language has, and its words as suggestions."""
    words = [each.signature for each in built_in_definitions(language.name).values()]
    words += [info.signature(name) for name, info in language.primitives.items()]
    data_keys = list(keys_beside_a_path(language))
    data_keys += ["query", "save"] * language.takes_queries
    data: Schema = {"propertyNames": {"enum": data_keys}}
    data["properties"] = {"format": {"enum": list(language.formats)}} if language.formats else {}
    others = set(OWN_KEYS) - set(language.keys)
    own = {
        "data": data,
        "where": {"items": {"examples": words}},
        "show": {"items": {"examples": [*words, *language.sets, *language.listings]}},
        **dict.fromkeys(sorted(others), False),
    }
    return {
        "if": {"properties": {"find": {"const": language.name}}, "required": ["find"]},
        "then": {"properties": own},
    }
