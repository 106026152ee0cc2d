"""Every covariation, trend subgraph and evolution event of a small attributed graph."""

import math
import re
from dataclasses import dataclass
from functools import cache
from itertools import pairwise, permutations, product
from types import SimpleNamespace

from tests.oracle.expressions import Exact
from tests.oracle.sets import SetPattern, subsets

_OPPOSITE = str.maketrans("+-", "-+")


@dataclass
class AttributedGraph:
    """A graph that does not change has the one time None."""

    rows: dict
    """From (vertex, time) to the values by column. An empty cell is left out."""
    edges: list
    """(source, target, time)"""
    weights: dict
    columns: list
    topology: list
    """Empty, or ["degree"]."""

    @property
    def vertices(self):
        return sorted({vertex for vertex, _ in self.rows})

    @property
    def times(self):
        return sorted({time for _, time in self.rows})

    @property
    def attributes(self):
        return sorted(self.columns + self.topology)

    def neighbours(self, vertex, time):
        ends = (pair for *pair, when in self.edges if when == time and vertex in pair)
        return {end for pair in ends for end in pair} - {vertex}

    def value(self, vertex, time, attribute):
        if attribute != "degree":
            return self.rows.get((vertex, time), {}).get(attribute)
        degree = len(self.neighbours(vertex, time))
        return degree if degree or (vertex, time) in self.rows else None

    def moves(self):
        """(vertex, earlier time, attribute, old, new) wherever a known value becomes another."""
        for vertex, attribute in product(self.vertices, self.attributes):
            values = [(time, self.value(vertex, time, attribute)) for time in self.times]
            for (time, old), (_, new) in pairwise(values):
                if old is not None and new is not None and old != new:
                    yield vertex, time, attribute, old, new

    def vertex_elements(self):
        return {v: SimpleNamespace(name=v, weight=Exact(self.weights[v])) for v in self.vertices}


@cache
def signed(name):
    """The element that a name such as `a+` or `degree--` stands for."""
    attribute = name.rstrip("+-")
    return SimpleNamespace(
        name=name,
        attribute=attribute,
        sign=name[-1],
        level=Exact(len(name) - len(attribute)),
        topological=attribute == "degree",
    )


def covariations(graph, mirrors):
    values = {(v, a): graph.value(v, None, a) for v in graph.vertices for a in graph.attributes}
    known = {key for key, value in values.items() if value is not None}
    holds = {}
    for a in graph.attributes:
        holds[f"{a}+"] = frozenset(
            (u, v)
            for u, v in permutations(graph.vertices, 2)
            if {(u, a), (v, a)} <= known and values[u, a] < values[v, a]
        )
        holds[f"{a}-"] = frozenset((v, u) for u, v in holds[f"{a}+"])
    elements = {
        name: SimpleNamespace(**vars(signed(name)), support=Exact(len(pairs)))
        for name, pairs in holds.items()
    }
    all_pairs = math.comb(len(graph.vertices), 2)

    @cache
    def listed(chosen):
        if mirrors or chosen[0].endswith("+"):
            return chosen
        return tuple(name.translate(_OPPOSITE) for name in chosen)

    def pattern(chosen):
        pairs = frozenset.intersection(*map(holds.get, chosen))
        frequency = Exact(len(pairs)) / all_pairs
        linked = sum((u, v) in pairs or (v, u) in pairs for u, v, _ in graph.edges)
        names = {
            "variations": [elements[name] for name in chosen],
            "pairs": pairs,
            "size": Exact(len(chosen)),
            "support": Exact(len(pairs)),
            "frequency": frequency,
            "emergence": lambda a: Exact(len(pairs & holds[f"{a}+"])) / len(pairs & holds[f"{a}-"]),
            "structural_emergence": Exact(linked) / len(graph.edges) / frequency,
            "contains": lambda a: f"{a}+" in chosen or f"{a}-" in chosen,
        }
        evidence = pairs if mirrors else {pairs, frozenset((v, u) for u, v in pairs)}
        parts = {(listed(part),) for part in subsets(chosen)[:-1]}
        return SetPattern((chosen,), len(chosen), evidence, parts, names)

    forms = (
        form
        for attributes in subsets(graph.attributes)
        for form in product(*((f"{a}+", f"{a}-") for a in attributes))
    )
    return [pattern(form) for form in forms if listed(form) == form]


