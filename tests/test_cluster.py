"""A real Dask scheduler and two worker processes, on loopback."""

import os
import random
import signal
import socket
import sys
import threading
import time
from contextlib import contextmanager
from functools import partial
from types import ModuleType
from unittest import mock

import dask
import numpy as np
import pytest
from distributed import Client, Event, LocalCluster, SchedulerPlugin

import cpmine
from cpmine import resources
from cpmine.backends.native import cluster, dask_cluster, dask_job, dask_roster
from tests.helpers import NCI, ROOT, run_cli
from tests.test_long_runs import random_baskets
from tests.test_random_queries import CASES, assert_matches_oracle, draw, run

LONG = {
    "subgraphs": (
        {"data": NCI, "find": "subgraph", "where": "support >= 3", "keep": "closed"},
        None,
    ),
    "itemsets": ({"find": "itemset", "where": "support >= 100"}, random_baskets(2000, 30)),
    "coverage patterns": (
        {
            "data": {"query": {"data": NCI, "find": "subgraph", "where": "support >= 60"}},
            "find": "itemset",
            "where": ["coverage >= 0.9", "non_overlapping(0.6)", "size <= 3"],
        },
        None,
    ),
    "sequences": (
        {"find": "sequence", "where": "support >= 4"},
        np.random.default_rng(0).integers(5, size=(80, 24)).tolist(),
    ),
}
SHORT = {"find": "sequence", "where": "support >= 12"}, LONG["sequences"][1]
# Far longer than any run here, so that one that stalls fails its test.
PATIENCE = 150
mine = partial(cpmine.mine, timeout=PATIENCE)


@pytest.fixture(scope="module")
def client():
    with (
        # Else a worker is dropped for good if it is down again 15 s after an earlier death.
        dask.config.set({"distributed.deploy.lost-worker-timeout": "1h"}),
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        ) as workers,
        Client(workers, set_as_default=False) as connected,
    ):
        yield connected


@pytest.fixture(autouse=True)
def short_slices():
    with mock.patch.multiple(cluster, _SHORTEST_SECONDS=0.0, _LONGEST_SECONDS=0.0):
        yield


def whole(result):
    assert result.complete, result.summary
    return result.to_pandas()


def worker_process_ids(client):
    client.wait_for_workers(2, PATIENCE)
    return client.run(os.getpid)


@pytest.mark.parametrize("name", LONG)
def test_a_cluster_gives_the_local_result_even_if_a_worker_is_killed(name, client):
    expected, submit, slices = whole(mine(*LONG[name])), dask_cluster.DaskCluster.submit, []

    def submit_and_note(self, work, address):
        submit(self, work, address)
        slices.append(address)
        if len(slices) == halfway:
            os.kill(process_ids[address], signal.SIGKILL)

    process_ids, halfway = worker_process_ids(client), None

    def both_at_first(self):
        return self._roster.ready if slices or len(self._roster.ready) == 2 else {}

    with mock.patch.multiple(
        dask_cluster.DaskCluster, submit=submit_and_note, threads=both_at_first
    ):
        assert whole(mine(*LONG[name], scheduler=client)).equals(expected)
        assert set(slices) == set(process_ids)
        halfway, slices = len(slices) // 3, []
        assert whole(mine(*LONG[name], scheduler=client)).equals(expected)
    assert len(slices) > halfway > 1


@pytest.mark.parametrize("case_type", CASES)
def test_every_language_equals_the_oracle_on_a_cluster(case_type, client, tmp_path):
    for seed in range(4):
        case, patterns, query = draw(case_type, random.Random(seed))
        result = run(case, query, tmp_path, scheduler=client, timeout=PATIENCE)
        assert_matches_oracle(result, case, patterns, query)


