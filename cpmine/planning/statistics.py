"""What a search did, for summaries and `--stats`."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Statistics:
    visited: int
    """Patterns that the search reached."""
    redundant: int
    """Patterns that were not grown because nothing below them is closed."""
    met: list[int]
    """This and the next have one entry for each checked constraint of the plan."""
    pruned: list[int]
    solver: Mapping[str, int] = field(default_factory=dict)
    """A solver's own counters, such as its conflicts."""
    bound: float = math.inf
    """No pattern that is yet to be found ranks above both this and the best so far."""
