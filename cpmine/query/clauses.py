"""The `where`, `keep` and `show` of a query."""

from collections.abc import Mapping
from fractions import Fraction

from cpmine.errors import Place, quoted, unknown
from cpmine.languages.vocabulary import Language
from cpmine.query.definitions import (
    Definition,
)
from cpmine.query.document import Node
from cpmine.query.evaluate import constant_value
from cpmine.query.expressions import Listing, Primitive, walk
from cpmine.query.model import Best, Clause, Extremal, KeepStep, Skyline
from cpmine.query.resolve import Resolver
from cpmine.query.source import Source, parse_expression

EXTREMAL_STEPS = {
    "closed": "No larger pattern has the same cover.",
    "generators": "No smaller pattern has the same cover.",
    "maximal": "No other pattern contains it.",
    "minimal": "It contains no other pattern.",
    "locally_maximal": "No pattern that is one element larger contains it.",
}


def applies(step: str, language: Language) -> bool:
    return step not in ("closed", "generators") or "cover" in language.sets


class ClauseReader:
    """Reads `where`, `keep` and `show`, and remembers which measures they name."""

    def __init__(
        self,
        language: Language,
        resolver: Resolver,
        definitions: Mapping[str, Definition],
        per_time: bool,
    ) -> None:
        self.resolver = resolver
        self._language, self._definitions = language, definitions
        self._named, self._per_time = list(language.default_columns), per_time

    def _parse(self, node: Node) -> Source:
        source = parse_expression(node)
        self._named += self.resolver.measures_named(source)
        return source

    def _noting(self, clause: Clause) -> Clause:
        for part in walk(clause.expression):
            if isinstance(part, Primitive) and part.name in self._language.other_supports:
                self._named = [part.name if name == "support" else name for name in self._named]
        return clause

    def condition(self, node: Node) -> Clause:
        source = self._parse(node)
        return self._noting(Clause(source.text, node.place, self.resolver.condition(source)))

    def keep_step(self, node: Node) -> KeepStep:
        if isinstance(node.content, dict):
            return self._skyline(node) if "skyline" in node.content else self._best(node)
        word = node.text("a step")
        if word in EXTREMAL_STEPS and word not in self._definitions:
            if not applies(word, self._language):
                raise node.error(
                    f"`find: {self._language.name}` has no cover, so {word} has no meaning."
                )
            return Extremal(word, node.place)
        if word in ("top", "bottom"):
            raise node.error(f"write it as {{{word}: 10, by: support}}.")
        if word.isidentifier() and not self.resolver.knows(word):
            raise node.error(unknown("step", word, [*EXTREMAL_STEPS, *self._definitions]))
        return self.condition(node)

    def _measure(self, node: Node) -> Clause:
        source = self._parse(node)
        return self._noting(Clause(source.text, node.place, self.resolver.measure(source)))

    def _skyline(self, node: Node) -> Skyline:
        if not (measures := node.mapping("step", ("skyline",))["skyline"].items()):
            raise node.error("write it as {skyline: [support, area]}.")
        return Skyline(tuple(map(self._measure, measures)))

    def _best(self, node: Node) -> Best:
        keys = node.mapping("step", ("top", "bottom", "by", "ties", "skyline"))
        if ("top" in keys) == ("bottom" in keys) or "by" not in keys:
            raise node.error("write it as {top: 10, by: support}, or with bottom for top.")
        amount = keys.get("top") or keys["bottom"]
        count = constant_value(self.resolver.measure(parse_expression(amount)))
        if not isinstance(count, Fraction) or count.denominator != 1 or count < 1:
            raise amount.error("the number of patterns to keep must be a whole number above 0.")
        ties = "ties" in keys and keys["ties"].flag("ties")
        return Best(int(count), self._measure(keys["by"]), "bottom" in keys, ties)

    def columns(self, node: Node | None, whole: Place) -> tuple[Clause, ...]:
        default = [Node(name, whole, name) for name in dict.fromkeys(self._named)]
        labels = ("time",) if self._per_time else self._language.label_columns
        shown: dict[str, Clause] = {}
        for entry in default if node is None else node.items():
            source = parse_expression(entry)
            if source.text in labels:
                continue
            if source.text in shown or source.text == "pattern":
                raise entry.error(f"the output already has a column {quoted(source.text)}.")
            shown[source.text] = Clause(source.text, entry.place, self.resolver.column(source))
        own = (Clause(name, whole, Listing(name)) for name in self._language.label_columns)
        return (*own, *shown.values())
