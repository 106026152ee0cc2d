"""Slices of a search as Dask tasks."""

import asyncio
import pickle
import time
from collections import Counter
from collections.abc import Mapping
from concurrent.futures import Future, wait
from contextlib import suppress
from functools import partial
from typing import Any

import cloudpickle

from cpmine.backends.native import dask_job
from cpmine.backends.native.cluster import Slice
from cpmine.backends.native.dask_requests import Requests, WorkerLostError
from cpmine.backends.native.dask_roster import Roster
from cpmine.backends.native.tasks import Report
from cpmine.errors import CpmineError
from cpmine.planning.plan import Plan

_WAIT_SECONDS, _FAREWELL_SECONDS, _OVERDUE_SECONDS = 0.1, 0.5, 5


class DaskCluster:
    def __init__(self, client: Any, search_type: type, plan: Plan) -> None:
        try:
            payload = cloudpickle.dumps((search_type, plan))
        except (TypeError, pickle.PicklingError) as failure:
            raise CpmineError(f"the data or a plug-in cannot be sent to Dask: {failure}") from None
        self._requests = Requests(client)
        self._roster = Roster(self._requests, payload)
        self._roll_call = self._requests.start(self._roster.keep)
        self._slices: dict[str, tuple[str, Future[Report[Any] | None]]] = {}
        """By name, with the worker's address."""
        self._times_crowded = Counter[str]()

    def __enter__(self) -> DaskCluster:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._requests.is_connected:
            self._roll_call.cancel()
            for _, request in self._slices.values():
                request.cancel()
            wait([self._requests.start(self._roster.dismiss)], _FAREWELL_SECONDS)

    def now(self) -> float:
        return time.monotonic()

    def threads(self) -> Mapping[str, int]:
        return self._roster.ready

    def submit(self, work: Slice, address: str) -> None:
        self._slices[work.name] = address, self._requests.start(partial(self._run, work, address))

    def finished(self) -> list[tuple[str, Report[Any] | None]]:
        self._requests.news.wait(_WAIT_SECONDS)
        self._requests.news.clear()
        self._requests.require_connection()
        if self._roll_call.done():
            self._roll_call.result()
        ready, ended = self._roster.ready, []
        for name, (address, request) in list(self._slices.items()):
            if request.done() or address not in ready:
                del self._slices[name]
                if is_lost := request.cancel():
                    self._roster.note_loss(f"the worker {address} did not finish it")
                ended.append((name, None if is_lost else request.result()))
        return ended

    async def _run(self, work: Slice, address: str) -> Report[Any] | None:
        watch = asyncio.create_task(self._watch_for_crowding(address))
        try:
            report: Report[Any] | None = await self._requests.task(
                address, partial(dask_job.run, self._roster.key, work), on_end=watch.cancel
            )
            if report is None:
                raise WorkerLostError(f"the worker {address} dropped it")
        except WorkerLostError as failure:
            self._roster.note_loss(failure)
            self._roster.suspend(address)
            return None
        finally:
            watch.cancel()
        self._roster.note_success()
        return report

    async def _watch_for_crowding(self, address: str) -> None:
        """A slice may be long, but it should not wait behind the long tasks of other people."""
        roster = self._roster
        with suppress(WorkerLostError):
            while address in roster.ready:
                # It loses its turn, so where all workers are crowded it must wait ever longer.
                await asyncio.sleep(_OVERDUE_SECONDS * 2 ** self._times_crowded[address])
                is_running = await self._requests.call(address, dask_job.is_running, roster.key)
                if not is_running and address in roster.ready and len(roster.ready) > 1:
                    self._times_crowded[address] += 1
                    roster.suspend(address)
