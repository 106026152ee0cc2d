"""Small random sequences and dynamic graphs, and how the product is asked about them."""

from fractions import Fraction
from itertools import accumulate

import pandas as pd

from tests.attributed_cases import (
    MOST_PATTERNS,
    SIGNED_TESTS,
    VERTEX_TESTS,
    draw_graph,
    graph_data,
    shuffled_graph,
)
from tests.oracle import sequences, sets
from tests.random_queries import WEIGHTS, Vocabulary, write_weights
from tests.set_cases import MEMBER_TESTS, ROW_TESTS, WEIGHT_TERMS

_STEP_NUMBERS = ["x.size", "(2 - x.size)"]
_STEP_TESTS = ["x.size == 1", "x.size >= 2"]
_THRESHOLDS = [0.2, 0.2, 0.5, 1, 2, [0.2, 0.4], [0.5, 1], [1, 2], [0.2, 1, 2]]


def _draw_steps(rng, items, widest, count):
    return [rng.sample(items, rng.randint(1, min(widest, len(items)))) for _ in range(count)]


class SequenceCase:
    language = "sequence"
    plugins = ()
    define = None
    key_of_text = staticmethod(sets.key_of_text)

    def __init__(self, rows, item_weights, weights, keys):
        self.rows, self.item_weights, self.weights, self.keys = rows, item_weights, weights, keys

    @classmethod
    def draw(cls, rng):
        """The sequences vary one theme, so that they share long patterns at different gaps."""
        items, widest = "abcd"[: rng.choice([1, 2, 2, 3, 3, 4])], rng.choice([1, 1, 2, 3])
        theme, gaps = _draw_steps(rng, items, widest, 6), rng.choice([[1], [1, 1, 2], [1, 2, 3, 7]])
        rows, budget = [], MOST_PATTERNS
        for n in range(rng.randint(1, 6)):
            noise = _draw_steps(rng, items, widest, len(theme))
            steps = [rng.choice([own, own, other]) for own, other in zip(theme, noise, strict=True)]
            steps = steps[rng.choice([0, 0, 1, 2]) :]
            times = accumulate(rng.choices(gaps, k=len(steps) - 1), initial=rng.choice([0, 1, 8]))
            own = [(f"t{n}", t, i) for t, step in zip(times, steps, strict=True) for i in step]
            own = own[: rng.choice([1, 3, 4, 5, 5, 6, 6, 7])]
            if 2 ** len(own) <= budget:
                rows, budget = rows + own, budget - 2 ** len(own)
        rows += [rng.choice(rows)] * (rng.random() < 0.2)
        limits = {"max_gap": rng.choice([1, 1, 2, 3]), "max_span": rng.choice([1, 2, 3, 4, 8])}
        numbers, owners = rng.choice(WEIGHTS), dict.fromkeys(owner for owner, _, _ in rows)
        return cls(
            rows,
            *({key: Fraction(rng.choice(numbers)) for key in keys} for keys in (items, owners)),
            {key: limit for key, limit in limits.items() if rng.random() < 0.4},
        )

    def patterns(self):
        return sequences.sequences(self.rows, self.item_weights, self.weights, **self.keys)

    def vocabulary(self, rng, patterns):
        return Vocabulary(
            numbers={
                "items": [*WEIGHT_TERMS, "x.support"],
                "steps": _STEP_NUMBERS,
                "cover": WEIGHT_TERMS,
                "dataset": WEIGHT_TERMS,
            },
            tests={
                "items": MEMBER_TESTS,
                "steps": _STEP_TESTS,
                "cover": ROW_TESTS,
                "dataset": ROW_TESTS,
            },
            names={"items": "x.name", "steps": "x.size", "cover": "x.weight", "dataset": "x.id"},
            measures=[*("size", "support") * 2, "frequency", "area", "len(steps)"],
            conditions=['contains("a")', "len(steps) >= 2", "len(steps) <= 2", "size <= 3"],
        )

    def shuffled(self, rng):
        rows = rng.sample(self.rows, len(self.rows))
        return type(self)(rows, self.item_weights, self.weights, self.keys)

    def data(self, folder, in_memory=False):
        folder = folder / self.language
        folder.mkdir(exist_ok=True)
        tables = write_weights(folder, items=self.item_weights, sequences=self.weights)
        frame = pd.DataFrame(self.rows, columns=["id", "time", "item"])
        if not in_memory:
            frame.to_csv(folder / "long.csv", index=False)
        section = {"path": folder / "long.csv", "format": "long", "tables": tables}
        return section, frame if in_memory else None


class TriggerCase:
    language = "trigger"
    plugins = ()
    define = None
    key_of_text = staticmethod(sequences.trigger_key_of_text)

    def __init__(self, graph, changes):
        self.graph, self.changes, self.keys = graph, changes, {}

    @classmethod
    def draw(cls, rng):
        """Data without any trigger is mostly drawn again."""
        while True:
            shape = rng.randint(3, 7), rng.choice([3, 4, 4, 5, 5]), rng.randint(1, 2), True
            graph = draw_graph(rng, *shape, follow=rng.choice([0.4, 0.8, 0.95]))
            changes = {"at_least": rng.choice(_THRESHOLDS)}
            if rng.random() < 0.4:
                named = rng.sample(graph.attributes, rng.randint(1, len(graph.attributes)))
                changes["at_least"] = {attribute: rng.choice(_THRESHOLDS) for attribute in named}
            if rng.random() < 0.4:
                changes["relative"] = rng.random() < 0.8
            triggers = sequences.Triggers(graph, **changes)
            if max(map(len, triggers.events.values())) <= 8:
                count = len(triggers.covers())
                if count <= MOST_PATTERNS and (count or rng.random() < 0.1):
                    return cls(graph, changes)

    def patterns(self):
        return sequences.Triggers(self.graph, **self.changes).patterns()

    def vocabulary(self, rng, patterns):
        vertices = ("cover", "reach", "dataset")
        effects = ['effect.attribute == "degree" and effect.sign == "+"', 'effect.sign == "-"']
        plain = "not any(c.topological for c in causes)"
        return Vocabulary(
            numbers={
                "causes": ["x.level", '(x.level if x.sign == "+" else -1)'],
                "steps": _STEP_NUMBERS,
                **dict.fromkeys(vertices, WEIGHT_TERMS),
            },
            tests={
                "causes": [*SIGNED_TESTS, "x.level >= 2"],
                "steps": _STEP_TESTS,
                **dict.fromkeys(vertices, VERTEX_TESTS),
            },
            names={
                "causes": rng.choice(["x.name", "x.attribute"]),
                "steps": "x.size",
                **dict.fromkeys(vertices, "x.weight"),
            },
            measures=[
                *("size", "support", "growth_rate") * 2,
                "len(steps)",
                "len(causes)",
                "len(reach)",
                "effect.level",
            ],
            conditions=[*(f"({each})" for each in effects), f"({plain})", "growth_rate >= 2"],
            typical=[
                "support >= 1",
                "support >= 2",
                "support >= 3",
                "support >= 2 and growth_rate >= 1",
                f"{rng.choice(effects)} and {plain}",
            ],
        )

    def shuffled(self, rng):
        return type(self)(shuffled_graph(self.graph, rng), self.changes)

    def data(self, folder, in_memory=False):
        section, data = graph_data(self.graph, folder / self.language, in_memory)
        return section | {"changes": self.changes}, data
