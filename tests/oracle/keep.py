"""`where` and `keep` by their definitions, for the patterns of any language.

A pattern has `names` for expressions, `evidence`, `size`, and `parts`: the keys of all the
patterns that it strictly contains.
"""

from operator import le

from tests.oracle.expressions import value_of

_IS_BEATEN_BY = {
    "closed": lambda own, other: own.key in other.parts and own.evidence == other.evidence,
    "generators": lambda own, other: other.key in own.parts and own.evidence == other.evidence,
    "maximal": lambda own, other: own.key in other.parts,
    "minimal": lambda own, other: other.key in own.parts,
    "locally_maximal": lambda own, other: own.key in other.parts and other.size == own.size + 1,
}


def rank(step, pattern):
    """Sorts the best first, and undefined last."""
    value = value_of(step["by"], pattern)
    return (1, 0) if value is None else (0, -value if "top" in step else value)


def solve(patterns, where, keep):
    """A ranking step keeps all ties here; the caller knows where the product may cut them."""
    for step in [*where, *keep]:
        if isinstance(step, dict) and "skyline" in step:
            points = [
                [rank({"top": 1, "by": by}, each) for by in step["skyline"]] for each in patterns
            ]
            patterns = [
                each
                for each, own in zip(patterns, points, strict=True)
                if not any(
                    other != own and all(map(le, other, own, strict=True)) for other in points
                )
            ]
        elif isinstance(step, dict):
            ranks = [rank(step, each) for each in patterns]
            last = sorted(ranks)[: step.get("top") or step["bottom"]][-1:]
            patterns = [each for each, own in zip(patterns, ranks, strict=True) if [own] <= last]
        elif beaten := _IS_BEATEN_BY.get(step):
            patterns = [own for own in patterns if not any(beaten(own, each) for each in patterns)]
        else:
            patterns = [each for each in patterns if value_of(step, each)]
    return patterns
