"""Patterns as gSpan text, which reads back as a database."""

from collections.abc import Iterator
from typing import Protocol

from cpmine.errors import CpmineError, quoted
from cpmine.jit import Array
from cpmine.languages.subgraph.steps import FIRST_STEP
from cpmine.patterns.ragged import Ragged, Text


class _Labeller(Protocol):
    def introduced_by(self, marked_step: int) -> dict[int, str]: ...

    def edge_of(self, step: int) -> tuple[int, int, str]: ...


def gspan_parts(space: _Labeller, codes: Ragged, supports: Array, first: int) -> Iterator[Text]:
    def vertex_lines(marked_step: int) -> str:
        labels = space.introduced_by(marked_step).items()
        return "".join(_line(f"v {vertex}", label) for vertex, label in labels)

    def edge_line(step: int) -> str:
        tail, head, label = space.edge_of(step)
        return _line(f"e {tail} {head}", label)

    numbered = enumerate(supports.tolist(), first)
    yield Text.one_each(
        [f"t # {n} * {count}\n" if count else f"t # {n}\n" for n, count in numbered]
    )
    yield Text.spell(codes.with_first_marked(FIRST_STEP), vertex_lines)
    yield Text.spell(codes, edge_line)


def _line(start: str, label: str) -> str:
    if "\n" in label or "\r" in label:
        raise CpmineError(f"gSpan text cannot hold the label {quoted(label)}. Write CSV instead.")
    return f"{start} {label}\n" if label else f"{start}\n"
