"""Random constraints and `keep` steps over the sets of any language."""

import os
from dataclasses import dataclass
from fractions import Fraction

from tests.oracle.expressions import value_of

SCALE = int(os.environ.get("CPMINE_TEST_SCALE", "1"))
_COMPARISONS = ["<", "<=", "<=", ">", ">=", ">=", "==", "!="]
_STEPS_WITHOUT_COVER = ["maximal", "maximal", "minimal", "locally_maximal"]
_STEPS = [*_STEPS_WITHOUT_COVER, "closed", "closed", "closed", "generators"]


WEIGHTS = [
    ["1", "2", "3", "7"],
    ["0.1", "0.2", "0.3", "0.7", "0"],
    ["-2", "-0.7", "0", "0.1", "3"],
    ["-1", "-0.3"],
    ["0.3333333333333333", "0.1234567890123457", "1000000.000001"],
]


def write_weights(folder, **tables):
    for name, weights in tables.items():
        rows = (f"{key},{float(weight)!r}\n" for key, weight in weights.items())
        (folder / f"{name}.csv").write_text("key,weight\n" + "".join(rows))
    return {name: folder / f"{name}.csv" for name in tables}


@dataclass
class Vocabulary:
    numbers: dict
    """For each set, numeric expressions of its element x."""
    tests: dict
    """For each set, conditions on its element x."""
    names: dict
    measures: list
    conditions: list
    typical: tuple = ("support >= 1", "support >= 2", "support >= 3")
    """Constraints of which most queries have one."""
    main_measure: str = "support"
    nests: bool = True
    """Whether a generator may hold a measure, which takes the oracle rows squared."""
    first: tuple = ()
    """Constraints that start every query, and give its patterns their evidence."""


class QueryMaker:
    """Thresholds are values that some pattern has, so ties and near misses are common."""

    def __init__(self, rng, vocabulary, patterns):
        self.rng, self.words, self.patterns = rng, vocabulary, patterns

    def query(self):
        rng = self.rng
        where = [
            self.condition(rng.choice([0, 0, 0, 1, 2])) for _ in range(rng.choice([0, 1, 1, 2]))
        ]
        where += [rng.choice(self.words.typical)] * (rng.random() < 0.6)
        keep = [self.step() for _ in range(rng.choice([0, 0, 1, 1, 1, 2, 3]))]
        for step in keep[:-1]:
            if isinstance(step, dict) and "by" in step:
                step["ties"] = True
        return {
            "where": [*self.words.first, *where],
            "keep": keep,
            "show": [self.words.main_measure, f"({self.outer_measure(2)})"],
        }

    def step(self):
        rng, draw = self.rng, self.rng.random()
        if draw < 0.35:
            by = rng.choice([self.words.main_measure, self.outer_measure(1)])
            count = rng.choice([1, 2, 3, 8])
            return {
                rng.choice(["top", "top", "bottom"]): count,
                "by": by,
                "ties": rng.random() < 0.3,
            }
        if draw < 0.45:
            return {
                "skyline": [self.words.main_measure, self.outer_measure(1), "size"][
                    rng.randint(0, 1) :
                ]
            }
        steps = (
            _STEPS if "cover" in self.words.numbers or self.words.first else _STEPS_WITHOUT_COVER
        )
        return self.condition(0) if draw < 0.55 else rng.choice(steps)

    def generator(self, term):
        set_name = self.rng.choice(list(self.words.numbers))
        test = f" if {self.rng.choice(self.words.tests[set_name])}" * (self.rng.random() < 0.4)
        return f"{term(set_name)} for x in {set_name}{test}"

    def measure(self, depth):
        rng, words = self.rng, self.words
        if depth and rng.random() < 0.7:
            left, right = self.measure(depth - 1), self.measure(depth - 1)
            right = rng.choice([right, right, "2", "0.1", "-3", "0"])
            operator = rng.choice(["+", "-", "*", "*", "/", "/", "//", "%"])
            return rng.choice([
                *[f"({left} {operator} {right})"] * 6,
                f"({right} {operator} {left})",
                f"{rng.choice(['min', 'max'])}({left}, {right})",
                f"{rng.choice(['abs', '-'])}({left})",
                f"({left} ** {rng.choice([2, 3])})",
                f"({left} if {self.condition(0)} else {right})",
            ])  # fmt: skip
        function = rng.choice(
            ["", "", "", "count", "distinct", "sum", "sum", "min", "max", "avg", "var"]
        )
        if not function:
            return rng.choice(words.measures)
        terms = {"count": lambda _: "x", "distinct": words.names.get}
        return f"{function}({self.generator(terms.get(function, self.number_of_element))})"

    def number_of_element(self, set_name):
        return self.rng.choice(self.words.numbers[set_name])

    def outer_measure(self, depth):
        """Roots and logarithms stay outermost, where the oracle's precision cannot matter."""
        return self.rng.choice(["{}"] * 12 + ["sqrt({})", "log({})"]).format(self.measure(depth))

    def threshold(self, measure):
        value = value_of(measure, self.rng.choice(self.patterns)) if self.patterns else None
        if not isinstance(value, Fraction):
            return "1"
        value = round(value, 3) if measure.startswith(("log", "sqrt")) else value
        return f"{value.numerator} / {value.denominator}"

    def condition(self, depth):
        rng, draw = self.rng, self.rng.random()
        if depth:
            left, right = self.condition(depth - 1), self.condition(depth - 1)
            return rng.choice([f"({left} and {right})", f"({left} or {right})", f"(not {left})"])
        comparison, quantifier = rng.choice(_COMPARISONS), rng.choice(["any", "all"])
        if draw < 0.17:
            return rng.choice(self.words.conditions)
        if draw < 0.27:
            return (
                f"{quantifier}({self.generator(lambda name: rng.choice(self.words.tests[name]))})"
            )
        if draw < 0.33:
            sides = rng.choice(["{0} {1} {2}", "{2} {1} {0}"])
            other = self.measure(0) if self.words.nests else "size"
            inside = self.generator(
                lambda name: sides.format(self.number_of_element(name), comparison, other)
            )
            return f"{quantifier}({inside})"
        if draw < 0.4:
            return f"{self.measure(1)} {comparison} {self.measure(0)}"
        measure = self.outer_measure(rng.choice([0, 0, 1, 2]))
        return f"{measure} {comparison} {self.threshold(measure)}"
