"""What a search did, for progress, summaries and the diagnosis of an empty result."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Statistics:
    visited: int
    """Patterns that the search reached."""
    redundant: int
    """Patterns that were not grown because nothing below them is closed."""
    met: list[int]
    """This and the next two have one entry for each checked constraint of the plan."""
    met_so_far: list[int]
    """Patterns that met the constraint and all those before it."""
    pruned: list[int]
