"""Limits, checkpoints and estimates."""

import gc
import random
import resource
import shutil
import subprocess
import time
from collections import Counter
from itertools import islice
from unittest import mock

import numpy as np
import pytest

import cpmine
from cpmine import memory
from cpmine.backends import Means
from cpmine.backends.native.sampling import Gauge, Sampler, average
from cpmine.backends.native.sets.worker import SetWorker
from cpmine.backends.native.worker import Demands
from cpmine.checkpoints import journal
from cpmine.checkpoints.digests import query_digest
from cpmine.options import Options
from cpmine.parsing.load import load_query
from cpmine.preparation import prepare
from tests.helpers import CPMINE, NCI, ROOT, one_row_outputs, run_cli, write
from tests.test_random_queries import CASES, assert_matches_oracle, draw, run

ENDLESS = {"find": "itemset", "where": "support >= 1"}, [range(40)]


def random_baskets(count, items, seed=0):
    return [
        np.flatnonzero(row).tolist()
        for row in np.random.default_rng(seed).random((count, items)) < 0.6
    ]


class KilledError(BaseException):
    pass


@pytest.mark.parametrize("case_type", CASES)
def test_a_run_that_dies_after_any_commit_resumes_to_the_oracles_result(case_type, tmp_path):
    """Workers pause at every pattern, and each report is committed."""
    commit, resumed = journal.FileJournal.commit, 0

    def commit_then_die(self, agenda):
        commit(self, agenda)
        if rng.random() < 0.3:
            raise KilledError

    for seed in range(25):
        case, patterns, query = draw(case_type, rng := random.Random(seed))
        with (
            mock.patch.object(journal.FileJournal, "commit", commit_then_die),
            mock.patch.object(journal.FileJournal, "is_due", return_value=True),
            one_row_outputs(),
            mock.patch("os.fsync"),
        ):
            for attempt in range(12):
                try:
                    run(
                        case, query, tmp_path, jobs=1 + attempt % 3, checkpoint=tmp_path / str(seed)
                    )
                    break
                except KilledError:
                    resumed += 1
        result = run(case, query, tmp_path, checkpoint=tmp_path / str(seed))
        assert_matches_oracle(result, case, patterns, query)
    assert resumed > 20


def test_kill_9_loses_and_repeats_nothing(tmp_path):
    write(
        tmp_path, "a.dat", "\n".join(" ".join(map(str, each)) for each in random_baskets(6000, 44))
    )
    text = "data: a.dat\nfind: itemset\nwhere: [support >= 250, size * support % 64 == 0]"
    query, output, rng = write(tmp_path, "q.yaml", text), tmp_path / "out.csv", random.Random(0)
    expected = Counter(run_cli("run", query).stdout.splitlines())
    command = [*CPMINE, "run", query, "-o", output, "--checkpoint", tmp_path / "work"]
    state = tmp_path / "work" / "search.npz"
    for _ in range(3):
        before = state.exists() and state.stat().st_mtime_ns
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
            while (
                process.poll() is None and (state.exists() and state.stat().st_mtime_ns) == before
            ):
                time.sleep(0.005)
            time.sleep(rng.random() / 10)
            process.kill()
    finished = run_cli(*command[len(CPMINE) :])
    assert (finished.returncode, "went on from" in finished.stderr) == (0, True)
    assert Counter(output.read_text().splitlines()) == expected
    assert not list(tmp_path.glob(".*.tmp"))


def test_a_full_disk_leaves_the_checkpoint_usable(tmp_path):
    write(
        tmp_path, "a.dat", "\n".join(" ".join(map(str, each)) for each in random_baskets(200, 24))
    )
    query = write(tmp_path, "q.yaml", "data: a.dat\nfind: itemset\nwhere: support >= 8")
    arguments = "run", query, "--count", "--checkpoint", tmp_path / "work"
    assert run_cli(*arguments, "--limit", 10).returncode == 3
    most = (tmp_path / "work" / "search.log").stat().st_size + 50_000
    failed = run_cli(
        *arguments, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (most, most))
    )
    assert (failed.returncode, "cannot write the checkpoint" in failed.stderr) == (2, True)
    assert run_cli(*arguments).stdout == run_cli("run", query, "--count").stdout


