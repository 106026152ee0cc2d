"""Threads that share a search. A task is a subtree, and one is split whenever a thread idles."""

import queue
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Sequence

from cpmine.backends.native.tasks import Report
from cpmine.backends.native.worker import Worker

_TICK_SECONDS = 0.1
_IDLE_SECONDS = 0.002


class ThreadScheduler[Task]:
    def __init__(
        self, workers: Sequence[Worker[Task]], tasks: Sequence[Task], tracks: bool
    ) -> None:
        """Unless it `tracks` the workers, `open_tasks` has all of each task that has begun."""
        self._workers, self._tasks, self._tracks = workers, deque(tasks), tracks
        self._changed = threading.Condition()
        self._idle = 0
        self.is_stopped = False
        self._rests = {id(task): (task, [task]) for task in tasks}
        """Each task that is not over, and what is left of it."""
        # A short queue holds the search back while output is slow, so memory stays flat.
        self._results: queue.Queue[tuple[Task, Report[Task]] | BaseException | None] = queue.Queue(
            2 * len(workers)
        )

    def open_tasks(self) -> list[Task]:
        return [part for _, parts in self._rests.values() for part in parts]

    def reports(self, should_stop: Callable[[], bool]) -> Generator[Report[Task]]:
        """After `should_stop` says so, only what was found by then."""
        threads = [threading.Thread(target=self._work, args=[each]) for each in self._workers]
        running = 0
        next_tick = time.monotonic() + _TICK_SECONDS
        try:
            for thread in threads:
                thread.start()
                running += 1
            while running:
                if should_stop():
                    self._stop()
                if time.monotonic() >= next_tick:
                    next_tick = time.monotonic() + _TICK_SECONDS
                    self._pause()
                try:
                    result = self._results.get(timeout=_TICK_SECONDS)
                except queue.Empty:
                    continue
                if isinstance(result, BaseException):
                    raise result
                if result is None:
                    running -= 1
                else:
                    self._note(*result)
                    yield result[1]
        finally:
            if running:
                self._stop()
            for thread in threads:
                while thread.is_alive():
                    while not self._results.empty():
                        self._results.get()
                    thread.join(_IDLE_SECONDS)

    def _note(self, task: Task, report: Report[Task]) -> None:
        if self.is_stopped:
            return
        if report.is_over:
            del self._rests[id(task)]
        elif self._tracks:
            self._rests[id(task)] = task, report.left
        self._rests |= {id(part): (part, [part]) for part in report.given}

    def _pause(self) -> None:
        for worker in self._workers:
            worker.pause()

    def _stop(self) -> None:
        self.is_stopped = True
        for worker in self._workers:
            worker.stop()

    def _next_task(self) -> Task | None:
        with self._changed:
            self._idle += 1
            while not self._tasks and not self.is_stopped and self._idle < len(self._workers):
                self._pause()
                self._changed.wait(_IDLE_SECONDS)
            if self.is_stopped or not self._tasks:
                self._changed.notify_all()
                return None
            self._idle -= 1
            return self._tasks.popleft()

    def _offer(self, tasks: Sequence[Task]) -> None:
        with self._changed:
            self._tasks.extend(tasks)
            self._changed.notify_all()

    def _work(self, worker: Worker[Task]) -> None:
        try:
            while (task := self._next_task()) is not None:
                worker.start(task)
                again = None
                while again is None:
                    again = worker.advance()
                    report = worker.report(again, self._idle > len(self._tasks), self._tracks)
                    # A task must be heard of before any report on it.
                    self._results.put((task, report))
                    if report.given:
                        self._offer(report.given)
        except BaseException as failure:
            self._results.put(failure)
        self._results.put(None)
