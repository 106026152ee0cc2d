"""The least DFS code of a given graph, which is the one that a search knows it by."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from cpmine.languages.subgraph.notation import Edge, Sketch
from cpmine.languages.subgraph.steps import backward_step, forward_step


class _Walk(NamedTuple):
    visited: tuple[int, ...]
    left: frozenset[Edge]


def least_code(sketch: Sketch, kind_of: Callable[[Sketch, Edge, int], int]) -> list[int]:
    """Follow every walk that ties for the least code. The order of steps keeps each depth first."""

    def moves(walk: _Walk) -> Iterator[tuple[int, _Walk]]:
        numbers = {vertex: number for number, vertex in enumerate(walk.visited)}
        for edge in walk.left:
            source, target = sorted(edge[:2], key=lambda end: -numbers.get(end, -1))
            if source in numbers:
                is_new, kind = target not in numbers, kind_of(sketch, edge, source)
                step = forward_step if is_new else backward_step
                after = _Walk(walk.visited + (target,) * is_new, walk.left - {edge})
                yield step(numbers[source], numbers.get(target, len(numbers)), kind), after

    def future(walk: _Walk) -> tuple[object, ...]:
        """Walks that differ only in which of some like leaves they took go on alike."""
        ends = {end for edge in walk.left for end in edge[:2]}
        places = tuple(vertex if vertex in ends else None for vertex in walk.visited)
        return places, *sorted(
            tuple(map(stand_in.__getitem__, edge[:2])) + edge[2:] for edge in walk.left
        )

    touches = [end for edge in sketch.edges for end in edge[:2]]
    stand_in = [
        f"leaf {label}" if touches.count(v) == 1 else str(v)
        for v, label in enumerate(sketch.labels)
    ]
    walks = [_Walk((vertex,), frozenset(sketch.edges)) for vertex in range(len(sketch.labels))]
    code = []
    for _ in sketch.edges:
        options = [move for walk in walks for move in moves(walk)]
        code.append(min(step for step, _ in options))
        walks = list({future(walk): walk for step, walk in options if step == code[-1]}.values())
    return code