def test_a_checkpoint_is_for_one_query_and_one_body_of_data(tmp_path):
    query, baskets = {"find": "itemset", "where": "support >= 2"}, [["a", "b"], ["a", "b"], ["c"]]
    cpmine.mine(query, baskets, checkpoint=tmp_path)
    for changes, data, words in (
        ({"where": "support >= 1"}, baskets, "another query"),
        ({}, [*baskets, ["a"]], "other data"),
        ({}, [["a", "x"], ["a", "x"], ["y"]], "other data"),
    ):
        with pytest.raises(cpmine.CpmineError, match=words):
            cpmine.mine(query | changes, data, checkpoint=tmp_path)
    with pytest.raises(cpmine.CpmineError, match="native back end"):
        cpmine.mine(query, baskets, checkpoint=tmp_path, backend="sat")
    with pytest.raises(cpmine.CpmineError, match="another run"):
        cpmine.mine(
            query,
            baskets,
            checkpoint=tmp_path,
            progress=lambda _: cpmine.mine(query, baskets, checkpoint=tmp_path),
        )
    assert len(cpmine.mine(query, baskets, checkpoint=tmp_path)) == 3
    log = tmp_path / "search.log"
    log.write_bytes(log.read_bytes()[:-1] + b"?")
    with pytest.raises(cpmine.CpmineError, match="damaged"):
        cpmine.mine(query, baskets, checkpoint=tmp_path)


def test_a_checkpoint_notices_what_a_plug_in_reads(tmp_path):
    def mined(price, factor):
        @cpmine.measure("rises")
        def cost(items):
            return factor * sum(item.price for item in items)

        prices = write(tmp_path, "prices.csv", f"id,price\na,1\nb,{price}\n")
        data = {"path": write(tmp_path, "a.dat", "a b"), "tables": {"items": prices}}
        query = {"data": data, "find": "itemset", "where": "cost <= 5"}
        return cpmine.mine(query, plugins=[cost], checkpoint=tmp_path / "work")

    assert len(mined(2, 1)) == len(mined(2, 1)) == 3
    with pytest.raises(cpmine.CpmineError, match="other data"):
        mined(200, 1)
    with pytest.raises(cpmine.CpmineError, match="another query"):
        mined(2, 2)


def test_a_checkpoint_takes_only_a_folder_without_the_work_of_others(tmp_path):
    log = write(tmp_path, "search.log", "mine")
    with pytest.raises(cpmine.CpmineError, match="no checkpoint"):
        cpmine.mine(ENDLESS[0], [[1]], checkpoint=tmp_path)
    assert log.read_text() == "mine"
    with pytest.raises(cpmine.CpmineError, match="prise"):
        cpmine.mine(
            ENDLESS[0] | {"where": "sum(i.prise for i in items) > 1"},
            [[1]],
            checkpoint=tmp_path / "a",
        )
    assert len(cpmine.mine(ENDLESS[0], [[1]], checkpoint=tmp_path / "a")) == 1


@pytest.mark.parametrize("spec", ["evolution", "subgraph_coverage", "weekly_groups"])
def test_nested_queries_and_snapshots_have_their_own_files(spec, tmp_path):
    expected = list(cpmine.mine(query := ROOT / "specs" / f"{spec}.yaml"))
    assert not cpmine.mine(query, checkpoint=tmp_path, limit=1).complete
    for _ in range(2):
        assert list(cpmine.mine(query, checkpoint=tmp_path)) == expected


STORED = {
    "itemsets": (
        {"find": "itemset", "where": "support >= 6"},
        ["abcde", "abce", "bcdf", "acdef", "abdef"] * 3,
    ),
    "sequences": ({"find": "sequence", "where": "support >= 2"}, ["abcab", "bacba", "abab"]),
    "subgraphs": (
        {"find": "subgraph", "where": "support >= 2"},
        ["CC(N)C(=O)O", "NCC(=O)OC", "CC(O)CN"],
    ),
}


def stored_case(name):
    query, texts = STORED[name]
    return query, texts if name == "subgraphs" else list(map(list, texts))


@pytest.mark.parametrize("name", STORED)
def test_a_checkpoint_of_format_1_resumes(name, tmp_path):
    """Each was stopped halfway. This fails if a search changes its order: see FORMAT_VERSION."""
    folder = shutil.copytree(ROOT / "tests" / "stored" / "checkpoints" / name, tmp_path / name)
    result = cpmine.mine(*stored_case(name), checkpoint=folder)
    assert "went on from" in str(result.summary)
    assert [(p.text, p.values) for p in result] == [
        (p.text, p.values) for p in cpmine.mine(*stored_case(name))
    ]


def test_the_digest_of_a_query_stays_what_stored_checkpoints_have():
    """It is made from the names of classes and fields, which is easy to forget when renaming."""
    query = {
        "find": "itemset",
        "where": [
            'avg(i.price for i in items if i.kind in ["a", "b"]) > 1.5',
            "non_overlapping(1)",
        ],
        "keep": ["closed", {"top": 3, "by": "size"}, {"skyline": ["size", "support"]}],
        "show": ["items", "frequency"],
    }
    assert query_digest(load_query(query), push=True)[:16] == "8708410148ab088d"


def test_memory_stops_a_run_and_keeps_what_it_found():
    limit = memory.psutil.Process().memory_info().rss + (150 << 20)
    result = cpmine.mine(*ENDLESS, memory=limit)
    assert (result.summary.stopped_by, len(result) > 1000) == ("memory", True)
    assert "the limit on memory stopped" in str(result.summary)
    with pytest.raises(cpmine.CpmineError, match="such as 500MB"):
        cpmine.mine(*ENDLESS, memory="500")


