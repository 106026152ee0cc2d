"""A cluster of Dask workers. Each gets the plan, and with it the data, once.

Any machine may freeze at any moment, and Dask then waits five minutes for it. So every request is
a coroutine in the client's event loop, and the search never waits for a particular answer.
"""

import asyncio
import logging
import pickle
import threading
import time
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import Future, wait
from functools import partial
from typing import Any
from uuid import uuid4

import cloudpickle
from distributed import KilledWorker

from cpmine.backends.native import dask_job
from cpmine.backends.native.cluster import Slice
from cpmine.backends.native.tasks import Report
from cpmine.errors import CpmineError, SolverError
from cpmine.jit.machine_code import source_digest
from cpmine.planning.plan import Plan

_WAIT_SECONDS, _ROLL_CALL_SECONDS = 0.1, 1.0
_PATIENCE_SECONDS, _SILENT_SECONDS, _FAREWELL_SECONDS = 60, 15, 0.5
_MOST_FAILURES_IN_A_ROW = 20
_log = logging.getLogger("cpmine")


class DaskCluster:
    def __init__(self, client: Any, search_type: type, plan: Plan) -> None:
        self._client, self._key = client, uuid4().hex
        try:
            self._payload = cloudpickle.dumps((search_type, plan))
        except (TypeError, pickle.PicklingError) as failure:
            raise CpmineError(f"the data or a plug-in cannot be sent to Dask: {failure}") from None
        self._slices: dict[str, tuple[str, Future[Any]]] = {}
        """By name, with the worker's address."""
        self._installs: dict[str, Future[Any]] = {}
        self._alive: Mapping[str, int] = {}
        self._news, self._failures = threading.Event(), 0
        self._roll_call = self._start(self._call_the_roll)

    def __enter__(self) -> DaskCluster:
        return self

    def __exit__(self, *_: object) -> None:
        slices = [request for _, request in self._slices.values()]
        for request in (self._roll_call, *self._installs.values(), *slices):
            request.cancel()
        if self._client.status == "running":
            forget = partial(self._client.run, dask_job.forget, self._key, on_error="ignore")
            wait([self._start(forget)], _FAREWELL_SECONDS)

    def now(self) -> float:
        return time.monotonic()

    def threads(self) -> Mapping[str, int]:
        """Of the workers that are alive and have the job."""
        if self._roll_call.done():
            self._answer(self._roll_call)
        return {address: count for address, count in self._alive.items() if self._has_job(address)}

    def submit(self, work: Slice, address: str) -> None:
        self._slices[work.name] = address, self._start(partial(self._run, work, address))

    def finished(self) -> list[tuple[str, Report[Any] | None]]:
        self._news.wait(_WAIT_SECONDS)
        self._news.clear()
        self._check_connection()
        ready, ended = self.threads(), dict[str, Report[Any] | str]()
        for name, (address, request) in list(self._slices.items()):
            if request.done() or address not in ready:
                del self._slices[name]
                ended[name] = self._outcome(address, request)
        causes = [each for each in ended.values() if isinstance(each, str)]
        if len(causes) < len(ended):
            self._failures = 0
        elif causes:
            self._count_failure(causes[0])
        return [(name, None if isinstance(each, str) else each) for name, each in ended.items()]

    def _outcome(self, address: str, request: Future[Any]) -> Report[Any] | str:
        """The report of a slice, or why there is none."""
        if request.cancel():
            return f"the worker {address} stopped working"
        match answer := self._answer(request):
            case Report():
                return answer
            case None:
                self._installs.pop(address, None)
                return f"the worker {address} dropped it"
            case KilledWorker() | OSError():
                return str(answer)
        raise answer

    def _count_failure(self, cause: str) -> None:
        self._failures += 1
        if self._failures > _MOST_FAILURES_IN_A_ROW:
            raise SolverError(f"Dask keeps losing the work: {cause}")

    def _has_job(self, address: str) -> bool:
        if address not in self._installs:
            self._installs[address] = self._send_job(address)
        if not self._installs[address].done():
            return False
        digest = self._answer(self._installs[address])[address]
        if digest == source_digest():
            return True
        if isinstance(digest, ImportError | str):
            raise CpmineError(f"the Dask worker {address} does not have this version of cpmine.")
        self._count_failure(repr(digest))
        del self._installs[address]
        return False

    def _send_job(self, address: str) -> Future[Any]:
        install = partial(self._client.run, dask_job.install, self._key, self._payload)
        return self._start(partial(install, workers=[address], on_error="return"))

    def _start(self, request: Callable[[], Awaitable[Any]]) -> Future[Any]:
        async def ask() -> Any:
            # Only inside its loop does a client return something to await, and not block.
            return await request()

        self._check_connection()
        outcome = asyncio.run_coroutine_threadsafe(ask(), self._client.loop.asyncio_loop)
        outcome.add_done_callback(lambda _: self._news.set())
        return outcome

    def _answer(self, request: Future[Any]) -> Any:
        self._check_connection()
        try:
            return request.result()
        except (OSError, RuntimeError) as failure:
            raise SolverError(f"The Dask scheduler is gone: {failure!r}") from None

    def _check_connection(self) -> None:
        if self._client.status != "running":
            raise SolverError("The Dask scheduler is gone.")

    async def _run(self, work: Slice, address: str) -> Any:
        """A report, what the worker raised, or None if the worker no longer has the job."""
        # As a partial, its arguments are not searched for Dask's own objects. It is tied to its
        # worker, or Dask could move it to one that is frozen.
        task = self._client.submit(
            partial(dask_job.run, self._key, work), workers=[address], key=f"cpmine-{work.name}"
        )
        try:
            if (failure := await task.exception()) is not None:
                return failure
            # `Client.gather` joins requests, so one frozen worker would hold up the others' too.
            fetched = await self._client.scheduler.gather(keys=[task.key])
            if fetched["status"] != "OK":
                return ConnectionError(f"the scheduler cannot reach the worker {address}")
            return fetched["data"][task.key]
        finally:
            task.release()

    async def _call_the_roll(self) -> None:
        """For as long as the search lasts. It ends only with an error."""
        heard: dict[str, tuple[float, float]] = {}
        """By address, the last heartbeat on the scheduler's clock, and on this one."""
        empty_since = None
        while True:
            async with asyncio.timeout(_PATIENCE_SECONDS):
                workers = (await self._client.scheduler.identity(n_workers=-1))["workers"]
            now = self.now()
            for address, worker in workers.items():
                if heard.get(address, [None])[0] != worker["last_seen"]:
                    heard[address] = worker["last_seen"], now
            # One that retires, or has paused for lack of memory, is heard but takes no task.
            self._alive = {
                address: worker["nthreads"]
                for address, worker in workers.items()
                if worker["status"] == "running" and now < heard[address][1] + _SILENT_SECONDS
            }
            self._news.set()
            if self._alive:
                empty_since = None
            elif empty_since is None:
                empty_since = now
                _log.warning("The Dask cluster has no worker. Waiting for one.")
            elif now > empty_since + _PATIENCE_SECONDS:
                raise SolverError(f"The Dask cluster has had no worker for {_PATIENCE_SECONDS} s.")
            await asyncio.sleep(_ROLL_CALL_SECONDS)
