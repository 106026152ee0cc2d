"""The `where`, `keep` and `show` of a query."""

import math
from collections.abc import Mapping
from fractions import Fraction

from cpmine.errors import Place, quoted, unknown
from cpmine.parsing.definitions import Definition
from cpmine.parsing.resolve import Resolver
from cpmine.parsing.source import Source, parse_expression
from cpmine.query.document import Node
from cpmine.query.expressions import Listing, Primitive, walk
from cpmine.query.model import P_VALUE, Best, Clause, Extremal, KeepStep, Significance, Skyline
from cpmine.query.values import as_whole
from cpmine.query.vocabulary import Language

_RUNS, _MOST_RUNS = 999, 1_000_000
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
        self._is_tested = False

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
            if "significant" in node.content:
                return self._significance(node)
            return self._skyline(node) if "skyline" in node.content else self._best(node)
        word = node.text("a step")
        if word in EXTREMAL_STEPS and word not in self._definitions:
            if not applies(word, self._language):
                raise node.error(
                    f"`find: {self._language.name}` has no cover, so {word} has no meaning."
                )
            return Extremal(word, node.place)
        if word == "significant" and not self.resolver.knows(word):
            return self._significance(Node({word: node}, node.place))
        if word in ("top", "bottom"):
            raise node.error(f"write it as {{{word}: 10, by: support}}.")
        if word.isidentifier() and not self.resolver.knows(word):
            raise node.error(unknown("step", word, [*EXTREMAL_STEPS, *self._definitions]))
        return self.condition(node)

    def _is_p_value(self, source: Source) -> bool:
        return self._is_tested and source.text == "p_value"

    def _measure(self, node: Node) -> Clause:
        if self._is_p_value(source := parse_expression(node)):
            return Clause(source.text, node.place, P_VALUE)
        source = self._parse(node)
        return self._noting(Clause(source.text, node.place, self.resolver.measure(source)))

    def _skyline(self, node: Node) -> Skyline:
        if not (measures := node.mapping("step", ("skyline",))["skyline"].items()):
            raise node.error("write it as {skyline: [support, area]}.")
        return Skyline(tuple(map(self._measure, measures)))

    def _best(self, node: Node) -> Best:
        keys = node.mapping("step", ("top", "bottom", "by", "ties", "skyline", "significant"))
        if ("top" in keys) == ("bottom" in keys) or "by" not in keys:
            raise node.error("write it as {top: 10, by: support}, or with bottom for top.")
        count = self._whole(keys.get("top") or keys["bottom"], "the number of patterns to keep", 1)
        ties = "ties" in keys and keys["ties"].flag("ties")
        return Best(count, self._measure(keys["by"]), "bottom" in keys, ties)

    def _whole(self, node: Node, what: str, least: int) -> int:
        if (whole := as_whole(self.resolver.constant(node), least)) is None:
            raise node.error(
                f"{what} must be a whole number {'above 0' if least else 'from 0 on'}."
            )
        return whole

    def _significance(self, node: Node) -> Significance:
        keys = node.mapping("step", ("significant", "by", "against", "runs", "seed"))
        if not (nulls := self._language.nulls):
            raise node.error(f"`find: {self._language.name}` has no way to randomise its data.")
        if self._is_tested:
            raise node.error("a query can test significance once.")
        if "by" not in keys or "against" not in keys:
            cause = f"write it as {{significant: 0.05, by: measure, against: {nulls[0]}}}."
            raise node.error(cause)
        level = self.resolver.constant(keys["significant"])
        if not isinstance(level, Fraction) or not 0 < level <= 1:
            raise keys["significant"].error("the level is above 0 and at most 1, such as 0.05.")
        runs = self._whole(keys["runs"], "runs", 1) if "runs" in keys else _RUNS
        if runs > _MOST_RUNS or level * (runs + 1) < 1:
            least = math.ceil(1 / level) - 1
            raise node.error(f"this level needs `runs` from {least:,} up to {_MOST_RUNS:,}.")
        seed = self._whole(keys["seed"], "the seed", 0) if "seed" in keys else 0
        by, against = self._measure(keys["by"]), keys["against"].choice("randomisation", nulls)
        self._is_tested = True
        return Significance(level, by, against, runs, seed, node.place)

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
            meaning = P_VALUE if self._is_p_value(source) else self.resolver.column(source)
            shown[source.text] = Clause(source.text, entry.place, meaning)
        if self._is_tested:
            shown.setdefault("p_value", Clause("p_value", whole, P_VALUE))
        own = (Clause(name, whole, Listing(name)) for name in self._language.label_columns)
        return (*own, *shown.values())