def test_by_default_a_run_stops_before_the_machine_is_full():
    full = memory.psutil.virtual_memory()._replace(total=8 << 30, available=900 << 20)
    with mock.patch.object(memory.psutil, "virtual_memory", return_value=full):
        assert cpmine.mine(*ENDLESS, timeout=600).summary.stopped_by == "memory"
        assert cpmine.mine(ENDLESS[0], [range(16)]).complete
        assert cpmine.mine(ENDLESS[0], [range(21)], memory="500GB").complete


def test_a_partial_file_has_a_note_until_it_is_whole(tmp_path):
    query = write(tmp_path, "q.yaml", f"data: {write(tmp_path, 'a.dat', 'a b c')}\nfind: itemset")
    output, note = tmp_path / "out.csv", tmp_path / "out.csv.PARTIAL.txt"
    assert run_cli("run", query, "-o", output, "--limit", 2).returncode == 3
    assert "the limit stopped" in note.read_text()
    assert run_cli("run", query, "-o", output, "--memory", "1MB").returncode == 3
    assert "memory" in note.read_text()
    assert run_cli("run", query, "-o", output).returncode == 0
    assert not note.exists()


def test_a_partial_result_claims_only_what_is_proved():
    baskets = random_baskets(300, 60)
    closed = cpmine.mine(ENDLESS[0] | {"keep": "closed", "show": "items"}, baskets, timeout=0.05)
    assert (closed.complete, closed.summary.unproved) == (False, None)
    for each in closed[:: len(closed) // 200 + 1]:
        assert set.intersection(*(set(baskets[row]) for row in each.cover)) == set(each["items"])
    for step in ("generators", {"top": 3, "by": "size * size - support"}):
        summary = cpmine.mine(ENDLESS[0] | {"keep": step}, baskets, timeout=0.05).summary
        assert f"not proved to be `{summary.unproved}`" in str(summary)


@pytest.mark.parametrize(
    ("query", "data"),
    [
        ({"find": "itemset", "where": "support >= 20"}, random_baskets(500, 30)),
        ({"find": "rule", "where": ["support >= 60", "len(head) <= 2"]}, random_baskets(500, 20)),
        (
            {"find": "sequence", "where": "support >= 5"},
            np.random.default_rng(0).integers(5, size=(60, 22)).tolist(),
        ),
        ({"data": NCI, "find": "subgraph", "where": "support >= 3"}, None),
    ],
    ids=["itemsets", "rules", "sequences", "subgraphs"],
)
def test_samples_are_near_the_true_count_and_end_at_it(query, data):
    count = len(cpmine.mine(query, data))
    search = prepare(load_query(query), data, Options("native")).back_end.search(Means())
    floor = search.plan.limits.floor
    rounds = Sampler(search.new_worker(), Demands(floor)).rounds(
        search.first_tasks(floor), lambda: False
    )
    assert count / 3 < average(list(islice(rounds, 8)), "patterns") < 3 * count
    small = query | {"keep": "size <= 3"}
    search = prepare(load_query(small), data, Options("native")).back_end.search(Means())
    *_, last = Sampler(search.new_worker(), Demands(floor)).rounds(
        search.first_tasks(floor), lambda: False
    )
    assert last.patterns == len(cpmine.mine(small, data))


def test_an_estimate_is_exact_or_sampled_or_unsure():
    exact = cpmine.estimate(ENDLESS[0], [range(5)])
    assert (exact.patterns, exact.is_exact) == (31, True)
    sampled = cpmine.estimate(ENDLESS[0], [range(34)], timeout=1)
    assert not sampled.is_exact
    assert 2**34 / 3 < sampled.patterns < 3 * 2**34 or not sampled.is_sure
    unsure = cpmine.estimate(ENDLESS[0] | {"keep": "minimal"}, [range(34)], timeout=0.5)
    assert "UNSURE: `minimal` comes after the search" in str(unsure)


def test_progress_has_a_share():
    shares = []

    def note(progress):
        shares.append(progress.share)
        if progress.share is not None:
            raise KilledError

    with pytest.raises(KilledError), mock.patch.object(Gauge, "_WAIT_SECONDS", 0):
        cpmine.mine(*ENDLESS, progress=note)
    assert 0 <= shares[-1] < 0.5


def test_a_finished_search_frees_its_workers_at_once():
    """A test of significance makes thousands of searches, each with large buffers."""
    gc.collect()
    gc.disable()
    try:
        before = sum(type(each) is SetWorker for each in gc.get_objects())
        assert len(cpmine.mine({"find": "itemset", "where": "support >= 1"}, [["a", "b"]])) == 3
        assert sum(type(each) is SetWorker for each in gc.get_objects()) == before
    finally:
        gc.enable()
