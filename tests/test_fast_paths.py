"""What only large inputs or later runs take must equal the plain way."""

import os
import random
import subprocess
import sys
import uuid
from unittest import mock

import numpy as np
import pyarrow
import pytest
from pyarrow import parquet

import cpmine
from cpmine.data import csv_files, times
from cpmine.data.columns import object_column
from cpmine.errors import Place
from cpmine.parsing.load import load_query
from cpmine.patterns.batch import MEASURE, Batch
from cpmine.patterns.packing import pack, unpack
from cpmine.patterns.ragged import Ragged
from cpmine.query.model import TimeSpec
from tests.helpers import itemsets, run_cli, write


@pytest.mark.parametrize("mark", [",", ";", "\t", " "])
def test_arrow_parts_a_large_file_as_csv_does(mark, tmp_path):
    for seed in range(50):
        letters = random.Random(seed).choices(["a", "é", "1", " ", mark, mark, "\n", "\r\n"], k=60)
        section = {"path": write(tmp_path, "a.csv", "".join(letters)), "header_row": 1 + seed % 2}
        spec = load_query({"data": section, "find": "itemset"}).data.file
        with mock.patch.object(csv_files, "_WORTH_ARROW", 0):
            large = list(csv_files.read_csv(spec, mark).rows())
        assert large == list(csv_files.read_csv(spec, mark).rows())


@pytest.mark.parametrize(
    "cells",
    [
        ["3", "10", "007", "9999999999999999999"],
        [3, 1, 2],
        ["3", "-1", "2.5"],
        ["2024-03-01", "1960-01-01T10:00:01", "2024-03-01 00:00"],
        ["2024-03-01T10:00+02:00", "2024-03-01T08:00Z", "2024-03-01T08:00:00.5Z"],
    ],
)
def test_times_read_at_once_equal_those_read_one_by_one(cells):
    def read():
        found = times.read_times([object_column(cells, lambda row: Place(""))], TimeSpec())
        return found.moments, found.kind, found.codes[0].tolist()

    with mock.patch.object(times, "_parse_if_usual", return_value=None):
        expected = read()
    assert read() == expected


def test_parquet_columns_of_rare_types(tmp_path):
    ids = pyarrow.array([uuid.UUID(int=1).bytes] * 2, pyarrow.uuid())
    items = pyarrow.array(np.array([0.7, 2], np.float16))
    parquet.write_table(pyarrow.table({"id": ids, "item": items}), path := tmp_path / "a.parquet")
    assert [each.text for each in itemsets({"path": path, "format": "long"}, "size == 2")] == [
        "{0.7, 2}"
    ]


def test_a_short_row_under_an_unnamed_first_column_is_an_error(tmp_path):
    with pytest.raises(cpmine.DataError, match=r"a\.csv:3: this row has 2 cells"):
        itemsets({"path": write(tmp_path, "a.csv", ",id,item\n0,1,a\n1,b\n"), "format": "long"})


def test_a_packed_batch_comes_back_whole():
    codes = Ragged.of_rows([[5, 1 << 62], [5], [5, 7, 300], []])
    covers = Ragged.of_lengths([2, 0, 1, 0], np.array([0, 2**31 - 1, 9], np.int32))
    values = [(3, 0), (-2, 0), (0.1, 0), (np.inf, 0), (np.nan, 0), (4, 1e-9), (2.0**60, 0), (0, 0)]
    numbers, measures = np.array([0, -1, 128, -(2**63)]), np.array(values, MEASURE).reshape(4, 2)
    batch = Batch(codes, covers, numbers[::-1].copy(), numbers, measures, numbers > 0, (3, 1 << 61))
    assert repr(unpack(pack(batch))) == repr(batch)


def test_a_later_run_needs_no_numba_and_mends_a_damaged_cache(tmp_path):
    code = "import sys; from cpmine.patterns.ragged import Ragged; "
    code += "print(Ragged.grouping([1, 0], 2).items, 'numba' in sys.modules)"

    def printed():
        settings = os.environ | {"CPMINE_CACHE": str(tmp_path)}
        return subprocess.check_output([sys.executable, "-c", code], env=settings, text=True)

    assert (printed(), printed()) == ("[1 0] True\n", "[1 0] False\n")
    (path,) = tmp_path.glob("*/*")
    path.write_bytes(path.read_bytes()[:-9])
    assert (printed(), printed()) == ("[1 0] True\n", "[1 0] False\n")


def test_a_search_runs_from_the_cache_alone(tmp_path):
    query = write(tmp_path, "q.yaml", f"data: {write(tmp_path, 'a.dat', 'a b')}\nfind: itemset")
    assert run_cli("run", query, "--count").stdout == "3\n"
    later = run_cli("run", query, "--count", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    assert (later.stdout, " numba\n" in later.stderr) == ("3\n", False)
