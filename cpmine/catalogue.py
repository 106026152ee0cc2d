"""What `cpmine list` prints."""

import ast
from collections.abc import Iterator, Mapping

from cpmine.parsing.clauses import EXTREMAL_STEPS, applies
from cpmine.parsing.definitions import Definition, built_in_definitions
from cpmine.parsing.resolve import AGGREGATES, FUNCTIONS, Resolver
from cpmine.query.expressions import is_condition
from cpmine.query.vocabulary import NULLS, Language

_OTHER_STEPS = {
    "{top: k, by: measure}": "It is among the k highest. Add `ties: true` to keep ties.",
    "{bottom: k, by: measure}": "It is among the k lowest.",
    "{skyline: [measure, ...]}": "None is as high on all and higher on one.",
    "a condition": "It meets the condition.",
}


def describe(language: Language) -> str:
    measures: dict[str, str] = {}
    constraints: dict[str, str] = {}
    sets = {name: info.doc for name, info in language.sets.items()}
    sets |= {"each column": language.column_set.doc} if language.column_set else {}
    for definition in built_in_definitions(language.name).values():
        section = constraints if _is_constraint(definition, language) else measures
        section = sets if definition.body.text in language.sets else section
        section[definition.signature] = definition.doc
    for name, info in language.primitives.items():
        (constraints if info.is_condition else measures)[info.signature(name)] = info.doc
    sections = {
        "Sets": sets,
        "Measures": measures,
        "Constraints": constraints,
        "Steps of keep": {
            name: doc for name, doc in EXTREMAL_STEPS.items() if applies(name, language)
        }
        | _OTHER_STEPS
        | {
            f"{{significant: 0.05, by: measure, against: {null}}}": NULLS[null]
            for null in language.nulls
        },
        "Further columns for show": language.listings,
    }
    lines = [f"find: {language.name}", f"  {language.doc}"]
    for title, entries in sections.items():
        lines += [] if not entries else ["", f"{title}:", *_aligned(entries)]
    lines += ["", f"Aggregates: {', '.join(AGGREGATES)}"]
    lines += [f"Functions: {', '.join([*FUNCTIONS, 'min', 'max', *language.literals])}"]
    for title, names in (("Formats", language.formats), ("Keys beside find", language.keys)):
        lines += [f"{title}: {', '.join(names)}"] * bool(names)
    return "\n".join(lines)


def _is_constraint(definition: Definition, language: Language) -> bool:
    is_test = isinstance(definition.body.tree, ast.Compare | ast.BoolOp)
    return (
        is_test
        or definition.body.text.startswith("any(")
        or (
            not definition.parameters
            and is_condition(Resolver(language, {}, {}).meaning(definition))
        )
    )


def _aligned(entries: Mapping[str, str]) -> Iterator[str]:
    width = max(map(len, entries), default=0)
    return (f"  {name:{width}}  {doc}" for name, doc in entries.items())