def trend_key_of_text(text):
    sides = re.fullmatch(r"\{(.*)\} x \{(.*)\} x \{(.*)\}", text).groups()
    vertices, times, trends = (side.split(", ") for side in sides)
    key = tuple(vertices), tuple(map(int, times)), tuple(trends)
    assert all(list(side) == sorted(side) for side in key), text
    return key


class Trends:
    def __init__(self, graph):
        self.vertices, self.times = graph.vertex_elements(), graph.times[:-1]
        self.trends = [a + sign for a in graph.attributes for sign in "+-"]
        self.holds = {
            (vertex, time, attribute + ("+" if new > old else "-"))
            for vertex, time, attribute, old, new in graph.moves()
        }
        self.neighbours = {
            (v, t): graph.neighbours(v, t) for v in self.vertices for t in self.times
        }

    def keys_of_patterns(self):
        return [
            (vertices, times, trends)
            for times in subsets(self.times)
            for trends in subsets(self.trends)
            for vertices in subsets(
                [v for v in self.vertices if self.holds.issuperset(product([v], times, trends))]
            )
        ]

    def patterns(self):
        return [
            SetPattern(
                key,
                sum(map(len, key)),
                None,
                set(product(*map(subsets, key))) - {key},
                self._names(*key),
            )
            for key in self.keys_of_patterns()
        ]

    def eccentricity(self, start, vertices, time):
        reached, steps = {start}, 0
        while len(reached) < len(vertices):
            near = {v for v in vertices if v not in reached and self.neighbours[v, time] & reached}
            if not near:
                return math.inf
            reached, steps = reached | near, steps + 1
        return steps

    def specificity(self, blocks):
        """1 less the highest share that holds of any block. The blocks are of one volume."""
        blocks = [list(product(*block)) for block in blocks]
        if not any(blocks):
            return Exact(1)
        most = max(len(self.holds.intersection(block)) for block in blocks)
        return Exact(len(blocks[0]) - most) / len(blocks[0])

    def _names(self, vertices, times, trends):
        diameter = max(self.eccentricity(v, vertices, t) for v in vertices for t in times)
        return {
            "vertices": [self.vertices[v] for v in vertices],
            "times": [SimpleNamespace(name=t, index=Exact(self.times.index(t))) for t in times],
            "trends": list(map(signed, trends)),
            "size": Exact(len(vertices) + len(times) + len(trends)),
            "volume": Exact(len(vertices) * len(times) * len(trends)),
            "diameter": Exact(diameter),
            "connected": diameter < math.inf,
            "vertex_specificity": self.specificity(
                [(self.vertices.keys() - vertices, times, trends)]
            ),
            "time_specificity": self.specificity(
                (vertices, [other], trends) for other in self.times if other not in times
            ),
            "trend_specificity": self.specificity(
                (vertices, times, [other]) for other in self.trends if other not in trends
            ),
        }


def evolution_events(snapshots):
    """From a list of (time, set of frozensets) to the set of (event, time, before, after).

    A missing side is the empty frozenset.
    """
    events, nothing = set(), frozenset()
    for (_, earlier), (time, later) in pairwise(snapshots):
        related = [(old, new) for old, new in product(earlier, later) if old <= new or old >= new]
        for old, new in related:
            event = "stability" if old == new else "growth" if old < new else "diminution"
            events.add((event, time, old, new))
        for new in later - {new for _, new in related}:
            events.add(("emergence", time, nothing, new))
        for old in earlier - {old for old, _ in related}:
            events.add(("extinction", time, old, nothing))
    return events
