"""The command line, run as a user runs it."""

import csv
import io
import json
import os
import pty
import signal
import subprocess
import time

import networkx as nx
import pytest

import cpmine
from tests.helpers import CPMINE, NCI, TWO_GRAPHS, run_cli, subgraphs, supports, write

QUERY = "data: g.gspan\nfind: subgraph\nparams: {least: 1}\nwhere: [support >= least]\n"


@pytest.fixture
def query(tmp_path):
    write(tmp_path, "g.gspan", TWO_GRAPHS)
    return write(tmp_path, "q.yaml", QUERY)


@pytest.fixture
def endless(tmp_path):
    return write(tmp_path, "endless.yaml", f"data: {NCI}\nfind: subgraph\n")


def read_csv(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_results_go_to_standard_output_and_the_summary_beside_them(query):
    finished = run_cli("run", query, "--set", "least=2")
    assert (finished.returncode, finished.stdout) == (
        0,
        'pattern,size,support\n"(0 C)-[x]-(1 O)",1,2\n',
    )
    assert "1 pattern from 2 graphs" in finished.stderr
    assert "The search finished" in finished.stderr


def test_count_with_other_data(query, tmp_path):
    other = write(tmp_path, "other.smi", "CCO\n")
    finished = run_cli("run", query, "--count", "--data", other, "--stats")
    assert finished.stdout == "3\n"
    assert "patterns tried: 3" in finished.stderr


def test_explain_check_and_list(query):
    assert "class: anti-monotone" in run_cli("explain", query, "--set", "least=2").stdout
    assert "is valid" in run_cli("check", query).stdout
    assert all(
        name in run_cli("list").stdout for name in ("cover", "whole_rings", "contains", "closed")
    )


def test_formats_keep_awkward_names(tmp_path):
    names = ['a "b", c', "=1+1", "é(\\", "\x1b[31m"]
    graph = nx.path_graph(4)
    nx.set_node_attributes(graph, dict(enumerate(names)), "label")
    show = ["support", "cover", "-size / 3", "is_tree", "size / 0", "log(0)"]
    result = subgraphs(None, objects={"=id": graph}, show=show)
    for name in ("r.csv", "r.jsonl", "r.gspan"):
        result.write(tmp_path / name)
    rows = read_csv((tmp_path / "r.csv").read_text())
    objects = [json.loads(line) for line in (tmp_path / "r.jsonl").read_text().splitlines()]
    assert [row["pattern"] for row in rows] == [each.text for each in result]
    assert objects == [{"pattern": each.text, **each.values} for each in result]
    assert list(rows[0].values())[1:] == ["1", "{=id}", repr(-1 / 3), "true", "inf", ""]
    assert "'-size / 3" in rows[0]
    assert not any("\x1b" in each.text for each in result)
    for each in result:
        parsed = cpmine.mine(
            {
                "find": "subgraph",
                "params": {"text": each.text},
                "where": "contains(text)",
                "keep": "minimal",
            },
            [graph],
        )
        assert list(parsed) == [each]
    assert len(supports(subgraphs(tmp_path / "r.gspan"))) == len(result)


@pytest.mark.parametrize(
    "arguments", [["--set", "lest=2"], ["--data", "missing.gspan"], ["--jobs", "0"]]
)
def test_a_failed_run_leaves_the_output_alone(query, tmp_path, arguments):
    output = write(tmp_path, "out.csv", "precious")
    before = set(tmp_path.iterdir())
    finished = run_cli("run", query, "-o", output, *arguments)
    assert (finished.returncode, output.read_text()) == (2, "precious")
    assert "Traceback" not in finished.stderr
    assert set(tmp_path.iterdir()) == before


def test_output_never_replaces_input(query, tmp_path):
    finished = run_cli("run", query, "-o", tmp_path / "g.gspan")
    assert (finished.returncode, (tmp_path / "g.gspan").read_text()) == (2, TWO_GRAPHS)


def test_a_full_disk_is_a_clear_error(endless, tmp_path):
    import resource

    run_cli("run", endless, "--limit", 1)
    output = write(tmp_path, "out.csv", "precious")

    def shrink_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

    finished = run_cli("run", endless, "-o", output, preexec_fn=shrink_disk)
    assert (finished.returncode, output.read_text()) == (2, "precious")
    assert "cannot write it" in finished.stderr


def test_limits_mark_the_result_as_partial(query, endless):
    limited = run_cli("run", endless, "--limit", 5)
    assert (limited.returncode, len(read_csv(limited.stdout))) == (3, 5)
    assert "PARTIAL" in limited.stderr
    assert run_cli("run", query, "--limit", 3).returncode == 0
    timed = run_cli("run", endless, "--timeout", 0.2, "--count")
    assert (timed.returncode, "PARTIAL" in timed.stderr) == (3, True)
    assert not cpmine.mine(endless, timeout=0.05).complete


def test_ctrl_c_keeps_both_the_old_file_and_what_was_found(endless, tmp_path):
    output = write(tmp_path, "out.csv", "precious")
    with subprocess.Popen(
        [*CPMINE, "run", endless, "-o", output], stderr=subprocess.PIPE
    ) as process:
        while process.poll() is None and not any(p.stat().st_size for p in tmp_path.glob(".*.tmp")):
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        assert b"PARTIAL" in process.communicate()[1]
    assert (process.returncode, output.read_text()) == (130, "precious")
    assert read_csv((tmp_path / "out.partial.csv").read_text())[-1]["support"].isdigit()


def test_a_closed_pipe_ends_the_run_quietly(endless):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*CPMINE, "run", endless], **pipes) as process:
        process.stdout.readline()
        process.stdout.close()
        assert b"Traceback" not in process.stderr.read()


def test_a_terminal_shows_progress_and_a_table(endless):
    screen, terminal = pty.openpty()
    command = [*CPMINE, "run", endless, "--timeout", "1"]
    with (
        subprocess.Popen(command, stdout=terminal, stderr=terminal),
        os.fdopen(screen, "rb", 0) as shown,
    ):
        text = b""
        while b"PARTIAL" not in text:
            text += shown.read(1 << 16)
    os.close(terminal)
    assert b"Searching: " in text
    assert b"size  support  pattern" in text
    assert b"30 most frequent of" in text


def test_a_new_query_compiles_nothing(query, tmp_path):
    run_cli("run", query)
    other = (
        "data: g.gspan\nfind: subgraph\nwhere:\n  - var(v.support for v in vertices) < sqrt(size)\n"
    )
    finished = run_cli(
        "run", write(tmp_path, "other.yaml", other + "keep: [minimal]\nshow: [cover, occurrences]")
    )
    assert finished.returncode == 0
    assert "Compiling" not in finished.stderr
