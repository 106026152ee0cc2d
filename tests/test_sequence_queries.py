"""Every source of sequences, and what the random tests of sequences and triggers leave out."""

import random
from unittest import mock

import networkx as nx
import pandas as pd
import pytest

import cpmine
from cpmine import stopping
from tests.helpers import supports, write

LISTS = [["a", ["c", "b"]], ["a", "c"], []]
EXPECTED = {"{a}": 2, "{c}": 2, "{a} -> {c}": 2}


def frequent(data, objects=None, **keys):
    query = {"data": data, "find": "sequence", "where": "support >= 2", **keys}
    return cpmine.mine(query, objects)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("s.spmf", "a -1 c b -1 -2\na -1 c -1 -2\n-2\n"),
        ("s.txt", "\ufeff@CONVERTED_FROM_TEXT\r\n# -2 x\r\n\r\na  -1 c b c -2 \r\na -1\tc -1 -2"),
        ("s.spmf", "a -1 c b -1\na -1 c\n"),
        ("s.csv", "id,time,item\n1,10,c\n2,1,a\n1,9,a\n1,10.0,b\n2,2,c\n1,10,c\n"),
        ("s.csv", "Item,ID,Time\nc,1,2024-02-01\na,1,2024-01-31\nc,2,2025-01-01\na,2,2024-01-01\n"),
    ],
)
def test_files(tmp_path, name, text):
    assert supports(frequent(write(tmp_path, name, text))) == EXPECTED


def test_lists_keep_their_ids_and_their_empty_sequences():
    result = frequent(
        None, dict(zip("xyz", LISTS, strict=True)), show=["frequency", "cover", "steps"]
    )
    assert result[1].values == {"frequency": 2 / 3, "cover": ["x", "y"], "steps": [["a"], ["c"]]}
    assert supports(frequent({"where": 'id != "2"'}, LISTS)) == EXPECTED


@pytest.mark.parametrize(
    ("text", "keys", "message"),
    [
        ("a -1 -2\n\na -1 -2 b -1 -2\n", {}, "s.spmf:3: -2 ends a sequence"),
        ("a -1\nb -1 -2\n", {}, "s.spmf:1: this line does not end in -2"),
        ("a b c\n", {}, "s.spmf:1: steps end in -1"),
        ("<0> a -1 -2\n", {}, "s.spmf:1: times such as"),
        ("# nothing\n", {}, "no sequences"),
        ("a -1 -2\n", {"max_gap": "2h"}, "a number of steps"),
        ("a -1 -2\n", {"max_gap": -1}, "from 0 up"),
    ],
)
def test_bad_input(tmp_path, text, keys, message):
    with pytest.raises(cpmine.CpmineError, match=message):
        frequent(write(tmp_path, "s.spmf", text), **keys)


def test_gaps_and_windows_are_lengths_of_time():
    times = pd.to_datetime(["2024-01-01 08:00:00.0", "2024-01-01 09:30:00.5"] * 2)
    frame = pd.DataFrame({"id": [1, 1, 2, 2], "time": times, "item": list("acac")})
    assert supports(frequent(None, frame, max_gap="5400.5s")) == EXPECTED
    assert len(frequent(None, frame, max_span="90m")) == 2
    assert "{a, c}" in supports(frequent({"window": "1d"}, frame))
    with pytest.raises(cpmine.QueryError, match="give a unit, as in 3d"):
        frequent(None, frame, max_gap=3)


@pytest.mark.parametrize("steps", [list(range(60)), [list(range(40)), list(range(30))]])
def test_closed_skips_the_parts_of_a_long_shared_sequence(steps):
    result = frequent(None, [steps, [99, *steps]], keep="closed")
    assert [each.size for each in result] == [
        sum(len(s) if isinstance(s, list) else 1 for s in steps)
    ]
    assert result.summary.visited < 5000


def test_comparing_gives_up_with_the_search():
    rng = random.Random(0)
    lists = [rng.choices(range(6), k=60) for _ in range(300)]
    query = {"find": "sequence", "max_gap": 3, "where": "support >= 2", "keep": "maximal"}
    with mock.patch.object(stopping, "_GRACE_SECONDS", -1):
        result = cpmine.mine(query, lists, timeout=0.05)
    assert not result.complete
    assert len(result) <= 500 < result.summary.visited


def test_sequences_can_be_items():
    query = {"data": {"query": {"find": "sequence"}}, "find": "itemset", "where": "size == 1"}
    assert supports(cpmine.mine(query, LISTS))['{"{a} -> {c}"}'] == 2


def test_triggers_need_an_effect_and_known_attributes():
    graphs = [nx.empty_graph(2), nx.path_graph(2), nx.empty_graph(2)]
    data = {"topology": "degree"}
    result = cpmine.mine({"data": data, "find": "trigger", "show": ["effect", "reach"]}, graphs)
    assert [(each.text, each.effect, each.reach) for each in result] == [
        ("{degree+} => degree-", "degree-", [0, 1])
    ]
    assert list(result[0].occurrences()) == [(0, (1, 2)), (1, (1, 2))]
    for keys, message in [
        ({}, "change of topology"),
        (data | {"changes": {"at_least": {"degre": 1}}}, 'Did you mean "degree"'),
        (data | {"changes": {"at_least": [2, 1]}}, "rising list"),
    ]:
        with pytest.raises(cpmine.QueryError, match=message):
            cpmine.mine({"data": keys, "find": "trigger"}, graphs)
