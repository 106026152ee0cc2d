"""A cluster of Dask workers. Each gets the plan, and with it the data, once."""

import logging
import pickle
import queue
import threading
import time
from collections.abc import Mapping
from concurrent.futures import CancelledError, Future, wait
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
from cpmine.jit.machine_code import source_digest
from cpmine.planning.plan import Plan

_WAIT_SECONDS, _ROLL_CALL_SECONDS = 0.1, 1.0
_PATIENCE_SECONDS, _SILENT_SECONDS, _FAREWELL_SECONDS = 60, 15, 0.5
_MOST_FAILURES_IN_A_ROW = 20
# A client that is killed cannot say so, and its job is dropped when the next one comes.
_ABANDONED_SECONDS = 600
_log = logging.getLogger("cpmine")


class DaskCluster:
    def __init__(self, client: Any, search_type: type, plan: Plan) -> None:
        self._client, self._key = client, uuid4().hex
        try:
            self._payload = cloudpickle.dumps((search_type, plan))
        except (TypeError, pickle.PicklingError) as failure:
            raise CpmineError(f"the data or a plug-in cannot be sent to Dask: {failure}") from None
        self._futures: dict[str, tuple[Any, str]] = {}
        """By the name of a slice, with the worker that it was meant for."""
        self._done: queue.SimpleQueue[str] = queue.SimpleQueue()
        self._threads: Mapping[str, int] = {}
        self._installs: dict[str, Future[Any]] = {}
        self._heartbeats: dict[str, tuple[float, float]] = {}
        """By address, the last one on the scheduler's clock, and when that was first seen here."""
        self._next_roll_call, self._last_seen, self._failures = 0.0, self.now(), 0

    def __enter__(self) -> DaskCluster:
        return self

    def __exit__(self, *_: object) -> None:
        self._futures.clear()
        if self._client.status == "running":
            wait([self._run_aside(_forget, self._key, on_error="ignore")], _FAREWELL_SECONDS)

    def now(self) -> float:
        return time.monotonic()

    def threads(self) -> Mapping[str, int]:
        """Of the workers that are alive and have the job."""
        if self.now() >= self._next_roll_call:
            self._call_the_roll()
        return {
            address: count for address, count in self._threads.items() if self._has_job(address)
        }

    def _call_the_roll(self) -> None:
        now, workers = self.now(), self._ask(self._client.scheduler_info, n_workers=-1)["workers"]
        for address, worker in workers.items():
            if self._heartbeats.get(address, [None])[0] != worker["last_seen"]:
                self._heartbeats[address] = worker["last_seen"], now
        # Dask itself waits five minutes for a machine that is frozen or unplugged.
        self._threads = {
            address: worker["nthreads"]
            for address, worker in workers.items()
            if now < self._heartbeats[address][1] + _SILENT_SECONDS
        }
        for name, (_, address) in self._futures.items():
            if address in workers and address not in self._threads:
                self._done.put(name)
        if self._threads:
            self._last_seen = now
        elif now > self._last_seen + _PATIENCE_SECONDS:
            raise SolverError(f"The Dask cluster has had no worker for {_PATIENCE_SECONDS} s.")
        elif self._next_roll_call <= self._last_seen + _ROLL_CALL_SECONDS:
            _log.warning("The Dask cluster has no worker. Waiting for one.")
        self._next_roll_call = now + _ROLL_CALL_SECONDS

    def submit(self, work: Slice, address: str) -> None:
        placement = {
            "workers": [address],
            "allow_other_workers": True,
            "key": f"cpmine-{work.name}",
        }
        # As a partial, its arguments are not searched for Dask's own objects.
        future = self._ask(self._client.submit, partial(_run, self._key, work), **placement)
        self._futures[work.name] = future, address
        future.add_done_callback(lambda _: self._done.put(work.name))

    def finished(self) -> list[tuple[str, str, Report[Any] | None]]:
        names = []
        with suppress(queue.Empty):
            names.append(self._done.get(timeout=_WAIT_SECONDS))
            while True:
                names.append(self._done.get_nowait())
        names = [name for name in dict.fromkeys(names) if name in self._futures]
        return [(name, *self._outcome(self._futures.pop(name)[0])) for name in names]

    def _outcome(self, future: Any) -> tuple[str, Report[Any] | None]:
        try:
            address, report = future.result() if future.done() else ("", None)
        except (KilledWorker, CancelledError, OSError) as failure:
            self._count_failure(failure)
            return "", None
        if report is not None:
            self._failures = 0
        elif address in self._installs and self._installs[address].done():
            self._count_failure(f"the worker {address} dropped it")
            del self._installs[address]
        return address, report

    def _count_failure(self, cause: object) -> None:
        self._failures += 1
        if self._failures > _MOST_FAILURES_IN_A_ROW:
            raise SolverError(f"Dask keeps losing the work: {cause}")

    def _has_job(self, address: str) -> bool:
        if address not in self._installs:
            self._installs[address] = self._send_job(address)
        if not self._installs[address].done():
            return False
        digest = self._installs[address].result().get(address)
        if digest == source_digest():
            return True
        if isinstance(digest, ImportError | str):
            raise CpmineError(f"the Dask worker {address} does not have this version of cpmine.")
        self._count_failure(repr(digest))
        self._threads = {each: count for each, count in self._threads.items() if each != address}
        del self._installs[address]
        return False

    def _send_job(self, address: str) -> Future[Any]:
        sent = self._run_aside(
            _install, self._key, self._payload, workers=[address], on_error="return"
        )
        sent.add_done_callback(lambda _: self._done.put(""))
        return sent

    def _run_aside(self, *arguments: Any, **options: Any) -> Future[Any]:
        """`Client.run` waits for every worker, even for one that will never answer."""
        outcome: Future[Any] = Future()

        def run() -> None:
            try:
                outcome.set_result(self._ask(self._client.run, *arguments, **options))
            except Exception as failure:
                outcome.set_exception(failure)

        threading.Thread(target=run, daemon=True).start()
        return outcome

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
