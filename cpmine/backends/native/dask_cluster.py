"""A cluster of Dask workers. Each gets the plan, and with it the data, once."""

import pickle
import queue
import threading
import time
from collections.abc import Mapping
from concurrent.futures import CancelledError
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any
from uuid import uuid4

import cloudpickle
from distributed import KilledWorker, get_worker

from cpmine.backends import Means
from cpmine.backends.native.cluster import Slice
from cpmine.backends.native.slices import SliceRunner
from cpmine.backends.native.tasks import Report
from cpmine.errors import CpmineError, SolverError
from cpmine.jit import source_digest
from cpmine.planning.plan import Plan

_WAIT_SECONDS, _ROLL_CALL_SECONDS = 0.1, 1.0
_PATIENCE_SECONDS = 60
_MOST_FAILURES_IN_A_ROW = 20
# A client that is killed cannot say so, and its job is dropped when the next one comes.
_ABANDONED_SECONDS = 600


class DaskCluster:
    def __init__(self, client: Any, search_type: type, plan: Plan) -> None:
        self._client, self._key = client, uuid4().hex
        try:
            self._payload = cloudpickle.dumps((search_type, plan))
        except (TypeError, pickle.PicklingError) as failure:
            raise CpmineError(f"the data or a plug-in cannot be sent to Dask: {failure}") from None
        self._futures: dict[str, Any] = {}
        self._done: queue.SimpleQueue[str] = queue.SimpleQueue()
        self._threads: Mapping[str, int] = {}
        self._next_roll_call, self._last_seen, self._failures = 0.0, self.now(), 0

    def __enter__(self) -> "DaskCluster":
        return self

    def __exit__(self, *_: object) -> None:
        self._futures.clear()
        if self._client.status == "running":
            self._client.run(_forget, self._key, on_error="ignore")

    def now(self) -> float:
        return time.monotonic()

    def threads(self) -> Mapping[str, int]:
        if self.now() >= self._next_roll_call:
            present = self._ask(self._client.nthreads)
            self._install([address for address in present if address not in self._threads])
            self._threads, self._next_roll_call = present, self.now() + _ROLL_CALL_SECONDS
            if present:
                self._last_seen = self.now()
            elif self.now() > self._last_seen + _PATIENCE_SECONDS:
                raise SolverError(f"The Dask cluster has had no worker for {_PATIENCE_SECONDS} s.")
        return self._threads

    def submit(self, work: Slice, address: str) -> None:
        placement = {
            "workers": [address],
            "allow_other_workers": True,
            "key": f"cpmine-{work.name}",
        }
        # As a partial, its arguments are not searched for Dask's own objects.
        future = self._ask(self._client.submit, partial(_run, self._key, work), **placement)
        self._futures[work.name] = future
        future.add_done_callback(lambda _: self._done.put(work.name))

    def finished(self) -> list[tuple[str, str, Report[Any] | None]]:
        names = []
        with suppress(queue.Empty):
            names.append(self._done.get(timeout=_WAIT_SECONDS))
            while True:
                names.append(self._done.get_nowait())
        return [(name, *self._outcome(self._futures.pop(name))) for name in names]

    def _outcome(self, future: Any) -> tuple[str, Report[Any] | None]:
        try:
            address, report = future.result()
        except (KilledWorker, CancelledError, OSError) as failure:
            self._failures += 1
            if self._failures > _MOST_FAILURES_IN_A_ROW:
                raise SolverError(f"Dask keeps losing the work: {failure}") from None
            return "", None
        if report is None:
            self._install([address])
            return address, None
        self._failures = 0
        return address, report

    def _install(self, addresses: list[str]) -> None:
        if not addresses:
            return
        digests = self._ask(
            self._client.run,
            _install,
            self._key,
            self._payload,
            workers=addresses,
            on_error="return",
        )
        for address, digest in digests.items():
            if isinstance(digest, ImportError) or (
                isinstance(digest, str) and digest != source_digest()
            ):
                raise CpmineError(
                    f"the Dask worker {address} does not have this version of cpmine."
                )

    def _ask(self, request: Any, *arguments: Any, **options: Any) -> Any:
        if self._client.status != "running":
            raise SolverError("The Dask scheduler is gone.")
        try:
            return request(*arguments, **options)
        except (OSError, RuntimeError) as failure:
            raise SolverError(f"The Dask scheduler is gone: {failure}") from None


@dataclass
class _Job:
    payload: bytes
    used_at: float
    runner: SliceRunner | None = None
    lock: threading.Lock = field(default_factory=threading.Lock)


_jobs: dict[str, _Job] = {}
"""In a worker's process."""


def _install(key: str, payload: bytes) -> str:
    for old in [
        name for name, job in _jobs.items() if time.monotonic() > job.used_at + _ABANDONED_SECONDS
    ]:
        _forget(old)
    _jobs.setdefault(key, _Job(payload, time.monotonic()))
    return source_digest()


def _forget(key: str) -> None:
    if (job := _jobs.pop(key, None)) and job.runner:
        job.runner.stop()


def _run(key: str, work: Slice) -> tuple[str, Report[Any] | None]:
    """The worker's address, and a report unless it lacks the job."""
    if job := _jobs.get(key):
        with job.lock:
            if job.runner is None:
                search_type, plan = pickle.loads(job.payload)
                job.runner, job.payload = SliceRunner(search_type(plan, Means()).new_worker), b""
        report = job.runner.run(work)
        job.used_at = time.monotonic()
        # A job that was dropped meanwhile was also stopped, so its report is not whole.
        if _jobs.get(key) is job:
            return get_worker().address, report
    return get_worker().address, None
