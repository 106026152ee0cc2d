"""Small random relations and single sequences, and how the product is asked about them."""

import math
from fractions import Fraction
from itertools import product

import pandas as pd

from tests.attributed_cases import MOST_PATTERNS
from tests.oracle import relations, sets
from tests.random_queries import WEIGHTS, Vocabulary, write_weights
from tests.set_cases import MEMBER_TESTS, WEIGHT_TERMS

_COLUMNS = ["subject", "relation", "object", "place"]
_NAMES = ["a", "b", "c", "d", "e10", "e9", "f"]
_NUMBERS = [*WEIGHT_TERMS, "x.support"]
_TESTS = [*MEMBER_TESTS, "x.support >= 2"]
_TOLERANCES = ["holes == 0", "holes == 0", "max_holes <= 1", "max_holes <= 2", "holes <= 2"]


def _draw_weights(rng, numbers):
    """A side table also lists names that the data lacks."""
    return {name: Fraction(rng.choice(numbers)) for name in _NAMES}


def _draw_shape(rng):
    """How many names each column has: the largest of three draws that are small enough."""
    arity, shapes = rng.choice([1, 2, 2, 2, 2, 3, 3, 3, 3, 4]), []
    while len(shapes) < 3:
        shape = [rng.randint(1, len(_NAMES)) for _ in range(arity)]
        if math.prod(2**count - 1 for count in shape) <= MOST_PATTERNS:
            shapes.append(shape)
    return max(shapes, key=math.prod)


class NsetCase:
    language = "nset"
    plugins = ()
    define = None
    key_of_text = staticmethod(relations.nset_key_of_text)

    def __init__(self, rows, weights):
        self.rows, self.weights = rows, weights

    @classmethod
    def draw(cls, rng):
        """Sparse to full, sometimes with blocks that overlap. Columns have names in common."""
        domains = [rng.sample(_NAMES[: count + 2], count) for count in _draw_shape(rng)]
        share = rng.choice([0.15, 0.3, 0.5, 0.5, 0.7, 0.7, 0.85, 0.95])
        rows = [row for row in product(*domains) if rng.random() < share]
        for _ in range(rng.choice([0, 0, 1, 2]) if share < 0.7 else 0):
            rows += product(*(rng.sample(names, rng.randint(1, len(names))) for names in domains))
        rows += [tuple(map(rng.choice, domains))]
        numbers, columns = rng.choice(WEIGHTS), rng.sample(_COLUMNS, len(domains))
        return cls(rows, {column: _draw_weights(rng, numbers) for column in columns})

    def patterns(self):
        return relations.Relation(self.rows, self.weights).patterns()

    def vocabulary(self, rng, patterns):
        columns = list(self.weights)
        large = [f"len({column}) >= {rng.choice([1, 2, 2, 2, 3])}" for column in columns]
        least_sizes = [rng.choice(large), " and ".join(large)]
        return Vocabulary(
            numbers=dict.fromkeys(columns, _NUMBERS),
            tests=dict.fromkeys(columns, _TESTS),
            names={column: rng.choice(["x.name", "x.weight", "x.support"]) for column in columns},
            measures=[
                *("size", "volume", "holes", "max_holes", "density") * 2,
                *(f"len({column})" for column in columns),
            ],
            conditions=[*_TOLERANCES, *large, "density >= 0.75", "volume >= 4"],
            typical=[
                *_TOLERANCES,
                *(f"{each} and {rng.choice(least_sizes)}" for each in _TOLERANCES),
            ],
            main_measure="volume",
        )

    def shuffled(self, rng):
        return type(self)(rng.sample(self.rows, len(self.rows)), self.weights)

    def data(self, folder, in_memory=False):
        folder = folder / self.language
        folder.mkdir(exist_ok=True)
        section = {"path": folder / "tuples.csv", "tables": write_weights(folder, **self.weights)}
        frame = pd.DataFrame(self.rows, columns=list(self.weights))
        if not in_memory:
            frame.to_csv(section["path"], index=False)
        return section, frame if in_memory else None


class EpisodeCase:
    language = "episode"
    plugins = ()
    define = None
    key_of_text = staticmethod(sets.key_of_text)

    def __init__(self, steps, weights):
        self.steps, self.weights = steps, weights

    @classmethod
    def draw(cls, rng):
        """Some items are rare and some come in runs. Wide steps allow a cohesion above 1."""
        items = _NAMES[: rng.choice([1, 2, 3, 4, 4, 5, 5, 6, 6, 7])]
        odds = [rng.choice([1, 2, 5]) for _ in items]
        widths, runs = rng.choice([[1], [1], [1, 1, 1, 2], [1, 2, 4]]), rng.choice([0, 0, 0.4])
        steps = []
        for _ in range(rng.choice([1, 3, 6, 8, 10, 12, 15, 18])):
            step = sorted(set(rng.choices(items, odds, k=rng.choice(widths))))
            steps.append(steps[-1] if steps and rng.random() < runs else step)
        if all("a" not in step for step in steps):
            steps.insert(rng.randint(0, len(steps)), ["a"])
        return cls(steps, _draw_weights(rng, rng.choice(WEIGHTS)))

    def patterns(self):
        return relations.Episodes(self.steps, self.weights).patterns()

    def vocabulary(self, rng, patterns):
        bounds = [
            *(f"coverage * cohesion >= {least}" for least in (0.1, 0.25, 0.4, 0.5, 0.75)),
            *(f"cohesion >= {least}" for least in (0.5, 0.75, 1)),
        ]
        sizes = ["size >= 2", "size <= 3"]
        return Vocabulary(
            numbers={"items": _NUMBERS},
            tests={"items": _TESTS},
            names={"items": rng.choice(["x.weight", "x.support"])},
            measures=["size", "coverage", "cohesion", "(coverage * cohesion)"],
            conditions=['contains("a")', '(not contains("a"))', *sizes, *rng.sample(bounds, 2)],
            typical=[*bounds, *(f"{each} and {rng.choice(sizes)}" for each in bounds[::2])],
            main_measure="coverage",
        )

    def shuffled(self, rng):
        """No measure changes when the sequence is read backwards."""
        steps = [rng.sample(step, len(step)) for step in self.steps]
        return type(self)(steps[:: rng.choice([1, -1])], self.weights)

    def data(self, folder, in_memory=False):
        folder = folder / self.language
        folder.mkdir(exist_ok=True)
        section = {"path": folder / "one.spmf", "tables": write_weights(folder, items=self.weights)}
        if in_memory:
            return section, [step if step[1:] else step[0] for step in self.steps]
        section["path"].write_text("".join(f"{' '.join(step)} -1 " for step in self.steps) + "-2\n")
        return section, None
