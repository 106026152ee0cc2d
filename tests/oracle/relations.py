"""Every n-set of a small relation, and every episode of one short sequence."""

from collections import Counter
from functools import cache
from itertools import chain, product
from types import SimpleNamespace

from tests.oracle.expressions import Exact
from tests.oracle.sets import SetPattern, key_of_text, subsets

_subsets = cache(subsets)


def nset_key_of_text(text):
    key = key_of_text(text)
    assert text == " x ".join("{" + ", ".join(side) + "}" for side in key), text
    return key


@cache
def _ratio(top, bottom=1):
    return Exact(top) / bottom


def _elements(names, weights):
    """Each name with its weight, and as its support the number of times that it is listed."""
    return {
        name: SimpleNamespace(name=name, support=Exact(count), weight=Exact(weights[name]))
        for name, count in Counter(names).items()
    }


def _pattern(key, names):
    size, parts = sum(map(len, key)), set(product(*map(_subsets, key))) - {key}
    return SetPattern(key, size, None, parts, names | {"size": _ratio(size)})


class Relation:
    """`weights` has an entry for each column, in the order of the header."""

    def __init__(self, rows, weights):
        self.tuples = set(rows)
        self.columns = {
            column: _elements([row[n] for row in self.tuples], weights[column])
            for n, column in enumerate(weights)
        }

    def patterns(self):
        keys = product(*map(subsets, self.columns.values()))
        return [_pattern(key, self._names(key)) for key in keys]

    def _names(self, key):
        block = list(product(*key))
        holes = [each for each in block if each not in self.tuples]
        by_element = Counter(chain.from_iterable(map(enumerate, holes)))
        return {
            column: [elements[name] for name in chosen]
            for (column, elements), chosen in zip(self.columns.items(), key, strict=True)
        } | {
            "volume": _ratio(len(block)),
            "holes": _ratio(len(holes)),
            "max_holes": _ratio(max(by_element.values(), default=0)),
            "density": _ratio(len(block) - len(holes), len(block)),
        }


class Episodes:
    def __init__(self, steps, weights):
        self.steps = [set(step) for step in steps]
        self.items = _elements(chain.from_iterable(self.steps), weights)

    def patterns(self):
        return [_pattern((items,), self.names(items)) for items in subsets(self.items)]

    def windows(self, items):
        """From each first position, the shortest window that holds all the items, if any does."""
        for first in range(len(self.steps)):
            missing = set(items)
            for last in range(first, len(self.steps)):
                missing -= self.steps[last]
                if not missing:
                    yield first, last
                    break

    def names(self, items):
        windows = list(self.windows(items))
        lengths = [
            min(max(last, position) - first + 1 for first, last in windows if first <= position)
            for position, step in enumerate(self.steps)
            if not step.isdisjoint(items)
        ]
        return {
            "items": [self.items[name] for name in items],
            "coverage": _ratio(len(lengths), len(self.steps)),
            "cohesion": _ratio(len(items) * len(lengths), sum(lengths)),
            "contains": items.__contains__,
        }
