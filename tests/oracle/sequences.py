"""Every sequence and trigger of small data, by trying each choice of a sequence's events."""

from collections import defaultdict
from fractions import Fraction
from functools import cache
from itertools import groupby, pairwise
from types import SimpleNamespace

from tests.oracle import sets
from tests.oracle.attributed import signed
from tests.oracle.expressions import Exact
from tests.oracle.sets import SetPattern, subsets


def _matches(events):
    """The times and the steps of each choice among the (time, item) pairs."""
    for chosen in subsets(events):
        groups = groupby(chosen, lambda event: event[0])
        steps = {time: tuple(item for _, item in group) for time, group in groups}
        yield tuple(steps), tuple(steps.values())


@cache
def _embedded_in(steps):
    """All that embeds in the steps but is not equal to them."""
    events = [(place, item) for place, step in enumerate(steps) for item in step]
    return frozenset(part for _, part in _matches(events)) - {steps}


def _step_elements(steps):
    return [SimpleNamespace(size=Exact(len(step))) for step in steps]


def sequences(rows, item_weights, weights, max_gap=None, max_span=None):
    """`rows` are (sequence, time, item)."""
    events, covers = defaultdict(set), defaultdict(set)
    for owner, time, item in rows:
        events[owner].add((time, item))
    for owner, own in events.items():
        for times, steps in _matches(own):
            close = max_gap is None or all(b - a <= max_gap for a, b in pairwise(times))
            if close and (max_span is None or times[-1] - times[0] <= max_span):
                covers[steps].add(owner)
    dataset = {owner: SimpleNamespace(id=owner, weight=Exact(weights[owner])) for owner in events}
    elements = {
        item: SimpleNamespace(
            name=item, weight=Exact(item_weights[item]), support=Exact(len(covers[((item,),)]))
        )
        for _, _, item in rows
    }

    def pattern(steps, cover):
        items = [item for step in steps for item in step]
        names = {
            "items": [elements[item] for item in items],
            "steps": _step_elements(steps),
            "cover": [dataset[owner] for owner in sorted(cover)],
            "dataset": list(dataset.values()),
            "size": Exact(len(items)),
            "support": Exact(len(cover)),
            "frequency": Exact(len(cover)) / len(dataset),
            "area": Exact(len(items) * len(cover)),
            "contains": items.__contains__,
        }
        return SetPattern(steps, len(items), cover, _embedded_in(steps), names)

    return [pattern(steps, covers[steps]) for steps in sorted(covers)]


def trigger_key_of_text(text):
    causes, effect = text.split(" => ")
    return sets.key_of_text(causes), effect


def _level(attribute, old, new, at_least, relative):
    if isinstance(at_least, dict):
        at_least = at_least.get(attribute, 0)
    thresholds = at_least if isinstance(at_least, list) else [at_least]
    unit = abs(old) if relative else 1
    return sum(abs(new - old) >= Fraction(str(each)) * unit for each in thresholds)


class Triggers:
    def __init__(self, graph, at_least, relative=False):
        self.vertices = graph.vertex_elements()
        self.around = {
            v: {v}.union(*(graph.neighbours(v, time) for time in graph.times))
            for v in self.vertices
        }
        self.events = {vertex: set() for vertex in self.vertices}
        for vertex, time, attribute, old, new in graph.moves():
            if level := _level(attribute, old, new, at_least, relative):
                self.events[vertex].add((time, attribute + ("+" if new > old else "-") * level))

    def covers(self):
        found = defaultdict(set)
        for vertex, events in self.events.items():
            for time, effect in events:
                if signed(effect).topological:
                    for _, steps in _matches([each for each in events if each[0] < time]):
                        found[steps, effect].add(vertex)
        return found

    def patterns(self):
        covers, holders = self.covers(), defaultdict(set)
        for vertex, events in self.events.items():
            for _, steps in _matches(events):
                holders[steps].add(vertex)
        return [self._pattern(*key, covers[key], holders) for key in sorted(covers)]

    def _pattern(self, steps, effect, cover, holders):
        causes = [signed(name) for step in steps for name in step]
        showing = holders[((effect,),)]
        inside, outside = (
            Exact(len(group & holders[steps])) / len(group)
            for group in (showing, self.vertices.keys() - showing)
        )
        reach = set().union(*map(self.around.get, cover))
        names = {
            "causes": causes,
            "steps": _step_elements(steps),
            "effect": signed(effect),
            "cover": [self.vertices[v] for v in sorted(cover)],
            "reach": [self.vertices[v] for v in sorted(reach)],
            "dataset": list(self.vertices.values()),
            "size": Exact(len(causes) + 1),
            "support": Exact(len(cover)),
            "growth_rate": inside / outside,
        }
        parts = {(part, effect) for part in _embedded_in(steps)}
        return SetPattern((steps, effect), len(causes) + 1, cover, parts, names)
