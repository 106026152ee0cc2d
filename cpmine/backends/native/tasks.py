"""Subtrees as units of work, and reports on them, for threads, clusters and checkpoints alike."""

from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from cpmine.patterns.batch import Batch


class Pass(NamedTuple):
    """Tasks that report the patterns with a support from `floor` to below `ceiling`."""

    floor: int
    ceiling: int
    tasks: list[Any]


@dataclass
class Report[Task]:
    """What a worker did since its last report. With `given` and `left`, that is all its work."""

    batches: list[Batch | bytes]
    """Those from another machine stay packed until their turn."""
    counts: Any
    """Patterns visited, subtrees skipped, and for each check those that met it, then it cut."""
    given: list[Task]
    """For any worker to take."""
    left: list[Task]
    """What it will go on with, if it was asked to list that."""
    is_over: bool
    put_off: list[Pass]
    undecided: list[str]
    bookmark: str | None = None
    """On a cluster, what the machine calls the worker that can go on with `left`."""


@dataclass
class Agenda:
    """All that a search has yet to do, and all that it knows besides its patterns."""

    ceiling: int
    """Passes have been started for the supports from here up."""
    counts: Any
    current: Pass | None = None
    put_off: list[Pass] = field(default_factory=list)
    undecided: list[str] = field(default_factory=list)


class Scheduler[Task](Protocol):
    is_stopped: bool
    """If so, the reports that follow may be cut short."""

    def reports(self, should_stop: Callable[[], bool]) -> Generator[Report[Task]]: ...

    def open_tasks(self) -> list[Task]:
        """All that the reports so far leave to do."""


class Journal(Protocol):
    """Keeps a search, so that another process can go on with it."""

    def restore(self, task_type: type) -> tuple[Agenda | None, Iterator[Batch]]: ...

    def append(self, packed: bytes) -> None: ...

    def is_due(self) -> bool: ...

    def commit(self, agenda: Agenda) -> None:
        """Only now do the batches that were appended count."""
