"""How a run ended."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from cpmine.errors import counted

# The range that a measure has when nothing is known of it ends past this.
_NO_BOUND = 1e200


@dataclass(frozen=True)
class Optimum:
    """How far a search for the top or bottom patterns got."""

    by: str
    best: float | None
    """The value of the best pattern found."""
    bound: float
    """No pattern has a better value."""
    proved: bool

    def __str__(self) -> str:
        if self.best is None:
            found = f"No value of `{self.by}` was found"
        elif self.proved:
            return f"The best `{self.by}` is {self.best:.10g}, and that is proved."
        else:
            found = f"The best `{self.by}` so far is {self.best:.10g}, and that is not proved"
        known = f"none is better than {self.bound:.10g}"
        return f"{found}; {known if abs(self.bound) < _NO_BOUND else 'no bound is known'}."


@dataclass(frozen=True)
class Summary:
    patterns: int
    stopped_by: str | None
    """`limit`, `timeout`, `memory`, `interrupt`, `error` or `undecided`; None if it finished."""
    data: str
    seconds: Mapping[str, float]
    """The time of each phase: read, plan, search, and loading or compiling kernels."""
    visited: int
    backend: str
    optimum: Optimum | None = None
    conflict: tuple[str, ...] = ()
    """If the query has no solution, constraints that no pattern meets together."""
    remark: str = ""
    unproved: str | None = None
    """A step of `keep` that saw only some patterns, so that those it kept may not meet it."""
    is_match: bool = False
    """Whether the patterns come from another result, which is then what `stopped_by` stopped."""

    def remarking(self, remark: str) -> Summary:
        return replace(self, remark=f"{self.remark} {remark}".strip())

    def __str__(self) -> str:
        count = counted(self.patterns, "pattern")
        kernels = self.seconds["kernels"]
        took = f"{sum(self.seconds.values()) - kernels:.1f} s"
        took += f" on {self.backend}" * (self.backend != "native")
        took += f", after {kernels:.0f} s of compiling" if kernels > 2 else ""
        ending = f"The search finished in {took}."
        if self.is_match:
            ending = f"They were matched in {took}."
            ending += " PARTIAL result: the search for them did not finish." * bool(self.stopped_by)
        elif self.stopped_by == "undecided":
            ending = f"PARTIAL result: the search took {took}, and left patterns undecided."
        elif self.stopped_by:
            causes = {"error": "an error", "memory": "the limit on memory"}
            cause = causes.get(self.stopped_by, f"the {self.stopped_by}")
            ending = f"PARTIAL result: {cause} stopped the search after {took}."
        doubt = self.unproved and (
            f"These are not proved to be `{self.unproved}`: that was judged only among the "
            "patterns found by then."
        )
        lines = (
            f"{count} {'in' if self.is_match else 'from'} {self.data}. {ending}",
            self.optimum,
            doubt,
            self.remark,
        )
        return "\n".join(map(str, filter(None, lines)))
