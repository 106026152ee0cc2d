"""A real Dask scheduler and two worker processes, on loopback."""

import os
import random
import signal
from unittest import mock

import numpy as np
import pytest
from distributed import Client, LocalCluster

import cpmine
from cpmine.backends.native import cluster, dask_cluster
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


@pytest.fixture(scope="module")
def client():
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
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
    return result.to_pandas().values.tolist()


@pytest.mark.parametrize("name", LONG)
def test_a_cluster_gives_the_local_result_even_if_a_worker_is_killed(name, client):
    expected, submit, slices = whole(cpmine.mine(*LONG[name])), dask_cluster.DaskCluster.submit, []
    client.wait_for_workers(2)

    def submit_and_note(self, work, address):
        submit(self, work, address)
        slices.append(address)
        if len(slices) == halfway:
            os.kill(process_ids[address], signal.SIGKILL)

    process_ids, halfway = client.run(os.getpid), None
    with mock.patch.object(dask_cluster.DaskCluster, "submit", submit_and_note):
        assert whole(cpmine.mine(*LONG[name], scheduler=client)) == expected
        assert set(slices) == set(process_ids)
        halfway, slices = len(slices) // 3, []
        assert whole(cpmine.mine(*LONG[name], scheduler=client)) == expected
    assert len(slices) > halfway > 1


@pytest.mark.parametrize("case_type", CASES)
def test_every_language_equals_the_oracle_on_a_cluster(case_type, client, tmp_path):
    for seed in range(4):
        case, patterns, query = draw(case_type, random.Random(seed))
        assert_matches_oracle(run(case, query, tmp_path, scheduler=client), case, patterns, query)


def test_data_goes_to_each_worker_once_and_is_dropped(client, tmp_path):
    client.wait_for_workers(2)
    install, sent = dask_cluster.DaskCluster._send_job, []

    def note(self, address):
        sent.append(address)
        return install(self, address)

    with mock.patch.object(dask_cluster.DaskCluster, "_send_job", note):
        part = cpmine.mine(*LONG["itemsets"], scheduler=client, checkpoint=tmp_path, limit=50_000)
    assert sorted(sent) == sorted(client.nthreads())
    assert not any(client.run(lambda: len(dask_cluster._jobs)).values())
    assert not part.complete
    assert whole(cpmine.mine(*LONG["itemsets"], checkpoint=tmp_path)) == whole(
        cpmine.mine(*LONG["itemsets"])
    )


def test_the_command_line_takes_an_address(client):
    query = ROOT / "specs" / "weekly_groups.yaml"
    remote = run_cli("run", query, "--scheduler", client.scheduler.address)
    assert sorted(remote.stdout.splitlines()) == sorted(run_cli("run", query).stdout.splitlines())
    failed = run_cli("run", query, "--scheduler", "nonsense://127.0.0.1")
    assert (failed.returncode, "cannot reach a Dask scheduler" in failed.stderr) == (2, True)


def test_the_work_of_a_frozen_worker_goes_to_another(client):
    client.wait_for_workers(2)
    submit, frozen, process_ids = dask_cluster.DaskCluster.submit, [], client.run(os.getpid)

    def freeze_and_submit(self, work, address):
        if not frozen:
            frozen.append(process_ids[address])
            os.kill(frozen[0], signal.SIGSTOP)
        submit(self, work, address)

    try:
        with (
            mock.patch.object(dask_cluster.DaskCluster, "submit", freeze_and_submit),
            mock.patch.object(dask_cluster, "_SILENT_SECONDS", 2),
        ):
            result = cpmine.mine(*LONG["sequences"], scheduler=client)
    finally:
        os.kill(frozen[0], signal.SIGCONT)
    assert whole(result) == whole(cpmine.mine(*LONG["sequences"]))
