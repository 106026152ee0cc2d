"""One machine's part of a search on a cluster."""

import threading
from collections.abc import Callable
from dataclasses import replace
from typing import Any
from uuid import uuid4

from cpmine.backends.native.cluster import Slice, merged
from cpmine.backends.native.tasks import Report
from cpmine.backends.native.worker import Worker
from cpmine.patterns.batch import Batch
from cpmine.patterns.packing import pack

_MOST_BYTES = 16 << 20
_TICK_SECONDS = 0.005
_MOST_PAUSED_A_THREAD = 3


class SliceRunner:
    """Safe for several threads."""

    def __init__(self, new_worker: Callable[[], Worker[Any]]) -> None:
        self._new_worker, self._lock = new_worker, threading.Lock()
        self._all: list[Worker[Any]] = []
        self._free: list[Worker[Any]] = []
        self._paused: dict[str | None, Worker[Any]] = {}
        """By bookmark, oldest first."""
        self._most_at_once = 0

    @property
    def running(self) -> int:
        return len(self._all) - len(self._free) - len(self._paused)

    def run(self, work: Slice) -> Report[Any]:
        with self._lock:
            paused = self._paused.pop(work.follows, None)
            if paused is None and not self._free:
                self._all.append(self._new_worker())
                self._free.append(self._all[-1])
            worker = paused or self._free.pop()
            self._most_at_once = max(self._most_at_once, self.running)
        worker.demands, worker.copies = work.demands, False
        is_due, is_done = threading.Event(), threading.Event()

        def keep_time() -> None:
            is_done.wait(work.seconds)
            is_due.set()
            while not is_done.wait(_TICK_SECONDS):
                worker.pause()

        threading.Thread(target=keep_time, daemon=True).start()
        try:
            report = _work_through(worker, [] if paused else work.tasks, work.parts, is_due)
        finally:
            is_done.set()
        with self._lock:
            if report.left:
                report.bookmark = uuid4().hex
                self._paused[report.bookmark] = worker
                # One whose next slice went elsewhere is never asked for, and a slice has its tasks.
                if len(self._paused) > _MOST_PAUSED_A_THREAD * self._most_at_once:
                    self._free.append(self._paused.pop(next(iter(self._paused))))
            else:
                self._free.append(worker)
        return report

    def stop(self) -> None:
        for worker in self._all:
            worker.stop()


def _work_through(
    worker: Worker[Any], tasks: list[Any], parts: int, is_due: threading.Event
) -> Report[Any]:
    """With no tasks, the worker goes on with its own."""
    waiting, reports, size = tasks[::-1], [], 0
    is_over = bool(tasks)
    while True:
        if is_over:
            worker.start(waiting.pop())
        again = worker.advance()
        # A slice that ended on the way to its task would be of no use to one that starts afresh.
        is_last = (is_due.is_set() or size > _MOST_BYTES) and (
            again is not None or worker.has_arrived
        )
        reports.append(report := worker.report(again, parts * is_last, is_last))
        packed = [pack(each) for each in report.batches if isinstance(each, Batch)]
        report.batches, size = [*packed], size + sum(map(len, packed))
        if is_over := report.is_over:
            waiting += report.given[::-1]
            report.given = []
        if is_last or (is_over and not waiting):
            whole = merged(reports)
            return replace(whole, given=[*whole.given, *waiting[::-1]])
