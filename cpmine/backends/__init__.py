"""Back ends run a plan. They know no YAML and no file format."""

from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

from cpmine.errors import QueryError, unknown
from cpmine.planning.statistics import Statistics
from cpmine.query.values import Number
from cpmine.query.vocabulary import Language

if TYPE_CHECKING:
    from cpmine.backends.native.tasks import Journal
    from cpmine.patterns.batch import Batch

BACK_ENDS = ("auto", "native", "sat", "cpsat")


@dataclass(frozen=True)
class Means:
    """What a native search runs on."""

    jobs: int = 1
    client: Any = None
    """Of a Dask cluster, in place of threads."""
    journal: Journal | None = None
    tracks: bool = False
    """Whether it will be asked for its `share_done`."""


class Search(Protocol):
    @property
    def visited(self) -> int:
        """How many patterns the search has reached."""

    def share_done(self) -> float | None:
        """An estimate, if there is one."""

    def batches(self, should_stop: Callable[[], bool]) -> Generator[Batch]:
        """Every pattern that may meet the plan's constraints, once."""

    def raise_bar(self, bar: Number, code: Any) -> None:
        """From now on, a pattern matters only if it beats this value, or ties before the code."""

    def raise_front(self, points: Any) -> None:
        """From now on, a pattern matters only if none of these points dominates it."""

    def statistics(self) -> Statistics: ...


@dataclass(frozen=True)
class BackEnd:
    """The back end that was chosen for a plan."""

    name: str
    reason: str
    search: Callable[[Means], Search]
    uses: Mapping[int, str] | None = None
    """For a solver: what becomes of each constraint, by register, and of the ranking."""
    ranking_use: str = ""


def check_back_end(language: Language, wanted: str) -> None:
    if wanted not in BACK_ENDS:
        raise QueryError(unknown("back end", str(wanted), BACK_ENDS))
    if wanted not in ("auto", "native") and language.member_set is None:
        raise QueryError(f"`find: {language.name}` runs only on the native back end, not {wanted}.")


class PlainSearch:
    """For a search that has no use for a ranking, and counts only the patterns that it reaches."""

    def __init__(self, checks: int = 0) -> None:
        self.visited, self._checks = 0, checks

    def share_done(self) -> float | None:
        return None

    def raise_bar(self, bar: Number, code: Any) -> None:
        pass

    def raise_front(self, points: Any) -> None:
        pass

    def statistics(self) -> Statistics:
        return Statistics(self.visited, 0, [0] * self._checks, [0] * self._checks)