def test_data_goes_to_each_worker_once_and_is_dropped(client, tmp_path):
    client.wait_for_workers(2, PATIENCE)
    install, sent, keys = dask_roster.Roster._send_job, [], set()

    def note(self, address):
        sent.append(address)
        keys.add(self.key)
        return install(self, address)

    with (
        mock.patch.object(dask_roster.Roster, "_send_job", note),
        mock.patch.object(dask_cluster, "_FAREWELL_SECONDS", PATIENCE),
    ):
        part = mine(*LONG["itemsets"], scheduler=client, checkpoint=tmp_path, limit=50_000)
    assert sorted(sent) == sorted(client.nthreads())
    assert not any(client.run(lambda: keys & set(dask_job._jobs)).values())
    assert not part.complete
    resumed = mine(*LONG["itemsets"], checkpoint=tmp_path)
    assert whole(resumed).equals(whole(mine(*LONG["itemsets"])))


def test_the_command_line_takes_an_address(client):
    query = ROOT / "specs" / "weekly_groups.yaml"
    remote = run_cli("run", query, "--scheduler", client.scheduler.address, timeout=PATIENCE)
    assert sorted(remote.stdout.splitlines()) == sorted(run_cli("run", query).stdout.splitlines())
    failed = run_cli("run", query, "--scheduler", "nonsense://127.0.0.1")
    assert (failed.returncode, "cannot reach a Dask scheduler" in failed.stderr) == (2, True)


@contextmanager
def at_fifth_slice(client, state, act):
    """Calls `act` with the worker's address, in the scheduler and before the client is told."""
    scheduler, addresses = client.cluster.scheduler, []

    class Watcher(SchedulerPlugin):
        def transition(self, key, start, finish, *_, **__):
            if finish == state and key.startswith("cpmine-run"):
                addresses.extend(scheduler.tasks[key].worker_restrictions)
                if len(addresses) == 5:
                    act(addresses[-1])

    client.wait_for_workers(2, PATIENCE)
    scheduler.add_plugin(Watcher(), name="watcher")
    try:
        yield
    finally:
        scheduler.remove_plugin("watcher")
    assert len(addresses) >= 5


@pytest.mark.parametrize("state", ["processing", "memory"])
@pytest.mark.parametrize("harm", [signal.SIGSTOP, signal.SIGKILL], ids=["frozen", "killed"])
def test_a_worker_may_be_lost_before_or_after_it_ran_a_slice(client, harm, state):
    process_ids, harmed = worker_process_ids(client), []

    def do_harm(address):
        harmed.append(process_ids[address])
        os.kill(harmed[0], harm)

    try:
        with (
            at_fifth_slice(client, state, do_harm),
            mock.patch.object(dask_roster, "_SILENT_SECONDS", 1.5),
        ):
            result = mine(*SHORT, scheduler=client)
    finally:
        if harmed and harm == signal.SIGSTOP:
            os.kill(harmed[0], signal.SIGCONT)
    assert whole(result).equals(whole(mine(*SHORT)))


def test_the_work_of_a_retiring_worker_goes_to_another(client):
    def set_status(address, status):
        message = {"op": "worker-status-change", "status": status, "stimulus_id": "test"}
        client.loop.add_callback(client.cluster.scheduler.worker_send, address, message)

    try:
        with at_fifth_slice(client, "memory", partial(set_status, status="closing_gracefully")):
            result = mine(*SHORT, scheduler=client)
    finally:
        for address in client.nthreads():
            set_status(address, "running")
    assert whole(result).equals(whole(mine(*SHORT)))


def test_the_work_of_a_worker_that_others_keep_busy_goes_to_another(client):
    foreign, is_over = [], Event("over", client)

    def occupy(address):
        foreign.append(client.submit(lambda: Event("over").wait(), workers=[address], priority=1))

    try:
        with (
            at_fifth_slice(client, "memory", occupy),
            mock.patch.object(dask_cluster, "_OVERDUE_SECONDS", 0.3),
        ):
            result = mine(*SHORT, scheduler=client)
        assert not foreign[0].done()
    finally:
        is_over.set()
    assert whole(result).equals(whole(mine(*SHORT)))


def test_slices_get_their_turn_where_every_worker_is_shared(client):
    def sleep_on(address):
        if not is_over.is_set():
            foreign[address] = client.submit(time.sleep, 0.3, workers=[address], pure=False)
            foreign[address].add_done_callback(lambda _: sleep_on(address))

    query, data = {"find": "sequence", "where": "support >= 2"}, [[1, 2], [1, 2]]
    foreign, is_over = {}, threading.Event()
    for address in 2 * list(worker_process_ids(client)):
        sleep_on(address)
    try:
        with mock.patch.object(dask_cluster, "_OVERDUE_SECONDS", 0.02):
            assert len(whole(mine(query, data, scheduler=client))) == 3
    finally:
        is_over.set()


