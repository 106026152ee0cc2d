"""Back ends run a plan. They know no YAML and no file format."""

from collections.abc import Callable, Generator
from typing import TYPE_CHECKING, Any, Protocol

from cpmine.errors import QueryError, unknown
from cpmine.languages.vocabulary import Language
from cpmine.planning.statistics import Statistics
from cpmine.query.values import Number

if TYPE_CHECKING:
    from cpmine.patterns.batch import Batch
    from cpmine.planning.plan import Plan

BACK_ENDS = ("auto", "native", "sat", "cpsat")


class Search(Protocol):
    @property
    def visited(self) -> int:
        """How many patterns the search has reached."""

    def batches(self, should_stop: Callable[[], bool]) -> Generator["Batch"]:
        """Every pattern that may meet the plan's constraints, once."""

    def raise_bar(self, bar: Number, code: Any) -> None:
        """From now on, a pattern matters only if it beats this value, or ties before the code."""

    def raise_front(self, points: Any) -> None:
        """From now on, a pattern matters only if none of these points dominates it."""

    def statistics(self) -> Statistics: ...


def choose_back_end(language: Language, wanted: str) -> str:
    """The back end, with the reason for it."""
    if wanted not in BACK_ENDS:
        raise QueryError(unknown("back end", wanted, BACK_ENDS))
    if wanted not in ("auto", "native"):
        raise QueryError(f"`find: {language.name}` runs only on the native back end, not {wanted}.")
    return f"native, the only one for `find: {language.name}`"


def search_for(plan: "Plan") -> Callable[["Plan", int], Search]:
    """What makes a search from a plan and a number of threads."""
    if plan.query.language.member_set:
        from cpmine.backends.native.sets.search import SetSearch

        return SetSearch
    from cpmine.backends.native.subgraphs.search import SubgraphSearch

    return SubgraphSearch
