"""Threads that share a search. A task is a subtree, and one is split whenever a thread idles."""

import queue
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import Generic

from cpmine.backends.native.worker import Task, Worker
from cpmine.patterns.batch import Batch

_TICK_SECONDS = 0.1
_IDLE_SECONDS = 0.002


class Scheduler(Generic[Task]):
    def __init__(self, workers: Sequence[Worker[Task]], tasks: Sequence[Task]) -> None:
        self._workers, self._tasks = workers, deque(tasks)
        self._changed = threading.Condition()
        self._idle = 0
        self._stopped = False
        # A short queue holds the search back while output is slow, so memory stays flat.
        self._results: queue.Queue[Batch | BaseException | None] = queue.Queue(2 * len(workers))

    def batches(self, should_stop: Callable[[], bool]) -> Iterator[Batch]:
        """Yield what is found. After `should_stop` says so, only what was found by then."""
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
                    yield result
        finally:
            if running:
                self._stop()
            for thread in threads:
                while thread.is_alive():
                    while not self._results.empty():
                        self._results.get()
                    thread.join(_IDLE_SECONDS)

    def _pause(self) -> None:
        for worker in self._workers:
            worker.pause()

    def _stop(self) -> None:
        self._stopped = True
        for worker in self._workers:
            worker.stop()

    def _next_task(self) -> Task | None:
        with self._changed:
            self._idle += 1
            while not self._tasks and not self._stopped and self._idle < len(self._workers):
                self._pause()
                self._changed.wait(_IDLE_SECONDS)
            if self._stopped or not self._tasks:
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
                left = None
                while left is None:
                    left = worker.advance()
                    if left is None and self._idle > len(self._tasks) and (part := worker.split()):
                        self._offer([part])
                    if batch := worker.take_batch():
                        self._results.put(batch)
                self._offer(left)
        except BaseException as failure:
            self._results.put(failure)
        self._results.put(None)