@contextmanager
def frozen_scheduler(client, on_freezing):
    """Gives its address, since only a client with a loop of its own stays awake."""
    thawed = threading.Event()

    def freeze(_):
        on_freezing()
        thawed.wait(PATIENCE)

    with at_fifth_slice(client, "memory", freeze):
        try:
            yield client.scheduler.address
        finally:
            thawed.set()


def test_a_frozen_scheduler_leaves_a_partial_result(client, monkeypatch):
    lose_patience = partial(monkeypatch.setattr, dask_roster, "_PATIENCE_SECONDS", 0.5)
    with frozen_scheduler(client, lose_patience) as address:
        result = mine(*SHORT, scheduler=address)
    assert (result.complete, result.summary.stopped_by) == (False, "error")
    assert "has been silent" in str(result.summary)


def test_ctrl_c_works_while_the_scheduler_is_frozen(client):
    interrupt = partial(signal.pthread_kill, threading.get_ident(), signal.SIGINT)
    with frozen_scheduler(client, interrupt) as address, pytest.raises(KeyboardInterrupt):
        mine(*SHORT, scheduler=address)


def test_a_scheduler_that_never_answers_is_an_error():
    with (
        socket.create_server(("127.0.0.1", 0)) as silent,
        mock.patch.object(resources, "_CONNECT_SECONDS", 0.2),
        pytest.raises(cpmine.CpmineError, match="cannot reach a Dask scheduler"),
    ):
        mine(*SHORT, scheduler=f"tcp://127.0.0.1:{silent.getsockname()[1]}")


def test_work_that_is_always_lost_ends_the_run(client):
    with (
        mock.patch.object(dask_job, "run", lambda key, work: None),
        mock.patch.object(dask_roster, "_ROLL_CALL_SECONDS", 0.02),
    ):
        result = mine(*SHORT, scheduler=client)
    assert not result.complete
    assert "keeps losing the work" in str(result.summary)


def test_a_worker_with_another_version_is_named(client):
    with (
        mock.patch.object(dask_roster, "source_digest", lambda: "another"),
        pytest.raises(cpmine.CpmineError, match=r"worker tcp://.* does not have this version"),
    ):
        mine(*SHORT, scheduler=client)


def test_a_client_that_cannot_be_used_is_refused(client):
    async def mine_in_its_loop():
        with pytest.raises(cpmine.CpmineError, match="asynchronous"):
            mine(*SHORT, scheduler=client)

    client.sync(mine_in_its_loop)
    (closed := Client(client.scheduler.address, set_as_default=False)).close()
    with pytest.raises(cpmine.CpmineError, match="its status is closed"):
        mine(*SHORT, scheduler=closed)


class UnpicklableError(Exception):
    def __reduce__(self):
        raise TypeError


@pytest.mark.parametrize(
    "failure",
    [SystemExit, KeyboardInterrupt, UnpicklableError],
)
def test_a_plug_in_that_fails_is_an_error_and_harms_no_worker(client, failure):
    @cpmine.measure("either")
    def faulty(items):
        raise failure()

    query, before = (
        {"find": "itemset", "where": ["support >= 1", "faulty > 0"]},
        worker_process_ids(client),
    )
    with pytest.raises(cpmine.CpmineError, match=failure.__name__):
        mine(query, [["a", "b"]], plugins=[faulty], scheduler=client)
    assert worker_process_ids(client) == before


def test_a_module_that_the_workers_lack_is_named(client, monkeypatch):
    monkeypatch.setitem(sys.modules, "only_here", only_here := ModuleType("only_here"))

    @cpmine.measure("either")
    def imports(items):
        return len(only_here.__name__)

    query = {"find": "itemset", "where": ["support >= 1", "imports > 0"]}
    with pytest.raises(cpmine.CpmineError, match=r"a Dask worker lacks .*only_here"):
        mine(query, [["a", "b"]], plugins=[imports], scheduler=client)
